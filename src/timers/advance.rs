//! A pass over a queue: posted work, then the timers that are due, then the dead targets' timers.

use super::control::end_ring;
use super::firing::Firing;
use super::queue::Queue;
use super::task::Action;
use super::{remote, wake};
use crate::error::{Error, Result, Status};
use crate::object::{self, Ref};
use crate::ownership::{self, CallGuard};
use crate::sys;
use crate::wheel::Step;

/// Where a pass stops early and leaves the rest due.
#[derive(Clone, Copy)]
pub struct Budget {
    calls: Option<usize>,
    /// On the system's clock. Posts get the first half, so that they cannot starve the timers.
    posts_until: Option<u64>,
    until: Option<u64>,
}

impl Budget {
    pub const UNLIMITED: Self = Self { calls: None, posts_until: None, until: None };

    /// 0 is no limit. The time counts from now.
    pub fn new(calls: usize, time: u64) -> Self {
        let start = (time != 0).then(sys::now);
        Self {
            calls: (calls != 0).then_some(calls),
            posts_until: start.map(|start| start.saturating_add(time / 2)),
            until: start.map(|start| start.saturating_add(time)),
        }
    }
}

#[inline(always)]
pub(super) fn has_passed(time: Option<u64>) -> bool {
    time.is_some_and(|time| sys::now() >= time)
}

/// Marks a queue as advancing, until it is dropped.
pub(super) struct Advancing(pub CallGuard<Queue>);

impl Advancing {
    #[inline(always)]
    pub fn begin(queue: Ref) -> Result<Self> {
        let held = CallGuard::<Queue>::new(queue)?;
        if std::mem::replace(&mut held.state().is_advancing, true) {
            let text = "is already advancing; expected a call from outside its callbacks";
            return Err(Error::new(Status::Busy, text).about(queue));
        }
        Ok(Self(held))
    }

    /// Returns the number of timer calls. The caller then has the listener told.
    #[inline(always)]
    pub fn pass(&self, now: u64, budget: Budget) -> usize {
        self.open_pass(now, budget);
        let mut calls = 0;
        self.take_due(
            budget,
            #[inline(always)]
            |firing| {
                crate::host::call_out(|| self.call(&firing));
                calls += 1;
                self.finish_firing();
                budget.calls.is_none_or(|most| calls < most)
            },
        );
        self.end_dead_targets_timers();
        calls
    }

    #[inline(always)]
    fn open_pass(&self, now: u64, budget: Budget) {
        self.0.state().promised_wake = 0;
        // The timer that was last pulled counts as running until here.
        self.finish_firing();
        if self.0.shared().mailbox.has_mail() {
            remote::deliver(&self.0, now, budget.posts_until);
        }
        self.0.state().wheel.begin_pass(now);
    }

    /// Hands the pass's timers to `fire`, for as long as that returns true and there is time.
    #[inline(always)]
    fn take_due(&self, budget: Budget, mut fire: impl FnMut(Firing) -> bool) {
        loop {
            let mut state = self.0.state();
            match state.wheel.take_due() {
                Step::Due(due) => match state.begin_firing(self.0.handle(), due) {
                    Ok(firing) => {
                        drop(state);
                        if !fire(firing) {
                            return;
                        }
                    }
                    Err(remains) => {
                        drop(state);
                        remains.settle();
                    }
                },
                Step::Working => {}
                Step::Done => return,
            }
            if has_passed(budget.until) {
                return;
            }
        }
    }

    #[inline(always)]
    fn call(&self, Firing { action, context, event }: &Firing) {
        match action {
            // SAFETY: the spec's maker vouched for the pair, and nothing is borrowed.
            Action::Call(callback) => unsafe { callback(context.0, event) },
            Action::Send(selector) => {
                // SAFETY: as above.
                if let Err(error) = unsafe { selector.send(event.target, *context) } {
                    object::report(error);
                }
            }
        }
    }

    #[inline(always)]
    fn finish_firing(&self) {
        if !self.0.state().finish_firing_quickly() {
            let aftermath = self.0.state().finish_firing();
            aftermath.settle();
        }
    }

    /// Goes on while cleanups kill further targets.
    #[inline(always)]
    pub fn end_dead_targets_timers(&self) {
        while self.0.state().targets.may_have_dead() {
            let ring = self.0.state().targets.detach_dead();
            if ring.is_none() {
                break;
            }
            end_ring(&self.0, ring);
        }
    }
}

impl Drop for Advancing {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.state().is_advancing = false;
    }
}

/// Moves the clock if that is all that an advance would do.
#[inline(always)]
pub fn advance_idly(queue: Ref, now: u64) -> bool {
    let moved = ownership::try_with_fast(
        queue,
        #[inline(always)]
        |state: &mut Queue, shared| {
            let has_chores = state.is_advancing
                || state.has_listener
                || !state.running.is_nobody()
                || state.targets.may_have_dead()
                || shared.mailbox.has_mail();
            (!has_chores && state.wheel.idle_until(now)).then_some(())
        },
    );
    moved.is_some()
}

#[inline(always)]
pub fn advance(queue: Ref, now: u64, budget: Budget) -> Result<usize> {
    let advancing = Advancing::begin(queue)?;
    let calls = advancing.pass(now, budget);
    wake::renew(&advancing.0);
    Ok(calls)
}

/// Opens a pass whose timers the host takes with `pull`.
pub fn begin_pull(queue: Ref, now: u64) -> Result<()> {
    let advancing = Advancing::begin(queue)?;
    advancing.open_pass(now, Budget::UNLIMITED);
    // The host may never pull to the end, where the listener is told again.
    wake::renew(&advancing.0);
    Ok(())
}

/// The next timer of the open pass, which counts as running until the next pull or pass.
pub fn pull(queue: Ref) -> Result<Option<Firing>> {
    let advancing = Advancing::begin(queue)?;
    advancing.finish_firing();
    let mut firing = None;
    advancing.take_due(Budget::UNLIMITED, |first| {
        firing = Some(first);
        false
    });
    if firing.is_none() {
        advancing.end_dead_targets_timers();
        wake::renew(&advancing.0);
    }
    // If this call has the last reference, the timer's context is about to be cleaned up.
    drop(advancing);
    Ok(firing.filter(|_| object::is_alive(queue)))
}
