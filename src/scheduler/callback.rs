//! The host's callbacks, and the rule that each one's cleanup runs once and never under it.

use std::ffi::c_void;

use super::slab::{Id, Slab};
use crate::error::Result;
use crate::host::{Callable, Cleanup, HostCallback};
use crate::sys::prefetch;

pub type FrameFn = unsafe extern "C" fn(context: *mut c_void, delta: f64);

/// An accepted callback. It ends in [`Cleanups::retire`].
#[derive(Clone, Copy)]
pub struct Callback {
    callable: Callable<FrameFn>,
    cleanup: Option<Id<StoredCleanup>>,
}

impl Callback {
    /// If it is retired during the call, it must have been marked in use by then.
    #[inline(always)]
    pub fn firing(self, delta: f64) -> Firing {
        Firing { callable: self.callable, delta }
    }

    pub fn prefetch(&self) {
        prefetch(self.callable.context());
    }
}

/// One call of a callback.
pub struct Firing {
    callable: Callable<FrameFn>,
    delta: f64,
}

impl Firing {
    /// Hold no borrow, and run it under `call_out`.
    #[inline(always)]
    pub fn run(self) {
        // SAFETY: promised to `HostCallback::new`; `Cleanups` holds the cleanup back until this returns.
        unsafe { self.callable.function()(self.callable.context(), self.delta) }
    }
}

struct StoredCleanup {
    call: Cleanup,
    next: Option<Id<StoredCleanup>>,
}

/// Cleanups that are to run once the borrow has ended, oldest first. They are linked in place, so removing never allocates.
#[derive(Default)]
pub struct PendingCleanups {
    first: Option<Id<StoredCleanup>>,
    last: Option<Id<StoredCleanup>>,
}

impl PendingCleanups {
    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }
}

#[derive(Default)]
pub struct Cleanups {
    slab: Slab<StoredCleanup>,
    /// That of the callback now running.
    in_use: Option<Id<StoredCleanup>>,
    /// `in_use`, if its callback has been retired.
    held_back: Option<Id<StoredCleanup>>,
}

impl Cleanups {
    pub fn reserve(&mut self) -> Result<()> {
        self.slab.reserve()
    }

    /// Follows `reserve`.
    #[inline(always)]
    pub fn accept(&mut self, callback: HostCallback<FrameFn>) -> Callback {
        let (callable, call) = (callback.callable(), callback.into_cleanup());
        let cleanup = call.is_some().then(|| self.slab.insert(StoredCleanup { call, next: None }));
        Callback { callable, cleanup }
    }

    pub fn retire(&mut self, callback: Callback, pending: &mut PendingCleanups) {
        let Some(id) = callback.cleanup else { return };
        if self.in_use == Some(id) {
            self.held_back = Some(id);
        } else if let Some(last) = pending.last.replace(id) {
            self.slab[last].next = Some(id);
        } else {
            pending.first = Some(id);
        }
    }

    /// Until `end_firing`, retiring this callback holds its cleanup back.
    #[inline(always)]
    pub fn mark_in_use(&mut self, callback: Callback) {
        self.in_use = callback.cleanup;
    }

    /// Returns the callback's cleanup if it was retired meanwhile.
    #[inline(always)]
    pub fn end_firing(&mut self) -> Option<Cleanup> {
        self.in_use = None;
        let id = self.held_back?;
        self.held_back = None;
        Some(self.slab.remove(id).call)
    }

    pub fn take_next(&mut self, pending: &mut PendingCleanups) -> Option<Cleanup> {
        let cleanup = self.slab.remove(pending.first?);
        pending.first = cleanup.next;
        Some(cleanup.call)
    }

    /// Takes every cleanup that is left.
    pub fn take_all(&mut self) -> impl Iterator<Item = Cleanup> {
        let slab = &mut self.slab;
        slab.ids().filter_map(|id| slab.get(id).is_some().then(|| slab.remove(id).call))
    }
}
