//! Starting, cancelling, moving and pausing timers, on the queue's own thread.
//!
//! Each operation finishes its change to the queue, and only then runs cleanups or tells a
//! listener.

use super::queue::Queue;
use super::targets::Ring;
use super::task::{Remains, Spec, When};
use super::{remote, wake};
use crate::error::{Error, Result, Status};
use crate::object::{self, Ref};
use crate::ownership::{self, CallGuard};
use crate::pool;
use crate::wheel::NEVER;

/// How many timers ahead a batch asks for memory.
const BATCH_LEAD: usize = 16;

impl Queue {
    /// Says whether a call was pending. A timer whose target has died is ended all the same.
    pub(super) fn cancel(&mut self, index: u32) -> (bool, Remains) {
        if self.running.is_last_call_of(index) {
            return (false, Remains::NONE);
        }
        self.counters.cancelled += 1;
        (!self.has_dead_target(index), self.end(index))
    }
}

/// Runs a change that gives its result and the earliest deadline that it set, or `NEVER`.
#[inline(always)]
fn change<R>(queue: Ref, work: impl FnOnce(&mut Queue) -> Result<(R, u64)>) -> Result<R> {
    let (result, moves_wake) = ownership::with(queue, |state: &mut Queue| {
        work(state).map(|(result, deadline)| (result, state.bring_wake_forward(deadline)))
    })?;
    if let Some(deadline) = moves_wake {
        wake::tell_listener(queue, deadline);
    }
    Ok(result)
}

/// Runs `work` on a timer that has not ended. One that is still in the post is started first.
#[inline(always)]
fn with_timer<R>(
    queue: Ref,
    timer: u64,
    mut work: impl FnMut(&mut Queue, u32) -> (R, u64),
) -> Result<Option<R>> {
    let mut attempt = || {
        change(queue, |state| {
            let found = state.find(timer).map(|index| work(state, index));
            Ok(found.map_or((None, NEVER), |(result, deadline)| (Some(result), deadline)))
        })
    };
    if let Some(result) = attempt()? {
        return Ok(Some(result));
    }
    refuse_other_kinds(timer)?;
    if remote::start_early(queue, timer)? { attempt() } else { Ok(None) }
}

/// Any other value that names no timer counts as one that has ended.
pub(super) fn refuse_other_kinds(timer: u64) -> Result<()> {
    let text = if object::is_alive(Ref(timer)) {
        "is a tn_ref; expected a tn_timer"
    } else if pool::is_open(timer) {
        "is a tn_pool; expected a tn_timer"
    } else {
        return Ok(());
    };
    Err(Error::new(Status::WrongKind, text).about(timer))
}

#[inline]
pub fn start(queue: Ref, spec: &Spec) -> Result<u64> {
    change(queue, |state| state.start(spec, None))
}

pub fn cancel(queue: Ref, timer: u64) -> Result<bool> {
    let cancelled = with_timer(queue, timer, |state, index| (state.cancel(index), NEVER))?;
    let (was_pending, remains) = cancelled.unwrap_or((false, Remains::NONE));
    remains.settle();
    Ok(was_pending)
}

pub fn restart(queue: Ref, timer: u64, when: When) -> Result<bool> {
    let restarted = with_timer(queue, timer, |state, index| {
        if state.has_dead_target(index) {
            (false, NEVER)
        } else {
            (true, state.restart(index, when))
        }
    });
    Ok(restarted? == Some(true))
}

/// `None` if no call is pending.
pub fn remaining(queue: Ref, timer: u64) -> Result<Option<u64>> {
    let ask = |state: &mut Queue, index| state.is_pending(index).then(|| state.remaining(index));
    Ok(with_timer(queue, timer, |state, index| (ask(state, index), NEVER))?.flatten())
}

pub fn is_paused(queue: Ref, timer: u64) -> Result<bool> {
    let ask = |state: &mut Queue, index| (state.is_pending(index) && state.is_paused(index), NEVER);
    Ok(with_timer(queue, timer, ask)? == Some(true))
}

