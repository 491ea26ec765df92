//! Arrays, and the edits that can be made to them.

mod passes;

use std::cell::RefMut;

use tenure::ffi::*;

use super::calls::{self, Faults, INVALID, LIMIT, NO_MEMORY, NONE};
use super::objects::{self, Kind};
use super::{Steps, input, living, model};
pub use passes::{Sort, catch_up};

pub const STEPS: Steps = steps![
    append,
    append,
    append,
    append_many,
    insert,
    set,
    swap,
    remove_at,
    remove,
    clear,
    mark,
    mark,
    mark_at,
    look_up,
    reserve,
    passes::for_each,
    passes::for_each,
    passes::for_each_data,
    passes::pull,
    passes::send,
    passes::send_if,
    passes::sort,
];

/// Longer arrays would only slow the audit down.
const LONG: usize = 200;

#[derive(Default)]
pub struct Array {
    elements: Vec<Element>,
    stores: u32,
}

#[derive(Clone, Copy)]
struct Element {
    /// Tells apart two stores of one handle.
    serial: u32,
    handle: tn_ref,
    is_marked: bool,
}

impl Array {
    pub fn held(&self) -> impl Iterator<Item = tn_ref> {
        self.elements.iter().map(|element| element.handle)
    }

    fn insert(&mut self, index: usize, handle: tn_ref) {
        self.stores += 1;
        self.elements.insert(index, Element { serial: self.stores, handle, is_marked: false });
    }

    fn remove(&mut self, index: usize, keeps_order: bool) {
        _ = if keeps_order { self.elements.remove(index) } else { self.elements.swap_remove(index) }
    }

    fn find(&self, handle: tn_ref) -> Option<usize> {
        self.held().position(|each| each == handle)
    }
}

fn of(array: tn_ref) -> RefMut<'static, Array> {
    RefMut::map(model(), |model| model.arrays.get_mut(&array).unwrap())
}

fn count(array: tn_ref) -> usize {
    model().arrays.get(&array).map_or(0, |array| array.elements.len())
}

fn pick() -> (tn_ref, Faults) {
    let array = objects::pick(Kind::Array);
    (array, objects::faults(array, Kind::Array))
}

fn pick_index(limit: usize) -> (usize, Faults) {
    let is_bad = limit == 0 || input::one_in(16);
    let index = if is_bad { input::choose(&[limit, usize::MAX]) } else { input::below(limit) };
    (index, INVALID.when(is_bad))
}

/// Mostly one that is in the array.
fn pick_element(array: tn_ref) -> tn_ref {
    let found = model().arrays.get(&array).and_then(|array| input::any_of(array.held()));
    found.filter(|_| !input::one_in(8)).unwrap_or_else(objects::pick_any)
}

pub fn create() -> tn_ref {
    let array = tn_array_create();
    model().arrays.insert(array, Array::default());
    array
}

fn append_to(array: tn_ref, element: tn_ref) {
    let (faults, end) =
        (objects::faults(array, Kind::Array) | objects::liveness(element), count(array));
    calls::change(faults, || of(array).insert(end, element), || tn_array_append(array, element));
}

fn append() {
    append_to(pick().0, objects::pick_any());
}

/// Long arrays search and remove in other ways.
fn append_many() {
    let (array, elements) = (pick().0, [(); 3].map(|()| objects::pick_any()));
    if input::one_in(4) && count(array) < LONG {
        elements.iter().cycle().take(input::below(LONG / 2)).for_each(|&e| append_to(array, e));
    }
}

fn insert() {
    let ((array, faults), element) = (pick(), objects::pick_any());
    let (index, range) = pick_index(count(array) + 1);
    let faults = faults | range | objects::liveness(element);
    let insert = || of(array).insert(index, element);
    calls::change(faults, insert, || tn_array_insert(array, index, element));
}

fn set() {
    let ((array, faults), element) = (pick(), objects::pick_any());
    let (index, range) = pick_index(count(array));
    let replace = || {
        let mut array = of(array);
        if array.elements[index].handle != element {
            array.remove(index, true);
            array.insert(index, element);
        }
    };
    let faults = faults | range | objects::liveness(element);
    calls::change(faults, replace, || tn_array_set(array, index, element));
}

fn swap() {
    let (array, faults) = pick();
    let [(first, range), (second, other_range)] = [(); 2].map(|()| pick_index(count(array)));
    let swap = || of(array).elements.swap(first, second);
    calls::change(faults | range | other_range, swap, || tn_array_swap(array, first, second));
}

fn remove_at() {
    let ((array, faults), keeps_order) = (pick(), input::one_in(2));
    let (index, range) = pick_index(count(array));
    let function = if keeps_order { tn_array_remove_at } else { tn_array_remove_unordered_at };
    let remove = || of(array).remove(index, keeps_order);
    calls::change(faults | range, remove, || function(array, index));
}

fn remove() {
    let ((array, faults), keeps_order) = (pick(), input::one_in(2));
    let element = pick_element(array);
    let function = if keeps_order { tn_array_remove } else { tn_array_remove_unordered };
    let predict = || {
        let mut array = of(array);
        array.find(element).map(|index| array.remove(index, keeps_order)).is_some()
    };
    calls::predicted(faults, predict, || function(array, element));
}

fn clear_one(array: tn_ref) {
    let faults = objects::faults(array, Kind::Array);
    calls::change(faults, || of(array).elements.clear(), || tn_array_clear(array));
}

fn clear() {
    clear_one(pick().0);
}

pub fn clear_all() {
    let arrays: Vec<tn_ref> = model().arrays.keys().copied().collect();
    arrays.into_iter().for_each(clear_one);
}

fn mark() {
    let (array, faults) = pick();
    let element = pick_element(array);
    let predict = || {
        let mut array = of(array);
        array.find(element).map(|index| array.elements[index].is_marked = true).is_some()
    };
    calls::predicted(faults, predict, || tn_array_mark(array, element));
}

fn mark_at() {
    let (array, faults) = pick();
    let (index, range) = pick_index(count(array));
    let mark = || of(array).elements[index].is_marked = true;
    calls::change(faults | range, mark, || tn_array_mark_at(array, index));
}

fn look_up() {
    let (array, faults) = pick();
    if input::one_in(2) {
        let (index, range) = pick_index(count(array));
        let predict = || of(array).elements[index].handle;
        return calls::predicted(faults | range, predict, || tn_array_get(array, index));
    }
    let (element, mut index) = (pick_element(array), 0);
    let call = || ffi!(tn_array_index_of(array, element, &raw mut index)).then_some(index);
    calls::predicted(faults, || of(array).find(element), call);
}

/// A capacity, which may be more than any container can have.
pub fn pick_capacity() -> (usize, Faults) {
    let capacity = input::choose(&[0, 1, 9, 300, usize::MAX]);
    (capacity, (LIMIT | NO_MEMORY).when(capacity == usize::MAX))
}

fn reserve() {
    let ((array, faults), (capacity, excess)) = (pick(), pick_capacity());
    calls::status(faults | excess, || tn_array_reserve(array, capacity));
}

pub fn audit() {
    for (handle, array) in living(&model().arrays) {
        let actual = || (0..tn_array_count(handle)).map(|index| tn_array_get(handle, index));
        assert!(calls::value(NONE, || actual().eq(array.held())).unwrap(), "the elements differ");
    }
}
