//! The `TENURE_*` variables.

use std::ffi::CStr;

use once_cell::sync::OnceCell;

use super::zombies::quarantine;
use super::{exit, tracker};
use crate::error::{Error, Line, Plain, Result};
use crate::host::error_handler;

static READ: OnceCell<()> = OnceCell::new();

type Setting = (&'static CStr, fn(value: &[u8]) -> Result<()>);

const SETTINGS: [Setting; 5] = [
    (c"TENURE_ZOMBIES", quarantine::set_limit_from),
    (c"TENURE_TRACK", tracker::select),
    (c"TENURE_LEAKS", |value| switch(value, exit::report_leaks_at_exit)),
    (c"TENURE_LEAKS_IGNORE", super::ignore_leaks),
    (c"TENURE_ABORT", |value| switch(value, error_handler::abort_after_errors)),
];

/// Must come before the first object and the first error. It may call the error handler.
#[inline(always)]
pub fn read_environment() {
    if READ.get().is_none() {
        read_once();
    }
}

#[cold]
fn read_once() {
    let mut complaints = [const { None }; SETTINGS.len()];
    READ.get_or_init(|| complaints = SETTINGS.map(apply));
    // Only now, because the handler may call the library.
    for (error, line) in complaints.into_iter().flatten() {
        error_handler::announce(Some(error.status), line.as_c_str());
    }
}

fn apply((name, set): Setting) -> Option<(Error, Line)> {
    // SAFETY: `getenv` gives null or a C string, which is used at once. Unlike `std::env`, it
    // needs no memory.
    let value = unsafe { CStr::from_ptr(libc::getenv(name.as_ptr()).as_ref()?) }.to_bytes();
    let error = set(value).err()?;
    let (name, value) = (Plain(name.to_bytes()), Plain(value));
    Some((error, Line::new(format_args!("{name}={value} is ignored: {error}"))))
}

fn switch(value: &[u8], turn_on: fn()) -> Result<()> {
    match value {
        b"" | b"0" => {}
        b"1" => turn_on(),
        _ => return Err(Error::invalid("expected 0 or 1")),
    }
    Ok(())
}
