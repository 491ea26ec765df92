//! Keeps the memory of dead objects for a while, so that each use of one becomes a report.
//!
//! A zombie's memory still holds its stale handle, so a retain or a release through a dangling
//! pointer is an ordinary error. Its vtable pointers lead to traps, so a virtual call is one too.
//!
//! # The life of a zombie
//!
//! | State | Entered by | Left by |
//! |---|---|---|
//! | Waiting | `create`, after the destructors | Later zombies, which push it out and free it |
//! | Reported | The first error about it, while there is room | Only turning zombies or tracking off |
//!
//! Each file uses only those above it in this list: `itanium`, `types`, `zombie`, `quarantine`,
//! `reports`, `traps`.

mod itanium;
pub mod quarantine;
mod reports;
mod traps;
pub mod types;
mod zombie;

pub use zombie::{Block, Deallocator};

use types::Type;
use zombie::Zombie;

use crate::object::Ref;

/// The object that was in a block.
pub struct Occupant {
    pub handle: Ref,
    pub ty: &'static Type,
    /// Where its counted base class starts in the block, and how much of that a retain reads.
    pub base: usize,
    pub base_size: usize,
    /// A return address in the code that freed it, or 0.
    pub site: usize,
}

/// False if the block is still the caller's to free. May call the host.
///
/// # Safety
/// The block must be writable until it is freed, and the occupant's base must lie within it.
#[inline(always)]
pub unsafe fn create(block: Block, occupant: Option<Occupant>) -> bool {
    let by_default = occupant.as_ref().is_some_and(|occupant| occupant.ty.is_kept_by_default());
    if !quarantine::accepts(by_default) {
        return false;
    }
    reports::install();
    let mut zombie = Zombie::new(block, occupant.as_ref());
    // SAFETY: the caller's promise.
    unsafe {
        if let Some(occupant) = &occupant {
            traps::install(occupant.ty, zombie.block(), occupant.base);
        }
        zombie.seal(occupant.map_or(0, |occupant| occupant.base_size));
    }
    quarantine::keep(zombie)
}
