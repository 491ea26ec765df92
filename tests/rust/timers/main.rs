//! Runs a queue and a model in step, through random calls made outside and inside callbacks.

mod model;
#[path = "../support/mod.rs"]
mod support;

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr::without_provenance_mut;

use model::{Model, State, Timer};
use proptest::prelude::*;
use support::allocator::{Refuse, refusing};
use tenure::ffi::*;

#[derive(Default)]
struct World {
    queue: tn_ref,
    model: Model,
    random: u64,
    /// Delays are drawn below 2 to this power, so that a run dwells on a few levels of the wheel.
    scale: u32,
    targets: Vec<tn_ref>,
    handles: HashSet<tn_timer>,
    running: Option<usize>,
    /// Whether a target has died since the queue last had to notice.
    has_unreaped: bool,
    /// How many calls in a hundred do something to the queue.
    reentry: u64,
    calls: usize,
    /// Whether advances and deadline queries must do without memory.
    starves: bool,
}

thread_local! {
    static WORLD: RefCell<World> = RefCell::default();
}

fn world<R>(work: impl FnOnce(&mut World) -> R) -> R {
    WORLD.with_borrow_mut(work)
}

fn below(bound: u64) -> u64 {
    world(|world| {
        world.random = world.random.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7F);
        (world.random ^ world.random >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(32)
            % bound
    })
}

/// Often lands on, or next to, the edge of a bucket or of a ring.
fn some_delay() -> u64 {
    let (scale, now) = world(|world| (world.scale, world.model.now));
    let power = 1u64 << below(u64::from(scale) + 1);
    match below(40) {
        0 => TN_NEVER - below(3),
        1..5 => below(3),
        5..10 => (power - now % power).saturating_add(below(3)) - 1,
        10..14 => power + below(3) - 1,
        14..18 => (1 << scale) / 8 * below(4),
        18..26 => below(power),
        _ => below(1 << scale),
    }
}

fn some_timer() -> Option<(usize, tn_timer)> {
    let (count, running) = world(|world| (world.model.timers.len() as u64, world.running));
    let id = match below(8) {
        _ if count == 0 => return None,
        0 | 1 if running.is_some() => running?,
        2..5 => (count - 1 - below(count.min(8))) as usize,
        _ => below(count) as usize,
    };
    Some((id, world(|world| world.model.timers[id].handle)))
}

fn some_target() -> tn_ref {
    let place = below(6) as usize;
    world(|world| world.targets[place])
}

type Payload = [usize; 2];

fn start(delay: u64, is_plain: bool) {
    let (queue, id, now) = world(|world| (world.queue, world.model.timers.len(), world.model.now));
    let sometimes = |one_in| !is_plain && below(one_in) == 0;
    let is_absolute = sometimes(4);
    let has_payload = sometimes(2);
    let mut spec = tn_timer_spec {
        size: size_of::<tn_timer_spec>() as u32,
        flags: (u32::from(is_absolute) * TN_TIMER_ABSOLUTE)
            | (u32::from(sometimes(8)) * TN_TIMER_CATCH_UP),
        delay: if is_absolute {
            now.saturating_sub(some_delay() / 2).saturating_add(delay)
        } else {
            delay
        },
        interval: if below(3) == 0 { some_delay() } else { 0 },
        count: if sometimes(2) { below(4) } else { 0 },
        target: if sometimes(2) { some_target() } else { TN_NULL },
        callback: Some(on_timer),
        context: without_provenance_mut(id),
        cleanup: sometimes(2).then_some(on_cleanup as _),
    };
    if has_payload {
        (spec.callback, spec.context) = (Some(on_timer_with_payload as _), std::ptr::null_mut());
        spec.cleanup = spec.cleanup.map(|_| on_cleanup_with_payload as _);
    }
    let payload: Payload = [id, 0];
    // SAFETY: the callbacks take the id, or the address of the payload, as their context.
    let handle = unsafe {
        match has_payload {
            true => tn_timer_start_with_payload(
                queue,
                &spec,
                payload.as_ptr().cast(),
                size_of::<Payload>(),
            ),
            false => tn_timer_start(queue, &spec),
        }
    };
    let timer = Timer {
        handle,
        state: State::Ended,
        interval: spec.interval,
        calls_left: if spec.interval == 0 { 0 } else { spec.count },
        catches_up: spec.flags & TN_TIMER_CATCH_UP != 0,
        target: spec.target,
        has_cleanup: spec.cleanup.is_some(),
        cleanups: 0,
        payload_calls: has_payload.then_some(0),
    };
    world(|world| {
        assert!(handle != 0 && world.handles.insert(handle));
        world.model.add(timer, if is_absolute { spec.delay } else { now.saturating_add(delay) });
    });
}

