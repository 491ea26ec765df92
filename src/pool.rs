//! Each thread's stack of autorelease pools.
//!
//! # Ground rules
//!
//! - A pool holds each entry's reference, so the host cannot release that one too.
//! - A drain takes the whole list before it releases anything. Destructors may therefore
//!   autorelease, push and pop, and the stack is never borrowed while one runs.
//! - A pool is open from its push to its pop, and its handle is never issued again.
//! - A thread's pools are emptied when it ends, unless there is an heir: see `leftovers`.

mod leftovers;

use std::cell::RefCell;
use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Error, Result, Status, set_running_call};
use crate::host::error_handler::announce;
use crate::object::{self, Holder, Ref};
use crate::slots::handle::{Family, INDEX_MASK};
use crate::slots::table;
use crate::sys::thread::{self, PerThread, Stage};
pub use leftovers::Claim;

/// A list this small is always kept for the next frame.
const SMALL_LIST: usize = 4096;

/// A worker whose pool passes this many entries is taken to be one that never drains it.
const SUSPICIOUS_LIST: usize = 100_000;

/// Threads number their pools within blocks of their own, so that a push shares no counter.
static BLOCKS_TAKEN: AtomicU64 = AtomicU64::new(0);

struct Pool {
    handle: u64,
    entries: Vec<Ref>,
}

struct Stack {
    innermost: Pool,
    /// The base pool first, unless it is the innermost. Their handles ascend.
    outer: Vec<Pool>,
    /// An empty list whose memory the next pool or frame reuses.
    spare: Vec<Ref>,
    last_handle: u64,
    has_been_warned: bool,
}

struct Pools(RefCell<Stack>);

// SAFETY: nothing else uses this stage.
unsafe impl PerThread for Pools {
    const STAGE: Stage = Stage::Pools;

    fn begin() -> Result<Self> {
        let last_handle = first_handle_of_new_block();
        let innermost = Pool { handle: last_handle, entries: Vec::new() };
        let (outer, spare) = (Vec::new(), Vec::new());
        Ok(Self(RefCell::new(Stack {
            innermost,
            outer,
            spare,
            last_handle,
            has_been_warned: false,
        })))
    }

    fn end(&self) {
        set_running_call("tn_autorelease (drained as its thread ended)");
        if leftovers::has_other_heir() {
            let base = self.0.borrow().base();
            while self.0.borrow().innermost.handle != base {
                let innermost = self.0.borrow().innermost.handle;
                self.unwind(innermost);
            }
            leftovers::leave(base, &mut self.0.borrow_mut().innermost.entries);
        }
        self.reset();
        leftovers::resign();
    }
}

fn first_handle_of_new_block() -> u64 {
    Family::Pool.handle(BLOCKS_TAKEN.fetch_add(1, Relaxed) + 1, 0)
}

impl Stack {
    fn innermost_first(&mut self) -> impl Iterator<Item = &mut Pool> {
        std::iter::once(&mut self.innermost).chain(self.outer.iter_mut().rev())
    }

    fn find(&mut self, handle: u64) -> Result<&mut Pool> {
        if self.innermost.handle == handle {
            return Ok(&mut self.innermost);
        }
        match self.outer.binary_search_by_key(&handle, |pool| pool.handle) {
            Ok(position) => Ok(&mut self.outer[position]),
            Err(_) => Err(not_open(handle, Family::upper(self.last_handle))),
        }
    }

    fn base(&self) -> u64 {
        self.outer.first().unwrap_or(&self.innermost).handle
    }

    /// Takes what ended threads have left, if `handle` is the heir's base pool.
    #[inline(always)]
    fn inherit_if_base(&mut self, handle: u64) {
        if leftovers::are_ready() && handle == self.base() {
            leftovers::inherit(&mut self.outer.first_mut().unwrap_or(&mut self.innermost).entries);
        }
    }

    fn take(&mut self, handle: u64) -> Result<Vec<Ref>> {
        self.inherit_if_base(handle);
        let spare = mem::take(&mut self.spare);
        Ok(mem::replace(&mut self.find(handle)?.entries, spare))
    }

    fn recycle(&mut self, mut list: Vec<Ref>) {
        let oversized = list.capacity() > SMALL_LIST.max(4 * list.len());
        if !oversized && list.capacity() > self.spare.capacity() {
            list.clear();
            self.spare = list;
        }
    }
}

