//! Reads entries between callbacks without going back to the array for each one.

use std::marker::PhantomData;
use std::ops::Range;

use super::Array;
use super::entry::Element;
use crate::containers::pass::Pass;

/// The entries where they lay when it was taken. If the array outgrows that memory, the memory
/// stays until the pass ends, with every class taken away. So an entry that has a class is current,
/// and one that has none must be looked up again.
#[derive(Clone, Copy)]
pub struct View<'pass> {
    first: EntryRef<'pass>,
    length: usize,
}

/// One entry of a view.
#[derive(Clone, Copy)]
pub struct EntryRef<'pass>(*const Element, PhantomData<&'pass Pass<Array>>);

impl<'pass> View<'pass> {
    #[inline]
    pub fn of(pass: &'pass Pass<Array>) -> Self {
        let entries = &mut pass.state().sequence.entries;
        Self { first: EntryRef(entries.as_mut_ptr(), PhantomData), length: entries.len() }
    }

    #[inline(always)]
    pub fn place(self, position: usize) -> EntryRef<'pass> {
        assert!(position < self.length);
        EntryRef(self.first.0.wrapping_add(position), PhantomData)
    }

    #[inline(always)]
    pub fn places(self, positions: Range<usize>) -> impl Iterator<Item = EntryRef<'pass>> {
        assert!(positions.end <= self.length);
        positions.map(move |position| EntryRef(self.first.0.wrapping_add(position), PhantomData))
    }
}

impl EntryRef<'_> {
    #[inline(always)]
    pub fn get(self) -> Element {
        // SAFETY: it was in bounds. During a pass the entries only grow, `Sequence::reserve` frees
        // no memory, and only this thread writes to them.
        unsafe { self.0.read() }
    }
}
