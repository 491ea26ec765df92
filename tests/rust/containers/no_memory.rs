//! With no memory left, an addition fails and changes nothing, and all the rest works.

use tenure::ffi::*;

use super::elements::{self, contents, filled, for_each, index_of};
use crate::support::allocator::{Refuse, refuse};
use crate::support::{capture_errors, plain_object, take_statuses};

#[test]
fn reading_marking_and_removing_need_no_memory() {
    let array = filled(300);
    let mut model = contents(array);
    let dictionary = tn_dictionary_create();
    (0..)
        .zip(&model)
        .for_each(|(key, &it)| assert_eq!(tn_dictionary_set_int(dictionary, key, it), 0));
    let (first, mut agrees) = (model[0], true);

    refuse(Refuse::AllAfter(0));
    for_each(array, |_| {
        for index in (1..100).rev().map(|turn| turn * 2) {
            agrees &= tn_array_get(array, index) == model[index];
            agrees &= index_of(array, model[index]) == Some(index);
            agrees &= tn_array_remove_unordered(array, model.remove(index));
            agrees &= tn_array_get(array, index + 50) == model[index + 50];
            agrees &= index_of(array, model[index + 50]) == Some(index + 50);
        }
        false
    });
    agrees &= tn_array_mark(array, first);
    elements::for_each_pair(dictionary, |key, _| tn_dictionary_remove_int(dictionary, key.integer));
    refuse(Refuse::Nothing);

    assert!(agrees && tn_dictionary_count(dictionary) == 0);
    assert_eq!(contents(array), model);
    let mut visit: elements::Visitor = &mut |element| tn_array_remove(array, element);
    unsafe {
        tn_array_for_each_marked(array, Some(elements::call_visitor), (&raw mut visit).cast())
    };
    assert_eq!(contents(array), model[1..]);

    refuse(Refuse::AllAfter(0));
    let statuses = [tn_array_clear(array), tn_release(array), tn_release(dictionary)];
    refuse(Refuse::Nothing);
    assert!(statuses == [TN_OK; 3] && !model.into_iter().any(|element| tn_is_alive(element)));
}

/// Fails each allocation of `edit` in turn, until it has none left to fail.
fn fail_each_allocation(edit: impl Fn() -> tn_status, assert_unchanged: impl Fn()) {
    for allowed in 0.. {
        refuse(Refuse::OnceAfter(allowed));
        let status = edit();
        refuse(Refuse::Nothing);
        if status == TN_OK {
            return assert!(allowed > 0, "the edit needed no memory");
        }
        assert_eq!((status, take_statuses()), (TN_ERROR_NO_MEMORY, vec![TN_ERROR_NO_MEMORY]));
        assert_unchanged();
    }
}

#[test]
fn a_failed_edit_of_an_array_changes_nothing() {
    capture_errors();
    let edits: [fn(tn_ref, tn_ref) -> tn_status; 4] = [
        |array, element| tn_array_append(array, element),
        |array, element| tn_array_insert(array, 3, element),
        |array, element| tn_array_set(array, 3, element),
        |array, _| elements::sort(array, |_, _| 1),
    ];
    for edit in edits {
        let (array, element) = (filled(16), plain_object());
        let before = contents(array);
        for_each(array, |_| {
            let unchanged = || assert!(contents(array) == before && tn_retain_count(element) == 1);
            fail_each_allocation(|| edit(array, element), unchanged);
            false
        });
        assert_ne!(contents(array), before);
        tn_release(array);
        tn_release(element);
    }
}

#[test]
fn a_failed_store_in_a_dictionary_changes_nothing() {
    capture_errors();
    let (dictionary, value) = (tn_dictionary_create(), plain_object());
    fail_each_allocation(
        || unsafe { tn_dictionary_set(dictionary, c"key".as_ptr().cast(), 3, value) },
        || assert_eq!((tn_dictionary_count(dictionary), tn_retain_count(value)), (0, 1)),
    );
    assert_eq!(tn_retain_count(value), 2);
    tn_release(dictionary);
    tn_release(value);
}
