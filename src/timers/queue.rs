//! A queue's state, and what can be asked of or changed in a timer that is in it.

use hashbrown::HashMap;

use super::firing::Running;
use super::salt::Salt;
use super::targets::Targets;
use super::task::{Repeat, Task, When, flag};
use super::wake::Shared;
use crate::dispatch::Selector;
use crate::error::Result;
use crate::host::HostFn;
use crate::object::{self, Kind, Ref};
use crate::ownership::{self, ThreadBound};
use crate::paged::Paged;
use crate::sys;
use crate::wheel::{MAX_SLOTS, NEVER, PAGE, Wheel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// Delays count from the latest advance.
    Hosted,
    /// Delays count from the moment of the call.
    Real,
}

#[derive(Clone, Copy, Default)]
pub struct Counters {
    pub fired: u64,
    pub cancelled: u64,
    pub missed: u64,
    pub worst_lateness: u64,
}

/// The fields that every call reads come first.
#[repr(C)]
pub struct Queue {
    pub(super) salt: Salt,
    pub(super) clock: Clock,
    pub(super) is_advancing: bool,
    /// Whether a descriptor or a wake-up callback follows the next deadline.
    pub(super) has_listener: bool,
    /// When the listener expects to wake; a timer before this must tell it. 0 while nobody is to
    /// be told.
    pub(super) promised_wake: u64,
    pub(super) running: Running,
    pub(super) counters: Counters,
    pub(super) targets: Targets,
    pub(super) spread_phase: u64,
    pub(super) repeats: Paged<Repeat, PAGE>,
    pub(super) cleanups: Paged<Option<HostFn>, PAGE>,
    pub(super) selectors: Paged<Option<&'static Selector>, PAGE>,
    pub(super) tickets: Paged<u64, PAGE>,
    pub(super) ticket_holders: HashMap<u64, u32>,
    pub(super) wheel: Wheel<Task>,
}

// SAFETY: no other type is of this kind.
unsafe impl ThreadBound for Queue {
    const KIND: Kind = Kind::Timers;
    type Shared = Shared;

    fn finish(&mut self, shared: &Shared) {
        self.finish_firing().settle();
        let mut next = 0;
        while let Some(index) = self.wheel.next_index(next) {
            self.remains(index).settle();
            next = index + 1;
        }
        shared.finish();
    }

    fn for_each_held(&self, visit: &mut dyn FnMut(Ref)) {
        let next = |index: &u32| self.wheel.next_index(index + 1);
        std::iter::successors(self.wheel.next_index(0), next)
            .filter(|&index| self.wheel.payload(index).has(flag::RETAINS))
            .for_each(|index| visit(self.targets.target_of(index)));
    }
}

impl Queue {
    pub fn create(clock: Clock, now: u64) -> Result<Ref> {
        let salt = Salt::new();
        let queue = Self {
            salt,
            clock,
            is_advancing: false,
            has_listener: false,
            promised_wake: 0,
            running: Running::NOBODY,
            counters: Counters::default(),
            targets: Targets::default(),
            spread_phase: 0,
            repeats: Paged::default(),
            cleanups: Paged::default(),
            selectors: Paged::default(),
            tickets: Paged::default(),
            ticket_holders: HashMap::new(),
            wheel: Wheel::new(now),
        };
        ownership::create(queue, Shared::new(salt, clock))
    }

    /// The time from which a delay counts.
    #[inline(always)]
    pub fn present(&self) -> u64 {
        match self.clock {
            Clock::Hosted => self.wheel.now(),
            Clock::Real => sys::now().max(self.wheel.now()),
        }
    }

    /// Timers with a call pending.
    pub fn count(&self) -> usize {
        self.wheel.len() - usize::from(self.running.is_last_call())
    }

    pub fn counters(&mut self) -> &mut Counters {
        &mut self.counters
    }

    pub fn next_deadline(&mut self) -> u64 {
        self.wheel.next_deadline()
    }

    /// The slot of a timer that has not ended.
    #[inline(always)]
    pub(super) fn find(&self, timer: u64) -> Option<u32> {
        match self.salt.key(timer)? {
            key if self.wheel.contains(key) => Some(key.index),
            key if key.index as usize >= MAX_SLOTS => self.ticket_holders.get(&timer).copied(),
            _ => None,
        }
    }

    /// Whether the timer will be called again, time permitting.
    #[inline]
    pub(super) fn is_pending(&self, index: u32) -> bool {
        !self.running.is_last_call_of(index) && !self.has_dead_target(index)
    }

    #[inline]
    pub(super) fn has_dead_target(&self, index: u32) -> bool {
        self.wheel.payload(index).has(flag::TARGET)
            && !object::is_alive(self.targets.target_of(index))
    }

    /// Returns the new deadline, which is `NEVER` for a timer that stays paused.
    pub(super) fn restart(&mut self, index: u32, when: When) -> u64 {
        if self.is_paused(index) {
            let remaining = match when {
                When::After(delay) => delay,
                When::At(deadline) => self.time_until(deadline),
            };
            self.wheel.park(index, remaining);
            return NEVER;
        }
        self.running.earn_another_call(index);
        let deadline = self.deadline(when);
        self.wheel.reschedule(index, deadline);
        deadline
    }

    #[inline(always)]
    pub(super) fn deadline(&self, when: When) -> u64 {
        match when {
            When::After(delay) => self.present().saturating_add(delay),
            When::At(deadline) => deadline,
        }
    }

    fn time_until(&self, deadline: u64) -> u64 {
        if deadline == NEVER { NEVER } else { deadline.saturating_sub(self.present()) }
    }

    pub(super) fn remaining(&self, index: u32) -> u64 {
        let deadline_or_note = self.wheel.deadline(index);
        if self.is_paused(index) { deadline_or_note } else { self.time_until(deadline_or_note) }
    }

    pub(super) fn is_paused(&self, index: u32) -> bool {
        self.wheel.payload(index).has(flag::PAUSED)
    }

    pub(super) fn pause(&mut self, index: u32) {
        self.wheel.park(index, self.remaining(index));
        self.wheel.payload_mut(index).flags |= flag::PAUSED;
    }

    /// Returns the new deadline.
    pub(super) fn resume(&mut self, index: u32) -> u64 {
        self.wheel.payload_mut(index).flags &= !flag::PAUSED;
        self.restart(index, When::After(self.wheel.deadline(index)))
    }

    pub fn reserve(&mut self, timers: usize) -> Result<()> {
        // Half a reservation would only starve the rest of the process.
        self.wheel.reserve(timers).inspect_err(|_| self.shrink())
    }

    pub fn shrink(&mut self) {
        self.wheel.shrink();
        let in_use = |page| self.wheel.has_page(page);
        self.repeats.retain_pages(in_use);
        self.cleanups.retain_pages(in_use);
        self.selectors.retain_pages(in_use);
        self.tickets.retain_pages(in_use);
        self.targets.shrink(in_use);
        if self.ticket_holders.is_empty() {
            self.ticket_holders = HashMap::new();
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.wheel.bytes()
            + self.targets.bytes()
            + self.repeats.bytes()
            + self.cleanups.bytes()
            + self.selectors.bytes()
            + self.tickets.bytes()
            + self.ticket_holders.allocation_size()
    }
}
