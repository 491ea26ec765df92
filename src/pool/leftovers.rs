//! What ended threads have left in their base pools, on its way to the heir.
//!
//! The engines have one pool for all threads, so a worker may autorelease a result, post it and end.
//! Each such post has a [`Claim`], and the thread's leftovers are ready once it has none.

use std::hash::BuildHasherDefault;
use std::mem;
use std::ops::DerefMut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use crate::error::Result;
use crate::hash::NumberHasher;
use crate::object::Ref;
use crate::sync::{AtomicBool, Mutex, Ordered, lock};
use crate::sys::thread;

/// Nothing is inherited.
const OFF: usize = 0;
/// The heir has ended, and the next frame will appoint another.
const VACANT: usize = usize::MAX;

/// One of those two, or the heir's thread pointer.
static HEIR: AtomicUsize = AtomicUsize::new(OFF);

type Threads = HashMap<u64, Leftovers, BuildHasherDefault<NumberHasher>>;

/// By the handle of the base pool. A thread is here while it has claims or entries.
static THREADS: Mutex<Threads> = Mutex::new(HashMap::with_hasher(BuildHasherDefault::new()));

/// Whether some thread in there has no claims. Written under the lock.
static READY: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
struct Leftovers {
    claims: usize,
    entries: Vec<Ref>,
}

fn threads() -> impl DerefMut<Target = Threads> {
    Ordered::new(lock(&THREADS))
}

pub fn appoint() {
    HEIR.store(thread::pointer(), Relaxed);
}

/// For a thread that is ending, since a new one may get its pointer.
pub fn resign() {
    let _ = HEIR.compare_exchange(thread::pointer(), VACANT, Relaxed, Relaxed);
}

#[inline(always)]
pub fn has_other_heir() -> bool {
    let heir = HEIR.load(Relaxed);
    heir != OFF && heir != thread::pointer()
}

#[inline(always)]
pub fn are_ready() -> bool {
    READY.load(Relaxed)
}

fn find_or_add(threads: &mut Threads, base: u64) -> Result<&mut Leftovers> {
    if !threads.contains_key(&base) {
        threads.try_reserve(1)?;
        threads.insert(base, Leftovers::default());
    }
    Ok(threads.get_mut(&base).expect("it is there"))
}

/// Takes the entries of an ending thread's base pool. With no claim and no memory they stay.
pub fn leave(base: u64, entries: &mut Vec<Ref>) {
    if !entries.is_empty()
        && let Ok(left) = find_or_add(&mut threads(), base)
    {
        left.entries = mem::take(entries);
        READY.fetch_or(left.claims == 0, Relaxed);
    }
}

/// On the heir's thread, moves what is ready to one of its pools, as far as there is memory.
#[cold]
pub fn inherit(pool: &mut Vec<Ref>) {
    if has_other_heir() {
        return;
    }
    let mut threads = threads();
    threads.retain(|_, left| {
        let is_taken = left.claims == 0 && pool.try_reserve(left.entries.len()).is_ok();
        if is_taken {
            pool.append(&mut left.entries);
        }
        !is_taken
    });
    READY.store(threads.values().any(|left| left.claims == 0), Relaxed);
    if threads.is_empty() {
        *threads = Threads::default();
    }
}

/// Keeps one thread's leftovers from the heir until it is dropped.
pub struct Claim(u64);

impl Claim {
    pub(super) fn on(base: u64) -> Result<Self> {
        find_or_add(&mut threads(), base)?.claims += 1;
        Ok(Self(base))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut threads = threads();
        let Some(left) = threads.get_mut(&self.0) else { return };
        left.claims -= 1;
        if left.claims == 0 && left.entries.is_empty() {
            threads.remove(&self.0);
        } else if left.claims == 0 {
            READY.store(true, Relaxed);
        }
    }
}
