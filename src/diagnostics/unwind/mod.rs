//! Walks the calling thread's stack many times faster than the system's unwinder.
//!
//! That one finds and interprets a function's call frame information anew for every frame. Here
//! `gimli` does so once for each return address, and the resulting rule is cached.
//!
//! # Ground rules
//!
//! - It never guesses. A frame that has no plain rule leaves the walk to the system's unwinder.
//! - It runs while the loader's list is locked, so no module goes away under it.
//! - It reads only between the stack pointer and the end of the stack. A fiber's or a signal
//!   stack's end is unknown, so there the kernel is asked about each page first.
//! - It needs memory only for the list of modules, and can do without.

mod modules;
mod rules;
mod stack;

use modules::Modules;
use rules::{Registers, Rule};
use stack::StackReader;

use super::stacks::{DEPTH, Epoch, Origin};
use crate::sync::Mutex;
use crate::sys::sanitizers::Unchecked;

const CACHED_RULES: usize = 1 << 12;

static UNWINDER: Mutex<Unwinder> = Mutex::new(Unwinder {
    modules: Modules::new(),
    cache: Vec::new(),
    latest: [Cached::missing(0); DEPTH],
});

struct Unwinder {
    modules: Modules,
    /// Direct-mapped by return address. Empty until a walk needs it.
    cache: Vec<Cached>,
    /// The last walk's frames. Where this one has the same, its rules are at hand before their
    /// addresses have been read, so the processor overlaps the steps.
    latest: [Cached; DEPTH],
}

#[derive(Clone, Copy)]
struct Cached {
    address: usize,
    rule: Rule,
    /// When the address's module was loaded.
    loaded: Epoch,
}

/// Fills `addresses` from the caller outwards, and returns the epoch of their newest module.
/// After `None`, they hold nothing of use.
#[inline(always)]
pub fn walk(addresses: &mut [usize; DEPTH]) -> Option<Epoch> {
    let registers = Registers::here();
    let stack = StackReader::above(registers.sp);
    // The frame that `registers` describes must outlive the walk, so this cannot be a tail call.
    std::hint::black_box(with_unwinder(|unwinder| unwinder.walk(registers, stack, addresses)))
}

/// The epoch of a stack that something else has just walked.
pub fn epoch_of(addresses: &[usize]) -> Epoch {
    let newest = |unwinder: &mut Unwinder| {
        let modules = addresses.iter().filter_map(|&address| unwinder.modules.find(address));
        modules.map(|module| module.loaded).max()
    };
    with_unwinder(newest).unwrap_or(Epoch::UNKNOWN)
}

/// The module that is at `address` now.
pub fn origin(address: usize) -> Option<Origin> {
    with_unwinder(|unwinder| {
        let loaded = unwinder.modules.find(address).map(|module| module.loaded);
        Some(Origin { loaded, now: unwinder.modules.epoch() })
    })
}

#[inline(never)]
fn with_unwinder<R>(work: impl FnOnce(&mut Unwinder) -> Option<R>) -> Option<R> {
    let _unchecked = Unchecked::begin();
    modules::while_list_is_locked(|changes| {
        // Under glibc's lock, this one is taken only if a signal handler has interrupted a walk.
        let mut unwinder = UNWINDER.try_lock().ok()?;
        if unwinder.modules.are_older_than(changes) {
            unwinder.cache.clear();
            unwinder.modules.refresh(changes)?;
        }
        work(&mut unwinder)
    })
}

impl Unwinder {
    #[inline(always)]
    fn walk(
        &mut self,
        mut registers: Registers,
        mut stack: StackReader,
        addresses: &mut [usize; DEPTH],
    ) -> Option<Epoch> {
        if self.cache.is_empty() {
            self.cache.try_reserve_exact(CACHED_RULES).ok()?;
            self.cache.resize(CACHED_RULES, Cached::missing(0));
            self.latest.fill(Cached::missing(0));
        }
        let mut newest = Epoch(0);
        for (depth, place) in addresses.iter_mut().enumerate() {
            if self.latest[depth].address != registers.pc {
                self.latest[depth] = self.look_up(registers.pc);
            }
            let Cached { rule, loaded, .. } = self.latest[depth];
            (*place, newest) = (registers.pc, newest.max(loaded));
            match rule {
                Rule::Step(step) if step.apply(&mut registers, &mut stack).is_some() => {}
                // What lies above a fiber's first frame may be anything, and the system's unwinder
                // would follow it.
                Rule::Missing if depth > 0 && !stack.is_threads_own() => {
                    *place = 0;
                    break;
                }
                Rule::Step(_) | Rule::End => break,
                Rule::Missing | Rule::Unusual => return None,
            }
        }
        Some(newest)
    }

    #[inline(always)]
    fn look_up(&mut self, address: usize) -> Cached {
        let place = &mut self.cache[(address ^ address >> 12) % CACHED_RULES];
        if place.address != address {
            *place = Cached::find(&self.modules, address);
        }
        *place
    }
}

impl Cached {
    const fn missing(address: usize) -> Self {
        Self { address, rule: Rule::Missing, loaded: Epoch(0) }
    }

    #[cold]
    #[inline(never)]
    fn find(modules: &Modules, address: usize) -> Self {
        let Some(module) = modules.find(address) else { return Self::missing(address) };
        // SAFETY: the list is current, and is locked until this returns.
        let tables = unsafe { module.tables() };
        // A call may be the last instruction of its function.
        let rule = tables.map_or(Rule::Missing, |tables| Rule::at(address - 1, tables));
        Self { address, rule, loaded: module.loaded }
    }
}
