//! A stable sort whose comparator may edit the array or contradict itself.
//!
//! It is a pass that sorts a list of positions and then makes that the order. The standard sorts
//! would not do: they may panic on a contradiction, and abort when memory runs out.

use super::Array;
use super::entry::Element;
use crate::containers::pass::Pass;
use crate::error::Result;
use crate::fallible::try_collect;
use crate::host::call_out;
use crate::object::Ref;

/// `is_after` tells whether its first element belongs strictly after its second.
pub fn sort(array: Ref, mut is_after: impl FnMut(Ref, Ref) -> bool) -> Result<()> {
    let pass = Pass::<Array>::begin(array)?;
    let mut order = pass.state().sequence.positions(Element::is_usable)?;
    let mut scratch = try_collect(std::iter::repeat_n(0, order.len() / 2))?;
    let known = pass.state().sequence.entries.len();

    merge_sort(&mut order, &mut scratch, &mut |first, second| {
        let [first, second] = [first, second].map(|at| pass.state().sequence.entries[at as usize]);
        let mut compare = || is_after(first.handle, second.handle);
        first.is_usable().then(|| !second.is_usable() || call_out(&mut compare))
    });
    pass.state().adopt_order(order, known)
}

impl Array {
    /// After the sorted elements come the dead ones, and those added beyond the `known` entries.
    fn adopt_order(&mut self, mut order: Vec<u32>, known: usize) -> Result<()> {
        let sequence = &mut self.sequence;
        let was_sorted = |position: &u32| {
            (*position as usize) < known && sequence.entries[*position as usize].is_usable()
        };
        let current = sequence.positions(|entry| !entry.is_removed())?;
        order.retain(was_sorted);
        order.try_reserve_exact(current.len() - order.len())?;
        order.extend(current.iter().filter(|position| !was_sorted(position)));
        if order != current {
            sequence.reorder(order)?;
            self.finder.shifted(0);
        }
        Ok(())
    }
}

/// Sorted input takes one comparison for each item. `scratch` must be half as long as `items`.
///
/// An item that has dropped out must not hold back the rest of its run. As the first of a pair it
/// makes `is_after` give `None`, and as the second `Some(true)`.
fn merge_sort(
    items: &mut [u32],
    scratch: &mut [u32],
    is_after: &mut impl FnMut(u32, u32) -> Option<bool>,
) {
    let middle = items.len() / 2;
    if middle == 0 {
        return;
    }
    merge_sort(&mut items[..middle], scratch, is_after);
    merge_sort(&mut items[middle..], scratch, is_after);
    if is_after(items[middle - 1], items[middle]) == Some(false) {
        return;
    }
    scratch[..middle].copy_from_slice(&items[..middle]);
    let (mut free, mut right) = (0, middle);
    for &left in &scratch[..middle] {
        while right < items.len() && is_after(left, items[right]) == Some(true) {
            items[free] = items[right];
            (free, right) = (free + 1, right + 1);
        }
        items[free] = left;
        free += 1;
    }
}
