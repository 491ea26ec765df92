//! # Diagnostics
//!
//! Tracking records who made, retained and released an object, so that an error about it can say
//! where the mistake was.

use std::ffi::{c_char, c_void};

use super::boundary::{required, status, string, value_or};
use super::{tn_class, tn_status, tn_visitor};
use crate::diagnostics::{self, quarantine};
use crate::host::Context;
use crate::object::{self, ClassId};

/// Calls `visit(context, ref)` once for each reference that an object owns, and not for its weak
/// ones. `TN_NULL` and stale handles are skipped. It runs on the thread that asked for a report,
/// while the object cannot be destroyed, and must not block or change any count.
pub type tn_lister =
    Option<unsafe extern "C" fn(data: *mut c_void, visit: tn_visitor, context: *mut c_void)>;

/// Frees a block that was given to `tn_quarantine`, on any thread.
pub type tn_deallocator =
    Option<unsafe extern "C" fn(memory: *mut c_void, size: usize, alignment: usize)>;

/// Chooses the objects whose creations, retains, releases and autoreleases are recorded with their
/// call stacks. Errors and reports about them then tell that history, after their deaths too.
///
/// `classes` reads like `TENURE_TRACK`, which it overrides: "1" for all, or names with commas
/// between them. A name selects a class with its subclasses, or a type that a namer gives, whose
/// namespace may be left out. It applies to live objects too, from now on. "0" turns tracking off
/// and frees the histories and the quarantine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_track(classes: *const c_char) -> tn_status {
    // SAFETY: the host passes a C string, which is not kept.
    status("tn_track", || diagnostics::track(unsafe { string(classes, "classes") }?.to_bytes()))
}

/// Lets `tn_report_cycles` and `tn_report_graph` see what the objects of a class hold. As with
/// destructors, each class lists its own fields, and the listers of its ancestors run too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_class_set_lister(cls: tn_class, lister: tn_lister) -> tn_status {
    status("tn_class_set_lister", || {
        // SAFETY: `tn_lister` states what `set_lister` needs.
        unsafe { ClassId(cls).of_host()?.set_lister(required(lister, "lister")?) };
        Ok(())
    })
}

/// For wrappers whose users keep raw pointers: offers the memory of a dead object, so that a call
/// through a dangling pointer still finds the stale handle in it. Quiet false, as always while
/// tracking is off, means that you free it yourself.
///
/// After true the memory stays untouched until 65,536 later blocks or 64 MiB push it out, or
/// tracking is turned off. Then `deallocate` gets these three arguments. Memory that is in
/// quarantine already is `TN_ERROR_STALE`, and the result is true so that it is not freed twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_quarantine(
    memory: *mut c_void,
    size: usize,
    alignment: usize,
    deallocate: tn_deallocator,
) -> bool {
    #[inline(never)]
    extern "C" fn general(
        memory: *mut c_void,
        size: usize,
        alignment: usize,
        deallocate: tn_deallocator,
    ) -> bool {
        value_or("tn_quarantine", false, || {
            let deallocate = required(deallocate, "deallocate")?;
            let block = quarantine::Block { memory: Context(memory), size, alignment, deallocate };
            // SAFETY: the host gives the block and its deallocator to be used together.
            let taken = !memory.is_null()
                && unsafe { quarantine::keep(block) }.unwrap_or_else(|error| {
                    object::report(error);
                    true
                });
            Ok(taken)
        })
    }
    (quarantine::is_open() || deallocate.is_none()) && general(memory, size, alignment, deallocate)
}