#[cold]
fn not_open(handle: u64, own_block: u64) -> Error {
    let block = Family::upper(handle);
    let issued = Family::Pool.includes(handle) && (1..=BLOCKS_TAKEN.load(Relaxed)).contains(&block);
    let (status, text) = if object::is_alive(Ref(handle)) {
        (Status::WrongKind, "is a tn_ref; expected a tn_pool")
    } else if !issued {
        return Error::new(Status::Stale, "{x} is not a pool; expected an open one").value(handle);
    } else if block == own_block {
        (Status::Stale, "is a closed pool; expected an open one")
    } else {
        (Status::WrongThread, "is another thread's pool; expected one that is open on this thread")
    };
    Error::new(status, text).about(handle)
}

impl Pools {
    fn drain(&self, handle: u64) -> Result<()> {
        let entries = self.0.borrow_mut().take(handle)?;
        object::release_drained(&entries);
        self.0.borrow_mut().recycle(entries);
        Ok(())
    }

    /// Empties the pools from the innermost out to `handle`, closing all of them but a base pool.
    fn unwind(&self, handle: u64) {
        loop {
            let mut stack = self.0.borrow_mut();
            let innermost = stack.innermost.handle;
            if !stack.innermost.entries.is_empty() {
                drop(stack);
                let _ = self.drain(innermost);
                // A destructor may have closed the pool itself.
                if self.0.borrow_mut().find(handle).is_err() {
                    return;
                }
                continue;
            }
            let Some(below) = stack.outer.pop() else { return };
            let closed = mem::replace(&mut stack.innermost, below);
            stack.recycle(closed.entries);
            if innermost == handle {
                return;
            }
        }
    }

    fn reset(&self) {
        let base = self.0.borrow().base();
        self.0.borrow_mut().inherit_if_base(base);
        self.unwind(base);
    }
}

#[inline(always)]
fn with_stack<R>(work: impl FnOnce(&mut Stack) -> Result<R>) -> Result<R> {
    thread::with(
        #[inline(always)]
        |pools: &Pools| work(&mut pools.0.borrow_mut()),
    )
}

/// Returns how many entries the pool had before.
#[inline(always)]
fn append(pool: &mut Pool, object: Ref) -> Result<usize> {
    let before = pool.entries.len();
    pool.entries.try_reserve(1)?;
    // First, while the compiler still knows that there is room.
    pool.entries.push(object);
    object::hand_to_pool(object).inspect_err(|_| _ = pool.entries.pop())?;
    Ok(before)
}

#[inline(always)]
fn warn_if_suspicious(entries_before: usize) {
    #[cold]
    fn warn() {
        let is_first = |stack: &mut Stack| Ok(!mem::replace(&mut stack.has_been_warned, true));
        if leftovers::has_other_heir() && with_stack(is_first).unwrap_or(false) {
            let text = c"warning: a worker thread's autorelease pool has passed 100,000 entries; \
                         frames drain only their own thread's, so expected this one to drain it";
            announce(None, text);
        }
    }
    if entries_before == SUSPICIOUS_LIST {
        warn();
    }
}

#[inline(always)]
pub fn autorelease(object: Ref) -> Result<()> {
    with_stack(
        #[inline(always)]
        |stack| append(&mut stack.innermost, object),
    )
    .map(warn_if_suspicious)
}

pub fn add(handle: u64, object: Ref) -> Result<()> {
    let added = with_stack(|stack| {
        let pool = stack.find(handle)?;
        if object.is_null() { Ok(0) } else { append(pool, object) }
    });
    added.map(warn_if_suspicious)
}

/// Returns how many entries the object had. A forgotten object has none.
pub fn remove(handle: u64, object: Ref) -> Result<usize> {
    with_stack(|stack| Ok(give_back(stack.find(handle)?, object, 0)))
}

/// Like `remove`, for all of the thread's pools. The caller knows of `other_holds` on the object,
/// and if it has no more, nothing is searched.
pub fn withdraw(object: Ref, other_holds: u32) -> usize {
    let search = |pools: &Pools| {
        let mut stack = pools.0.borrow_mut();
        stack.innermost_first().map(|pool| give_back(pool, object, other_holds)).sum()
    };
    let is_held = holders(object) > other_holds;
    is_held.then(|| thread::with_existing(search)).flatten().unwrap_or(0)
}

fn holders(object: Ref) -> u32 {
    table::live_slot(object).map_or(0, |slot| slot.holders())
}

/// Newest first, since an object is usually taken back soon after it was made.
fn give_back(pool: &mut Pool, object: Ref, other_holds: u32) -> usize {
    let (before, mut end) = (pool.entries.len(), pool.entries.len());
    while holders(object) > other_holds
        && let Some(position) = pool.entries[..end].iter().rposition(|&entry| entry == object)
        && object::retain(object).is_ok()
    {
        // The retain makes up for this release, which therefore calls nobody.
        object::release_held(pool.entries.remove(position), Holder::Pool);
        end = position;
    }
    before - pool.entries.len()
}

