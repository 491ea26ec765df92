//! # Timer queues
//!
//! A queue holds up to millions of timers and calls them in exact order as you move its clock.

use std::ffi::c_void;

use super::boundary::{constructor, slice, status, value, value_or, value_with_fast_path};
use super::timer::from_callback;
use super::timer::tn_timer_event;
use super::{TN_NEVER, tn_ref, tn_selector, tn_status, tn_timer, tn_timer_fn};
use crate::host::sized::{self, first_released_through};
use crate::object::Ref;
use crate::ownership::{self, CallGuard};
use crate::sys;
use crate::timers::event::Event;
use crate::timers::{self, Action, Budget, Clock, Counters, Queue, When, control};

/// The system's monotonic clock. On Linux and Apple systems it stands still during system sleep.
#[unsafe(no_mangle)]
pub extern "C" fn tn_now() -> u64 {
    sys::now()
}

/// Makes a queue, with a count of 1, whose clock starts at `now` and moves only when you advance
/// it. Its last release ends its timers and runs their cleanups.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_create(now: u64) -> tn_ref {
    constructor("tn_timers_create", || Ok(Queue::create(Clock::Hosted, now)?.0))
}

/// Makes a queue whose clock is `tn_now()`: a delay counts from the moment of the call, however
/// long ago the last advance was. Run it, or advance it with `tn_now()`; a later time moves its
/// clock ahead of the system's, which lets a test skip a wait.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_create_realtime() -> tn_ref {
    constructor("tn_timers_create_realtime", || Ok(Queue::create(Clock::Real, sys::now())?.0))
}

/// The queue's clock: the time from which a delay would count.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_now(queue: tn_ref) -> u64 {
    value("tn_timers_now", || ownership::with(Ref(queue), |queue: &mut Queue| Ok(queue.present())))
}

/// Moves the clock to `now` (never back), carries out what was posted, and calls what is due: in
/// order of deadline and, among equals, in the order in which they were started, restarted or
/// re-armed. Returns the number of timer calls.
///
/// A timer started or restarted by a timer's callback waits for the next advance; one that a posted
/// function starts may fire in this one. A repeating timer is re-armed before its call. The advance
/// retains the queue and runs to its end. From one of the queue's own callbacks it fails with
/// `TN_ERROR_BUSY`.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_advance(queue: tn_ref, now: u64) -> usize {
    const NAME: &str = "tn_timers_advance";
    #[inline(never)]
    extern "C" fn general(queue: Ref, now: u64) -> usize {
        value(NAME, || timers::advance(queue, now, Budget::UNLIMITED))
    }
    let queue = Ref(queue);
    value_with_fast_path(
        NAME,
        #[inline(always)]
        || timers::advance_idly(queue, now).then_some(0),
        || general(queue, now),
    )
}

/// Like `tn_timers_advance`, but stops after `max_calls` timer calls or `max_time` of real time,
/// and leaves the rest due, in order. 0 is no limit. Posts get at most half of the time.
///
/// A time budget may be spent on putting a large burst in order, so 0 calls does not mean that
/// nothing is left: `tn_timers_timeout_ms` gives 0 while anything is.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_advance_within(
    queue: tn_ref,
    now: u64,
    max_calls: usize,
    max_time: u64,
) -> usize {
    value("tn_timers_advance_within", || {
        timers::advance(Ref(queue), now, Budget::new(max_calls, max_time))
    })
}

/// The exact time of the next call. `TN_NEVER` if there is none, or on error.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_next_deadline(queue: tn_ref) -> u64 {
    value_or("tn_timers_next_deadline", TN_NEVER, || {
        ownership::with(Ref(queue), |queue: &mut Queue| Ok(queue.next_deadline()))
    })
}

/// The number of timers with a call pending, paused ones included.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_count(queue: tn_ref) -> usize {
    value("tn_timers_count", || ownership::with(Ref(queue), |queue: &mut Queue| Ok(queue.count())))
}

/// `tn_timer_cancel` for each of `timers`, in order and faster. Returns how many had a call
/// pending. The array must not change meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_cancel_many(
    queue: tn_ref,
    timers: *const tn_timer,
    count: usize,
) -> usize {
    value("tn_timers_cancel_many", || {
        // SAFETY: the host passes `count` timers.
        control::cancel_many(Ref(queue), unsafe { slice(timers, count, "timers") }?)
    })
}

/// `tn_timer_restart` for each of `timers`, in order and faster. Returns how many had not ended.
/// The array must not change meanwhile.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_restart_many(
    queue: tn_ref,
    timers: *const tn_timer,
    count: usize,
    delay: u64,
) -> usize {
    value("tn_timers_restart_many", || {
        // SAFETY: the host passes `count` timers.
        let timers = unsafe { slice(timers, count, "timers") }?;
        control::restart_many(Ref(queue), timers, |_| When::After(delay))
    })
}

