//! A thread's own seat, and the domains that it is inside.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use super::seat::{Tenancy, Tenant};
use crate::error::{Error, Result, Status, set_running_call};
use crate::object::{self, Ref};
use crate::sys::thread::{self, PerThread, Stage};

pub struct Thread {
    own: Tenancy,
    /// One for each time that it has entered a domain and not yet left, oldest first.
    visits: RefCell<VecDeque<Visit>>,
    /// The domain of the newest visit, or else the thread itself.
    claimant: Cell<Tenant>,
}

/// Holds a reference to the domain.
#[derive(Clone, Copy)]
struct Visit {
    domain: Ref,
    tenant: Tenant,
}

/// Who gets the things that the calling thread makes, or finds without an owner.
pub fn claimant() -> Result<Tenant> {
    thread::with(|thread: &Thread| Ok(thread.claimant.get()))
}

impl Thread {
    /// `tenant` is that of `domain`, which the caller holds. False if another thread is inside and
    /// this one is not to wait.
    pub fn enter(&self, domain: Ref, tenant: Tenant, waits: bool) -> Result<bool> {
        let (mut visits, seat, pointer) =
            (self.visits.borrow_mut(), tenant.seat, thread::pointer());
        visits.try_reserve(1)?;
        if !seat.lock.is_held_by(pointer) && !seat.lock.try_acquire(pointer) {
            if !waits {
                return Ok(false);
            }
            seat.lock.acquire(pointer);
        }
        seat.depth.update(|depth| depth + 1);
        visits.push_back(Visit { domain, tenant });
        self.claimant.set(tenant);
        Ok(true)
    }

    /// Ends the newest visit to `domain`. False if there is none.
    pub fn leave(&self, domain: Ref) -> Result<bool> {
        let Some((position, Visit { tenant, .. })) = self.newest_visit(domain) else {
            return Ok(false);
        };
        if tenant.seat.depth.get() == 1 && tenant.seat.running_calls.get() > 0 {
            let text = "has a pass or an advance running on this thread; \
                        expected it to be left from outside their callbacks";
            return Err(Error::new(Status::Busy, text).about(domain));
        }
        self.end_visit(position);
        Ok(true)
    }

    /// Takes constant time if domains are left in the order of entry, or in its reverse.
    fn newest_visit(&self, domain: Ref) -> Option<(usize, Visit)> {
        let visits = self.visits.borrow();
        let oldest = visits.front()?;
        if oldest.domain == domain && oldest.tenant.seat.depth.get() == 1 {
            return Some((0, *oldest));
        }
        visits.iter().copied().enumerate().rfind(|(_, visit)| visit.domain == domain)
    }

    fn end_visit(&self, position: usize) {
        let mut visits = self.visits.borrow_mut();
        let Some(Visit { domain, tenant: Tenant { seat, .. } }) = visits.remove(position) else {
            return;
        };
        self.claimant.set(visits.back().map_or(self.own.tenant(), |visit| visit.tenant));
        drop(visits);
        seat.depth.update(|depth| depth - 1);
        if seat.depth.get() == 0 {
            // Not 0 already only if the thread ends with a fiber suspended in a callback.
            seat.running_calls.set(0);
            seat.give_up();
        }
        object::release_held_by_call(domain);
    }
}

// SAFETY: nothing else uses this stage.
unsafe impl PerThread for Thread {
    const STAGE: Stage = Stage::Ownership;

    fn begin() -> Result<Self> {
        let own = Tenancy::of_thread(thread::pointer())?;
        Ok(Self { claimant: Cell::new(own.tenant()), own, visits: RefCell::default() })
    }

    fn end(&self) {
        let oldest = || self.visits.borrow().front().copied();
        if let Some(Visit { domain, .. }) = oldest() {
            set_running_call("tn_domain_enter");
            object::warn(domain, "was never left by a thread that has ended; it is left now");
        }
        while oldest().is_some() {
            self.end_visit(0);
        }
    }
}
