//! The way from a handle to its object, and the error if there is none.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::fence;

use super::blocks::Storage;
use super::class::{Class, ClassId};
use crate::error::{Error, Result, Status};
use crate::slots::handle::Family;
use crate::slots::{Ref, Slot, table};

/// What a live handle names.
#[derive(Clone, Copy)]
pub struct Object {
    pub class: ClassId,
    pub data: *mut c_void,
}

/// A slot's `info` has the storage in its low 8 bits, then the class, and from here up `Listing`.
pub(super) const LISTING_SHIFT: u32 = 30;
pub(super) const BELOW_LISTING: u32 = (1 << LISTING_SHIFT) - 1;

pub(super) fn pack_info(class: ClassId, storage: Storage) -> u32 {
    class.0 << 8 | u32::from(storage.0)
}

#[inline(always)]
pub(super) fn object_in(slot: &Slot) -> Object {
    Object { class: ClassId((slot.info() & BELOW_LISTING) >> 8), data: slot.data() }
}

#[inline(always)]
pub(super) fn storage_in(slot: &Slot) -> Storage {
    Storage(slot.info() as u8)
}

/// Any live thing, the library's own included.
#[inline(always)]
pub fn look_up(handle: Ref) -> Result<Object> {
    table::live_slot(handle).map(object_in).ok_or_else(|| stale(handle))
}

/// An object of one of the host's classes.
#[inline(always)]
pub fn look_up_host_object(handle: Ref) -> Result<Object> {
    let object = look_up(handle)?;
    if object.class.is_built_in() {
        let text = "is the library's own; expected an object of one of your classes";
        return Err(Error::new(Status::WrongKind, text).about(handle));
    }
    Ok(object)
}

/// The class of a live thing that another thread may end at any moment.
pub fn class_of(handle: Ref) -> Option<&'static Class> {
    let class = look_up(handle).ok()?.class;
    // Checked again, because a slot that was freed meanwhile has a list's link in that field.
    fence(Acquire);
    table::live_slot(handle).and(class.get())
}

/// The error for a handle that names nothing alive.
#[cold]
pub fn stale(handle: Ref) -> Error {
    let text = if handle.is_null() {
        "got TN_NULL; expected a live object"
    } else if table::has_died(handle) {
        "is already destroyed; expected a live object (a missing retain, or an extra release?)"
    } else if Family::Timer.includes(handle.0) {
        "looks like a tn_timer; expected a tn_ref"
    } else if Family::Pool.includes(handle.0) {
        "looks like a tn_pool; expected a tn_ref"
    } else {
        "was never issued; expected a live object"
    };
    Error::new(Status::Stale, text).about(handle)
}
