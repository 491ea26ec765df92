//! Other systems leave every walk to their own unwinder, and do not follow modules.

use super::stacks::{DEPTH, Epoch, Origin};

pub fn walk(_: &mut [usize; DEPTH]) -> Option<Epoch> {
    None
}

pub fn epoch_of(_: &[usize]) -> Epoch {
    Epoch::UNKNOWN
}

pub fn origin(_: usize) -> Option<Origin> {
    None
}
