//! Hashing for numbers that the library itself picks, such as handles.

use std::hash::Hasher;

/// Spreads every bit of `value` over the whole result.
pub fn scramble(value: u64) -> u64 {
    let product = u128::from(value) * 0x9E37_79B9_7F4A_7C15;
    ((product >> 64) as u64 ^ product as u64).wrapping_mul(0xD6E8_FEB8_6659_FD93).rotate_left(32)
}

/// It has no seed, so a map that uses it can be a constant and takes no room for one.
#[derive(Default)]
pub struct NumberHasher(u64);

impl Hasher for NumberHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u32(&mut self, value: u32) {
        self.write_u64(value.into());
    }

    fn write_u64(&mut self, value: u64) {
        self.0 = scramble(self.0 ^ value);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// For a large set of heap addresses. Blocks that are neighbours often die together, so they get
/// neighbouring places, and one cache miss serves several.
#[derive(Default)]
pub struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_usize(byte.into()));
    }

    fn write_usize(&mut self, address: usize) {
        const RUN: u64 = 16;
        let block = (self.0 ^ address as u64) / 32;
        // The table picks a place by the low bits, and tells its occupants apart by the high ones.
        self.0 =
            (scramble(address as u64) >> 32 << 32) + (scramble(block / RUN) >> 33) + block % RUN;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
