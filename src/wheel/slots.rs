//! Where timers live: slots with generations, and a bitmap of the free ones.
//!
//! A free list would hand slots back in the random order of their deaths, at a dependent cache
//! miss each. The bitmap hands out neighbours.

use std::ops::{Index, IndexMut};

use super::Key;
use crate::error::{Error, Result, Status};
use crate::fallible::shrink;
use crate::paged::Paged;
use crate::sys::prefetch;

pub const PAGE: usize = 256;
/// A timer's handle has 27 bits for the slot. The values above this are left for other uses.
pub const MAX_SLOTS: usize = (1 << 27) - 1024;
/// How many slots ahead of the one that is taken their memory is asked for.
pub const LEAD: usize = 16;
const WORDS_PER_PAGE: usize = PAGE / 64;
/// A slot that reaches this generation is never used again.
const SPENT: u32 = u32::MAX;

/// Places other than a bucket. Up to `PARKED`, the slot's generation names a timer.
pub const LOOSE: u16 = LEAVING - 5;
pub const IN_FRONT: u16 = LEAVING - 4;
pub const PARKED: u16 = LEAVING - 3;
pub const REVOKED: u16 = LEAVING - 2;
pub const FREE: u16 = LEAVING - 1;
/// Added to the bucket of a timer that has ended and is still listed there.
pub const LEAVING: u16 = 1 << 15;

/// The payload comes first, so that a packed one can end in the bytes that a cancel reads.
#[repr(C)]
pub struct Slot<T> {
    pub payload: T,
    /// A bucket, or one of the constants above.
    pub place: u16,
    pub generation: u32,
    /// Where its bucket lists it.
    pub position: u32,
    pub deadline: u64,
    /// Orders equal deadlines, and tells the front's current entry from outdated ones.
    pub sequence: u64,
}

/// Where a timer was listed when it ended.
pub struct Ended {
    pub place: u16,
    pub position: u32,
    pub next_generation: u32,
}

impl<T> Slot<T> {
    #[inline(always)]
    pub fn end(&mut self, new_place: u16) -> Ended {
        self.generation += 1;
        let place = std::mem::replace(&mut self.place, new_place);
        Ended { place, position: self.position, next_generation: self.generation }
    }

    #[inline(always)]
    pub fn is_of(&self, key: Key) -> bool {
        self.generation == key.generation && self.place <= PARKED
    }

    /// A timer that only gets later stays in its bucket, and is refiled when that comes up.
    #[inline(always)]
    pub fn can_stay_until(&self, deadline: u64) -> bool {
        self.place < IN_FRONT && deadline >= self.deadline
    }
}

#[derive(Default)]
pub struct Slots<T> {
    slots: Paged<Slot<T>, PAGE>,
    /// A bit for each free slot.
    free: Vec<u64>,
    /// The words of `free` that are not zero. It has room for all of them.
    words_with_free: Vec<u32>,
    /// Pages that `shrink` dropped, each with the generation at which it must start again.
    dropped: Vec<(u32, u32)>,
    spent: usize,
}

