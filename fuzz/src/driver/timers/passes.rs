//! Advancing a queue, pulling from it and running it, and the timers' callbacks.

use std::ffi::c_void;
use std::rc::Rc;

use tenure::ffi::*;

use super::queue::{Advance, State, Turn};
use super::{of, payloads, pick, stats};
use crate::driver::calls::{self, BUSY, Faults, INVALID, NONE};
use crate::driver::duties::Duty;
use crate::driver::objects::{self, Kind};
use crate::driver::{self, input, model, pools};

/// Follows the clock and the mailbox of each queue that is opening a pass or stepping.
pub fn catch_up() {
    for (&handle, queue) in model().queues.iter_mut().filter(|(handle, _)| tn_is_alive(**handle)) {
        if let Some((origin, _)) = queue.opening {
            let backlog = stats(handle).backlog as usize;
            (backlog..queue.letters.len()).for_each(|_| queue.deliver_letter(origin));
        }
        let Some(latest) = queue.stepping_to.or(queue.opening.map(|opening| opening.1)) else {
            continue;
        };
        let now = tn_timers_now(handle);
        assert!((queue.now..=latest).contains(&now), "the clock went to {now}");
        if queue.stepping_to.is_some() && now > queue.now {
            queue.step_to(now);
        }
        queue.now = now;
    }
}

/// Returns the timer's index, its deadline and the periods that it missed.
fn begin_call(duty: &Duty, target: tn_ref) -> (usize, (u64, u64)) {
    assert_eq!(target, duty.subject);
    let mut queue = of(duty.holder);
    let index = queue.index_of(duty);
    (index, queue.begin_call(index))
}

fn finish_call(duty: &Duty, index: usize) {
    assert!(!of(duty.holder).advances.is_empty());
    duty.run();
    if duty.subject != TN_NULL {
        objects::assert_kept(duty.subject);
    }
    of(duty.holder).end_call(index);
}

pub unsafe extern "C" fn on_timer(context: *mut c_void, event: *const tn_timer_event) {
    driver::catch_up();
    let (duty, event) = (Duty::of(context), ffi!(&*event));
    let (index, timing) = begin_call(&duty, event.target);
    assert_eq!((event.deadline, event.missed), timing);
    assert_eq!(event.queue, duty.holder);
    of(duty.holder).name(index, event.timer);
    finish_call(&duty, index);
}

pub fn on_send(target: tn_ref, context: *mut c_void) {
    let duty = Duty::of(context);
    finish_call(&duty, begin_call(&duty, target).0);
}

/// `None` inside the queue's wake-up callback, which must not advance it.
fn faults_if(queue: tn_ref, is_busy: impl Fn(&[Advance]) -> bool) -> Option<Faults> {
    match objects::faults(queue, Kind::Queue) {
        NONE if is_busy(&of(queue).advances) => Some(BUSY),
        NONE if of(queue).wakeups_running > 0 => None,
        faults => Some(faults),
    }
}

fn pass_faults(queue: tn_ref) -> Option<Faults> {
    faults_if(queue, |advances| !advances.is_empty())
}

fn pull_faults(queue: tn_ref) -> Option<Faults> {
    faults_if(queue, |advances| advances.iter().any(|&advance| advance != Advance::InPost))
}

/// Runs the body of a posted function, which may pull if `tn_timers_begin_pull` is delivering it.
pub fn inside_post(queue: tn_ref, body: impl FnOnce()) {
    if of(queue).advances.pop_if(|advance| *advance == Advance::BeginPull).is_none() {
        return body();
    }
    let opening = of(queue).opening;
    of(queue).advances.push(Advance::InPost);
    // A pull with no beginning of its own gets only what was scheduled before the posts.
    of(queue).set_turns(Turn::May);
    body();
    // No callback tells when the outer call ends a timer that is left pulled.
    while of(queue).pulled.is_some() {
        driver::without_reentry(|| pull_from(queue));
    }
    let mut state = of(queue);
    state.advances.pop();
    state.advances.push(Advance::BeginPull);
    state.set_turns(Turn::Must);
    state.opening = opening.map(|(origin, latest)| (origin, latest.max(state.now)));
}

/// Mostly a little ahead of the queue's clock, or at its next deadline.
fn pick_time(queue: tn_ref) -> u64 {
    let model = model();
    let Some(queue) = model.queues.get(&queue) else { return 0 };
    match input::below(8) {
        7 => queue.now.saturating_sub(input::duration()),
        6 if queue.next_deadline() != TN_NEVER => queue.next_deadline(),
        5 => queue.now.saturating_add(input::duration()),
        _ => queue.now.saturating_add(input::duration() % (1 << 20)),
    }
}

/// Runs `call` with the queue marked as advancing. The timer that was last pulled stops running.
fn advancing<T>(queue: tn_ref, advance: Advance, call: impl FnOnce() -> T) -> T {
    let pulled = of(queue).pulled.take();
    pulled.inspect(|&index| of(queue).end_call(index));
    of(queue).advances.push(advance);
    let result = call();
    catch_up();
    let mut queue = of(queue);
    queue.advances.pop();
    (queue.opening, queue.stepping_to) = (None, None);
    result
}

