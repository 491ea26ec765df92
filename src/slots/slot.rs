//! One object's count word, and the lock-free rules for changing it.

use std::ffi::c_void;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use super::handle::{LAST_GENERATION, Ref, STAMP_SHIFT};
use crate::sync::checked::{AtomicPtr, AtomicU32, AtomicU64};

pub const MAX_COUNT: u64 = (1 << 25) - 1;
/// There has been no retain since this was set: at the object's birth, or by a release that is
/// about to read `holders`.
const PROBING: u64 = 1 << 25;
/// A queue or a scheduler is to be told of the death.
const WATCHED: u64 = 1 << 26;
/// Every change goes to the observer.
const TRACKED: u64 = 1 << 27;
/// On a dead word: the destructors have not returned yet.
const DYING: u64 = PROBING;
/// On a dying word: who made the last release, for the part above to interpret.
const CAUSE: u64 = WATCHED | TRACKED;
const STAMP: u64 = !0 << STAMP_SHIFT;

#[derive(Default)]
pub struct Slot {
    /// Alive: the handle's stamp, the flags and a count above 0. Dead: the next generation.
    word: AtomicU64,
    /// How many of the references belong to pools, containers, timers and running calls. It rises
    /// after the count and falls before it. So a holder that races with a forget may write here
    /// after the death, and nothing else is ever kept in this field.
    holders: AtomicU32,
    /// The class and the kind of storage. A free slot's list uses this and `data`.
    info: AtomicU32,
    data: AtomicPtr<c_void>,
}

/// A value that the word had.
#[derive(Clone, Copy)]
pub struct Word(u64);

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    Stale,
    Full,
    Held,
}

impl Word {
    pub fn count(self) -> u32 {
        (self.0 & MAX_COUNT) as u32
    }

    pub fn is_watched(self) -> bool {
        self.0 & WATCHED != 0
    }

    pub fn was_never_retained(self) -> bool {
        self.0 & (PROBING | MAX_COUNT) == PROBING | 1
    }

    pub fn is_tracked(self) -> bool {
        self.0 & TRACKED != 0
    }

    #[inline(always)]
    fn is_of(self, handle: Ref) -> bool {
        (self.0 ^ handle.0) & STAMP == 0 && self.0 & MAX_COUNT != 0
    }

    /// The count, if the stamp is the handle's and no flag calls for the general path. Otherwise
    /// some higher bit survives, so one range check by the caller tests all three.
    #[inline(always)]
    fn count_if_ordinary(self, handle: Ref) -> u64 {
        (self.0 ^ (handle.0 & STAMP)) & !(WATCHED | PROBING)
    }
}

impl Slot {
    /// The generation of the object that lives here, or else of the next one.
    pub fn generation(&self) -> u32 {
        Ref(self.word.load(Relaxed)).generation()
    }

    /// For a dead slot that only the caller has. It is no longer dying after this.
    #[inline(always)]
    pub fn set_generation(&self, generation: u32) {
        self.word.store(u64::from(generation) << STAMP_SHIFT, Release);
    }

    pub fn is_dying(&self, handle: Ref) -> bool {
        self.cause_of_death(handle).is_some()
    }

    /// For a dying slot that only the caller has. `cause` is below 4.
    #[inline(always)]
    pub fn set_cause_of_death(&self, handle: Ref, cause: u8) {
        self.word.store(dead_word(handle) | u64::from(cause) << CAUSE.trailing_zeros(), Release);
    }

    /// 0 unless it was set. `None` unless `handle` is dying.
    #[inline]
    pub fn cause_of_death(&self, handle: Ref) -> Option<u8> {
        let word = self.word.load(Acquire);
        (word & !CAUSE == dead_word(handle))
            .then_some(((word & CAUSE) >> CAUSE.trailing_zeros()) as u8)
    }

    /// Whether the slot may be used again once `handle` has died.
    pub fn is_reusable_after(handle: Ref) -> bool {
        handle.generation() + 1 < LAST_GENERATION
    }

    /// Brings a dead slot, which only the caller has, to life with a count of 1.
    #[inline(always)]
    pub fn publish(&self, handle: Ref, info: u32, data: *mut c_void, tracked: bool) {
        self.holders.store(0, Relaxed);
        self.set_info(info);
        self.set_data(data);
        self.word.store(handle.0 & STAMP | (u64::from(tracked) * TRACKED) | PROBING | 1, Release);
    }

    #[inline(always)]
    pub fn set_info(&self, info: u32) {
        self.info.store(info, Relaxed);
    }

    #[inline(always)]
    pub(super) fn set_data(&self, data: *mut c_void) {
        self.data.store(data, Relaxed);
    }

    pub fn info(&self) -> u32 {
        self.info.load(Relaxed)
    }

    pub fn data(&self) -> *mut c_void {
        self.data.load(Relaxed)
    }

    #[inline(always)]
    pub fn live_word(&self, handle: Ref) -> Option<Word> {
        Some(Word(self.word.load(Acquire))).filter(|word| word.is_of(handle))
    }

