//! An epoll descriptor over a timerfd, for later, and an eventfd, for at once. A timerfd that is
//! set to the past becomes readable only after an interrupt, so it cannot do both.

use std::os::fd::{AsRawFd, OwnedFd};
use std::ptr;

use super::{check, own};
use crate::error::Result;
use crate::sys::now;

pub const SURVIVES_FORK: bool = true;

const SECOND: u64 = 1_000_000_000;

pub struct Alarm {
    poll: OwnedFd,
    timer: OwnedFd,
    event: OwnedFd,
    timer_time: Option<u64>,
    is_event_set: bool,
}

impl Alarm {
    pub fn open() -> Result<Self> {
        let timer_flags = libc::TFD_CLOEXEC | libc::TFD_NONBLOCK;
        // SAFETY: each call returns a new descriptor or fails.
        let (poll, timer, event) = unsafe {
            (
                own(libc::epoll_create1(libc::EPOLL_CLOEXEC))?,
                own(libc::timerfd_create(libc::CLOCK_MONOTONIC, timer_flags))?,
                own(libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK))?,
            )
        };
        for source in [timer.as_raw_fd(), event.as_raw_fd()] {
            let mut interest = libc::epoll_event { events: libc::EPOLLIN as u32, u64: 0 };
            // SAFETY: both descriptors are open, and `interest` outlives the call.
            check(unsafe {
                libc::epoll_ctl(poll.as_raw_fd(), libc::EPOLL_CTL_ADD, source, &mut interest)
            })?;
        }
        Ok(Self { poll, timer, event, timer_time: None, is_event_set: false })
    }

    pub fn descriptor(&self) -> i32 {
        self.poll.as_raw_fd()
    }

    /// Moves to the descriptor number of a parent's alarm, which the host may still be polling.
    pub fn take_number_of(&mut self, inherited: &mut Self) {
        // Android has it too, but the `libc` crate does not declare it there.
        unsafe extern "C" {
            fn dup3(old: libc::c_int, new: libc::c_int, flags: libc::c_int) -> libc::c_int;
        }
        // SAFETY: both descriptors are open and ours, and each still has one owner afterwards.
        if unsafe { dup3(self.descriptor(), inherited.descriptor(), libc::O_CLOEXEC) } >= 0 {
            std::mem::swap(&mut self.poll, &mut inherited.poll);
        }
    }

    pub fn set(&mut self, time: Option<u64>) {
        let event = self.event.as_raw_fd();
        if time.is_some_and(|time| time <= now()) {
            // Written even if it is set already, which gives an edge-triggered poll its edge.
            // SAFETY: the descriptor is open.
            unsafe { libc::eventfd_write(event, 1) };
            self.is_event_set = true;
            return;
        }
        if std::mem::take(&mut self.is_event_set) {
            // SAFETY: the descriptor is open, and the value has a place to go.
            unsafe { libc::eventfd_read(event, &mut 0) };
        }
        if std::mem::replace(&mut self.timer_time, time) != time {
            self.set_timer(time.unwrap_or(0));
        }
    }

    /// Also clears an expiry that nobody has read. A time of 0 disarms.
    fn set_timer(&self, time: u64) {
        // SAFETY: zero is a valid `itimerspec`, and the descriptor is open.
        unsafe {
            let mut setting: libc::itimerspec = std::mem::zeroed();
            setting.it_value.tv_sec = (time / SECOND).min(i32::MAX as u64) as _;
            setting.it_value.tv_nsec = (time % SECOND) as _;
            let timer = self.timer.as_raw_fd();
            libc::timerfd_settime(timer, libc::TFD_TIMER_ABSTIME, &setting, ptr::null_mut());
        }
    }
}
