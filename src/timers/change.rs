//! Changes to a timer that goes on: moving it, pausing it and changing its interval.
//!
//! Each gives the deadline that it set, or `NEVER`, since a listener may have to be told of it.

use super::deferred::{BATCH, Change, Deferred, EMPTY_BATCH};
use super::extras::Repeat;
use super::queue::{Queue, Running, get_or_make};
use super::task::{SHORT_INTERVAL, When, flag};
use crate::error::Result;
use crate::fallible::try_box;
use crate::wheel::{Key, MAX_SLOTS, NEVER, Sequence};

impl Queue {
    /// For a scheduled timer, when there is no listener to tell.
    #[inline(always)]
    pub(super) fn try_restart_fast(&mut self, key: Key, when: When) -> Option<()> {
        let deadline = when.counted_from(|| self.present());
        if deadline < self.promised_wake || self.is_orphaned(key.index) {
            return None;
        }
        self.wheel.try_reschedule(key, deadline)
    }

    pub(super) fn restart(&mut self, index: u32, when: When) -> u64 {
        let deadline = when.counted_from(|| self.present());
        let remaining = |queue: &Self| match when {
            When::After(delay) => delay,
            When::At(deadline) => queue.time_until(deadline),
        };
        let sequence = self.wheel.take_sequence();
        self.restart_as(index, deadline, sequence, remaining)
    }

    /// A paused timer stays so, with the time that `remaining` gives.
    #[inline(always)]
    fn restart_as(
        &mut self,
        index: u32,
        deadline: u64,
        sequence: Sequence,
        remaining: impl FnOnce(&Self) -> u64,
    ) -> u64 {
        if self.is_paused(index) {
            self.wheel.park(index, remaining(self));
            return NEVER;
        }
        if self.running == Running::LastCall(index) {
            self.running = Running::Repeating(index);
        }
        self.wheel.reschedule_as(index, deadline, sequence);
        deadline
    }

    pub(super) fn set_paused(&mut self, index: u32, paused: bool) -> u64 {
        if paused == self.is_paused(index) {
            return NEVER;
        }
        let remaining = self.remaining(index);
        self.wheel.payload_mut(index).set(flag::PAUSED, paused);
        self.restart(index, When::After(remaining))
    }

    /// Puts off the next call, or adds to the time that a paused timer has left.
    pub(super) fn delay(&mut self, index: u32, delay: u64) -> u64 {
        if self.is_paused(index) {
            self.wheel.park(index, self.remaining(index).saturating_add(delay));
        } else {
            self.wheel.delay(index, delay);
        }
        NEVER
    }

    pub(super) fn set_interval(&mut self, index: u32, interval: u64) -> Result<()> {
        let Repeat { calls_left, .. } = self.repeat_of(index);
        if calls_left == 0 && interval <= SHORT_INTERVAL {
            let task = self.wheel.payload_mut(index);
            task.set_short_interval(interval);
            task.set(flag::LONG_REPEAT, false);
        } else {
            get_or_make(&mut self.extras)?.repeats.cover(index)?;
            self.extras().repeats[index] = Repeat { interval, calls_left };
            self.wheel.payload_mut(index).set(flag::LONG_REPEAT, true);
        }
        Ok(())
    }

    /// Cancels a timer whose end calls no host code, now or later.
    #[inline(always)]
    pub(super) fn try_cancel_noreply(&mut self, key: Key) -> Option<()> {
        if key.tag() {
            return None;
        }
        if self.can_defer(key) {
            self.defer(key, Change::Cancel)
        } else {
            self.try_now(|queue| queue.try_cancel_fast(key).map(drop))
        }
    }

    /// Restarts a timer, now or later, when there is no listener to tell.
    #[inline(always)]
    pub(super) fn try_restart_noreply(&mut self, key: Key, delay: u64) -> Option<()> {
        if !self.can_defer(key) {
            return self.try_now(|queue| queue.try_restart_fast(key, When::After(delay)));
        }
        let deadline = self.present().saturating_add(delay);
        let sequence = (deadline >= self.promised_wake).then(|| self.wheel.take_sequence())?;
        self.defer(key, Change::Restart { delay, deadline, sequence })
    }

    /// Runs a fast path that must not overtake the deferred changes.
    #[inline(always)]
    pub(super) fn try_now<R>(&mut self, work: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        if self.has_deferred_change { None } else { work(self) }
    }

    /// A key beyond the slots is a ticket, or no timer at all and perhaps an error.
    #[inline(always)]
    fn can_defer(&self, key: Key) -> bool {
        self.wheel.is_large() && (key.index as usize) < MAX_SLOTS
    }

    #[inline(always)]
    pub(super) fn defer(&mut self, key: Key, change: Change) -> Option<()> {
        self.deferred.as_mut()?[usize::from(self.deferred_len) % BATCH] = Deferred { key, change };
        self.has_deferred_change |= !matches!(change, Change::Remove);
        self.deferred_len += 1;
        if usize::from(self.deferred_len) == BATCH {
            self.apply_batch();
        }
        Some(())
    }

    /// Lets later changes be deferred, if they are worth it and memory allows.
    pub(super) fn allow_deferring(&mut self) {
        if self.deferred.is_none() && self.wheel.is_large() {
            self.deferred = try_box(EMPTY_BATCH).ok();
        }
    }

    #[inline(always)]
    pub(super) fn apply_deferred(&mut self) {
        if self.deferred_len != 0 {
            self.apply_batch();
        }
    }

    #[inline(never)]
    fn apply_batch(&mut self) {
        let Some(batch) = self.deferred.take() else { return };
        let changes = &batch[..usize::from(std::mem::take(&mut self.deferred_len))];
        self.has_deferred_change = false;
        for Deferred { key, .. } in changes {
            self.wheel.prefetch(key.index);
        }
        if let Some(targets) = &self.targets {
            let ending = changes.iter().filter(|it| !matches!(it.change, Change::Restart { .. }));
            let ending = ending.map(|it| it.key.index);
            ending.clone().for_each(|index| targets.prefetch_links(index));
            for (index, task) in ending.filter_map(|it| Some((it, self.wheel.get(it)?))) {
                targets.prefetch_neighbours(index, task.target());
            }
        }
        for &Deferred { key, change } in changes {
            match change {
                Change::Remove => self.finish_removal(key.index),
                _ if self.wheel.find(key).is_none() => {}
                Change::Cancel if self.try_cancel_fast(key).is_some() => {}
                // Its key says that it has no cleanup.
                Change::Cancel => _ = self.cancel(key.index),
                // If its target has died since the call, the timer will never fire either way.
                Change::Restart { delay, deadline, sequence } => {
                    self.restart_as(key.index, deadline, sequence, |_| delay);
                }
            }
        }
        self.deferred = Some(batch);
    }
}
