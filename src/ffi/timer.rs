//! # Timers
//!
//! A timer calls you once or repeatedly. Give it a target, and it ends when that object dies.

use std::ffi::c_void;

use super::boundary::{required, store, value, value_with_fast_path};
use super::{TN_NULL, tn_destructor, tn_ref, tn_selector, tn_timer};
use crate::dispatch::Selector;
use crate::error::{Error, Result};
use crate::host::Context;
use crate::host::sized::{self, first_released_through};
use crate::object::Ref;
use crate::timers::event::{Callback, Event};
use crate::timers::{Action, Spec, When, control, quick};

/// What a timer's callback gets. It is the library's, lasts for the call and may grow at the end.
#[repr(C)]
pub struct tn_timer_event {
    /// The queue that is advancing.
    pub queue: tn_ref,
    /// The timer that is due.
    pub timer: tn_timer,
    /// Its target, retained during the call, or `TN_NULL`.
    pub target: tn_ref,
    /// When this call was due.
    pub deadline: u64,
    /// Later periods that were also due and get no call of their own.
    pub missed: u64,
}

/// A timer's callback.
pub type tn_timer_fn =
    Option<unsafe extern "C" fn(context: *mut c_void, event: *const tn_timer_event)>;

/// `delay` is a time on the queue's clock.
pub const TN_TIMER_ABSOLUTE: u32 = 1;
/// The timer keeps its target alive.
pub const TN_TIMER_RETAIN_TARGET: u32 = 2;
/// A call for each late period. Beyond 1,000 periods behind, the first call reports the excess as
/// `missed`.
pub const TN_TIMER_CATCH_UP: u32 = 4;
/// Puts off the first call by a share of `interval`, so that timers started together are spread
/// evenly over it. See `tn_timers_set_seed`.
pub const TN_TIMER_SPREAD: u32 = 8;

/// Describes a timer. Zero means the default. Settings for repeats are ignored without an
/// `interval`, and `TN_TIMER_RETAIN_TARGET` without a `target`.
#[repr(C)]
pub struct tn_timer_spec {
    /// `sizeof(tn_timer_spec)`.
    pub size: u32,
    /// `TN_TIMER_*` flags.
    pub flags: u32,
    /// From the queue's clock to the first call.
    pub delay: u64,
    /// From one deadline to the next. 0: one call only.
    pub interval: u64,
    /// Calls in all, missed periods not counted. 0: no limit.
    pub count: u64,
    /// Weak: once it is dead the timer never fires, and it is gone by the end of the next advance.
    /// It is retained during the callback.
    pub target: tn_ref,
    /// What to call.
    pub callback: tn_timer_fn,
    /// Passed to `callback` and `cleanup`.
    pub context: *mut c_void,
    /// Gets `context` once, as soon as the timer has ended in any way and its callback is not
    /// running.
    pub cleanup: tn_destructor,
}
first_released_through!(tn_timer_spec, cleanup: tn_destructor);

#[inline(always)]
fn to_callback(callback: tn_timer_fn) -> Option<Callback> {
    const { assert!(size_of::<Event>() == size_of::<tn_timer_event>()) };
    // SAFETY: the types differ only in the name of the event, which has the same layout.
    unsafe { std::mem::transmute::<tn_timer_fn, Option<Callback>>(callback) }
}

pub(super) fn from_callback(callback: Callback) -> tn_timer_fn {
    // SAFETY: as in `to_callback`.
    unsafe { std::mem::transmute::<Option<Callback>, tn_timer_fn>(Some(callback)) }
}

