//! Making objects.

use std::ffi::c_void;

use super::blocks::Storage;
use super::class::{Class, ClassId};
use super::local::Local;
use super::lookup;
use super::observer::{self, Event, is_observing};
use crate::error::{Error, Result};
use crate::operation::Operation;
use crate::slots::table::Table;
use crate::slots::{Ref, Slot};
use crate::sys::thread;

/// Makes an object of one of the host's classes around the host's own memory.
pub struct Wrap(ClassId, *mut c_void);

impl Wrap {
    /// # Safety
    /// As for [`wrap`].
    pub unsafe fn new(class: ClassId, data: *mut c_void) -> Self {
        Self(class, data)
    }
}

impl Operation for Wrap {
    type Output = Ref;

    #[inline(always)]
    fn try_fast(&self) -> Option<Ref> {
        let Self(class, data) = *self;
        try_create_fast(class, Storage::HOST, |_| Some(data))
    }

    fn general(self) -> Result<Ref> {
        let Self(class, data) = self;
        // SAFETY: promised to `new`.
        unsafe { wrap(class.of_host()?, data, is_observing()) }
    }
}

/// Makes an object of one of the host's classes, with a zeroed block of this many bytes.
pub struct Allocate(ClassId, usize);

impl Allocate {
    /// # Safety
    /// The destructors of `class` and of its ancestors must accept a block of `size` bytes.
    pub unsafe fn new(class: ClassId, size: usize) -> Self {
        Self(class, size)
    }
}

impl Operation for Allocate {
    type Output = Ref;

    #[inline(always)]
    fn try_fast(&self) -> Option<Ref> {
        let Self(class, size) = *self;
        let storage = Storage::for_size(size);
        try_create_fast(
            class,
            storage,
            #[inline(always)]
            |local| Some(local.blocks.take(storage, size)?.as_ptr()),
        )
    }

    fn general(self) -> Result<Ref> {
        let (class, size) = (self.0.of_host()?, self.1);
        let tracked = observer::wants(class);
        // Tracked blocks go straight back to malloc, where a memory checker sees them.
        let storage = if tracked { Storage::UNCACHED } else { Storage::for_size(size) };
        thread::with(|local: &Local| {
            let block = local.blocks.take(storage, size).ok_or_else(|| no_block(class, size))?;
            create(local, class, storage, block.as_ptr(), tracked).inspect_err(|_| {
                // SAFETY: just taken, and given to nobody.
                unsafe { local.blocks.give(storage, block.as_ptr()) }
            })
        })
    }
}

/// # Safety
/// The destructors of `class` and of its ancestors must accept `data`.
#[inline(always)]
pub unsafe fn wrap(class: &Class, data: *mut c_void, tracking: bool) -> Result<Ref> {
    let tracked = tracking && observer::wants(class);
    thread::with(
        #[inline(always)]
        |local| create(local, class, Storage::HOST, data, tracked),
    )
}

/// For when nobody observes, and the thread has a free slot at hand.
#[inline(always)]
fn try_create_fast(
    class: ClassId,
    storage: Storage,
    get_data: impl FnOnce(&Local) -> Option<*mut c_void>,
) -> Option<Ref> {
    if is_observing() || class.try_of_host().is_none() {
        return None;
    }
    thread::with_existing(
        #[inline(always)]
        |local: &Local| {
            let (index, slot) = local.slots.try_take_fast(&Table)?;
            let Some(data) = get_data(local) else {
                local.slots.give(&Table, index, slot);
                return None;
            };
            Some(publish(local, (index, slot), class, storage, data, false))
        },
    )?
}

#[inline(always)]
fn create(
    local: &Local,
    class: &Class,
    storage: Storage,
    data: *mut c_void,
    tracked: bool,
) -> Result<Ref> {
    let handle = publish(local, local.slots.take(&Table)?, class.id, storage, data, tracked);
    if tracked {
        observer::tell(handle, Event::Created, 1);
    }
    Ok(handle)
}

#[inline(always)]
fn publish(
    local: &Local,
    (index, slot): (u32, &Slot),
    class: ClassId,
    storage: Storage,
    data: *mut c_void,
    tracked: bool,
) -> Ref {
    let handle = Ref::new(index, slot.generation(), class.0);
    slot.publish(handle, lookup::pack_info(class, storage), data, tracked);
    local.count(1);
    handle
}

#[cold]
fn no_block(class: &Class, size: usize) -> Error {
    let text = "out of memory for a {name} of {} bytes";
    Error::new(Error::NO_MEMORY.status, text).naming(class.name.to_bytes()).value(size as u64)
}
