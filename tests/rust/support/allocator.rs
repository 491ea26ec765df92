//! An allocator that counts each thread's bytes, and refuses its requests by a rule.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy)]
pub enum Refuse {
    Nothing,
    /// The one request that follows this many.
    OnceAfter(usize),
    AllAfter(usize),
    /// Like `AllAfter`, and any request for a megabyte or more.
    LargeAndAllAfter(usize),
}

thread_local! {
    static RULE: Cell<Refuse> = const { Cell::new(Refuse::Nothing) };
    static REQUESTS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Rationed;

#[global_allocator]
static ALLOCATOR: Rationed = Rationed;

// SAFETY: it refuses a request or passes it on to the system.
unsafe impl GlobalAlloc for Rationed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let earlier = REQUESTS.replace(REQUESTS.get() + 1);
        let refuses = match RULE.get() {
            Refuse::Nothing => false,
            Refuse::OnceAfter(allowed) => earlier == allowed,
            Refuse::AllAfter(allowed) => earlier >= allowed,
            Refuse::LargeAndAllAfter(allowed) => earlier >= allowed || layout.size() >= 1 << 20,
        };
        if refuses {
            return std::ptr::null_mut();
        }
        BYTES.set(BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Sets the calling thread's rule. Returns the old one, and the requests made under it.
pub fn refuse(rule: Refuse) -> (Refuse, usize) {
    (RULE.replace(rule), REQUESTS.take())
}

pub fn refusing<R>(rule: Refuse, work: impl FnOnce() -> R) -> R {
    let (before, _) = refuse(rule);
    let result = work();
    refuse(before);
    result
}

/// What this thread has allocated, less what it has freed.
pub fn bytes_in_use() -> isize {
    BYTES.get()
}
