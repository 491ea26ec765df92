//! Tells the host's sanitizers what they cannot see, since the library is not built with them.
//!
//! Each function does nothing in a program that has no such sanitizer.

use std::ffi::CStr;
use std::mem::transmute_copy;

use once_cell::sync::Lazy;

struct Runtime {
    poison: Option<extern "C" fn(usize, usize)>,
    unpoison: Option<extern "C" fn(usize, usize)>,
    release: Option<extern "C" fn(usize)>,
    acquire: Option<extern "C" fn(usize)>,
    owns: Option<extern "C" fn(usize) -> i32>,
    size: Option<extern "C" fn(usize) -> usize>,
}

// SAFETY: these are the signatures in the sanitizers' headers, and they take any address.
static RUNTIME: Lazy<Runtime> = Lazy::new(|| unsafe {
    Runtime {
        poison: find(c"__asan_poison_memory_region"),
        unpoison: find(c"__asan_unpoison_memory_region"),
        release: find(c"__tsan_release"),
        acquire: find(c"__tsan_acquire"),
        owns: find(c"__sanitizer_get_ownership"),
        size: find(c"__sanitizer_get_allocated_size"),
    }
});

/// # Safety
/// `F` must be the type of the function called `name`.
unsafe fn find<F>(name: &CStr) -> Option<F> {
    // SAFETY: `dlsym` takes any C string.
    #[cfg(unix)]
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    #[cfg(not(unix))]
    let address = (name, std::ptr::null::<()>()).1;
    // SAFETY: the caller's promise.
    (!address.is_null()).then(|| unsafe { transmute_copy(&address) })
}

#[inline]
pub fn is_present() -> bool {
    RUNTIME.owns.is_some()
}

#[inline]
pub fn poison(address: usize, size: usize) {
    RUNTIME.poison.inspect(|poison| poison(address, size));
}

#[inline]
pub fn unpoison(address: usize, size: usize) {
    RUNTIME.unpoison.inspect(|unpoison| unpoison(address, size));
}

#[inline]
pub fn release(address: usize) {
    RUNTIME.release.inspect(|release| release(address));
}

#[inline]
pub fn acquire(address: usize) {
    RUNTIME.acquire.inspect(|acquire| acquire(address));
}

/// `None` unless a block of a sanitizer's allocator starts at `address`.
pub fn allocated_size(address: usize) -> Option<usize> {
    RUNTIME
        .size
        .filter(|_| RUNTIME.owns.is_some_and(|owns| owns(address) != 0))
        .map(|size| size(address))
}
