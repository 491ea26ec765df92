//! One selector's methods by class: a hash table that is read without a lock.
//!
//! A class's first choice of slot is its id's lowest bits, so that a hit costs no more than indexing
//! an array, and classes that were made together do not collide. Later choices step by a hash of the
//! id, so that no pattern of ids makes a long run.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::method::Method;
use crate::directory::Published;
use crate::error::Result;
use crate::fallible::{try_box, try_collect};
use crate::hash::scramble;
use crate::object::ClassId;

/// No class has this id. It is not `ClassId::NONE`, for which a look-up must fail.
const VACANT: u32 = u32::MAX;
/// A pass leaves its fast path for each element whose class has collided. So a collision makes a
/// table grow, until it has this many slots for each class.
const SPARSEST: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The class defines the method.
    Own,
    /// A copy of an ancestor's, which saves the walk up to it.
    Inherited,
}

struct Slot {
    /// Written last, and only once `method` has a value.
    class: AtomicU32,
    is_own: AtomicBool,
    method: Published<Method>,
}

impl Slot {
    const fn vacant() -> Self {
        let (class, is_own) = (AtomicU32::new(VACANT), AtomicBool::new(false));
        Self { class, is_own, method: Published::empty() }
    }

    fn origin(&self) -> Origin {
        if self.is_own.load(Relaxed) { Origin::Own } else { Origin::Inherited }
    }
}

/// A table's slots, as a reader keeps them. Their number is a power of two, and some are vacant.
#[derive(Clone, Copy)]
pub struct Row {
    slots: &'static [Slot],
}

impl Row {
    /// An answer is always current. `None` is not final: ask `Selector::method`.
    #[inline(always)]
    pub fn get(self, class: ClassId) -> Option<&'static Method> {
        self.try_get_fast(class).or_else(|| self.search(class).ok()?.method.get())
    }

    /// Like `get`, but it looks only at the class's first choice of slot.
    #[inline(always)]
    pub fn try_get_fast(self, class: ClassId) -> Option<&'static Method> {
        // SAFETY: a slot that has a class has a method, and never loses it.
        let method = || unsafe { self.slot(class.0 as usize).method.get().unwrap_unchecked() };
        self.has_fast(class).then(method)
    }

    pub fn has(self, class: ClassId) -> bool {
        self.search(class).is_ok()
    }

    /// Like `has`, but it looks only at the class's first choice of slot.
    #[inline(always)]
    pub fn has_fast(self, class: ClassId) -> bool {
        self.slot(class.0 as usize).class.load(Acquire) == class.0
    }

    #[inline(always)]
    fn slot(self, choice: usize) -> &'static Slot {
        // SAFETY: there is at least one slot, so the mask is below the length.
        unsafe { self.slots.get_unchecked(choice & (self.slots.len() - 1)) }
    }

    /// The class's slot, or else the vacant one where it would go.
    #[cold]
    #[inline(never)]
    fn search(self, class: ClassId) -> Result<&'static Slot, &'static Slot> {
        // An odd step reaches every slot.
        let (mut choice, step) = (class.0 as usize, scramble(class.0.into()) as usize | 1);
        loop {
            let slot = self.slot(choice);
            match slot.class.load(Acquire) {
                VACANT => return Err(slot),
                found if found == class.0 => return Ok(slot),
                _ => choice = choice.wrapping_add(step),
            }
        }
    }
}

/// Only the thread that has the writers' lock may use anything but `row`.
pub struct Table {
    pub row: Row,
    count: AtomicU32,
    has_inherited: AtomicBool,
    /// A reader may still be in it. Kept so that leak checkers see it as reachable.
    _outgrown: Option<&'static Table>,
}

static NO_SLOTS: [Slot; 1] = [Slot::vacant()];
/// The table of every selector that has no method. It never has room.
pub static EMPTY: Table = Table::new(&NO_SLOTS, None);

impl Table {
    const fn new(slots: &'static [Slot], outgrown: Option<&'static Self>) -> Self {
        let (count, has_inherited) = (AtomicU32::new(0), AtomicBool::new(false));
        Self { row: Row { slots }, count, has_inherited, _outgrown: outgrown }
    }

    pub fn origin(&self, class: ClassId) -> Option<Origin> {
        self.row.search(class).ok().map(Slot::origin)
    }

    pub fn has_inherited(&self) -> bool {
        self.has_inherited.load(Relaxed)
    }

    pub fn has_room_for(&self, class: ClassId) -> bool {
        let collides = self.row.slot(class.0 as usize).class.load(Relaxed) != VACANT;
        let slots_each = if collides { SPARSEST } else { 2 };
        let count = self.count.load(Relaxed) as usize + 1;
        self.row.has(class) || slots_each * count <= self.row.slots.len()
    }

    /// A copy with twice the slots, which has room for one more class.
    pub fn doubled(&'static self) -> Result<&'static Self> {
        let slots = try_collect((0..2 * self.row.slots.len()).map(|_| Slot::vacant()))?;
        let larger = Box::leak(try_box(Self::new(&NO_SLOTS, Some(self)))?);
        larger.row.slots = slots.leak();
        for slot in self.row.slots {
            if let Some(method) = slot.method.get() {
                larger.put(ClassId(slot.class.load(Relaxed)), method, slot.origin());
            }
        }
        Ok(larger)
    }

    /// Makes every look-up fail, so that a pass which kept the row asks for the new one.
    pub fn retire(&self) {
        self.row.slots.iter().for_each(|slot| slot.class.store(VACANT, Release));
    }

    /// There must be room.
    pub fn put(&self, class: ClassId, method: &'static Method, origin: Origin) {
        let slot = self.row.search(class).unwrap_or_else(|vacant| {
            self.count.fetch_add(1, Relaxed);
            vacant
        });
        self.has_inherited.fetch_or(origin == Origin::Inherited, Relaxed);
        slot.is_own.store(origin == Origin::Own, Relaxed);
        slot.method.set(Some(method));
        slot.class.store(class.0, Release);
    }
}
