//! # Diagnostics
//!
//! Tracking records who made, retained and released an object, so that an error about it can say
//! where the mistake was.

use std::ffi::{c_char, c_void};

use super::boundary::{leaf_status, required, status, string};
use super::{tn_class, tn_ref, tn_status, tn_visitor};
use crate::diagnostics;
use crate::object::{ClassId, Ref, inspect};

/// Calls `visit(context, ref)` once for each reference that an object owns, and not for its weak
/// ones. `TN_NULL` and stale handles are skipped. It runs on the thread that asked for a report,
/// while the object cannot be destroyed, and must not block or change any count.
///
/// A new object may still be under construction. While other threads make objects, its listers
/// therefore wait until it has been retained, autoreleased or listed as another's. Against any
/// other change or `tn_object_forget` by another thread, use `tn_object_set_listable` or a lock.
pub type tn_lister =
    Option<unsafe extern "C" fn(data: *mut c_void, visit: tn_visitor, context: *mut c_void)>;

/// Chooses the objects whose creations, retains, releases and autoreleases are recorded with their
/// call stacks. Errors and reports about them then tell that history, after their deaths too.
///
/// `classes` reads like `TENURE_TRACK`, which it overrides: "1" for all, or names with commas
/// between them. A name selects a class with its subclasses, or a type that a namer gives, whose
/// namespace may be left out. "game::*" selects the types in that namespace. It applies to live
/// objects too, from now on. "0" turns tracking off and frees the histories and the zombies.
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

/// Says whether reports may run the object's listers. Turn it off while you build or change an
/// object that another thread may report on: the call waits for a lister that is running. Turning
/// it on also says that the object is fully built. Only for objects of your own classes.
#[unsafe(no_mangle)]
pub extern "C" fn tn_object_set_listable(object: tn_ref, listable: bool) -> tn_status {
    leaf_status("tn_object_set_listable", || inspect::set_listable(Ref(object), listable))
}
