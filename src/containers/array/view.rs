//! Reads entries between callbacks without going back to the array for each one.

use std::ffi::c_void;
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
    first: *const Element,
    length: usize,
    pass: PhantomData<&'pass Pass<Array>>,
}

/// One entry of a view.
#[derive(Clone, Copy)]
pub struct EntryRef<'pass> {
    entry: *const Element,
    /// Where its data pointer, or a copy of that, lies.
    data: *const *mut c_void,
    pass: PhantomData<&'pass Pass<Array>>,
}

impl<'pass> View<'pass> {
    #[inline]
    pub fn of(pass: &'pass Pass<Array>) -> Self {
        let entries = &mut pass.state().sequence.entries;
        Self { first: entries.as_mut_ptr(), length: entries.len(), pass: PhantomData }
    }

    #[inline(always)]
    pub fn place(self, position: usize) -> EntryRef<'pass> {
        assert!(position < self.length);
        // SAFETY: it was just checked.
        unsafe { self.place_unchecked(position) }
    }

    #[inline(always)]
    pub fn places(self, positions: Range<usize>) -> impl Iterator<Item = EntryRef<'pass>> {
        assert!(positions.end <= self.length);
        // SAFETY: they were just checked.
        positions.map(move |position| unsafe { self.place_unchecked(position) })
    }

    /// # Safety
    /// The position must be below the length.
    #[inline(always)]
    unsafe fn place_unchecked(self, position: usize) -> EntryRef<'pass> {
        let entry = self.first.wrapping_add(position);
        // SAFETY: the caller's promise.
        EntryRef { entry, data: unsafe { &raw const (*entry).data }, pass: PhantomData }
    }
}

impl<'pass> EntryRef<'pass> {
    #[inline(always)]
    pub fn get(self) -> Element {
        // SAFETY: it was in bounds. During a pass the entries only grow, `Sequence::reserve` frees
        // no memory, and only this thread writes to them.
        unsafe { self.entry.read() }
    }

    /// The same as `get().data`, which never changes during a pass.
    #[inline(always)]
    pub fn data(self) -> *mut c_void {
        // SAFETY: it points into the entry, or at a copy that lives as long.
        unsafe { self.data.read() }
    }

    /// Has `data` read a copy, so that a call need not wait for the entry's position.
    #[inline(always)]
    pub fn with_data(self, copy: &'pass *mut c_void) -> Self {
        Self { data: copy, ..self }
    }
}
