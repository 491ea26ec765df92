//! What the host gives the library: functions to call, and structs to read or fill.
//!
//! # Ground rules
//!
//! - A function and its context enter through `HostCallback::new`, the one place where they are
//!   vouched for. Nothing else can pair them, so the rest of the library cannot mix them up.
//! - A cleanup runs once. Its types are therefore moved and never copied.
//! - Host code may call any function of the library. Hold no lock and no borrow while it runs, and
//!   run it under [`call_out`].

mod callback;
pub mod error_handler;
mod hook;
pub mod sized;

pub use callback::{Callable, Cleanup, Context, HostCallback, HostFn};
pub use hook::{Function, Hook};

use crate::error::{Error, Result, running_call, set_running_call};

/// Runs host code, and then makes the interrupted call the running one again. A loop of callbacks
/// that reports nothing in between needs only one of these around it.
#[inline(always)]
pub fn call_out<R>(host_code: impl FnOnce() -> R) -> R {
    let interrupted = running_call();
    let result = host_code();
    set_running_call(interrupted);
    result
}

/// A callback or a pointer that must not be NULL; `parameter` is its name in the header.
#[inline(always)]
pub fn required<T>(argument: Option<T>, parameter: &'static str) -> Result<T> {
    argument
        .ok_or(Error::invalid("`{name}` is NULL; expected a value").naming(parameter.as_bytes()))
}
