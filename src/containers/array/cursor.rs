//! The place that a pulled pass has reached in an array.

use std::ops::Range;

use super::Array;
use crate::containers::pull::{OpenPasses, Pullable};
use crate::error::Result;
use crate::fallible::try_collect;
use crate::object::Ref;

pub struct Cursor {
    turns: Range<usize>,
    /// The position for each turn, unless the two are equal.
    order: Option<Vec<u32>>,
}

impl Pullable for Array {
    type Cursor = Cursor;

    fn open_passes(&mut self) -> &mut OpenPasses<Self> {
        &mut self.open_passes
    }

    fn cursor(&self) -> Result<Cursor> {
        let order = self.sequence.overlay().map(|overlay| try_collect(overlay.iter().copied()));
        Ok(Cursor { turns: 0..self.sequence.slots(), order: order.transpose()? })
    }
}

impl Array {
    /// The next element of an open pass.
    pub fn pull(&mut self, pass: u64) -> Result<Option<Ref>> {
        let Cursor { turns, order } = self.open_passes.cursor(pass)?;
        let positions = turns.map(|turn| order.as_ref().map_or(turn, |order| order[turn] as usize));
        let mut entries = positions.map(|position| &self.sequence.entries[position]);
        Ok(entries.find(|entry| entry.is_usable()).map(|entry| entry.handle))
    }
}
