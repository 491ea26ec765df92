//! One call of one timer: what happens to the queue just before it and just after.

use std::mem;

use super::event::Event;
use super::queue::Queue;
use super::task::{Action, Remains, Task, flag};
use crate::host::Context;
use crate::object::{self, Holder, Ref};
use crate::sys::prefetch;
use crate::wheel::Due;

/// How many periods behind a timer that catches up may be before it starts to miss some.
const MAX_CATCH_UP: u64 = 1000;
/// How many calls it takes for memory to arrive.
const LEAD: usize = 6;
const NO_INDEX: u32 = u32::MAX;

/// The timer whose callback is running.
pub struct Running {
    /// `NO_INDEX` if there is none, or once it has ended.
    index: u32,
    /// It is parked, and ends when the callback returns unless that restarts it.
    is_last_call: bool,
    /// Whether the two fields below need attention when the callback returns.
    has_debts: bool,
    held_target: Ref,
    /// Left by the timer if it ended during its callback.
    remains: Remains,
}

impl Running {
    pub const NOBODY: Self = Self {
        index: NO_INDEX,
        is_last_call: false,
        has_debts: false,
        held_target: Ref::NULL,
        remains: Remains::NONE,
    };

    #[inline(always)]
    pub fn is(&self, index: u32) -> bool {
        self.index == index
    }

    #[inline(always)]
    pub fn is_nobody(&self) -> bool {
        self.index == NO_INDEX && !self.has_debts
    }

    pub fn is_last_call(&self) -> bool {
        self.is_last_call
    }

    #[inline(always)]
    pub fn is_last_call_of(&self, index: u32) -> bool {
        self.is(index) && self.is_last_call
    }

    pub fn earn_another_call(&mut self, index: u32) {
        self.is_last_call &= !self.is(index);
    }

    /// Keeps the remains of the timer that has ended if it is the running one, or gives them back.
    pub fn postpone(&mut self, index: u32, remains: Remains) -> Remains {
        if !self.is(index) {
            return remains;
        }
        let held_target = self.held_target;
        *self = Self { has_debts: true, held_target, remains, ..Self::NOBODY };
        Remains::NONE
    }
}

/// A call to make. `finish_firing` must follow it.
pub struct Firing {
    pub action: Action,
    pub context: Context,
    pub event: Event,
}

/// What a call leaves to do once the queue is no longer borrowed.
#[must_use]
pub struct Aftermath {
    remains: Remains,
    held_target: Ref,
}

impl Aftermath {
    /// Calls the host: hold no borrow.
    pub fn settle(self) {
        self.remains.settle();
        if !self.held_target.is_null() {
            object::release_held(self.held_target, Holder::Call);
        }
    }
}

impl Queue {
    /// Re-arms a timer that is due if it repeats, and marks it as running. If its target has died,
    /// it ends instead.
    #[inline(always)]
    pub(super) fn begin_firing(&mut self, queue: Ref, due: Due<Task>) -> Result<Firing, Remains> {
        let Due { key, deadline, payload: task } = due;
        self.prefetch_upcoming();
        let index = key.index;
        let timer =
            if task.has(flag::TICKET) { self.tickets[index] } else { self.salt.handle(key) };
        let mut target = Ref::NULL;
        if task.has(flag::TARGET) {
            target = self.targets.target_of(index);
            if !self.hold_target(target) {
                self.counters.cancelled += 1;
                return Err(self.end(index));
            }
        }
        let missed = self.rearm(index, &task, deadline);
        self.running.index = index;
        let action = task.callback.map_or_else(
            || Action::Send(self.selectors[index].expect("a timer without a callback sends")),
            Action::Call,
        );
        let event = Event { queue, timer, target, deadline, missed };
        Ok(Firing { action, context: task.context, event })
    }

    /// Each stage asks for memory whose address the stage before has brought in.
    #[inline(always)]
    fn prefetch_upcoming(&self) {
        let Some((index, task)) = self.wheel.upcoming(2 * LEAD) else { return };
        prefetch({ task.context }.0);
        if let Some((later, _)) = self.wheel.upcoming(4 * LEAD) {
            self.wheel.prefetch(later);
        }
        if task.has(flag::TARGET) {
            self.targets.prefetch_link(index);
            if let Some((sooner, _)) = self.wheel.upcoming(LEAD) {
                self.targets.prefetch_target(sooner);
            }
        }
    }

    /// False if it is dead. A target at its maximum count is called without the extra reference.
    fn hold_target(&mut self, target: Ref) -> bool {
        let held = object::try_hold(target, Holder::Call);
        if matches!(held, Ok(true)) {
            (self.running.held_target, self.running.has_debts) = (target, true);
        }
        held.unwrap_or(true)
    }

    /// Schedules the next call, if there is one, and returns how many periods get none.
    #[inline(always)]
    fn rearm(&mut self, index: u32, task: &Task, deadline: u64) -> u64 {
        let mut interval = task.short_interval();
        let mut is_last_call = interval == 0;
        if task.has(flag::REPEAT) {
            let repeat = &mut self.repeats[index];
            (interval, is_last_call) = (repeat.interval, repeat.calls_left == 1);
            // The last call keeps its 1, which is what a restart from that call earns.
            repeat.calls_left -= u64::from(repeat.calls_left > 1);
        }
        let lateness = self.wheel.due_by() - deadline;
        let mut missed = 0;
        if interval != 0 && lateness >= interval {
            let called = if task.has(flag::CATCHES_UP) { MAX_CATCH_UP } else { 0 };
            missed = (lateness / interval).saturating_sub(called);
            self.counters.missed = self.counters.missed.saturating_add(missed);
        }
        self.counters.fired += 1;
        self.counters.worst_lateness = self.counters.worst_lateness.max(lateness);
        self.running.is_last_call = is_last_call;
        if !is_last_call {
            self.wheel.rearm(index, (deadline + missed * interval).saturating_add(interval));
        }
        missed
    }

    /// Does what `finish_firing` would, unless that leaves something to settle.
    #[inline(always)]
    pub(super) fn finish_firing_quickly(&mut self) -> bool {
        if self.running.has_debts {
            return false;
        }
        if self.running.is_last_call {
            if self.wheel.payload(self.running.index).has(flag::OWES_AT_END) {
                return false;
            }
            self.wheel.remove(self.running.index);
        }
        (self.running.index, self.running.is_last_call) = (NO_INDEX, false);
        true
    }

    /// Does nothing if no timer is running.
    pub(super) fn finish_firing(&mut self) -> Aftermath {
        let running = mem::replace(&mut self.running, Running::NOBODY);
        let remains = if running.is_last_call { self.end(running.index) } else { running.remains };
        Aftermath { remains, held_target: running.held_target }
    }
}
