//! The queue's rules, written plainly over a sorted set.

use std::collections::{BTreeMap, BTreeSet};

use tenure::ffi::*;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Waiting { deadline: u64, order: u64 },
    Paused { left: u64 },
    InLastCall,
    Ended,
}

pub struct Timer {
    pub handle: tn_timer,
    pub state: State,
    pub interval: u64,
    pub calls_left: u64,
    pub catches_up: bool,
    pub target: tn_ref,
    pub has_cleanup: bool,
    pub cleanups: u32,
    /// A payload is the id and this count, which each call raises.
    pub payload_calls: Option<usize>,
}

#[derive(Default)]
pub struct Model {
    pub now: u64,
    pub timers: Vec<Timer>,
    pub pending: usize,
    pub by_target: BTreeMap<tn_ref, Vec<usize>>,
    waiting: BTreeSet<(u64, u64, usize)>,
    /// Started or restarted during this advance.
    held_back: BTreeSet<usize>,
    last_order: u64,
}

impl Model {
    pub fn add(&mut self, timer: Timer, deadline: u64) {
        self.by_target.entry(timer.target).or_default().push(self.timers.len());
        self.timers.push(timer);
        self.schedule(self.timers.len() - 1, deadline);
    }

    pub fn set(&mut self, id: usize, state: State) {
        self.pending -= usize::from(self.is_pending(id));
        if let State::Waiting { deadline, order } = self.timers[id].state {
            self.waiting.remove(&(deadline, order, id));
        }
        if let State::Waiting { deadline, order } = state {
            self.waiting.insert((deadline, order, id));
        }
        self.timers[id].state = state;
        self.pending += usize::from(self.is_pending(id));
    }

    fn schedule(&mut self, id: usize, deadline: u64) {
        self.last_order += 1;
        self.set(id, State::Waiting { deadline, order: self.last_order });
        self.held_back.insert(id);
    }

    pub fn is_pending(&self, id: usize) -> bool {
        matches!(self.timers[id].state, State::Waiting { .. } | State::Paused { .. })
    }

    pub fn remaining(&self, id: usize) -> Option<u64> {
        match self.timers[id].state {
            State::Waiting { deadline: TN_NEVER, .. } => Some(TN_NEVER),
            State::Waiting { deadline, .. } => Some(deadline.saturating_sub(self.now)),
            State::Paused { left } => Some(left),
            State::InLastCall | State::Ended => None,
        }
    }

    pub fn cancel(&mut self, id: usize) -> bool {
        let was_pending = self.is_pending(id);
        if was_pending {
            self.set(id, State::Ended);
        }
        was_pending
    }

    pub fn restart(&mut self, id: usize, delay: u64) -> bool {
        match self.timers[id].state {
            State::Ended => return false,
            State::Paused { .. } => self.set(id, State::Paused { left: delay }),
            _ => self.schedule(id, self.now.saturating_add(delay)),
        }
        true
    }

    pub fn restart_at(&mut self, id: usize, deadline: u64) -> bool {
        match self.timers[id].state {
            State::Waiting { .. } | State::InLastCall => self.schedule(id, deadline),
            _ if deadline == TN_NEVER => return self.restart(id, TN_NEVER),
            _ => return self.restart(id, deadline.saturating_sub(self.now)),
        }
        true
    }

    pub fn set_paused(&mut self, id: usize, paused: bool) -> bool {
        match (self.timers[id].state, self.remaining(id)) {
            (State::Waiting { .. }, Some(left)) if paused => self.set(id, State::Paused { left }),
            (State::Paused { left }, _) if !paused => {
                self.schedule(id, self.now.saturating_add(left))
            }
            _ => {}
        }
        self.is_pending(id)
    }

    pub fn set_interval(&mut self, id: usize, interval: u64) -> bool {
        if self.is_pending(id) {
            self.timers[id].interval = interval;
        }
        self.is_pending(id)
    }

    pub fn delay(&mut self, id: usize, delay: u64) -> bool {
        match self.timers[id].state {
            State::Waiting { deadline, order } => {
                self.set(id, State::Waiting { deadline: deadline.saturating_add(delay), order })
            }
            State::Paused { left } => {
                self.set(id, State::Paused { left: left.saturating_add(delay) })
            }
            State::InLastCall | State::Ended => {}
        }
        self.is_pending(id)
    }

    /// The handles of the target's scheduled timers, in the order of their calls.
    pub fn listing(&self, target: tn_ref) -> Vec<tn_timer> {
        let timers = self.waiting.iter().map(|&(.., id)| &self.timers[id]);
        timers.filter(|timer| timer.target == target).map(|timer| timer.handle).collect()
    }

    pub fn timers_of(&self, target: tn_ref) -> Vec<usize> {
        self.by_target.get(&target).cloned().unwrap_or_default()
    }

    /// Returns how many had a call pending.
    pub fn end_target(&mut self, target: tn_ref) -> usize {
        let before = self.pending;
        self.timers_of(target).into_iter().for_each(|id| self.set(id, State::Ended));
        before - self.pending
    }

    pub fn next_deadline(&self) -> u64 {
        self.waiting.first().map_or(TN_NEVER, |&(deadline, ..)| deadline)
    }

    pub fn begin_advance(&mut self, now: u64) {
        self.now = now.max(self.now);
        self.held_back.clear();
    }

    pub fn next_due(&self) -> Option<(usize, u64)> {
        let mut due = self
            .waiting
            .iter()
            .take_while(|&&(deadline, ..)| deadline <= self.now && deadline != TN_NEVER);
        due.find(|(.., id)| !self.held_back.contains(id)).map(|&(deadline, _, id)| (id, deadline))
    }

    /// Returns the periods missed.
    pub fn fire(&mut self, id: usize, deadline: u64) -> u64 {
        let timer = &mut self.timers[id];
        let behind =
            (self.now.min(TN_NEVER - 1) - deadline).checked_div(timer.interval).unwrap_or(0);
        let missed = if timer.catches_up { behind.saturating_sub(1000) } else { behind };
        if timer.interval == 0 || timer.calls_left == 1 {
            self.set(id, State::InLastCall);
        } else {
            timer.calls_left = timer.calls_left.saturating_sub(1);
            let next = u128::from(deadline) + u128::from(timer.interval) * (u128::from(missed) + 1);
            self.schedule(id, next.try_into().unwrap_or(TN_NEVER));
            self.held_back.remove(&id);
        }
        missed
    }
}
