//! Locks and atomics, and the one switch that lets loom check the code that uses them.

use std::sync::PoisonError;
pub use std::sync::atomic::AtomicBool;
pub use std::sync::{Mutex, MutexGuard};

/// Ignores poisoning: a caught panic is reported once and must not fail every later call.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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

    pub use sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64, AtomicUsize, fence};
    pub use sync::{Mutex, MutexGuard};

    /// As [`super::lock`].
    pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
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
