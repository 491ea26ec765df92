//! A hierarchical timer wheel with exact order. It is a plain data structure and calls nobody.
//!
//! A scheduled timer is loose or in a bucket, where adding and removing take constant time, or in
//! the sorted front. The front's top is the earliest timer of all once it lies below the buckets'
//! floor. This file changes single timers; `settle` moves them from the buckets to the front.

mod buckets;
mod capacity;
mod chunks;
mod front;
mod loose;
mod query;
mod removals;
mod rescue;
mod settle;
mod slots;
mod sort;
#[cfg(test)]
mod tests;

use buckets::Buckets;
use front::Front;
use removals::Removals;
use rescue::Shortlist;
pub use settle::{Due, Step};
use slots::{Ended, FREE, IN_FRONT, LEAVING, LOOSE, PARKED, REVOKED, Slots};
pub use slots::{MAX_SLOTS, PAGE};

use crate::error::Result;
use crate::sys::prefetch;

/// A deadline that is never due.
pub const NEVER: u64 = u64::MAX;

/// Set in the sequence of a re-armed timer, which the pass that re-armed it may take again.
const REARMED: u64 = 1;
const SEQUENCE_STEP: u64 = 2;

/// Names a timer until it is removed, and never another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    pub index: u32,
    pub generation: u32,
}

pub struct Wheel<T> {
    now: u64,
    next_sequence: u64,
    len: usize,
    slots: Slots<T>,
    front: Front,
    /// The timers in the front; its other entries are outdated.
    in_front: usize,
    pass: settle::Pass,
    removals: Removals,
    shortlist: Shortlist,
    buckets: Buckets,
}

impl<T: Default> Wheel<T> {
    pub fn new(now: u64) -> Self {
        Self {
            now,
            next_sequence: 0,
            len: 0,
            slots: Slots::default(),
            front: Front::default(),
            in_front: 0,
            pass: settle::Pass::new(now),
            removals: Removals::new(),
            shortlist: Shortlist::default(),
            buckets: Buckets::new(now, 0),
        }
    }

    #[inline(always)]
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The latest deadline that is due.
    #[inline(always)]
    pub fn due_by(&self) -> u64 {
        self.now.min(NEVER - 1)
    }

