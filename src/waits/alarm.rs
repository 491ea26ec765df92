//! What the host has been asked for: a turn as soon as possible, and one at a time.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::error::{Error, Result};
use crate::host::{Context, call_out};
use crate::sync::checked::{Mutex, lock};
use crate::wheel::NEVER;

/// The functions must accept the context until the set is closed or destroyed.
#[derive(Clone, Copy)]
pub struct Host {
    pub clock: unsafe extern "C" fn(context: *mut c_void) -> u64,
    pub wake: unsafe extern "C" fn(context: *mut c_void, deadline: u64) -> bool,
    pub context: Context,
}

/// It has a lock of its own because an attached queue asks for turns too, from any thread and from
/// inside the calls that the set makes. The atomics change after the host has done as they say, so
/// whoever finds there what it needs can skip the lock.
pub struct Alarm {
    host: Host,
    /// Held while the host is being asked. It says whether the host's alarm may be set: a turn that
    /// reports a ring may be late, and speak of an earlier setting.
    asking: Mutex<bool>,
    is_turn_requested: AtomicBool,
    /// `NEVER` while it is not set.
    time: AtomicU64,
}

impl Alarm {
    pub fn new(host: Host) -> Self {
        Self {
            host,
            asking: Mutex::new(false),
            is_turn_requested: false.into(),
            time: NEVER.into(),
        }
    }

    pub fn now(&self) -> u64 {
        // SAFETY: promised with the `Host`.
        call_out(|| unsafe { (self.host.clock)(self.host.context.0) })
    }

    pub fn time(&self) -> u64 {
        self.time.load(Acquire)
    }

    fn ask(&self, deadline: u64) -> bool {
        // SAFETY: promised with the `Host`.
        call_out(|| unsafe { (self.host.wake)(self.host.context.0, deadline) })
    }

    /// If the host has no memory for one, the work waits for the next request or the alarm.
    #[inline]
    pub fn request_turn(&self) {
        if !self.is_turn_requested.load(Acquire) {
            self.request_turn_if(|| true);
        }
    }

    /// `is_wanted` is asked under the lock.
    pub fn request_turn_if(&self, is_wanted: impl FnOnce() -> bool) {
        let _asking = lock(&self.asking);
        if !self.is_turn_requested.load(Acquire) && is_wanted() {
            self.is_turn_requested.store(self.ask(0), Release);
        }
    }

    pub fn begin_turn(&self, has_rung: bool) {
        let _asking = lock(&self.asking);
        self.is_turn_requested.store(false, Release);
        if has_rung {
            self.time.store(NEVER, Release);
        }
    }

    /// One that is too early stays, since moving it costs the host a system call. Even a wait that
    /// is never due needs one, because it is what keeps the host's loop running.
    #[inline]
    pub fn ring_by(&self, deadline: u64) -> Result<()> {
        let time = deadline.clamp(1, NEVER - 1);
        if time < self.time() { self.set(time) } else { Ok(()) }
    }

    /// `NEVER` clears it.
    pub fn set(&self, time: u64) -> Result<()> {
        let mut may_be_set = lock(&self.asking);
        let is_unchanged = if time == NEVER { !*may_be_set } else { time == self.time() };
        let is_set = is_unchanged || self.ask(time);
        *may_be_set = time != NEVER;
        self.time.store(if is_set { time } else { NEVER }, Release);
        if is_set { Ok(()) } else { Err(Error::NO_MEMORY) }
    }
}
