//! # Classes
//!
//! A class gives its objects a name for reports and a destructor. Make one for each kind of object,
//! once, before its first object.

use std::ffi::{c_char, c_void};

use super::boundary::{constructor, required, status, string, value};
use super::{tn_class, tn_destructor, tn_status};
use crate::dispatch;
use crate::object::ClassId;

/// Gives the real type of a live object, from its data: a mangled C++ name, such as
/// `typeid(*object).name()`, or a plain one. The string must last as long as the process.
/// NULL stands for the class's own name. It may run on any thread, and must not block or call
/// the library.
pub type tn_namer = Option<unsafe extern "C" fn(data: *mut c_void) -> *const c_char>;

/// Makes a class, which lives as long as the process. `name` is copied and need not be unique;
/// `parent` and `destroy` may be 0. An object's destructors run from its own class up to the root.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_class_create(
    name: *const c_char,
    parent: tn_class,
    destroy: tn_destructor,
) -> tn_class {
    constructor("tn_class_create", || {
        // SAFETY: the host passes a C string, which is copied.
        Ok(dispatch::create_class(unsafe { string(name, "name") }?, ClassId(parent), destroy)?.0)
    })
}

/// The class's name, which lasts as long as the process.
#[unsafe(no_mangle)]
pub extern "C" fn tn_class_name(cls: tn_class) -> *const c_char {
    value("tn_class_name", || Ok(ClassId(cls).checked()?.name.as_ptr()))
}

/// The class's parent. Quiet 0 for a root class.
#[unsafe(no_mangle)]
pub extern "C" fn tn_class_parent(cls: tn_class) -> tn_class {
    value("tn_class_parent", || Ok(ClassId(cls).checked()?.parent.map_or(0, |parent| parent.id.0)))
}

/// Lets reports show each object's real type, where one class stands for many, as a C++ base class
/// does. Subclasses inherit the namer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_class_set_namer(cls: tn_class, namer: tn_namer) -> tn_status {
    status("tn_class_set_namer", || {
        // SAFETY: `tn_namer` states what `set_namer` needs.
        unsafe { ClassId(cls).of_host()?.set_namer(required(namer, "namer")?) };
        Ok(())
    })
}

/// Says that the program keeps a pointer to the data of each object of this class that it owns, as
/// it does with a C++ base class. LeakSanitizer then reports one that nothing points at and that no
/// pool, container or timer holds. It reports no other objects, since it cannot follow a handle.
/// Call it before the first object. Subclasses inherit it.
#[unsafe(no_mangle)]
pub extern "C" fn tn_class_set_held_by_pointer(cls: tn_class) -> tn_status {
    status("tn_class_set_held_by_pointer", || {
        ClassId(cls).of_host().map(|class| class.set_held_by_pointer())
    })
}
