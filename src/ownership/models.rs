//! Every interleaving of threads that claim a thing, and that take turns in its domain.

use loom::cell::Cell;
use loom::sync::Arc;
use loom::thread::{self, JoinHandle};

use super::owner::Owner;
use super::seat::{Tenancy, Tenant};

/// With three threads, trying every interleaving would take minutes.
fn model(scenario: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(2);
    builder.check(scenario);
}

/// A running thread, with the number that stands for its thread pointer.
struct User(Tenancy, usize);

impl User {
    fn new(pointer: usize) -> Self {
        Self(Tenancy::of_thread(pointer).unwrap(), pointer)
    }

    fn inside<R>(&self, domain: Tenant, work: impl FnOnce() -> R) -> R {
        domain.seat.lock.acquire(self.1);
        let result = work();
        domain.seat.give_up();
        result
    }
}

/// Loom fails a model in which two threads reach `uses` without an order between them.
struct Thing {
    owner: Owner,
    uses: Cell<u32>,
}

impl Thing {
    fn made_by(tenancy: &Tenancy) -> Arc<Self> {
        Arc::new(Self { owner: Owner::new(tenancy.tenant()), uses: Cell::new(0) })
    }

    fn try_use(&self, User(own, pointer): &User) -> bool {
        let may = self.owner.admits(*pointer) || self.owner.claim(own.tenant(), *pointer);
        if may {
            self.uses.set(self.uses.get() + 1);
        }
        may
    }
}

/// Gives back the user, so that the thread counts as running until it is joined.
fn spawn(
    thing: &Arc<Thing>,
    pointer: usize,
    work: impl FnOnce(&Thing, &User) -> bool + 'static,
) -> JoinHandle<(bool, User)> {
    let (thing, user) = (thing.clone(), User::new(pointer));
    thread::spawn(move || (work(&thing, &user), user))
}

fn spawn_visitor(thing: &Arc<Thing>, pointer: usize, domain: Tenant) -> JoinHandle<(bool, User)> {
    spawn(thing, pointer, move |thing, user| user.inside(domain, || thing.try_use(user)))
}

#[test]
fn a_disowned_thing_goes_to_one_thread_at_most() {
    model(|| {
        let first = User::new(1);
        let thing = Thing::made_by(&first.0);
        let others = [2, 3].map(|pointer| spawn(&thing, pointer, Thing::try_use));
        assert!(thing.try_use(&first));
        thing.owner.give_up();
        let outcomes = others.map(|other| other.join().unwrap());
        assert!(!(outcomes[0].0 && outcomes[1].0));
    });
}

#[test]
fn a_thread_with_a_dead_owners_pointer_and_seat_must_still_claim() {
    model(|| {
        let first = User::new(1);
        let thing = Thing::made_by(&first.0);
        let rival = spawn(&thing, 2, Thing::try_use);
        assert!(thing.try_use(&first));
        drop(first);
        let heir = spawn(&thing, 1, Thing::try_use);
        let outcomes = [rival, heir].map(|other| other.join().unwrap());
        assert_ne!(outcomes[0].0, outcomes[1].0);
    });
}

#[test]
fn a_report_reads_only_what_no_other_thread_is_using() {
    model(|| {
        let first = User::new(1);
        let thing = Thing::made_by(&first.0);
        thing.owner.give_up();
        let user = spawn(&thing, 2, Thing::try_use);
        let seen = thing.owner.if_undisturbed(1, || thing.uses.get());
        assert!(user.join().unwrap().0);
        assert_ne!(seen, Some(1));
    });
}

#[test]
fn threads_take_turns_in_a_domain_and_none_is_left_waiting() {
    model(|| {
        let (domain, first) = (Tenancy::of_domain().unwrap(), User::new(1));
        let thing = Thing::made_by(&domain);
        let visitors = [2, 3].map(|pointer| spawn_visitor(&thing, pointer, domain.tenant()));
        assert!(first.inside(domain.tenant(), || thing.try_use(&first)));
        assert!(visitors.map(|visitor| visitor.join().unwrap().0) == [true; 2]);
        assert_eq!(thing.uses.get(), 3);
    });
}

#[test]
fn an_outsider_neither_uses_nor_takes_a_thing_that_moves_into_a_domain() {
    model(|| {
        let (domain, first) = (Tenancy::of_domain().unwrap(), User::new(1));
        let thing = Thing::made_by(&first.0);
        let outsider = spawn(&thing, 2, Thing::try_use);
        let visitor = spawn_visitor(&thing, 3, domain.tenant());
        assert!(thing.try_use(&first));
        first.inside(domain.tenant(), || thing.owner.hand_to(domain.tenant()));
        assert!(!thing.try_use(&first));
        assert!(!outsider.join().unwrap().0);
        visitor.join().unwrap();
        assert!(first.inside(domain.tenant(), || thing.try_use(&first)));
    });
}

#[test]
fn a_report_reads_a_domains_thing_only_between_visits() {
    model(|| {
        let domain = Tenancy::of_domain().unwrap();
        let thing = Thing::made_by(&domain);
        let visitor = spawn_visitor(&thing, 2, domain.tenant());
        thing.owner.if_undisturbed(1, || thing.uses.get());
        assert!(visitor.join().unwrap().0);
        assert_eq!(thing.owner.if_undisturbed(1, || thing.uses.get()), Some(1));
    });
}

#[test]
fn a_sleeper_lets_others_in_and_hears_of_what_they_did() {
    model(|| {
        let (domain, sleeper) = (Tenancy::of_domain().unwrap(), User::new(1));
        let (thing, tenant) = (Thing::made_by(&domain), domain.tenant());
        let visitors = sleeper.inside(tenant, || {
            let visitors = [2, 3].map(|pointer| spawn_visitor(&thing, pointer, tenant));
            let heard = Cell::new(0);
            // SAFETY: both cells are used only under the lock.
            unsafe { tenant.seat.step_out(1, &|| heard.set(thing.uses.get()), || {}) };
            assert_eq!(heard.get(), thing.uses.get());
            visitors
        });
        assert!(visitors.map(|visitor| visitor.join().unwrap().0) == [true; 2]);
    });
}
