//! One descriptor that becomes readable at a chosen time of `now()`'s clock, and stays so until
//! the time is set again. `set(None)` silences it. It is closed on exec.

#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "linux.rs")]
#[cfg_attr(target_vendor = "apple", path = "apple.rs")]
#[cfg_attr(
    not(any(target_os = "linux", target_os = "android", target_vendor = "apple")),
    path = "unsupported.rs"
)]
mod os;

use std::mem::ManuallyDrop;

use super::fork::Process;
use super::without_cancellation;
use crate::error::Result;

/// A forked child shares its parent's descriptors, so setting one would wake or silence the parent.
/// The child's first use therefore replaces the alarm with one of its own.
pub struct Alarm {
    system: ManuallyDrop<os::Alarm>,
    opened_in: Process,
}

impl Alarm {
    pub fn open() -> Result<Self> {
        let opened_in = Process::current()?;
        Ok(Self { system: ManuallyDrop::new(without_cancellation(os::Alarm::open)?), opened_in })
    }

    pub fn descriptor(&mut self) -> Result<i32> {
        self.make_own().map(|()| self.system.descriptor())
    }

    pub fn set(&mut self, time: Option<u64>) {
        // A child that cannot have an alarm learns so when it asks for the descriptor.
        if self.make_own().is_ok() {
            without_cancellation(|| self.system.set(time));
        }
    }

    fn make_own(&mut self) -> Result<()> {
        if !self.opened_in.is_current() {
            let mut own = Self::open()?;
            without_cancellation(|| own.system.take_number_of(&mut self.system));
            *self = own;
        }
        Ok(())
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        if os::SURVIVES_FORK || self.opened_in.is_current() {
            // SAFETY: it is not used again.
            without_cancellation(|| unsafe { ManuallyDrop::drop(&mut self.system) });
        }
    }
}

/// Takes a descriptor that a system call has just returned, or its error.
///
/// # Safety
/// Nothing else may own `descriptor`.
#[cfg(any(target_os = "linux", target_os = "android", target_vendor = "apple"))]
unsafe fn own(descriptor: i32) -> Result<std::os::fd::OwnedFd> {
    // SAFETY: the caller's promise.
    check(descriptor).map(|()| unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) })
}

#[cfg(any(target_os = "linux", target_os = "android", target_vendor = "apple"))]
fn check(result: i32) -> Result<()> {
    use crate::error::{Error, Status};
    if result >= 0 {
        return Ok(());
    }
    let errno = std::io::Error::last_os_error().raw_os_error().unwrap_or(0);
    let text = "the system refused a descriptor, with errno {}";
    Err(Error::new(Status::System, text).value(errno as u64))
}
