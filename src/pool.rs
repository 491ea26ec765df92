//! Each thread's stack of autorelease pools.
//!
//! # Ground rules
//!
//! - A pool holds each entry's reference, so the host cannot release that one too.
//! - A drain takes the whole list before it releases anything. Destructors may therefore
//!   autorelease, push and pop, and the stack is never borrowed while one runs.
//! - A pool is open from its push to its pop, and its handle is never issued again.

use std::cell::RefCell;
use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::error::{Error, Result, Status, set_running_call};
use crate::object::{self, Holder, Ref};
use crate::slots::handle::{Family, INDEX_MASK};
use crate::sys::thread::{self, PerThread, Stage};

/// A list this small is always kept for the next frame.
const SMALL_LIST: usize = 4096;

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
}

struct Pools(RefCell<Stack>);

// SAFETY: nothing else uses this stage.
unsafe impl PerThread for Pools {
    const STAGE: Stage = Stage::Pools;

    fn begin() -> Result<Self> {
        let last_handle = first_handle_of_new_block();
        let innermost = Pool { handle: last_handle, entries: Vec::new() };
        Ok(Self(RefCell::new(Stack { innermost, outer: vec![], spare: vec![], last_handle })))
    }

    fn end(&self) {
        set_running_call("tn_autorelease (drained as its thread ended)");
        self.reset();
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

    fn take(&mut self, handle: u64) -> Result<Vec<Ref>> {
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
        for &entry in &entries {
            object::release_held(entry, Holder::Pool);
        }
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

#[inline(always)]
fn append(pool: &mut Pool, object: Ref) -> Result<()> {
    pool.entries.try_reserve(1)?;
    // First, while the compiler still knows that there is room.
    pool.entries.push(object);
    object::hand_to_pool(object).inspect_err(|_| _ = pool.entries.pop())
}

#[inline(always)]
pub fn autorelease(object: Ref) -> Result<()> {
    with_stack(
        #[inline(always)]
        |stack| append(&mut stack.innermost, object),
    )
}

pub fn add(handle: u64, object: Ref) -> Result<()> {
    with_stack(|stack| {
        let pool = stack.find(handle)?;
        if object.is_null() { Ok(()) } else { append(pool, object) }
    })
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
    with_stack(|stack| stack.find(handle).map(drop))?;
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
