//! Which timers belong to which target.
//!
//! The queue watches each target, and the watch's note is the target's newest timer. From there a
//! doubly linked list runs through the rest, and both of its ends lead back to the watch. So a
//! timer leaves its list without anything being looked up.

use std::hash::BuildHasherDefault;

use hashbrown::HashMap;

use super::task::Tasks;
use crate::error::Result;
use crate::hash::NumberHasher;
use crate::object::watch::{DeathListener, WatchId, Watches};
use crate::object::{self, Ref};
use crate::paged::Paged;
use crate::wheel::PAGE;

/// A timer's index or, with `WATCH` set, the watch at the end of the list.
#[derive(Clone, Copy, Default)]
struct Neighbour(u32);

impl Neighbour {
    const WATCH: u32 = 1 << 31;

    fn end(watch: WatchId) -> Self {
        Self(watch.0 | Self::WATCH)
    }

    #[inline(always)]
    fn timer(self) -> std::result::Result<u32, WatchId> {
        if self.0 & Self::WATCH == 0 { Ok(self.0) } else { Err(WatchId(self.0 & !Self::WATCH)) }
    }
}

#[derive(Clone, Copy, Default)]
struct Links {
    older: Neighbour,
    newer: Neighbour,
}

/// Timers that have left their target's list and wait for their cleanups, linked through `newer`.
#[derive(Default)]
pub struct Ended {
    first: Option<u32>,
    last: u32,
}

#[derive(Default)]
pub struct Targets {
    watches: Watches,
    links: Paged<Links, PAGE>,
    /// A dead target can no longer be asked for its watch. If the host names one, the deaths up to
    /// `indexed_deaths` are entered here, so that it takes no search of them all.
    dead: HashMap<Ref, WatchId, BuildHasherDefault<NumberHasher>>,
    indexed_deaths: u64,
}

impl Targets {
    /// Makes `index` the target's newest timer. It fails if the target is dead.
    #[inline(always)]
    pub fn add(&mut self, index: u32, target: Ref) -> Result<()> {
        self.links.cover(index)?;
        // Slots are handed out in runs of neighbours.
        self.links.prefetch(index + 16);
        let (watch, older) = match self.watches.find(target) {
            Some(watch) if object::is_alive(target) => {
                let newest = std::mem::replace(&mut self.watches[watch], index);
                self.links[newest].newer = Neighbour(index);
                (watch, Neighbour(newest))
            }
            _ => self.watches.begin(target, index).map(|watch| (watch, Neighbour::end(watch)))?,
        };
        self.links[index] = Links { older, newer: Neighbour::end(watch) };
        Ok(())
    }

    #[inline]
    pub fn remove(&mut self, index: u32, target: Ref) {
        let Links { older, newer } = self.links[index];
        match (older.timer(), newer.timer()) {
            (Err(watch), Err(_)) => return self.end_watch(target, watch),
            (Ok(older), Err(watch)) => self.watches[watch] = older,
            (_, Ok(newer)) => self.links[newer].older = older,
        }
        if let Ok(older) = older.timer() {
            self.links[older].newer = newer;
        }
    }

    fn end_watch(&mut self, target: Ref, watch: WatchId) {
        self.watches.end(target, watch);
        if !self.dead.is_empty() && self.dead.remove(&target).is_some() && self.dead.is_empty() {
            self.dead = HashMap::default();
        }
    }

    /// Asks for what `remove` reads first.
    #[inline(always)]
    pub fn prefetch_links(&self, index: u32) {
        self.links.prefetch(index);
    }

    /// Asks for the rest of what `remove` touches, once the links have arrived.
    #[inline(always)]
    pub fn prefetch_neighbours(&self, index: u32, target: Ref) {
        let Some(&Links { older, newer }) = self.links.get(index) else { return };
        older
            .timer()
            .map_or_else(|_| object::watch::prefetch(target), |older| self.links.prefetch(older));
        newer.timer().map_or_else(
            |watch| self.watches.prefetch_note(watch),
            |newer| self.links.prefetch(newer),
        );
    }

    /// The newest timer of a target that is alive or dead.
    pub fn newest(&mut self, target: Ref, tasks: &Tasks) -> Option<u32> {
        let Self { watches, dead, indexed_deaths, .. } = self;
        let target_of = |watch| tasks.payload(watches[watch]).target();
        // For a dead target, `find` may answer for the next object in its slot.
        let waiting = watches.find(target).filter(|&watch| target_of(watch) == target);
        if waiting.is_some() || object::is_alive(target) {
            return waiting.map(|watch| watches[watch]);
        }
        while dead.try_reserve(1).is_ok()
            && let Some(watch) = watches.deaths_from(indexed_deaths).next()
        {
            dead.insert(target_of(watch), watch);
        }
        // Whatever there was no memory to index is searched.
        let search =
            || watches.deaths_from(&mut { *indexed_deaths }).find(|&it| target_of(it) == target);
        dead.get(&target).copied().or_else(search).map(|watch| watches[watch])
    }

    /// The target's timer that was started just before this one.
    pub fn older(&self, index: u32) -> Option<u32> {
        self.links[index].older.timer().ok()
    }

    pub fn newer(&self, index: u32) -> Option<u32> {
        self.links[index].newer.timer().ok()
    }

    pub fn oldest(&mut self, target: Ref, tasks: &Tasks) -> Option<u32> {
        std::iter::successors(self.newest(target, tasks), |&index| self.older(index)).last()
    }

    /// False if no target has died.
    #[inline(always)]
    pub fn may_have_deaths(&self) -> bool {
        self.watches.may_have_deaths()
    }

    /// The newest timer of a dead target. `None` is final only once `may_have_deaths` is false.
    pub fn next_orphan(&mut self) -> Option<u32> {
        self.watches.first_death().map(|watch| self.watches[watch])
    }

    /// # Safety
    /// `listener` must stay where it is for as long as any timer has a target.
    pub unsafe fn set_listener(&mut self, listener: &(dyn DeathListener + 'static)) {
        // SAFETY: the caller's promise.
        unsafe { self.watches.set_listener(listener) }
    }

    /// For a timer that has been removed.
    pub fn push_front(&mut self, ended: &mut Ended, index: u32) {
        match ended.first.replace(index) {
            Some(next) => self.links[index].newer = Neighbour(next),
            None => ended.last = index,
        }
    }

    pub fn append(&mut self, ended: &mut Ended, more: Ended) {
        let Some(next) = more.first else { return };
        match ended.first {
            Some(_) => self.links[ended.last].newer = Neighbour(next),
            None => ended.first = Some(next),
        }
        ended.last = more.last;
    }

    pub fn pop_front(&mut self, ended: &mut Ended) -> Option<u32> {
        let index = ended.first?;
        ended.first = (index != ended.last).then(|| self.links[index].newer.0);
        Some(index)
    }

    pub fn shrink(&mut self, has_page: impl Fn(usize) -> bool) {
        self.links.retain_pages(has_page);
        if self.watches.is_empty() {
            (self.watches, self.indexed_deaths) = Default::default();
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.watches.bytes() + self.links.bytes() + self.dead.allocation_size()
    }
}
