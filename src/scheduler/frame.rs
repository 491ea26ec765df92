//! Running a frame: updates, then timers, then posted work.

use super::callback::{Firing, PendingCleanups};
use super::pace::Steps;
use super::run_pending;
use super::state::Scheduler;
use super::updates::{BANDS, Stop};
use crate::error::{Error, Result, Status};
use crate::host::{Cleanup, call_out};
use crate::object::{self, Ref};
use crate::ownership::{self, CallGuard};

/// What has to be done outside the borrow before the next callback.
enum Chore {
    CleanUp(Cleanup),
    RemoveOrphan,
}

impl Scheduler {
    #[inline]
    fn move_clock(&mut self, delta: f64) -> Result<Steps> {
        if self.in_frame {
            let text = "is in the middle of a frame; expected no advance from its own callbacks";
            return Err(Error::new(Status::Busy, text));
        }
        let delta = self.pace.scaled(delta)?;
        self.timers.clock.advance(delta)?;
        Ok(self.pace.take_steps(delta, self.timers.max_catch_up))
    }

    #[inline]
    fn has_work(&self) -> bool {
        self.updates.len() > 0 || self.timers.may_be_due() || self.targets.may_have_orphans()
    }

    #[inline(always)]
    fn next_chore(&mut self) -> Option<Chore> {
        match self.cleanups.end_firing() {
            Some(cleanup) => Some(Chore::CleanUp(cleanup)),
            None => self.targets.may_have_orphans().then_some(Chore::RemoveOrphan),
        }
    }

    #[inline(always)]
    fn next_timer(&mut self) -> Option<Firing> {
        let (callback, shot) = self.timers.next_due(&mut self.targets)?;
        self.cleanups.mark_in_use(callback);
        if shot.is_last {
            // Its cleanup is in use, so it is held back and nothing is pending yet.
            self.cleanups.retire(callback, &mut PendingCleanups::default());
        }
        Some(callback.firing(shot.delta))
    }
}

#[inline]
pub fn advance(handle: Ref, delta: f64) -> Result<()> {
    // A frame with nothing to call ends here, without retaining the scheduler.
    let quick = ownership::try_with_fast(handle, |scheduler: &mut Scheduler, posts| {
        let steps = scheduler.move_clock(delta).ok()?;
        Some((steps, scheduler.has_work() || posts.has_mail()))
    });
    match quick {
        Some((_, false)) => Ok(()),
        Some((steps, true)) => run_frame(handle, steps),
        None => advance_general(handle, delta),
    }
}

#[cold]
fn advance_general(handle: Ref, delta: f64) -> Result<()> {
    let steps = ownership::with(handle, |scheduler: &mut Scheduler| scheduler.move_clock(delta));
    run_frame(handle, steps.map_err(|error| error.about(handle))?)
}

#[inline(never)]
fn run_frame(handle: Ref, Steps { count, delta }: Steps) -> Result<()> {
    let guard = CallGuard::<Scheduler>::new(handle)?;
    guard.state().in_frame = true;
    guard.state().timers.begin_frame();
    for _ in 0..count {
        if guard.state().updates.len() == 0 {
            break;
        }
        guard.state().updates.begin_walk();
        for band in 0..BANDS {
            if guard.state().updates.enter(band) {
                run_updates(&guard, band, delta);
            }
        }
    }
    run_timers(&guard);
    if guard.shared().has_mail() {
        let batch = guard.shared().take_all();
        batch.iter().for_each(|post| post.call());
        batch.into_iter().for_each(|post| post.into_cleanup().run());
    }
    guard.state().in_frame = false;
    Ok(())
}

fn run_updates(guard: &CallGuard<Scheduler>, band: usize, delta: f64) {
    let mut next = Some(0);
    while let Some(position) = next {
        do_chores(guard);
        let position = guard.state().updates.resume(position);
        next = call_out(|| call_updates(guard, band, position, delta));
    }
}

/// Calls updates until there is a chore, and returns where to go on. `None` at the band's end.
#[inline(never)]
fn call_updates(
    guard: &CallGuard<Scheduler>,
    band: usize,
    mut position: usize,
    delta: f64,
) -> Option<usize> {
    loop {
        let mut state = guard.state();
        if state.targets.may_have_orphans() {
            return Some(position);
        }
        let stop = state.updates.visit(band, position);
        drop(state);
        match stop {
            Stop::Call(callback) => callback.firing(delta).run(),
            Stop::Skip => {}
            Stop::Edited => return Some(position),
            Stop::End => return None,
        }
        position += 1;
    }
}

#[inline(never)]
fn run_timers(guard: &CallGuard<Scheduler>) {
    loop {
        do_chores(guard);
        let Some(firing) = guard.state().next_timer() else { return };
        call_out(|| firing.run());
    }
}

#[inline(always)]
fn do_chores(guard: &CallGuard<Scheduler>) {
    loop {
        let Some(chore) = guard.state().next_chore() else { return };
        match chore {
            Chore::CleanUp(cleanup) => cleanup.run(),
            Chore::RemoveOrphan => remove_orphan(guard),
        }
    }
}

/// Removes the entries of one target whose owner has died.
#[cold]
fn remove_orphan(guard: &CallGuard<Scheduler>) {
    let Some(id) = guard.state().targets.next_orphan() else { return };
    let owner = guard.state().targets.all[id].owner().expect("an orphan had an owner");
    let mut pending = PendingCleanups::default();
    let entries = guard.state().forget(id, &mut pending);
    // A destructor that is still running may have been about to remove them.
    if entries > 0 && owner.reported_as.is_some() && !object::is_dying(owner.handle) {
        let text = format_args!(
            "was destroyed while still scheduled; expected it to unschedule itself first \
             (callbacks removed: {entries})"
        );
        object::report_text(Status::Stale, owner.handle, owner.reported_as, text);
    }
    run_pending(guard, pending);
}
