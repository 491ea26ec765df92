//! The C API: one module for each noun. It turns C values into Rust's and errors into statuses.
//!
//! # Calling it from Rust
//!
//! The C contract binds Rust callers too. Many of these functions are not marked `unsafe`, because
//! they take only handles, and their signatures are released. That does not make every use of them
//! safe. In particular, no other thread may end an object, container, queue or scheduler while a
//! call is using it, so hold a reference. The top of `include/tenure.h` has all the rules, and
//! `docs/conventions.md` says what each pointer argument must satisfy.
//!
//! # The header
//!
//! Doc comments here become the header, in the order of the source. A module whose comment starts
//! with a heading opens a titled group there.

#![allow(non_camel_case_types)]

mod boundary;

// The header follows this order, which the blank lines keep from being sorted.
mod types;

mod errors;

mod classes;

mod objects;

mod pools;

mod dispatch;

mod arrays;

mod arrays_passes;

mod dictionaries;

mod pulled_passes;

mod timers;

mod timer_start;

mod timer;

mod timers_inspect;

mod event_loop;

mod timers_pull;

mod waits;

mod scheduler;
mod scheduler_entries;
mod scheduler_targets;

mod domains;

mod diagnostics;

mod diagnostics_reports;

mod zombies;

mod holds;

mod version;

pub use arrays::*;
pub use arrays_passes::*;
pub use classes::*;
pub use diagnostics::*;
pub use diagnostics_reports::*;
pub use dictionaries::*;
pub use dispatch::*;
pub use domains::*;
pub use errors::*;
pub use event_loop::*;
pub use holds::*;
pub use objects::*;
pub use pools::*;
pub use pulled_passes::*;
pub use scheduler::*;
pub use scheduler_entries::*;
pub use scheduler_targets::*;
pub use timer::*;
pub use timer_start::*;
pub use timers::*;
pub use timers_inspect::*;
pub use timers_pull::*;
pub use types::*;
pub use version::*;
pub use waits::*;
pub use zombies::*;
