//! An array's positions, class by class, kept from one any-order pass to the next.

use super::entry::Element;
use super::turns::List;
use crate::error::Result;
use crate::fallible::try_collect;

#[derive(Default)]
pub enum Grouping {
    #[default]
    Outdated,
    Kept(List),
    /// A pass has the list, and it is still right.
    Lent,
}

impl Grouping {
    #[inline]
    pub fn outdate(&mut self) {
        *self = Self::Outdated;
    }

    pub fn lend(&mut self, entries: &[Element]) -> Result<List> {
        let list = match std::mem::take(self) {
            Self::Kept(list) => list,
            _ => List::new(by_class(entries)?, entries)?,
        };
        *self = Self::Lent;
        Ok(list)
    }

    pub fn take_back(&mut self, list: List) {
        if matches!(self, Self::Lent) {
            *self = Self::Kept(list);
        }
    }
}

/// A radix sort, in one round unless the classes' ids differ above their lowest byte. It is stable,
/// so that each class reads the entries forwards.
fn by_class(entries: &[Element]) -> Result<Vec<u32>> {
    let first = entries.first().map_or(0, |entry| entry.class.0);
    let differing = entries.iter().fold(0, |bits, entry| bits | (entry.class.0 ^ first));
    let mut positions = try_collect(0..entries.len() as u32)?;
    for byte in (0..4).filter(|&byte| differing.to_le_bytes()[byte] != 0) {
        let digit = |entry: &Element| usize::from((entry.class.0 >> (8 * byte)) as u8);
        let mut starts = [0u32; 256];
        entries.iter().for_each(|entry| starts[digit(entry)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for position in try_collect(positions.iter().copied())? {
            let start = &mut starts[digit(&entries[position as usize])];
            positions[*start as usize] = position;
            *start += 1;
        }
    }
    Ok(positions)
}
