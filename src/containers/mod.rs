//! Arrays and dictionaries, and passes over them that survive edits.
//!
//! # Ground rules
//!
//! - A container holds one reference to each element, which the host cannot release.
//! - While a pass runs, a container's entries never move. A removed entry stays as a tombstone and
//!   a new one goes at the end, so a pass is only a list of positions.
//! - Removing never needs memory. It gives memory back once three quarters of the room is spare,
//!   except for room that the host was promised.
//!
//! # The states of an entry
//!
//! | State | Counted and visited | Holds its element | Left by |
//! |---|---|---|---|
//! | Present | Yes; a forgotten element is counted and skipped | Yes | A removal |
//! | Tombstone | No | Until the outermost pass ends | The tidying that follows that pass |

pub mod array;
mod capacity;
pub mod dictionary;
mod pass;
pub mod pull;
mod skips;

pub use pass::{Container, edit, remove_found};
