//! The edits of every target at once. All but `clear` leave script timers alone.

use super::callback::PendingCleanups;
use super::rules::Deferred;
use super::state::Scheduler;
use super::targets::{Address, TargetId};
use super::updates::{Rank, Update};
use crate::error::Result;

/// Stands for the targets that another thread's pause of all reached after its call had returned.
pub const PAUSED_LATER: Address = Address::MAX;

/// How far `clear` has got. It notes where to go on before it removes anything, as a frame does.
#[derive(Clone, Copy, PartialEq)]
pub enum Clearing {
    /// From the group with this sequence on.
    Groups(u64),
    Updates(Rank),
    Scripts,
    Done,
}

impl Clearing {
    pub const START: Self = Self::Groups(0);
}

impl Scheduler {
    pub(super) fn remove_all_updates(
        &mut self,
        min_priority: i32,
        pending: &mut PendingCleanups,
    ) -> usize {
        self.remove_from_each_target(|state, id| match state.targets.all[id].update {
            Some(rank) if rank.priority >= min_priority => state.remove_update(id, pending),
            _ => 0,
        })
    }

    pub(super) fn remove_all_timers(&mut self, pending: &mut PendingCleanups) -> usize {
        self.remove_from_each_target(|state, id| match &state.targets.all[id].group {
            Some(group) if !group.is_script() => state.remove_timers(id, pending),
            _ => 0,
        })
    }

    fn remove_from_each_target(
        &mut self,
        mut remove: impl FnMut(&mut Self, TargetId) -> usize,
    ) -> usize {
        let (mut unseen, mut removed) = (self.targets.all.len(), 0);
        for id in self.targets.all.ids() {
            if unseen == 0 {
                break;
            } else if self.targets.all.get(id).is_some() {
                unseen -= 1;
                removed += remove(self, id);
            }
        }
        removed
    }

    fn for_each_group(&mut self, is_script: bool, mut edit: impl FnMut(&mut Self, TargetId)) {
        let mut next = self.targets.with_groups(is_script).next().map(|(id, _)| id);
        while let Some(id) = next {
            next = self.targets.all[id].later;
            edit(self, id);
        }
    }

    /// The engines' way to unschedule everything. It stops whenever there is something to clean up,
    /// since that may edit the scheduler, and returns where to go on.
    pub(super) fn clear(
        &mut self,
        mut stage: Clearing,
        min_priority: i32,
        pending: &mut PendingCleanups,
    ) -> Clearing {
        while pending.is_empty() && stage != Clearing::Done {
            stage = match stage {
                Clearing::Groups(from) => (self.clear_group(from, pending))
                    .map_or(Clearing::Updates(Rank::FIRST), Clearing::Groups),
                Clearing::Updates(from) => (self.clear_update(from, min_priority, pending))
                    .map_or(Clearing::Scripts, Clearing::Updates),
                Clearing::Scripts | Clearing::Done => {
                    self.for_each_group(true, |state, id| _ = state.remove_timers(id, pending));
                    Clearing::Done
                }
            };
        }
        stage
    }

    /// Only the running group can be left before `from`, so the search is short.
    fn clear_group(&mut self, from: u64, pending: &mut PendingCleanups) -> Option<u64> {
        let groups = self.targets.with_groups(false).map(|(id, group)| (id, group.sequence()));
        let mut rest = groups.skip_while(|&(_, sequence)| sequence < from);
        let (first, next) = (rest.next(), rest.next());
        drop(rest);
        let (id, _) = first?;
        self.take_update(id, pending);
        self.remove_timers(id, pending);
        next.map(|(_, sequence)| sequence)
    }

    fn clear_update(
        &mut self,
        from: Rank,
        min_priority: i32,
        pending: &mut PendingCleanups,
    ) -> Option<Rank> {
        let is_chosen =
            |rank: Rank| rank.priority >= min_priority || self.updates.is_deferred(rank);
        let &Update { rank, target, .. } =
            self.updates.iter_from(from).find(|update| is_chosen(update.rank))?;
        let next = self.updates.place_after(rank);
        self.remove_update(target, pending);
        next
    }

    /// Deletes the first marked update from `from` on, and returns where to go on.
    pub(super) fn sweep(&mut self, from: Rank, pending: &mut PendingCleanups) -> Option<Rank> {
        debug_assert!(self.deferred == Deferred::Removing);
        let &Update { rank, target, .. } = self.updates.first_marked_from(from)?;
        let next = self.updates.place_after(rank);
        self.delete_update(target, pending);
        self.targets.drop_if_unused(target);
        next
    }

    pub fn set_all_paused(&mut self, min_priority: i32, paused: bool) {
        self.for_each_group(false, |state, id| {
            if let Some(group) = &mut state.targets.all[id].group {
                state.timers.set_paused(group, paused);
            }
        });
        self.updates.set_all_paused(min_priority, paused);
    }

    pub(super) fn pause_all_later(&mut self, min_priority: i32) -> Result<()> {
        let targets = self.list_targets(Some(min_priority))?;
        let mut all = std::mem::take(&mut self.paused_later);
        let reserved = all.try_reserve(targets.len());
        if reserved.is_ok() {
            all.extend(targets);
            all.sort_unstable();
            all.dedup();
            self.set_all_paused(min_priority, true);
        }
        self.paused_later = all;
        Ok(reserved?)
    }

    pub(super) fn resume_paused_later(&mut self) {
        for target in std::mem::take(&mut self.paused_later) {
            self.set_paused(target, false);
        }
    }

    /// The targets that have timers, in the order of their turns, after those that have only an
    /// update at `min_priority` or above.
    pub fn list_targets(&self, min_priority: Option<i32>) -> Result<Vec<Address>> {
        let mut listed = Vec::new();
        listed.try_reserve_exact(self.targets.all.len())?;
        let updates = min_priority.map(|priority| self.updates.iter_from(Rank::first_of(priority)));
        let joined = updates.into_iter().flatten().filter(|u| !self.updates.is_deferred(u.rank));
        let targets = joined.map(|update| &self.targets.all[update.target]);
        let ungrouped =
            targets.filter(|it| it.group.as_ref().is_none_or(|group| group.is_script()));
        listed.extend(ungrouped.filter_map(|target| target.address()));
        listed.sort_unstable();
        let grouped = self.targets.with_groups(false);
        listed.extend(grouped.filter_map(|(id, _)| self.targets.all[id].address()));
        Ok(listed)
    }
}
