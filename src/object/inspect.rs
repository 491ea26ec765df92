//! Looking at every live object while other threads run, without changing any count.
//!
//! The inspector publishes the handle that it is looking at, and a thread that ends that object
//! waits before the destructors run or the host frees the memory. Each side writes its own word
//! and then reads the other's, so at least one of them sees the other.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};

use super::lookup::{self, BELOW_LISTING, LISTING_SHIFT, Object, object_in};
use crate::error::{Error, Result, Status};
use crate::slots::{Ref, Slot, table};
use crate::sync::checked::{AtomicU64, fence, global, rely_on_seq_cst, yield_now};
use crate::sync::{Mutex, MutexGuard, lock};
use crate::sys::sanitizers::Unchecked;

static TURN: Mutex<()> = Mutex::new(());

global! {
    /// The handle under inspection, or 0.
    static INSPECTED: AtomicU64 = AtomicU64::new(0);
}

thread_local! {
    static IS_INSPECTOR: Cell<bool> = const { Cell::new(false) };
}

/// The right to inspect, which one thread has at a time.
pub struct Inspector {
    _turn: MutexGuard<'static, ()>,
}

impl Inspector {
    pub fn begin() -> Result<Self> {
        if IS_INSPECTOR.replace(true) {
            return Err(Error::new(Status::Busy, "a class's hook cannot start another report"));
        }
        Ok(Self { _turn: lock(&TURN) })
    }

    /// `None` where `begin` would fail or wait.
    pub(super) fn try_begin() -> Option<Self> {
        let turn = TURN.try_lock().ok()?;
        IS_INSPECTOR.set(true);
        Some(Self { _turn: turn })
    }

    /// Runs `look` while the object's memory cannot go away. `None` if it is gone already.
    pub fn inspect<R>(&mut self, handle: Ref, look: impl FnOnce(Object) -> R) -> Option<R> {
        inspect_slot(handle, table::slot(handle)?, look)
    }
}

impl Drop for Inspector {
    fn drop(&mut self) {
        // After a panic in `look`, the object's thread would otherwise wait for ever.
        INSPECTED.store(0, Release);
        IS_INSPECTOR.set(false);
    }
}

fn inspect_slot<R>(handle: Ref, slot: &Slot, look: impl FnOnce(Object) -> R) -> Option<R> {
    // The host's TSan can see neither this protocol nor the object's publication.
    let _unchecked = Unchecked::begin();
    INSPECTED.store(handle.0, Release);
    fence(SeqCst);
    let result = slot.live_word(handle).map(|_| look(object_in(slot)));
    INSPECTED.store(0, Release);
    result
}

/// Whether an object's listers may run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    /// Nothing has happened to it since its creation, so it may still be under construction.
    Untouched,
    Allowed,
    Forbidden,
}

/// Once this has returned, no lister is running for an object that it forbids.
pub fn set_listable(handle: Ref, is_listable: bool) -> Result<()> {
    lookup::look_up_host_object(handle)?;
    let Some(slot) = table::slot(handle) else { return Ok(()) };
    let listing = if is_listable { Listing::Allowed } else { Listing::Forbidden };
    // What the host wrote comes before the permission.
    fence(Release);
    slot.set_info(slot.info() & BELOW_LISTING | (listing as u32) << LISTING_SHIFT);
    if !is_listable {
        fence(SeqCst);
        wait_for_inspector(handle);
    }
    Ok(())
}

/// For an object that is under inspection.
pub fn listing(handle: Ref) -> Listing {
    let Some(slot) = table::slot(handle) else { return Listing::Forbidden };
    // In this order, since a constructor forbids listers before it retains its object.
    let word = slot.live_word(handle);
    let is_untouched = word.is_none_or(|word| word.was_never_retained() && slot.holders() == 0);
    let said = slot.info() >> LISTING_SHIFT;
    fence(Acquire);
    match said {
        0 if is_untouched => Listing::Untouched,
        _ if said == Listing::Forbidden as u32 => Listing::Forbidden,
        _ => Listing::Allowed,
    }
}

/// For the thread that has just ended the object.
#[inline(always)]
pub(super) fn wait_for_inspector(handle: Ref) {
    #[cold]
    fn wait(handle: Ref) {
        // A hook that ends the object that it was given would wait for itself.
        while !IS_INSPECTOR.get() && INSPECTED.load(SeqCst) == handle.0 {
            yield_now();
        }
    }
    rely_on_seq_cst();
    if INSPECTED.load(SeqCst) == handle.0 {
        wait(handle);
    }
}

#[cfg(test)]
mod models {
    use loom::cell::Cell;
    use loom::sync::Arc;

    use super::*;

    #[test]
    fn an_object_is_never_destroyed_under_inspection() {
        loom::model(|| {
            let shared = Arc::new((Slot::default(), Cell::new("whole")));
            let handle = Ref::new(1, 0, 16);
            shared.0.publish(handle, 0, std::ptr::null_mut(), false);
            let theirs = shared.clone();
            let inspector =
                loom::thread::spawn(move || inspect_slot(handle, &theirs.0, |_| theirs.1.get()));
            shared.0.release(handle).unwrap();
            wait_for_inspector(handle);
            shared.1.set("destroyed");
            assert_ne!(inspector.join().unwrap(), Some("destroyed"));
        });
    }
}
