//! Moving the targets to memory that fits their number.

use super::{Index, Target, TargetId, Targets};
use crate::error::Result;
use crate::object::watch::Watches;
use crate::scheduler::callback::StoredCleanup;
use crate::scheduler::key::mix;
use crate::scheduler::slab::Compaction;
use crate::scheduler::timers::Timer;

/// The new memory, with room for every target.
pub struct Plan {
    pub ids: Compaction<Target>,
    by_address: Index,
}

impl Targets {
    pub fn plan_compaction(&self) -> Result<Plan> {
        let mut by_address = Index::default();
        by_address.0.try_reserve(self.by_address.0.len(), |entry| mix(entry.0))?;
        Ok(Plan { ids: self.all.plan_compaction()?, by_address })
    }

    /// Returns the new ids.
    pub fn compact(
        &mut self,
        Plan { mut ids, by_address }: Plan,
        timers: &Compaction<Timer>,
        cleanups: &Compaction<StoredCleanup>,
    ) -> Compaction<Target> {
        self.by_address = by_address;
        self.all.compact(&mut ids);
        for list in &mut self.groups {
            ids.renumber(list.first.iter_mut().chain(&mut list.last));
        }
        for id in self.all.ids() {
            let target = &mut self.all[id];
            ids.renumber(target.earlier.iter_mut().chain(&mut target.later));
            cleanups.renumber(&mut target.update_hold);
            if let Some(group) = &mut target.group {
                group.renumber(timers, cleanups);
            }
            if let Some(address) = target.address {
                self.by_address.set(address as u64, id);
            }
            if let Some(binding) = &mut target.binding {
                ids.renumber(binding.previous.iter_mut().chain(&mut binding.next));
                if binding.previous.is_none() {
                    self.owners[binding.watch] = id.index() as u32;
                }
            }
        }
        ids
    }

    /// Moves the watches to new memory. It fails, and keeps the old, if an owner has just died.
    pub fn renew_watches(&mut self) -> Result<()> {
        let heads = || {
            self.all.ids().filter_map(|id| {
                let binding = self.all.get(id)?.binding.as_ref()?;
                binding.previous.is_none().then_some((id, binding.owner.handle, binding.watch))
            })
        };
        let (mut fresh, mut begun) = (Watches::default(), Vec::new());
        let outcome: Result<()> = heads().try_for_each(|(id, owner, _)| {
            begun.try_reserve(1)?;
            begun.push((id, owner, fresh.begin(owner, id.index() as u32)?));
            Ok(())
        });
        if outcome.is_err() {
            begun.into_iter().for_each(|(_, owner, watch)| fresh.end(owner, watch));
            return outcome;
        }
        heads().for_each(|(_, owner, watch)| self.owners.end(owner, watch));
        self.owners = fresh;
        for (first, _, watch) in begun {
            let mut next: Option<TargetId> = Some(first);
            while let Some(binding) = self.binding(next) {
                (binding.watch, next) = (watch, binding.next);
            }
        }
        Ok(())
    }
}
