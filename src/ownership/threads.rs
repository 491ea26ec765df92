//! The register of the threads that can own things.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::error::Result;
use crate::sync::checked::{AtomicU64, Mutex, MutexGuard, global, lock};
use crate::sys::fork::InChild;
use crate::sys::thread::{self, PerThread, Stage};

/// Names a thread. It is never 0, and never another thread's, even a dead one's.
pub type Serial = u64;

global! {
    /// Ascending.
    static REGISTERED: Mutex<Vec<Serial>> = Mutex::new(Vec::new());
}
global! {
    static LAST_SERIAL: AtomicU64 = AtomicU64::new(0);
}
global! {
    static ENDINGS: AtomicU64 = AtomicU64::new(0);
}
global! {
    /// The threads up to this one were registered before the latest fork.
    static LAST_BEFORE_FORK: AtomicU64 = AtomicU64::new(0);
}
global! {
    /// The one among those that the child still has, or 0.
    static FORKING_THREAD: AtomicU64 = AtomicU64::new(0);
}
static AFTER_FORK: InChild = InChild::new(end_other_threads);

/// While this is held, no thread ends and no thing changes its owner.
pub struct Register(MutexGuard<'static, Vec<Serial>>);

impl Register {
    pub fn lock() -> Self {
        Self(lock(&REGISTERED))
    }

    pub fn is_running(&self, serial: Serial) -> bool {
        let is_in_this_process =
            serial > LAST_BEFORE_FORK.load(Relaxed) || serial == FORKING_THREAD.load(Relaxed);
        is_in_this_process && self.0.binary_search(&serial).is_ok()
    }
}

/// A thread counts as running until its registration is dropped.
pub struct Registration(Serial);

impl Registration {
    pub fn new() -> Result<Self> {
        let Register(mut registered) = Register::lock();
        registered.try_reserve(1)?;
        let serial = LAST_SERIAL.fetch_add(1, Relaxed) + 1;
        registered.push(serial);
        Ok(Self(serial))
    }

    pub fn serial(&self) -> Serial {
        self.0
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let Register(mut registered) = Register::lock();
        registered.retain(|&serial| serial != self.0);
        ENDINGS.fetch_add(1, Release);
    }
}

// SAFETY: nothing else uses this stage.
unsafe impl PerThread for Registration {
    const STAGE: Stage = Stage::Ownership;

    fn begin() -> Result<Self> {
        AFTER_FORK.install()?;
        Self::new()
    }

    fn end(&self) {}
}

/// The calling thread, which is registered on its first call.
pub fn current() -> Result<Serial> {
    thread::with(|registration: &Registration| Ok(registration.serial()))
}

/// `None` if the calling thread has never owned anything.
pub fn current_if_registered() -> Option<Serial> {
    thread::with_existing(Registration::serial)
}

/// A number that moves whenever a thread ends.
#[inline(always)]
pub fn endings() -> u64 {
    ENDINGS.load(Acquire)
}

extern "C" fn end_other_threads() {
    LAST_BEFORE_FORK.store(LAST_SERIAL.load(Relaxed), Relaxed);
    FORKING_THREAD.store(current_if_registered().unwrap_or(0), Relaxed);
    ENDINGS.fetch_add(1, Release);
}
