//! Which thread may use a container, a queue or a scheduler.
//!
//! # Ground rules
//!
//! - Each has a state, which only its owner may touch, and a shared part, which any thread may.
//! - The state is never borrowed while the host runs. An operation finishes its change, returns
//!   what is left to release or clean up, and its caller does that afterwards.
//! - A call that runs the host's callbacks takes a [`CallGuard`], which keeps the thing alive and
//!   with its owner meanwhile.
//!
//! # The states of ownership
//!
//! | State | Who may use the thing | Left by |
//! |---|---|---|
//! | Owned | One running thread; at first, the one that made it | `disown`, or that thread's end |
//! | Unowned | Whichever thread comes next, which becomes the owner | That use |
//!
//! In the child of a fork, every thread but the one that forked counts as ended.

mod owner;
mod thread_bound;
mod threads;

pub use thread_bound::{
    CallGuard, ThreadBound, create, disown, for_each_held, try_claim, try_with_fast, with,
    with_shared,
};
