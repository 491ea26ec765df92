//! An edit as a value, so that one from another thread can wait for the scheduler to be free.

use super::bulk::{Clearing, PAUSED_LATER};
use super::callback::PendingCleanups;
use super::countdown::Timing;
use super::state::{NewEntry, Scheduler};
use super::targets::{Address, Owner};
use crate::error::{Error, Result};
use crate::host::Cleanup;

/// What to remove of one target.
#[derive(Clone, Copy)]
pub enum Part {
    Update,
    Timer,
    Timers,
    All,
}

/// One that names a timer comes with its key. Each `i32` is a priority.
pub enum Edit {
    AddUpdate(NewEntry, i32),
    AddTimer(NewEntry, Timing),
    RestartTimer(Address, Timing),
    Remove(Address, Part),
    RemoveAllUpdates(i32),
    RemoveAllTimers,
    Clear(i32, Clearing),
    SetPaused(Address, bool),
    SetAllPaused(i32, bool),
    /// Pauses all, and remembers the targets as `PAUSED_LATER`.
    PauseAllLater(i32),
    SetTimeScale(f64),
}

impl Edit {
    pub(super) fn owner(&self) -> Option<Owner> {
        let (Self::AddUpdate(entry, _) | Self::AddTimer(entry, _)) = self else { return None };
        entry.owner
    }

    /// Whether it must be applied again, once its cleanups have run.
    #[inline(always)]
    pub(super) fn is_unfinished(&self) -> bool {
        matches!(self, Self::Clear(_, stage) if *stage != Clearing::Done)
    }

    /// That of a callback which the scheduler has not taken.
    #[inline(always)]
    pub(super) fn into_cleanup(self) -> Cleanup {
        match self {
            Self::AddUpdate(entry, _) | Self::AddTimer(entry, _) => {
                entry.callback.map_or(Cleanup::NONE, |callback| callback.into_cleanup())
            }
            _ => Cleanup::NONE,
        }
    }
}

impl Scheduler {
    /// Returns how many entries it has removed or restarted.
    #[inline(always)]
    pub(super) fn apply(
        &mut self,
        edit: &mut Edit,
        key: &[u8],
        pending: &mut PendingCleanups,
    ) -> Result<usize> {
        let removed = match *edit {
            Edit::AddUpdate(ref entry, _) if entry.is_script => return Err(NO_SCRIPT),
            Edit::AddTimer(ref entry, _) if entry.is_script && !self.rules.is_engine => {
                return Err(NO_SCRIPT);
            }
            Edit::AddUpdate(ref mut entry, priority) => {
                return self.add_update(entry, priority, pending).map(|()| 0);
            }
            Edit::AddTimer(ref mut entry, timing) => {
                return self.add_timer(entry, key, timing, pending).map(|()| 0);
            }
            Edit::RestartTimer(target, timing) => {
                return Ok(self.restart_timer(target, key, timing).into());
            }
            Edit::Remove(target, part) => {
                let Some(id) = self.targets.find(target) else { return Ok(0) };
                match part {
                    Part::Update => self.remove_update(id, pending),
                    Part::Timer => self.remove_named_timer(id, key, pending),
                    Part::Timers => self.remove_timers(id, pending),
                    Part::All => self.forget(id, pending),
                }
            }
            Edit::RemoveAllUpdates(priority) => self.remove_all_updates(priority, pending),
            Edit::RemoveAllTimers => self.remove_all_timers(pending),
            Edit::Clear(priority, ref mut stage) => {
                *stage = self.clear(*stage, priority, pending);
                0
            }
            Edit::SetPaused(PAUSED_LATER, false) if self.rules.is_engine => {
                self.resume_paused_later();
                return Ok(0);
            }
            Edit::SetPaused(target, paused) => {
                self.set_paused(target, paused);
                return Ok(0);
            }
            Edit::SetAllPaused(priority, paused) => {
                self.set_all_paused(priority, paused);
                return Ok(0);
            }
            Edit::PauseAllLater(priority) => return self.pause_all_later(priority).map(|()| 0),
            Edit::SetTimeScale(scale) => {
                self.pace.scale = scale;
                return Ok(0);
            }
        };
        self.note_size();
        Ok(removed)
    }
}

const NO_SCRIPT: Error = Error::invalid(
    "`spec->flags` has TN_SCHEDULE_SCRIPT; expected that only for a timer under an engine's rules",
);
