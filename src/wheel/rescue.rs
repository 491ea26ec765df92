//! Finds due timers when there is no memory to sort a bucket.
//!
//! Firing is what frees memory, so it must go on. A scan of all the slots picks the next few into a
//! small list that was reserved as the wheel grew. The timers stay where they are until taken.

use std::cmp::Reverse;

use super::front::Entry;
use super::slots::IN_FRONT;
use super::{NEVER, Wheel};
use crate::error::Result;

/// The list has an entry for this many slots, so emptying a full wheel takes up to twice as many
/// scans.
const SLOTS_PER_ENTRY: usize = 64;

/// The running pass's next timers, latest first. Entries may be outdated.
#[derive(Default)]
pub struct Shortlist(Vec<Entry>);

impl Shortlist {
    pub fn reserve(&mut self, slots: usize) -> Result<()> {
        if self.0.capacity() < slots / SLOTS_PER_ENTRY {
            let mut larger = Vec::new();
            larger.try_reserve_exact(2 * slots / SLOTS_PER_ENTRY)?;
            self.0 = larger;
        }
        Ok(())
    }

    pub fn shrink(&mut self, slots: usize) {
        let mut smaller = Self::default();
        if smaller.reserve(slots).is_ok() {
            *self = smaller;
        }
    }

    /// For when a timer that is not listed may have come to lie before those that are.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<Entry>()
    }
}

impl<T: Default> Wheel<T> {
    /// Parks the pass's next timer and returns it.
    #[cold]
    pub(super) fn take_due_by_scanning(&mut self) -> Option<u32> {
        loop {
            if self.shortlist.is_empty() {
                self.fill_shortlist();
            }
            let entry = self.shortlist.0.pop()?;
            if self.scheduled_entry(entry.index) == Some(entry) {
                self.unlink(entry.index);
                return Some(entry.index);
            }
        }
    }

    #[cold]
    pub(super) fn next_deadline_by_scanning(&self) -> u64 {
        let entries = (0..self.slots.end()).filter_map(|index| self.scheduled_entry(index));
        entries.map(|entry| entry.deadline).min().unwrap_or(NEVER)
    }

    fn fill_shortlist(&mut self) {
        let mut list = std::mem::take(&mut self.shortlist.0);
        // Only what comes before this is wanted.
        let mut limit = Entry { deadline: self.due_by(), sequence: u64::MAX, index: 0 };
        for entry in (0..self.slots.end()).filter_map(|index| self.scheduled_entry(index)) {
            if entry < limit && !self.pass.must_wait(entry.sequence) {
                list.push(entry);
                if list.len() == list.capacity() {
                    let half = list.len() / 2;
                    limit = *list.select_nth_unstable(half).1;
                    list.truncate(half);
                }
            }
        }
        list.sort_unstable_by_key(|&entry| Reverse(entry));
        self.shortlist.0 = list;
    }

    pub(super) fn scheduled_entry(&self, index: u32) -> Option<Entry> {
        let slot = self.slots.get(index).filter(|slot| slot.place <= IN_FRONT)?;
        Some(Entry { deadline: slot.deadline, sequence: slot.sequence, index })
    }
}
