//! Where timers live: pages of slots, and a bitmap of the free ones.
//!
//! A free list would hand slots back in the random order of their deaths, at a dependent cache
//! miss each. The bitmap hands out neighbours.

use std::cmp::Reverse;
use std::ops::{Index, IndexMut};

use super::slot::{Entry, Key, Payload, Slot, State};
use crate::error::{Error, Result, Status};
use crate::fallible::shrink;
use crate::paged::Paged;
use crate::sys::prefetch;

pub const PAGE: usize = 256;
/// A timer's handle has 27 bits for the slot. The values above this are left for other uses.
pub const MAX_SLOTS: usize = (1 << 27) - 1024;
/// How many slots ahead of the one that is taken their memory is asked for.
const LEAD: usize = 16;
const WORDS_PER_PAGE: usize = PAGE / 64;
/// A slot that reaches this generation is never used again.
const SPENT: u32 = u32::MAX - 1;
const NO_WORD: u32 = u32::MAX;

/// A bit for each of 64 slots, which is set if the slot is free.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct FreeWord {
    bits: u64,
    /// The words that are not zero form a stack.
    below: u32,
}

/// A page that `shrink` has given back, and the generation at which it must start again.
#[derive(Clone, Copy)]
struct Dropped {
    page: u32,
    generation: u32,
}

pub struct Slots<T: Payload> {
    slots: Paged<Slot<T>, PAGE>,
    free: Vec<FreeWord>,
    top_word: u32,
    spent: u32,
    /// The gaps between the pages, the lowest last.
    dropped: Vec<Dropped>,
    /// Where the slots beyond the last page start: after all that have ever been there.
    fresh_generation: u32,
}

impl<T: Payload> Slots<T> {
    pub fn new() -> Self {
        let (slots, free, dropped) = Default::default();
        Self { slots, free, top_word: NO_WORD, spent: 0, dropped, fresh_generation: 0 }
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&Slot<T>> {
        self.slots.get(index)
    }

    /// The slot of a timer that has not ended.
    #[inline(always)]
    pub fn find(&mut self, key: Key) -> Option<&mut Slot<T>> {
        self.slots
            .get_mut(key.index)
            .filter(|slot| slot.generation == key.generation && slot.has_timer())
    }

    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        self.slots.prefetch(index);
    }

    /// Whether the front's entry still stands for its timer.
    #[inline(always)]
    pub fn is_current(&self, entry: &Entry) -> bool {
        self[entry.index].is_in_front_as(entry.deadline, entry.sequence)
    }

    /// The slot that `take` gives next.
    #[inline(always)]
    pub fn next_free(&self) -> Option<u32> {
        Some(self.free.get(self.top_word as usize)?.bits.trailing_zeros() + self.top_word * 64)
    }

    #[inline(always)]
    pub fn take(&mut self) -> Option<(u32, &mut Slot<T>)> {
        let word = self.free.get_mut(self.top_word as usize)?;
        let index = self.top_word * 64 + word.bits.trailing_zeros();
        word.bits &= word.bits.wrapping_sub(1);
        if word.bits == 0 {
            self.top_word = word.below;
            self.prefetch_word_after_next();
            return Some((index, &mut self.slots[index]));
        }
        let slot = &mut self.slots[index];
        prefetch(std::ptr::from_ref(slot).wrapping_add(LEAD));
        Some((index, slot))
    }

    /// Words come back in any order, so each starts with a jump in memory. One that is only partly
    /// free has most likely just been touched.
    #[inline(always)]
    fn prefetch_word_after_next(&self) {
        if let Some(&FreeWord { below, .. }) = self.free.get(self.top_word as usize)
            && self.free.get(below as usize).is_some_and(|word| word.bits == u64::MAX)
            && let Some(first) = self.get(below * 64)
        {
            (0..LEAD).for_each(|ahead| prefetch(std::ptr::from_ref(first).wrapping_add(ahead)));
        }
    }

    /// Takes back a slot whose timer has ended and is listed nowhere.
    #[inline(always)]
    pub fn give(&mut self, index: u32) {
        let slot = &mut self.slots[index];
        slot.set_state(State::Free);
        if slot.generation == SPENT {
            self.spent += 1;
        } else {
            self.mark_free(index);
        }
    }

    #[inline(always)]
    fn mark_free(&mut self, index: u32) {
        let word = &mut self.free[index as usize / 64];
        if word.bits == 0 {
            word.below = std::mem::replace(&mut self.top_word, index / 64);
        }
        word.bits |= 1 << (index % 64);
    }

