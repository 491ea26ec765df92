//! One script drives a dictionary and a list of pairs, from callbacks and destructors too.

use std::cell::{Cell, RefCell};
use std::ptr::null;

use proptest::prelude::*;
use tenure::ffi::*;

use super::elements::{self, ON_DESTROY, during_call};
use crate::support::{capture_errors, seeded, take_errors};

#[derive(Clone, Debug, PartialEq)]
enum Key {
    Integer(u64),
    Bytes(Vec<u8>),
}

#[derive(Clone, Debug)]
enum Step {
    SetNew(Key),
    /// Stores the second key's value under the first.
    Copy(Key, Key),
    Remove(Key),
    Forget(Key),
    Clear,
    ForEach(usize),
    /// Moves the one cursor on.
    Next,
    Return,
}

#[derive(Clone)]
struct Pair {
    key: Key,
    value: tn_ref,
    added_at: u64,
    stored_at: u64,
}

thread_local! {
    static DICTIONARY: Cell<tn_ref> = const { Cell::new(TN_NULL) };
    static PAIRS: RefCell<Vec<Pair>> = const { RefCell::new(Vec::new()) };
    /// In reverse.
    static STEPS: RefCell<Vec<Step>> = const { RefCell::new(Vec::new()) };
    static CLOCK: Cell<u64> = const { Cell::new(0) };
    /// The library's cursor, and when the pair that it last gave was added.
    static CURSOR: Cell<(u64, u64)> = const { Cell::new((0, 0)) };
}

fn find(wanted: impl Fn(&Pair) -> bool) -> Option<Pair> {
    PAIRS.with_borrow(|pairs| pairs.iter().find(|pair| wanted(pair)).cloned())
}

fn read(key: &tn_dictionary_key) -> Key {
    if key.bytes.is_null() {
        return Key::Integer(key.integer);
    }
    let bytes = unsafe { std::slice::from_raw_parts(key.bytes.cast::<u8>(), key.size + 1) };
    Key::Bytes(bytes.strip_suffix(&[0]).unwrap().to_vec())
}

fn get(key: &Key) -> tn_ref {
    let value = match key {
        Key::Integer(key) => tn_dictionary_get_int(DICTIONARY.get(), *key),
        Key::Bytes(key) => unsafe {
            tn_dictionary_get(DICTIONARY.get(), key.as_ptr().cast(), key.len())
        },
    };
    assert_eq!(value, find(|pair| pair.key == *key).map_or(TN_NULL, |pair| pair.value));
    value
}

fn set(key: &Key, value: tn_ref) {
    CLOCK.set(CLOCK.get() + 1);
    let now = CLOCK.get();
    PAIRS.with_borrow_mut(|pairs| match pairs.iter_mut().find(|pair| pair.key == *key) {
        Some(pair) if pair.value == value => {}
        Some(pair) => (pair.value, pair.stored_at) = (value, now),
        None => pairs.push(Pair { key: key.clone(), value, added_at: now, stored_at: now }),
    });
    match key {
        Key::Integer(key) => tn_dictionary_set_int(DICTIONARY.get(), *key, value),
        Key::Bytes(key) => unsafe {
            tn_dictionary_set(DICTIONARY.get(), key.as_ptr().cast(), key.len(), value)
        },
    };
}

fn remove(key: &Key) {
    let was_there = get(key) != TN_NULL;
    PAIRS.with_borrow_mut(|pairs| pairs.retain(|pair| pair.key != *key));
    let removed = match key {
        Key::Integer(key) => tn_dictionary_remove_int(DICTIONARY.get(), *key),
        Key::Bytes(key) => unsafe {
            tn_dictionary_remove(DICTIONARY.get(), key.as_ptr().cast(), key.len())
        },
    };
    assert_eq!(removed, was_there);
}

fn for_each(mut visits_left: usize) {
    let began_at = CLOCK.get();
    let after = |added_at| {
        find(|pair| {
            pair.added_at > added_at && pair.stored_at <= began_at && tn_is_alive(pair.value)
        })
    };
    let mut expected = after(0);
    elements::for_each_pair(DICTIONARY.get(), |key, value| {
        let pair = expected.take().unwrap();
        during_call(value, run_until_return);
        assert_eq!((read(key), value), (pair.key, pair.value));
        visits_left -= 1;
        expected = after(pair.added_at).filter(|_| visits_left > 0);
        visits_left > 0
    });
    assert!(expected.is_none());
}

fn next() {
    let (mut cursor, added_at) = CURSOR.get();
    let mut key = tn_dictionary_key { bytes: null(), size: 0, integer: 0 };
    let value = unsafe { tn_dictionary_next(DICTIONARY.get(), &mut cursor, &mut key) };
    let expected = find(|pair| pair.added_at > added_at && tn_is_alive(pair.value));
    CURSOR.set(expected.as_ref().map_or((0, 0), |pair| (cursor, pair.added_at)));
    let found = (value != TN_NULL).then(|| (read(&key), value));
    assert_eq!(found, expected.map(|pair| (pair.key, pair.value)));
}

fn run_until_return() {
    while let Some(step) = STEPS.with_borrow_mut(Vec::pop) {
        assert_eq!(tn_dictionary_count(DICTIONARY.get()), PAIRS.with_borrow(Vec::len));
        match step {
            Step::SetNew(key) => elements::with_new(|value| set(&key, value)),
            Step::Copy(to, from) if tn_is_alive(get(&from)) => set(&to, get(&from)),
            Step::Copy(..) => {}
            Step::Remove(key) => remove(&key),
            Step::Forget(key) => elements::forget(get(&key)),
            Step::Clear => {
                PAIRS.take();
                tn_dictionary_clear(DICTIONARY.get());
            }
            Step::ForEach(visits) => for_each(visits),
            Step::Next => next(),
            Step::Return => return,
        }
    }
}

fn destroyed(value: tn_ref) {
    assert!(find(|pair| pair.value == value).is_none(), "destroyed while in the dictionary");
    run_until_return();
}

fn decode(bits: u64) -> Step {
    let [kind, first, second] = [0, 16, 32].map(|shift| (bits >> shift) as u16);
    let key = |bits: u16| match bits % 8 {
        length @ 0..4 => Key::Bytes((0..length).map(|at| (bits >> (8 + at)) as u8 & 1).collect()),
        _ => Key::Integer(u64::from(bits >> 8) % 12),
    };
    match kind % 330 {
        0..200 => Step::Return,
        200..240 => Step::SetNew(key(first)),
        240..260 => Step::Copy(key(first), key(second)),
        260..300 => Step::Remove(key(first)),
        300..320 => Step::Next,
        320..326 => Step::ForEach(usize::from(first % 30) + 1),
        326..329 => Step::Forget(key(first)),
        _ => Step::Clear,
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_dictionary_follows_its_model(
        steps in prop::collection::vec(any::<u64>().prop_map(decode), 0..800),
    ) {
        capture_errors();
        DICTIONARY.set(tn_dictionary_create());
        CURSOR.set((0, 0));
        ON_DESTROY.set(destroyed);
        STEPS.set(steps);
        while !STEPS.with_borrow(Vec::is_empty) {
            run_until_return();
        }
        for_each(usize::MAX);
        PAIRS.take();
        tn_release(DICTIONARY.get());
        elements::assert_each_ended_once();
        assert_eq!(take_errors(), []);
    }
}
