//! Describing one timer, and listing them while the visitor changes the queue.

use std::ffi::c_void;

use tenure::ffi::*;

use super::control::{control, pick_timer};
use super::queue::{Queue, State, Timer};
use super::{of, payloads, pick};
use crate::driver::calls::{self, INVALID, NONE};
use crate::driver::duties::Duty;
use crate::driver::{catch_up, input, model, objects, reenter};

/// Checks each field against the model, and returns the timer's index there.
fn check(queue: tn_ref, info: &tn_timer_info) -> usize {
    assert_eq!(info.has_payload, payloads::is_callback(info.callback));
    assert_eq!(info.has_payload, info.context.is_null());
    assert_eq!(info.callback.is_some(), info.selector == 0);
    let context = if info.has_payload { payloads::read(&info.payload) } else { info.context };
    let duty = Duty::of(context);
    assert_eq!((duty.holder, duty.subject), (queue, info.target));

    let mut queue = of(queue);
    let index = queue.index_of(&duty);
    queue.name(index, info.timer);
    let timer = &queue.timers[index];
    assert_eq!(Some(info.remaining), queue.remaining(index), "{timer:?}");
    assert_eq!(info.is_paused, timer.state == State::Paused);
    assert_eq!(info.deadline, if info.is_paused { TN_NEVER } else { timer.deadline });
    assert_eq!(info.interval, timer.interval);
    assert_eq!(info.count, if timer.interval == 0 { 1 } else { timer.calls_left });
    let retains = if info.target == TN_NULL { 0 } else { TN_TIMER_RETAIN_TARGET };
    assert_eq!(info.flags, timer.flags & (retains | TN_TIMER_CATCH_UP));
    index
}

pub fn get_info() {
    let queue = pick().0;
    let timer = pick_timer(queue);
    let mut info =
        tn_timer_info { size: size_of::<tn_timer_info>() as u32, ..ffi!(std::mem::zeroed()) };
    let call = || ffi!(tn_timer_get_info(queue, timer, &raw mut info)).then(|| check(queue, &info));
    control(queue, timer, |queue, index| queue.remaining(index).map(|_| index), call);
}

/// Paused timers come last, and may be in any order if they have the same time left.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Scheduled { deadline: u64, scheduled_at: u64 },
    Paused { remaining: u64 },
}

/// `None` in its last call: it is then listed only if the visitor restarts it.
fn place_of(timer: &Timer) -> Option<Place> {
    let &Timer { deadline, scheduled_at, .. } = timer;
    match timer.state {
        State::Scheduled => Some(Place::Scheduled { deadline, scheduled_at }),
        State::Paused => Some(Place::Paused { remaining: deadline }),
        State::Posted | State::InLastCall => None,
    }
}

struct Listing {
    queue: tn_ref,
    /// The timers that were there at the start and have not been visited.
    unvisited: Vec<(usize, Option<Place>)>,
    is_stopped: bool,
}

impl Listing {
    /// Those before `place`, or all, have had their turn and so must have had no call pending.
    fn pass_over(&mut self, queue: &Queue, place: Option<Place>) {
        for (index, own) in &mut self.unvisited {
            if own.take_if(|own| place.is_none_or(|place| *own < place)).is_some() {
                assert!(!queue.timers[*index].is_pending(), "skipped {:?}", queue.timers[*index]);
            }
        }
    }
}

unsafe extern "C" fn visit(listing: *mut c_void, info: *const tn_timer_info) -> bool {
    catch_up();
    let listing = ffi!(&mut *listing.cast::<Listing>());
    assert!(!listing.is_stopped);
    let index = check(listing.queue, ffi!(&*info));
    let position = listing.unvisited.iter().position(|unvisited| unvisited.0 == index);
    let (_, place) = listing.unvisited.swap_remove(position.expect("listed twice, or too new"));
    if place.is_some() {
        listing.pass_over(&of(listing.queue), place);
    }
    reenter();
    listing.is_stopped = input::one_in(16);
    !listing.is_stopped
}

pub fn for_each() {
    let queue = pick().0;
    let target =
        Some(objects::pick_any()).filter(|&t| input::one_in(2) && model().thing(t).is_some());
    let visitor: tn_timer_visitor = (!input::one_in(32)).then_some(visit);
    let faults = objects::faults(queue, objects::Kind::Queue) | INVALID.when(visitor.is_none());
    let mut listing = Listing { queue, unvisited: Vec::new(), is_stopped: false };
    if faults == NONE {
        let is_listed = |(_, timer): &(_, &Timer)| {
            timer.state != State::Posted && target.is_none_or(|t| t == timer.duty.subject)
        };
        let state = of(queue);
        let listed = state.timers.iter().enumerate().filter(is_listed);
        listing.unvisited.extend(listed.map(|(index, timer)| (index, place_of(timer))));
    }
    let (target, context) = (target.unwrap_or(TN_NULL), (&raw mut listing).cast());
    let call = || ffi!(tn_timers_for_each(queue, target, visitor, context));
    if calls::status(faults, call) && !listing.is_stopped && tn_is_alive(queue) {
        listing.pass_over(&of(queue), None);
    }
}