/// Like `tn_timers_restart_many`, with a time on the queue's clock for each timer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_restart_many_at(
    queue: tn_ref,
    timers: *const tn_timer,
    count: usize,
    deadlines: *const u64,
) -> usize {
    value("tn_timers_restart_many_at", || {
        // SAFETY: the host passes `count` of each.
        let (timers, deadlines) =
            unsafe { (slice(timers, count, "timers")?, slice(deadlines, count, "deadlines")?) };
        control::restart_many(Ref(queue), timers, |position| When::At(deadlines[position]))
    })
}

/// Ends every timer of `target`, and then runs their cleanups. Returns how many had a call
/// pending. The target may be dead or dying, which gives a quiet 0.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_cancel_target(queue: tn_ref, target: tn_ref) -> usize {
    value("tn_timers_cancel_target", || control::cancel_target(Ref(queue), Ref(target)))
}

/// `tn_timer_pause` for each timer that `target` has now. Returns how many have a call pending,
/// which is a quiet 0 for a dead target.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_pause_target(queue: tn_ref, target: tn_ref) -> usize {
    value("tn_timers_pause_target", || control::set_target_paused(Ref(queue), Ref(target), true))
}

/// `tn_timer_resume` for each timer of `target`. Returns how many have a call pending.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_resume_target(queue: tn_ref, target: tn_ref) -> usize {
    value("tn_timers_resume_target", || control::set_target_paused(Ref(queue), Ref(target), false))
}

/// Seeds the offsets of `TN_TIMER_SPREAD`. The same seed and the same starts give the same
/// deadlines. A new queue's seed is 0.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_set_seed(queue: tn_ref, seed: u64) -> tn_status {
    status("tn_timers_set_seed", || {
        ownership::with(Ref(queue), |queue: &mut Queue| {
            queue.set_seed(seed);
            Ok(())
        })
    })
}

/// Makes room for `capacity` timers in all. Those with a count, a target or a cleanup still take a
/// little more when they start.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_reserve(queue: tn_ref, capacity: usize) -> tn_status {
    status("tn_timers_reserve", || {
        ownership::with(Ref(queue), |queue: &mut Queue| queue.reserve(capacity))
    })
}

/// Gives back the memory of every page of 256 timers that has no live one. It visits every timer,
/// so call it after a peak and not on each tick.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_shrink(queue: tn_ref) -> tn_status {
    status("tn_timers_shrink", || {
        ownership::with(Ref(queue), |queue: &mut Queue| {
            queue.shrink();
            Ok(())
        })
    })
}

/// A timer that `tn_timers_pull` hands out. Set `size`; the library fills in the rest.
#[repr(C)]
pub struct tn_due_timer {
    /// `sizeof(tn_due_timer)`.
    pub size: u32,
    /// What it would have sent, or 0.
    pub selector: tn_selector,
    /// What it would have called, or NULL.
    pub callback: tn_timer_fn,
    /// Its context, which is not cleaned up before the next pull.
    pub context: *mut c_void,
    /// What the callback would have got. The target is retained until the next pull.
    pub event: tn_timer_event,
}
first_released_through!(tn_due_timer, event: [u64; 5]);

/// Starts an advance to `now` whose timers you take one at a time with `tn_timers_pull`, so that no
/// frame of the library lies below your handlers. Posts are carried out here.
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
        let (callback, selector) = match firing.action {
            Action::Call(callback) => (from_callback(callback), 0),
            Action::Send(selector) => (None, selector.id),
        };
        let Event { queue, timer, target, deadline, missed } = firing.event;
        let event = tn_timer_event { queue: queue.0, timer, target: target.0, deadline, missed };
        fill(tn_due_timer { size: 0, selector, callback, context: firing.context.0, event });
        Ok(true)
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
        let queue = CallGuard::<Queue>::new(Ref(queue))?;
        let (backlog, backlog_bytes) = queue.shared().backlog();
        let mut state = queue.state();
        let Counters { fired, cancelled, missed, worst_lateness } = *state.counters();
        fill(tn_timers_stats {
            size: 0,
            backlog: backlog.try_into().unwrap_or(u32::MAX),
            live: state.count() as u64,
            fired,
            cancelled,
            missed,
            worst_lateness,
            bytes: (state.bytes() + backlog_bytes) as u64,
        });
        Ok(())
    })
}

/// Sets `fired`, `cancelled`, `missed` and `worst_lateness` back to 0.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_reset_stats(queue: tn_ref) -> tn_status {
    status("tn_timers_reset_stats", || {
        ownership::with(Ref(queue), |queue: &mut Queue| {
            *queue.counters() = Counters::default();
            Ok(())
        })
    })
}
