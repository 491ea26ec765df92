//! What other threads ask of a queue, and how its owner carries that out.

use std::sync::atomic::Ordering::Relaxed;

use super::access::{self, Guard};
use super::queue::Queue;
use super::salt::refuse_other_kinds;
use super::shared::{AT_ONCE, DEFAULT_BACKLOG_LIMIT, Message, Shared};
use super::task::{Clock, NewTimer, When};
use crate::error::{Result, Status};
use crate::mailbox::Post;
use crate::object::{self, Holder, Ref};
use crate::{ownership, sys};

fn with_shared<R>(queue: Ref, work: impl FnOnce(&Shared) -> Result<R>) -> Result<R> {
    ownership::with_shared::<Queue, _>(queue, work)
}

/// Returns the message's number.
fn send(queue: Ref, shared: &Shared, write: impl FnOnce(u64) -> Message) -> Result<u64> {
    let remote = shared.remote()?;
    let (number, is_first) = remote.mailbox.post_numbered(write).map_err(|e| e.about(queue))?;
    if is_first {
        remote.wake_at(AT_ONCE);
    }
    Ok(number)
}

pub fn post(queue: Ref, post: Post) -> Result<()> {
    with_shared(queue, |shared| send(queue, shared, |_| Message::Post(post)).map(drop))
}

pub fn post_cancel(queue: Ref, timer: u64) -> Result<()> {
    with_shared(queue, |shared| {
        refuse_other_kinds(timer)?;
        send(queue, shared, |_| Message::Cancel(timer)).map(drop)
    })
}

/// Returns the handle that the timer will have.
pub fn post_start(queue: Ref, mut new: NewTimer) -> Result<u64> {
    with_shared(queue, |shared| {
        if shared.clock == Clock::Real {
            new.first_call = When::At(new.first_call.counted_from(sys::now));
        }
        let retained = new.retains_target.then_some(new.target);
        if let Some(target) = retained {
            object::hold(target, Holder::Timer)?;
        } else if !new.target.is_null() {
            object::look_up(new.target)?;
        }
        let sent = send(queue, shared, |number| Message::Start {
            new,
            ticket: shared.salt.ticket(number),
        });
        if let (Err(_), Some(target)) = (sent, retained) {
            object::release_held(target, Holder::Timer);
        }
        sent.map(|number| shared.salt.ticket(number))
    })
}

pub fn set_backlog_limit(queue: Ref, limit: usize) -> Result<()> {
    let limit = if limit == 0 { DEFAULT_BACKLOG_LIMIT } else { limit };
    Guard::new(queue)?.shared().remote().map(|remote| remote.mailbox.set_limit(limit))
}

/// The messages that are there now, each taken only when it is asked for.
fn backlog(queue: &Guard) -> impl Iterator<Item = Message> {
    let mailbox = queue.shared().existing_remote().map(|remote| &remote.mailbox);
    mailbox.into_iter().flat_map(|mailbox| (0..mailbox.len()).map_while(|_| mailbox.take()))
}

/// Carries out the messages that are there now, until `is_time_up`. `call` runs a posted function.
#[inline(never)]
pub fn deliver(queue: &Guard, now: u64, call: impl Fn(&Post), is_time_up: impl Fn() -> bool) {
    // A posted start counts its delay from the clock as its sender knew it, and a posted function
    // sees the time of this pass, as a timer's callback does.
    let origin = queue.state().wheel.now();
    queue.state().wheel.begin_pass(now);
    queue.shared().existing_remote().inspect(|remote| remote.has_delivered.store(true, Relaxed));
    for message in backlog(queue) {
        match message {
            Message::Post(post) => {
                call(&post);
                post.into_cleanup().run();
            }
            Message::Start { new, ticket } => _ = start(queue, new, ticket, origin),
            Message::Cancel(timer) => cancel(queue, timer),
            Message::Taken => {}
        }
        if is_time_up() {
            break;
        }
    }
}

/// Empties the backlog, and returns how many functions and starts that dropped. Cancels are
/// carried out, or their timers would live on.
pub fn discard_posts(queue: Ref) -> Result<usize> {
    let queue = Guard::new(queue)?;
    let mut dropped = 0;
    for message in backlog(&queue) {
        match message {
            Message::Cancel(timer) => cancel(&queue, timer),
            Message::Taken => {}
            Message::Post(_) | Message::Start { .. } => {
                dropped += 1;
                message.discard();
            }
        }
    }
    Ok(dropped)
}

fn cancel(queue: &Guard, timer: u64) {
    let mut state = queue.state();
    let Some(cancelled) = state.find(timer).map(|index| state.cancel(index)) else { return };
    drop(state);
    cancelled.cleanup.run();
}

/// Returns the deadline, if the timer could be started.
fn start(queue: &Guard, mut new: NewTimer, ticket: u64, origin: u64) -> Option<u64> {
    new.first_call = When::At(new.first_call.counted_from(|| origin));
    let prepared = queue.state().prepare_start(&new, true);
    match prepared {
        Ok(index) => return Some(queue.state().finish_start(index, new, Some(ticket)).deadline),
        // A weak target may well die while the message waits.
        Err(error) if error.status == Status::Stale => {}
        Err(error) => object::report(error),
    }
    new.abandon().run();
    None
}

/// Starts the timer `ticket` now if it is still in the post, so that its owner can act on it.
/// True if it did, and the queue is still alive.
#[cold]
pub fn start_early(queue: Ref, ticket: u64) -> Result<bool> {
    let Some(number) = access::with(queue, |state| Ok(state.salt.message_number(ticket)))? else {
        return Ok(false);
    };
    let guard = Guard::new(queue)?;
    let take_start = |message: &mut Message| {
        matches!(message, Message::Start { .. }).then(|| std::mem::replace(message, Message::Taken))
    };
    let remote = guard.shared().existing_remote();
    let waiting = remote.and_then(|remote| remote.mailbox.edit(number, take_start));
    let Some(Message::Start { new, .. }) = waiting else { return Ok(false) };
    let origin = guard.state().wheel.now();
    let Some(deadline) = start(&guard, new, ticket, origin) else { return Ok(false) };
    let new_wake = guard.state().bring_wake_forward(deadline);
    drop(guard);
    if let Some(time) = new_wake {
        access::tell_listener(queue, time);
    }
    Ok(object::is_alive(queue))
}
