//! Tells the host's sanitizers what they cannot see of objects.
//!
//! Under a sanitizer every object is marked as tracked. Its events then take the general path and
//! come here, so the fast paths need no test of their own. Its block also goes straight back to
//! `free`, where ASan sees it.
//!
//! LSan follows pointers, and a handle is none. So the table of slots is kept out of its sight, and
//! an *anchor* points at each object that the program may be keeping alive with only a handle.

use std::ptr;

use super::lookup::class_of;
use crate::slots::{Ref, table};
use crate::sync::{Mutex, lock};
use crate::sys::sanitizers;

/// After any change to an object's count or holders, its birth and its death included.
pub(super) fn note_change(handle: Ref, count: u32) {
    if count == 0 {
        note_acquire(handle);
    }
    if sanitizers::checks_leaks() {
        refresh_anchor(handle.index());
    }
}

/// Tells TSan of a release and then makes it. Under a sanitizer, another copy of `release` runs, so
/// that the usual one need not save its registers around the hook.
#[inline(always)]
pub(super) fn before_release<R>(handle: Ref, release: impl FnOnce(Ref) -> R) -> R {
    #[cold]
    #[inline(never)]
    fn tell<R>(handle: Ref, release: impl FnOnce(Ref) -> R) -> R {
        table::slot(handle).inspect(|&slot| sanitizers::release(ptr::from_ref(slot).addr()));
        release(handle)
    }
    if sanitizers::is_present() { tell(handle, release) } else { release(handle) }
}

/// The calling thread now comes after every earlier release of the object.
#[cold]
pub(super) fn note_acquire(handle: Ref) {
    table::slot(handle).inspect(|&slot| sanitizers::acquire(ptr::from_ref(slot).addr()));
}

/// It looks at the slot as it is now, so the last of several racing threads leaves the truth.
fn refresh_anchor(index: u32) {
    static TURN: Mutex<()> = Mutex::new(());
    let Some(slot) = table::slot(Ref(index.into())) else { return };
    let _turn = lock(&TURN);
    let class = slot.occupant(index).and_then(class_of);
    let is_anchored = class.is_some_and(|class| slot.holders() > 0 || !class.is_held_by_pointer());
    table::set_anchor(index, if is_anchored { slot.data() } else { ptr::null_mut() });
}
