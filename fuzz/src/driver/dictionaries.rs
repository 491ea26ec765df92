//! Dictionaries, their passes and their cursors.

use std::cell::RefMut;
use std::ffi::c_void;
use std::ptr::null;

use tenure::ffi::*;

use super::calls::{self, Faults, INVALID, NONE};
use super::objects::{self, Kind};
use super::{Steps, arrays, catch_up, input, living, model, reenter};

pub const STEPS: Steps =
    steps![set, set, set, get, remove, remove, clear, reserve, for_each, pull, next];

#[derive(Clone, Debug, PartialEq)]
enum Key {
    Integer(u64),
    Bytes(Vec<u8>),
}

impl Key {
    fn pick() -> Self {
        let choice = input::below(48);
        match choice % 2 {
            0 => Self::Integer([0, u64::MAX - 48][choice / 24] + choice as u64),
            _ => Self::Bytes(vec![(choice % 3) as u8; choice / 6 * (choice / 6)]),
        }
    }

    fn read(key: &tn_dictionary_key) -> Self {
        if key.bytes.is_null() {
            return Self::Integer(key.integer);
        }
        let bytes = ffi!(std::slice::from_raw_parts(key.bytes.cast::<u8>(), key.size + 1));
        Self::Bytes(bytes.strip_suffix(&[0]).expect("a key ends in a zero byte").to_vec())
    }
}

#[derive(Clone)]
struct Entry {
    key: Key,
    value: tn_ref,
    added_at: u64,
    stored_at: u64,
}

#[derive(Default)]
pub struct Dictionary {
    entries: Vec<Entry>,
    stores: u64,
    /// A cursor of the library's, and when the key that it last gave was added.
    cursor: (u64, u64),
}

impl Dictionary {
    pub fn held(&self) -> impl Iterator<Item = tn_ref> {
        self.entries.iter().map(|entry| entry.value)
    }

    fn find(&self, key: &Key) -> Option<usize> {
        self.entries.iter().position(|entry| entry.key == *key)
    }

    fn set(&mut self, key: Key, value: tn_ref) {
        self.stores += 1;
        let now = self.stores;
        match self.find(&key).map(|index| &mut self.entries[index]) {
            Some(entry) if entry.value == value => {}
            Some(entry) => (entry.value, entry.stored_at) = (value, now),
            None => self.entries.push(Entry { key, value, added_at: now, stored_at: now }),
        }
    }

    /// The first live entry that was added after `added_at` and stored by `stored_by`.
    fn after(&self, added_at: u64, stored_by: u64) -> Option<Entry> {
        let is_due = |entry: &&Entry| entry.added_at > added_at && entry.stored_at <= stored_by;
        self.entries.iter().filter(is_due).find(|entry| tn_is_alive(entry.value)).cloned()
    }
}

fn of(dictionary: tn_ref) -> RefMut<'static, Dictionary> {
    RefMut::map(model(), |model| model.dictionaries.get_mut(&dictionary).unwrap())
}

fn pick() -> (tn_ref, Faults) {
    let dictionary = objects::pick(Kind::Dictionary);
    (dictionary, objects::faults(dictionary, Kind::Dictionary))
}

/// Mostly one that is in the dictionary.
fn pick_key(dictionary: tn_ref) -> Key {
    let model = model();
    let entry = model.dictionaries.get(&dictionary).and_then(|d| input::any_of(d.entries.iter()));
    entry.filter(|_| !input::one_in(4)).map_or_else(Key::pick, |entry| entry.key.clone())
}

pub fn create() -> tn_ref {
    let dictionary = tn_dictionary_create();
    model().dictionaries.insert(dictionary, Dictionary::default());
    dictionary
}

fn set() {
    let ((dictionary, faults), value) = (pick(), objects::pick_any());
    let faults = faults | objects::liveness(value);
    if input::one_in(32) {
        calls::status(faults | INVALID, || ffi!(tn_dictionary_set(dictionary, null(), 1, value)));
        return;
    }
    let key = if input::one_in(3) { pick_key(dictionary) } else { Key::pick() };
    let call = || match &key {
        Key::Integer(key) => tn_dictionary_set_int(dictionary, *key, value),
        Key::Bytes(key) => {
            ffi!(tn_dictionary_set(dictionary, key.as_ptr().cast(), key.len(), value))
        }
    };
    calls::change(faults, || of(dictionary).set(key.clone(), value), call);
}

fn value_of(dictionary: tn_ref, key: &Key) -> tn_ref {
    match key {
        Key::Integer(key) => tn_dictionary_get_int(dictionary, *key),
        Key::Bytes(key) => ffi!(tn_dictionary_get(dictionary, key.as_ptr().cast(), key.len())),
    }
}

