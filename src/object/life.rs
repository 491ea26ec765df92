//! Making objects and destroying them.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::blocks::Storage;
use super::class::Class;
use super::local::{self, Local};
use super::lookup::{self, object_in, storage_in};
use super::observer::{self, Event, Holder};
use super::{inspect, watch};
use crate::error::{Error, Result};
use crate::host::call_out;
use crate::slots::table::{self, DyingQueue, Table};
use crate::slots::{Ref, Slot, SlotCache, Word};
use crate::sys::{Nesting, heap, thread};

const MAX_NESTING: u32 = 128;

static FORGOTTEN_WHILE_HELD: AtomicU64 = AtomicU64::new(0);

/// How an object ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Death {
    Released,
    Drained,
    RemovedFromContainer,
    Forgotten,
}

impl Death {
    #[inline(always)]
    pub(super) fn by(holder: Option<Holder>) -> Self {
        match holder {
            Some(Holder::Pool) => Self::Drained,
            Some(Holder::Container) => Self::RemovedFromContainer,
            _ => Self::Released,
        }
    }
}

/// For an object whose destructors are running, or that has just been forgotten.
#[inline]
pub fn death_of(handle: Ref) -> Death {
    const BY_RELEASE: [Death; 3] = [Death::Released, Death::Drained, Death::RemovedFromContainer];
    let cause = table::slot(handle).and_then(|slot| slot.cause_of_death(handle));
    cause.map_or(Death::Forgotten, |cause| BY_RELEASE[usize::from(cause)])
}

/// The destructions that are under way on a thread.
struct Destructions {
    nesting: Nesting<MAX_NESTING>,
    /// Those that would have nested too deeply. The deepest one finishes them after its own.
    waiting: Cell<DyingQueue>,
}

thread_local! {
    static DESTRUCTIONS: Destructions = const {
        Destructions { nesting: Nesting::new(), waiting: Cell::new(DyingQueue::EMPTY) }
    };
}

/// # Safety
/// The destructors of `class` and of its ancestors must accept `data`.
#[inline(always)]
pub unsafe fn wrap(class: &Class, data: *mut c_void, tracking: bool) -> Result<Ref> {
    let tracked = tracking && observer::wants(class);
    thread::with(
        #[inline(always)]
        |local| publish(local, class, Storage::HOST, data, tracked),
    )
}

/// # Safety
/// The destructors of `class` and of its ancestors must accept a block of `size` bytes.
#[inline(always)]
pub unsafe fn allocate(class: &Class, size: usize, tracking: bool) -> Result<Ref> {
    let tracked = tracking && observer::wants(class);
    // Tracked blocks go straight back to malloc, where a memory checker sees them.
    let storage = if tracked { Storage::UNCACHED } else { Storage::for_size(size) };
    thread::with(
        #[inline(always)]
        |local: &Local| {
            let block = local.blocks.take(storage, size).ok_or_else(|| no_block(class, size))?;
            publish(local, class, storage, block.as_ptr(), tracked).inspect_err(|_| {
                // SAFETY: just taken, and given to nobody.
                unsafe { local.blocks.give(storage, block.as_ptr()) }
            })
        },
    )
}

#[cold]
fn no_block(class: &Class, size: usize) -> Error {
    let text = "out of memory for a {name} of {} bytes";
    Error::new(Error::NO_MEMORY.status, text).naming(class.name.to_bytes()).value(size as u64)
}

#[inline(always)]
fn publish(
    local: &Local,
    class: &Class,
    storage: Storage,
    data: *mut c_void,
    tracked: bool,
) -> Result<Ref> {
    let (index, slot) = local.slots.take(&Table)?;
    let handle = Ref::new(index, slot.generation(), class.id.0);
    slot.publish(handle, lookup::pack_info(class.id, storage), data, tracked);
    local.count(1);
    if tracked {
        observer::tell(handle, Event::Created, 1);
    }
    Ok(handle)
}

