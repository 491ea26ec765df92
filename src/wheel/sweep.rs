//! A small wheel lists only its near timers, and finds the others by a sweep of its slots.
//!
//! Most timeouts are cancelled or restarted long before they are due, and a loose timer does either
//! by writing its own slot. A sweep moves a share of the timers to the front, so its cost for each
//! of them is constant.

use super::front::Front;
use super::slot::{Entry, NEVER, Payload, State};
use super::slots::Slots;
use crate::error::Result;

/// About four seconds.
const SHORTEST_REACH: u64 = 1 << 32;
/// A sweep aims to take between these shares of the timers.
const SMALLEST_SHARE: usize = 7;
const LARGEST_SHARE: usize = 3;

#[repr(C)]
pub struct Swept {
    pub front: Front,
    /// How far the latest sweep looked.
    horizon: u64,
    /// How far the next one looks past the floor or the clock.
    reach: u64,
}

impl Swept {
    pub fn new() -> Self {
        Self { front: Front::default(), horizon: 0, reach: SHORTEST_REACH }
    }

    /// Puts a timer in the front if leaving it loose would bring the next sweep forward. False if
    /// it is to be loose.
    #[inline(always)]
    pub fn takes(&mut self, entry: Entry) -> bool {
        let takes = entry.deadline < self.horizon && self.front.runs.has_room();
        if takes {
            self.front.timers += 1;
            self.front.runs.add(entry, Vec::new());
        }
        takes
    }

    /// Makes the front afresh, from the timers within reach of `start`. Returns the new floor.
    pub fn sweep<T: Payload>(
        &mut self,
        slots: &mut Slots<T>,
        timers: usize,
        start: u64,
    ) -> Result<u64> {
        // Room for `takes`, which must not allocate. Once it is used up, the next sweep is paid for.
        self.front.runs.reserve(timers / 8 + 8)?;
        self.front.reserve(timers)?;
        self.front.clear();
        let (horizon, mut floor) = (start.saturating_add(self.reach), NEVER);
        slots.for_each_taken(|index, slot| match slot.is_scheduled() {
            true if slot.deadline < horizon => {
                slot.set_state(State::InFront);
                self.front.gather(slot.entry(index));
            }
            true => {
                slot.set_state(State::Loose);
                floor = floor.min(slot.deadline);
            }
            false => {}
        });
        self.front.seal();
        self.horizon = horizon;
        if self.front.timers < timers / SMALLEST_SHARE {
            self.reach = self.reach.saturating_mul(2);
        } else if self.front.timers > timers / LARGEST_SHARE {
            self.reach = (self.reach / 2).max(SHORTEST_REACH);
        }
        Ok(floor)
    }
}
