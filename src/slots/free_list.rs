//! Dead slots waiting for reuse: a cache for each thread that spills to a shared stack.
//!
//! The lists run through the slots themselves, so freeing never allocates. A free slot's `info` is
//! the next slot of its list. On the shared stack, the `data` of a list's first slot is the list
//! below it, and the `data` of its second slot is its length.

use std::cell::Cell;
use std::ops::Range;
use std::ptr;

use super::slot::Slot;
use crate::sync::checked::{Mutex, lock_unordered};

/// How many slots move between a thread and the shared stack at once.
pub const BATCH: u32 = 256;

/// The table, or a model's small one.
pub trait SlotSource {
    type Error;

    fn at(&self, index: u32) -> &Slot;

    /// Slots never used before, none of them 0. Called under the shared stack's lock.
    fn carve(&self) -> Result<Range<u32>, Self::Error>;

    fn shared(&self) -> &SharedStack;
}

#[derive(Clone, Copy, Default)]
struct List {
    head: u32,
    len: u32,
}

impl List {
    #[inline(always)]
    fn with(self, index: u32, slot: &Slot) -> Self {
        slot.set_info(self.head);
        Self { head: index, len: self.len + 1 }
    }
}

/// The first slot of the top list, or 0.
pub struct SharedStack(pub Mutex<u32>);

#[cold]
fn push(slots: &impl SlotSource, list: List) {
    let as_data = |number: u32| ptr::without_provenance_mut(number as usize);
    if list.len > 0 {
        let head = slots.at(list.head);
        if list.len > 1 {
            slots.at(head.info()).set_data(as_data(list.len));
        }
        let mut top = lock_unordered(&slots.shared().0);
        head.set_data(as_data(*top));
        *top = list.head;
    }
}

#[cold]
fn pop<S: SlotSource>(slots: &S) -> Result<List, S::Error> {
    let mut top = lock_unordered(&slots.shared().0);
    if *top == 0 {
        let fresh = slots.carve()?.rev();
        return Ok(fresh.fold(List::default(), |list, index| list.with(index, slots.at(index))));
    }
    let head = slots.at(*top);
    let len = match head.info() {
        0 => 1,
        second => slots.at(second).data().addr() as u32,
    };
    Ok(List { head: std::mem::replace(&mut top, head.data().addr() as u32), len })
}

/// One thread's free slots. It has two lists, so that a thread hovering around a batch boundary
/// does not take the lock each time.
#[derive(Default)]
pub struct SlotCache {
    current: Cell<List>,
    spare: Cell<List>,
}

impl SlotCache {
    #[inline(always)]
    pub fn take<'s, S: SlotSource>(&self, slots: &'s S) -> Result<(u32, &'s Slot), S::Error> {
        if self.current.get().len == 0 {
            let spare = self.spare.take();
            self.current.set(if spare.len > 0 { spare } else { pop(slots)? });
        }
        Ok(self.take_first(slots))
    }

    /// `None` once in a batch, when `take` has to fetch the next.
    #[inline(always)]
    pub fn try_take_fast<'s>(&self, slots: &'s impl SlotSource) -> Option<(u32, &'s Slot)> {
        if self.current.get().len == 0 { None } else { Some(self.take_first(slots)) }
    }

    #[inline(always)]
    fn take_first<'s>(&self, slots: &'s impl SlotSource) -> (u32, &'s Slot) {
        let List { head, len } = self.current.get();
        let slot = slots.at(head);
        self.current.set(List { head: slot.info(), len: len - 1 });
        (head, slot)
    }

    #[inline(always)]
    pub fn give(&self, slots: &impl SlotSource, index: u32, slot: &Slot) {
        if self.current.get().len == BATCH {
            push(slots, self.spare.replace(self.current.take()));
        }
        self.current.set(self.current.get().with(index, slot));
    }

    /// Hands every slot to the shared stack.
    pub fn flush(&self, slots: &impl SlotSource) {
        push(slots, self.current.take());
        push(slots, self.spare.take());
    }
}