/// Ends an object of the host's at any count, without its destructors.
pub fn forget(handle: Ref) -> Result<()> {
    if handle.is_null() || table::has_died(handle) {
        return Ok(());
    }
    lookup::look_up_host_object(handle)?;
    let Some(slot) = table::slot(handle) else { return Ok(()) };
    let Some(word) = slot.kill(handle) else { return Ok(()) };
    if slot.holders() != 0 {
        distrust_holders();
    }
    if word.is_tracked() {
        observer::tell(handle, Event::Forgotten, 0);
    }
    announce_death(handle, word);
    recycle(handle, slot, 1);
    Ok(())
}

/// Before an object ends that a holder may still have.
pub(super) fn distrust_holders() {
    FORGOTTEN_WHILE_HELD.fetch_add(1, Release);
}

/// Moves whenever an object is forgotten under a holder. While it stands still, a container can
/// trust the data pointers that it has cached.
#[inline(always)]
pub fn forgotten_while_held() -> u64 {
    FORGOTTEN_WHILE_HELD.load(Acquire)
}

#[inline(always)]
fn announce_death(handle: Ref, word: Word) {
    inspect::wait_for_inspector(handle);
    if word.is_watched() {
        watch::announce_death(handle);
    }
}

/// Finishes the object whose last release has just replaced `word`.
#[inline]
pub(super) fn destroy(handle: Ref, slot: &Slot, word: Word, death: Death) {
    if death != Death::Released {
        slot.set_cause_of_death(handle, death as u8);
    }
    announce_death(handle, word);
    if object_in(slot).class.class().has_destructors() {
        destroy_nested(handle, slot);
    } else {
        recycle(handle, slot, 1);
    }
}

fn destroy_nested(handle: Ref, slot: &Slot) {
    // A destructor may look at the live count.
    local::count_death();
    DESTRUCTIONS.with(|destructions| {
        let finished = destructions.nesting.run(|depth| {
            run_destructors(handle, slot);
            if depth == MAX_NESTING {
                destructions.finish_waiting();
            }
        });
        if finished.is_none() {
            destructions.edit_waiting(|waiting| waiting.push(handle.index()));
        }
    });
}

impl Destructions {
    #[cold]
    fn finish_waiting(&self) {
        while let Some((handle, slot)) = self.edit_waiting(DyingQueue::pop) {
            run_destructors(handle, slot);
        }
    }

    fn edit_waiting<R>(&self, edit: impl FnOnce(&mut DyingQueue) -> R) -> R {
        let mut waiting = self.waiting.get();
        let result = edit(&mut waiting);
        self.waiting.set(waiting);
        result
    }
}

#[inline(always)]
fn run_destructors(handle: Ref, slot: &Slot) {
    let object = object_in(slot);
    // SAFETY: promised to `wrap` or `allocate`; only the last release gets here.
    call_out(|| unsafe { object.class.class().destroy(object.data) });
    recycle(handle, slot, 0);
}

/// Frees a dead object's block and slot. `deaths` is 1 if it is still in the live count.
#[inline(always)]
fn recycle(handle: Ref, slot: &Slot, deaths: isize) {
    let (storage, data) = (storage_in(slot), slot.data());
    slot.set_generation(handle.generation() + 1);
    let cached = thread::with(|local: &Local| {
        local.count(-deaths);
        if Slot::is_reusable_after(handle) {
            local.slots.give(&Table, handle.index(), slot);
        }
        if storage != Storage::HOST {
            // SAFETY: the dead object's own block.
            unsafe { local.blocks.give(storage, data) };
        }
        Ok(())
    });
    if cached.is_err() {
        local::count_without_local(-deaths);
        if Slot::is_reusable_after(handle) {
            let cache = SlotCache::default();
            cache.give(&Table, handle.index(), slot);
            cache.flush(&Table);
        }
        if storage != Storage::HOST {
            // SAFETY: as above.
            unsafe { heap::free(data) };
        }
    }
}
