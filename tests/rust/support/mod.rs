//! What the integration tests share. They call the library through its C API, in `tenure::ffi`.

#![allow(dead_code)]

pub mod allocator;

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::{Once, OnceLock};

use proptest::test_runner::{Config, RngSeed};
use tenure::ffi::*;

thread_local! {
    static ERRORS: RefCell<Vec<(tn_status, String)>> = const { RefCell::new(Vec::new()) };
}

/// Has each thread's errors kept for `take_errors`. Call it first in a test.
pub fn capture_errors() {
    unsafe extern "C" fn record(_: *mut c_void, status: tn_status, message: *const c_char) {
        // SAFETY: the library passes a C string.
        let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
        ERRORS.with_borrow_mut(|errors| errors.push((status, message)));
    }
    static INSTALL: Once = Once::new();
    // SAFETY: the handler needs no context.
    INSTALL.call_once(|| unsafe { tn_set_error_handler(Some(record), null_mut()) });
    take_errors();
}

/// The errors reported on this thread since the last call.
pub fn take_errors() -> Vec<(tn_status, String)> {
    ERRORS.take()
}

pub fn take_statuses() -> Vec<tn_status> {
    take_errors().into_iter().map(|(status, _)| status).collect()
}

/// The same cases on every run, unless `TENURE_SEED` picks others.
pub fn seeded(cases: u32) -> Config {
    let seed = std::env::var("TENURE_SEED").map_or(1, |seed| seed.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(seed), failure_persistence: None, ..Config::default() }
}

/// An object with no data and no destructor.
pub fn plain_object() -> tn_ref {
    static CLASS: OnceLock<tn_class> = OnceLock::new();
    // SAFETY: the name is a C string, and the class has no destructor to read the data.
    unsafe {
        let class = CLASS.get_or_init(|| tn_class_create(c"Plain".as_ptr(), 0, None));
        tn_object_wrap(*class, null_mut())
    }
}