pub fn become_heir() -> Result<()> {
    // With pools of its own, the thread is sure to resign when it ends.
    with_stack(|_| Ok(())).map(|()| leftovers::appoint())
}

/// Whether `end_frame` has something to take.
#[inline(always)]
pub fn has_leftovers() -> bool {
    leftovers::are_ready()
}

/// Ends a frame of an engine's scheduler: its drain is to release what ended threads have left.
#[inline(always)]
pub fn end_frame() {
    #[cold]
    fn inherit() {
        // Without memory they wait for the next frame.
        let _ = with_stack(|stack| {
            leftovers::appoint();
            leftovers::inherit(&mut stack.innermost.entries);
            Ok(())
        });
    }
    if leftovers::has_other_heir() || leftovers::are_ready() {
        inherit();
    }
}

impl Claim {
    /// For a function that the calling thread posts. `None` if its pools will not outlive it.
    pub fn new() -> Result<Option<Self>> {
        let claim = || with_stack(|stack| Self::on(stack.base()));
        leftovers::has_other_heir().then(claim).transpose()
    }
}

pub fn current() -> Result<u64> {
    with_stack(|stack| Ok(stack.innermost.handle))
}

/// Whether this is an open pool of the calling thread.
pub fn is_open(handle: u64) -> bool {
    let is_found = |pools: &Pools| pools.0.borrow_mut().find(handle).is_ok();
    Family::Pool.includes(handle) && thread::with_existing(is_found) == Some(true)
}

pub fn count() -> usize {
    thread::with_existing(|pools: &Pools| pools.0.borrow().innermost.entries.len()).unwrap_or(0)
}

pub fn push() -> Result<u64> {
    with_stack(|stack| {
        stack.outer.try_reserve(1)?;
        stack.last_handle = match stack.last_handle & INDEX_MASK {
            INDEX_MASK => first_handle_of_new_block(),
            _ => stack.last_handle + 1,
        };
        let pool = Pool { handle: stack.last_handle, entries: mem::take(&mut stack.spare) };
        stack.outer.push(mem::replace(&mut stack.innermost, pool));
        Ok(stack.last_handle)
    })
}

pub fn pop(handle: u64) -> Result<()> {
    thread::with(|pools: &Pools| {
        pools.0.borrow_mut().find(handle)?;
        if pools.0.borrow().base() == handle {
            let text = "is the thread's base pool; expected one from tn_pool_push";
            return Err(Error::invalid(text).about(handle));
        }
        pools.unwind(handle);
        Ok(())
    })
}

pub fn reset() {
    thread::with_existing(|pools: &Pools| pools.reset());
}

pub fn drain_innermost() -> Result<()> {
    let drained = thread::with_existing(|pools: &Pools| {
        let innermost = pools.0.borrow().innermost.handle;
        pools.drain(innermost)
    });
    drained.unwrap_or(Ok(()))
}

pub fn drain(handle: u64) -> Result<()> {
    thread::with(|pools: &Pools| pools.drain(handle))
}

pub fn drain_newest_first(handle: u64) -> Result<()> {
    with_stack(|stack| {
        stack.inherit_if_base(handle);
        stack.find(handle).map(drop)
    })?;
    while let Ok(Some(entry)) = with_stack(|stack| Ok(stack.find(handle)?.entries.pop())) {
        object::release_held(entry, Holder::Pool);
    }
    Ok(())
}

/// Searches one pool, or all of the thread's. A forgotten object is in none.
pub fn contains(handle: Option<u64>, object: Ref) -> Result<bool> {
    let found = with_stack(|stack| match handle {
        Some(handle) => Ok(stack.find(handle)?.entries.contains(&object)),
        None => Ok(stack.innermost_first().any(|pool| pool.entries.contains(&object))),
    });
    Ok(found? && object::is_alive(object))
}

/// Visits the live entries that the pool has now, for as long as they stay in it.
pub fn for_each(handle: u64, mut visit: impl FnMut(Ref) -> bool) -> Result<()> {
    for position in 0..with_stack(|stack| Ok(stack.find(handle)?.entries.len()))? {
        match with_stack(|stack| Ok(stack.find(handle)?.entries.get(position).copied())) {
            Ok(Some(entry)) if !object::is_alive(entry) || visit(entry) => {}
            _ => break,
        }
    }
    Ok(())
}
