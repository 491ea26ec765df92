//! The updates in order of rank. They lie in short runs, so that a walk reads an array and an edit
//! moves little.

use std::mem;

use super::{Rank, Update};
use crate::error::Result;
use crate::fallible::shrink;

const LONGEST_RUN: usize = 128;

/// Holds until the next insertion or removal. It may lie past the end of its run.
#[derive(Clone, Copy, Default)]
pub struct Position {
    run: u32,
    index: u32,
}

impl Position {
    fn new(run: usize, index: usize) -> Self {
        Self { run: run as u32, index: index as u32 }
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        Self { index: self.index + 1, ..self }
    }
}

/// A search that is repeated in every frame, so that runs with nothing to find are remembered.
#[derive(Clone, Copy)]
pub enum Search {
    Runnable,
    Marked,
}

struct Run {
    /// Never empty. Unless it is the only run, it has room for `LONGEST_RUN`.
    entries: Vec<Update>,
    /// For each `Search`, whether it has found nothing here since the last change.
    is_barren: [bool; 2],
}

impl Run {
    fn new(entries: Vec<Update>) -> Self {
        Self { entries, is_barren: [false; 2] }
    }

    fn edit(&mut self) -> &mut Vec<Update> {
        self.is_barren = [false; 2];
        &mut self.entries
    }

    fn ends_before(&self, rank: Rank) -> bool {
        self.entries.last().is_some_and(|last| last.rank < rank)
    }
}

#[derive(Default)]
pub struct List {
    runs: Vec<Run>,
    /// The memory for the next new run.
    spare: Vec<Update>,
}

impl List {
    #[inline(always)]
    pub fn get(&self, at: Position) -> Option<&Update> {
        self.runs.get(at.run as usize)?.entries.get(at.index as usize)
    }

    pub fn edit(&mut self, at: Position) -> &mut Update {
        &mut self.runs[at.run as usize].edit()[at.index as usize]
    }

    /// The first entry whose rank is not below `rank`, or else the end of the last run.
    pub fn seek(&self, rank: Rank) -> Position {
        let Some((last, others)) = self.runs.split_last() else { return Position::default() };
        if last.ends_before(rank) {
            return Position::new(others.len(), last.entries.len());
        }
        let run = others.partition_point(|run| run.ends_before(rank));
        Position::new(run, self.runs[run].entries.partition_point(|entry| entry.rank < rank))
    }

    pub fn iter_from(&self, at: Position) -> impl Iterator<Item = &Update> {
        let mut runs = self.runs.iter().skip(at.run as usize).map(|run| &run.entries[..]);
        let first = runs.next().and_then(|entries| entries.get(at.index as usize..));
        first.into_iter().chain(runs).flatten()
    }

    pub fn edit_all(&mut self) -> impl Iterator<Item = &mut Update> {
        self.runs.iter_mut().flat_map(|run| run.edit())
    }

    /// The first entry from `start` on that `search` is for.
    pub fn find(&mut self, start: Position, search: Search) -> Option<Position> {
        let is_wanted = |entry: &Update| match search {
            Search::Runnable => !entry.is_paused() && !entry.is_marked(),
            Search::Marked => entry.is_marked(),
        };
        let mut skipped = start.index as usize;
        for (number, run) in self.runs.iter_mut().enumerate().skip(start.run as usize) {
            let skipped = mem::take(&mut skipped);
            if run.is_barren[search as usize] {
                continue;
            }
            match run.entries.iter().skip(skipped).position(is_wanted) {
                Some(index) => return Some(Position::new(number, skipped + index)),
                None => run.is_barren[search as usize] = skipped == 0,
            }
        }
        None
    }

    /// Makes room for an entry of this rank, and says where it will go. Nothing moves.
    pub fn reserve(&mut self, rank: Rank) -> Result<Position> {
        let at = self.seek(rank);
        match self.runs.get_mut(at.run as usize).map(|run| &mut run.entries) {
            Some(entries) if entries.len() < LONGEST_RUN => entries.try_reserve(1)?,
            full => {
                self.spare.try_reserve_exact(if full.is_some() { LONGEST_RUN } else { 1 })?;
                self.runs.try_reserve(1)?;
            }
        }
        Ok(at)
    }

    /// Takes what `reserve` gave.
    pub fn insert(&mut self, at: Position, entry: Update) {
        let (mut run, mut index) = (at.run as usize, at.index as usize);
        if self.runs.is_empty() {
            self.runs.push(Run::new(mem::take(&mut self.spare)));
        } else if self.runs[run].entries.len() == LONGEST_RUN {
            // Appending leaves full runs behind.
            let kept = if index == LONGEST_RUN { index } else { LONGEST_RUN / 2 };
            let mut rest = mem::take(&mut self.spare);
            rest.extend(self.runs[run].entries.drain(kept..));
            self.runs.insert(run + 1, Run::new(rest));
            if index >= kept {
                (run, index) = (run + 1, index - kept);
            }
        }
        self.runs[run].edit().insert(index, entry);
    }

    pub fn remove(&mut self, at: Position) -> Update {
        let run = at.run as usize;
        let entry = self.runs[run].entries.remove(at.index as usize);
        if self.runs[run].entries.is_empty() {
            self.spare = self.runs.remove(run).entries;
        } else {
            self.join_if_short(run + 1);
            self.join_if_short(run);
        }
        entry
    }

    /// Joins `run` to the one before it, so that the runs stay a quarter full on average.
    fn join_if_short(&mut self, run: usize) {
        if let Some([before, after]) = self.runs.get_mut(run.saturating_sub(1)..=run)
            && before.entries.len() + after.entries.len() <= LONGEST_RUN / 2
        {
            before.edit().append(&mut after.entries);
            self.spare = self.runs.remove(run).entries;
        }
    }

    pub fn shrink(&mut self) {
        self.spare = Vec::new();
        shrink(&mut self.runs);
    }
}
