//! # Pulling timers
//!
//! A host whose handlers leave by `longjmp`, as Lua's do, takes the due timers and calls them itself.

use std::ffi::c_void;

use super::boundary::{status, value};
use super::timer_start::from_action;
use super::{tn_ref, tn_selector, tn_status, tn_timer_event, tn_timer_fn};
use crate::host::sized::{self, first_released_through};
use crate::object::Ref;
use crate::timers::{self, Event};

/// A timer that `tn_timers_pull` hands out. Set `size`; the library fills in the rest.
#[repr(C)]
pub struct tn_due_timer {
    /// `sizeof(tn_due_timer)`.
    pub size: u32,
    /// What it would have sent, or 0.
    pub selector: tn_selector,
    /// What it would have called, or NULL.
    pub callback: tn_timer_fn,
    /// Its context, or the address of its payload. Either is good until the next pull.
    pub context: *mut c_void,
    /// What the callback would have got. The target is retained until the next pull.
    pub event: tn_timer_event,
}
first_released_through!(tn_due_timer, event: [u64; 5]);

/// Starts an advance to `now` whose timers you take one at a time with `tn_timers_pull`, so that no
/// frame of the library lies below your handlers. Posts are carried out here, and a posted function
/// may pull too, as a modal loop inside it does.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_begin_pull(queue: tn_ref, now: u64) -> tn_status {
    status("tn_timers_begin_pull", || timers::begin_pull(Ref(queue), now))
}

/// Hands out the next due timer, without calling it. Quiet false when none is left.
///
/// The timer counts as running until the next pull or advance, so it can be cancelled or restarted
/// as from its own callback. You may stop pulling at any point, by longjmp too: the rest stays due,
/// in order. A timer that is only ever pulled still needs a callback or a selector to start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_pull(queue: tn_ref, due: *mut tn_due_timer) -> bool {
    value("tn_timers_pull", || {
        // SAFETY: the host passes NULL or a struct of the size that it states.
        let fill = unsafe { sized::filler(due, "due") }?;
        let Some(firing) = timers::pull(Ref(queue))? else { return Ok(false) };
        let (callback, selector) = from_action(firing.action);
        let Event { queue, timer, target, deadline, missed } = firing.event;
        let event = tn_timer_event { queue: queue.0, timer, target: target.0, deadline, missed };
        fill(tn_due_timer { size: 0, selector, callback, context: firing.context, event });
        Ok(true)
    })
}