    #[inline(always)]
    pub fn has_stamp(&self, handle: Ref) -> bool {
        (self.word.load(Acquire) ^ handle.0) >> STAMP_SHIFT == 0
    }

    /// The handle of whatever lives here now.
    pub fn occupant(&self, index: u32) -> Option<Ref> {
        let word = self.word.load(Acquire);
        (word & MAX_COUNT != 0).then_some(Ref(word & STAMP | u64::from(index)))
    }

    /// The count, if the object lives and is not tracked.
    #[inline(always)]
    pub fn try_count_fast(&self, handle: Ref) -> Option<u32> {
        let count = Word(self.word.load(Acquire)).count_if_ordinary(handle);
        (1..=MAX_COUNT).contains(&count).then_some(count as u32)
    }

    /// One attempt at the commonest retain. After false, nothing has changed.
    #[inline(always)]
    pub fn try_retain_fast(&self, handle: Ref) -> bool {
        let word = Word(self.word.load(Relaxed));
        (1..MAX_COUNT).contains(&word.count_if_ordinary(handle))
            && self.replace(word, (word.0 & !PROBING) + 1)
    }

    /// One attempt at a release that is not the last. After false, nothing has changed.
    #[inline(always)]
    pub fn try_release_fast(&self, handle: Ref) -> bool {
        let word = Word(self.word.load(Relaxed));
        (2..=MAX_COUNT).contains(&word.count_if_ordinary(handle)) && self.replace(word, word.0 - 1)
    }

    /// Returns the word as it was.
    pub fn retain(&self, handle: Ref) -> Result<Word, Refusal> {
        loop {
            let word = self.live_word(handle).ok_or(Refusal::Stale)?;
            if word.0 & MAX_COUNT == MAX_COUNT {
                return Err(Refusal::Full);
            }
            if self.replace(word, (word.0 & !PROBING) + 1) {
                return Ok(word);
            }
        }
    }

    /// Returns the word as it was. If its count is 1, the object died and the slot is the caller's.
    #[inline(always)]
    pub fn release(&self, handle: Ref) -> Result<Word, Refusal> {
        loop {
            let word = self.live_word(handle).ok_or(Refusal::Stale)?;
            let next = if word.count() > 1 {
                word.0 - 1
            } else if self.holders() == 0 {
                dead_word(handle)
            } else if self.is_all_held(word) {
                return Err(Refusal::Held);
            } else {
                continue;
            };
            if self.replace(word, next) {
                return Ok(word);
            }
        }
    }

    /// Whether every reference is a holder's. Another thread may upgrade a weak reference, hold it
    /// and let it go between our two reads, which would look the same. So the word is marked first:
    /// any retain clears the mark, and if it survives the count stood still. Above a count of 1,
    /// only one thread at a time may ask, or another's mark could pass for ours.
    #[cold]
    pub fn is_all_held(&self, word: Word) -> bool {
        let marked = word.0 | PROBING;
        self.replace(word, marked)
            && self.holders() >= word.count()
            && self.replace(Word(marked), word.0 & !PROBING)
    }

    /// Makes one of the caller's references a holder's.
    #[inline(always)]
    pub fn add_holder(&self) {
        self.holders.fetch_add(1, Release);
    }

    /// Makes a holder's reference the caller's.
    #[inline(always)]
    pub fn remove_holder(&self) {
        self.holders.fetch_sub(1, Release);
    }

    /// Like `release`, for a holder's reference.
    #[inline(always)]
    pub fn release_held(&self, handle: Ref) -> Result<Word, Refusal> {
        let word = self.live_word(handle).ok_or(Refusal::Stale)?;
        let holders = self.holders();
        if word.count() == 1 && holders == 1 && self.replace(word, dead_word(handle)) {
            return Ok(word);
        }
        // There is none if a container of the host's has let go of what it had only retained.
        if holders != 0 {
            self.remove_holder();
        }
        self.release(handle)
    }

    #[inline(always)]
    pub fn holders(&self) -> u32 {
        self.holders.load(Acquire)
    }

    /// Ends the object at any count. Returns the word as it was.
    pub fn kill(&self, handle: Ref) -> Option<Word> {
        self.change(handle, |_| dead_word(handle))
    }

    /// False if the object is gone.
    pub fn watch(&self, handle: Ref) -> bool {
        self.change(handle, |word| word | WATCHED).is_some()
    }

    pub fn set_tracked(&self, handle: Ref, tracked: bool) {
        self.change(handle, |word| word & !TRACKED | (u64::from(tracked) * TRACKED));
    }

    fn change(&self, handle: Ref, next: impl Fn(u64) -> u64) -> Option<Word> {
        loop {
            let word = self.live_word(handle)?;
            if next(word.0) == word.0 || self.replace(word, next(word.0)) {
                return Some(word);
            }
        }
    }

    /// Sequentially consistent because `inspect` relies on a death being ordered before its check.
    #[inline(always)]
    fn replace(&self, word: Word, next: u64) -> bool {
        self.word.compare_exchange(word.0, next, SeqCst, Relaxed).is_ok()
    }
}

fn dead_word(handle: Ref) -> u64 {
    u64::from(handle.generation() + 1) << STAMP_SHIFT | DYING
}
