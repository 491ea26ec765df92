//! Ownership: a second thread is refused, until the first one disowns.

use tenure::ffi::*;

use super::calls::{self, BUSY, Faults, NONE, WRONG_KIND, WRONG_THREAD};
use super::objects::{self, Kind};
use super::{input, model};

/// A query that only the owner may make.
fn touch(handle: tn_ref, kind: Kind, faults: Faults) {
    calls::value(faults, || match kind {
        Kind::Array => tn_array_count(handle),
        Kind::Dictionary => tn_dictionary_count(handle),
        Kind::Queue => tn_timers_count(handle),
        Kind::Scheduler => tn_scheduler_timer_count(handle),
        Kind::Object => unreachable!("an object has no owner"),
    });
}

pub fn disown() {
    let handle = objects::pick_any();
    let faults = objects::liveness(handle) | WRONG_KIND.when(objects::class_of(handle).is_some());
    if faults != NONE {
        if input::one_in(2) {
            calls::status(faults, || tn_disown(handle));
        } else {
            calls::value(faults, || tn_try_claim(handle));
        }
        return;
    }
    let kind = model().thing(handle).unwrap().kind;
    let may_be_busy = BUSY.when(model().depth > 0);
    let is_disowned = calls::tolerate(may_be_busy, || tn_disown(handle)).0 == TN_OK;
    // Threads are slow to start. After a refusal, the handler may have released the thing.
    if is_disowned && input::one_in(16) {
        let is_reclaimed = input::one_in(2);
        is_reclaimed.then(|| touch(handle, kind, NONE));
        let stranger = move || {
            calls::predicted(NONE, || !is_reclaimed, || tn_try_claim(handle));
            touch(handle, kind, WRONG_THREAD.when(is_reclaimed));
        };
        std::thread::spawn(stranger).join().unwrap();
    }
}
