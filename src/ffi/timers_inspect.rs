//! # Looking inside a queue
//!
//! A queue can describe its timers, so that you need no table of your own to show them, save them
//! or move them to another queue.

use std::ffi::c_void;

use super::boundary::{required, status, value};
use super::timer::named;
use super::timer_start::from_action;
use super::{
    TN_TIMER_CATCH_UP, TN_TIMER_PAYLOAD_SIZE, TN_TIMER_RETAIN_TARGET, tn_ref, tn_selector,
    tn_status, tn_timer, tn_timer_fn,
};
use crate::host::sized::{self, first_released_through};
use crate::object::Ref;
use crate::timers::inspect::{self, Description, Stats};
use crate::timers::{self, Counters};

/// A timer that has a call pending. Set `size`; the library fills in the rest.
#[repr(C)]
pub struct tn_timer_info {
    /// `sizeof(tn_timer_info)`.
    pub size: u32,
    /// Those of `TN_TIMER_RETAIN_TARGET` and `TN_TIMER_CATCH_UP` that it was started with.
    pub flags: u32,
    /// Its handle.
    pub timer: tn_timer,
    /// When its next call is due, which may have passed. `TN_NEVER` while it is paused.
    pub deadline: u64,
    /// The time until then, as `tn_timer_remaining` gives it.
    pub remaining: u64,
    /// 0 if the next call is the last.
    pub interval: u64,
    /// The calls that are left, the next one included. 0: no limit.
    pub count: u64,
    /// Its target, or `TN_NULL`.
    pub target: tn_ref,
    /// A copy of its payload, filled up with zeroes.
    pub payload: [u8; TN_TIMER_PAYLOAD_SIZE],
    /// NULL if it has a payload.
    pub context: *mut c_void,
    /// NULL if it sends a selector.
    pub callback: tn_timer_fn,
    /// 0 if it has a callback.
    pub selector: tn_selector,
    /// Whether it is paused.
    pub is_paused: bool,
    /// Whether it has a payload in place of a context.
    pub has_payload: bool,
}
first_released_through!(tn_timer_info, has_payload: bool);

impl From<Description> for tn_timer_info {
    fn from(timer: Description) -> Self {
        let (callback, selector) = from_action(timer.action);
        let mut payload = [0; _];
        payload.copy_from_slice(
            timer.payload.unwrap_or_default().map(u64::to_ne_bytes).as_flattened(),
        );
        Self {
            size: size_of::<Self>() as u32,
            flags: (u32::from(timer.retains_target) * TN_TIMER_RETAIN_TARGET)
                | (u32::from(timer.catches_up) * TN_TIMER_CATCH_UP),
            timer: timer.timer,
            deadline: timer.deadline,
            remaining: timer.remaining,
            interval: timer.interval,
            count: timer.calls_left,
            target: timer.target.0,
            payload,
            context: timer.context,
            callback,
            selector,
            is_paused: timer.is_paused,
            has_payload: timer.payload.is_some(),
        }
    }
}

/// Gets each timer of a listing. `info` lasts for the call. Returning false stops the listing.
pub type tn_timer_visitor =
    Option<unsafe extern "C" fn(context: *mut c_void, info: *const tn_timer_info) -> bool>;

/// Describes a timer, fully enough to start one like it elsewhere. Quiet false, with `info` left
/// alone, if no call is pending.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timer_get_info(
    queue: tn_ref,
    timer: tn_timer,
    info: *mut tn_timer_info,
) -> bool {
    value("tn_timer_get_info", || {
        // SAFETY: the host passes NULL or a struct of the size that it states.
        let fill = unsafe { sized::filler(info, "info") }?;
        Ok(inspect::describe(named(queue, timer))?.map(|found| fill(found.into())).is_some())
    })
}

/// Visits the timers of `target`, or all of the queue's for `TN_NULL`, in the order in which they
/// would be called, and then the paused ones. The list is made first, so `visit` may do anything to
/// the queue: timers that it ends are skipped, and those that it starts are left out, like those
/// that are still in the post.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_for_each(
    queue: tn_ref,
    target: tn_ref,
    visit: tn_timer_visitor,
    context: *mut c_void,
) -> tn_status {
    status("tn_timers_for_each", || {
        let visit = required(visit, "visit")?;
        // SAFETY: the host gives the two to be used together.
        inspect::for_each(Ref(queue), Ref(target), |timer| unsafe { visit(context, &timer.into()) })
    })
}

/// A queue's counters. Set `size`; the library fills in the rest.
#[repr(C)]
pub struct tn_timers_stats {
    /// `sizeof(tn_timers_stats)`.
    pub size: u32,
    /// Posts that are waiting.
    pub backlog: u32,
    /// Timers with a call pending.
    pub live: u64,
    /// Calls made, and timers pulled.
    pub fired: u64,
    /// Timers that a cancel or their target's death ended with a call pending.
    pub cancelled: u64,
    /// The sum of the events' `missed`.
    pub missed: u64,
    /// The longest time from a deadline to the clock of the advance that called it.
    pub worst_lateness: u64,
    /// The memory that the queue holds.
    pub bytes: u64,
}
first_released_through!(tn_timers_stats, bytes: u64);

/// Reads the queue's counters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_get_stats(
    queue: tn_ref,
    stats: *mut tn_timers_stats,
) -> tn_status {
    status("tn_timers_get_stats", || {
        // SAFETY: the host passes NULL or a struct of the size that it states.
        let fill = unsafe { sized::filler(stats, "stats") }?;
        let Stats { backlog, live, counters, bytes } = inspect::stats(Ref(queue))?;
        let Counters { fired, cancelled, missed, worst_lateness } = counters;
        fill(tn_timers_stats {
            size: 0,
            backlog: backlog.try_into().unwrap_or(u32::MAX),
            live: live as u64,
            fired,
            cancelled,
            missed,
            worst_lateness,
            bytes: bytes as u64,
        });
        Ok(())
    })
}

/// Sets `fired`, `cancelled`, `missed` and `worst_lateness` back to 0.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_reset_stats(queue: tn_ref) -> tn_status {
    status("tn_timers_reset_stats", || {
        timers::with(Ref(queue), |queue| {
            queue.counters = Counters::default();
            Ok(())
        })
    })
}
