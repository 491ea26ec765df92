//! The thread's stack of autorelease pools.

use std::ffi::c_void;

use tenure::ffi::*;

use super::calls::{self, Faults, INVALID, NONE, STALE, WRONG_KIND, WRONG_THREAD};
use super::{Steps, input, model, objects, reenter};

pub const STEPS: Steps = steps![
    autorelease,
    autorelease,
    add,
    push,
    pop,
    drain,
    drain_given,
    reset,
    contains,
    for_each,
    remove,
    inherit
];

#[derive(Default)]
pub struct Pools {
    open: Vec<Pool>,
    issued: Vec<tn_pool>,
    /// For each call that is emptying pools in stages, the lowest one that it may touch.
    floors: Vec<usize>,
}

struct Pool {
    handle: tn_pool,
    entries: Vec<tn_ref>,
}

impl Pools {
    pub fn held(&self) -> impl Iterator<Item = tn_ref> {
        self.open.iter().flat_map(|pool| pool.entries.iter().copied())
    }

    fn open(&mut self, handle: tn_pool) {
        assert!(handle != 0 && !self.issued.contains(&handle), "a pool was issued twice");
        self.issued.push(handle);
        self.open.push(Pool { handle, entries: Vec::new() });
    }

    /// Compares with the library, which may have closed or shortened the pools from `floor` up.
    fn follow(&mut self, floor: usize) {
        let current = tn_pool_current();
        match self.open.iter().position(|pool| pool.handle == current) {
            Some(level) => {
                assert!(level + 1 >= floor.min(self.open.len()), "an outer pool was closed");
                self.open.truncate(level + 1);
            }
            // `tn_timers_run` opens one of its own.
            None => self.open(current),
        }
        for (level, pool) in self.open.iter_mut().enumerate() {
            pool.entries.retain(|&entry| tn_is_alive(entry));
            let actual = entries_of(pool.handle);
            if level >= floor {
                pool.entries.truncate(actual.len());
            }
            assert_eq!(actual, pool.entries);
        }
    }
}

fn entries_of(pool: tn_pool) -> Vec<tn_ref> {
    unsafe extern "C" fn collect(entries: *mut c_void, entry: tn_ref) -> bool {
        ffi!((*entries.cast::<Vec<tn_ref>>()).push(entry));
        true
    }
    let mut entries = Vec::new();
    ffi!(tn_pool_for_each(pool, Some(collect), (&raw mut entries).cast()));
    entries
}

pub fn begin() {
    model().pools.open(tn_pool_current());
}

pub fn catch_up() {
    let pools = &mut model().pools;
    if let Some(&floor) = pools.floors.iter().min() {
        pools.follow(floor);
    }
}

pub fn audit() {
    model().pools.follow(usize::MAX);
}

pub fn is_open(handle: tn_pool) -> bool {
    model().pools.open.iter().any(|pool| pool.handle == handle)
}

pub fn depth() -> usize {
    model().pools.open.len()
}

/// Runs a call that may open, empty and close the pools from `floor` up.
pub fn unwinding<T>(floor: usize, call: impl FnOnce() -> T) -> T {
    model().pools.floors.push(floor);
    let result = call();
    catch_up();
    model().pools.floors.pop();
    result
}

fn level_of(handle: tn_pool) -> Option<usize> {
    model().pools.open.iter().position(|pool| pool.handle == handle)
}

fn pick() -> (tn_pool, Faults) {
    let handle = match input::below(16) {
        15 => objects::pick_badly(),
        14 => input::forge(tn_pool_current()),
        13 => input::choose(&model().pools.issued),
        _ => input::any_of(model().pools.open.iter().map(|pool| pool.handle)).unwrap(),
    };
    (handle, (STALE | WRONG_KIND | WRONG_THREAD).when(level_of(handle).is_none()))
}

/// Mostly something that the driver has a reference to.
fn pick_entry() -> tn_ref {
    let handle = objects::pick_any();
    let is_borrowed = model().thing(handle).is_some_and(|thing| !thing.is_owned());
    if is_borrowed && tn_is_alive(handle) && !input::one_in(8) { TN_NULL } else { handle }
}

