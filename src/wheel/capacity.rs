//! Grows and shrinks a wheel's memory.

use super::buckets::tick_bits_for;
use super::front::Front;
use super::slots::{self, IN_FRONT, MAX_SLOTS, PAGE};
use super::{Wheel, removals};
use crate::error::Result;

impl<T: Default> Wheel<T> {
    #[cold]
    pub(super) fn grow(&mut self) -> Result<()> {
        self.buckets.reserve(self.slots.capacity() + PAGE)?;
        self.shortlist.reserve(self.slots.capacity() + PAGE)?;
        self.slots.add_page()?;
        if self.buckets.tick_bits != tick_bits_for(self.slots.capacity()) {
            self.refile_all();
        }
        Ok(())
    }

    /// Makes room for `timers` timers in all.
    pub fn reserve(&mut self, timers: usize) -> Result<()> {
        if timers > MAX_SLOTS {
            return Err(slots::too_many());
        }
        let with_batch =
            if timers < removals::WORTH_BATCHING { timers } else { timers + removals::BATCH };
        while self.slots.capacity() < with_batch.min(MAX_SLOTS) {
            self.grow()?;
        }
        Ok(())
    }

    /// Gives back the memory that no timer uses. It takes time in proportion to the capacity.
    pub fn shrink(&mut self) {
        self.complete_removals();
        self.slots.shrink();
        self.shortlist.shrink(self.slots.capacity());
        self.refile_all();
    }

    /// Fits the buckets to the capacity.
    fn refile_all(&mut self) {
        self.complete_removals();
        self.pass.put_aside = None;
        self.buckets.reset(self.slots.capacity());
        (self.front, self.in_front) = (Front::default(), 0);
        for index in 0..self.slots.end() {
            if self.slots.get(index).is_some_and(|slot| slot.place <= IN_FRONT) {
                self.refile(index);
            }
        }
    }

    /// Whether the slots from `page * PAGE` on have memory.
    pub fn has_page(&self, page: usize) -> bool {
        self.slots.has_page(page)
    }

    /// The memory held outside the struct itself.
    pub fn bytes(&self) -> usize {
        self.slots.bytes() + self.buckets.bytes() + self.front.bytes() + self.shortlist.bytes()
    }
}
