//! Reports against a model, beside other threads and with no memory.

#[path = "../support/mod.rs"]
mod support;

mod cycles;
mod memory;
mod threads;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tenure::ffi::*;

static ERRORS: AtomicUsize = AtomicUsize::new(0);

/// Unlike the usual handler, it needs no memory.
extern "C" fn count_error(_: *mut c_void, _: tn_status, _: *const c_char) {
    ERRORS.fetch_add(1, Relaxed);
}

/// On any thread, since the turn began.
fn errors() -> usize {
    ERRORS.load(Relaxed)
}

/// Reports cover the whole process, so the tests take turns.
fn take_turn(tracking: &CStr) -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    // SAFETY: it needs no context.
    unsafe { tn_set_error_handler(Some(count_error), null_mut()) };
    ERRORS.store(0, Relaxed);
    // SAFETY: both are C strings.
    assert_eq!(unsafe { [tn_track(c"0".as_ptr()), tn_track(tracking.as_ptr())] }, [TN_OK; 2]);
    turn
}

type Counting = unsafe extern "C" fn(tn_ref, tn_report_fn, *mut c_void, *mut usize) -> tn_status;

/// What a report on everything found, and its text.
fn run(report: Counting) -> (usize, String) {
    unsafe extern "C" fn keep(place: *mut c_void, text: *const c_char) {
        // SAFETY: the place is the string below, and the library passes a C string.
        unsafe { *place.cast::<String>() = CStr::from_ptr(text).to_str().unwrap().to_owned() };
    }
    let (mut found, mut text) = (0, String::new());
    // SAFETY: `keep` takes a string, and both places outlive the call.
    assert_eq!(unsafe { report(TN_NULL, Some(keep), (&raw mut text).cast(), &mut found) }, TN_OK);
    (found, text)
}

/// Arrays that hold each other as `edges` say, each still with its creator's reference.
fn linked_arrays(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Vec<tn_ref> {
    let arrays: Vec<_> = (0..count).map(|_| tn_array_create()).collect();
    for (holder, held) in edges {
        assert_eq!(tn_array_append(arrays[holder], arrays[held]), TN_OK);
    }
    arrays
}

fn dismantle(arrays: &[tn_ref]) {
    let alive: Vec<_> = arrays.iter().copied().filter(|&array| tn_try_retain(array) != 0).collect();
    for &array in &alive {
        while tn_array_count(array) > 0 {
            tn_array_remove_at(array, 0);
        }
    }
    alive.into_iter().for_each(|array| _ = tn_release(array));
}

unsafe extern "C" fn ignore_text(_: *mut c_void, _: *const c_char) {}

/// Makes every kind of report, and gives their statuses.
fn report_everything(since: tn_ref) -> [tn_status; 4] {
    // SAFETY: the writer needs no context, and `found` may be null.
    unsafe {
        [
            tn_report_live(since, Some(ignore_text), null_mut()),
            tn_report_leaks(since, Some(ignore_text), null_mut(), null_mut()),
            tn_report_cycles(since, Some(ignore_text), null_mut(), null_mut()),
            tn_report_graph(since, Some(ignore_text), null_mut()),
        ]
    }
}
