//! Frame schedulers: which entries they have. The recorded cocos2d-x traces test exact timing.

mod engines;
mod entries;
mod frames;

use std::cell::RefMut;
use std::collections::VecDeque;
use std::rc::Rc;

use tenure::ffi::*;

use super::calls::Faults;
use super::duties::Duty;
use super::objects::{self, Kind};
use super::{Steps, input, living, model};

pub const STEPS: Steps = steps![
    entries::add_update,
    entries::add_update,
    entries::add_timer,
    entries::add_timer,
    entries::add_timer,
    entries::restart_timer,
    entries::remove_one,
    entries::remove_one,
    entries::remove_by_target,
    entries::remove_all,
    entries::set_paused,
    entries::set_paused,
    entries::visit_targets,
    entries::ask,
    frames::advance,
    frames::advance,
    frames::advance,
    frames::advance,
    frames::set_pace,
    frames::post,
    frames::discard_posts,
    engines::sometimes,
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Update { priority: i32 },
    Timer { key: &'static [u8] },
}

#[derive(Clone, Copy, Debug, Default)]
struct Timing {
    interval: f64,
    /// The earliest time of the next call, on the scheduler's clock.
    not_before: f64,
    calls_left: u64,
}

/// It has ended when its duty is over. Its owner is the duty's subject.
#[derive(Debug)]
struct Entry {
    duty: Rc<Duty>,
    target: usize,
    role: Role,
    is_paused: bool,
    timing: Timing,
    /// An update that the running frame must call.
    is_owed: bool,
}

impl Entry {
    fn priority(&self) -> Option<i32> {
        if let Role::Update { priority } = self.role { Some(priority) } else { None }
    }

    fn is_timer(&self) -> bool {
        self.priority().is_none()
    }

    fn set_paused(&mut self, paused: bool) {
        self.is_paused = paused;
        self.is_owed &= !paused;
    }
}

#[derive(Default)]
pub struct Scheduler {
    entries: Vec<Entry>,
    posts: VecDeque<Rc<Duty>>,
    frame: Option<frames::Frame>,
    /// Scaled seconds. Every time is a multiple of 1/32, so the sums are exact.
    clock: f64,
    scale: f64,
    max_delta: f64,
    fixed_step: f64,
}

impl Scheduler {
    fn live(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut().filter(|entry| entry.duty.is_live())
    }

    fn of_target(&mut self, target: usize) -> impl Iterator<Item = &mut Entry> {
        self.live().filter(move |entry| entry.target == target)
    }

    /// The target's timer with this key, or its update.
    fn find(&mut self, target: usize, key: Option<&'static [u8]>) -> Option<&mut Entry> {
        let is_named = |entry: &&mut Entry| match key {
            Some(key) => entry.role == Role::Timer { key },
            None => !entry.is_timer(),
        };
        self.of_target(target).find(is_named)
    }

    /// Ends the entries that are `doomed`, orphans too, and returns how many others there were.
    fn remove(&mut self, doomed: impl Fn(&Entry) -> bool) -> usize {
        let mut removed = 0;
        for entry in self.entries.extract_if(.., |entry| doomed(entry)) {
            removed += usize::from(entry.duty.is_live());
            entry.duty.end();
        }
        removed
    }

    fn timing(&self, interval: f64, delay: f64, calls_left: u64) -> Timing {
        let interval = interval.max(0.0);
        let not_before = self.clock + if delay > 0.0 { delay } else { interval };
        Timing { interval, not_before, calls_left }
    }
}

fn of(scheduler: tn_ref) -> RefMut<'static, Scheduler> {
    RefMut::map(model(), |model| model.schedulers.get_mut(&scheduler).unwrap())
}

fn pick() -> (tn_ref, Faults) {
    let scheduler = objects::pick(Kind::Scheduler);
    (scheduler, objects::faults(scheduler, Kind::Scheduler))
}

fn pick_seconds() -> f64 {
    match input::byte() {
        sixteenths @ ..240 => f64::from(sixteenths % 8) / 16.0,
        240..250 => 2.0,
        250..254 => -1.0,
        254 => f64::NAN,
        255 => f64::INFINITY,
    }
}

pub fn create() -> tn_ref {
    let scheduler = tn_scheduler_create();
    model().schedulers.insert(scheduler, Scheduler { scale: 1.0, ..Scheduler::default() });
    scheduler
}

pub fn audit() {
    for (handle, scheduler) in living(&model().schedulers) {
        let counts = [tn_scheduler_update_count(handle), tn_scheduler_timer_count(handle)];
        for (is_timer, count) in [false, true].into_iter().zip(counts) {
            let entries = scheduler.entries.iter().filter(|entry| entry.is_timer() == is_timer);
            let live = entries.clone().filter(|entry| entry.duty.is_live()).count();
            let with_orphans = entries.filter(|entry| !entry.duty.is_over()).count();
            assert!((live..=with_orphans).contains(&count));
        }
        assert!((0.0..1.0).contains(&tn_scheduler_interpolation(handle)));
        assert_eq!(tn_scheduler_time_scale(handle), scheduler.scale);
    }
}
