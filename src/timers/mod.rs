//! Timer queues: a wheel, the rules of a queue on top of it, and the ways to drive one.

mod advance;
pub mod control;
mod end;
pub mod event;
mod event_loop;
mod firing;
mod queue;
pub mod quick;
mod remote;
mod salt;
mod start;
mod targets;
mod task;
mod wake;

pub use advance::{Budget, advance, advance_idly, begin_pull, pull};
pub use event_loop::{RunMode, descriptor, run, set_wakeup, stop, timeout_ms};
pub use queue::{Clock, Counters, Queue};
pub use remote::{discard_posts, post, post_cancel, post_start, set_backlog_limit};
pub use task::{Action, Spec, When};
