//! Unordered lists of slot indices, each a chain of small arrays from one shared store.
//!
//! A list is known by its end: the position after its last entry, or 0 when it is empty. The first
//! word of a chunk is the end that the list had before it. Only a list's last chunk is ever partly
//! filled, which bounds the chunks needed, so they are reserved ahead and no list operation fails.

use crate::error::Result;
use crate::paged::Paged;

const CHUNK: u32 = 16;
/// The entries of one chunk.
pub const ENTRIES: usize = CHUNK as usize - 1;
const PAGE: usize = 2048;

#[derive(Default)]
pub struct Chunks {
    words: Paged<u32, PAGE>,
    /// The start of the first free chunk, whose first word is the start of the next.
    free: u32,
}

impl Chunks {
    /// Makes room for any arrangement of `entries` entries in `lists` lists.
    pub fn reserve(&mut self, entries: usize, lists: usize) -> Result<()> {
        while self.words.capacity() < words_needed(entries, lists) {
            let page = self.words.capacity() / PAGE;
            self.words.extend_page(page, PAGE, |_| 0)?;
            self.free_page(page);
        }
        Ok(())
    }

    /// Forgets every list, and keeps only the room that `reserve` would make.
    pub fn reset(&mut self, entries: usize, lists: usize) {
        self.words.retain_pages(|page| page * PAGE < words_needed(entries, lists));
        self.free = 0;
        (0..self.words.capacity() / PAGE).rev().for_each(|page| self.free_page(page));
    }

    fn free_page(&mut self, page: usize) {
        let starts = (page * PAGE..(page + 1) * PAGE).step_by(CHUNK as usize);
        starts.rev().for_each(|start| _ = self.free_chunk(start as u32));
    }

    /// Returns the end that its list had before it.
    #[inline(always)]
    fn free_chunk(&mut self, start: u32) -> u32 {
        std::mem::replace(&mut self.words[start], std::mem::replace(&mut self.free, start))
    }

    /// Returns the entry's position.
    #[inline(always)]
    pub fn push(&mut self, end: &mut u32, entry: u32) -> u32 {
        let mut position = *end;
        if position.is_multiple_of(CHUNK) {
            let start = self.free;
            self.free = std::mem::replace(&mut self.words[start], position);
            self.prefetch(self.free);
            position = start + 1;
        }
        self.words[position] = entry;
        *end = position + 1;
        position
    }

    /// Fills `position` with the list's last entry, and returns that entry.
    #[inline(always)]
    pub fn swap_remove(&mut self, end: &mut u32, position: u32) -> u32 {
        let last = *end - 1;
        let moved = self.words[last];
        self.words[position] = moved;
        *end = if last % CHUNK == 1 { self.free_chunk(last - 1) } else { last };
        moved
    }

    /// Takes the entries of the last chunk of a list that is not empty, newest first.
    #[inline(always)]
    pub fn pop_chunk(&mut self, end: &mut u32, each: impl FnMut(u32)) {
        let start = (*end - 1) / CHUNK * CHUNK;
        let len = (*end - start) as usize;
        *end = self.free_chunk(start);
        self.prefetch(end.wrapping_sub(1));
        let page = self.words.page(start as usize / PAGE);
        page[start as usize % PAGE..][1..len].iter().rev().copied().for_each(each);
    }

    #[inline(always)]
    pub fn last(&self, end: u32) -> Option<u32> {
        self.words.get(end.wrapping_sub(1)).copied()
    }

    #[inline(always)]
    pub fn prefetch(&self, position: u32) {
        self.words.prefetch(position);
    }

    pub fn bytes(&self) -> usize {
        self.words.bytes()
    }
}

/// At worst each list ends with a chunk that has one entry.
fn words_needed(entries: usize, lists: usize) -> usize {
    let last_chunks = entries.min(lists);
    ((entries - last_chunks) / ENTRIES + last_chunks) * CHUNK as usize
}