    /// Scheduled and parked timers.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn contains(&self, key: Key) -> bool {
        self.slots.get(key.index).is_some_and(|slot| slot.is_of(key))
    }

    #[inline(always)]
    pub fn key(&self, index: u32) -> Key {
        Key { index, generation: self.slots[index].generation }
    }

    #[inline(always)]
    pub fn payload(&self, index: u32) -> &T {
        &self.slots[index].payload
    }

    #[inline(always)]
    pub fn payload_mut(&mut self, index: u32) -> &mut T {
        &mut self.slots[index].payload
    }

    /// For a parked timer, the value that `park` was given, or the deadline that it was taken at.
    #[inline(always)]
    pub fn deadline(&self, index: u32) -> u64 {
        self.slots[index].deadline
    }

    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        if let Some(slot) = self.slots.get(index) {
            prefetch(&slot.payload);
            prefetch(&slot.sequence);
        }
    }

    /// The index that the next insertion will use, which then cannot fail.
    #[inline(always)]
    pub fn vacancy(&mut self) -> Result<u32> {
        loop {
            match self.slots.next_free() {
                Some(index) => return Ok(index),
                // Growing comes first, or a full wheel would never fill a batch.
                None => self
                    .grow()
                    .or_else(|e| (self.complete_removals() > 0).then_some(()).ok_or(e))?,
            }
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, deadline: u64, payload: T) -> Result<Key> {
        self.vacancy()?;
        Ok(self.insert_in_place(deadline, payload).expect("there is a vacancy"))
    }

    /// `None` if the wheel would have to grow.
    #[inline(always)]
    pub fn insert_in_place(&mut self, deadline: u64, payload: T) -> Option<Key> {
        let (index, has_neighbours) = self.slots.take()?;
        self.len += 1;
        let sequence = self.take_sequence();
        let (place, position) = self.buckets.file(index, deadline);
        let slot = &mut self.slots[index];
        if has_neighbours {
            prefetch(std::ptr::from_ref(slot).wrapping_add(slots::LEAD));
        }
        (slot.payload, slot.place, slot.position) = (payload, place, position);
        (slot.deadline, slot.sequence) = (deadline, sequence);
        Some(Key { index, generation: slot.generation })
    }

    /// Gives a scheduled or parked timer a new deadline, behind all others with the same one.
    #[inline]
    pub fn reschedule(&mut self, index: u32, deadline: u64) {
        self.reschedule_if(self.key(index), deadline, |_| true);
    }

    /// `None` if the timer has ended or `accept` refuses it.
    #[inline(always)]
    pub fn reschedule_if(
        &mut self,
        key: Key,
        deadline: u64,
        accept: impl FnOnce(&T) -> bool,
    ) -> Option<()> {
        let slot = self.slots.find(key).filter(|slot| accept(&slot.payload))?;
        let stays = slot.can_stay_until(deadline);
        self.next_sequence += SEQUENCE_STEP;
        (slot.deadline, slot.sequence) = (deadline, self.next_sequence);
        if !stays {
            self.relocate(key.index);
        }
        Some(())
    }

    /// The usual case of `reschedule_if`, which touches only the timer's own slot; `None` for the rest.
    #[inline(always)]
    pub fn reschedule_cheaply_if(
        &mut self,
        key: Key,
        deadline: u64,
        accept: impl FnOnce(&T) -> bool,
    ) -> Option<()> {
        let slot = self.slots.find(key)?;
        (slot.can_stay_until(deadline) && accept(&slot.payload)).then(|| {
            self.next_sequence += SEQUENCE_STEP;
            (slot.deadline, slot.sequence) = (deadline, self.next_sequence);
        })
    }

    #[inline(never)]
    fn relocate(&mut self, index: u32) {
        self.unlink(index);
        self.refile(index);
    }

    /// Schedules a timer that `take_due` just gave. If it is due again, the same pass takes it.
    #[inline(always)]
    pub fn rearm(&mut self, index: u32, deadline: u64) {
        if deadline <= self.now {
            self.shortlist.forget();
        }
        let sequence = self.take_sequence() | REARMED;
        let (place, position) = self.buckets.file(index, deadline);
        let slot = &mut self.slots[index];
        (slot.place, slot.position) = (place, position);
        (slot.deadline, slot.sequence) = (deadline, sequence);
    }

    /// Keeps a timer without scheduling it. `deadline` reads back `note` meanwhile.
    pub fn park(&mut self, index: u32, note: u64) {
        self.unlink(index);
        self.slots[index].deadline = note;
    }

    #[inline(always)]
    pub fn remove(&mut self, index: u32) {
        let slot = &mut self.slots[index];
        let ended = slot.end(FREE);
        self.finish_removal(index, ended);
    }

    /// `None` if the timer has ended or `accept` refuses it.
    #[inline(always)]
    pub fn remove_if(&mut self, key: Key, accept: impl FnOnce(&T) -> bool) -> Option<()> {
        let slot = self.slots.find(key).filter(|slot| accept(&slot.payload))?;
        if self.len >= removals::WORTH_BATCHING && slot.place < LOOSE {
            slot.end(slot.place | LEAVING);
            self.len -= 1;
            self.remove_later(key.index);
        } else {
            let ended = slot.end(FREE);
            self.finish_removal(key.index, ended);
        }
        Some(())
    }

    /// The usual cases of `remove_if`, which touch only the timer's own slot; `None` for the rest.
    #[inline(always)]
    pub fn remove_cheaply_if(&mut self, key: Key, accept: impl FnOnce(&T) -> bool) -> Option<()> {
        let slot = self.slots.find(key).filter(|slot| accept(&slot.payload))?;
        if self.len >= removals::WORTH_BATCHING && slot.place < LOOSE {
            self.removals.add_if_room(key.index)?;
            slot.end(slot.place | LEAVING);
        } else if slot.place == LOOSE {
            self.slots.end_and_give_cheaply(key.index)?;
        } else {
            return None;
        }
        self.len -= 1;
        Some(())
    }

    #[inline(always)]
    fn finish_removal(&mut self, index: u32, ended: Ended) {
        self.len -= 1;
        self.unlist(ended.place, ended.position);
        self.slots.give(index, ended.next_generation);
    }

    /// Ends a timer but keeps its slot and payload until `free`.
    pub fn revoke(&mut self, index: u32) {
        let ended = self.slots[index].end(REVOKED);
        self.len -= 1;
        self.unlist(ended.place, ended.position);
    }

    pub fn free(&mut self, index: u32) {
        let slot = &mut self.slots[index];
        debug_assert_eq!(slot.place, REVOKED);
        slot.place = FREE;
        let generation = slot.generation;
        self.slots.give(index, generation);
    }

    #[inline(always)]
    fn take_sequence(&mut self) -> u64 {
        self.next_sequence += SEQUENCE_STEP;
        self.next_sequence
    }

    /// Files a timer that is in no bucket by the deadline in its slot.
    #[inline(always)]
    fn refile(&mut self, index: u32) {
        let slot = &mut self.slots[index];
        (slot.place, slot.position) = self.buckets.file(index, slot.deadline);
    }

    #[inline(always)]
    fn unlink(&mut self, index: u32) {
        let slot = &mut self.slots[index];
        let (place, position) = (std::mem::replace(&mut slot.place, PARKED), slot.position);
        self.unlist(place, position);
    }

    #[inline(always)]
    fn unlist(&mut self, place: u16, position: u32) {
        if place < LOOSE {
            let moved = self.buckets.remove(place, position);
            self.slots[moved].position = position;
        } else if place == IN_FRONT {
            self.in_front -= 1;
        }
    }

    /// The lowest index from `start` on that has a timer.
    pub fn next_index(&self, start: u32) -> Option<u32> {
        let has_timer = |&index: &u32| self.slots.get(index).is_some_and(|s| s.place <= PARKED);
        (start..self.slots.end()).find(has_timer)
    }
}
