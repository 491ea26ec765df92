//! The host's callbacks, and the rule that each one's cleanup runs once and never under it.

use std::ffi::c_void;

use super::slab::{Compaction, Id, Slab};
use crate::error::Result;
use crate::host::{Callable, Cleanup, HostCallback};
use crate::object::{self, Holder, Ref};
use crate::pool;
use crate::sys::prefetch;

pub type FrameFn = unsafe extern "C" fn(context: *mut c_void, delta: f64);

/// An accepted callback. Its `cleanup` ends in [`Cleanups::retire`].
#[derive(Clone, Copy)]
pub struct Callback {
    callable: Callable<FrameFn>,
    pub cleanup: Option<CleanupId>,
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

/// What is left to do outside the borrow when something has ended.
#[must_use]
pub enum Ending {
    CleanUp(Cleanup),
    Release(Ref),
}

impl Ending {
    pub fn run(self) {
        match self {
            Self::CleanUp(cleanup) => cleanup.run(),
            Self::Release(owner) => {
                // Where schedulers retain, the last release destroys even what is still in a pool.
                if object::retain_count(owner) == 1 {
                    pool::withdraw(owner, 1);
                }
                object::release_held(owner, Holder::Timer);
            }
        }
    }
}

pub struct StoredCleanup {
    call: Ending,
    next: Option<CleanupId>,
}

pub type CleanupId = Id<StoredCleanup>;

/// Cleanups that are to run once the borrow has ended, oldest first. They are linked in place, so removing never allocates.
#[derive(Default)]
pub struct PendingCleanups {
    first: Option<CleanupId>,
    last: Option<CleanupId>,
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
    in_use: Option<CleanupId>,
    /// `in_use`, if its callback has been retired.
    held_back: Option<CleanupId>,
    /// How many are in some `PendingCleanups`.
    pending: usize,
}

impl Cleanups {
    pub fn len(&self) -> usize {
        self.slab.len()
    }

    pub fn capacity(&self) -> usize {
        self.slab.capacity()
    }

    /// Makes room for one `accept`, and for one `retain` if asked.
    #[inline(always)]
    pub fn reserve(&mut self, retains: bool) -> Result<()> {
        self.slab.reserve(1 + usize::from(retains))
    }

    #[inline(always)]
    pub fn accept(&mut self, callback: HostCallback<FrameFn>) -> Callback {
        let (callable, call) = (callback.callable(), callback.into_cleanup());
        let cleanup = call.is_some().then(|| self.store(Ending::CleanUp(call)));
        Callback { callable, cleanup }
    }

    /// Holds `owner` until the result is retired.
    pub fn retain(&mut self, owner: Ref) -> Result<CleanupId> {
        object::hold(owner, Holder::Timer)?;
        Ok(self.store(Ending::Release(owner)))
    }

    #[inline(always)]
    fn store(&mut self, call: Ending) -> CleanupId {
        self.slab.insert(StoredCleanup { call, next: None })
    }

    pub fn retire(&mut self, cleanup: Option<CleanupId>, pending: &mut PendingCleanups) {
        let Some(id) = cleanup else { return };
        if self.in_use == Some(id) {
            self.held_back = Some(id);
            return;
        }
        self.pending += 1;
        match pending.last.replace(id) {
            Some(last) => self.slab[last].next = Some(id),
            None => pending.first = Some(id),
        }
    }

    /// `None` while a cleanup is running whose caller has more ids, or without memory.
    pub fn plan_compaction(&self) -> Option<Compaction<StoredCleanup>> {
        let is_idle = self.pending == 0 && self.in_use.is_none();
        is_idle.then(|| self.slab.plan_compaction().ok())?
    }

    pub fn compact(&mut self, plan: &mut Compaction<StoredCleanup>) {
        self.slab.compact(plan);
    }

    /// Until `end_firing`, retiring this callback holds its cleanup back.
    #[inline(always)]
    pub fn mark_in_use(&mut self, callback: Callback) {
        self.in_use = callback.cleanup;
    }

    /// Returns the callback's cleanup if it was retired meanwhile.
    #[inline(always)]
    pub fn end_firing(&mut self) -> Option<Ending> {
        self.in_use = None;
        let id = self.held_back?;
        self.held_back = None;
        Some(self.slab.remove(id).call)
    }

    pub fn take_next(&mut self, pending: &mut PendingCleanups) -> Option<Ending> {
        let cleanup = self.slab.remove(pending.first?);
        pending.first = cleanup.next;
        self.pending -= 1;
        Some(cleanup.call)
    }

    /// Takes every cleanup that is left.
    pub fn take_all(&mut self) -> impl Iterator<Item = Ending> {
        let slab = &mut self.slab;
        slab.ids().filter_map(|id| {
            slab.get(id)?;
            Some(slab.remove(id).call)
        })
    }
}
