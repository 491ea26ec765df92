//! When a container that has lost most of its entries gives memory back.

/// Less than this is not worth the allocations that a refill would then take.
const LEAST: usize = 64;

/// The room that the host has been promised, which stays however few entries there are.
#[derive(Default)]
pub struct Promised(usize);

impl Promised {
    /// A capacity of 0 gives up every earlier promise.
    pub fn reserve(&mut self, capacity: usize) {
        self.0 = if capacity == 0 { 0 } else { self.0.max(capacity) };
    }

    /// The room to move to, if `count` entries use too little of `capacity`. It is twice the count
    /// and at most half of the capacity, so that edits in between pay for each move.
    #[inline]
    pub fn smaller_room(&self, count: usize, capacity: usize) -> Option<usize> {
        Some((2 * count).max(self.0).max(LEAST)).filter(|&room| room < capacity / 2)
    }
}
