//! Locks and atomics, and the one switch that lets loom check the code that uses them.

use std::ops::{Deref, DerefMut};
use std::sync::PoisonError;
pub use std::sync::atomic::AtomicBool;
pub use std::sync::{Mutex, MutexGuard};

use crate::sys::sanitizers::{self, Unchecked};

/// Ignores poisoning: a caught panic is reported once and must not fail every later call.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Like [`lock`], for the library's own books, whose memory several threads allocate and free.
/// The host's TSan would take that for a race. Told of the lock, it would miss the host's races.
pub fn lock_private<T>(mutex: &Mutex<T>) -> Private<'_, T> {
    Private { guard: lock(mutex), _unchecked: Unchecked::begin() }
}

pub struct Private<'a, T> {
    guard: MutexGuard<'a, T>,
    _unchecked: Unchecked,
}

impl<T> Deref for Private<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Private<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

/// A guard whose lock the host's TSan sees, for one that hands the host's data between threads.
pub struct Ordered<G: Deref<Target: Sized>>(G);

impl<G: Deref<Target: Sized>> Ordered<G> {
    #[inline(always)]
    pub fn new(guard: G) -> Self {
        sanitizers::acquire((&raw const *guard).addr());
        Self(guard)
    }
}

impl<G: Deref<Target: Sized>> Drop for Ordered<G> {
    #[inline(always)]
    fn drop(&mut self) {
        sanitizers::release((&raw const *self.0).addr());
    }
}

impl<G: Deref<Target: Sized>> Deref for Ordered<G> {
    type Target = G::Target;

    fn deref(&self) -> &G::Target {
        &self.0
    }
}

impl<G: DerefMut<Target: Sized>> DerefMut for Ordered<G> {
    fn deref_mut(&mut self) -> &mut G::Target {
        &mut self.0
    }
}

/// For protocols between threads that are too subtle to trust to review.
///
/// These are the standard types, except in the crate's unit tests, where they are loom's. So a
/// file that uses them has its models beside it, and they run the very code that ships.
pub mod checked {
    #[cfg(test)]
    pub use loom::{sync, thread::yield_now};
    #[cfg(not(test))]
    pub use std::{sync, thread::yield_now};

    pub use sync::Mutex;
    pub use sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};

    pub type MutexGuard<'a, T> = super::Ordered<sync::MutexGuard<'a, T>>;

    /// As [`super::lock`], and the host's TSan sees it. That is how it learns of posts and of
    /// changes of owner.
    pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
        super::Ordered::new(lock_unordered(mutex))
    }

    /// For a lock that guards no heap memory, and promises the host no order.
    pub fn lock_unordered<T>(mutex: &Mutex<T>) -> sync::MutexGuard<'_, T> {
        mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Goes between two `SeqCst` accesses whose order matters. They need no fence, but loom takes
    /// such accesses for `AcqRel` ones and understands only the fence.
    #[inline(always)]
    pub fn rely_on_seq_cst() {
        if cfg!(test) {
            fence(std::sync::atomic::Ordering::SeqCst);
        }
    }

    /// Declares a static of these types, which loom must make afresh for each interleaving.
    macro_rules! global {
        ($(#[$note:meta])* static $name:ident: $type:ty = $value:expr;) => {
            #[cfg(not(test))]
            $(#[$note])*
            static $name: $type = $value;
            #[cfg(test)]
            loom::lazy_static! { static ref $name: $type = $value; }
        };
    }
    pub(crate) use global;
}