pub fn note_entry(pool: tn_pool, entry: tn_ref) -> tn_ref {
    if entry != TN_NULL {
        let level = level_of(pool).unwrap();
        model().thing(entry).unwrap().give_up();
        model().pools.open[level].entries.push(entry);
    }
    entry
}

fn autorelease() {
    let entry = pick_entry();
    let faults = objects::liveness(entry).when(entry != TN_NULL);
    calls::predicted(faults, || note_entry(tn_pool_current(), entry), || tn_autorelease(entry));
}

fn add() {
    let ((pool, faults), entry) = (pick(), pick_entry());
    let faults = faults | objects::liveness(entry).when(entry != TN_NULL);
    calls::change(faults, || _ = note_entry(pool, entry), || tn_pool_add(pool, entry));
}

/// The references that it gives back go to the innermost pool.
fn remove() {
    let ((pool, faults), entry) = (pick(), objects::pick_any());
    let predict = || {
        let pools = &mut model().pools.open;
        let chosen = pools.iter_mut().filter(|each| pool == 0 || each.handle == pool);
        let is_it = |other: &mut tn_ref| *other == entry && tn_is_alive(entry);
        chosen.map(|each| each.entries.extract_if(.., is_it).count()).sum::<usize>()
    };
    let mut removed = 0;
    calls::predicted(faults.when(pool != 0), predict, || {
        removed = tn_pool_remove(pool, entry);
        removed
    });
    for _ in 0..removed {
        model().pools.open.last_mut().unwrap().entries.push(entry);
        calls::value(NONE, || tn_autorelease(entry));
    }
}

/// The driver's other threads pool nothing, so no drain gets more entries.
fn inherit() {
    calls::status(NONE, || tn_pool_inherit());
}

fn push() {
    model().pools.open(tn_pool_push());
}

fn pop() {
    let (pool, faults) = pick();
    let level = level_of(pool);
    let call = || calls::status(faults | INVALID.when(level == Some(0)), || tn_pool_pop(pool));
    if unwinding(level.unwrap_or(usize::MAX), call) {
        assert_eq!(level_of(pool), None);
    }
}

fn drain() {
    let take = || model().pools.open.last_mut().unwrap().entries.clear();
    calls::change(NONE, take, || tn_pool_drain());
}

fn drain_given() {
    let (pool, faults) = pick();
    let level = level_of(pool).unwrap_or(usize::MAX);
    if input::one_in(2) {
        let take = || model().pools.open[level].entries.clear();
        calls::change(faults, take, || tn_pool_drain_given(pool));
    } else if unwinding(level, || calls::status(faults, || tn_pool_drain_newest_first(pool))) {
        assert!(level_of(pool).is_none_or(|level| model().pools.open[level].entries.is_empty()));
    }
}

pub fn reset() {
    unwinding(0, || calls::status(NONE, || tn_pool_reset()));
    assert_eq!((depth(), tn_pool_count()), (1, 0));
}

fn contains() {
    let ((pool, faults), entry) = (pick(), objects::pick_any());
    let has_it = |each: &Pool| (pool == 0 || each.handle == pool) && each.entries.contains(&entry);
    let predict = || tn_is_alive(entry) && model().pools.open.iter().any(has_it);
    calls::predicted(faults.when(pool != 0), predict, || tn_pool_contains(pool, entry));
}

fn for_each() {
    unsafe extern "C" fn visit(pool: *mut c_void, entry: tn_ref) -> bool {
        super::catch_up();
        let level = level_of(ffi!(*pool.cast())).expect("a closed pool was visited");
        assert!(tn_is_alive(entry) && model().pools.open[level].entries.contains(&entry));
        reenter();
        !input::one_in(8)
    }
    let (mut pool, faults) = pick();
    calls::status(faults, || ffi!(tn_pool_for_each(pool, Some(visit), (&raw mut pool).cast())));
}
