//! Notices that this process is the child of a fork.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use once_cell::race::OnceBool;

use super::os;
use crate::error::{Error, Result};

/// A function that runs in the child of every fork, on its only thread, before `fork` returns.
/// Another thread may have held any lock at that moment, so it must take none.
pub struct InChild {
    action: extern "C" fn(),
    is_installed: OnceBool,
}

impl InChild {
    /// Threads that race to install `action` may each do so. It must bear running twice.
    pub const fn new(action: extern "C" fn()) -> Self {
        Self { action, is_installed: OnceBool::new() }
    }

    pub fn install(&self) -> Result<()> {
        let install = || os::call_in_child(self.action).then_some(true).ok_or(Error::NO_MEMORY);
        self.is_installed.get_or_try_init(install).map(drop)
    }
}

static FORKS: AtomicU32 = AtomicU32::new(0);
static COUNT_FORKS: InChild = InChild::new(count_fork);

extern "C" fn count_fork() {
    FORKS.fetch_add(1, Relaxed);
}

/// The process in which something was made. Unlike its id, this is checked without a system call.
#[derive(Clone, Copy)]
pub struct Process(u32);

impl Process {
    pub fn current() -> Result<Self> {
        COUNT_FORKS.install().map(|()| Self(FORKS.load(Relaxed)))
    }

    pub fn is_current(self) -> bool {
        self.0 == FORKS.load(Relaxed)
    }
}
