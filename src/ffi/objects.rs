//! # Objects
//!
//! An object is a count and a pointer to your data. It starts at 1, each owner retains it and later
//! releases it, and the last release destroys it.

use std::ffi::c_void;

use super::boundary::{leaf_value, run, run_status, status, value};
use super::{TN_NULL, tn_class, tn_ref, tn_status};
use crate::object::{self, Allocate, ClassId, Ref, Release, Retain, TryRetain, Wrap};
use crate::ownership;

/// Makes an object with a count of 1 around memory that stays yours. `data` may be anything; it is
/// passed to the class's destructors and methods.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_object_wrap(cls: tn_class, data: *mut c_void) -> tn_ref {
    // SAFETY: the host pairs the data with its own class.
    run("tn_object_wrap", unsafe { Wrap::new(ClassId(cls), data) }).0
}

/// Makes an object with a count of 1 and `size` bytes of data, which are zeroed, 16-aligned, and
/// freed after the object's destructors.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_object_alloc(cls: tn_class, size: usize) -> tn_ref {
    // SAFETY: the host pairs the size with its own class.
    run("tn_object_alloc", unsafe { Allocate::new(ClassId(cls), size) }).0
}

/// The data of an object of one of your classes. The pointer is good while the object lives.
#[unsafe(no_mangle)]
pub extern "C" fn tn_object_data(object: tn_ref) -> *mut c_void {
    leaf_value("tn_object_data", || Ok(object::look_up_host_object(Ref(object))?.data))
}

/// The class of any live thing. Containers, queues and schedulers have classes of the library's,
/// which can be named and compared but not extended.
#[unsafe(no_mangle)]
pub extern "C" fn tn_object_class(object: tn_ref) -> tn_class {
    leaf_value("tn_object_class", || Ok(object::look_up(Ref(object))?.class.0))
}

/// Whether the object's class is `cls` or lies below it. Quiet false for `TN_NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn tn_object_is_kind_of(object: tn_ref, cls: tn_class) -> bool {
    value("tn_object_is_kind_of", || {
        let ancestor = ClassId(cls).checked()?.id;
        Ok(object != TN_NULL && object::look_up(Ref(object))?.class.class().is_kind_of(ancestor))
    })
}

/// Says that you have destroyed the object yourself (`delete`, a stack object). It ends at any
/// count, and no destructor runs. Pools and passes skip it from then on; in an array it keeps its
/// index, as a stale handle, until it is removed.
///
/// Call it before freeing the memory, and never while another thread may use the object. Quiet
/// `TN_OK` for a dying or dead handle and for `TN_NULL`. Only for objects of your own classes.
#[unsafe(no_mangle)]
pub extern "C" fn tn_object_forget(object: tn_ref) -> tn_status {
    status("tn_object_forget", || object::forget(Ref(object)))
}

/// Adds a reference and returns `ref`. `TN_NULL` is a quiet no-op. Past a count of 33,554,431 it
/// fails with `TN_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub extern "C" fn tn_retain(r#ref: tn_ref) -> tn_ref {
    run("tn_retain", Retain(Ref(r#ref))).0
}

/// Gives up a reference. `TN_NULL` is a quiet no-op.
///
/// The last release destroys at once, on the calling thread, and the handle is already stale
/// inside the destructors. Past 128 nested destructions the deeper ones wait, and all are done
/// before the outermost release returns, so a chain of any length is freed in bounded stack.
///
/// A release that would destroy something which a pool, a container or a retaining timer still
/// holds is refused with `TN_ERROR_OVER_RELEASE`. The object lives until that holder lets go.
#[unsafe(no_mangle)]
pub extern "C" fn tn_release(r#ref: tn_ref) -> tn_status {
    run_status("tn_release", Release(Ref(r#ref)))
}

/// Retains through a weak reference, even while another thread makes the last release. Quiet
/// `TN_NULL` if the object is gone.
#[unsafe(no_mangle)]
pub extern "C" fn tn_try_retain(r#ref: tn_ref) -> tn_ref {
    if run("tn_try_retain", TryRetain(Ref(r#ref))) { r#ref } else { TN_NULL }
}

/// Whether the handle names something alive. Quiet.
#[unsafe(no_mangle)]
pub extern "C" fn tn_is_alive(r#ref: tn_ref) -> bool {
    object::is_alive(Ref(r#ref))
}

/// The exact count. Quiet 0 if the object is gone.
#[unsafe(no_mangle)]
pub extern "C" fn tn_retain_count(r#ref: tn_ref) -> u32 {
    object::retain_count(Ref(r#ref))
}

/// How many things with a `tn_ref` are alive. Exact while no other thread is making or destroying
/// any.
#[unsafe(no_mangle)]
pub extern "C" fn tn_live_count() -> usize {
    object::live_count()
}

/// Gives up the calling thread's ownership of a container, queue or scheduler; the next thread to
/// use it becomes the owner. The same happens when the owner ends. During a pass or an advance it
/// fails with `TN_ERROR_BUSY`. In the child of a fork, the parent's other threads count as ended.
/// Called inside a domain, it takes a thing out of that domain in the same way.
#[unsafe(no_mangle)]
pub extern "C" fn tn_disown(r#ref: tn_ref) -> tn_status {
    status("tn_disown", || ownership::disown(Ref(r#ref)))
}

/// From any thread: whether the caller may use a container, queue or scheduler. Like any use, it
/// makes the caller the owner if there is none. Quiet false if another thread is, or a domain that
/// the caller is not inside. A post can still reach it then.
#[unsafe(no_mangle)]
pub extern "C" fn tn_try_claim(r#ref: tn_ref) -> bool {
    leaf_value("tn_try_claim", || ownership::try_claim(Ref(r#ref)))
}
