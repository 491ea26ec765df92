//! What other threads ask of a queue, and how its owner carries that out.

use std::sync::atomic::Ordering::Relaxed;

use super::advance::has_passed;
use super::control::refuse_other_kinds;
use super::queue::{Clock, Queue};
use super::task::{Remains, Spec};
use super::wake::{self, Shared};
use crate::error::{Result, Status};
use crate::mailbox::Post;
use crate::object::{self, Holder, Ref};
use crate::ownership::{self, CallGuard};
use crate::sys;

pub const DEFAULT_BACKLOG_LIMIT: usize = 1 << 16;

pub enum Message {
    Post(Post),
    /// The spec's target is already retained, if it is to be.
    Start {
        spec: Spec,
        ticket: u64,
    },
    Cancel(u64),
    /// A start that the owner took out of turn.
    Taken,
}

impl Message {
    /// For a letter that will never be carried out.
    pub fn discard(self) {
        match self {
            Self::Post(post) => post.into_cleanup().run(),
            Self::Start { spec, .. } => spec.remains().settle(),
            Self::Cancel(_) | Self::Taken => {}
        }
    }
}

/// Returns the letter's number.
fn send(queue: Ref, shared: &Shared, write: impl FnOnce(u64) -> Message) -> Result<u64> {
    let (number, is_first) = shared.mailbox.post_numbered(write).map_err(|e| e.about(queue))?;
    if is_first {
        shared.wake_for_mail();
    }
    Ok(number)
}

pub fn post(queue: Ref, post: Post) -> Result<()> {
    ownership::with_shared::<Queue, _>(queue, |shared| {
        send(queue, shared, |_| Message::Post(post)).map(drop)
    })
}

pub fn post_cancel(queue: Ref, timer: u64) -> Result<()> {
    ownership::with_shared::<Queue, _>(queue, |shared| {
        refuse_other_kinds(timer)?;
        send(queue, shared, |_| Message::Cancel(timer)).map(drop)
    })
}

/// Returns the handle that the timer will have.
pub fn post_start(queue: Ref, mut spec: Spec) -> Result<u64> {
    ownership::with_shared::<Queue, _>(queue, |shared| {
        if shared.clock == Clock::Real {
            spec.first_call = spec.first_call.pinned(sys::now());
        }
        if spec.retains_target {
            object::hold(spec.target, Holder::Timer)?;
        } else if !spec.target.is_null() {
            object::look_up(spec.target)?;
        }
        let letter = |number| Message::Start { spec, ticket: shared.salt.ticket(number) };
        let undo = Remains { retained: spec.remains().retained, ..Remains::NONE };
        let number = send(queue, shared, letter).inspect_err(|_| undo.settle())?;
        Ok(shared.salt.ticket(number))
    })
}

pub fn set_backlog_limit(queue: Ref, limit: usize) -> Result<()> {
    let limit = if limit == 0 { DEFAULT_BACKLOG_LIMIT } else { limit };
    CallGuard::<Queue>::new(queue).map(|queue| queue.shared().mailbox.set_limit(limit))
}

/// Carries out the letters that are there now, or as many as fit before `until`.
#[inline(never)]
pub(super) fn deliver(queue: &CallGuard<Queue>, now: u64, until: Option<u64>) {
    // A posted start counts its delay from the clock as its sender knew it, and a posted function
    // sees the time of this pass, as a timer's callback does.
    let origin = queue.state().wheel.now();
    queue.state().wheel.begin_pass(now);
    queue.shared().has_delivered.store(true, Relaxed);
    let mailbox = &queue.shared().mailbox;
    for letter in (0..mailbox.len()).map_while(|_| mailbox.take()) {
        match letter {
            Message::Post(post) => {
                post.call();
                post.into_cleanup().run();
            }
            Message::Start { spec, ticket } => _ = start(queue, spec, ticket, origin),
            Message::Cancel(timer) => cancel(queue, timer),
            Message::Taken => {}
        }
        if has_passed(until) {
            break;
        }
    }
}

/// Empties the backlog, and returns how many functions and starts that dropped. Cancels are
/// carried out, or their timers would live on.
pub fn discard_posts(queue: Ref) -> Result<usize> {
    let queue = CallGuard::<Queue>::new(queue)?;
    let mailbox = &queue.shared().mailbox;
    let mut dropped = 0;
    for letter in (0..mailbox.len()).map_while(|_| mailbox.take()) {
        match letter {
            Message::Cancel(timer) => cancel(&queue, timer),
            Message::Taken => {}
            Message::Post(_) | Message::Start { .. } => {
                dropped += 1;
                letter.discard();
            }
        }
    }
    Ok(dropped)
}

fn cancel(queue: &CallGuard<Queue>, timer: u64) {
    let mut state = queue.state();
    let cancelled = state.find(timer).map(|index| state.cancel(index).1);
    drop(state);
    cancelled.unwrap_or(Remains::NONE).settle();
}

/// Returns the deadline, if the timer could be started.
fn start(queue: &CallGuard<Queue>, mut spec: Spec, ticket: u64, origin: u64) -> Option<u64> {
    spec.first_call = spec.first_call.pinned(origin);
    let started = queue.state().start(&spec, Some(ticket));
    if let Err(error) = started {
        // A weak target may well die while the letter waits.
        if error.status != Status::Stale {
            object::report(error);
        }
        spec.remains().settle();
    }
    started.ok().map(|(_, deadline)| deadline)
}

/// Starts the timer `ticket` now if it is still in the post, so that its owner can act on it.
/// True if it did, and the queue is still alive.
#[cold]
pub(super) fn start_early(queue: Ref, ticket: u64) -> Result<bool> {
    let Some(number) = ownership::with(queue, |state: &mut Queue| Ok(state.salt.letter(ticket)))?
    else {
        return Ok(false);
    };
    let held = CallGuard::<Queue>::new(queue)?;
    let waiting = held.shared().mailbox.edit(number, |letter| match *letter {
        Message::Start { spec, .. } => {
            *letter = Message::Taken;
            Some(spec)
        }
        _ => None,
    });
    let origin = held.state().wheel.now();
    let Some(deadline) = waiting.and_then(|spec| start(&held, spec, ticket, origin)) else {
        return Ok(false);
    };
    let moves_wake = held.state().bring_wake_forward(deadline);
    drop(held);
    if let Some(deadline) = moves_wake {
        wake::tell_listener(queue, deadline);
    }
    Ok(object::is_alive(queue))
}
