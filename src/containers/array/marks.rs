//! Where the marked entries are, so that a marked pass need not read the others.
//!
//! The mark itself is in the entry and moves with it. This only narrows the search.

use super::entry::Element;
use crate::error::Result;
use crate::fallible::try_collect;

pub struct Marks {
    /// Has the position of each marked entry below `unknown_from`, and perhaps others.
    noted: Vec<u32>,
    unknown_from: usize,
}

impl Default for Marks {
    fn default() -> Self {
        Self { noted: Vec::new(), unknown_from: usize::MAX }
    }
}

impl Marks {
    /// Never fails: what is not noted is searched for.
    #[inline]
    pub fn note(&mut self, position: usize, entries: usize) {
        if self.noted.len() < entries && self.noted.try_reserve(1).is_ok() {
            self.noted.push(position as u32);
        } else {
            self.shifted(position);
        }
    }

    /// The entries from `position` on may have moved.
    #[inline]
    pub fn shifted(&mut self, position: usize) {
        self.unknown_from = self.unknown_from.min(position);
    }

    /// Drops the notes that are out of date.
    pub fn prune(&mut self, entries: &[Element]) {
        let known = &entries[..entries.len().min(self.unknown_from)];
        self.noted.retain(|&position| known.get(position as usize).is_some_and(Element::is_marked));
    }

    /// The positions of the marked entries, ascending.
    pub fn positions(&mut self, entries: &[Element]) -> Result<Vec<u32>> {
        self.prune(entries);
        self.noted.sort_unstable();
        self.noted.dedup();
        for position in (self.unknown_from..entries.len()).filter(|&at| entries[at].is_marked()) {
            self.noted.try_reserve(1)?;
            self.noted.push(position as u32);
        }
        self.unknown_from = usize::MAX;
        try_collect(self.noted.iter().copied())
    }
}
