//! The model of a timer queue. It calls nobody.

use std::collections::VecDeque;
use std::rc::Rc;

use tenure::ffi::*;

use crate::driver::duties::Duty;

const MAX_CATCH_UP: u64 = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Posted,
    Scheduled,
    /// Its `deadline` is the time that it has left.
    Paused,
    InLastCall,
}

/// Whether the latest pass calls a timer that is due.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Must,
    /// It was scheduled by a callback that ran before any timer's, or in a stepwise advance.
    May,
    MustNot,
}

/// It has ended when its duty is over.
#[derive(Debug)]
pub struct Timer {
    pub duty: Rc<Duty>,
    /// 0 until the call that starts it returns, or it fires.
    pub handle: tn_timer,
    pub state: State,
    pub flags: u32,
    /// As in its spec, until it starts.
    pub deadline: u64,
    pub interval: u64,
    pub calls_left: u64,
    /// The count that its calls keep in its payload, if it has one.
    pub payload_calls: u8,
    pub turn: Turn,
    pub started_at: u64,
    pub scheduled_at: u64,
}

impl Timer {
    pub fn is_pending(&self) -> bool {
        matches!(self.state, State::Scheduled | State::Paused) && self.duty.is_live()
    }

    fn is_scheduled(&self) -> bool {
        self.state == State::Scheduled && self.duty.is_live()
    }
}

/// A call that is under way on a queue.
#[derive(Clone, Copy, PartialEq)]
pub enum Advance {
    /// `tn_timers_begin_pull`, outside the posted functions that it calls.
    BeginPull,
    /// The same, inside one of them.
    InPost,
    Other,
}

pub enum Letter {
    Post(Rc<Duty>),
    Start(usize),
    Cancel(tn_timer),
}

#[derive(Default)]
pub struct Queue {
    pub now: u64,
    pub is_realtime: bool,
    /// In the order of their duties, ended ones included.
    pub timers: Vec<Timer>,
    pub letters: VecDeque<Letter>,
    pub backlog_limit: usize,
    /// The post that has been taken from the mailbox and not yet called.
    pub taken_post: Option<Rc<Duty>>,
    /// Outermost first.
    pub advances: Vec<Advance>,
    /// Where the stepwise advance that is under way will end.
    pub stepping_to: Option<u64>,
    /// From the start of a pass to its first call: the clock before, and the latest it may become.
    pub opening: Option<(u64, u64)>,
    pub pulled: Option<usize>,
    pub fired: u64,
    pub wakeup: Option<Rc<Duty>>,
    pub wakeups_running: u32,
    /// When the host that follows the wake-up callback would next advance.
    pub wake_time: u64,
    pub events: u64,
}

impl Queue {
    pub fn held(&self) -> impl Iterator<Item = tn_ref> {
        let retains = |timer: &&Timer| {
            timer.flags & TN_TIMER_RETAIN_TARGET != 0
                && (!timer.duty.is_over() || timer.duty.is_pulled.get())
        };
        let pulled = self.pulled.map(|index| &self.timers[index]);
        self.timers.iter().filter(retains).chain(pulled).map(|timer| timer.duty.subject)
    }

    /// A timer that has not ended.
    pub fn find(&self, handle: tn_timer) -> Option<usize> {
        let is_named = |timer: &Timer| timer.handle == handle && !timer.duty.is_over();
        self.timers.iter().position(is_named).filter(|_| handle != 0)
    }

    /// Notes a timer's handle, which never changes and is no other timer's.
    pub fn name(&mut self, index: usize, handle: tn_timer) {
        if self.timers[index].handle == 0 {
            assert!(self.timers.iter().all(|timer| timer.handle != handle), "issued twice");
            self.timers[index].handle = handle;
        }
        assert_eq!(self.timers[index].handle, handle);
    }

    pub fn index_of(&self, duty: &Duty) -> usize {
        self.timers.binary_search_by_key(&duty.index, |timer| timer.duty.index).unwrap()
    }

