//! Runs seeded random programs through the fuzzer's driver, which checks them against its model.
//!
//! `TENURE_SEED` picks other programs. This is one test, since the driver counts live objects.

#[path = "../../fuzz/src/driver/mod.rs"]
mod driver;

use std::io::Write;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const PROGRAMS: u64 = 1000;
const PROGRAM_BYTES: usize = 1500;

static SEED: AtomicU64 = AtomicU64::new(0);

fn program(mut state: u64) -> Vec<u8> {
    let next_byte = move || {
        state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        (state >> 56) as u8
    };
    std::iter::repeat_with(next_byte).take(PROGRAM_BYTES).collect()
}

#[test]
fn random_programs_agree_with_the_model() {
    // A panic in a callback aborts anyway, which would lose what the test harness has captured.
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(std::io::stderr(), "TENURE_SEED={}: {panic}", SEED.load(Relaxed));
        std::process::abort();
    }));
    let first = std::env::var("TENURE_SEED").map_or(1, |seed| seed.parse().unwrap());
    for seed in first..first + PROGRAMS {
        SEED.store(seed, Relaxed);
        driver::run(&program(seed));
    }
}
