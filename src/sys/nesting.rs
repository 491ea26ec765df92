//! Counts how deeply one kind of call is nested in itself, on a thread that may run fibers.
//!
//! A plain counter will not do. A fiber that yields inside such a call leaves it raised for code
//! that is not nested at all, and calls on different fibers end in any order. So each call notes
//! where its frame is, and another counts as nested only if it lies below that on the same stack.

use std::cell::Cell;

use super::thread;

/// Frames this close are on one stack, since no fiber that calls the library has a smaller one.
const NEAR: usize = 16 << 10;

/// Keep one in a thread-local. It allows `LIMIT` levels on each stack.
pub struct Nesting<const LIMIT: u32> {
    /// The call that was entered or returned to last.
    latest: Cell<Level>,
    /// The calls that have not ended, on all of the thread's fibers.
    running: Cell<u32>,
}

#[derive(Clone, Copy)]
struct Level {
    frame: usize,
    depth: u32,
}

impl<const LIMIT: u32> Nesting<LIMIT> {
    pub const fn new() -> Self {
        Self { latest: Cell::new(Level { frame: 0, depth: 0 }), running: Cell::new(0) }
    }

    pub fn running(&self) -> u32 {
        self.running.get()
    }

    /// Runs `work` with its depth, which starts at 1. `None` if that would be past the limit; a
    /// call at the limit is then running on this stack.
    #[inline(always)]
    pub fn run<R>(&self, work: impl FnOnce(u32) -> R) -> Option<R> {
        let marker = 0u8;
        let frame = (&raw const marker).addr();
        let mut outer = self.latest.get();
        let is_nested = self.running.get() > 0 && lies_below(frame, outer.frame);
        let depth = if is_nested { outer.depth + 1 } else { 1 };
        if depth > LIMIT {
            return None;
        }
        self.latest.set(Level { frame, depth });
        self.running.update(|running| running + 1);
        let result = work(depth);
        self.running.update(|running| running - 1);
        // Another fiber's call may have ended by now, and must not go on refusing others.
        outer.depth = outer.depth.min(LIMIT - 1);
        self.latest.set(outer);
        Some(result)
    }
}

#[inline(always)]
fn lies_below(frame: usize, outer: usize) -> bool {
    frame < outer && (outer - frame < NEAR || are_on_threads_own_stack(frame, outer))
}

#[cold]
fn are_on_threads_own_stack(low: usize, high: usize) -> bool {
    let own = thread::stack();
    own.start <= low && high < own.end
}
