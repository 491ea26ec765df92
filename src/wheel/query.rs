//! Says when the next timer is due.

use super::buckets::ASIDE;
use super::settle::STEP;
use super::slots::IN_FRONT;
use super::{NEVER, Wheel};
use crate::error::Result;

impl<T: Default> Wheel<T> {
    /// The earliest deadline, or `NEVER`. It may sort a whole bucket, once.
    #[inline]
    pub fn next_deadline(&mut self) -> u64 {
        match self.settled_top() {
            Some(entry) if self.buckets.is_empty(ASIDE) => entry.deadline,
            _ => self.find_deadline(false),
        }
    }

    /// When to run the next pass: never after the earliest deadline, and exactly then unless
    /// finding that out would take more than one step.
    pub fn wake_time(&mut self) -> u64 {
        self.find_deadline(true)
    }

    #[inline(never)]
    fn find_deadline(&mut self, roughly: bool) -> u64 {
        // If the earliest of the timers put aside has changed, they all go back to the front.
        let aside =
            self.pass.put_aside.filter(|&entry| self.scheduled_entry(entry.index) == Some(entry));
        self.pass.put_aside = aside;
        let elsewhere = loop {
            match self.peek(roughly) {
                Ok(Some(deadline)) => break deadline,
                Ok(None) if !roughly => {}
                Ok(None) if !self.buckets.is_empty(ASIDE) => break self.now,
                Ok(None) => break self.buckets.floor.min(self.front.earliest()),
                Err(_) => break self.next_deadline_by_scanning(),
            }
        };
        elsewhere.min(aside.map_or(NEVER, |entry| entry.deadline))
    }

    /// One step towards the earliest deadline. With `roughly`, a large coarse bucket's bound will do.
    fn peek(&mut self, roughly: bool) -> Result<Option<u64>> {
        let mut work = 0;
        while work < STEP {
            let top = self.current_top(&mut work).map_or(NEVER, |top| top.deadline);
            let Some(bucket) = self.bucket_before(top.min(NEVER - 1), work) else {
                return Ok(Some(top).filter(|_| work < STEP));
            };
            if let Some(summary) = self.buckets.summary(bucket) {
                let witness = self.slots.get(summary.witness);
                let is_exact = witness
                    .is_some_and(|slot| slot.place <= IN_FRONT && slot.deadline == summary.bound);
                if is_exact || (roughly && summary.len as usize > STEP) {
                    return Ok(Some(summary.bound));
                }
            }
            work += self.empty_some(bucket, STEP)?;
        }
        Ok(None)
    }
}