/// # Safety
/// `spec` must be null or point to a spec of the size that it states.
#[inline(always)]
pub(super) unsafe fn read_spec(
    spec: *const tn_timer_spec,
    selector: Option<tn_selector>,
) -> Result<Spec> {
    const KNOWN: u32 =
        TN_TIMER_ABSOLUTE | TN_TIMER_RETAIN_TARGET | TN_TIMER_CATCH_UP | TN_TIMER_SPREAD;
    // SAFETY: the caller's promise.
    let spec = unsafe { sized::read(spec, "spec") }?;
    if spec.flags & !KNOWN != 0 {
        let text = "`spec->flags` has the unknown bits {x}; expected TN_TIMER_* flags";
        return Err(Error::invalid(text).value((spec.flags & !KNOWN).into()));
    }
    let action = match selector {
        None => Action::Call(required(to_callback(spec.callback), "spec->callback")?),
        Some(_) if spec.callback.is_some() || spec.target == TN_NULL => {
            return Err(Error::invalid("expected a spec with a target and no callback"));
        }
        Some(selector) => Action::Send(Selector::checked(selector)?),
    };
    Ok(Spec {
        first_call: match spec.flags & TN_TIMER_ABSOLUTE {
            0 => When::After(spec.delay),
            _ => When::At(spec.delay),
        },
        spreads: spec.flags & TN_TIMER_SPREAD != 0,
        interval: spec.interval,
        count: spec.count,
        catches_up: spec.flags & TN_TIMER_CATCH_UP != 0,
        target: Ref(spec.target),
        retains_target: spec.flags & TN_TIMER_RETAIN_TARGET != 0 && spec.target != TN_NULL,
        action,
        context: Context(spec.context),
        cleanup: spec.cleanup,
    })
}

/// Starts a timer that calls `callback` once, `delay` after the queue's clock.
///
/// A queue never issues a timer's value twice. Another queue's timer counts as ended, barring a
/// chance of about one in ten billion.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timer_after(
    queue: tn_ref,
    delay: u64,
    callback: tn_timer_fn,
    context: *mut c_void,
) -> tn_timer {
    const NAME: &str = "tn_timer_after";
    #[inline(never)]
    extern "C" fn general(queue: Ref, delay: u64, call: Option<Callback>, context: Context) -> u64 {
        value(NAME, || {
            control::start(queue, &Spec::once(delay, required(call, "callback")?, context))
        })
    }
    let (queue, callback, context) = (Ref(queue), to_callback(callback), Context(context));
    value_with_fast_path(
        NAME,
        #[inline(always)]
        || quick::start_quickly(queue, delay, 0, callback?, context),
        || general(queue, delay, callback, context),
    )
}

/// Starts the timer that `spec` describes. After a failure the context is still yours, and the
/// cleanup is not called.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timer_start(queue: tn_ref, spec: *const tn_timer_spec) -> tn_timer {
    const NAME: &str = "tn_timer_start";
    #[inline(never)]
    unsafe extern "C" fn general(queue: Ref, spec: *const tn_timer_spec) -> tn_timer {
        // SAFETY: the host passes NULL or a spec of the size that it states.
        value(NAME, || control::start(queue, &unsafe { read_spec(spec, None) }?))
    }
    #[inline(always)]
    unsafe fn quickly(queue: Ref, spec: *const tn_timer_spec) -> Option<tn_timer> {
        // SAFETY: as above; the whole spec is read only once its size is known to be ours.
        let spec = unsafe {
            let size = *spec.cast::<u32>().as_ref()?;
            (size as usize == size_of::<tn_timer_spec>()).then(|| &*spec)?
        };
        let is_plain = u64::from(spec.flags) | spec.count | spec.target == 0;
        let callback = to_callback(spec.callback).filter(|_| is_plain && spec.cleanup.is_none())?;
        let context = Context(spec.context);
        quick::start_quickly(queue, spec.delay, spec.interval, callback, context)
    }
    // SAFETY: as above.
    unsafe {
        value_with_fast_path(
            NAME,
            #[inline(always)]
            || quickly(Ref(queue), spec),
            || general(Ref(queue), spec),
        )
    }
}

