//! The table that turns a handle into a count and a pointer, without a lock.
//!
//! # Ground rules
//!
//! - A slot's memory is never freed or moved, so any 64-bit value may be looked up at any time.
//! - One atomic word holds the generation and the count. A retain or a release is therefore one
//!   compare-and-swap, which also proves that the handle is current.
//! - A slot's generation only rises, so no handle is issued twice.
//! - Nothing here knows what a class is, or calls the host.
//!
//! # The states of a slot
//!
//! | State | Its word | Who may write its other fields |
//! |---|---|---|
//! | Free | The next generation, and no count | The thread whose free list has it |
//! | Alive | The handle's stamp, flags, and a count above 0 | Nobody, but for `holders` |
//! | Dying | The next generation, and the `DYING` flag | The thread that ended it |
//! | Retired | The last generation | Nobody. It is on no list |
//!
//! `models.rs` has loom try every interleaving of these rules.

mod free_list;
pub mod handle;
#[cfg(test)]
mod models;
mod slot;
pub mod table;

pub use free_list::SlotCache;
pub use handle::Ref;
pub use slot::{MAX_COUNT, Refusal, Slot, Word};
