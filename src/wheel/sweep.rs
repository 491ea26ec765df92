//! A small wheel lists only its near timers, and finds the others by a sweep of its slots.
//!
//! Most timeouts are cancelled or restarted long before they are due, and a loose timer does either
//! by writing its own slot. A sweep moves a share of the timers to the front, so its cost for each
//! of them is constant.

use std::hint::select_unpredictable;

use super::front::Front;
use super::slot::{NEVER, Payload, State};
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
    /// Loose timers that were filed within the horizon after that sweep, and may have changed
    /// since. Listing them saves bringing the next sweep forward.
    latecomers: Vec<u32>,
    /// No other loose timer is due before this.
    far_floor: u64,
}

impl Swept {
    pub fn new() -> Self {
        let (front, latecomers) = Default::default();
        Self { front, horizon: 0, reach: SHORTEST_REACH, latecomers, far_floor: NEVER }
    }

    /// Notes a timer that has become loose.
    #[inline(always)]
    pub fn file(&mut self, index: u32, deadline: u64) {
        if deadline < self.horizon && self.latecomers.len() < self.latecomers.capacity() {
            self.latecomers.push(index);
        } else {
            self.far_floor = self.far_floor.min(deadline);
        }
    }

    /// Brings some loose timers to the front, and returns the work done. `start` is the floor or
    /// the clock, whichever is later.
    pub fn refill<T: Payload>(
        &mut self,
        slots: &mut Slots<T>,
        timers: usize,
        start: u64,
    ) -> Result<usize> {
        // A sweep is also what drops outdated entries.
        if self.latecomers.is_empty() || self.front.runs.entries() > 2 * timers {
            self.sweep(slots, timers, start)?;
            return Ok(timers.max(1));
        }
        let work = self.latecomers.len();
        self.front.reserve_short(work)?;
        for index in self.latecomers.drain(..) {
            let slot = &mut slots[index];
            match slot.state() {
                State::Loose if slot.deadline < self.horizon => {
                    slot.set_state(State::InFront);
                    self.front.gather(slot.entry(index));
                }
                State::Loose => self.far_floor = self.far_floor.min(slot.deadline),
                _ => {}
            }
        }
        self.front.seal();
        Ok(work)
    }

    /// The floor, just after a `refill`.
    pub fn floor(&self) -> u64 {
        self.far_floor
    }

    /// Makes the front afresh, from the timers within reach of `start`.
    fn sweep<T: Payload>(&mut self, slots: &mut Slots<T>, timers: usize, start: u64) -> Result<()> {
        // Room for `file`, which must not allocate. Once it is used up, the next sweep is paid for.
        self.latecomers.try_reserve((timers / 2 + 4).saturating_sub(self.latecomers.len()))?;
        self.front.reserve(timers)?;
        self.front.clear();
        self.latecomers.clear();
        let (horizon, mut floor) = (start.saturating_add(self.reach), NEVER);
        self.front.gather_many(timers, |room| {
            let mut len = 0;
            slots.for_each_taken(|index, slot| {
                if slot.is_scheduled() {
                    // No branch on this, since nothing could predict it.
                    let is_near = slot.deadline < horizon;
                    slot.set_state(select_unpredictable(is_near, State::InFront, State::Loose));
                    floor = floor.min(select_unpredictable(is_near, NEVER, slot.deadline));
                    room[len] = slot.entry(index);
                    len += usize::from(is_near);
                }
            });
            len
        });
        self.front.seal();
        (self.horizon, self.far_floor) = (horizon, floor);
        if self.front.timers < timers / SMALLEST_SHARE {
            self.reach = self.reach.saturating_mul(2);
        } else if self.front.timers > timers / LARGEST_SHARE {
            self.reach = (self.reach / 2).max(SHORTEST_REACH);
        }
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.front.bytes() + self.latecomers.capacity() * size_of::<u32>()
    }
}
