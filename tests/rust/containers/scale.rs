//! Containers large enough to be prefetched, and for a quadratic edit to take minutes.

use std::ptr::null_mut;

use tenure::ffi::*;

use super::elements::{self, VISIT, Visitor, YES, contents, filled, for_each, index_of};
use crate::support::plain_object;

const COUNT: usize = 200_000;

/// Every index below `COUNT` once, in a scattered order.
fn scattered(turn: usize) -> usize {
    (turn as u64 * 123_457 % COUNT as u64) as usize
}

/// Runs `edit` for each turn up to `COUNT`, all inside one pass.
fn during_one_pass(array: tn_ref, mut edit: impl FnMut(usize)) {
    for_each(array, |_| {
        (0..COUNT).for_each(&mut edit);
        false
    });
}

#[test]
fn every_other_element_removes_itself() {
    let array = filled(COUNT);
    let before = contents(array);
    let mut turn = 0;
    for_each(array, |element| {
        turn += 1;
        turn % 2 == 1 || tn_array_remove(array, element)
    });
    assert!(contents(array).into_iter().eq(before.into_iter().step_by(2)));
    tn_release(array);
}

#[test]
fn a_pass_removes_repeated_elements_by_value_in_any_order() {
    for remove in [tn_array_remove, tn_array_remove_unordered] {
        let array = filled(COUNT / 2);
        contents(array).into_iter().for_each(|it| assert_eq!(tn_array_append(array, it), TN_OK));
        let before = contents(array);
        during_one_pass(array, |turn| assert!(remove(array, before[scattered(turn)])));
        assert!(tn_array_count(array) == 0 && !before.into_iter().any(|it| tn_is_alive(it)));
        tn_release(array);
    }
}

#[test]
fn a_pass_removes_one_element_that_fills_the_array() {
    let (array, element) = (tn_array_create(), plain_object());
    (0..COUNT).for_each(|_| assert_eq!(tn_array_append(array, element), TN_OK));
    during_one_pass(array, |_| assert!(tn_array_remove(array, element)));
    assert_eq!(tn_retain_count(element), 1);
    tn_release(element);
    tn_release(array);
}

#[test]
fn a_pass_reads_and_removes_by_index() {
    let array = filled(COUNT);
    during_one_pass(array, |turn| {
        let index = scattered(turn) % (COUNT - turn);
        assert_eq!(index_of(array, tn_array_get(array, index)), Some(index));
        assert_eq!(tn_array_remove_at(array, index), TN_OK);
    });
    assert_eq!(tn_array_count(array), 0);
    tn_release(array);
}

#[test]
fn an_array_is_emptied_from_its_end_by_value() {
    let array = filled(COUNT);
    assert!(contents(array).into_iter().rev().all(|element| tn_array_remove(array, element)));
    assert_eq!(tn_array_count(array), 0);
    tn_release(array);
}

#[test]
fn each_of_many_marked_passes_visits_its_one_mark() {
    let array = filled(COUNT);
    let before = contents(array);
    for marked in (0..COUNT).map(|turn| before[scattered(turn)]) {
        let mut visited = Vec::new();
        let mut visit: Visitor = &mut |element| {
            visited.push(element);
            true
        };
        tn_array_mark(array, marked);
        let context = (&raw mut visit).cast();
        unsafe { tn_array_for_each_marked(array, Some(elements::call_visitor), context) };
        assert_eq!(visited, [marked]);
    }
    tn_release(array);
}

#[test]
fn a_prefetching_send_survives_growth_removal_and_forgetting() {
    for send_if in [tn_array_send_if, tn_array_send_if_any_order] {
        let array = tn_array_create();
        (0..6000).for_each(|_| elements::with_new(|it| assert_eq!(tn_array_append(array, it), 0)));
        let mut expected = contents(array);
        let (first, forgotten, removed) = (expected[0], expected.remove(5990), expected.remove(9));
        let mut visited = Vec::new();
        let mut visit: Visitor = &mut |element| {
            visited.push(element);
            match visited.len() {
                1 => assert!(tn_array_remove(array, removed)),
                2000 => elements::forget(forgotten),
                _ => assert_eq!(tn_array_append(array, first), TN_OK),
            }
            true
        };
        assert_eq!(unsafe { send_if(array, *YES, *VISIT, (&raw mut visit).cast()) }, TN_OK);
        visited.sort_unstable();
        expected.sort_unstable();
        assert_eq!(visited, expected);
        tn_release(array);
        elements::assert_each_ended_once();
    }
}

#[test]
fn a_sorted_array_takes_one_comparison_for_each_element() {
    let array = filled(1000);
    elements::sort(array, |first, second| first.cmp(&second) as _);
    assert!(contents(array).is_sorted());
    let mut comparisons = 0;
    elements::sort(array, |first, second| {
        comparisons += 1;
        first.cmp(&second) as _
    });
    assert_eq!(comparisons, 999);
    tn_release(array);
}

#[test]
fn a_dictionary_is_emptied_by_a_pass_and_from_either_end() {
    let (dictionary, value) = (tn_dictionary_create(), plain_object());
    let keys = 0..COUNT as u64;
    let remove = |key| tn_dictionary_remove_int(dictionary, key);
    let remove_first =
        |key| unsafe { tn_dictionary_next(dictionary, &mut 0, null_mut()) == value && remove(key) };
    let ways: [&dyn Fn() -> bool; 3] = [
        &|| elements::for_each_pair(dictionary, |key, _| remove(key.integer)) == TN_OK,
        &|| keys.clone().rev().all(remove),
        &|| keys.clone().all(remove_first),
    ];
    for empty in ways {
        assert!(keys.clone().all(|key| tn_dictionary_set_int(dictionary, key, value) == TN_OK));
        assert!(empty());
        assert_eq!((tn_dictionary_count(dictionary), tn_retain_count(value)), (0, 1));
    }
    tn_release(value);
    tn_release(dictionary);
}
