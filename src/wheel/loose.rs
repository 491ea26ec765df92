//! A small wheel lists only its near timers, and finds the others by a sweep of its slots.
//!
//! Most timeouts are cancelled or restarted long before they are due, and a loose timer does either
//! by writing its own slot. A sweep moves a share of the timers to the front, so its cost for each
//! of them is constant. In a large wheel only the timers at `NEVER` are loose.

use super::buckets::SMALL;
use super::front::Entry;
use super::slots::{IN_FRONT, LOOSE};
use super::{NEVER, Wheel};
use crate::error::Result;

/// About four seconds.
const SHORTEST_REACH: u64 = 1 << 32;
/// A sweep aims to take between these shares of the timers.
const SMALLEST_SHARE: usize = 7;
const LARGEST_SHARE: usize = 3;

pub struct Loose {
    /// A timer that is filed with a deadline from here on is left loose.
    horizon: u64,
    /// No loose timer is due before this.
    pub floor: u64,
    /// How far the next sweep looks past the first deadline or the clock.
    reach: u64,
}

impl Loose {
    pub fn new(timers: usize) -> Self {
        let horizon = if timers <= SMALL { 0 } else { NEVER };
        Self { horizon, floor: NEVER, reach: SHORTEST_REACH }
    }

    /// Notes a timer that is to be left loose.
    #[inline(always)]
    pub fn keeps(&mut self, deadline: u64) -> bool {
        let is_far = deadline >= self.horizon;
        if is_far {
            self.floor = self.floor.min(deadline);
        }
        is_far
    }

    fn adapt(&mut self, taken: usize, timers: usize) {
        if taken < timers / SMALLEST_SHARE {
            self.reach = self.reach.saturating_mul(2);
        } else if taken > timers / LARGEST_SHARE {
            self.reach = (self.reach / 2).max(SHORTEST_REACH);
        }
    }
}

impl<T: Default> Wheel<T> {
    /// Moves the horizon on and the timers that it passes to the front. Returns the work done.
    #[inline(never)]
    pub(super) fn sweep(&mut self) -> Result<usize> {
        self.front.reserve(self.len)?;
        let loose = &mut self.buckets.loose;
        let horizon = loose.floor.max(self.now).saturating_add(loose.reach);
        let (mut floor, mut taken) = (NEVER, 0);
        self.slots.for_each_taken(|index, slot| {
            let (deadline, sequence) = (slot.deadline, slot.sequence);
            match slot.place {
                LOOSE if deadline >= horizon => floor = floor.min(deadline),
                LOOSE => {
                    slot.place = IN_FRONT;
                    taken += 1;
                    self.front.gather(Entry { deadline, sequence, index });
                }
                _ => {}
            }
        });
        self.front.seal();
        self.in_front += taken;
        (loose.horizon, loose.floor) = (horizon, floor);
        loose.adapt(taken, self.len);
        Ok(self.len.max(1))
    }
}