/// The model moves first, since the call may run a cleanup that checks it.
fn agree<R: PartialEq + std::fmt::Debug>(
    model: impl FnOnce(&mut Model) -> R,
    real: impl FnOnce(tn_ref) -> R,
) {
    let (expected, queue) = world(|world| (model(&mut world.model), world.queue));
    assert_eq!(real(queue), expected);
}

fn act_on_timer(id: usize, timer: tn_timer) {
    let delay = some_delay();
    match below(16) {
        10 | 11 => agree(|model| _ = model.cancel(id), |q| tn_timer_cancel_noreply(q, timer)),
        12..15 => agree(
            |model| _ = model.restart(id, delay),
            |q| tn_timer_restart_noreply(q, timer, delay),
        ),
        15 => {
            agree(|model| model.set_interval(id, delay), |q| tn_timer_set_interval(q, timer, delay))
        }
        0..3 => agree(|model| model.cancel(id), |queue| tn_timer_cancel(queue, timer)),
        3 => {
            let at = world(|world| world.model.now).saturating_sub(below(3)).saturating_add(delay);
            agree(|model| model.restart_at(id, at), |queue| tn_timer_restart_at(queue, timer, at));
        }
        4..7 => agree(|model| model.restart(id, delay), |q| tn_timer_restart(q, timer, delay)),
        7 => agree(|model| model.set_paused(id, true), |queue| tn_timer_pause(queue, timer)),
        8 => agree(|model| model.set_paused(id, false), |queue| tn_timer_resume(queue, timer)),
        _ => {
            let mut left = 0;
            // SAFETY: `left` is a place for the result.
            let real =
                |queue| unsafe { tn_timer_remaining(queue, timer, &mut left) }.then_some(left);
            agree(|model| model.remaining(id), real);
        }
    }
}

fn act_on_batch() {
    let (ids, timers): (Vec<_>, Vec<_>) = (0..below(40)).filter_map(|_| some_timer()).unzip();
    if below(4) == 0 {
        let now = world(|world| world.model.now);
        let times: Vec<_> = ids.iter().map(|_| now.saturating_add(some_delay())).collect();
        return agree(
            |model| ids.iter().zip(&times).filter(|&(&id, &at)| model.restart_at(id, at)).count(),
            // SAFETY: both lists have that length.
            |q| unsafe { tn_timers_restart_many_at(q, timers.as_ptr(), ids.len(), times.as_ptr()) },
        );
    }
    let (delay, cancels) = (some_delay(), below(3) == 0);
    let apply =
        |model: &mut Model, id| if cancels { model.cancel(id) } else { model.restart(id, delay) };
    agree(
        |model| ids.iter().filter(|&&id| apply(model, id)).count(),
        // SAFETY: the pointer and the count are the list's.
        |queue| unsafe {
            match cancels {
                true => tn_timers_cancel_many(queue, timers.as_ptr(), timers.len()),
                false => tn_timers_restart_many(queue, timers.as_ptr(), timers.len(), delay),
            }
        },
    );
}

fn listing(queue: tn_ref, target: tn_ref) -> Vec<tn_timer> {
    unsafe extern "C" fn note(list: *mut c_void, info: *const tn_timer_info) -> bool {
        // SAFETY: both last for the call.
        let (list, info) = unsafe { (&mut *list.cast::<Vec<tn_timer>>(), &*info) };
        list.extend((!info.is_paused).then_some(info.timer));
        true
    }
    let mut list = Vec::new();
    // SAFETY: `note` takes the list as its context.
    let status = unsafe { tn_timers_for_each(queue, target, Some(note), (&raw mut list).cast()) };
    assert_eq!(status, TN_OK);
    list
}

