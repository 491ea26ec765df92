//! Timer queues: making them, and asking about them as a whole.

mod control;
mod inspect;
mod passes;
mod payloads;
mod posts;
mod queue;
mod starts;

use std::cell::RefMut;

use tenure::ffi::*;

use super::calls::{self, Faults, NONE};
use super::objects::{self, Kind};
use super::{Steps, arrays, input, living, model};
pub use passes::{catch_up, on_send};
pub use queue::Queue;
use queue::State;

pub const STEPS: Steps = steps![
    starts::after,
    starts::after,
    starts::start,
    starts::start,
    starts::start,
    starts::start,
    starts::start_with_payload,
    starts::start_send,
    starts::start_many,
    starts::post_start,
    starts::post_start,
    control::cancel,
    control::cancel,
    control::restart,
    control::restart,
    control::set_paused,
    control::set_paused,
    control::set_interval,
    control::ask,
    control::batch,
    control::cancel_target,
    control::set_target_paused,
    control::delay_target,
    inspect::get_info,
    inspect::for_each,
    passes::advance,
    passes::advance,
    passes::advance,
    passes::advance_within,
    passes::advance_stepwise,
    passes::begin_pull,
    passes::pull,
    passes::pull,
    passes::run,
    posts::post,
    posts::post_into_modal_loop,
    posts::post_cancel,
    posts::discard,
    posts::set_backlog_limit,
    posts::set_wakeup,
    ask_queue,
    tune,
];

/// A real-time queue is moved this far ahead of the system's clock, which then has no effect.
const FAR_AHEAD: u64 = 1 << 62;

fn of(queue: tn_ref) -> RefMut<'static, Queue> {
    RefMut::map(model(), |model| model.queues.get_mut(&queue).unwrap())
}

fn pick() -> (tn_ref, Faults) {
    let queue = objects::pick(Kind::Queue);
    (queue, objects::faults(queue, Kind::Queue))
}

pub fn any_timer() -> tn_timer {
    let model = model();
    let queues = model.things.iter().filter_map(|thing| model.queues.get(&thing.handle));
    input::any_of(queues.flat_map(|queue| &queue.timers)).map_or(0, |timer| timer.handle)
}

pub fn create() -> tn_ref {
    let is_realtime = input::one_in(8);
    let now = if is_realtime { FAR_AHEAD } else { input::duration() };
    let queue = if is_realtime { tn_timers_create_realtime() } else { tn_timers_create(now) };
    is_realtime.then(|| tn_timers_advance(queue, now));
    let state = Queue { now, is_realtime, backlog_limit: usize::MAX, ..Queue::default() };
    model().queues.insert(queue, state);
    queue
}

fn stats(queue: tn_ref) -> tn_timers_stats {
    let size = size_of::<tn_timers_stats>() as u32;
    let mut stats = tn_timers_stats { size, ..ffi!(std::mem::zeroed()) };
    assert_eq!(ffi!(tn_timers_get_stats(queue, &raw mut stats)), TN_OK);
    stats
}

/// These queries make the wheel sort, so they are steps and not part of the audit.
fn ask_queue() {
    let (queue, faults) = pick();
    if input::one_in(2) {
        let Some(next) = calls::value_or(faults, TN_NEVER, || tn_timers_next_deadline(queue))
        else {
            return;
        };
        let queue = of(queue);
        let has_orphans = queue.timers.iter().any(|t| !t.duty.is_over() && t.duty.is_orphaned());
        assert!(next == queue.next_deadline() || has_orphans && next < queue.next_deadline());
    } else if faults == NONE {
        let queue_now = of(queue).now;
        let timeout = tn_timers_timeout_ms(queue, queue_now);
        let next = if of(queue).letters.is_empty() { of(queue).next_deadline() } else { 0 };
        let latest = next.saturating_sub(queue_now).div_ceil(1_000_000);
        assert!(next == TN_NEVER || u64::try_from(timeout).is_ok_and(|timeout| timeout <= latest));
    }
}

/// None of these changes which timers there are.
fn tune() {
    let (queue, faults) = pick();
    let (capacity, excess) = arrays::pick_capacity();
    match input::below(8) {
        0 => calls::status(faults | excess, || tn_timers_reserve(queue, capacity)),
        1 => calls::status(faults, || tn_timers_set_seed(queue, capacity as u64)),
        2 => calls::change(faults, || of(queue).fired = 0, || tn_timers_reset_stats(queue)),
        3 if cfg!(unix) => calls::value_or(faults, -1, || tn_timers_fd(queue)).is_some(),
        _ => calls::status(faults, || tn_timers_shrink(queue)),
    };
}

/// Ends every timer, so that no queue holds anything.
pub fn end_all() {
    let queues: Vec<tn_ref> = model().queues.keys().copied().collect();
    for queue in queues {
        let live = |timer: &queue::Timer| Some(timer.handle).filter(|_| !timer.duty.is_over());
        let timers: Vec<tn_timer> = of(queue).timers.iter().filter_map(live).collect();
        timers.into_iter().for_each(|timer| control::cancel_one(queue, timer));
        passes::pull_from(queue);
    }
}

pub fn audit() {
    for (handle, queue) in living(&model().queues) {
        let stats = stats(handle);
        assert_eq!(tn_timers_now(handle), queue.now);
        assert_eq!((stats.backlog as usize, stats.fired), (queue.letters.len(), queue.fired));
        let is_counted = |timer: &&queue::Timer| {
            !timer.duty.is_over() && matches!(timer.state, State::Scheduled | State::Paused)
        };
        let with_orphans = queue.timers.iter().filter(is_counted).count();
        let pending = queue.timers.iter().filter(|timer| timer.is_pending()).count();
        assert!((pending..=with_orphans).contains(&tn_timers_count(handle)));
        if queue.wakeup.is_some() {
            let needed = if queue.letters.is_empty() { queue.next_deadline() } else { 0 };
            assert!(queue.wake_time <= needed.max(queue.now), "the host would oversleep");
        }
    }
}
