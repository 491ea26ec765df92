//! The record of which thread owns a thing, and how it changes hands.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::threads::{Register, Serial, endings};
use crate::sync::checked::{AtomicU64, AtomicUsize};

const NOBODY: Serial = 0;

/// The serial is the truth, but a thread needs a call to find its own. So the owner's thread
/// pointer, which is a register, is cached beside it. A new thread may get a dead one's pointer, so
/// the cache is trusted only while no thread has ended since it was filled.
pub struct Owner {
    /// Changes only under the register's lock, which hands the state from one owner to the next.
    serial: AtomicU64,
    cached_pointer: AtomicUsize,
    /// The value of `endings` when the pointer was cached.
    cached_at: AtomicU64,
}

impl Owner {
    pub fn new(serial: Serial, pointer: usize) -> Self {
        Self {
            serial: AtomicU64::new(serial),
            cached_pointer: AtomicUsize::new(pointer),
            cached_at: AtomicU64::new(endings()),
        }
    }

    /// False is not final: ask `claim`.
    #[inline(always)]
    pub fn is_known_to_be(&self, pointer: usize) -> bool {
        self.cached_at.load(Acquire) == endings() && self.cached_pointer.load(Relaxed) == pointer
    }

    /// Confirms the calling thread as the owner, or makes it so if there is none. False if another
    /// running thread is the owner.
    pub fn claim(&self, serial: Serial, pointer: usize) -> bool {
        if self.serial.load(Relaxed) != serial {
            let register = Register::lock();
            if register.is_running(self.serial.load(Relaxed)) {
                return false;
            }
            self.serial.store(serial, Relaxed);
        }
        self.cached_pointer.store(pointer, Relaxed);
        self.cached_at.store(endings(), Release);
        true
    }

    /// For the owner.
    pub fn give_up(&self) {
        let _register = Register::lock();
        self.cached_pointer.store(0, Relaxed);
        self.serial.store(NOBODY, Relaxed);
    }

    /// Runs `read` if no thread but `reader` can use the thing meanwhile. It takes no ownership.
    pub fn if_undisturbed<R>(&self, reader: Option<Serial>, read: impl FnOnce() -> R) -> Option<R> {
        let register = Register::lock();
        let owner = self.serial.load(Relaxed);
        (Some(owner) == reader || !register.is_running(owner)).then(read)
    }
}

#[cfg(test)]
mod models {
    use loom::cell::Cell;
    use loom::sync::Arc;
    use loom::thread;

    use super::*;
    use crate::ownership::threads::Registration;

    /// With three threads, trying every interleaving would take minutes.
    fn model(scenario: fn()) {
        let mut builder = loom::model::Builder::new();
        builder.preemption_bound = Some(2);
        builder.check(scenario);
    }

    /// Loom fails a model in which two threads reach `uses` without an order between them.
    struct Thing {
        owner: Owner,
        uses: Cell<u32>,
    }

    impl Thing {
        fn made_by(thread: &Registration, pointer: usize) -> Arc<Self> {
            Arc::new(Self { owner: Owner::new(thread.serial(), pointer), uses: Cell::new(0) })
        }

        fn try_use(&self, thread: &Registration, pointer: usize) -> bool {
            let is_mine =
                self.owner.is_known_to_be(pointer) || self.owner.claim(thread.serial(), pointer);
            if is_mine {
                self.uses.set(self.uses.get() + 1);
            }
            is_mine
        }
    }

    /// Gives back the registration, so that the thread counts as running until it is joined.
    fn use_on_new_thread(
        thing: &Arc<Thing>,
        pointer: usize,
    ) -> thread::JoinHandle<(bool, Registration)> {
        let (thing, registration) = (thing.clone(), Registration::new().unwrap());
        thread::spawn(move || (thing.try_use(&registration, pointer), registration))
    }

    #[test]
    fn a_disowned_thing_goes_to_one_thread_at_most() {
        model(|| {
            let first = Registration::new().unwrap();
            let thing = Thing::made_by(&first, 1);
            let others = [2, 3].map(|pointer| use_on_new_thread(&thing, pointer));
            assert!(thing.try_use(&first, 1));
            thing.owner.give_up();
            let outcomes = others.map(|other| other.join().unwrap());
            assert!(!(outcomes[0].0 && outcomes[1].0));
        });
    }

    #[test]
    fn a_thread_with_a_dead_owners_pointer_must_still_claim() {
        model(|| {
            let first = Registration::new().unwrap();
            let thing = Thing::made_by(&first, 1);
            let rival = use_on_new_thread(&thing, 2);
            assert!(thing.try_use(&first, 1));
            drop(first);
            let heir = use_on_new_thread(&thing, 1);
            let outcomes = [rival, heir].map(|other| other.join().unwrap());
            assert_ne!(outcomes[0].0, outcomes[1].0);
        });
    }

    #[test]
    fn a_report_reads_only_what_no_other_thread_is_using() {
        model(|| {
            let first = Registration::new().unwrap();
            let thing = Thing::made_by(&first, 1);
            thing.owner.give_up();
            let user = use_on_new_thread(&thing, 2);
            let seen = thing.owner.if_undisturbed(Some(first.serial()), || thing.uses.get());
            assert!(user.join().unwrap().0);
            assert_ne!(seen, Some(1));
        });
    }
}
