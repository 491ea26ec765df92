//! Puts a new timer into a queue, whole or not at all.

use super::queue::Queue;
use super::task::{Action, Repeat, SHORT_INTERVAL, Spec, Task, flag};
use crate::error::Result;
use crate::hash::scramble;
use crate::object::{self, Holder};

/// 2^64 divided by the golden ratio. Its multiples cover a circle evenly, however many are taken.
const GOLDEN_STEP: u64 = 0x9E37_79B9_7F4A_7C15;

impl Queue {
    /// Returns the handle and the deadline. With a ticket, the target is already retained.
    #[inline]
    pub(super) fn start(&mut self, spec: &Spec, ticket: Option<u64>) -> Result<(u64, u64)> {
        let index = self.wheel.vacancy()?;
        let repeats = spec.interval != 0 && (spec.count != 0 || spec.interval > SHORT_INTERVAL);
        let mut flags = u8::from(spec.catches_up) * flag::CATCHES_UP;
        // The side arrays mean nothing until the flags are stored, so a failure changes nothing.
        if repeats {
            self.repeats.cover(index)?;
            self.repeats[index] = Repeat { interval: spec.interval, calls_left: spec.count };
            flags |= flag::REPEAT;
        }
        if spec.cleanup.is_some() {
            self.cleanups.cover(index)?;
            self.cleanups[index] = spec.cleanup;
            flags |= flag::CLEANUP;
        }
        let callback = match spec.action {
            Action::Call(callback) => Some(callback),
            Action::Send(selector) => {
                self.selectors.cover(index)?;
                self.selectors[index] = Some(selector);
                None
            }
        };
        if ticket.is_some() || !spec.target.is_null() {
            flags |= self.tie(index, spec, ticket)?;
        }
        let deadline = self.first_deadline(spec);
        let key =
            self.wheel.insert(deadline, Task::new(callback, spec.context, spec.interval, flags))?;
        Ok((ticket.unwrap_or(self.salt.handle(key)), deadline))
    }

    /// Records the ticket and the target, all or nothing, and returns their flags.
    fn tie(&mut self, index: u32, spec: &Spec, ticket: Option<u64>) -> Result<u8> {
        let mut flags = 0;
        if ticket.is_some() {
            self.tickets.cover(index)?;
            self.ticket_holders.try_reserve(1)?;
        }
        if !spec.target.is_null() {
            self.targets.prepare(index, spec.target)?;
            if !object::log_death(spec.target) {
                return Err(object::stale(spec.target));
            }
            if spec.retains_target && ticket.is_none() {
                object::hold(spec.target, Holder::Timer)?;
            }
            self.targets.add(index, spec.target);
            flags |= flag::TARGET | (u8::from(spec.retains_target) * flag::RETAINS);
        }
        if let Some(ticket) = ticket {
            self.tickets[index] = ticket;
            self.ticket_holders.insert(ticket, index);
            flags |= flag::TICKET;
        }
        Ok(flags)
    }

    #[inline(always)]
    fn first_deadline(&mut self, spec: &Spec) -> u64 {
        let mut deadline = self.deadline(spec.first_call);
        if spec.spreads {
            self.spread_phase = self.spread_phase.wrapping_add(GOLDEN_STEP);
            let offset = (u128::from(self.spread_phase) * u128::from(spec.interval)) >> 64;
            deadline = deadline.saturating_add(offset as u64);
        }
        deadline
    }

    pub fn set_seed(&mut self, seed: u64) {
        self.spread_phase = scramble(seed);
    }
}
