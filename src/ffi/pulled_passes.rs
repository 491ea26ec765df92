//! # Passes without a callback
//!
//! Your own loop takes the elements of an array or a dictionary one at a time, by the rules of
//! `tn_array_for_each`. This suits a language's `for` statement, whose body cannot be a callback.

use super::boundary::{status, store, value};
use super::dictionaries::{describe, tn_dictionary_key};
use super::{tn_ref, tn_status};
use crate::containers::array::Array;
use crate::containers::dictionary::Dictionary;
use crate::containers::pull;
use crate::error::{Error, Result, Status};
use crate::object::{self, ClassId, Kind, Ref};
use crate::ownership;

/// An open pass of one container. 0 is no pass.
pub type tn_pass = u64;

/// Starts a pass over an array or a dictionary, which runs until `tn_pass_end`. So long it retains
/// the container, keeps what is removed from it, and makes `tn_disown` fail.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pass_begin(container: tn_ref) -> tn_pass {
    value("tn_pass_begin", || match kind_of(container)? {
        Container::Array => pull::begin::<Array>(Ref(container)),
        Container::Dictionary => pull::begin::<Dictionary>(Ref(container)),
    })
}

/// The next element or value, borrowed. Quiet `TN_NULL` when none is left. `key` may be NULL, and an
/// array leaves it alone. A dictionary stores the key there, whose bytes last until the pass ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_pass_next(
    container: tn_ref,
    pass: tn_pass,
    key: *mut tn_dictionary_key,
) -> tn_ref {
    let next_value = |dictionary: &mut Dictionary| {
        let Some((found, value)) = dictionary.pull(pass)? else { return Ok(None) };
        // SAFETY: the host passes NULL or a place for the result.
        unsafe { store(key, describe(found)) };
        Ok(Some(value))
    };
    value("tn_pass_next", || {
        let next = match kind_of(container)? {
            Container::Array => ownership::with(Ref(container), |it: &mut Array| it.pull(pass)),
            Container::Dictionary => ownership::with(Ref(container), next_value),
        };
        Ok(next?.unwrap_or(Ref::NULL).0)
    })
}

/// Ends a pass, whether or not elements are left. Passes may end in any order. One that is not open
/// on this container is `TN_ERROR_STALE`.
#[unsafe(no_mangle)]
pub extern "C" fn tn_pass_end(container: tn_ref, pass: tn_pass) -> tn_status {
    status("tn_pass_end", || match kind_of(container)? {
        Container::Array => pull::end::<Array>(Ref(container), pass),
        Container::Dictionary => pull::end::<Dictionary>(Ref(container), pass),
    })
}

enum Container {
    Array,
    Dictionary,
}

fn kind_of(container: tn_ref) -> Result<Container> {
    const ARRAY: ClassId = ClassId(Kind::Array as u32);
    const DICTIONARY: ClassId = ClassId(Kind::Dictionary as u32);
    let text = "is of the wrong kind; expected a tn_array or a tn_dictionary";
    match object::look_up(Ref(container))?.class {
        ARRAY => Ok(Container::Array),
        DICTIONARY => Ok(Container::Dictionary),
        _ => Err(Error::new(Status::WrongKind, text).about(Ref(container))),
    }
}
