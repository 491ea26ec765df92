//! A container's memory follows what it holds now, except for the room that was promised.

use std::ptr::null_mut;

use tenure::ffi::*;

use super::elements::{self, contents, for_each, index_of};
use crate::support::allocator::{Refuse, bytes_in_use, refuse};
use crate::support::plain_object;

const PEAKS: [usize; 2] = [5_000, 50_000];
/// What a container with a handful of elements may take, whatever its past.
const SMALL: isize = 16_000;

/// Gives `test` each peak and that many objects, which were made before it starts to measure.
fn at_each_peak(test: impl Fn(&[tn_ref])) {
    for peak in PEAKS {
        let keeper = elements::filled(peak);
        test(&contents(keeper));
        tn_release(keeper);
    }
}

fn store_all(dictionary: tn_ref, values: &[tn_ref]) {
    assert!((0..).zip(values).all(|(key, &it)| tn_dictionary_set_int(dictionary, key, it) == 0));
}

fn append_all(array: tn_ref, elements: &[tn_ref]) {
    assert!(elements.iter().all(|&element| tn_array_append(array, element) == TN_OK));
}

fn requests_during(work: impl FnOnce()) -> usize {
    refuse(Refuse::Nothing);
    work();
    refuse(Refuse::Nothing).1
}

#[test]
fn a_dictionary_gives_back_a_peak_however_it_is_emptied() {
    at_each_peak(|values| {
        let (dictionary, keys) = (tn_dictionary_create(), 0..values.len() as u64);
        let remove = |key| key == 7 || tn_dictionary_remove_int(dictionary, key);
        let replace = |key, _| tn_dictionary_set_int(dictionary, key, values[0]) == TN_OK;
        let ways: [&dyn Fn() -> bool; 4] = [
            &|| tn_dictionary_clear(dictionary) == TN_OK,
            &|| keys.clone().all(remove),
            &|| elements::for_each_pair(dictionary, |key, _| remove(key.integer)) == TN_OK,
            &|| {
                elements::for_each_pair(dictionary, |key, value| replace(key.integer, value));
                keys.clone().rev().all(remove)
            },
        ];
        let before = bytes_in_use();
        for empty in ways {
            store_all(dictionary, values);
            assert!(empty() && bytes_in_use() - before < SMALL);
        }
        assert_eq!(tn_dictionary_get_int(dictionary, 7), values[0]);
        tn_release(dictionary);
    });
}

#[test]
fn an_array_gives_back_a_peak_with_its_index_and_its_marks() {
    at_each_peak(|all| {
        let array = tn_array_create();
        let remove = |element| element == all[7] || tn_array_remove_unordered(array, element);
        let ways: [&dyn Fn() -> bool; 2] =
            [&|| all.iter().copied().all(remove), &|| for_each(array, remove) == TN_OK];
        let before = bytes_in_use();
        for empty in ways {
            append_all(array, all);
            assert!(all.iter().all(|&element| tn_array_mark(array, element)));
            assert!(empty() && bytes_in_use() - before < SMALL);
            assert_eq!(index_of(array, all[7]), Some(0));
            let mut visit: elements::Visitor = &mut |marked| tn_array_remove(array, marked);
            let context = (&raw mut visit).cast();
            unsafe { tn_array_for_each_marked(array, Some(elements::call_visitor), context) };
            assert_eq!(tn_array_count(array), 0);
        }
        tn_release(array);
    });
}

#[test]
fn promised_room_stays_until_it_is_given_up() {
    at_each_peak(|all| {
        let (reserved, cleared) = (tn_array_create(), tn_array_create());
        let (dictionary, before) = (tn_dictionary_create(), bytes_in_use());
        assert_eq!(tn_array_reserve(reserved, all.len()), TN_OK);
        assert_eq!(tn_dictionary_reserve(dictionary, all.len()), TN_OK);
        append_all(cleared, all);
        assert_eq!(tn_array_clear(cleared), TN_OK);
        for _ in 0..2 {
            for array in [reserved, cleared] {
                assert_eq!(requests_during(|| append_all(array, all)), 0);
                assert!((0..all.len()).rev().all(|last| tn_array_remove_at(array, last) == TN_OK));
            }
            assert_eq!(requests_during(|| store_all(dictionary, &all[..all.len() / 2])), 0);
            assert_eq!(tn_dictionary_clear(dictionary), TN_OK);
        }
        assert_eq!([reserved, cleared].map(|array| tn_array_reserve(array, 0)), [TN_OK; 2]);
        assert_eq!(tn_dictionary_reserve(dictionary, 0), TN_OK);
        assert!(bytes_in_use() - before < SMALL);
        [reserved, cleared, dictionary].into_iter().for_each(|it| _ = tn_release(it));
    });
}

#[test]
fn a_count_that_goes_up_and_down_by_one_does_not_keep_moving() {
    let (array, dictionary, element) = (tn_array_create(), tn_dictionary_create(), plain_object());
    append_all(array, &[element; 2000]);
    store_all(dictionary, &[element; 2000]);
    let requests = requests_during(|| {
        for last in (0..2000).rev() {
            for is_back in [true, true, false] {
                tn_array_remove_at(array, last);
                tn_dictionary_remove_int(dictionary, last as u64);
                if is_back {
                    tn_array_append(array, element);
                    tn_dictionary_set_int(dictionary, last as u64, element);
                }
            }
        }
    });
    assert!(requests < 50, "{requests} allocations");
    [array, dictionary, element].into_iter().for_each(|it| _ = tn_release(it));
}

/// Without the skips this makes 10^10 steps. `containers::skips` has a test that counts them.
#[test]
fn a_cursor_does_not_cross_removed_or_forgotten_entries_again() {
    const COUNT: u64 = 200_000;
    let (dictionary, kept, forgotten) = (tn_dictionary_create(), plain_object(), plain_object());
    let value_for = |key| if key < COUNT / 4 { forgotten } else { kept };
    assert!((0..COUNT).all(|key| tn_dictionary_set_int(dictionary, key, value_for(key)) == TN_OK));
    assert_eq!(tn_object_forget(forgotten), TN_OK);
    let first_key = || {
        let mut key = tn_dictionary_key { bytes: null_mut(), size: 0, integer: 0 };
        assert_eq!(unsafe { tn_dictionary_next(dictionary, &mut 0, &mut key) }, kept);
        key.integer
    };
    for key in COUNT / 4..COUNT - 1 {
        assert!(first_key() == key && tn_dictionary_remove_int(dictionary, key));
    }
    assert_eq!(first_key(), COUNT - 1);
    assert_eq!(tn_dictionary_set_int(dictionary, 5000, kept), TN_OK);
    assert_eq!(first_key(), 5000);
    tn_release(dictionary);
    tn_release(kept);
}
