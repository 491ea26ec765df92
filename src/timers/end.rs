//! Takes timers out of a queue, and hands back what they still owe the host.

use super::queue::Queue;
use super::targets::Ring;
use super::task::{Remains, flag};
use crate::host::HostCallback;
use crate::object::Ref;

impl Queue {
    pub(super) fn remains(&self, index: u32) -> Remains {
        let task = self.wheel.payload(index);
        let cleanup = if task.has(flag::CLEANUP) { self.cleanups[index] } else { None };
        let retained =
            if task.has(flag::RETAINS) { self.targets.target_of(index) } else { Ref::NULL };
        // SAFETY: the spec's maker vouched for the pair.
        Remains {
            cleanup: unsafe { HostCallback::new((), task.context.0, cleanup).into_cleanup() },
            retained,
        }
    }

    /// Ends a timer. While its callback runs, the remains wait for that to return.
    pub(super) fn end(&mut self, index: u32) -> Remains {
        let remains = self.remains(index);
        if self.wheel.payload(index).has(flag::TARGET) {
            self.targets.remove(index);
        }
        self.void_ticket(index);
        self.wheel.remove(index);
        self.running.postpone(index, remains)
    }

    fn void_ticket(&mut self, index: u32) {
        if self.wheel.payload(index).has(flag::TICKET) {
            self.ticket_holders.remove(&self.tickets[index]);
        }
    }

    /// Ends every timer of a detached ring at once, and says how many had a call pending. What
    /// stays in the ring is for `bury_next`.
    pub(super) fn doom(&mut self, ring: &mut Ring) -> usize {
        let count_before = self.count();
        let mut running = None;
        let mut next = *ring;
        while let Some(index) = next {
            next = self.targets.after(*ring, index);
            self.void_ticket(index);
            self.wheel.revoke(index);
            running = running.or(self.running.is(index).then_some(index));
        }
        if let Some(index) = running {
            let remains = self.bury(ring, index);
            let _ = self.running.postpone(index, remains);
        }
        let ended = count_before - self.count();
        self.counters.cancelled += ended as u64;
        ended
    }

    pub(super) fn bury_next(&mut self, ring: &mut Ring) -> Option<Remains> {
        Some(self.bury(ring, (*ring)?))
    }

    fn bury(&mut self, ring: &mut Ring, index: u32) -> Remains {
        self.targets.take_from(ring, index);
        let remains = self.remains(index);
        self.wheel.free(index);
        remains
    }
}
