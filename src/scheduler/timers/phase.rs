//! A frame's timer phase: a cursor moves up through the due timers and gives each one turn.

use super::{Group, TimerId, Timers, wheel_time};
use crate::scheduler::agenda::{Turn, TurnOrder};
use crate::scheduler::callback::Callback;
use crate::scheduler::countdown::Shot;
use crate::scheduler::targets::{TargetId, Targets};
use crate::scheduler::time::Ticks;
use crate::sys::prefetch;
use crate::wheel::Step;

#[derive(Default)]
pub struct Phase {
    /// The latest turn; below every timer before the first.
    cursor: TurnOrder,
    /// Whose group the cursor is in.
    running: Option<TargetId>,
    /// Whether that group has been paused or has lost a timer. If not, leaving it takes no work.
    running_changed: bool,
    /// The timer at the cursor, if it is due more calls.
    behind: Option<TimerId>,
    /// How many it has had, if so.
    calls: u32,
}

impl Phase {
    pub fn has_passed(&self, place: TurnOrder) -> bool {
        place <= self.cursor
    }
}

impl Timers {
    #[inline]
    pub fn may_be_due(&self) -> bool {
        !self.agenda.is_empty() || self.wheel.may_be_due(wheel_time(self.clock.now))
    }

    /// Lists what the clock has reached.
    fn gather(&mut self) {
        self.wheel.begin_pass(wheel_time(self.clock.now));
        loop {
            // In batches, so that the cache misses on timers and on contexts overlap.
            let mut batch = [None; 32];
            let is_done = self.take_due(&mut batch);
            for id in batch.iter().map_while(|id| *id) {
                let timer = &mut self.all[id];
                timer.listed = true;
                self.agenda.add(Turn { place: timer.place, timer: id });
                timer.callback.prefetch();
                prefetch(timer.address as *const u8);
            }
            if is_done {
                return;
            }
        }
    }

    /// Returns whether that was all.
    fn take_due(&mut self, batch: &mut [Option<TimerId>]) -> bool {
        for id in batch {
            let due = loop {
                match self.wheel.take_due() {
                    Step::Due(alarm) => break alarm.payload.expect("it was filled in"),
                    Step::Working => {}
                    Step::Done => return true,
                }
            };
            self.all.prefetch(due);
            *id = Some(due);
        }
        false
    }

    pub fn begin_frame(&mut self) {
        self.phase = Some(Phase::default());
        if self.wheel.may_be_due(wheel_time(self.clock.now)) {
            self.gather();
        }
    }

    pub fn is_running(&self, group: &Group) -> bool {
        self.phase.as_ref().is_some_and(|phase| phase.cursor.group == group.sequence)
    }

    pub(super) fn note_change(&mut self, group: &Group) {
        if let Some(phase) = &mut self.phase {
            phase.running_changed |= phase.cursor.group == group.sequence;
        }
    }

    /// A frame's delta counts for a group once the cursor has got that far.
    pub(super) fn time_seen_by(&self, group: u64) -> Ticks {
        match &self.phase {
            Some(phase) if group > phase.cursor.group => self.clock.previous(),
            _ => self.clock.now,
        }
    }

    /// The frame's next call, or `None` when the phase has ended. A timer is removed before its
    /// last call, so that its name is free by then.
    #[inline(always)]
    pub fn next_due(&mut self, targets: &mut Targets) -> Option<(Callback, Shot)> {
        loop {
            let phase = self.phase.as_mut()?;
            let is_new_turn = phase.behind.is_none();
            let unfinished = phase.behind.take().map(|timer| Turn { place: phase.cursor, timer });
            let Some(turn) = unfinished.or_else(|| self.agenda.take_first()) else { break };
            let Some(timer) = self.all.get(turn.timer).filter(|timer| timer.place == turn.place)
            else {
                continue;
            };
            let is_due = match is_new_turn {
                true => !timer.frozen && timer.countdown.deadline() <= self.clock.now,
                // A restart ends the turn.
                false => timer.countdown.is_armed(),
            };
            if !is_due {
                self.end_turn(turn);
                continue;
            }
            if is_new_turn {
                self.move_cursor(turn.place, timer.target, targets);
            }
            if let Some(due) = self.fire(turn, targets) {
                return Some(due);
            }
        }
        self.agenda.end_frame();
        let phase = self.phase.take()?;
        self.leave_group(phase.running.filter(|_| phase.running_changed)?, targets);
        None
    }

    #[inline(always)]
    fn move_cursor(&mut self, place: TurnOrder, target: TargetId, targets: &mut Targets) {
        let Some(phase) = &mut self.phase else { return };
        let is_leaving = phase.running_changed && phase.cursor.group != place.group;
        let previous = phase.running.replace(target);
        (phase.cursor, phase.calls) = (place, 0);
        if is_leaving && let Some(previous) = previous {
            phase.running_changed = false;
            self.leave_group(previous, targets);
        }
    }

    /// Leaves the timer as it will be after the call.
    #[inline(always)]
    fn fire(&mut self, turn: Turn, targets: &mut Targets) -> Option<(Callback, Shot)> {
        let timer = &mut self.all[turn.timer];
        let Some(shot) = timer.countdown.fire(&self.clock) else {
            self.end_turn(turn);
            return None;
        };
        let callback = timer.callback;
        if shot.is_last {
            let group = targets.all[timer.target].group.as_mut().expect("a timer has a group");
            self.remove(turn.timer, group);
        } else if shot.is_behind {
            self.catch_up(turn);
        } else {
            self.end_turn(turn);
        }
        Some((callback, shot))
    }

    fn catch_up(&mut self, turn: Turn) {
        let Some(phase) = &mut self.phase else { return };
        phase.calls = phase.calls.saturating_add(1);
        if phase.calls < self.max_catch_up || self.max_catch_up == 0 {
            phase.behind = Some(turn.timer);
        } else {
            self.all[turn.timer].countdown.drop_backlog(self.clock.now);
            self.end_turn(turn);
        }
    }

    #[inline(always)]
    fn end_turn(&mut self, turn: Turn) {
        let timer = &mut self.all[turn.timer];
        if !timer.frozen && self.clock.is_near(timer.countdown.deadline()) {
            return self.agenda.postpone(turn);
        }
        timer.listed = false;
        self.file(turn.timer);
    }

    /// Does what was put off while the group was running.
    #[inline(never)]
    fn leave_group(&mut self, target: TargetId, targets: &mut Targets) {
        match &mut targets.all[target].group {
            Some(group) if group.first.is_some() => self.set_paused(group, group.paused),
            group => {
                *group = None;
                targets.drop_if_unused(target);
            }
        }
    }
}
