//! A first-in, first-out list that grows and shrinks a page at a time.
//!
//! One buffer would have to be copied as a flood arrives and freed as it ends, each in a single step
//! under the mailbox's lock.

use std::collections::{VecDeque, vec_deque};
use std::iter::{Chain, Flatten};

use crate::error::Result;

const PAGE: usize = 256;

pub struct Fifo<T> {
    /// Oldest first. None is empty, and all but the first have `PAGE` items.
    older: VecDeque<VecDeque<T>>,
    /// Up to `PAGE` items. Its memory is kept when it empties.
    newest: VecDeque<T>,
}

impl<T> Default for Fifo<T> {
    fn default() -> Self {
        Self { older: VecDeque::new(), newest: VecDeque::new() }
    }
}

impl<T> Fifo<T> {
    pub fn len(&self) -> usize {
        self.older.len() * PAGE - self.taken_from_first() + self.newest.len()
    }

    pub fn is_empty(&self) -> bool {
        self.older.is_empty() && self.newest.is_empty()
    }

    fn taken_from_first(&self) -> usize {
        self.older.front().map_or(0, |first| PAGE - first.len())
    }

    /// Makes the item only once there is room for it.
    pub fn push_with(&mut self, item: impl FnOnce() -> T) -> Result<()> {
        if self.newest.len() == PAGE {
            let mut page = VecDeque::new();
            self.older.try_reserve(1)?;
            page.try_reserve_exact(PAGE)?;
            self.older.push_back(std::mem::replace(&mut self.newest, page));
        }
        self.newest.try_reserve(1)?;
        self.newest.push_back(item());
        Ok(())
    }

    pub fn pop(&mut self) -> Option<T> {
        let Some(first) = self.older.front_mut() else { return self.newest.pop_front() };
        let item = first.pop_front();
        if first.is_empty() {
            self.older.pop_front();
            if self.older.is_empty() {
                self.older = VecDeque::new();
            }
        }
        item
    }

    /// The oldest is at position 0.
    pub fn get_mut(&mut self, position: usize) -> Option<&mut T> {
        let (taken, pages) = (self.taken_from_first(), self.older.len());
        let place = position.checked_add(taken)?;
        match place / PAGE {
            page if page >= pages => self.newest.get_mut(place - pages * PAGE),
            0 => self.older[0].get_mut(position),
            page => self.older[page].get_mut(place % PAGE),
        }
    }

    pub fn bytes(&self) -> usize {
        (self.older.len() * PAGE + self.newest.capacity()) * size_of::<T>()
            + self.older.capacity() * size_of::<VecDeque<T>>()
    }
}

impl<T> IntoIterator for Fifo<T> {
    type Item = T;
    type IntoIter = Chain<Flatten<vec_deque::IntoIter<VecDeque<T>>>, vec_deque::IntoIter<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.older.into_iter().flatten().chain(self.newest)
    }
}

impl<'a, T> IntoIterator for &'a Fifo<T> {
    type Item = &'a T;
    type IntoIter = Chain<Flatten<vec_deque::Iter<'a, VecDeque<T>>>, vec_deque::Iter<'a, T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.older.iter().flatten().chain(&self.newest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_one_buffer_across_pages() {
        let (mut fifo, mut plain, mut next) = (Fifo::default(), VecDeque::new(), 0);
        for (pushes, pops) in [(3, 1), (PAGE, 7), (3 * PAGE, PAGE + 9), (5, 4 * PAGE), (700, 1)] {
            for _ in 0..pushes {
                next += 1;
                fifo.push_with(|| next).unwrap();
                plain.push_back(next);
            }
            for _ in 0..pops {
                assert_eq!(fifo.pop(), plain.pop_front());
                assert_eq!((fifo.len(), fifo.is_empty()), (plain.len(), plain.is_empty()));
                assert!((0..plain.len() + PAGE).all(|at| fifo.get_mut(at) == plain.get_mut(at)));
            }
            assert!((&fifo).into_iter().eq(&plain));
        }
        assert!(fifo.into_iter().eq(plain));
    }
}
