//! Tells queues and schedulers which of their targets have died.
//!
//! Deaths go into one ring that each reader follows at its own pace. So a death never allocates,
//! and an object needs no list of who is watching it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::slots::{Ref, table};
use crate::sync::{Mutex, lock};

const RING: usize = 1 << 16;

/// Only writers take it.
static WRITING: Mutex<()> = Mutex::new(());
static LOG: [AtomicU64; RING] = [const { AtomicU64::new(0) }; RING];
static RECORDED: AtomicU64 = AtomicU64::new(0);

/// Has the object's death logged. False if it is gone already.
pub fn watch(handle: Ref) -> bool {
    table::slot(handle).is_some_and(|slot| slot.watch(handle))
}

#[cold]
pub(super) fn record(handle: Ref) {
    let _writing = lock(&WRITING);
    let recorded = RECORDED.load(Relaxed);
    LOG[recorded as usize % RING].store(handle.0, Release);
    RECORDED.store(recorded + 1, Release);
}

pub enum Died {
    /// A watched object, perhaps not one of the reader's.
    One(Ref),
    /// More than are worth listing: the reader should check each of its own targets.
    Many,
}

/// A reader's place in the log. It starts at the present.
pub struct Deaths {
    read: u64,
}

impl Default for Deaths {
    fn default() -> Self {
        Self { read: RECORDED.load(Acquire) }
    }
}

impl Deaths {
    #[inline(always)]
    pub fn any(&self) -> bool {
        self.read != RECORDED.load(Acquire)
    }

    /// The next unread death, for a reader that has `targets` targets of its own.
    pub fn next(&mut self, targets: usize) -> Option<Died> {
        if !self.any() {
            return None;
        }
        let handle = Ref(LOG[self.read as usize % RING].load(Acquire));
        // Read after the entry, so that it also tells whether that had been overwritten.
        let recorded = RECORDED.load(Acquire);
        if recorded - self.read > targets.min(RING - 1) as u64 {
            self.read = recorded;
            return Some(Died::Many);
        }
        self.read += 1;
        Some(Died::One(handle))
    }
}
