//! A lock that tells who holds it, and that is taken and given back in separate calls.

use std::cell::UnsafeCell;
use std::sync::PoisonError;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::sync::checked::sync::Condvar;
use crate::sync::checked::{AtomicBool, AtomicUsize, Mutex, lock_unordered, rely_on_seq_cst};
use crate::sys::{self, sanitizers};

const FREE: usize = 0;

/// A thread is named by its `thread::pointer`. The host's TSan sees the lock change hands.
#[derive(Default)]
pub struct Lock {
    holder: AtomicUsize,
    /// Whether the next `release` has to wake a waiter. Written under the waiters' mutex.
    must_wake: AtomicBool,
    /// In a cell only so that a forked child can replace it.
    waiters: UnsafeCell<Waiters>,
}

// SAFETY: the cell is written only while the process has one thread.
unsafe impl Sync for Lock {}

#[derive(Default)]
struct Waiters {
    count: Mutex<u32>,
    bell: Condvar,
}

impl Lock {
    #[inline(always)]
    pub fn is_held_by(&self, thread: usize) -> bool {
        // Only that thread stores this value or replaces it.
        self.holder.load(Relaxed) == thread
    }

    pub fn try_acquire(&self, thread: usize) -> bool {
        let is_taken = self.holder.compare_exchange(FREE, thread, SeqCst, SeqCst).is_ok();
        if is_taken {
            sanitizers::acquire(std::ptr::from_ref(self).addr());
        }
        is_taken
    }

    pub fn acquire(&self, thread: usize) {
        if !self.try_acquire(thread) {
            self.wait(thread, false);
        }
    }

    /// Lets a thread that is waiting already go first. A loop that gives the lock up only for a
    /// moment would otherwise take it back before that one has woken.
    pub fn acquire_after_others(&self, thread: usize) {
        self.wait(thread, true);
    }

    #[cold]
    fn wait(&self, thread: usize, gives_way: bool) {
        let Waiters { count, bell } = self.waiters();
        let sleep = |count| {
            sys::without_cancellation(|| bell.wait(count)).unwrap_or_else(PoisonError::into_inner)
        };
        let mut count = lock_unordered(count);
        *count += 1;
        if gives_way && *count > 1 {
            count = sleep(count);
        }
        loop {
            // Either the holder's release sees this, or the attempt below sees that release.
            self.must_wake.store(true, SeqCst);
            rely_on_seq_cst();
            if self.try_acquire(thread) {
                break;
            }
            count = sleep(count);
        }
        *count -= 1;
        self.must_wake.store(*count > 0, SeqCst);
    }

    pub fn release(&self) {
        sanitizers::release(std::ptr::from_ref(self).addr());
        self.holder.swap(FREE, SeqCst);
        rely_on_seq_cst();
        if self.must_wake.load(SeqCst) {
            let _count = lock_unordered(&self.waiters().count);
            // The thread that wakes sets it again if there are more.
            self.must_wake.store(false, SeqCst);
            self.waiters().bell.notify_one();
        }
    }

    /// Forgets every thread but `survivor`, whatever it was doing here.
    ///
    /// # Safety
    /// `survivor` must be the process's only thread, and not be inside a method of this lock.
    pub unsafe fn forget_others(&self, survivor: usize) {
        if !self.is_held_by(survivor) {
            self.holder.store(FREE, Relaxed);
        }
        self.must_wake.store(false, Relaxed);
        // SAFETY: the caller's promise. The old mutex may be locked, so it is not dropped.
        unsafe { self.waiters.get().write(Waiters::default()) };
    }

    fn waiters(&self) -> &Waiters {
        // SAFETY: `forget_others` is promised that no such reference is in use.
        unsafe { &*self.waiters.get() }
    }
}