    /// Starts a timer that is new or posted, with a delay that counts from `origin`.
    pub fn start(&mut self, index: usize, origin: u64) {
        let timer = &mut self.timers[index];
        timer.started_at = self.events;
        let origin = if timer.flags & TN_TIMER_ABSOLUTE == 0 { origin } else { 0 };
        let deadline = timer.deadline.saturating_add(origin);
        if timer.duty.is_orphaned() {
            timer.duty.end();
        }
        self.schedule(index, deadline);
    }

    fn schedule(&mut self, index: usize, deadline: u64) {
        self.events += 1;
        let timer = &mut self.timers[index];
        (timer.state, timer.deadline, timer.scheduled_at) =
            (State::Scheduled, deadline, self.events);
        let may_be_called = self.opening.is_some() || self.stepping_to.is_some();
        timer.turn = if may_be_called { Turn::May } else { Turn::MustNot };
    }

    pub fn cancel(&mut self, index: usize) -> bool {
        let timer = &self.timers[index];
        let was_pending = timer.is_pending();
        if timer.state != State::InLastCall {
            timer.duty.end();
        }
        was_pending
    }

    fn due_by(&self) -> u64 {
        self.now.min(TN_NEVER - 1)
    }

    fn time_until(&self, deadline: u64) -> u64 {
        if deadline == TN_NEVER { TN_NEVER } else { deadline.saturating_sub(self.now) }
    }

    pub fn restart(&mut self, index: usize, time: u64, is_absolute: bool) -> bool {
        if self.timers[index].duty.is_orphaned() {
            return false;
        }
        match (self.timers[index].state, is_absolute) {
            (State::Paused, true) => self.timers[index].deadline = self.time_until(time),
            (State::Paused, false) => self.timers[index].deadline = time,
            (_, true) => self.schedule(index, time),
            (_, false) => self.schedule(index, self.now.saturating_add(time)),
        }
        true
    }

    pub fn remaining(&self, index: usize) -> Option<u64> {
        let timer = Some(&self.timers[index]).filter(|timer| timer.is_pending())?;
        Some(if timer.state == State::Paused {
            timer.deadline
        } else {
            self.time_until(timer.deadline)
        })
    }

    pub fn set_paused(&mut self, index: usize, paused: bool) -> bool {
        let Some(remaining) = self.remaining(index) else { return false };
        let timer = &mut self.timers[index];
        if paused {
            (timer.state, timer.deadline) = (State::Paused, remaining);
        } else if timer.state == State::Paused {
            self.schedule(index, self.now.saturating_add(remaining));
        }
        true
    }

    pub fn set_interval(&mut self, index: usize, interval: u64) -> bool {
        let timer = &mut self.timers[index];
        timer.is_pending().then(|| timer.interval = interval).is_some()
    }

    pub fn delay(&mut self, index: usize, delay: u64) -> bool {
        let timer = &mut self.timers[index];
        timer.is_pending().then(|| timer.deadline = timer.deadline.saturating_add(delay)).is_some()
    }

    pub fn set_turns(&mut self, turn: Turn) {
        self.timers.iter_mut().for_each(|timer| timer.turn = turn);
    }

    /// Follows a stepwise advance to a later pass, which must have skipped no deadline.
    pub fn step_to(&mut self, time: u64) {
        assert!(self.first_owed().is_none(), "left behind: {:?}", self.first_owed());
        let is_skipped =
            |t: &&Timer| t.is_scheduled() && self.now < t.deadline && t.deadline < time;
        let skipped = self.timers.iter().find(is_skipped);
        assert!(skipped.is_none(), "the clock went past {skipped:?} to {time}");
        self.now = time;
        self.set_turns(Turn::Must);
    }

