//! The hooks of the sanitizer that the host was built with, if any.
//!
//! The installed library is not instrumented. A sanitizer sees its calls of `malloc` and `memcpy`,
//! but none of its atomics, and so must be told what they order. Each function here does nothing
//! unless its sanitizer is in the process, at the cost of one test of a constant.

use std::ffi::{c_char, c_int, c_void};
use std::ptr::NonNull;

type OnAddress = extern "C" fn(usize);
type OnRegion = extern "C" fn(usize, usize);
/// Takes a file and a line, and uses neither.
type Annotation = unsafe extern "C" fn(*const c_char, c_int);

/// Declares `Hooks`, and a table of that layout which the linker fills with weak references.
/// Unlike `dlsym`, those need no set-up and also find a runtime that was linked statically.
macro_rules! hooks {
    ($($field:ident: $type:ty = $symbol:literal,)*) => {
        #[repr(C)]
        struct Hooks {
            $($field: Option<$type>,)*
        }

        hooks! {
            @where all(
                any(target_os = "linux", target_os = "android", target_os = "freebsd"),
                any(target_arch = "x86_64", target_arch = "aarch64"),
                not(miri)
            ),
            $($field = $symbol,)*
        }
    };
    (@where $supported:meta, $($field:ident = $symbol:literal,)*) => {
        #[cfg($supported)]
        std::arch::global_asm!(
            ".pushsection .data.rel.ro.tenure_sanitizer_hooks, \"aw\"",
            ".globl tenure_sanitizer_hooks",
            ".hidden tenure_sanitizer_hooks",
            ".balign 8",
            "tenure_sanitizer_hooks:",
            $(concat!(".weak ", $symbol), concat!(".quad ", $symbol),)*
            ".popsection",
        );

        #[cfg($supported)]
        unsafe extern "C" {
            #[link_name = "tenure_sanitizer_hooks"]
            safe static HOOKS: Hooks;
        }

        #[cfg(not($supported))]
        static HOOKS: Hooks = Hooks { $($field: None,)* };
    };
}

hooks! {
    owns: extern "C" fn(usize) -> c_int = "__sanitizer_get_ownership",
    size: extern "C" fn(usize) -> usize = "__sanitizer_get_allocated_size",
    check_leaks: extern "C" fn() = "__lsan_do_leak_check",
    poison: OnRegion = "__asan_poison_memory_region",
    unpoison: OnRegion = "__asan_unpoison_memory_region",
    acquire: OnAddress = "__tsan_acquire",
    release: OnAddress = "__tsan_release",
    ignore_accesses: Annotation = "AnnotateIgnoreWritesBegin",
    heed_accesses: Annotation = "AnnotateIgnoreWritesEnd",
}

/// Whether a sanitizer has replaced `malloc`, as ASan, LSan and TSan all do.
#[inline(always)]
pub fn is_present() -> bool {
    HOOKS.owns.is_some()
}

/// Whether LSan is there, alone or as part of ASan.
#[inline(always)]
pub fn checks_leaks() -> bool {
    HOOKS.check_leaks.is_some()
}

/// Zeroed pages for good. LSan looks for pointers only in what `malloc` gave, so not in these.
#[cfg(unix)]
pub fn map_unscanned(size: usize) -> Option<NonNull<c_void>> {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: a new anonymous mapping disturbs nothing.
    let pages = unsafe { libc::mmap(std::ptr::null_mut(), size, access, kind, -1, 0) };
    NonNull::new(pages).filter(|_| pages != libc::MAP_FAILED)
}

/// There is no LSan here, so nothing asks.
#[cfg(not(unix))]
pub fn map_unscanned(_: usize) -> Option<NonNull<c_void>> {
    None
}

/// The size that was asked for, if a sanitizer's `malloc` returned exactly this address.
pub fn allocated_size(address: usize) -> Option<usize> {
    let (owns, size) = HOOKS.owns.zip(HOOKS.size)?;
    (owns(address) != 0).then(|| size(address))
}

/// Has ASan report any use of these bytes, and LSan disregard the pointers in them.
#[inline(always)]
pub fn poison(address: usize, size: usize) {
    HOOKS.poison.inspect(|poison| poison(address, size));
}

#[inline(always)]
pub fn unpoison(address: usize, size: usize) {
    HOOKS.unpoison.inspect(|unpoison| unpoison(address, size));
}

/// Tells TSan that all this thread has done comes before any later [`acquire`] of the address.
/// It goes before the atomic operation that it stands for.
#[inline(always)]
pub fn release(address: usize) {
    HOOKS.release.inspect(|release| release(address));
}

/// The other half of [`release`]. It goes after the atomic operation that it stands for.
#[inline(always)]
pub fn acquire(address: usize) {
    HOOKS.acquire.inspect(|acquire| acquire(address));
}

/// While this lives, TSan disregards the thread's reads, writes and frees. It suits memory under a
/// lock that TSan is better not told of, because the order would hide the host's races.
pub struct Unchecked(std::marker::PhantomData<*const ()>);

impl Unchecked {
    #[inline(always)]
    pub fn begin() -> Self {
        annotate(HOOKS.ignore_accesses);
        Self(std::marker::PhantomData)
    }
}

impl Drop for Unchecked {
    #[inline(always)]
    fn drop(&mut self) {
        annotate(HOOKS.heed_accesses);
    }
}

#[inline(always)]
fn annotate(annotation: Option<Annotation>) {
    // SAFETY: it takes any C string and any line.
    annotation.inspect(|annotation| unsafe { annotation(c"".as_ptr(), 0) });
}
