//! Every interleaving of the count word and the free lists, by loom.

use std::ops::Range;
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::atomic::Ordering::Relaxed;

use loom::cell::Cell;
use loom::sync::Arc;
use loom::thread;

use super::free_list::{SharedStack, SlotSource};
use super::{Ref, Refusal, Slot, SlotCache, Word};
use crate::sync::checked::{AtomicU32, Mutex};

fn born(slot: &Slot, data: usize) -> Ref {
    let handle = Ref::new(1, slot.generation(), 16);
    slot.publish(handle, 0, without_provenance_mut(data), false);
    handle
}

fn killed(outcome: Result<Word, Refusal>) -> u32 {
    u32::from(outcome.expect("a rightful release is never refused").count() == 1)
}

#[test]
fn the_last_release_sees_the_other_threads_writes() {
    loom::model(|| {
        let shared = Arc::new((Slot::default(), [Cell::new(0), Cell::new(0)]));
        let handle = born(&shared.0, 0);
        assert!(shared.0.try_retain_fast(handle));
        let work = move |shared: &(Slot, [Cell<u32>; 2]), me: usize| {
            shared.1[me].set(1);
            let deaths = if shared.0.try_release_fast(handle) {
                0
            } else {
                killed(shared.0.release(handle))
            };
            assert!(deaths == 0 || shared.1[1 - me].get() == 1);
            deaths
        };
        let theirs = shared.clone();
        let other = thread::spawn(move || work(&theirs, 1));
        assert_eq!(work(&shared, 0) + other.join().unwrap(), 1);
    });
}

#[test]
fn a_weak_upgrade_that_comes_and_goes_causes_no_refusal() {
    loom::model(|| {
        let slot = Arc::new(Slot::default());
        let handle = born(&slot, 0);
        let theirs = slot.clone();
        let other = thread::spawn(move || {
            let hold_briefly = |_| {
                theirs.retain(handle).ok()?;
                theirs.add_holder();
                Some(killed(theirs.release_held(handle)))
            };
            (0..2).filter_map(hold_briefly).sum::<u32>()
        });
        assert_eq!(killed(slot.release(handle)) + other.join().unwrap(), 1);
    });
}

#[test]
fn a_held_object_survives_an_over_release_during_an_upgrade() {
    loom::model(|| {
        let slot = Arc::new(Slot::default());
        let handle = born(&slot, 0);
        slot.add_holder();
        let theirs = slot.clone();
        let other = thread::spawn(move || {
            theirs.retain(handle).unwrap();
            theirs.release(handle).err()
        });
        let refusals = [slot.release(handle).err(), other.join().unwrap()];
        assert_eq!(refusals.into_iter().flatten().collect::<Vec<_>>(), [Refusal::Held]);
        assert_eq!(killed(slot.release_held(handle)), 1);
    });
}

#[test]
fn a_stale_handle_never_reaches_the_slots_next_object() {
    loom::model(|| {
        let slot = Arc::new(Slot::default());
        let old = born(&slot, 1);
        let theirs = slot.clone();
        let other = thread::spawn(move || {
            if theirs.try_retain_fast(old) || theirs.retain(old).is_ok() {
                assert_eq!(theirs.data().addr(), 1);
                killed(theirs.release(old));
            }
        });
        let new = (killed(slot.release(old)) == 1).then(|| born(&slot, 2));
        other.join().unwrap();
        assert!(slot.live_word(old).is_none());
        assert!(new.is_none_or(|new| slot.live_word(new).unwrap().count() == 1));
    });
}

struct SmallTable {
    slots: [Slot; 7],
    carved: AtomicU32,
    free: SharedStack,
}

impl SlotSource for SmallTable {
    type Error = ();

    fn at(&self, index: u32) -> &Slot {
        &self.slots[index as usize]
    }

    fn carve(&self) -> Result<Range<u32>, ()> {
        let start = self.carved.fetch_add(2, Relaxed);
        Ok(start..start + 2)
    }

    fn shared(&self) -> &SharedStack {
        &self.free
    }
}

fn small_table() -> Arc<SmallTable> {
    let (carved, free) = (AtomicU32::new(1), SharedStack(Mutex::new(0)));
    Arc::new(SmallTable { slots: Default::default(), carved, free })
}

#[test]
fn a_free_slot_goes_to_one_thread_only() {
    loom::model(|| {
        let table = small_table();
        let keep_one = |table: &SmallTable| {
            let cache = SlotCache::default();
            let (index, slot) = cache.take(table).unwrap();
            cache.give(table, index, slot);
            cache.flush(table);
            let (index, slot) = cache.take(table).unwrap();
            slot.publish(Ref::new(index, 1, 16), 0, null_mut(), false);
            cache.flush(table);
            index
        };
        let theirs = table.clone();
        let other = thread::spawn(move || keep_one(&theirs));
        assert_ne!(keep_one(&table), other.join().unwrap());
    });
}

#[test]
fn a_holder_that_races_with_a_forget_leaves_the_free_list_whole() {
    loom::model(|| {
        let (table, cache) = (small_table(), SlotCache::default());
        let (index, slot) = cache.take(&*table).unwrap();
        let handle = born(slot, 0);
        let theirs = table.clone();
        let other = thread::spawn(move || {
            if theirs.at(index).retain(handle).is_ok() {
                theirs.at(index).add_holder();
            }
        });
        slot.kill(handle).unwrap();
        cache.give(&*table, index, slot);
        other.join().unwrap();
        assert_eq!([(); 2].map(|()| cache.take(&*table).unwrap().0), [1, 2]);
    });
}
