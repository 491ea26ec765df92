//! Work that no caller needs a reply from, and which can therefore wait for more of its kind.
//!
//! In a large queue, finding a timer misses the cache, and a caller that gets a result has to wait
//! for that. These only note the request, and the misses of a whole batch then overlap.

use crate::wheel::{Key, Sequence};

pub const BATCH: usize = 64;

#[derive(Clone, Copy)]
pub enum Change {
    Cancel,
    /// The timer has been cancelled, and has only to leave its target's list and its slot.
    Remove,
    /// The deadline and the sequence are those of the moment of the call.
    Restart {
        delay: u64,
        deadline: u64,
        sequence: Sequence,
    },
}

#[derive(Clone, Copy)]
pub struct Deferred {
    pub key: Key,
    pub change: Change,
}

pub type Batch = [Deferred; BATCH];

pub const EMPTY_BATCH: Batch =
    [Deferred { key: Key { index: 0, generation: 0 }, change: Change::Cancel }; BATCH];
