//! Every edit of a scheduler. None calls the host: each adds to the cleanups that it is given.

use super::callback::{Cleanups, FrameFn, PendingCleanups};
use super::countdown::Timing;
use super::pace::Pace;
use super::targets::{Address, Owner, TargetId, Targets};
use super::timers::{TimerId, Timers};
use super::updates::Updates;
use crate::error::Result;
use crate::host::HostCallback;

pub struct Scheduler {
    pub(super) targets: Targets,
    pub(super) updates: Updates,
    pub(super) timers: Timers,
    pub(super) cleanups: Cleanups,
    pub(super) pace: Pace,
    pub(super) in_frame: bool,
}

/// What a new update and a new timer have in common.
pub struct NewEntry {
    pub target: Address,
    pub owner: Option<Owner>,
    pub paused: bool,
    pub callback: HostCallback<FrameFn>,
}

impl Scheduler {
    pub(super) fn new() -> Self {
        Self {
            targets: Targets::default(),
            updates: Updates::default(),
            timers: Timers::new(),
            cleanups: Cleanups::default(),
            pace: Pace::new(),
            in_frame: false,
        }
    }

    pub fn add_update(
        &mut self,
        entry: NewEntry,
        priority: i32,
        pending: &mut PendingCleanups,
    ) -> Result<()> {
        let found = self.targets.prepare(entry.target, entry.owner)?;
        self.cleanups.reserve()?;
        self.updates.reserve(priority)?;
        let id = self.targets.enter(found, entry.target, entry.owner)?;
        self.take_update(id, pending);
        let callback = self.cleanups.accept(entry.callback);
        self.targets.all[id].update =
            Some(self.updates.insert(entry.target, priority, entry.paused, callback));
        Ok(())
    }

    #[inline(always)]
    pub fn add_timer(
        &mut self,
        entry: NewEntry,
        key: &[u8],
        timing: Timing,
        pending: &mut PendingCleanups,
    ) -> Result<()> {
        let found = self.targets.prepare(entry.target, entry.owner)?;
        self.cleanups.reserve()?;
        if let Some(timer) = found.and_then(|id| self.timer_of(id, key)) {
            self.targets.enter(found, entry.target, entry.owner)?;
            let replaced =
                self.timers.replace_callback(timer, self.cleanups.accept(entry.callback));
            self.cleanups.retire(replaced, pending);
            self.timers.restart(timer, timing);
            return Ok(());
        }
        let room = self.timers.prepare(key)?;
        let entered = self.targets.enter(found, entry.target, entry.owner);
        let id = entered.inspect_err(|_| self.timers.give_back(&room))?;
        let group =
            self.targets.all[id].group.get_or_insert_with(|| self.timers.new_group(entry.paused));
        self.timers.insert(
            room,
            (id, entry.target),
            group,
            timing,
            self.cleanups.accept(entry.callback),
        );
        Ok(())
    }

    pub fn restart_timer(&mut self, target: Address, key: &[u8], timing: Timing) -> bool {
        self.find_timer(target, key).map(|(_, timer)| self.timers.restart(timer, timing)).is_some()
    }

    #[inline(always)]
    pub fn has_timer(&self, target: Address, key: &[u8]) -> bool {
        self.find_timer(target, key).is_some()
    }

    pub fn update_priority(&self, target: Address) -> Option<i32> {
        Some(self.targets.all[self.targets.find(target)?].update?.priority)
    }

    pub fn timer_count(&self) -> usize {
        self.timers.len()
    }

    pub fn update_count(&self) -> usize {
        self.updates.len()
    }

    #[inline(always)]
    fn find_timer(&self, target: Address, key: &[u8]) -> Option<(TargetId, TimerId)> {
        let id = self.targets.find(target)?;
        Some((id, self.timer_of(id, key)?))
    }

    fn timer_of(&self, id: TargetId, key: &[u8]) -> Option<TimerId> {
        self.timers.find(self.targets.all[id].group.as_ref()?, key)
    }

    pub fn remove_update(&mut self, target: Address, pending: &mut PendingCleanups) -> bool {
        let Some(id) = self.targets.find(target) else { return false };
        let removed = self.take_update(id, pending);
        self.drop_if_empty(id);
        removed
    }

    pub fn remove_timer(
        &mut self,
        target: Address,
        key: &[u8],
        pending: &mut PendingCleanups,
    ) -> bool {
        let Some((id, timer)) = self.find_timer(target, key) else { return false };
        if let Some(group) = &mut self.targets.all[id].group {
            self.cleanups.retire(self.timers.remove(timer, group), pending);
        }
        self.drop_if_empty(id);
        true
    }

