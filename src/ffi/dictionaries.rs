//! # Dictionaries
//!
//! A dictionary retains its values, finds them by bytes or by an integer, and remembers the order
//! in which they came.

use std::ffi::c_void;

use super::boundary::{self, bytes, required, status, store};
use super::{TN_NULL, tn_ref, tn_status};
use crate::containers::dictionary::{self, Dictionary, Key};
use crate::containers::{Container, edit, remove_found};
use crate::error::Result;
use crate::object::Ref;
use crate::ownership;

/// A key as a dictionary gives it out. This struct will never grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct tn_dictionary_key {
    /// NULL for an integer key. Otherwise `size` bytes, with a zero byte after them.
    pub bytes: *const c_void,
    /// 0 for an integer key.
    pub size: usize,
    /// 0 for a byte-string key.
    pub integer: u64,
}

/// Gets each key and value of a pass, both borrowed for the call. Returning false stops the pass.
pub type tn_dictionary_visitor = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        key: *const tn_dictionary_key,
        value: tn_ref,
    ) -> bool,
>;

/// Makes an empty dictionary with a count of 1. It retains its values and keeps its keys in the
/// order of insertion. Keys are byte strings or integers, and one of each kind are never equal.
/// The hash is seeded, so keys may come from the network.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_create() -> tn_ref {
    boundary::constructor("tn_dictionary_create", || {
        Ok(ownership::create(Dictionary::default(), ())?.0)
    })
}

/// The number of keys, those of forgotten values included.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_count(dictionary: tn_ref) -> usize {
    let count = |dictionary: &mut Dictionary| Ok(dictionary.count());
    boundary::value("tn_dictionary_count", || ownership::with(Ref(dictionary), count))
}

/// Makes room for `capacity` keys in all. Removing and clearing give spare memory back, but never
/// the room that was reserved. A `capacity` of 0 gives that up.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_reserve(dictionary: tn_ref, capacity: usize) -> tn_status {
    let reserve = |dictionary: &mut Dictionary| dictionary.reserve(capacity);
    status("tn_dictionary_reserve", || ownership::with(Ref(dictionary), reserve))
}

/// Retains `value` and stores it under the `key_size` bytes at `key`, which are copied. A key that is
/// already there keeps its place in the order, and its old value is then released; to a running
/// pass that is a removal and an addition. Storing what is already there changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_dictionary_set(
    dictionary: tn_ref,
    key: *const c_void,
    key_size: usize,
    value: tn_ref,
) -> tn_status {
    // SAFETY: the host passes that many bytes.
    set("tn_dictionary_set", dictionary, unsafe { byte_key(key, key_size) }, value)
}

/// The value under a key, borrowed; a stale handle if it has been forgotten. Quiet `TN_NULL` if
/// there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_dictionary_get(
    dictionary: tn_ref,
    key: *const c_void,
    key_size: usize,
) -> tn_ref {
    // SAFETY: the host passes that many bytes.
    get("tn_dictionary_get", dictionary, unsafe { byte_key(key, key_size) })
}

/// Removes a key and releases its value. Quiet false if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_dictionary_remove(
    dictionary: tn_ref,
    key: *const c_void,
    key_size: usize,
) -> bool {
    // SAFETY: the host passes that many bytes.
    remove("tn_dictionary_remove", dictionary, unsafe { byte_key(key, key_size) })
}

/// Like `tn_dictionary_set`, with an integer key.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_set_int(dictionary: tn_ref, key: u64, value: tn_ref) -> tn_status {
    set("tn_dictionary_set_int", dictionary, Ok(Key::Integer(key)), value)
}

/// Like `tn_dictionary_get`, with an integer key.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_get_int(dictionary: tn_ref, key: u64) -> tn_ref {
    get("tn_dictionary_get_int", dictionary, Ok(Key::Integer(key)))
}

/// Like `tn_dictionary_remove`, with an integer key.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_remove_int(dictionary: tn_ref, key: u64) -> bool {
    remove("tn_dictionary_remove_int", dictionary, Ok(Key::Integer(key)))
}

/// Removes every key, then releases the values in order.
#[unsafe(no_mangle)]
pub extern "C" fn tn_dictionary_clear(dictionary: tn_ref) -> tn_status {
    status("tn_dictionary_clear", || Dictionary::clear(Ref(dictionary)))
}

/// A pass in the order of insertion, by the rules of `tn_array_for_each`. The key stays readable
/// for the whole of its call, even if `visit` removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_dictionary_for_each(
    dictionary: tn_ref,
    visit: tn_dictionary_visitor,
    context: *mut c_void,
) -> tn_status {
    status("tn_dictionary_for_each", || {
        let visit = required(visit, "visit")?;
        // SAFETY: the host gives the two to be used together.
        let call = |key, value: Ref| unsafe { visit(context, &raw const key, value.0) };
        dictionary::for_each(Ref(dictionary), describe, call)
    })
}

/// Iterates without a callback. Start with `*cursor` at 0: each call moves it on and returns the
/// next value in the order of insertion, borrowed, with its key in `*key`, which may be NULL.
/// Quiet `TN_NULL` at the end. Forgotten values are skipped.
///
/// A cursor stays good across any edit and needs no clean-up. It is not a pass: it also reaches
/// keys that were added meanwhile, a removal releases at once, and a key's bytes last only until
/// that key is removed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_dictionary_next(
    dictionary: tn_ref,
    cursor: *mut u64,
    key: *mut tn_dictionary_key,
) -> tn_ref {
    // SAFETY: the host passes NULL or a place to read and write, for each.
    boundary::value("tn_dictionary_next", || unsafe {
        let cursor = required(cursor.as_mut(), "cursor")?;
        ownership::with(Ref(dictionary), |dictionary: &mut Dictionary| {
            let Some((next, found, value)) = dictionary.next(*cursor) else { return Ok(TN_NULL) };
            *cursor = next;
            store(key, describe(found));
            Ok(value.0)
        })
    })
}

/// # Safety
/// As for `boundary::bytes`.
unsafe fn byte_key<'a>(key: *const c_void, length: usize) -> Result<Key<'a>> {
    // SAFETY: the caller's promise.
    unsafe { bytes(key, length, "key") }.map(Key::Bytes)
}

pub(super) fn describe(key: Key<'_>) -> tn_dictionary_key {
    let (bytes, size, integer) = match key {
        Key::Integer(integer) => (std::ptr::null(), 0, integer),
        Key::Bytes(bytes) => (bytes.as_ptr().cast(), bytes.len(), 0),
    };
    tn_dictionary_key { bytes, size, integer }
}

fn set(function: &'static str, handle: tn_ref, key: Result<Key<'_>>, value: tn_ref) -> tn_status {
    let change = |dictionary: &mut Dictionary| dictionary.set(key?, Ref(value));
    status(function, || edit(Ref(handle), change))
}

fn get(function: &'static str, handle: tn_ref, key: Result<Key<'_>>) -> tn_ref {
    let look = |dictionary: &mut Dictionary| {
        Ok(dictionary.find(key?).map_or(TN_NULL, |position| dictionary.get(position).0))
    };
    boundary::value(function, || ownership::with(Ref(handle), look))
}

fn remove(function: &'static str, handle: tn_ref, key: Result<Key<'_>>) -> bool {
    boundary::value(function, || {
        let key = key?;
        let find = |dictionary: &mut Dictionary| dictionary.find(key);
        remove_found(Ref(handle), find, Dictionary::remove)
    })
}
