//! A function of the host's that any thread may call or replace.

use std::marker::PhantomData;
use std::mem::transmute_copy;
use std::ptr;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

/// # Safety
/// The type must be a function pointer.
pub unsafe trait Function: Copy {}

pub struct Hook<F>(AtomicPtr<()>, PhantomData<F>);

impl<F: Function> Hook<F> {
    pub const fn empty() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()), PhantomData)
    }

    pub fn get(&self) -> Option<F> {
        let pointer = self.0.load(Acquire);
        // SAFETY: anything but null was stored by `set`.
        (!pointer.is_null()).then(|| unsafe { transmute_copy(&pointer) })
    }

    pub fn set(&self, function: F) {
        const { assert!(size_of::<F>() == size_of::<*mut ()>()) };
        // SAFETY: it is a function pointer, of the size of a data pointer.
        self.0.store(unsafe { transmute_copy(&function) }, Release);
    }
}
