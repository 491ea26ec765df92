//! Timers and waits as they lie in the host's memory, and the lists that run through them.

use std::cell::Cell;
use std::ops::Deref;
use std::ptr::NonNull;

use crate::sys::prefetch;

/// The address of something that the host keeps in place for as long as a set knows of it.
#[repr(transparent)]
pub struct Pinned<T>(NonNull<T>);

impl<T> Pinned<T> {
    /// # Safety
    /// The host must keep `address` valid, and leave it alone, while any copy can be used.
    pub unsafe fn new(address: NonNull<T>) -> Self {
        Self(address)
    }

    pub fn as_ptr(self) -> *mut T {
        self.0.as_ptr()
    }
}

impl<T> Deref for Pinned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: promised to `new`.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Clone for Pinned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Pinned<T> {}

impl<T> PartialEq for Pinned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

// SAFETY: a set follows these only under its lock.
unsafe impl<T> Send for Pinned<T> {}

type Link<T> = Cell<Option<Pinned<T>>>;

#[repr(C)]
pub struct Wait {
    /// `None` once it has been aborted.
    pub(super) timer: Link<Waitable>,
    previous: Link<Wait>,
    next: Link<Wait>,
    /// The next on the ready list. A pending wait points to itself.
    next_ready: Link<Wait>,
}

impl Pinned<Wait> {
    pub(super) fn is_pending(self) -> bool {
        self.next_ready.get() == Some(self)
    }
}

/// A timer. All zeroes is one that its set does not know of.
#[repr(C)]
pub struct Waitable {
    /// The handle of the timer that stands for it in an attached queue, or 0.
    pub(super) trigger: Cell<u64>,
    /// One more than the index of its slot, or 0.
    slot: Cell<u32>,
    /// Its waits, oldest first. The pending ones come last.
    pub(super) first: Link<Wait>,
    last: Link<Wait>,
    first_pending: Link<Wait>,
}

impl Pinned<Waitable> {
    pub(super) fn slot(self) -> Option<u32> {
        self.slot.get().checked_sub(1)
    }

    pub(super) fn set_slot(self, index: Option<u32>) {
        self.slot.set(index.map_or(0, |index| index + 1));
    }

    pub(super) fn is_waiting(self) -> bool {
        self.first_pending.get().is_some()
    }

    pub(super) fn push_pending(self, wait: Pinned<Wait>) {
        let previous = self.last.replace(Some(wait));
        wait.timer.set(Some(self));
        wait.previous.set(previous);
        wait.next.set(None);
        wait.next_ready.set(Some(wait));
        previous.as_ref().map_or(&self.first, |previous| &previous.next).set(Some(wait));
        self.first_pending.set(self.first_pending.get().or(Some(wait)));
    }

    pub(super) fn unlink(self, wait: Pinned<Wait>) {
        let (previous, next) = (wait.previous.get(), wait.next.get());
        previous.as_ref().map_or(&self.first, |previous| &previous.next).set(next);
        next.as_ref().map_or(&self.last, |next| &next.previous).set(previous);
        if self.first_pending.get() == Some(wait) {
            self.first_pending.set(next);
        }
        wait.timer.set(None);
    }

    /// Gives up its wait, without touching that, if it has exactly one and that is pending.
    pub(super) fn take_only_pending(self) -> Option<Pinned<Wait>> {
        let only = self.first_pending.get()?;
        (self.first.get() == Some(only) && self.last.get() == Some(only)).then(|| {
            [&self.first, &self.last, &self.first_pending].iter().for_each(|link| link.set(None));
            only
        })
    }

    /// The caller must list each of them as ready.
    pub(super) fn take_pending(self) -> impl Iterator<Item = Pinned<Wait>> {
        chain(self.first_pending.take())
    }

    /// Leaves this one all zeroes, as `to` was.
    pub(super) fn move_to(self, to: Self) {
        to.trigger.set(self.trigger.take());
        to.slot.set(self.slot.take());
        to.first.set(self.first.take());
        to.last.set(self.last.take());
        to.first_pending.set(self.first_pending.take());
        chain(to.first.get()).for_each(|wait| wait.timer.set(Some(to)));
    }
}

fn chain(first: Option<Pinned<Wait>>) -> impl Iterator<Item = Pinned<Wait>> {
    std::iter::successors(first, |wait| wait.next.get())
}

/// How many changes to cold memory are made together, so that their cache misses overlap.
pub const BATCH: usize = 64;

/// The waits whose handlers are to be called, oldest first.
pub struct ReadyList {
    first: Option<Pinned<Wait>>,
    last: Option<Pinned<Wait>>,
    /// Aborted waits that follow `last`. Until they are linked, they still look pending.
    unlinked: Vec<Pinned<Wait>>,
}

impl ReadyList {
    pub fn new() -> crate::error::Result<Self> {
        let mut unlinked = Vec::new();
        unlinked.try_reserve_exact(BATCH)?;
        Ok(Self { first: None, last: None, unlinked })
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_none() && self.unlinked.is_empty()
    }

    pub fn push(&mut self, wait: Pinned<Wait>) {
        self.link_batch();
        self.link(wait);
    }

    /// For a wait that its timer has given up without touching it.
    pub fn push_untouched(&mut self, wait: Pinned<Wait>) {
        if self.unlinked.len() == BATCH {
            self.link_batch();
        }
        self.unlinked.push(wait);
    }

    /// After this, every wait's own fields tell its state.
    pub fn link_batch(&mut self) {
        for wait in &self.unlinked {
            // It lies inside the host's block for its handler, which will be read and freed too.
            prefetch(wait.as_ptr().wrapping_byte_sub(16));
            prefetch(wait.as_ptr().wrapping_byte_add(48));
        }
        for position in 0..self.unlinked.len() {
            let wait = self.unlinked[position];
            wait.timer.set(None);
            self.link(wait);
        }
        self.unlinked.clear();
    }

    fn link(&mut self, wait: Pinned<Wait>) {
        wait.next_ready.set(None);
        match self.last.replace(wait) {
            Some(last) => last.next_ready.set(Some(wait)),
            None => self.first = Some(wait),
        }
    }

    pub fn pop(&mut self) -> Option<Pinned<Wait>> {
        if self.first.is_none() {
            self.link_batch();
        }
        let wait = self.first?;
        self.first = wait.next_ready.get();
        match self.first {
            Some(next) => prefetch(next.as_ptr()),
            None => self.last = None,
        }
        Some(wait)
    }
}
