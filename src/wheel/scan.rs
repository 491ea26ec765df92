//! Finds due timers by looking at every slot, which needs no order and no new memory.
//!
//! A tiny wheel has no other way. A larger one does this when it has no memory to sort in: firing
//! is what frees memory, so it must go on.

use std::cmp::Reverse;

use super::slot::{Entry, NEVER, Payload};
use super::slots::Slots;
use crate::error::Result;

/// The list has an entry for this many slots, so emptying a full wheel takes up to twice as many
/// scans.
const SLOTS_PER_ENTRY: usize = 256;

/// Every timer that is scheduled, in no order.
pub fn entries<T: Payload>(slots: &Slots<T>) -> impl Iterator<Item = Entry> {
    slots.iter().filter(|(_, slot)| slot.is_scheduled()).map(|(index, slot)| slot.entry(index))
}

/// The earliest deadline from `start` on, or `NEVER`.
pub fn earliest_deadline<T: Payload>(slots: &Slots<T>, start: u64) -> u64 {
    let deadlines = entries(slots).map(|entry| entry.deadline);
    deadlines.filter(|&deadline| deadline >= start).min().unwrap_or(NEVER)
}

/// What one scan of a large wheel found, latest first, so that not every timer costs a scan. Its
/// memory is reserved as the wheel grows. Entries may be outdated.
#[derive(Default)]
pub struct Shortlist(Vec<Entry>);

impl Shortlist {
    pub fn reserve(&mut self, slots: usize) -> Result<()> {
        let needed = slots / SLOTS_PER_ENTRY;
        if self.0.capacity() < needed {
            let mut larger = Vec::new();
            larger.try_reserve_exact(needed + needed / 2)?;
            self.0 = larger;
        }
        Ok(())
    }

    /// For when a timer that is not listed may have come to lie before those that are.
    #[inline(always)]
    pub fn forget(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes the earliest timer that `is_wanted`.
    pub fn take<T: Payload>(
        &mut self,
        slots: &Slots<T>,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> Option<Entry> {
        loop {
            if self.is_empty() {
                self.fill(entries(slots).filter(&is_wanted));
            }
            let entry = self.0.pop()?;
            let slot = &slots[entry.index];
            if slot.is_scheduled() && slot.entry(entry.index) == entry {
                return Some(entry);
            }
        }
    }

    /// Whenever the list is full, its later half is dropped, and so is all that comes after that.
    fn fill(&mut self, entries: impl Iterator<Item = Entry>) {
        let (list, mut first_dropped) = (&mut self.0, None);
        for entry in entries {
            if first_dropped.is_none_or(|dropped| entry < dropped) {
                list.push(entry);
                if list.len() == list.capacity() {
                    let half = list.len() / 2;
                    first_dropped = Some(*list.select_nth_unstable(half).1);
                    list.truncate(half);
                }
            }
        }
        list.sort_unstable_by_key(|&entry| Reverse(entry));
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<Entry>()
    }
}
