//! The ways to start a timer.

use std::rc::Rc;

use tenure::ffi::*;

use super::passes::on_timer;
use super::queue::{Letter, State, Timer, Turn};
use super::{of, payloads, pick, posts};
use crate::driver::calls::{self, Faults, INVALID, NONE};
use crate::driver::dispatch::Selector;
use crate::driver::duties::Duty;
use crate::driver::{input, model, objects};

/// More would only slow the model down.
const MANY_DUTIES: usize = 600;

fn plain_spec(delay: u64) -> tn_timer_spec {
    let size = size_of::<tn_timer_spec>() as u32;
    tn_timer_spec { size, delay, callback: Some(on_timer), ..ffi!(std::mem::zeroed()) }
}

fn pick_spec(queue: tn_ref) -> (tn_timer_spec, Faults) {
    let mut spec = plain_spec(input::duration());
    spec.flags = input::choose(&[0, 0, 1, 2]) * TN_TIMER_ABSOLUTE;
    if spec.flags & TN_TIMER_ABSOLUTE != 0 && input::one_in(2) {
        let now = model().queues.get(&queue).map_or(0, |queue| queue.now);
        spec.delay = spec.delay.saturating_add(now.saturating_sub(4));
    }
    if input::one_in(2) {
        (spec.interval, spec.count) = (input::duration(), input::choose(&[0, 0, 1, 2, 3]));
        spec.flags |= if input::one_in(8) { TN_TIMER_CATCH_UP } else { 0 };
    }
    if input::one_in(2) {
        spec.target = objects::pick_any();
    }
    let faults = objects::liveness(spec.target).when(spec.target != TN_NULL);
    if !input::one_in(32) {
        return (spec, faults);
    }
    match input::below(3) {
        0 => spec.size -= 1,
        1 => spec.flags |= 1 << 20,
        _ => spec.callback = None,
    }
    (spec, faults | INVALID)
}

/// Gives the spec its context, and the queue its timer unless the call must fail.
fn prepare(queue: tn_ref, spec: &mut tn_timer_spec, faults: Faults, cleans: bool) -> Option<usize> {
    let duty: Rc<Duty> = Duty::new((faults == NONE).then_some(queue), spec.target, cleans);
    (spec.context, spec.cleanup) = (duty.context(), duty.cleanup());
    let timers = &mut (faults == NONE).then(|| of(queue))?.timers;
    timers.push(Timer {
        duty,
        handle: 0,
        state: State::Posted,
        flags: spec.flags,
        deadline: spec.delay,
        interval: spec.interval,
        calls_left: if spec.interval == 0 { 0 } else { spec.count },
        payload_calls: 0,
        turn: Turn::MustNot,
        started_at: 0,
        scheduled_at: 0,
    });
    Some(timers.len() - 1)
}

fn name(queue: tn_ref, index: Option<usize>, handle: Option<tn_timer>) {
    if let Some((index, handle)) = index.zip(handle) {
        of(queue).name(index, handle);
    }
}

fn start_with(
    queue: tn_ref,
    (mut spec, faults): (tn_timer_spec, Faults),
    has_cleanup: bool,
    call: impl FnOnce(&tn_timer_spec) -> tn_timer,
) -> Option<usize> {
    let faults = faults | objects::faults(queue, objects::Kind::Queue);
    let index = prepare(queue, &mut spec, faults, has_cleanup);
    if let Some(index) = index {
        let now = of(queue).now;
        of(queue).start(index, now);
    }
    name(queue, index, calls::value(faults, || call(&spec)));
    index
}

fn after_delay(queue: tn_ref, delay: u64) {
    start_with(queue, (plain_spec(delay), NONE), false, |spec| {
        ffi!(tn_timer_after(queue, delay, spec.callback, spec.context))
    });
}

pub fn after() {
    after_delay(pick().0, input::duration());
}

/// Enough to fill pages and buckets.
pub fn start_many() {
    let (queue, faults) = pick();
    if faults == NONE && input::one_in(8) && model().duties.len() < MANY_DUTIES {
        let (first, stride, period) = (input::duration(), input::duration(), input::below(97) + 1);
        for index in 0..input::below(300) {
            let offset = stride.saturating_mul((index * 31 % period) as u64);
            after_delay(queue, first.saturating_add(offset));
        }
    }
}

pub fn start() {
    let (queue, faults) = pick();
    let (mut spec, spec_faults) = pick_spec(queue);
    // The offset is read back afterwards, so no callback may come first.
    let spreads = faults == NONE
        && spec.flags & TN_TIMER_ABSOLUTE == 0
        && of(queue).wakeup.is_none()
        && input::one_in(8);
    spec.flags |= if spreads { TN_TIMER_SPREAD } else { 0 };
    let call = |spec: &_| ffi!(tn_timer_start(queue, spec));
    let index = start_with(queue, (spec, spec_faults), input::one_in(2), call);
    if let Some(index) = index.filter(|_| spreads) {
        let (now, mut remaining) = (of(queue).now, 0);
        let timer = &mut of(queue).timers[index];
        assert!(ffi!(tn_timer_remaining(queue, timer.handle, &raw mut remaining)));
        let offset = now.saturating_add(remaining).checked_sub(timer.deadline);
        assert!(offset.is_some_and(|offset| offset < timer.interval.max(1)), "{timer:?}");
        timer.deadline = now.saturating_add(remaining);
    }
}

pub fn start_with_payload() {
    let queue = pick().0;
    let (spec, faults) = pick_spec(queue);
    let size = input::choose(&[16, 16, 16, 16, 9, 9, 12, 15, 17]);
    let keeps_context = input::one_in(32);
    let faults = faults | INVALID.when(size > TN_TIMER_PAYLOAD_SIZE || keeps_context);
    start_with(queue, (spec, faults), input::one_in(2), |spec| {
        let (mut wrapped, payload) = payloads::wrap(spec);
        if keeps_context {
            wrapped.context = spec.context;
        }
        ffi!(tn_timer_start_with_payload(queue, &wrapped, payload.as_ptr().cast(), size))
    });
}

pub fn start_send() {
    let queue = pick().0;
    let (mut spec, faults) = pick_spec(queue);
    // A call that finds no method could not be followed.
    let responds = Selector::Tick.context(objects::class_of(spec.target)).is_some();
    let selector = if responds { Selector::Tick } else { Selector::Unknown };
    spec.callback = spec.callback.xor(Some(on_timer));
    start_with(queue, (spec, faults | selector.faults()), input::one_in(2), |spec| {
        ffi!(tn_timer_start_send(queue, spec, selector.id()))
    });
}

pub fn post_start() {
    let (queue, faults) = posts::pick_recipient();
    let (mut spec, spec_faults) = pick_spec(queue);
    let faults = faults | spec_faults;
    // Its delay would count from the system's clock.
    if faults == NONE && of(queue).is_realtime {
        spec.flags |= TN_TIMER_ABSOLUTE;
    }
    let index = prepare(queue, &mut spec, faults, input::one_in(2));
    index.inspect(|&index| of(queue).letters.push_back(Letter::Start(index)));
    name(queue, index, calls::value(faults, || ffi!(tn_timers_post_start(queue, &spec))));
}
