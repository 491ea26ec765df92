//! Waking whoever drives a queue: its own loop, a descriptor or the host's callback.

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;
use std::sync::{Condvar, PoisonError};
use std::time::Duration;

use super::queue::{Clock, Queue};
use super::remote::{DEFAULT_BACKLOG_LIMIT, Message};
use super::salt::Salt;
use crate::error::Result;
use crate::host::{Cleanup, HostCallback, call_out};
use crate::mailbox::Mailbox;
use crate::object::{self, Ref};
use crate::ownership::CallGuard;
use crate::sync::{Mutex, MutexGuard, lock};
use crate::sys::{self, Alarm};
use crate::wheel::NEVER;

/// The time that stands for "at once".
const NOW: u64 = 0;

pub type Wakeup = HostCallback<unsafe extern "C" fn(context: *mut c_void, deadline: u64)>;

/// The part of a queue that any thread may use.
pub struct Shared {
    pub(super) mailbox: Mailbox<Message>,
    pub(super) salt: Salt,
    pub(super) clock: Clock,
    /// Set by each delivery of mail. Only the owner uses it.
    pub(super) has_delivered: AtomicBool,
    listeners: Mutex<Listeners>,
    /// What the queue's own loop sleeps on.
    bell: Condvar,
}

#[derive(Default)]
struct Listeners {
    is_sleeping: bool,
    stop_requested: bool,
    alarm: Option<Alarm>,
    wakeup: Option<Wakeup>,
    /// The threads that are inside a wake-up callback.
    callers: usize,
    /// The cleanups of replaced callbacks, which wait until there are no callers.
    retired: Vec<Cleanup>,
}

impl Shared {
    pub(super) fn new(salt: Salt, clock: Clock) -> Self {
        let mailbox = Mailbox::new(DEFAULT_BACKLOG_LIMIT);
        Self {
            mailbox,
            salt,
            clock,
            has_delivered: AtomicBool::new(false),
            listeners: Mutex::default(),
            bell: Condvar::new(),
        }
    }

    pub(super) fn finish(&self) {
        self.mailbox.take_all().into_iter().for_each(|letter| letter.discard());
        let wakeup = lock(&self.listeners).wakeup.take();
        wakeup.map_or(Cleanup::NONE, Wakeup::into_cleanup).run();
    }

    /// How many posts wait, and the memory that is kept for them.
    pub fn backlog(&self) -> (usize, usize) {
        (self.mailbox.len(), self.mailbox.bytes())
    }

    pub(super) fn wake_for_mail(&self) {
        self.wake_at(NOW);
    }

    /// Calls the host: hold no borrow.
    fn wake_at(&self, time: u64) {
        let mut listeners = lock(&self.listeners);
        // Under the lock, so that the owner cannot undo a wake-up for mail that it has not seen.
        let time = if self.mailbox.has_mail() { NOW } else { time };
        if listeners.is_sleeping {
            self.bell.notify_one();
        }
        if let Some(alarm) = &mut listeners.alarm {
            alarm.set(Some(time).filter(|&time| time != NEVER));
        }
        let Some(wakeup) = listeners.wakeup.as_ref().map(Wakeup::callable) else { return };
        listeners.callers += 1;
        drop(listeners);
        // SAFETY: its maker vouched for the pair, and the cleanup waits while there are callers.
        call_out(|| unsafe { wakeup.function()(wakeup.context(), time) });
        let mut listeners = lock(&self.listeners);
        listeners.callers -= 1;
        clean_up_retired(listeners);
    }

    pub(super) fn descriptor(&self) -> Result<i32> {
        let alarm = &mut lock(&self.listeners).alarm;
        match alarm {
            Some(alarm) => alarm.descriptor(),
            None => alarm.insert(Alarm::open()?).descriptor(),
        }
    }

    /// Calls the host: hold no borrow.
    pub(super) fn set_wakeup(&self, wakeup: Option<Wakeup>) -> Result<()> {
        let mut listeners = lock(&self.listeners);
        let replaces = usize::from(listeners.wakeup.is_some());
        listeners.retired.try_reserve(replaces)?;
        let old = std::mem::replace(&mut listeners.wakeup, wakeup);
        listeners.retired.extend(old.map(Wakeup::into_cleanup));
        clean_up_retired(listeners);
        Ok(())
    }

    pub(super) fn has_listener(&self) -> bool {
        let listeners = lock(&self.listeners);
        listeners.alarm.is_some() || listeners.wakeup.is_some()
    }

    pub(super) fn request_stop(&self) {
        lock(&self.listeners).stop_requested = true;
        self.bell.notify_one();
    }

    pub(super) fn take_stop_request(&self) -> bool {
        std::mem::take(&mut lock(&self.listeners).stop_requested)
    }

    /// Returns once the system's clock has reached `time`, or there is mail or a stop request.
    pub(super) fn sleep_until(&self, time: u64) {
        let mut listeners = lock(&self.listeners);
        while !listeners.stop_requested && !self.mailbox.has_mail() {
            let Some(left) = time.checked_sub(sys::now()).filter(|&left| left > 0) else { break };
            listeners.is_sleeping = true;
            let woken = self.bell.wait_timeout(listeners, Duration::from_nanos(left));
            listeners = woken.unwrap_or_else(PoisonError::into_inner).0;
            listeners.is_sleeping = false;
        }
    }
}

fn clean_up_retired(mut listeners: MutexGuard<'_, Listeners>) {
    if listeners.callers == 0 {
        let retired = std::mem::take(&mut listeners.retired);
        drop(listeners);
        retired.into_iter().for_each(Cleanup::run);
    }
}

impl Queue {
    /// The new wake-up time, if a timer at `deadline` needs the listener told.
    #[inline(always)]
    pub(super) fn bring_wake_forward(&mut self, deadline: u64) -> Option<u64> {
        (deadline < self.promised_wake).then(|| {
            self.promised_wake = deadline;
            deadline
        })
    }
}

/// Calls the host: hold no borrow.
#[cold]
pub(super) fn tell_listener(queue: Ref, time: u64) {
    match CallGuard::<Queue>::new(queue) {
        Ok(queue) => queue.shared().wake_at(time),
        Err(error) => object::report(error),
    }
}

/// Tells the listener, if there is one, when the next pass is needed.
#[inline(always)]
pub(super) fn renew(queue: &CallGuard<Queue>) {
    let mut state = queue.state();
    if state.has_listener {
        let time = state.wheel.wake_time();
        state.promised_wake = time;
        drop(state);
        queue.shared().wake_at(time);
    }
}