fn get() {
    let (dictionary, faults) = pick();
    let key = pick_key(dictionary);
    let predict = || {
        let dictionary = of(dictionary);
        dictionary.find(&key).map_or(TN_NULL, |index| dictionary.entries[index].value)
    };
    calls::predicted(faults, predict, || value_of(dictionary, &key));
}

fn remove() {
    let (dictionary, faults) = pick();
    let key = pick_key(dictionary);
    let predict = || {
        let mut dictionary = of(dictionary);
        dictionary.find(&key).map(|index| dictionary.entries.remove(index)).is_some()
    };
    calls::predicted(faults, predict, || match &key {
        Key::Integer(key) => tn_dictionary_remove_int(dictionary, *key),
        Key::Bytes(key) => ffi!(tn_dictionary_remove(dictionary, key.as_ptr().cast(), key.len())),
    });
}

fn clear_one(dictionary: tn_ref) {
    let faults = objects::faults(dictionary, Kind::Dictionary);
    calls::change(faults, || of(dictionary).entries.clear(), || tn_dictionary_clear(dictionary));
}

fn clear() {
    clear_one(pick().0);
}

pub fn clear_all() {
    let dictionaries: Vec<tn_ref> = model().dictionaries.keys().copied().collect();
    dictionaries.into_iter().for_each(clear_one);
}

fn reserve() {
    let ((dictionary, faults), (capacity, excess)) = (pick(), arrays::pick_capacity());
    calls::status(faults | excess, || tn_dictionary_reserve(dictionary, capacity));
}

struct Pass {
    dictionary: tn_ref,
    began_at: u64,
    next: Option<Entry>,
}

unsafe extern "C" fn visit(
    pass: *mut c_void,
    key: *const tn_dictionary_key,
    value: tn_ref,
) -> bool {
    catch_up();
    let (pass, key) = ffi!((&mut *pass.cast::<Pass>(), &*key));
    let entry = pass.next.take().expect("a visit too many");
    reenter();
    assert_eq!((Key::read(key), value), (entry.key, entry.value));
    [value, pass.dictionary].into_iter().for_each(objects::assert_kept);
    let goes_on = !input::one_in(16);
    pass.next = of(pass.dictionary).after(entry.added_at, pass.began_at).filter(|_| goes_on);
    goes_on
}

fn for_each() {
    let (dictionary, faults) = pick();
    let mut pass = Pass { dictionary, began_at: 0, next: None };
    if faults == NONE {
        pass.began_at = of(dictionary).stores;
        pass.next = of(dictionary).after(0, pass.began_at);
    }
    let call = || ffi!(tn_dictionary_for_each(dictionary, Some(visit), (&raw mut pass).cast()));
    calls::status(faults, call);
    assert!(pass.next.is_none(), "a key was not visited");
}

fn pull() {
    let (dictionary, faults) = pick();
    if faults != NONE {
        return;
    }
    let (began_at, mut added_at) = (of(dictionary).stores, 0);
    let pass = calls::value(NONE, || tn_pass_begin(dictionary)).unwrap();
    let mut key = tn_dictionary_key { bytes: null(), size: 0, integer: 0 };
    while !input::one_in(16) {
        let due = of(dictionary).after(added_at, began_at);
        let predict = || due.as_ref().map_or(TN_NULL, |entry| entry.value);
        calls::predicted(NONE, predict, || ffi!(tn_pass_next(dictionary, pass, &raw mut key)));
        let Some(entry) = due else { break };
        reenter();
        assert_eq!(Key::read(&key), entry.key);
        [entry.value, dictionary].into_iter().for_each(objects::assert_kept);
        added_at = entry.added_at;
    }
    calls::status(NONE, || tn_pass_end(dictionary, pass));
}

fn next() {
    let (dictionary, faults) = pick();
    let (mut cursor, added_at) = if faults == NONE { of(dictionary).cursor } else { (0, 0) };
    let mut key = tn_dictionary_key { bytes: null(), size: 0, integer: 0 };
    let call = || ffi!(tn_dictionary_next(dictionary, &raw mut cursor, &raw mut key));
    let Some(value) = calls::value(faults, call) else { return };
    let expected = of(dictionary).after(added_at, u64::MAX);
    of(dictionary).cursor = expected.as_ref().map_or((0, 0), |entry| (cursor, entry.added_at));
    let found = (value != TN_NULL).then(|| (Key::read(&key), value));
    assert_eq!(found, expected.map(|entry| (entry.key, entry.value)));
}

pub fn audit() {
    for (handle, dictionary) in living(&model().dictionaries) {
        assert_eq!(tn_dictionary_count(handle), dictionary.entries.len());
        assert!(dictionary.entries.iter().all(|entry| value_of(handle, &entry.key) == entry.value));
    }
}
