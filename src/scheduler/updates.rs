//! Per-frame callbacks in order of priority, and a walk over them that survives edits.

use super::callback::Callback;
use super::targets::Address;
use crate::error::Result;

/// Negative priorities, zero and positive ones are walked one band after the other.
pub const BANDS: usize = 3;

/// How long a chain of updates adding updates may get before the rest waits for the next walk.
const LONGEST_CHAIN: u8 = 16;

/// An update's place in the walk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub priority: i32,
    sequence: u64,
}

impl Rank {
    fn band(self) -> usize {
        (self.priority.signum() + 1) as usize
    }
}

/// The reasons not to call an entry, as bits, so that the walk tests them at once.
const PAUSED: u8 = 1;
const WAITING: u8 = 2;
const REMOVED: u8 = 4;

struct Update {
    callback: Callback,
    rank: Rank,
    target: Address,
    skip: u8,
    /// How many updates lie behind this one: 1 if an older update added it in this walk, and so on.
    chain: u8,
}

/// Where a walk is. Entries stay in place when removed, and an insertion shifts these positions.
struct Walk {
    band: usize,
    /// The entry that was called last, or `NOWHERE`.
    current: usize,
    /// The entry that followed `current` when its call began, or `NOWHERE`. It is worked out only
    /// when an edit is about to change the answer.
    next: Option<usize>,
}

const NOWHERE: usize = usize::MAX;

impl Default for Walk {
    fn default() -> Self {
        Self { band: 0, current: NOWHERE, next: None }
    }
}

/// What a walker finds at a position.
pub enum Stop {
    Call(Callback),
    Skip,
    /// The position is out of date: `resume` first.
    Edited,
    End,
}

#[derive(Default)]
pub struct Updates {
    /// Each sorted by rank, but for its tail.
    bands: [Vec<Update>; BANDS],
    /// How many entries at the end of each are still in the order in which they were added.
    tails: [usize; BANDS],
    live: usize,
    removed: usize,
    last_sequence: u64,
    walk: Walk,
    /// Whether any entry has a `chain` or is `WAITING`.
    added_in_walk: bool,
}

impl Updates {
    pub fn len(&self) -> usize {
        self.live
    }

    pub fn reserve(&mut self, priority: i32) -> Result<()> {
        if self.current().is_none() && self.removed > self.live {
            self.tidy();
        }
        Ok(self.bands[Rank { priority, sequence: 0 }.band()].try_reserve(1)?)
    }

    /// Follows `reserve`.
    pub fn insert(
        &mut self,
        target: Address,
        priority: i32,
        paused: bool,
        callback: Callback,
    ) -> Rank {
        self.note_next();
        self.last_sequence += 1;
        let rank = Rank { priority, sequence: self.last_sequence };
        let mut entry =
            Update { callback, rank, target, skip: u8::from(paused) * PAUSED, chain: 0 };
        if let Some(adder) = self.current() {
            // Updates that keep putting themselves back would never let the walk end.
            let in_a_loop =
                adder.chain > 0 && adder.target == target && adder.rank.priority == priority;
            entry.chain = adder.chain + 1;
            if in_a_loop || entry.chain > LONGEST_CHAIN {
                entry.skip |= WAITING;
            }
            self.added_in_walk = true;
        }
        let band = rank.band();
        let is_walked = self.walk.band == band && self.current().is_some();
        let entries = &mut self.bands[band];
        self.live += 1;
        if !is_walked {
            if self.tails[band] > 0 || entries.last().is_some_and(|last| last.rank > rank) {
                self.tails[band] += 1;
            }
            entries.push(entry);
            return rank;
        }
        let position = entries.partition_point(|other| other.rank < rank);
        entries.insert(position, entry);
        for index in std::iter::once(&mut self.walk.current).chain(&mut self.walk.next) {
            *index = index.saturating_add(usize::from(position <= *index));
        }
        rank
    }

    /// Returns the callback, and whether the walk may still be in its call.
    pub fn remove(&mut self, rank: Rank) -> (Callback, bool) {
        self.note_next();
        self.live -= 1;
        self.removed += 1;
        let position = self.position(rank);
        let entry = &mut self.bands[rank.band()][position];
        entry.skip |= REMOVED;
        (entry.callback, (self.walk.band, self.walk.current) == (rank.band(), position))
    }

    pub fn is_paused(&self, rank: Rank) -> bool {
        self.bands[rank.band()][self.position(rank)].skip & PAUSED != 0
    }

    pub fn set_paused(&mut self, rank: Rank, paused: bool) {
        let position = self.position(rank);
        let skip = &mut self.bands[rank.band()][position].skip;
        *skip = if paused { *skip | PAUSED } else { *skip & !PAUSED };
    }

    fn position(&self, rank: Rank) -> usize {
        let entries = &self.bands[rank.band()];
        let (sorted, tail) = entries.split_at(entries.len() - self.tails[rank.band()]);
        match tail.binary_search_by_key(&rank.sequence, |entry| entry.rank.sequence) {
            Ok(index) => sorted.len() + index,
            Err(_) => sorted.partition_point(|entry| entry.rank < rank),
        }
    }

    fn sort(&mut self, band: usize) {
        /// Up to this many, moving each into place beats sorting the whole band.
        const FEW: usize = 32;
        let (entries, tail) = (&mut self.bands[band], std::mem::take(&mut self.tails[band]));
        if tail > FEW {
            return entries.sort_unstable_by_key(|entry| entry.rank);
        }
        for last in entries.len() - tail..entries.len() {
            let place = entries[..last].partition_point(|entry| entry.rank < entries[last].rank);
            entries[place..=last].rotate_right(1);
        }
    }

    fn current(&self) -> Option<&Update> {
        self.bands[self.walk.band].get(self.walk.current)
    }

    fn note_next(&mut self) {
        if self.walk.next.is_none() && self.current().is_some() {
            let entries = &self.bands[self.walk.band];
            let is_kept = |&index: &usize| entries[index].skip & REMOVED == 0;
            let next = (self.walk.current + 1..entries.len()).find(is_kept);
            self.walk.next = Some(next.unwrap_or(NOWHERE));
        }
    }

    pub fn begin_walk(&mut self) {
        if self.removed > 0 || self.added_in_walk {
            self.tidy();
        }
    }

    /// False if there is nothing in the band.
    pub fn enter(&mut self, band: usize) -> bool {
        self.walk.band = band;
        !self.bands[band].is_empty()
    }

    /// Where the walk goes on, if it would have gone on at `position` but for edits.
    pub fn resume(&mut self, position: usize) -> usize {
        self.sort(self.walk.band);
        self.walk.next.take().unwrap_or(position)
    }

    /// Moves the walk to `position` in the band that was entered.
    #[inline(always)]
    pub fn visit(&mut self, band: usize, position: usize) -> Stop {
        if self.walk.next.is_some() {
            return Stop::Edited;
        }
        let Some(entry) = self.bands[band].get(position) else {
            self.walk.current = NOWHERE;
            return Stop::End;
        };
        if entry.skip != 0 {
            return Stop::Skip;
        }
        self.walk.current = position;
        Stop::Call(entry.callback)
    }

    fn tidy(&mut self) {
        (0..BANDS).for_each(|band| self.sort(band));
        for entries in &mut self.bands {
            entries.retain_mut(|entry| {
                entry.chain = 0;
                entry.skip &= !WAITING;
                entry.skip & REMOVED == 0
            });
        }
        self.removed = 0;
        self.added_in_walk = false;
    }
}