/// Runs a call that opens a pass at `now`, or at the system's time.
fn opening<T>(queue: tn_ref, advance: Advance, now: Option<u64>, call: impl FnOnce() -> T) -> T {
    let (before, latest) = (of(queue).now, now.unwrap_or(TN_NEVER));
    let mut state = of(queue);
    (state.opening, state.wake_time) = (Some((before, latest.max(before))), TN_NEVER);
    state.set_turns(Turn::Must);
    drop(state);
    let result = advancing(queue, advance, call);
    let state = of(queue);
    assert!(!tn_is_alive(queue) || now.is_none() || state.now >= latest.max(before));
    assert!(state.taken_post.is_none(), "a post was not called");
    result
}

fn orphans(queue: tn_ref) -> Vec<Rc<Duty>> {
    let queue = of(queue);
    let started = queue.timers.iter().filter(|timer| timer.state != State::Posted);
    started.map(|timer| timer.duty.clone()).filter(|duty| duty.is_orphaned()).collect()
}

fn assert_nothing_owed(queue: tn_ref) {
    let state = of(queue);
    assert!(!tn_is_alive(queue) || state.first_owed().is_none(), "{:?}", state.first_owed());
}

/// `call` makes a whole pass, and says whether it had no reason to stop early.
fn whole_pass(queue: tn_ref, now: Option<u64>, call: impl FnOnce() -> bool) {
    let orphans = orphans(queue);
    if opening(queue, Advance::Other, now, call) {
        assert_nothing_owed(queue);
    }
    orphans.iter().for_each(|duty| duty.end());
}

fn advance_by(max_calls: usize, max_time: u64, call: impl FnOnce(tn_ref, u64) -> usize) {
    let queue = pick().0;
    let now = pick_time(queue);
    match pass_faults(queue) {
        Some(NONE) => whole_pass(queue, Some(now), || {
            let calls = calls::value(NONE, || call(queue, now)).unwrap();
            assert!(max_calls == 0 || calls <= max_calls);
            max_time == 0 && (max_calls == 0 || calls < max_calls)
        }),
        Some(faults) => _ = calls::value(faults, || call(queue, now)),
        None => {}
    }
}

pub fn advance() {
    advance_by(0, 0, |queue, now| tn_timers_advance(queue, now));
}

pub fn advance_within() {
    // One nanosecond has always run out by the first look at the clock.
    let (calls, time) = (input::below(4), input::choose(&[0, 0, 1]));
    advance_by(calls, time, |queue, now| tn_timers_advance_within(queue, now, calls, time));
}

/// Always with a budget, since each period of a repeating timer gets a call.
pub fn advance_stepwise() {
    let (queue, max_calls) = (pick().0, input::choose(&[40, 40, 1, 3]));
    let end = pick_time(queue);
    let Some(faults) = pass_faults(queue) else { return };
    let call = || calls::value(faults, || tn_timers_advance_stepwise(queue, end, max_calls, 0));
    if faults != NONE {
        call();
        return;
    }
    let (before, mut calls) = (of(queue).now, 0);
    of(queue).stepping_to = Some(end.max(before));
    whole_pass(queue, Some(before), || {
        calls = call().unwrap();
        calls < max_calls
    });
    assert!(calls == max_calls || !tn_is_alive(queue) || of(queue).now == end.max(before));
    assert!(calls <= max_calls);
}

pub fn run() {
    let (queue, mode) = (pick().0, input::below(5) as u32);
    let Some(faults) = pass_faults(queue) else { return };
    let faults = faults | INVALID.when(mode > TN_RUN_NO_WAIT);
    let call = || calls::status(faults, || tn_timers_run(queue, mode));
    if faults != NONE {
        call();
    } else if of(queue).now > tn_now() {
        // An earlier clock would jump to the system's, and the input could not be replayed.
        let run = || whole_pass(queue, None, || pools::unwinding(pools::depth(), call));
        if mode == TN_RUN_NO_WAIT {
            return run();
        }
        // A post from a callback would earn a second pass.
        calls::status(NONE, || tn_timers_stop(queue));
        driver::without_reentry(run);
    }
}

pub fn begin_pull() {
    begin_pull_from(pick().0);
}

pub fn begin_pull_from(queue: tn_ref) {
    let now = pick_time(queue);
    let Some(faults) = pull_faults(queue) else { return };
    let call = || calls::status(faults, || tn_timers_begin_pull(queue, now));
    _ = if faults == NONE { opening(queue, Advance::BeginPull, Some(now), call) } else { call() };
}

pub fn pull() {
    pull_from(pick().0);
}

pub fn pull_from(queue: tn_ref) {
    let Some(faults) = pull_faults(queue) else { return };
    let size = size_of::<tn_due_timer>() as u32;
    let mut due = tn_due_timer { size, ..ffi!(std::mem::zeroed()) };
    let mut call = || calls::value(faults, || ffi!(tn_timers_pull(queue, &raw mut due)));
    if faults != NONE {
        call();
    } else if advancing(queue, Advance::Other, call) == Some(true) {
        let has_payload = payloads::is_callback(due.callback);
        let duty =
            Duty::of(if has_payload { payloads::note_call(due.context) } else { due.context });
        let (index, timing) = begin_call(&duty, due.event.target);
        assert_eq!((due.event.deadline, due.event.missed), timing);
        assert_eq!(queue, duty.holder);
        of(queue).name(index, due.event.timer);
        assert!(tn_is_alive(queue) && due.callback.is_some() == (due.selector == 0));
        duty.is_pulled.set(true);
        of(queue).pulled = Some(index);
    } else {
        assert_nothing_owed(queue);
    }
}
