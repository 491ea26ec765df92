//! The timers that have left their buckets, in exact order: sorted runs, merged by a heap.
//!
//! Usually there is one run, and taking from it is a pop. A huge bucket becomes many runs, so that
//! no step has to sort all of it. Entries are never searched for: a cancelled one stays until it
//! reaches the top, where the wheel sees that it is outdated.

use std::cmp::{Ordering, Reverse, min_by_key};
use std::collections::BinaryHeap;
use std::mem;

use super::NEVER;
use super::sort::sort_latest_first;
use crate::error::Result;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub deadline: u64,
    pub sequence: u64,
    pub index: u32,
}

struct Run {
    earliest: Entry,
    /// Sorted with the latest first.
    rest: Vec<Entry>,
}

/// The empty run, which comes after all others.
impl Default for Run {
    fn default() -> Self {
        Self { earliest: Entry { deadline: NEVER, sequence: 0, index: 0 }, rest: Vec::new() }
    }
}

impl Ord for Run {
    fn cmp(&self, other: &Self) -> Ordering {
        self.earliest.cmp(&other.earliest)
    }
}

impl PartialOrd for Run {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Run {
    fn eq(&self, other: &Self) -> bool {
        self.earliest == other.earliest
    }
}

impl Eq for Run {}

#[derive(Default)]
pub struct Front {
    /// The run with the earliest entry. It is empty only if there is no other.
    leader: Run,
    others: BinaryHeap<Reverse<Run>>,
    /// What is being gathered for the next run.
    gathered: Vec<Entry>,
    /// Room to sort in. Finished runs leave their memory here and above, since one large `malloc`
    /// can stall for a millisecond to tidy up after the host's small blocks.
    spare: Vec<Entry>,
    /// Outdated entries included.
    len: usize,
}

/// Up to this many entries become runs of one each, which need no memory of their own.
const FEW: usize = 4;

impl Front {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// `NEVER` if the front is empty.
    #[inline(always)]
    pub fn earliest(&self) -> u64 {
        self.leader.earliest.deadline
    }

    /// Its deadline is `NEVER` if the front is empty.
    #[inline(always)]
    pub fn first(&self) -> Entry {
        self.leader.earliest
    }

    #[inline(always)]
    pub fn top(&self) -> Option<Entry> {
        Some(self.leader.earliest).filter(|entry| entry.deadline != NEVER)
    }

    /// The entry that will probably be on top after `distance` more pops.
    #[inline(always)]
    pub fn upcoming(&self, distance: usize) -> Option<&Entry> {
        self.leader.rest.get(self.leader.rest.len().wrapping_sub(distance))
    }

    /// The front must not be empty.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.len -= 1;
        let Some(next) = self.leader.rest.pop() else { return self.retire_leader() };
        self.leader.earliest = next;
        if self.others.peek().is_some_and(|other| other.0.earliest < next) {
            self.change_leader();
        }
    }

    #[inline(never)]
    fn change_leader(&mut self) {
        if let Some(mut other) = self.others.peek_mut() {
            mem::swap(&mut other.0, &mut self.leader);
        }
    }

    #[inline(never)]
    fn retire_leader(&mut self) {
        let next = self.others.pop().map_or_else(Run::default, |run| run.0);
        let finished = mem::replace(&mut self.leader, next).rest;
        let smaller = min_by_key(&mut self.gathered, &mut self.spare, |list| list.capacity());
        if finished.capacity() > smaller.capacity() {
            *smaller = finished;
        }
    }

    #[inline(always)]
    fn add(&mut self, mut run: Run) {
        if run < self.leader {
            mem::swap(&mut run, &mut self.leader);
        }
        if run.earliest.deadline != NEVER {
            self.others.push(Reverse(run));
        }
    }

    /// Makes room for `count` more calls of `gather`, and for the `seal` after them.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        self.others.try_reserve(FEW)?;
        if self.gathered.capacity() == 0 {
            mem::swap(&mut self.gathered, &mut self.spare);
        }
        Ok(self.gathered.try_reserve(count)?)
    }

    #[inline(always)]
    pub fn gather(&mut self, entry: Entry) {
        self.gathered.push(entry);
    }

    /// Puts what was gathered in order.
    #[inline(always)]
    pub fn seal(&mut self) {
        self.len += self.gathered.len();
        if self.gathered.len() <= FEW {
            while let Some(earliest) = self.gathered.pop() {
                self.add(Run { earliest, rest: Vec::new() });
            }
            return;
        }
        sort_latest_first(&mut self.gathered, &mut self.spare);
        let mut rest = mem::take(&mut self.gathered);
        if let Some(earliest) = rest.pop() {
            self.add(Run { earliest, rest });
        }
    }

    /// Every entry, in no order.
    pub fn into_entries(self) -> impl Iterator<Item = Entry> {
        let leader = self.top().map(|_| self.leader);
        let runs = self.others.into_iter().map(|run| run.0).chain(leader);
        runs.flat_map(|run| run.rest.into_iter().chain([run.earliest]))
    }

    pub fn bytes(&self) -> usize {
        let lists = self.others.iter().map(|run| &run.0.rest).chain([
            &self.leader.rest,
            &self.gathered,
            &self.spare,
        ]);
        lists.map(|list| list.capacity() * size_of::<Entry>()).sum::<usize>()
            + self.others.capacity() * size_of::<Run>()
    }
}
