//! # Real time, and other threads
//!
//! A queue can run a loop of its own, or tell yours when to advance it. Other threads reach it by
//! posting.

use std::ffi::{c_int, c_void};

use super::boundary::{required, status, value, value_or};
use super::timer_start::read_spec;
use super::{tn_destructor, tn_post_fn, tn_ref, tn_status, tn_timer, tn_timer_spec};
use crate::error::Error;
use crate::host::HostCallback;
use crate::object::Ref;
use crate::timers::{self, RunMode};

/// Runs until no timer has a call pending and nothing is posted.
pub const TN_RUN_UNTIL_EMPTY: u32 = 0;
/// Runs until `tn_timers_stop`, and waits for posts while the queue is empty.
pub const TN_RUN_UNTIL_STOPPED: u32 = 1;
/// Waits until something is due or posted and makes one pass. An empty queue returns at once.
pub const TN_RUN_ONCE: u32 = 2;
/// Makes one pass without waiting.
pub const TN_RUN_NO_WAIT: u32 = 3;

/// Drives a queue by `tn_now()` on the calling thread, sleeping until the next deadline or post.
/// `mode` is one of `TN_RUN_*`. Each pass has an autorelease pool of its own. A signal neither ends
/// the loop nor makes a timer early. A queue from `tn_timers_create` has its clock moved to
/// `tn_now()` too, with a warning if that jumps past timers that were started by a delay.
///
/// If the queue is in a domain, call this from inside. The thread is out of that domain between
/// passes, and it notices what others do to the queue meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_run(queue: tn_ref, mode: u32) -> tn_status {
    status("tn_timers_run", || {
        let mode = match mode {
            TN_RUN_UNTIL_EMPTY => RunMode::UntilEmpty,
            TN_RUN_UNTIL_STOPPED => RunMode::UntilStopped,
            TN_RUN_ONCE => RunMode::Once,
            TN_RUN_NO_WAIT => RunMode::NoWait,
            _ => return Err(Error::invalid("`mode` is {}; expected TN_RUN_*").value(mode.into())),
        };
        timers::run(Ref(queue), mode)
    })
}

/// Makes `tn_timers_run` return once it has finished its pass and carried out what was posted
/// before this call. If none is running, the next one does. Safe from any thread, but not from a
/// signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_stop(queue: tn_ref) -> tn_status {
    status("tn_timers_stop", || timers::stop(Ref(queue)))
}

/// A descriptor that is readable when a timer is due or work was posted, for a queue whose clock
/// is `tn_now()`. Poll it, and advance the queue when it is readable; never read or close it.
/// Cancelling a timer or moving it later may leave one needless wake-up.
///
/// It is made on the first call, closed on exec and closed with the queue. Returns -1 on error:
/// `TN_ERROR_SYSTEM` where there is no such descriptor, as on Windows. A forked child gets one of its
/// own and never disturbs its parent's. It must call this again and register the result with its
/// own epoll or kqueue.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_fd(queue: tn_ref) -> c_int {
    value_or("tn_timers_fd", -1, || timers::descriptor(Ref(queue)))
}

/// The timeout for `poll`: milliseconds from `now` to the next deadline, rounded up. 0 if something
/// is due or posted, -1 if nothing ever will be due. Its work is bounded: where finding the exact
/// deadline would mean sorting thousands of timers, it gives a shorter time. 0 on error.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_timeout_ms(queue: tn_ref, now: u64) -> c_int {
    value("tn_timers_timeout_ms", || timers::timeout_ms(Ref(queue), now))
}

/// Asks the host to advance the queue no later than `deadline`, and not from inside this call.
///
/// A deadline of 0 means at once. It may come from any thread that posts, and stands until the next
/// advance whatever follows it. Any other comes from the queue's owner and replaces the one before;
/// `TN_NEVER` says that no advance is needed.
pub type tn_wakeup_fn = Option<unsafe extern "C" fn(context: *mut c_void, deadline: u64)>;

/// For hosts with no descriptors. `wakeup` is called now, after each advance, when a timer is
/// started ahead of the last deadline given, and when work is posted to an empty backlog. NULL,
/// with no cleanup, removes it. `cleanup`, which may be NULL, gets `context` once the callback has
/// been replaced, or the queue has ended, and no thread is inside it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_set_wakeup(
    queue: tn_ref,
    wakeup: tn_wakeup_fn,
    context: *mut c_void,
    cleanup: tn_destructor,
) -> tn_status {
    status("tn_timers_set_wakeup", || {
        if cleanup.is_some() {
            required(wakeup, "wakeup")?;
        }
        // SAFETY: the host gives these to be used together.
        let wakeup = wakeup.map(|wakeup| unsafe { HostCallback::new(wakeup, context, cleanup) });
        timers::set_wakeup(Ref(queue), wakeup)
    })
}

/// Has the queue's owner call `function` at the start of its next advance. Safe from any thread;
/// all kinds of post keep each sender's order.
///
/// `cleanup`, which may be NULL, gets `context` once: after the call, or when the queue ends first.
/// A dead queue refuses with `TN_ERROR_STALE` and a full one with `TN_ERROR_LIMIT`, and then the
/// context is still yours. A post that races with the last release may be the one to end the
/// queue, whose cleanups then run on the posting thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_post(
    queue: tn_ref,
    function: tn_post_fn,
    context: *mut c_void,
    cleanup: tn_destructor,
) -> tn_status {
    status("tn_timers_post", || {
        // SAFETY: the host gives these to be used together.
        let post = unsafe { HostCallback::new(required(function, "function")?, context, cleanup) };
        timers::post(Ref(queue), post)
    })
}

/// `tn_timer_start` from any thread, as a post. The handle can be used at once, like any other. On
/// a real-time queue the delay counts from this call, and otherwise from the queue's last advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timers_post_start(
    queue: tn_ref,
    spec: *const tn_timer_spec,
) -> tn_timer {
    value("tn_timers_post_start", || {
        // SAFETY: the host passes NULL or a spec of the size that it states.
        timers::post_start(Ref(queue), unsafe { read_spec(spec, None) }?)
    })
}

/// `tn_timer_cancel` from any thread, as a post. The timer may still fire until the post is carried
/// out; its cleanup tells you that it has ended.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_post_cancel(queue: tn_ref, timer: tn_timer) -> tn_status {
    status("tn_timers_post_cancel", || timers::post_cancel(Ref(queue), timer))
}

/// On the owner's thread: drops the functions and starts that wait, runs their cleanups, and
/// returns how many there were. Posted cancels are carried out.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_discard_posts(queue: tn_ref) -> usize {
    value("tn_timers_discard_posts", || timers::discard_posts(Ref(queue)))
}

/// Sets how many posts may wait. 0 restores the default, 65,536. Those already waiting stay.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timers_set_backlog_limit(queue: tn_ref, limit: usize) -> tn_status {
    status("tn_timers_set_backlog_limit", || timers::set_backlog_limit(Ref(queue), limit))
}
