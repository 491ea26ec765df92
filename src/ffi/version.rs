//! # Version
//!
//! A program that was built against one release runs on every later one.

use std::ffi::{CStr, c_char};

/// The header's version. Later versions only add to the API.
pub const TN_VERSION_MAJOR: u32 = 0;
/// See `TN_VERSION_MAJOR`.
pub const TN_VERSION_MINOR: u32 = 2;
/// See `TN_VERSION_MAJOR`.
pub const TN_VERSION_PATCH: u32 = 0;
/// The header's version as one number that grows.
pub const TN_VERSION: u32 = TN_VERSION_MAJOR * 1000000 + TN_VERSION_MINOR * 1000 + TN_VERSION_PATCH;

/// The `TN_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn tn_version() -> u32 {
    TN_VERSION
}

/// The version of the library that is loaded, such as "1.2.3". The string is static.
#[unsafe(no_mangle)]
pub extern "C" fn tn_version_string() -> *const c_char {
    let text = concat!(env!("CARGO_PKG_VERSION"), "\0");
    CStr::from_bytes_with_nul(text.as_bytes()).unwrap_or_default().as_ptr()
}
