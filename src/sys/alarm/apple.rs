//! A kqueue with a timer filter, for later, and a user filter, for at once. Its events are never
//! collected, so it stays readable until the filters are deleted.

use std::os::fd::{AsRawFd, OwnedFd};
use std::ptr;

use super::{check, own};
use crate::error::Result;
use crate::sys::now;

/// A forked child does not get a kqueue, and may reuse its number.
pub const SURVIVES_FORK: bool = false;

/// A longer wait ends early, and the pass that follows sets the rest.
const LONGEST_WAIT: u64 = 365 * 24 * 3600 * 1_000_000_000;

pub struct Alarm {
    queue: OwnedFd,
    /// The filter that is installed, if any.
    filter: Option<i16>,
}

impl Alarm {
    pub fn open() -> Result<Self> {
        // SAFETY: the first call returns a new descriptor or fails; the second gets it open.
        unsafe {
            let queue = own(libc::kqueue())?;
            check(libc::fcntl(queue.as_raw_fd(), libc::F_SETFD, libc::FD_CLOEXEC))?;
            Ok(Self { queue, filter: None })
        }
    }

    pub fn descriptor(&self) -> i32 {
        self.queue.as_raw_fd()
    }

    /// That number is no longer ours to take.
    pub fn take_number_of(&mut self, _inherited: &mut Self) {}

    pub fn set(&mut self, time: Option<u64>) {
        if let Some(filter) = self.filter.take() {
            self.change(filter, libc::EV_DELETE, 0, 0);
        }
        let Some(time) = time else { return };
        let wait = time.saturating_sub(now()).min(LONGEST_WAIT);
        if wait == 0 {
            self.change(libc::EVFILT_USER, libc::EV_ADD, 0, 0);
            self.change(libc::EVFILT_USER, 0, libc::NOTE_TRIGGER, 0);
            self.filter = Some(libc::EVFILT_USER);
        } else {
            let flags = libc::EV_ADD | libc::EV_ONESHOT;
            // Otherwise the system coalesces it with other timers.
            let notes = libc::NOTE_NSECONDS | libc::NOTE_CRITICAL;
            self.change(libc::EVFILT_TIMER, flags, notes, wait as isize);
            self.filter = Some(libc::EVFILT_TIMER);
        }
    }

    fn change(&self, filter: i16, flags: u16, fflags: u32, data: isize) {
        let change = libc::kevent { ident: 0, filter, flags, fflags, data, udata: ptr::null_mut() };
        // SAFETY: the descriptor is open; one change is read and no event is written.
        unsafe { libc::kevent(self.descriptor(), &change, 1, ptr::null_mut(), 0, ptr::null()) };
    }
}
