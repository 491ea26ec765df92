//! The keys that name timers, and the hashing behind the scheduler's look-ups.

use crate::error::Result;
use crate::fallible::try_copy;

/// Enough for most names, and for a C++ pointer to member.
const SHORT: usize = 22;

pub enum Key {
    Short { length: u8, bytes: [u8; SHORT] },
    Long(Box<[u8]>),
}

impl Key {
    /// The copy that a key needs if it is too long to lie in place.
    #[inline(always)]
    pub fn copy_if_long(key: &[u8]) -> Result<Option<Box<[u8]>>> {
        (key.len() > SHORT).then(|| try_copy(key)).transpose()
    }

    pub const EMPTY: Self = Self::Short { length: 0, bytes: [0; SHORT] };

    /// Fills an empty key where it lies. Moving one that has just been written would stall.
    #[inline(always)]
    pub fn fill(&mut self, key: &[u8], copy: Option<Box<[u8]>>) {
        match (self, copy) {
            (Self::Short { length, bytes }, None) => {
                *length = key.len() as u8;
                bytes[..key.len()].copy_from_slice(key);
            }
            (this, copy) => *this = Self::Long(copy.unwrap_or_default()),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Short { length, bytes } => &bytes[..usize::from(*length)],
            Self::Long(bytes) => bytes,
        }
    }
}

/// Spreads the bits of an address or a handle.
pub fn mix(number: u64) -> u64 {
    let product = u128::from(number) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

pub fn hash(group: u64, key: &[u8]) -> u64 {
    let (words, tail) = key.as_chunks();
    let tail = tail.iter().fold(1, |word, &byte| word << 8 | u64::from(byte));
    let words = words.iter().map(|&word| u64::from_le_bytes(word));
    words.chain([tail]).fold(mix(group), |hash, word| mix(hash ^ word))
}
