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

pub use zombie::{Block, Deallocator, Occupant};

use zombie::Zombie;

use crate::object::{self, Death};
use crate::sys::sanitizers;

/// False if the block is still the caller's to free. May call the host.
///
/// # Safety
/// The block must be writable until it is freed, and the occupant's base must lie within it.
#[inline(always)]
pub unsafe fn create(block: Block, occupant: Option<Occupant>) -> bool {
    let by_default = occupant.is_some_and(|occupant| occupant.ty.is_kept_by_default());
    if !quarantine::accepts(by_default) {
        return false;
    }
    reports::install();
    if let Some(Occupant { ty, base, death, .. }) = occupant {
        // A deleted object may be known only as its base class, whose size this is not.
        if death != Death::Forgotten {
            ty.note_block(block.size(), base);
        }
        // SAFETY: the caller's promise.
        unsafe { traps::install(ty, &block, base) };
    }
    if object::is_tracking() || sanitizers::is_present() {
        // SAFETY: the caller's promise.
        return quarantine::keep(unsafe { Zombie::sealed(block, occupant) });
    }
    match quarantine::try_keep_fast(block, occupant) {
        Ok(()) => true,
        Err(block) => quarantine::keep(Zombie::new(block, occupant)),
    }
}