fn act_on_target(target: tn_ref) {
    let pause_all = |model: &mut Model, paused| {
        model.timers_of(target).into_iter().filter(|&id| model.set_paused(id, paused)).count()
    };
    let delay = some_delay();
    let delay_all = |model: &mut Model| {
        model.timers_of(target).into_iter().filter(|&id| model.delay(id, delay)).count()
    };
    match below(6) {
        4 => agree(delay_all, |queue| tn_timers_delay_target(queue, target, delay)),
        5 => agree(|model| model.listing(target), |queue| listing(queue, target)),
        0 => agree(|model| model.end_target(target), |q| tn_timers_cancel_target(q, target)),
        1 => agree(|model| pause_all(model, true), |q| tn_timers_pause_target(q, target)),
        2 => agree(|model| pause_all(model, false), |q| tn_timers_resume_target(q, target)),
        // The running timer's target would outlive this release.
        _ if tn_retain_count(target) > 1 => {}
        _ => world(|world| {
            world.model.end_target(target);
            world.targets.retain(|&other| other != target);
            world.targets.push(support::plain_object());
            world.has_unreaped = true;
            tn_release(target);
        }),
    }
}

fn act() {
    match below(100) {
        0..35 => start(some_delay(), below(2) == 0),
        35..80 => some_timer().into_iter().for_each(|(id, timer)| act_on_timer(id, timer)),
        80..82 => act_on_batch(),
        82..86 => act_on_target(some_target()),
        86 if below(8) == 0 => agree(|_| TN_OK, |queue| tn_timers_shrink(queue)),
        _ if world(|world| world.has_unreaped) => {}
        _ => {
            agree(|model| model.pending, |queue| tn_timers_count(queue));
            agree(
                |model| model.next_deadline(),
                |queue| rationed(|| tn_timers_next_deadline(queue)),
            );
        }
    }
}

fn rationed<R>(work: impl FnOnce() -> R) -> R {
    let starves = world(|world| world.starves) && below(8) > 0;
    refusing(if starves { Refuse::AllAfter(0) } else { Refuse::Nothing }, work)
}

fn handle_call(id: usize, timer: tn_timer, target: tn_ref, deadline: u64, missed: u64) {
    world(|world| {
        assert_eq!(world.model.next_due(), Some((id, deadline)));
        assert_eq!(world.model.fire(id, deadline), missed);
        assert_eq!((world.model.timers[id].handle, world.model.timers[id].target), (timer, target));
        world.running = Some(id);
        world.calls += 1;
    });
    while below(100) < world(|world| world.reentry) {
        act();
    }
    world(|world| {
        world.running = None;
        if world.model.timers[id].state == State::InLastCall {
            world.model.set(id, State::Ended);
        }
    });
}

unsafe extern "C" fn on_timer(context: *mut c_void, event: *const tn_timer_event) {
    // SAFETY: the event lasts for the call.
    let event = unsafe { &*event };
    refusing(Refuse::Nothing, || {
        handle_call(context.addr(), event.timer, event.target, event.deadline, event.missed)
    });
}

unsafe extern "C" fn on_cleanup(context: *mut c_void) {
    world(|world| {
        let timer = &mut world.model.timers[context.addr()];
        assert!(timer.state == State::Ended && world.running != Some(context.addr()));
        timer.cleanups += 1;
    });
}

unsafe extern "C" fn on_timer_with_payload(payload: *mut c_void, event: *const tn_timer_event) {
    // SAFETY: the payload lasts for the call, whatever that does to the queue.
    unsafe {
        let [id, calls] = *payload.cast::<Payload>();
        assert_eq!(
            world(|world| world.model.timers[id].payload_calls.replace(calls + 1)),
            Some(calls)
        );
        on_timer(without_provenance_mut(id), event);
        *payload.cast::<Payload>() = [id, calls + 1];
    }
}

unsafe extern "C" fn on_cleanup_with_payload(payload: *mut c_void) {
    // SAFETY: as above.
    unsafe {
        let [id, calls] = *payload.cast::<Payload>();
        assert_eq!(world(|world| world.model.timers[id].payload_calls), Some(calls));
        on_cleanup(without_provenance_mut(id));
    }
}

fn pull_all(queue: tn_ref, now: u64) -> usize {
    assert_eq!(tn_timers_begin_pull(queue, now), TN_OK);
    // SAFETY: zero is valid for every field.
    let mut due =
        tn_due_timer { size: size_of::<tn_due_timer>() as u32, ..unsafe { std::mem::zeroed() } };
    let mut calls = 0;
    // SAFETY: `due` has the size that it states.
    while unsafe { tn_timers_pull(queue, &mut due) } {
        // SAFETY: the pair is what the timer was started with.
        unsafe { due.callback.unwrap()(due.context, &due.event) };
        calls += 1;
    }
    calls
}

