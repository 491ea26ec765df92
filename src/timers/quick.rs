//! The fast paths for plain timers. Each gives `None`, having changed nothing, for anything else.
//!
//! A `_cheaply` form covers only the commonest case, and calls nothing. In a large queue, the fewer
//! instructions a call has, the more calls' cache misses overlap.

use super::event::Callback;
use super::queue::{Clock, Queue};
use super::task::{SHORT_INTERVAL, Task, When, flag};
use crate::host::Context;
use crate::object::Ref;
use crate::ownership;
use crate::wheel::Key;

impl Queue {
    /// The deadline, if it needs neither the system's clock nor a listener told.
    #[inline(always)]
    fn quiet_deadline(&self, when: When) -> Option<u64> {
        let deadline = match when {
            When::After(_) if self.clock == Clock::Real => return None,
            When::After(delay) => self.wheel.now().saturating_add(delay),
            When::At(deadline) => deadline,
        };
        (deadline >= self.promised_wake).then_some(deadline)
    }

    /// The running timer is left to the full path.
    #[inline(always)]
    fn key_at_rest(&self, timer: u64) -> Option<Key> {
        self.salt.key(timer).filter(|key| !self.running.is(key.index))
    }

    #[inline(always)]
    pub(super) fn cancel_plain(&mut self, timer: u64) -> Option<()> {
        self.wheel.remove_if(self.key_at_rest(timer)?, |task| !task.has(flag::OWES_AT_END))?;
        self.counters.cancelled += 1;
        Some(())
    }

    #[inline(always)]
    pub(super) fn restart_plain(&mut self, timer: u64, when: When) -> Option<()> {
        let (key, deadline) = (self.key_at_rest(timer)?, self.quiet_deadline(when)?);
        self.wheel.reschedule_if(key, deadline, |task| !task.has(flag::TARGET | flag::PAUSED))
    }
}

#[inline(always)]
pub fn start_quickly(
    queue: Ref,
    delay: u64,
    interval: u64,
    callback: Callback,
    context: Context,
) -> Option<u64> {
    ownership::try_with_fast(
        queue,
        #[inline(always)]
        |state: &mut Queue, _| {
            let deadline =
                state.quiet_deadline(When::After(delay)).filter(|_| interval <= SHORT_INTERVAL)?;
            let task = Task::new(Some(callback), context, interval, 0);
            Some(state.salt.handle(state.wheel.insert_in_place(deadline, task)?))
        },
    )
}

#[inline(always)]
pub fn cancel_quickly(queue: Ref, timer: u64) -> Option<()> {
    ownership::try_with_fast(
        queue,
        #[inline(always)]
        |state: &mut Queue, _| state.cancel_plain(timer),
    )
}

#[inline(always)]
pub fn cancel_cheaply(queue: Ref, timer: u64) -> Option<()> {
    ownership::try_with_fast(
        queue,
        #[inline(always)]
        |state: &mut Queue, _| {
            state.wheel.remove_cheaply_if(state.key_at_rest(timer)?, |task| {
                !task.has(flag::OWES_AT_END)
            })?;
            state.counters.cancelled += 1;
            Some(())
        },
    )
}

/// For a restart to a later time, which no listener needs to hear of.
#[inline(always)]
pub fn restart_cheaply(queue: Ref, timer: u64, delay: u64) -> Option<()> {
    ownership::try_with_fast(
        queue,
        #[inline(always)]
        |state: &mut Queue, _| {
            let deadline =
                state.wheel.now().checked_add(delay).filter(|_| state.clock == Clock::Hosted)?;
            state.wheel.reschedule_cheaply_if(state.salt.key(timer)?, deadline, |task| {
                !task.has(flag::TARGET)
            })
        },
    )
}

#[inline(always)]
pub fn restart_quickly(queue: Ref, timer: u64, when: When) -> Option<()> {
    ownership::try_with_fast(
        queue,
        #[inline(always)]
        |state: &mut Queue, _| state.restart_plain(timer, when),
    )
}
