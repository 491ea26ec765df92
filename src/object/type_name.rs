//! What to call an object in a report.

use std::ffi::CStr;
use std::fmt;

use super::class::{Class, ClassId};
use super::lookup::{Object, look_up};
use crate::error::Plain;
use crate::slots::{Ref, table};

/// Cheap to take and to keep: a C++ name is demangled only when it is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeName {
    text: &'static CStr,
    from_namer: bool,
}

impl TypeName {
    pub fn of_class(class: &Class) -> Self {
        Self { text: class.name, from_namer: false }
    }

    /// For a copy of a namer's answer.
    pub fn as_from_namer(text: &'static CStr) -> Self {
        Self { text, from_namer: true }
    }

    /// Asks the class's namer.
    ///
    /// # Safety
    /// The object's destructors must not have begun, and must not begin meanwhile.
    pub unsafe fn of(object: Object) -> Self {
        let class = object.class.class();
        // SAFETY: `set_namer` was promised that it accepts the data of a live object and that its
        // answer is null or lasts.
        let named = class.namer().and_then(|namer| unsafe {
            let text = namer(object.data);
            (!text.is_null()).then(|| CStr::from_ptr(text))
        });
        named.map_or(Self::of_class(class), |text| Self { text, from_namer: true })
    }

    /// The class that a handle was issued for, live or dead, without calling the host.
    pub fn of_handle(handle: Ref) -> Option<Self> {
        let class = match look_up(handle) {
            Ok(object) => object.class,
            Err(_) if table::has_died(handle) => ClassId(handle.class_hint()?),
            Err(_) => return None,
        };
        class.get().map(Self::of_class)
    }

    fn demangled(self) -> Option<String> {
        // The demangler aborts when memory runs out, so it runs only while there is some to spare.
        std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(1 << 16).ok()?;
        cpp_demangle::Symbol::new(self.text.to_bytes()).ok()?.demangle().ok()
    }
}

impl fmt::Display for TypeName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.from_namer.then(|| self.demangled()).flatten() {
            Some(name) => Plain(name.as_bytes()).fmt(out),
            None => Plain(self.text.to_bytes()).fmt(out),
        }
    }
}
