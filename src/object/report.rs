//! Turns an error into its line: the function, the class and handle, and what was expected.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::inspect::Inspector;
use super::type_name::TypeName;
use super::{lookup, observer};
use crate::error::{Error, Line, Status, Text, running_call};
use crate::host::error_handler;
use crate::slots::Ref;

/// Sets the last error and calls the handler, in the name of the running C function. Hold no lock
/// and no borrow.
#[cold]
pub fn report(error: Error) {
    let handle = Ref(error.subject);
    let name = name_of(handle);
    send(Some(error.status), handle, name, error.text, format_args!("{error}"));
}

/// Like `report`, for a subject whose name was taken while it lived and for a text of any shape.
#[cold]
pub fn report_text(status: Status, handle: Ref, name: Option<TypeName>, text: fmt::Arguments<'_>) {
    send(Some(status), handle, name, status, text);
}

/// Like `report`, for what is legal but probably a mistake. It sets no error and never aborts.
#[cold]
pub fn warn(handle: Ref, text: &'static str) {
    send(None, handle, name_of(handle), text, format_args!("{text}"));
}

/// The subject may be another thread's to destroy, so its namer is asked under inspection.
pub fn name_of(handle: Ref) -> Option<TypeName> {
    let has_namer = lookup::class_of(handle).is_some_and(|class| class.namer().is_some());
    // SAFETY: the object cannot be destroyed while it is inspected.
    let named = || Inspector::try_begin()?.inspect(handle, |live| unsafe { TypeName::of(live) });
    let known = has_namer.then(named).flatten().or_else(|| observer::last_name(handle));
    known.or_else(|| TypeName::of_handle(handle))
}

/// Errors with the same function, `fault` and name count as repeats. A warning has no status.
fn send(
    status: Option<Status>,
    handle: Ref,
    name: Option<TypeName>,
    fault: impl Hash,
    text: fmt::Arguments<'_>,
) {
    let (function, value) = (running_call(), handle.0);
    let line = match name {
        _ if handle.is_null() => Line::new(format_args!("{function}: {text}")),
        Some(name) => Line::new(format_args!("{function}: {name} {value:#x} {text}")),
        None => Line::new(format_args!("{function}: handle {value:#x} {text}")),
    };
    let explain = || observer::explain(handle, line.as_c_str().to_str().ok()?);
    let explained = (status != Some(Status::NoMemory)).then(explain).flatten();
    let kind = BuildHasherDefault::<DefaultHasher>::new().hash_one((function, fault, name));
    let message = explained.as_ref().map_or(line.as_c_str(), Text::as_c_str);
    match status {
        Some(status) => error_handler::deliver(status, kind, message),
        None => error_handler::warn(kind, message),
    }
}
