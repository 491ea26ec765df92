//! Takes cancelled timers out of their buckets in batches.
//!
//! In a large wheel a removal misses the cache three times, each waiting for the one before. A
//! cancel pays only for the first, and a batch overlaps the others. A waiting timer has ended but is
//! still listed, so the batch must be completed before a bucket is read.

use super::Wheel;
use super::slots::{FREE, LEAVING};

/// Below this many timers, the wheel is in the cache and batching only adds work.
pub const WORTH_BATCHING: usize = 8192;
pub const BATCH: usize = 64;

pub struct Removals {
    len: usize,
    waiting: [u32; BATCH],
}

impl Removals {
    pub fn new() -> Self {
        Self { len: 0, waiting: [0; BATCH] }
    }

    /// `None` if that would complete the batch.
    #[inline(always)]
    pub fn add_if_room(&mut self, index: u32) -> Option<()> {
        *self.waiting[..BATCH - 1].get_mut(self.len)? = index;
        self.len += 1;
        Some(())
    }
}

impl<T: Default> Wheel<T> {
    #[inline(always)]
    pub(super) fn remove_later(&mut self, index: u32) {
        self.removals.waiting[self.removals.len % BATCH] = index;
        self.removals.len += 1;
        if self.removals.len == BATCH {
            self.remove_waiting();
        }
    }

    /// Returns how many slots that set free.
    #[inline(always)]
    pub(super) fn complete_removals(&mut self) -> usize {
        if self.removals.len == 0 { 0 } else { self.remove_waiting() }
    }

    #[inline(never)]
    fn remove_waiting(&mut self) -> usize {
        let len = std::mem::take(&mut self.removals.len);
        for &index in &self.removals.waiting[..len] {
            let slot = &self.slots[index];
            let moving = self.buckets.prepare_removal(slot.place & !LEAVING, slot.position);
            if let Some(moving) = moving.and_then(|index| self.slots.get(index)) {
                crate::sys::prefetch(&moving.position);
            }
        }
        for waiting in 0..len {
            let index = self.removals.waiting[waiting];
            let slot = &mut self.slots[index];
            let bucket = std::mem::replace(&mut slot.place, FREE) & !LEAVING;
            let (position, generation) = (slot.position, slot.generation);
            self.unlist(bucket, position);
            self.slots.give(index, generation);
        }
        len
    }
}
