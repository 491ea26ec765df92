//! # Methods
//!
//! A selector names an operation, and a class has or inherits a method for it. A send calls the
//! object's own override.

use std::ffi::{c_char, c_void};

use super::boundary::{leaf_status, leaf_value, required, status, store, string, value};
use super::{TN_NULL, tn_class, tn_ref, tn_selector, tn_status};
use crate::dispatch::{Method, Selector};
use crate::host::Context;
use crate::object::{self, ClassId, Ref};

/// A method. `context` is the one given with it, `data` the object's, `argument` the sender's.
pub type tn_method = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        object: tn_ref,
        data: *mut c_void,
        argument: *mut c_void,
    ) -> i64,
>;

/// The selector for `name`, which is copied. Equal names give equal selectors. This takes a lock,
/// so look a selector up once and keep it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_selector_named(name: *const c_char) -> tn_selector {
    // SAFETY: the host passes a C string.
    value("tn_selector_named", || Ok(Selector::named(unsafe { string(name, "name") }?)?.id))
}

/// The selector's name, which lasts as long as the process.
#[unsafe(no_mangle)]
pub extern "C" fn tn_selector_name(selector: tn_selector) -> *const c_char {
    value("tn_selector_name", || Ok(Selector::checked(selector)?.name.as_ptr()))
}

/// Defines or replaces a method, at any time and from any thread. Every later call sees it, in
/// subclasses that do not override it too. Another thread may still be inside the old method.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_class_set_method(
    cls: tn_class,
    selector: tn_selector,
    method: tn_method,
    context: *mut c_void,
) -> tn_status {
    status("tn_class_set_method", || {
        let (class, selector) = (ClassId(cls).of_host()?, Selector::checked(selector)?);
        let method = Method { function: required(method, "method")?, context: Context(context) };
        // SAFETY: the host gives the method for this class.
        unsafe { selector.define(class, method) }
    })
}

/// The method as of now, inherited or not, with its context in `*context`, which may be NULL.
/// Quiet NULL if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_class_method(
    cls: tn_class,
    selector: tn_selector,
    context: *mut *mut c_void,
) -> tn_method {
    value("tn_class_method", || {
        let method = Selector::checked(selector)?.method(ClassId(cls).checked()?.id);
        // SAFETY: the host passes NULL or a place for the result.
        unsafe { store(context, method.map_or(Context::NULL, |method| method.context).0) };
        Ok(method.map(|method| method.function))
    })
}

/// Whether the object has a method for `selector`. Quiet false for `TN_NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn tn_object_responds_to(object: tn_ref, selector: tn_selector) -> bool {
    leaf_value("tn_object_responds_to", || {
        let selector = Selector::checked(selector)?;
        Ok(object != TN_NULL && selector.method(object::look_up(Ref(object))?.class).is_some())
    })
}

/// Calls the object's own method for `selector`, and retains nothing. `result` may be NULL.
/// Sending to `TN_NULL` is a quiet `TN_OK` with a result of 0. The message of
/// `TN_ERROR_NO_METHOD` names the class and the selector.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_send(
    object: tn_ref,
    selector: tn_selector,
    argument: *mut c_void,
    result: *mut i64,
) -> tn_status {
    // SAFETY: the host passes what its method expects, and NULL or a place for the result.
    leaf_status("tn_send", || unsafe {
        let answer = match object {
            TN_NULL => 0,
            _ => Selector::checked(selector)?.send(Ref(object), Context(argument))?,
        };
        store(result, answer);
        Ok(())
    })
}

/// Like `tn_send`, with the method of the parent of `cls`. Pass the class whose method is running,
/// which the object must be a kind of.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_send_super(
    object: tn_ref,
    cls: tn_class,
    selector: tn_selector,
    argument: *mut c_void,
    result: *mut i64,
) -> tn_status {
    // SAFETY: as in `tn_send`.
    leaf_status("tn_send_super", || unsafe {
        let (class, selector) = (ClassId(cls).checked()?, Selector::checked(selector)?);
        let answer = match object {
            TN_NULL => 0,
            _ => selector.send_super(Ref(object), class, Context(argument))?,
        };
        store(result, answer);
        Ok(())
    })
}
