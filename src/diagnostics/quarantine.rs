//! Keeps the memory of dead objects for a while, so that a dangling pointer still finds its handle.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashSet;

use super::ledger::DEATHS_REMEMBERED;
use crate::error::{Error, Result, Status};
use crate::host::Context;
use crate::sync::{AtomicBool, Mutex, lock};

pub type Deallocator = unsafe extern "C" fn(memory: *mut c_void, size: usize, alignment: usize);

const MOST_BYTES: usize = 64 << 20;

static OPEN: AtomicBool = AtomicBool::new(false);
static KEPT: Mutex<Option<Kept>> = Mutex::new(None);

pub struct Block {
    pub memory: Context,
    pub size: usize,
    pub alignment: usize,
    pub deallocate: Deallocator,
}

#[derive(Default)]
struct Kept {
    /// The oldest first.
    blocks: VecDeque<Block>,
    addresses: HashSet<Context>,
    bytes: usize,
}

#[inline(always)]
pub fn is_open() -> bool {
    OPEN.load(Relaxed)
}

/// After closing it, call `trim`.
pub(super) fn set_open(open: bool) {
    OPEN.store(open, Relaxed);
}

/// False if the block is still the caller's to free. May call the host.
///
/// # Safety
/// The block's deallocator must accept it, on any thread and at any later time.
pub unsafe fn keep(block: Block) -> Result<bool> {
    let taken = is_open() && lock(&KEPT).get_or_insert_default().add(block)?;
    trim();
    Ok(taken)
}

/// Frees what is over the limits, or everything once it is closed.
pub(super) fn trim() {
    while let Some(Block { memory, size, alignment, deallocate }) = take_surplus() {
        // SAFETY: promised to `keep`; the block has left the quarantine, so this happens once.
        unsafe { deallocate(memory.0, size, alignment) };
    }
}

fn take_surplus() -> Option<Block> {
    let mut place = lock(&KEPT);
    let kept = place.as_mut()?;
    if is_open() && kept.blocks.len() <= DEATHS_REMEMBERED && kept.bytes <= MOST_BYTES {
        return None;
    }
    let Some(block) = kept.blocks.pop_front() else {
        *place = None;
        return None;
    };
    kept.addresses.remove(&block.memory);
    kept.bytes -= block.size;
    Some(block)
}

impl Kept {
    fn add(&mut self, block: Block) -> Result<bool> {
        if self.addresses.contains(&block.memory) {
            let text = "the object at {x} is already destroyed; expected one delete, or none \
                        after the last release";
            return Err(Error::new(Status::Stale, text).value(block.memory.0.addr() as u64));
        }
        let fits = block.size <= MOST_BYTES
            && self.blocks.try_reserve(1).is_ok()
            && self.addresses.try_reserve(1).is_ok();
        if fits {
            self.addresses.insert(block.memory);
            self.bytes += block.size;
            self.blocks.push_back(block);
        }
        Ok(fits)
    }
}
