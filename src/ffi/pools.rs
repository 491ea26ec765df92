//! # Autorelease pools
//!
//! A pool releases a reference for you later, usually at the end of the frame. So a function can
//! return a new object that its caller need not release.

use std::ffi::c_void;

use super::boundary::{leaf_value, required, status, value};
use super::{TN_NULL, tn_pool, tn_ref, tn_status, tn_visitor};
use crate::object::Ref;
use crate::pool;

/// Hands one of your references to the calling thread's innermost pool, and returns `ref`.
/// `TN_NULL` is a quiet no-op. A second autorelease of one reference is reported at the drain, as
/// `TN_ERROR_OVER_RELEASE`, and destroys only once. After a failure the reference is still yours.
#[unsafe(no_mangle)]
pub extern "C" fn tn_autorelease(r#ref: tn_ref) -> tn_ref {
    if r#ref == TN_NULL {
        return TN_NULL;
    }
    leaf_value("tn_autorelease", || pool::autorelease(Ref(r#ref)).map(|()| r#ref))
}

/// Opens a pool on the calling thread. Below all of them lies the thread's base pool. A thread's
/// pools are emptied when it ends, but not at process exit.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_push() -> tn_pool {
    value("tn_pool_push", pool::push)
}

/// Empties and closes the pools opened after `pool`, then `pool`, including whatever is
/// autoreleased meanwhile. A pool that is closed, is another thread's or is the base is an error.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_pop(pool: tn_pool) -> tn_status {
    status("tn_pool_pop", || pool::pop(pool))
}

/// The end of a frame: releases what the innermost pool holds, oldest first, and leaves it open.
/// It takes the entries first: they are released even if a destructor pops the pool, and what is
/// autoreleased meanwhile waits for the next drain.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_drain() -> tn_status {
    status("tn_pool_drain", pool::drain_innermost)
}

/// Pops every pool of the calling thread, and drains its base pool until it stays empty.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_reset() -> tn_status {
    status("tn_pool_reset", || {
        pool::reset();
        Ok(())
    })
}

/// The calling thread's innermost pool, which may be its base pool.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_current() -> tn_pool {
    value("tn_pool_current", pool::current)
}

/// The number of entries in the calling thread's innermost pool.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_count() -> usize {
    value("tn_pool_count", || Ok(pool::count()))
}

/// Like `tn_autorelease`, into any open pool of the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_add(pool: tn_pool, r#ref: tn_ref) -> tn_status {
    status("tn_pool_add", || pool::add(pool, Ref(r#ref)))
}

/// Like `tn_pool_drain`, for any open pool of the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_drain_given(pool: tn_pool) -> tn_status {
    status("tn_pool_drain_given", || pool::drain(pool))
}

/// Releases the pool's newest entry until it is empty, as cocos2d-x 2 does, and leaves it open.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_drain_newest_first(pool: tn_pool) -> tn_status {
    status("tn_pool_drain_newest_first", || pool::drain_newest_first(pool))
}

/// Drops the entries for `ref` from `pool` or, if `pool` is 0, from every pool of the calling thread.
/// It releases nothing: those references are yours again. Returns how many there were.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_remove(pool: tn_pool, r#ref: tn_ref) -> usize {
    value("tn_pool_remove", || match pool {
        0 => Ok(pool::withdraw(Ref(r#ref), 0)),
        _ => pool::remove(pool, Ref(r#ref)),
    })
}

/// For an engine whose workers count on the main thread's drain. From now on, what any other thread
/// leaves in its base pool when it ends goes to the heir, once the functions that it posted to
/// schedulers with an engine's rules have run. The heir's next frame, or drain of its base pool,
/// takes them. Another thread gets one warning when a pool of its own passes 100,000 entries.
///
/// The heir is the calling thread, and later whichever runs a frame of such a scheduler.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_inherit() -> tn_status {
    status("tn_pool_inherit", pool::become_heir)
}

/// Whether `ref` waits in `pool` or, if `pool` is 0, in any pool of the calling thread. Entries
/// that a running drain has taken do not count. Quiet false for a dead `ref`.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pool_contains(pool: tn_pool, r#ref: tn_ref) -> bool {
    value("tn_pool_contains", || pool::contains((pool != 0).then_some(pool), Ref(r#ref)))
}

/// Visits the pool's entries, oldest first. It ends early if `visit` drains or pops the pool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_pool_for_each(
    pool: tn_pool,
    visit: tn_visitor,
    context: *mut c_void,
) -> tn_status {
    status("tn_pool_for_each", || {
        let visit = required(visit, "visit")?;
        // SAFETY: the host gives the two to be used together.
        pool::for_each(pool, |entry| unsafe { visit(context, entry.0) })
    })
}