/// Says whether the timer has a call pending, and gives the deadline that a resume set.
fn set_paused(state: &mut Queue, index: u32, paused: bool) -> (bool, u64) {
    if !state.is_pending(index) {
        return (false, NEVER);
    }
    match (state.is_paused(index), paused) {
        (true, false) => return (true, state.resume(index)),
        (false, true) => state.pause(index),
        _ => {}
    }
    (true, NEVER)
}

pub fn set_timer_paused(queue: Ref, timer: u64, paused: bool) -> Result<bool> {
    let work = |state: &mut Queue, index| set_paused(state, index, paused);
    Ok(with_timer(queue, timer, work)? == Some(true))
}

/// Returns how many of the target's timers have a call pending.
pub fn set_target_paused(queue: Ref, target: Ref, paused: bool) -> Result<usize> {
    change(queue, |state| {
        let ring = state.targets.ring(checked_target(target)?);
        let (mut count, mut earliest, mut next) = (0, NEVER, ring);
        while let Some(index) = next {
            let (is_pending, deadline) = set_paused(state, index, paused);
            (count, earliest) = (count + usize::from(is_pending), earliest.min(deadline));
            next = state.targets.after(ring, index);
        }
        Ok((count, earliest))
    })
}

/// A dead target is fine, since destructors cancel their object's timers.
fn checked_target(target: Ref) -> Result<Ref> {
    let was_issued = object::is_alive(target) || object::has_died(target);
    if was_issued { Ok(target) } else { Err(object::stale(target)) }
}

pub fn cancel_target(queue: Ref, target: Ref) -> Result<usize> {
    let queue = CallGuard::<Queue>::new(queue)?;
    let was_alive = object::is_alive(checked_target(target)?);
    let ring = queue.state().targets.detach(target);
    let ended = end_ring(&queue, ring);
    Ok(if was_alive { ended } else { 0 })
}

/// Ends all the timers of a detached ring before the first of their cleanups runs.
pub(super) fn end_ring(queue: &CallGuard<Queue>, mut ring: Ring) -> usize {
    let ended = queue.state().doom(&mut ring);
    loop {
        let Some(remains) = queue.state().bury_next(&mut ring) else { return ended };
        remains.settle();
    }
}

pub fn cancel_many(queue: Ref, timers: &[u64]) -> Result<usize> {
    let quickly = |state: &mut Queue, timer, _| state.cancel_plain(timer);
    let general = |timer, _| cancel(queue, timer);
    for_many(&CallGuard::new(queue)?, timers, quickly, general)
}

/// `when` gets the timer's position in `timers`.
pub fn restart_many(queue: Ref, timers: &[u64], when: impl Fn(usize) -> When) -> Result<usize> {
    let quickly = |state: &mut Queue, timer, position| state.restart_plain(timer, when(position));
    let general = |timer, position| restart(queue, timer, when(position));
    for_many(&CallGuard::new(queue)?, timers, quickly, general)
}

#[inline(always)]
fn for_many(
    queue: &CallGuard<Queue>,
    timers: &[u64],
    quickly: impl Fn(&mut Queue, u64, usize) -> Option<()>,
    general: impl Fn(u64, usize) -> Result<bool>,
) -> Result<usize> {
    let prefetch = |state: &Queue, position: usize| {
        if let Some(key) = timers.get(position).and_then(|&timer| state.salt.key(timer)) {
            state.wheel.prefetch(key.index);
        }
    };
    (0..BATCH_LEAD.min(timers.len())).for_each(|position| prefetch(&queue.state(), position));
    let mut count = 0;
    for (position, &timer) in timers.iter().enumerate() {
        let mut state = queue.state();
        prefetch(&state, position + BATCH_LEAD);
        let is_done = quickly(&mut state, timer, position).is_some();
        drop(state);
        match if is_done { Ok(true) } else { general(timer, position) } {
            Ok(was_pending) => count += usize::from(was_pending),
            Err(error) => object::report(error),
        }
    }
    Ok(count)
}
