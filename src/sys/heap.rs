//! 16-aligned blocks that are freed without knowing their size.

use std::ffi::c_void;
use std::ptr::NonNull;

/// Smaller blocks are only 8-aligned under jemalloc and tcmalloc.
const ALIGNMENT: usize = 16;

pub fn allocate_zeroed(size: usize) -> Option<NonNull<c_void>> {
    let size = size.max(ALIGNMENT);
    if size > isize::MAX as usize {
        return None;
    }
    #[cfg(target_pointer_width = "64")]
    {
        // calloc gets large blocks zeroed for free, but bypasses glibc's fast per-thread lists.
        const LARGE: usize = 4096;
        // SAFETY: both take any size; only a block that was obtained is written.
        unsafe {
            if size >= LARGE {
                return NonNull::new(libc::calloc(1, size));
            }
            let block = NonNull::new(std::hint::black_box(libc::malloc(size)))?;
            block.cast::<u8>().write_bytes(0, size);
            Some(block)
        }
    }
    #[cfg(all(windows, not(target_pointer_width = "64")))]
    // SAFETY: the alignment is a power of two; only a block that was obtained is written.
    unsafe {
        let block = NonNull::new(libc::aligned_malloc(size, ALIGNMENT))?;
        block.cast::<u8>().write_bytes(0, size);
        Some(block)
    }
    #[cfg(all(unix, not(target_pointer_width = "64")))]
    {
        let mut block = std::ptr::null_mut();
        // SAFETY: the alignment is a power of two; only a block that was obtained is written.
        unsafe {
            (libc::posix_memalign(&mut block, ALIGNMENT, size) == 0).then_some(())?;
            block.cast::<u8>().write_bytes(0, size);
        }
        NonNull::new(block)
    }
}

/// # Safety
/// `block` must come from [`allocate_zeroed`] and not be used again.
pub unsafe fn free(block: *mut c_void) {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(all(windows, not(target_pointer_width = "64")))]
        libc::aligned_free(block);
        #[cfg(not(all(windows, not(target_pointer_width = "64"))))]
        libc::free(block);
    }
}

/// The size of the host's heap block that starts at `address`, where the allocator can be asked
/// without harm if none does. The answer for such an address is `None` or, seldom, wrong.
///
/// # Safety
/// The byte at `address` must be readable.
pub unsafe fn block_size(address: usize) -> Option<usize> {
    if super::sanitizers::is_present() {
        return super::sanitizers::allocated_size(address);
    }
    #[cfg(target_vendor = "apple")]
    // SAFETY: it takes any address.
    return Some(unsafe { libc::malloc_size(address as *const c_void) });
    // `malloc_usable_size` would follow whatever precedes an address that is not its own. So this
    // reads the size where glibc keeps it, in the word before the block, above three flags.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn __libc_malloc(size: usize) -> *mut c_void;
        }
        const WORD: usize = size_of::<usize>();
        const SMALLEST_PAGE: usize = 4096;
        if libc::malloc as *const () == __libc_malloc as *const ()
            && address.is_multiple_of(2 * WORD)
            && !address.is_multiple_of(SMALLEST_PAGE)
        {
            // SAFETY: the word is on the same page as `address`.
            let chunk = unsafe { (address as *const usize).sub(1).read_volatile() } & !7;
            return (4 * WORD..1 << 20).contains(&chunk).then(|| chunk - WORD);
        }
    }
    #[cfg(not(target_vendor = "apple"))]
    None
}