impl<T: Default> Slots<T> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&Slot<T>> {
        self.slots.get(index)
    }

    /// The slot of a timer that has not ended.
    #[inline(always)]
    pub fn find(&mut self, key: Key) -> Option<&mut Slot<T>> {
        self.slots.get_mut(key.index).filter(|slot| slot.is_of(key))
    }

    /// The slot that `take` gives next.
    #[inline(always)]
    pub fn next_free(&self) -> Option<u32> {
        let word = *self.words_with_free.last()?;
        Some(word * 64 + self.free[word as usize].trailing_zeros())
    }

    /// A free slot, and whether its neighbours are to be taken next.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(u32, bool)> {
        let word = *self.words_with_free.last()?;
        let bits = &mut self.free[word as usize];
        let index = word * 64 + bits.trailing_zeros();
        *bits &= bits.wrapping_sub(1);
        if *bits != 0 {
            return Some((index, true));
        }
        self.words_with_free.pop();
        self.prefetch_word_after_next();
        Some((index, false))
    }

    /// Words come back in any order, so each starts with a jump in memory. One that is only partly
    /// free has most likely just been touched.
    #[inline(always)]
    fn prefetch_word_after_next(&self) {
        if let [.., word, _] = self.words_with_free[..]
            && self.free.get(word as usize) == Some(&u64::MAX)
            && let Some(first) = self.get(word * 64)
        {
            (0..LEAD).for_each(|ahead| prefetch(std::ptr::from_ref(first).wrapping_add(ahead)));
        }
    }

    /// Takes back a slot whose generation has been moved on to `generation`.
    #[inline(always)]
    pub fn give(&mut self, index: u32, generation: u32) {
        if generation == SPENT {
            self.spent += 1;
            return;
        }
        let bits = &mut self.free[index as usize / 64];
        if *bits == 0 {
            self.words_with_free.push(index / 64);
        }
        *bits |= 1 << (index % 64);
    }

    /// `None`, with nothing changed, if giving the slot back takes more than setting its bit.
    #[inline(always)]
    pub fn end_and_give_cheaply(&mut self, index: u32) -> Option<()> {
        let slot = self.slots.get_mut(index).filter(|slot| slot.generation < SPENT - 1)?;
        *self.free.get_mut(index as usize / 64).filter(|bits| **bits != 0)? |= 1 << (index % 64);
        slot.end(FREE);
        Some(())
    }

    pub fn add_page(&mut self) -> Result<()> {
        let fresh = (self.free.len() / WORDS_PER_PAGE) as u32;
        let (page, generation) = self.dropped.last().copied().unwrap_or((fresh, 0));
        let words = page as usize * WORDS_PER_PAGE..(page as usize + 1) * WORDS_PER_PAGE;
        if words.end * 64 > MAX_SLOTS {
            return Err(too_many());
        }
        let word_count = self.free.len().max(words.end);
        make_room(&mut self.free, word_count)?;
        make_room(&mut self.words_with_free, word_count)?;
        self.slots.make_page(page as usize, |index| Slot {
            payload: T::default(),
            place: FREE,
            // Scattered, so that a handle with a few wrong bits does not name a neighbour.
            generation: generation + ((index as u32).wrapping_mul(0x9E37_79B9) >> 20),
            position: 0,
            deadline: 0,
            sequence: 0,
        })?;
        self.dropped.pop();
        self.free.resize(word_count, 0);
        self.free[words.clone()].fill(u64::MAX);
        self.words_with_free.extend(words.rev().map(|word| word as u32));
        Ok(())
    }

    /// Drops the pages that are wholly free, and has the lowest slots used first from now on.
    pub fn shrink(&mut self) {
        for (page, words) in self.free.chunks_mut(WORDS_PER_PAGE).enumerate().rev() {
            if let Some(slots) = self.slots.page(page)
                && words.iter().all(|&bits| bits == u64::MAX)
                && let Some(generation) = slots.iter().map(|slot| slot.generation).max()
                // The whole page comes back at its oldest slot's generation, which must leave room.
                && generation < SPENT / 2
                && self.dropped.try_reserve(1).is_ok()
            {
                self.dropped.push((page as u32, generation));
                words.fill(0);
            }
        }
        self.dropped.sort_unstable_by_key(|&(page, _)| std::cmp::Reverse(page));
        let dropped = &self.dropped;
        let find = |page| dropped.binary_search_by(|&(other, _)| (page as u32).cmp(&other));
        self.slots.retain_pages(|page| find(page).is_err());
        shrink(&mut self.dropped);

        let last_page = (0..self.free.len() / WORDS_PER_PAGE).rfind(|&page| self.has_page(page));
        self.free.truncate(last_page.map_or(0, |page| page + 1) * WORDS_PER_PAGE);
        shrink(&mut self.free);
        // It keeps room for every word, so that freeing a slot needs no memory.
        self.words_with_free.resize(self.free.len(), 0);
        shrink(&mut self.words_with_free);
        self.words_with_free.clear();
        let words = (0..self.free.len() as u32).rev();
        self.words_with_free.extend(words.filter(|&word| self.free[word as usize] != 0));
    }

    /// Visits the slots that are not free.
    #[inline(always)]
    pub fn for_each_taken(&mut self, mut visit: impl FnMut(u32, &mut Slot<T>)) {
        for (word, free) in self.free.iter().enumerate() {
            let Some(page) = self.slots.page_mut(word / WORDS_PER_PAGE) else { continue };
            let mut taken = !free;
            while taken != 0 {
                let index = word * 64 + taken.trailing_zeros() as usize;
                visit(index as u32, &mut page[index % PAGE]);
                taken &= taken - 1;
            }
        }
    }

    pub fn has_page(&self, page: usize) -> bool {
        self.slots.page(page).is_some()
    }

    /// Every slot's index is below this.
    pub fn end(&self) -> u32 {
        self.free.len() as u32 * 64
    }

    /// How many timers fit without another page.
    pub fn capacity(&self) -> usize {
        self.slots.capacity() - self.spent
    }

    pub fn bytes(&self) -> usize {
        self.slots.bytes()
            + self.free.capacity() * size_of::<u64>()
            + self.words_with_free.capacity() * size_of::<u32>()
            + self.dropped.capacity() * size_of::<(u32, u32)>()
    }
}

/// The copy stalls a start, so it is made seldom and leaves out the unused capacity.
fn make_room<W: Copy>(list: &mut Vec<W>, capacity: usize) -> Result<()> {
    if list.capacity() < capacity {
        let mut larger = Vec::new();
        larger.try_reserve_exact(capacity.max(4 * list.capacity()))?;
        larger.extend_from_slice(list);
        *list = larger;
    }
    Ok(())
}

pub fn too_many() -> Error {
    Error::new(Status::Limit, "a queue holds at most {} timers").value(MAX_SLOTS as u64)
}

impl<T> Index<u32> for Slots<T> {
    type Output = Slot<T>;

    #[inline(always)]
    fn index(&self, index: u32) -> &Slot<T> {
        &self.slots[index]
    }
}

impl<T> IndexMut<u32> for Slots<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut Slot<T> {
        &mut self.slots[index]
    }
}
