//! When one timer fires, and with what delta.

use super::rules::Lateness;
use super::time::{Clock, Span, Ticks};
use crate::error::Result;

/// A timer's settings.
#[derive(Clone, Copy)]
pub struct Timing {
    pub interval: Span,
    /// Zero once it is spent.
    delay: Span,
    /// 0: no limit.
    calls_left: u64,
}

impl Timing {
    #[inline(always)]
    pub fn new(delay: f64, interval: f64, count: u64) -> Result<Self> {
        let interval = Span::to_wait(interval, "interval")?;
        Ok(Self { interval, delay: Span::to_wait(delay, "delay")?, calls_left: count })
    }
}

pub struct Countdown {
    timing: Timing,
    /// The time up to which calls have been made; `None` until the first turn arms it.
    base: Option<Ticks>,
}

/// One call that a timer has been charged for.
pub struct Shot {
    pub delta: f64,
    pub is_last: bool,
    /// Whether it may be due another in the same frame.
    pub is_behind: bool,
    pub is_after_delay: bool,
}

impl Countdown {
    pub fn new(timing: Timing) -> Self {
        Self { timing, base: None }
    }

    /// An unarmed timer is due at once.
    pub fn deadline(&self) -> Ticks {
        let Timing { interval, delay, .. } = self.timing;
        let wait = if delay.is_zero() { interval } else { delay };
        self.base.map_or(0, |base| base.saturating_add(wait.ticks))
    }

    pub fn is_armed(&self) -> bool {
        self.base.is_some()
    }

    pub fn disarm(&mut self) {
        self.base = None;
    }

    /// The time that has passed still counts.
    pub fn set_interval(&mut self, interval: Span) {
        self.timing.interval = interval;
    }

    /// Leaves out time that was spent paused.
    pub fn skip(&mut self, ticks: Ticks) {
        self.base = self.base.map(|base| base + ticks);
    }

    /// For a timer that is due. An unarmed one is only armed.
    #[inline(always)]
    pub fn fire(&mut self, clock: &Clock, lateness: Lateness) -> Option<Shot> {
        let base = self.base.replace(clock.now)?;
        let Timing { interval, delay, calls_left } = &mut self.timing;
        let (is_last, is_after_delay) = (*calls_left == 1, !delay.is_zero());
        *calls_left = calls_left.saturating_sub(1);
        let waited = if is_after_delay { std::mem::take(delay) } else { *interval };
        let reached = base + waited.ticks;
        if waited.is_zero() || lateness == Lateness::OneLongCall {
            if is_after_delay {
                self.base = Some(reached);
            }
            let delta = clock.seconds_since(base);
            return Some(Shot { delta, is_last, is_behind: false, is_after_delay });
        }
        self.base = Some(reached);
        // The delay's call may yet shorten the interval.
        let is_behind = lateness == Lateness::CatchUp
            && (is_after_delay || clock.now - reached >= interval.ticks);
        Some(Shot { delta: waited.seconds, is_last, is_behind, is_after_delay })
    }

    /// Gives up the whole intervals that are due, and keeps the phase.
    pub fn drop_backlog(&mut self, now: Ticks) {
        let part = |base: Ticks| (now - base).checked_rem(self.timing.interval.ticks);
        self.base = self.base.map(|base| part(base).map_or(base, |ticks| now - ticks));
    }
}