/// Like `tn_timer_start`, for a timer that sends `selector` to `spec->target`, with
/// `spec->context` as the argument. `spec->callback` must be NULL. The method is looked up at each
/// call; a missing one is reported then, and the timer goes on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timer_start_send(
    queue: tn_ref,
    spec: *const tn_timer_spec,
    selector: tn_selector,
) -> tn_timer {
    // SAFETY: the host passes NULL or a spec of the size that it states.
    value("tn_timer_start_send", || {
        control::start(Ref(queue), &unsafe { read_spec(spec, Some(selector)) }?)
    })
}

/// Ends a timer. True if a call was pending, even one already due in this advance, a paused one or
/// one at `TN_NEVER`; it will not happen. Quiet false otherwise.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timer_cancel(queue: tn_ref, timer: tn_timer) -> bool {
    const NAME: &str = "tn_timer_cancel";
    #[inline(never)]
    extern "C" fn general(queue: Ref, timer: tn_timer) -> bool {
        value(NAME, || {
            Ok(quick::cancel_quickly(queue, timer).is_some() || control::cancel(queue, timer)?)
        })
    }
    let queue = Ref(queue);
    value_with_fast_path(
        NAME,
        #[inline(always)]
        || quick::cancel_cheaply(queue, timer).map(|()| true),
        || general(queue, timer),
    )
}

/// Moves the next call to `delay` from the queue's clock. From a timer's own last call it earns
/// one more. A paused timer stays paused, with `delay` remaining. Quiet false if it has ended.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timer_restart(queue: tn_ref, timer: tn_timer, delay: u64) -> bool {
    const NAME: &str = "tn_timer_restart";
    #[inline(never)]
    extern "C" fn general(queue: Ref, timer: tn_timer, delay: u64) -> bool {
        value(NAME, || restart(queue, timer, When::After(delay)))
    }
    let queue = Ref(queue);
    value_with_fast_path(
        NAME,
        #[inline(always)]
        || quick::restart_cheaply(queue, timer, delay).map(|()| true),
        || general(queue, timer, delay),
    )
}

/// Like `tn_timer_restart`, with a time on the queue's clock.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timer_restart_at(queue: tn_ref, timer: tn_timer, deadline: u64) -> bool {
    value("tn_timer_restart_at", || restart(Ref(queue), timer, When::At(deadline)))
}

#[inline(always)]
fn restart(queue: Ref, timer: tn_timer, when: When) -> Result<bool> {
    Ok(quick::restart_quickly(queue, timer, when).is_some()
        || control::restart(queue, timer, when)?)
}

/// True if a call is pending, with the time until then in `*remaining`, which may be NULL: 0 if it
/// is due, `TN_NEVER` if it never will be. Quiet false otherwise.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_timer_remaining(
    queue: tn_ref,
    timer: tn_timer,
    remaining: *mut u64,
) -> bool {
    value("tn_timer_remaining", || {
        let time = control::remaining(Ref(queue), timer)?;
        // SAFETY: the host passes NULL or a place for the result.
        Ok(time.map(|time| unsafe { store(remaining, time) }).is_some())
    })
}

/// Freezes the timer's remaining time. Pauses do not nest. Quiet false if no call is pending.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timer_pause(queue: tn_ref, timer: tn_timer) -> bool {
    value("tn_timer_pause", || control::set_timer_paused(Ref(queue), timer, true))
}

/// Restarts a paused timer with the time that it had left, and leaves any other alone. Quiet false
/// if no call is pending.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timer_resume(queue: tn_ref, timer: tn_timer) -> bool {
    value("tn_timer_resume", || control::set_timer_paused(Ref(queue), timer, false))
}

/// Whether the timer is paused. Quiet false if it has ended.
#[unsafe(no_mangle)]
pub extern "C" fn tn_timer_is_paused(queue: tn_ref, timer: tn_timer) -> bool {
    value("tn_timer_is_paused", || control::is_paused(Ref(queue), timer))
}
