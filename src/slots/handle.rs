//! The bits of a handle.
//!
//! ```text
//! ref      class hint:12 | generation:24 | 0 | slot:27
//! timer    1 0 |      salted generation:34 | 1 | slot:27
//! pool     0 1 |                   block:34 | 1 | serial:27
//! ```
//! A ref carries its class so that a report can still name it after the slot has been reused.

pub const INDEX_BITS: u32 = 27;
pub const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;
const NOT_A_REF: u64 = 1 << INDEX_BITS;

/// Everything from this bit up is a ref's stamp, which its slot's word repeats while it lives.
pub const STAMP_SHIFT: u32 = INDEX_BITS + 1;
pub const LAST_GENERATION: u32 = (1 << 24) - 1;
const CLASS_SHIFT: u32 = STAMP_SHIFT + 24;
/// The hint of this class and of all later ones.
const UNKNOWN_CLASS: u32 = (1 << 12) - 1;

const FAMILY_MASK: u64 = 3 << 62 | NOT_A_REF;
pub const UPPER_MASK: u64 = (1 << 34) - 1;

/// Any value that the host passed as a `tn_ref`; it may be null, stale or forged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Ref(pub u64);

impl Ref {
    pub const NULL: Self = Self(0);

    pub fn new(index: u32, generation: u32, class: u32) -> Self {
        let hint = u64::from(class.min(UNKNOWN_CLASS)) << CLASS_SHIFT;
        Self(hint | u64::from(generation) << STAMP_SHIFT | u64::from(index))
    }

    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    /// Beyond every slot if this is a timer's or a pool's handle.
    pub fn index(self) -> u32 {
        (self.0 & (NOT_A_REF | INDEX_MASK)) as u32
    }

    pub fn generation(self) -> u32 {
        (self.0 >> STAMP_SHIFT) as u32 & LAST_GENERATION
    }

    pub fn class_hint(self) -> Option<u32> {
        Some((self.0 >> CLASS_SHIFT) as u32).filter(|&hint| hint != UNKNOWN_CLASS)
    }
}

impl From<Ref> for u64 {
    fn from(handle: Ref) -> Self {
        handle.0
    }
}

/// The handles that are not refs.
#[derive(Clone, Copy)]
#[repr(u64)]
pub enum Family {
    Timer = 2 << 62 | NOT_A_REF,
    Pool = 1 << 62 | NOT_A_REF,
}

impl Family {
    pub fn handle(self, upper: u64, index: u32) -> u64 {
        self as u64 | (upper & UPPER_MASK) << STAMP_SHIFT | u64::from(index)
    }

    pub fn includes(self, handle: u64) -> bool {
        handle & FAMILY_MASK == self as u64
    }

    pub fn upper(handle: u64) -> u64 {
        handle >> STAMP_SHIFT & UPPER_MASK
    }
}