    /// The target's timers that have started and not ended, oldest first.
    pub fn timers_of(&self, target: tn_ref) -> Vec<usize> {
        let belongs = |timer: &Timer| {
            timer.duty.subject == target && timer.state != State::Posted && !timer.duty.is_over()
        };
        let mut found: Vec<_> =
            (0..self.timers.len()).filter(|&i| belongs(&self.timers[i])).collect();
        found.sort_by_key(|&index| self.timers[index].started_at);
        found
    }

    pub fn next_deadline(&self) -> u64 {
        let scheduled = self.timers.iter().filter(|timer| timer.is_scheduled());
        scheduled.map(|timer| timer.deadline).min().unwrap_or(TN_NEVER)
    }

    /// The first of the timers that the latest pass has yet to call.
    pub fn first_owed(&self) -> Option<&Timer> {
        let is_owed =
            |t: &&Timer| t.turn == Turn::Must && t.deadline <= self.due_by() && t.is_scheduled();
        self.timers.iter().filter(is_owed).min_by_key(|timer| (timer.deadline, timer.scheduled_at))
    }

    pub fn deliver_letter(&mut self, origin: u64) {
        assert!(self.taken_post.is_none(), "a post was not called");
        match self.letters.pop_front().unwrap() {
            Letter::Post(duty) => self.taken_post = Some(duty),
            Letter::Start(index) if self.timers[index].state == State::Posted => {
                self.start(index, origin);
                self.timers[index].turn = Turn::Must;
            }
            Letter::Start(_) => {}
            Letter::Cancel(handle) => self.cancel_by_letter(handle),
        }
    }

    fn cancel_by_letter(&mut self, handle: tn_timer) {
        let started = self.find(handle).filter(|&i| self.timers[i].state != State::Posted);
        started.map(|index| self.cancel(index));
    }

    /// Returns how many functions and starts were dropped.
    pub fn discard_letters(&mut self) -> usize {
        let mut dropped = Vec::new();
        while let Some(letter) = self.letters.pop_front() {
            match letter {
                Letter::Post(duty) => dropped.push(duty),
                Letter::Start(index) if self.timers[index].state == State::Posted => {
                    dropped.push(self.timers[index].duty.clone());
                }
                Letter::Start(_) => {}
                Letter::Cancel(handle) => self.cancel_by_letter(handle),
            }
        }
        dropped.iter().for_each(|duty| duty.end());
        dropped.len()
    }

    /// Checks that it is this timer's turn, and returns its deadline and the periods that it missed.
    pub fn begin_call(&mut self, index: usize) -> (u64, u64) {
        let timer @ &Timer { deadline, interval, .. } = &self.timers[index];
        assert!(timer.is_scheduled(), "called after its end or while paused: {timer:?}");
        assert!(
            deadline <= self.due_by() && timer.turn != Turn::MustNot,
            "called early: {timer:?}"
        );
        if let Some(first) = self.first_owed() {
            let is_first = (deadline, timer.scheduled_at) <= (first.deadline, first.scheduled_at);
            assert!(is_first, "{timer:?} was called before {first:?}");
        }
        let made_up = if timer.flags & TN_TIMER_CATCH_UP == 0 { 0 } else { MAX_CATCH_UP };
        let missed =
            (self.due_by() - deadline).checked_div(interval).unwrap_or(0).saturating_sub(made_up);
        (self.opening, self.fired) = (None, self.fired + 1);
        if interval == 0 || timer.calls_left == 1 {
            self.timers[index].state = State::InLastCall;
        } else {
            self.schedule(index, (deadline + missed * interval).saturating_add(interval));
            self.timers[index].turn = Turn::Must;
        }
        let timer = &mut self.timers[index];
        timer.calls_left -= u64::from(timer.calls_left > 1);
        (deadline, missed)
    }

    pub fn end_call(&mut self, index: usize) {
        let timer = &self.timers[index];
        timer.duty.is_pulled.set(false);
        if timer.state == State::InLastCall {
            timer.duty.end();
        }
    }
}