    pub fn remove_timers(&mut self, target: Address, pending: &mut PendingCleanups) -> usize {
        let Some(id) = self.targets.find(target) else { return 0 };
        let removed = self.take_timers(id, pending);
        self.drop_if_empty(id);
        removed
    }

    pub fn remove_target(&mut self, target: Address, pending: &mut PendingCleanups) -> usize {
        self.targets.find(target).map_or(0, |id| self.forget(id, pending))
    }

    pub fn remove_all_updates(
        &mut self,
        min_priority: i32,
        pending: &mut PendingCleanups,
    ) -> usize {
        let mut removed = 0;
        self.for_each_target(|scheduler, id| {
            if scheduler.has_update_from(id, min_priority) {
                removed += usize::from(scheduler.take_update(id, pending));
                scheduler.drop_if_empty(id);
            }
        });
        removed
    }

    pub fn remove_all_timers(&mut self, pending: &mut PendingCleanups) -> usize {
        let mut removed = 0;
        self.for_each_target(|scheduler, id| {
            removed += scheduler.take_timers(id, pending);
            scheduler.drop_if_empty(id);
        });
        removed
    }

    /// Leaves nothing that a later target at the same address could inherit. Returns how many
    /// entries it had.
    pub(super) fn forget(&mut self, id: TargetId, pending: &mut PendingCleanups) -> usize {
        let removed = self.take_timers(id, pending) + usize::from(self.take_update(id, pending));
        self.targets.detach(id);
        self.drop_if_empty(id);
        removed
    }

    fn take_update(&mut self, id: TargetId, pending: &mut PendingCleanups) -> bool {
        let Some(rank) = self.targets.all[id].update.take() else { return false };
        let (callback, is_running) = self.updates.remove(rank);
        if is_running {
            self.cleanups.mark_in_use(callback);
        }
        self.cleanups.retire(callback, pending);
        true
    }

    fn take_timers(&mut self, id: TargetId, pending: &mut PendingCleanups) -> usize {
        let Some(group) = &mut self.targets.all[id].group else { return 0 };
        let before = self.timers.len();
        while let Some(timer) = group.first() {
            self.cleanups.retire(self.timers.remove(timer, group), pending);
        }
        before - self.timers.len()
    }

    /// Drops what a removal has left empty.
    fn drop_if_empty(&mut self, id: TargetId) {
        self.targets.all[id]
            .group
            .take_if(|group| group.first().is_none() && !self.timers.is_running(group));
        self.targets.drop_if_unused(id);
    }

    pub fn is_paused(&self, target: Address) -> bool {
        let Some(id) = self.targets.find(target) else { return false };
        match &self.targets.all[id].group {
            Some(group) => group.is_paused(),
            None => self.targets.all[id].update.is_some_and(|rank| self.updates.is_paused(rank)),
        }
    }

    pub fn set_paused(&mut self, target: Address, paused: bool) {
        if let Some(id) = self.targets.find(target) {
            self.pause_from(id, i32::MIN, paused);
        }
    }

    pub fn set_all_paused(&mut self, min_priority: i32, paused: bool) {
        self.for_each_target(|scheduler, id| scheduler.pause_from(id, min_priority, paused));
    }

    fn pause_from(&mut self, id: TargetId, min_priority: i32, paused: bool) {
        let target = &mut self.targets.all[id];
        if let Some(group) = &mut target.group {
            self.timers.set_paused(group, paused);
        }
        if let Some(rank) = target.update.filter(|rank| rank.priority >= min_priority) {
            self.updates.set_paused(rank, paused);
        }
    }

    fn has_update_from(&self, id: TargetId, min_priority: i32) -> bool {
        self.targets.all[id].update.is_some_and(|rank| rank.priority >= min_priority)
    }

    fn for_each_target(&mut self, mut edit: impl FnMut(&mut Self, TargetId)) {
        for id in self.targets.all.ids() {
            if self.targets.all.get(id).is_some() {
                edit(self, id);
            }
        }
    }

    /// The targets that have timers, in the order of their turns, after those that have only an
    /// update at `min_priority` or above.
    pub fn list_targets(
        &self,
        min_priority: Option<i32>,
    ) -> Result<impl Iterator<Item = Address> + use<>> {
        let mut listed = Vec::new();
        listed.try_reserve_exact(self.targets.all.len())?;
        listed.extend(self.targets.all.ids().filter_map(|id| {
            let target = self.targets.all.get(id)?;
            let group = target.group.as_ref().map(|group| group.sequence());
            let wanted = group.is_some() || self.has_update_from(id, min_priority?);
            wanted.then_some((group, target.address()?))
        }));
        listed.sort_unstable();
        Ok(listed.into_iter().map(|(_, address)| address))
    }
}