    /// Adds up to a page of free slots.
    pub fn grow(&mut self) -> Result<()> {
        let (Dropped { page, generation }, len) = self.next_growth();
        let start = page as usize * PAGE;
        let new = start + self.slots.page(page as usize).len()..start + len;
        if new.end > MAX_SLOTS {
            return Err(too_many());
        }
        let words = self.free.len().max(new.end.div_ceil(64));
        if self.free.capacity() < words {
            self.free.try_reserve_exact(words + words / 2 - self.free.len())?;
        }
        // Scattered, so that a handle with a few wrong bits does not name a neighbour.
        let scatter = |index: usize| (index as u32).wrapping_mul(0x9E37_79B9) >> 20 << 1;
        self.slots
            .extend_page(page as usize, len, |index| Slot::free(generation + scatter(index)))?;
        self.dropped.pop();
        self.free.resize(words, FreeWord::default());
        new.rev().for_each(|index| self.mark_free(index as u32));
        Ok(())
    }

    pub fn capacity_after_growth(&self) -> usize {
        let (Dropped { page, .. }, len) = self.next_growth();
        self.capacity() + len - self.slots.page(page as usize).len()
    }

    /// The page that grows next, and the length that it gets.
    fn next_growth(&self) -> (Dropped, usize) {
        let fresh = |page: usize| Dropped { page: page as u32, generation: self.fresh_generation };
        match (self.dropped.last(), self.slots.page(0).len()) {
            (Some(&dropped), _) => (dropped, PAGE),
            (None, 0) => (fresh(0), 3),
            (None, PAGE) => (fresh(self.free.len() / WORDS_PER_PAGE), PAGE),
            (None, len) => (fresh(0), (2 * len).next_power_of_two()),
        }
    }

    /// Drops the pages that are wholly free, and has the lowest slots used first from now on.
    pub fn shrink(&mut self) {
        for (page, words) in self.free.chunks_exact_mut(WORDS_PER_PAGE).enumerate() {
            if words.iter().all(|word| word.bits == u64::MAX)
                && let Some(generation) = self.slots.page(page).iter().map(|slot| slot.generation).max()
                // The whole page comes back at its oldest slot's generation, which must leave room.
                && generation < SPENT / 2
                && self.dropped.try_reserve(1).is_ok()
            {
                self.dropped.push(Dropped { page: page as u32, generation });
                words.fill(FreeWord::default());
            }
        }
        self.dropped.sort_unstable_by_key(|dropped| Reverse(dropped.page));
        let find = |page| self.dropped.binary_search_by_key(&Reverse(page), |it| Reverse(it.page));
        self.slots.retain_pages(|page| find(page as u32).is_err());

        let last_page = (0..self.page_count()).rfind(|&page| self.has_page(page));
        let pages = last_page.map_or(0, |page| page + 1);
        let beyond = self.dropped.partition_point(|dropped| dropped.page as usize >= pages);
        let generations = self.dropped.drain(..beyond).map(|dropped| dropped.generation);
        self.fresh_generation = generations.fold(self.fresh_generation, u32::max);
        shrink(&mut self.dropped);
        self.free.truncate(pages * WORDS_PER_PAGE);
        shrink(&mut self.free);
        self.top_word = NO_WORD;
        for (number, word) in self.free.iter_mut().enumerate().rev() {
            if word.bits != 0 {
                word.below = std::mem::replace(&mut self.top_word, number as u32);
            }
        }
    }

    fn page_count(&self) -> usize {
        self.free.len().div_ceil(WORDS_PER_PAGE)
    }

    pub fn has_page(&self, page: usize) -> bool {
        !self.slots.page(page).is_empty()
    }

    /// Every slot, with its index.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Slot<T>)> {
        (0..self.page_count()).flat_map(|page| ((page * PAGE) as u32..).zip(self.slots.page(page)))
    }

    /// Visits the slots that are not free.
    #[inline(always)]
    pub fn for_each_taken(&mut self, mut visit: impl FnMut(u32, &mut Slot<T>)) {
        for (number, word) in self.free.iter().enumerate() {
            let page = self.slots.page_mut(number / WORDS_PER_PAGE);
            let mut taken = !word.bits;
            while taken != 0 {
                let index = number * 64 + taken.trailing_zeros() as usize;
                let Some(slot) = page.get_mut(index % PAGE) else { break };
                visit(index as u32, slot);
                taken &= taken - 1;
            }
        }
    }

    /// Every slot's index is below this.
    pub fn end(&self) -> u32 {
        self.free.len() as u32 * 64
    }

    /// How many timers fit without growing.
    pub fn capacity(&self) -> usize {
        self.slots.capacity() - self.spent as usize
    }

    pub fn bytes(&self) -> usize {
        self.slots.bytes()
            + self.free.capacity() * size_of::<FreeWord>()
            + self.dropped.capacity() * size_of::<Dropped>()
    }
}

pub fn too_many() -> Error {
    Error::new(Status::Limit, "a queue holds at most {} timers").value(MAX_SLOTS as u64)
}

impl<T: Payload> Index<u32> for Slots<T> {
    type Output = Slot<T>;

    #[inline(always)]
    fn index(&self, index: u32) -> &Slot<T> {
        &self.slots[index]
    }
}

impl<T: Payload> IndexMut<u32> for Slots<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut Slot<T> {
        &mut self.slots[index]
    }
}
