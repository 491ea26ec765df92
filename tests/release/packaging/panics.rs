//! A stand-in for tenure whose one export returns 1 if unwinding works.

mod other;

#[unsafe(no_mangle)]
pub extern "C" fn tn_version() -> u32 {
    other::other_survives_a_panic().into()
}
