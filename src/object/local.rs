//! What each thread keeps for objects: its caches, and its share of the live count.

use std::ptr::NonNull;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use super::blocks::BlockCache;
use crate::error::Result;
use crate::fallible::try_box;
use crate::slots::SlotCache;
use crate::slots::table::Table;
use crate::sync::{Mutex, lock_private};
use crate::sys::thread::{self, PerThread, Stage};

static BALANCES: Mutex<Balances> = Mutex::new(Balances { threads: Vec::new(), rest: 0 });

/// The live count is their sum, so that making an object writes to no shared cache line.
struct Balances {
    threads: Vec<BalancePointer>,
    /// That of the threads which have ended, or had no memory for one of their own.
    rest: isize,
}

/// Padded so that two threads never write to one cache line.
#[repr(C)]
struct Balance {
    _before: [u8; 56],
    /// Objects made minus objects ended, by one thread. Only that thread writes here.
    value: AtomicIsize,
    _after: [u8; 56],
}

/// A `Local` owns the balance, and takes the other copy out of `BALANCES` before it frees it.
#[derive(Clone, Copy, PartialEq)]
struct BalancePointer(NonNull<Balance>);

// SAFETY: other threads only read the atomic.
unsafe impl Send for BalancePointer {}

impl BalancePointer {
    #[inline(always)]
    fn value(&self) -> &AtomicIsize {
        // SAFETY: both copies of the pointer are gone before the balance is freed.
        &unsafe { self.0.as_ref() }.value
    }
}

pub(super) struct Local {
    pub slots: SlotCache,
    pub blocks: BlockCache,
    balance: BalancePointer,
}

// SAFETY: nothing else uses this stage.
unsafe impl PerThread for Local {
    const STAGE: Stage = Stage::Objects;

    fn begin() -> Result<Self> {
        let mut balances = lock_private(&BALANCES);
        balances.threads.try_reserve(1)?;
        let balance = Balance { _before: [0; 56], value: AtomicIsize::new(0), _after: [0; 56] };
        let balance = BalancePointer(NonNull::from(Box::leak(try_box(balance)?)));
        balances.threads.push(balance);
        Ok(Self { slots: SlotCache::default(), blocks: BlockCache::new(), balance })
    }

    fn end(&self) {
        self.slots.flush(&Table);
    }
}

impl Drop for Local {
    fn drop(&mut self) {
        let mut balances = lock_private(&BALANCES);
        balances.threads.retain(|&balance| balance != self.balance);
        balances.rest += self.balance.value().load(Relaxed);
        // SAFETY: this is the pointer of the box that `begin` leaked, and the last copy of it.
        drop(unsafe { Box::from_raw(self.balance.0.as_ptr()) });
    }
}

impl Local {
    #[inline(always)]
    pub fn count(&self, change: isize) {
        let balance = self.balance.value();
        balance.store(balance.load(Relaxed).wrapping_add(change), Relaxed);
    }
}

/// For a thread that could not get a `Local`.
#[cold]
pub(super) fn count_without_local(change: isize) {
    lock_private(&BALANCES).rest += change;
}

#[inline(always)]
pub(super) fn count_death() {
    if thread::with_existing(|local: &Local| local.count(-1)).is_none() {
        count_without_local(-1);
    }
}

pub fn live_count() -> usize {
    let balances = lock_private(&BALANCES);
    let threads = balances.threads.iter().map(|balance| balance.value().load(Relaxed));
    threads.fold(balances.rest, isize::wrapping_add).max(0) as usize
}

/// Whether a running thread other than this one has made or ended an object.
pub fn others_make_objects() -> bool {
    let own = thread::with_existing(|local: &Local| local.balance);
    lock_private(&BALANCES).threads.iter().any(|&balance| Some(balance) != own)
}
