//! Work that is posted to a queue, and the callback that wakes its host.

use std::ffi::c_void;

use tenure::ffi::*;

use super::control::{is_of_another_kind, pick_timer};
use super::queue::{Advance, Letter};
use super::{of, passes, pick};
use crate::driver::calls::{self, Faults, INVALID, LIMIT, NONE, WRONG_KIND};
use crate::driver::duties::Duty;
use crate::driver::{catch_up, input, without_reentry};

pub fn pick_recipient() -> (tn_ref, Faults) {
    let (queue, faults) = pick();
    let is_full = faults == NONE && {
        let queue = of(queue);
        queue.letters.len() >= queue.backlog_limit
    };
    (queue, faults | LIMIT.when(is_full))
}

unsafe extern "C" fn on_post(context: *mut c_void) {
    carry_out(context, |_| {});
}

unsafe extern "C" fn on_modal_post(context: *mut c_void) {
    carry_out(context, |queue| {
        passes::begin_pull_from(queue);
        (0..input::below(3)).for_each(|_| passes::pull_from(queue));
    });
}

fn carry_out(context: *mut c_void, first: impl FnOnce(tn_ref)) {
    catch_up();
    let duty = Duty::of(context);
    let taken = of(duty.holder).taken_post.take();
    assert_eq!(taken.map(|taken| taken.index), Some(duty.index), "a post is out of order");
    passes::inside_post(duty.holder, || {
        first(duty.holder);
        duty.run();
    });
    duty.end();
}

pub fn post() {
    post_to(pick_recipient(), (!input::one_in(32)).then_some(on_post));
}

/// Random steps would seldom pull from the very queue that is delivering them.
pub fn post_into_modal_loop() {
    let (queue, faults) = pick_recipient();
    post_to((queue, faults), Some(on_modal_post));
    if input::one_in(2) {
        passes::begin_pull_from(queue);
    }
}

fn post_to((queue, faults): (tn_ref, Faults), function: tn_post_fn) {
    let faults = faults | INVALID.when(function.is_none());
    let duty = Duty::any((faults == NONE).then_some(queue));
    let call = || ffi!(tn_timers_post(queue, function, duty.context(), duty.cleanup()));
    calls::change(faults, || of(queue).letters.push_back(Letter::Post(duty.clone())), call);
}

pub fn post_cancel() {
    let (queue, faults) = pick_recipient();
    let timer = pick_timer(queue);
    let faults = faults | WRONG_KIND.when(is_of_another_kind(timer));
    let post = || of(queue).letters.push_back(Letter::Cancel(timer));
    calls::change(faults, post, || tn_timers_post_cancel(queue, timer));
}

pub fn discard() {
    let (queue, faults) = pick();
    if faults == NONE
        && (of(queue).opening.is_some() || of(queue).advances.contains(&Advance::InPost))
    {
        // The model tells how far a delivery has come by the length of the backlog.
        return;
    }
    let call = || tn_timers_discard_posts(queue);
    // The model is ahead of the library until the call ends.
    without_reentry(|| calls::predicted(faults, || of(queue).discard_letters(), call));
}

pub fn set_backlog_limit() {
    let ((queue, faults), limit) = (pick(), input::choose(&[0, 0, 1, 3, 9]));
    let set = || of(queue).backlog_limit = if limit == 0 { usize::MAX } else { limit };
    calls::change(faults, set, || tn_timers_set_backlog_limit(queue, limit));
}

unsafe extern "C" fn on_wakeup(context: *mut c_void, deadline: u64) {
    catch_up();
    let duty = Duty::of(context);
    assert!(!duty.is_over(), "a replaced wake-up callback was called");
    let mut queue = of(duty.holder);
    // "At once" stands until the next advance.
    if queue.wake_time != 0 {
        queue.wake_time = deadline;
    }
    queue.wakeups_running += 1;
    drop(queue);
    duty.run();
    of(duty.holder).wakeups_running -= 1;
}

pub fn set_wakeup() {
    let (queue, faults) = pick();
    let duty = (!input::one_in(4)).then(|| Duty::any((faults == NONE).then_some(queue)));
    let replace = || {
        let mut queue = of(queue);
        std::mem::replace(&mut queue.wakeup, duty.clone()).inspect(|old| old.end());
        queue.wake_time = TN_NEVER;
    };
    calls::change(faults, replace, || match &duty {
        Some(duty) => {
            ffi!(tn_timers_set_wakeup(queue, Some(on_wakeup), duty.context(), duty.cleanup()))
        }
        None => ffi!(tn_timers_set_wakeup(queue, None, std::ptr::null_mut(), None)),
    });
}
