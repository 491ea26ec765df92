//! A method: one of the host's functions, with its context.

use std::ffi::c_void;

use super::interned::Keyed;
use crate::host::Context;
use crate::object::Ref;

pub type MethodFn = unsafe extern "C" fn(*mut c_void, u64, *mut c_void, *mut c_void) -> i64;

pub struct Method {
    pub function: MethodFn,
    pub context: Context,
}

impl Keyed for Method {
    type Key<'a> = (usize, Context);

    fn key<'a>(&self) -> Self::Key<'a> {
        (self.function as usize, self.context)
    }
}

impl Method {
    /// # Safety
    /// `data` must be that of the live object `handle`, whose class has this method, and
    /// `argument` what the host gave for it. Hold no lock and no borrow.
    #[inline(always)]
    pub unsafe fn call(&self, handle: Ref, data: *mut c_void, argument: Context) -> i64 {
        // SAFETY: the caller's promise.
        unsafe { (self.function)(self.context.0, handle.0, data, argument.0) }
    }
}
