//! The timers that may be due, handed out in turn order.
//!
//! Timers that fire in every frame come back in the order in which they left, so they cost a push
//! and a read. Only those that arrive from elsewhere go through a heap.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;
use std::mem;

use super::timers::TimerId;
use crate::error::Result;

/// A timer's place in a frame. Neither number is 0 or is ever reused.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TurnOrder {
    pub group: u64,
    pub timer: u64,
}

/// It outlives a removed timer: the timer now at `timer`, if any, then has another place.
#[derive(Clone, Copy)]
pub struct Turn {
    pub place: TurnOrder,
    pub timer: TimerId,
}

impl Ord for Turn {
    fn cmp(&self, other: &Self) -> Ordering {
        self.place.cmp(&other.place)
    }
}
impl PartialOrd for Turn {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
impl Eq for Turn {}
impl PartialEq for Turn {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

#[derive(Default)]
pub struct Agenda {
    /// Sorted, and mostly left by the previous frame. Those before `taken` have been handed out.
    carried: Vec<Turn>,
    taken: usize,
    arrivals: BinaryHeap<Reverse<Turn>>,
    /// For the next frame. Empty between frames.
    postponed: Vec<Turn>,
    /// Whether `postponed` is out of order.
    is_unsorted: bool,
    /// What each of the three can hold without growing.
    room: usize,
}

/// Growing in place would copy the unused room too, which is most of it.
fn with_room<T: Copy>(items: &[T], room: usize) -> Result<Vec<T>> {
    let mut roomy = Vec::new();
    roomy.try_reserve_exact(room)?;
    roomy.extend_from_slice(items);
    Ok(roomy)
}

impl Agenda {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn len(&self) -> usize {
        self.carried.len() - self.taken + self.arrivals.len() + self.postponed.len()
    }

    /// Makes room for one turn of each of `timers` timers, so that no later call allocates.
    #[inline]
    pub fn reserve(&mut self, timers: usize, is_current: impl Fn(&Turn) -> bool) -> Result<()> {
        if self.len() + timers <= self.room { Ok(()) } else { self.make_room(timers, is_current) }
    }

    #[cold]
    fn make_room(&mut self, timers: usize, is_current: impl Fn(&Turn) -> bool) -> Result<()> {
        self.carried.drain(..mem::take(&mut self.taken));
        self.carried.retain(&is_current);
        self.arrivals.retain(|turn| is_current(&turn.0));
        self.postponed.retain(&is_current);
        // Enough to spare that the next purge is as many calls away as it costs.
        let room = 2 * (self.len() + timers);
        if room <= self.room {
            return Ok(());
        }
        let arrivals = with_room(self.arrivals.as_slice(), room)?;
        let postponed = with_room(&self.postponed, room)?;
        self.carried = with_room(&self.carried, room)?;
        (self.arrivals, self.postponed) = (arrivals.into(), postponed);
        self.room = room;
        Ok(())
    }

    /// For the frame under way or, between frames, for the next one.
    #[inline]
    pub fn add(&mut self, turn: Turn) {
        let is_last = self.carried.last().is_none_or(|&last| last < turn);
        if is_last && self.carried.len() < self.room {
            self.carried.push(turn);
        } else {
            self.arrivals.push(Reverse(turn));
        }
    }

    /// Keeps the turn that was taken last for the frame after the one under way.
    #[inline(always)]
    pub fn postpone(&mut self, turn: Turn) {
        self.postponed.push(turn);
    }

    /// The same for a timer that a callback has woken after its turn.
    pub fn add_for_next_frame(&mut self, turn: Turn) {
        self.is_unsorted = true;
        self.postpone(turn);
    }

    pub fn first(&self) -> Option<Turn> {
        let arrival = self.arrivals.peek().map(|arrival| arrival.0);
        self.carried.get(self.taken).copied().into_iter().chain(arrival).min()
    }

    #[inline(always)]
    pub fn take_first(&mut self) -> Option<Turn> {
        match (self.carried.get(self.taken), self.arrivals.peek()) {
            (Some(&carried), arrival) if arrival.is_none_or(|arrival| carried < arrival.0) => {
                self.taken += 1;
                Some(carried)
            }
            _ => self.arrivals.pop().map(|arrival| arrival.0),
        }
    }

    /// Follows the `take_first` that found nothing.
    pub fn end_frame(&mut self) {
        self.carried.clear();
        self.taken = 0;
        mem::swap(&mut self.carried, &mut self.postponed);
        if mem::take(&mut self.is_unsorted) {
            self.carried.sort_unstable();
        }
    }
}
