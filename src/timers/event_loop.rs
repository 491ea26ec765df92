//! Running a queue in real time, in its own loop or in the host's.

use std::sync::atomic::Ordering::Relaxed;

use super::advance::{Advancing, Budget};
use super::queue::Queue;
use super::wake::{self, Wakeup};
use crate::error::Result;
use crate::object::Ref;
use crate::ownership::{self, CallGuard};
use crate::wheel::NEVER;
use crate::{pool, sys};

const MILLISECOND: u64 = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunMode {
    UntilEmpty,
    UntilStopped,
    /// Waits until a pass has something to do.
    Once,
    NoWait,
}

pub fn run(queue: Ref, mode: RunMode) -> Result<()> {
    let advancing = Advancing::begin(queue)?;
    let outcome = run_passes(&advancing, mode);
    wake::renew(&advancing.0);
    outcome
}

fn run_passes(advancing: &Advancing, mode: RunMode) -> Result<()> {
    let (queue, shared) = (&advancing.0, advancing.0.shared());
    loop {
        let did_work = pass_in_pool(advancing)?;
        if shared.take_stop_request() {
            // What was posted before the request may have arrived during that pass.
            if shared.mailbox.has_mail() {
                pass_in_pool(advancing)?;
                shared.take_stop_request();
            }
            return Ok(());
        }
        let is_empty = queue.state().count() == 0 && !shared.mailbox.has_mail();
        let is_finished = match mode {
            RunMode::UntilEmpty => is_empty,
            RunMode::UntilStopped => false,
            RunMode::Once => is_empty || did_work,
            RunMode::NoWait => true,
        };
        if is_finished {
            return Ok(());
        }
        let wake_time = queue.state().wheel.wake_time();
        shared.sleep_until(wake_time);
    }
}

/// Says whether it called a timer or carried out a post.
fn pass_in_pool(advancing: &Advancing) -> Result<bool> {
    let queue = &advancing.0;
    let pool = pool::push()?;
    // A look at the mailbox would miss a post that arrives just before the pass's own look.
    queue.shared().has_delivered.store(false, Relaxed);
    let calls = advancing.pass(sys::now(), Budget::UNLIMITED);
    // An error only says that a callback has closed the pool already.
    let _ = pool::pop(pool);
    advancing.end_dead_targets_timers();
    Ok(calls > 0 || queue.shared().has_delivered.load(Relaxed))
}

pub fn stop(queue: Ref) -> Result<()> {
    ownership::with_shared::<Queue, _>(queue, |shared| {
        shared.request_stop();
        Ok(())
    })
}

/// Milliseconds from `now` to the next pass, rounded up, or -1 for no limit.
pub fn timeout_ms(queue: Ref, now: u64) -> Result<i32> {
    let queue = CallGuard::<Queue>::new(queue)?;
    if queue.shared().mailbox.has_mail() {
        return Ok(0);
    }
    let mut state = queue.state();
    Ok(match state.wheel.wake_time() {
        NEVER => -1,
        time => {
            let left = time.saturating_sub(now.max(state.wheel.now()));
            left.div_ceil(MILLISECOND).try_into().unwrap_or(i32::MAX)
        }
    })
}

pub fn descriptor(queue: Ref) -> Result<i32> {
    let queue = CallGuard::<Queue>::new(queue)?;
    let descriptor = queue.shared().descriptor()?;
    note_listeners(&queue);
    Ok(descriptor)
}

pub fn set_wakeup(queue: Ref, wakeup: Option<Wakeup>) -> Result<()> {
    let queue = CallGuard::<Queue>::new(queue)?;
    queue.shared().set_wakeup(wakeup)?;
    note_listeners(&queue);
    Ok(())
}

fn note_listeners(queue: &CallGuard<Queue>) {
    let mut state = queue.state();
    (state.has_listener, state.promised_wake) = (queue.shared().has_listener(), 0);
    drop(state);
    wake::renew(queue);
}
