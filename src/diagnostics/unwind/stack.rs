//! Reads the running stack, and nothing else, whatever a module's tables claim.

use crate::sys::thread;

const WORD: usize = size_of::<usize>();
/// No system has smaller pages.
const PAGE: usize = 4096;
/// How far a walk goes on a stack whose end is unknown.
const MOST_PAGES: usize = 256;

pub struct StackReader {
    start: usize,
    /// Everything from `start` up to here is known to be readable.
    end: usize,
    is_threads_own: bool,
}

impl StackReader {
    #[inline(always)]
    pub fn above(sp: usize) -> Self {
        let own = thread::stack();
        let is_threads_own = own.contains(&sp);
        let end = if is_threads_own { own.end } else { (sp + 1).next_multiple_of(PAGE) };
        Self { start: sp, end, is_threads_own }
    }

    pub fn is_threads_own(&self) -> bool {
        self.is_threads_own
    }

    #[inline(always)]
    pub fn read(&mut self, address: usize) -> Option<usize> {
        if address < self.start || !address.is_multiple_of(WORD) {
            return None;
        }
        if address > self.end - WORD {
            self.end = end_of_readable(self.start, self.end, address, self.is_threads_own)?;
        }
        // SAFETY: the word is aligned and mapped, and any bits are a valid value.
        Some(unsafe { std::ptr::with_exposed_provenance::<usize>(address).read_volatile() })
    }
}

/// Extends a foreign stack up to `address` page by page, so that a guard page ends it.
#[cold]
fn end_of_readable(start: usize, end: usize, address: usize, is_own: bool) -> Option<usize> {
    let is_near = !is_own && address - start < MOST_PAGES * PAGE;
    (is_near && (end..=address).step_by(PAGE).all(is_readable))
        .then(|| (address + 1).next_multiple_of(PAGE))
}

/// Has the kernel compare the word with 0, which fails with `EFAULT` where a read would crash.
/// No sandbox forbids `futex`, and with no waiters to wake or move it changes nothing.
fn is_readable(address: usize) -> bool {
    let operation = libc::FUTEX_CMP_REQUEUE | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the kernel checks the address, and `errno` is the thread's own.
    unsafe {
        let (errno, none) = (libc::__errno_location(), 0usize);
        let saved = *errno;
        let result = libc::syscall(libc::SYS_futex, address, operation, none, none, address, none);
        let is_readable = result >= 0 || *errno == libc::EAGAIN;
        *errno = saved;
        is_readable
    }
}
