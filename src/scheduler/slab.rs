//! Values with small, stable ids. Only inserting allocates.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use crate::error::{Error, Result, Status};
use crate::fallible::try_collect;
use crate::sys::prefetch;

/// Names a `T` in its slab. It is reused once that is removed.
pub struct Id<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Id<T> {
    pub fn from_index(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index), PhantomData)
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

// Deriving these would ask the same of `T`.
impl<T> Copy for Id<T> {}
impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}
impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

enum Cell<T> {
    Full(T),
    Free { next: Option<Id<T>> },
}

pub struct Slab<T> {
    slots: Vec<Cell<T>>,
    free: Option<Id<T>>,
    len: usize,
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: None, len: 0 }
    }
}

impl<T> Slab<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    /// The most values that it has held since it was last compacted.
    pub fn capacity(&self) -> usize {
        self.slots.len()
    }

    /// Makes room for `count` values.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) -> Result<()> {
        while self.slots.len() - self.len < count {
            let number = u32::try_from(self.slots.len() + 1).ok().and_then(NonZeroU32::new);
            let number = number.ok_or(Error::new(Status::Limit, "the scheduler is full"))?;
            self.slots.try_reserve(1)?;
            self.slots.push(Cell::Free { next: self.free.replace(Id(number, PhantomData)) });
        }
        Ok(())
    }

    /// Fills the room that `reserve` made.
    #[inline(always)]
    pub fn insert(&mut self, value: T) -> Id<T> {
        let id = self.free.expect("room was reserved");
        let cell = &mut self.slots[id.index()];
        let Cell::Free { next } = *cell else { unreachable!("the free list has a full cell") };
        *cell = Cell::Full(value);
        self.free = next;
        self.len += 1;
        id
    }

    #[inline(always)]
    pub fn remove(&mut self, id: Id<T>) -> T {
        let vacancy = Cell::Free { next: self.free.replace(id) };
        self.len -= 1;
        match std::mem::replace(&mut self.slots[id.index()], vacancy) {
            Cell::Full(value) => value,
            Cell::Free { .. } => unreachable!("removed twice"),
        }
    }

    pub fn get(&self, id: Id<T>) -> Option<&T> {
        match &self.slots[id.index()] {
            Cell::Full(value) => Some(value),
            Cell::Free { .. } => None,
        }
    }

    pub fn get_mut(&mut self, id: Id<T>) -> Option<&mut T> {
        match &mut self.slots[id.index()] {
            Cell::Full(value) => Some(value),
            Cell::Free { .. } => None,
        }
    }

    pub fn prefetch(&self, id: Id<T>) {
        let start = (&raw const self.slots[id.index()]).cast::<u8>();
        let offsets = (0..size_of::<T>()).step_by(64).chain([size_of::<T>() - 1]);
        offsets.for_each(|offset| prefetch(start.wrapping_add(offset)));
    }

    /// Every id that is in use or free. It borrows nothing, so the caller can edit as it goes.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = Id<T>> + use<T> {
        (0..self.slots.len() as u32).map(Id::from_index)
    }

    /// Plans to move the values to the lowest ids and to free the rest.
    pub fn plan_compaction(&self) -> Result<Compaction<T>> {
        let mut slots = Vec::new();
        slots.try_reserve_exact(self.len)?;
        let mut kept = 0;
        let new_ids = try_collect(self.slots.iter().map(|cell| {
            kept += u32::from(matches!(cell, Cell::Full(_)));
            Id::from_index(kept.saturating_sub(1))
        }))?;
        Ok(Compaction { slots, new_ids })
    }

    /// Carries out a plan that was made since the last edit.
    pub fn compact(&mut self, plan: &mut Compaction<T>) {
        let old = std::mem::replace(&mut self.slots, std::mem::take(&mut plan.slots));
        self.slots.extend(old.into_iter().filter(|cell| matches!(cell, Cell::Full(_))));
        self.free = None;
    }
}

/// The memory that a slab is to move to, and the id that each value will have there.
pub struct Compaction<T> {
    slots: Vec<Cell<T>>,
    new_ids: Vec<Id<T>>,
}

impl<T> Compaction<T> {
    pub fn renumber<'a>(&self, ids: impl IntoIterator<Item = &'a mut Id<T>>)
    where
        T: 'a,
    {
        ids.into_iter().for_each(|id| *id = self.new_ids[id.index()]);
    }
}

impl<T> Index<Id<T>> for Slab<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: Id<T>) -> &T {
        self.get(id).expect("the id is in use")
    }
}

impl<T> IndexMut<Id<T>> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: Id<T>) -> &mut T {
        self.get_mut(id).expect("the id is in use")
    }
}
