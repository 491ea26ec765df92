//! One call of one timer: what happens to the queue just before it and just after.

use std::ffi::c_void;
use std::mem;

use super::extras::Repeat;
use super::queue::{Queue, Running};
use super::shared::RunningPayload;
use super::task::{Action, Event, PendingCleanup, flag};
use crate::object::{self, Holder, Ref};
use crate::sys::prefetch;

/// How many periods behind a timer that catches up may be before it starts to miss some.
const MAX_CATCH_UP: u64 = 1000;
/// How many calls it takes for memory to arrive.
const LEAD: usize = 8;

/// A call to make. `finish_firing` must follow it.
pub struct Firing {
    pub action: Action,
    pub context: *mut c_void,
    pub event: Event,
}

/// What a call leaves to do once the queue is no longer borrowed.
#[must_use]
pub struct AfterCall {
    cleanup: PendingCleanup,
    held_target: Ref,
}

impl AfterCall {
    /// Calls the host: hold no borrow.
    #[inline(always)]
    pub fn run(self) {
        self.cleanup.run();
        release_target(self.held_target);
    }
}

/// Lets go of the target that was held for a call, if any. Calls the host: hold no borrow.
#[inline(always)]
pub fn release_target(target: Ref) {
    if !target.is_null() {
        object::release_held(target, Holder::Call);
    }
}

impl Queue {
    /// Re-arms a timer that is due if it repeats, and marks it as running. `None` if its target has
    /// died.
    #[inline(always)]
    pub(super) fn begin_firing(
        &mut self,
        queue: Ref,
        index: u32,
        copy: &RunningPayload,
    ) -> Option<Firing> {
        if self.wheel.is_large() {
            self.prefetch_upcoming();
        }
        let (task, deadline) = (self.wheel.payload(index), self.wheel.deadline(index));
        let (action, target) = (task.action(), task.target());
        let (key, interval) = (self.wheel.key(index), task.short_interval());
        let has_extras = task.has(flag::TICKET | flag::LONG_REPEAT);
        let context = task.payload().map_or(task.words()[0], |payload| copy.set(payload));
        if !target.is_null() {
            match object::try_hold(target, Holder::Call) {
                Ok(true) => self.held_target = target,
                Ok(false) => return None,
                // A target at its maximum count is called without the extra reference.
                Err(_) => {}
            }
        }
        let (timer, repeat) = if has_extras {
            (self.handle_of(index), self.count_call(index))
        } else {
            (self.salt.handle(key), Repeat { interval, calls_left: 0 })
        };
        let missed = self.rearm(index, deadline, repeat);
        Some(Firing { action, context, event: Event { queue, timer, target, deadline, missed } })
    }

    /// Each stage asks for memory whose address the stage before has brought in.
    #[inline(always)]
    fn prefetch_upcoming(&self) {
        if let Some(index) = self.wheel.upcoming(3 * LEAD) {
            self.wheel.prefetch(index);
        }
        let Some(index) = self.wheel.upcoming(2 * LEAD) else { return };
        let task = self.wheel.payload(index);
        // Asking for an address that is not mapped costs a walk of the page tables every time.
        let [first, second] = task.words();
        if !first.is_null() {
            prefetch(first);
        }
        if task.has(flag::PAYLOAD) && !second.is_null() {
            prefetch(second);
        }
        let Some(targets) = &self.targets else { return };
        object::prefetch(task.target());
        // Only a timer's last call takes it out of its target's list.
        if task.short_interval() == 0 {
            targets.prefetch_links(index);
            if let Some(sooner) = self.wheel.upcoming(LEAD) {
                targets.prefetch_neighbours(sooner, self.wheel.payload(sooner).target());
            }
        }
    }

    /// Returns the repeats as they were before this call.
    #[inline(always)]
    fn count_call(&mut self, index: u32) -> Repeat {
        let repeat = self.repeat_of(index);
        // Keep the count at 1 during the last call, so that a restart from it fires once more.
        if repeat.calls_left > 1 {
            self.extras().repeats[index].calls_left -= 1;
        }
        repeat
    }

    /// Schedules the next call, if there is one, and returns how many periods get none.
    #[inline(always)]
    fn rearm(&mut self, index: u32, deadline: u64, Repeat { interval, calls_left }: Repeat) -> u64 {
        let lateness = self.wheel.due_by() - deadline;
        let mut missed = 0;
        if interval != 0 && lateness >= interval {
            let catches_up = self.wheel.payload(index).has(flag::CATCHES_UP);
            missed =
                (lateness / interval).saturating_sub(if catches_up { MAX_CATCH_UP } else { 0 });
            self.counters.missed = self.counters.missed.saturating_add(missed);
        }
        self.counters.fired += 1;
        self.counters.worst_lateness = self.counters.worst_lateness.max(lateness);
        if interval == 0 || calls_left == 1 {
            self.running = Running::LastCall(index);
        } else {
            self.running = Running::Repeating(index);
            self.wheel.rearm(index, (deadline + missed * interval).saturating_add(interval));
        }
        missed
    }

    /// For a timer that goes on, or whose end calls no host code. Gives the target that was held for
    /// the call, if any.
    #[inline(always)]
    pub(super) fn try_finish_firing_fast(&mut self, copy: &RunningPayload) -> Option<Ref> {
        if let Running::Repeating(index) = self.running {
            self.wheel.payload_mut(index).update_payload(|| copy.get());
        } else {
            let Running::LastCall(index) = self.running else { return None };
            let task = self.wheel.payload(index);
            if task.has(flag::CLEANUP | flag::RETAINS_TARGET | flag::TICKET) {
                return None;
            }
            let target = task.target();
            self.wheel.remove_parked(index);
            if !target.is_null() {
                self.targets().remove(index, target);
            }
        }
        self.running = Running::Nobody;
        Some(mem::take(&mut self.held_target))
    }

    /// Does nothing if no timer is running.
    #[inline(always)]
    pub(super) fn finish_firing(&mut self, copy: &RunningPayload) -> AfterCall {
        let running = mem::replace(&mut self.running, Running::Nobody);
        if let Some(index) = running.index() {
            self.wheel.payload_mut(index).update_payload(|| copy.get());
        }
        let cleanup = match running {
            Running::Nobody | Running::Repeating(_) => PendingCleanup::NONE,
            Running::LastCall(index) => self.end(index),
            Running::Ended(index) => self.free_revoked(index),
        };
        AfterCall { cleanup, held_target: mem::take(&mut self.held_target) }
    }
}