fn advance() {
    let (queue, clock, next) = world(|w| (w.queue, w.model.now, w.model.next_deadline()));
    let reach = world(|world| 1 << world.scale);
    let now = match below(8) {
        0 => clock.saturating_sub(some_delay()),
        1 | 2 => next.saturating_sub(below(2)).min(clock.saturating_add(reach)),
        3 => clock.saturating_add(some_delay() % reach),
        _ => clock.saturating_add(some_delay() % reach / 64),
    };
    world(|world| {
        world.model.begin_advance(now);
        world.calls = 0;
    });
    let budget = if below(6) == 0 { 1 + below(5) as usize } else { usize::MAX };
    let calls = match below(6) {
        _ if budget != usize::MAX => tn_timers_advance_within(queue, now, budget, 0),
        0 => pull_all(queue, now),
        _ => rationed(|| tn_timers_advance(queue, now)),
    };
    world(|world| {
        assert_eq!(calls, world.calls);
        assert!(calls == budget || (calls < budget && world.model.next_due().is_none()));
        assert_eq!(tn_timers_count(queue), world.model.pending);
        world.has_unreaped = false;
        if calls % 4 == 1 {
            let (timeout, next) = (tn_timers_timeout_ms(queue, 0), world.model.next_deadline());
            let exact = next.saturating_sub(world.model.now).div_ceil(1_000_000);
            assert!(if timeout < 0 { next == TN_NEVER } else { timeout as u64 <= exact });
        }
    });
}

fn run(seed: u64, clock: u64, scale: u32, crowd: usize, steps: usize) {
    support::capture_errors();
    let queue = tn_timers_create(clock);
    let targets = (0..6).map(|_| support::plain_object()).collect();
    WORLD.set(World {
        queue,
        random: seed,
        scale,
        targets,
        reentry: seed % 60,
        starves: seed % 7 < 2,
        ..World::default()
    });
    world(|world| world.model.begin_advance(clock));
    (0..crowd).for_each(|_| start(some_delay(), true));
    (0..crowd / 4).filter_map(|_| some_timer()).for_each(|(id, timer)| act_on_timer(id, timer));
    for _ in 0..steps {
        if below(5) == 0 { advance() } else { act() }
    }

    advance();
    world(|world| {
        for (id, timer) in world.model.timers.iter().enumerate() {
            assert_eq!(timer.cleanups, u32::from(timer.has_cleanup && !world.model.is_pending(id)));
        }
        world.model.timers.iter_mut().for_each(|timer| timer.state = State::Ended);
    });
    assert_eq!(tn_release(queue), TN_OK);
    let world = WORLD.take();
    assert!(world.model.timers.iter().all(|timer| timer.cleanups == u32::from(timer.has_cleanup)));
    assert!(
        world.targets.iter().all(|&target| tn_release(target) == TN_OK && !tn_is_alive(target))
    );
    assert_eq!(support::take_errors(), []);
}

/// Zero, just short of a power of two, or near the end of time.
fn clocks() -> impl Strategy<Value = u64> {
    prop_oneof![
        Just(0),
        (20..64u32, 0..1000u64).prop_map(|(power, short)| (1 << power) - short),
        (0..1u64 << 44).prop_map(|short| TN_NEVER - short),
    ]
}

proptest! {
    #![proptest_config(support::seeded(400))]
    #[test]
    fn small_queues_follow_the_model(seed: u64, clock in clocks(), scale in 4..63u32) {
        run(seed, clock, scale, 0, 600);
    }

    #[test]
    fn tiny_queues_follow_the_model(seed: u64, clock in clocks(), scale in 4..63u32) {
        run(seed, clock, scale, 0, 40);
    }
}

proptest! {
    #![proptest_config(support::seeded(12))]
    #[test]
    fn large_queues_follow_the_model(seed: u64, clock in clocks(), scale in 22..48u32) {
        run(seed, clock, scale, 40_000, 300);
    }

    #[test]
    fn queues_that_grow_into_buckets_follow_the_model(seed: u64, clock in clocks(), scale in 22..48u32) {
        run(seed, clock, scale, 2040 + seed as usize % 200, 1500);
    }
}
