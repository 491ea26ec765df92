//! The host's functions, paired with their contexts.

use std::ffi::c_void;

use super::call_out;

pub type HostFn = unsafe extern "C" fn(context: *mut c_void);

/// A pointer that the library stores and hands back, and never reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Context(pub *mut c_void);

// SAFETY: the pointer is never dereferenced; the header says on which thread it comes back.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Context {
    pub const NULL: Self = Self(std::ptr::null_mut());
}

/// A function of type `F`, its context, and the cleanup that ends the context's life.
///
/// Dropping one runs nothing, which is how a call that fails leaves the context with the host.
pub struct HostCallback<F> {
    callable: Callable<F>,
    cleanup: Option<HostFn>,
}

impl<F: Copy> HostCallback<F> {
    /// # Safety
    /// `function` must accept `context` any number of times, and `cleanup` once after that.
    #[inline(always)]
    pub unsafe fn new(function: F, context: *mut c_void, cleanup: Option<HostFn>) -> Self {
        Self { callable: Callable { function, context: Context(context) }, cleanup }
    }

    #[inline(always)]
    pub fn callable(&self) -> Callable<F> {
        self.callable
    }

    #[inline(always)]
    pub fn has_cleanup(&self) -> bool {
        self.cleanup.is_some()
    }

    /// For a store that packs the parts. It must see to it that the cleanup runs once.
    #[inline(always)]
    pub fn into_parts(self) -> (Callable<F>, Option<HostFn>) {
        (self.callable, self.cleanup)
    }

    #[inline(always)]
    pub fn into_cleanup(self) -> Cleanup {
        Cleanup { function: self.cleanup, context: self.callable.context }
    }
}

impl HostCallback<HostFn> {
    pub fn call(&self) {
        // SAFETY: promised to `new`. The cleanup has not run, since that takes `self`.
        call_out(|| unsafe { (self.callable.function)(self.callable.context.0) });
    }
}

/// A callback without its cleanup. It can be copied out of a borrow and called afterwards, for as
/// long as the cleanup is held back.
#[derive(Clone, Copy)]
pub struct Callable<F> {
    function: F,
    context: Context,
}

impl<F: Copy> Callable<F> {
    #[inline(always)]
    pub fn function(self) -> F {
        self.function
    }

    #[inline(always)]
    pub fn context(self) -> *mut c_void {
        self.context.0
    }
}

/// The cleanup that a context is still due, if it has one.
#[must_use]
pub struct Cleanup {
    function: Option<HostFn>,
    context: Context,
}

impl Cleanup {
    pub const NONE: Self = Self { function: None, context: Context::NULL };

    pub fn is_some(&self) -> bool {
        self.function.is_some()
    }

    #[inline]
    pub fn run(self) {
        if let Some(function) = self.function {
            // SAFETY: promised to `HostCallback::new`, and `self` is gone after this.
            call_out(|| unsafe { function(self.context.0) });
        }
    }
}
