//! Somebody else's Rust library. It allocates and unwinds, so it brings its own runtime.

use std::panic;

#[unsafe(no_mangle)]
pub extern "C" fn other_survives_a_panic() -> bool {
    panic::catch_unwind(|| panic::resume_unwind(Box::new(String::from("expected")))).is_err()
}
