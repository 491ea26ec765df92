//! Which timers belong to which target.

use std::hash::BuildHasherDefault;

use hashbrown::HashMap;

use crate::error::Result;
use crate::fallible::try_collect;
use crate::hash::NumberHasher;
use crate::object::{self, Deaths, Died, Ref};
use crate::paged::Paged;
use crate::sys;
use crate::wheel::PAGE;

/// The map is split so that growing it never stalls one start for long.
const SHARDS: usize = 256;

/// A circular list of timers in the order of their starts, known by its first.
pub type Ring = Option<u32>;

#[derive(Clone, Copy, Default)]
struct Link {
    target: Ref,
    previous: u32,
    next: u32,
}

type Shard = HashMap<Ref, u32, BuildHasherDefault<NumberHasher>>;

#[derive(Default)]
pub struct Targets {
    /// How many targets have timers.
    len: usize,
    deaths: Deaths,
    /// Each target's ring. Empty until the first target.
    shards: Vec<Shard>,
    /// A bit for each shard that may have targets, so that checking a few targets is quick.
    shards_used: [u64; SHARDS / 64],
    links: Links,
}

#[derive(Default)]
struct Links(Paged<Link, PAGE>);

fn shard_of(target: Ref) -> usize {
    target.index() as usize % SHARDS
}

impl Targets {
    /// Makes room for `add`. It must come before the target is watched.
    pub fn prepare(&mut self, index: u32, target: Ref) -> Result<()> {
        if self.shards.is_empty() {
            self.shards = try_collect((0..SHARDS).map(|_| Shard::default()))?;
        }
        if self.len == 0 {
            self.deaths = Deaths::default();
        }
        self.shards[shard_of(target)].try_reserve(1)?;
        self.links.0.cover(index)
    }

    pub fn add(&mut self, index: u32, target: Ref) {
        self.links.0[index] = Link { target, previous: index, next: index };
        self.shards_used[shard_of(target) / 64] |= 1 << (shard_of(target) % 64);
        match *self.shards[shard_of(target)].entry(target).or_insert(index) {
            first if first == index => self.len += 1,
            first => _ = self.links.join(Some(first), index),
        }
    }

    #[inline]
    pub fn target_of(&self, index: u32) -> Ref {
        self.links.0[index].target
    }

    #[inline(always)]
    pub fn prefetch_link(&self, index: u32) {
        self.links.0.get(index).inspect(|&link| sys::prefetch(link));
    }

    #[inline(always)]
    pub fn prefetch_target(&self, index: u32) {
        self.links.0.get(index).inspect(|link| object::prefetch(link.target));
    }

    pub fn remove(&mut self, index: u32) {
        let target = self.target_of(index);
        let shard = &mut self.shards[shard_of(target)];
        match (self.links.cut(index), shard.get_mut(&target)) {
            (Some(next), Some(first)) if *first == index => *first = next,
            (Some(_), _) => {}
            (None, _) => self.len -= usize::from(shard.remove(&target).is_some()),
        }
    }

    pub fn ring(&self, target: Ref) -> Ring {
        self.shards.get(shard_of(target))?.get(&target).copied()
    }

    /// The timer after `index` in `ring`, unless it is the last.
    pub fn after(&self, ring: Ring, index: u32) -> Option<u32> {
        Some(self.links.0[index].next).filter(|&next| Some(next) != ring)
    }

    /// Forgets the target, and leaves its ring to the caller.
    pub fn detach(&mut self, target: Ref) -> Ring {
        let ring = self.shards.get_mut(shard_of(target))?.remove(&target)?;
        self.len -= 1;
        Some(ring)
    }

    /// Takes one timer out of a detached ring.
    pub fn take_from(&mut self, ring: &mut Ring, index: u32) {
        let next = self.links.cut(index);
        if *ring == Some(index) {
            *ring = next;
        }
    }

    #[inline(always)]
    pub fn may_have_dead(&self) -> bool {
        self.len > 0 && self.deaths.any()
    }

    /// Detaches the targets that have died, as one ring.
    pub fn detach_dead(&mut self) -> Ring {
        let mut doomed = None;
        // Bounded, since other threads may go on adding to the log.
        let worth_listing = self.len;
        for _ in 0..worth_listing {
            match self.deaths.next(worth_listing) {
                None => break,
                Some(Died::One(target)) => {
                    if let Some(ring) = self.detach(target) {
                        doomed = self.links.join(doomed, ring);
                    }
                }
                Some(Died::Many) => return self.detach_all_dead(doomed),
            }
        }
        doomed
    }

    fn detach_all_dead(&mut self, mut doomed: Ring) -> Ring {
        for (shards, used) in self.shards.chunks_mut(64).zip(&mut self.shards_used) {
            let mut unvisited = std::mem::take(used);
            while unvisited != 0 {
                let bit = unvisited.trailing_zeros() as usize;
                unvisited &= unvisited - 1;
                for (_, ring) in shards[bit].extract_if(|&target, _| !object::is_alive(target)) {
                    doomed = self.links.join(doomed, ring);
                    self.len -= 1;
                }
                *used |= u64::from(!shards[bit].is_empty()) << bit;
            }
        }
        doomed
    }

    pub fn shrink(&mut self, keep_page: impl FnMut(usize) -> bool) {
        self.links.0.retain_pages(keep_page);
        for shard in &mut self.shards {
            let mut smaller = Shard::default();
            if smaller.try_reserve(shard.len()).is_ok() {
                shard.drain().for_each(|(target, ring)| _ = smaller.insert(target, ring));
                *shard = smaller;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let shards = self.shards.iter().map(|shard| shard.allocation_size() + size_of::<Shard>());
        self.links.0.bytes() + shards.sum::<usize>()
    }
}

impl Links {
    /// Puts the ring that starts at `second` behind `ring`.
    fn join(&mut self, ring: Ring, second: u32) -> Ring {
        let Some(first) = ring else { return Some(second) };
        let (first_last, second_last) = (self.0[first].previous, self.0[second].previous);
        self.0[first_last].next = second;
        self.0[second].previous = first_last;
        self.0[second_last].next = first;
        self.0[first].previous = second_last;
        ring
    }

    /// Takes a timer out of its ring, and returns the one after it unless it was alone.
    fn cut(&mut self, index: u32) -> Option<u32> {
        let Link { previous, next, .. } = self.0[index];
        self.0[previous].next = next;
        self.0[next].previous = previous;
        (next != index).then_some(next)
    }
}
