//! Ownership: a second thread is refused, until the first one disowns, and so is a thread
//! outside a domain.

use tenure::ffi::*;

use super::calls::{self, BUSY, Faults, NONE, WRONG_KIND, WRONG_THREAD};
use super::objects::{self, Kind};
use super::{input, model, without_reentry};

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

/// Moves a thing into a domain, which then dies. The rest of the model expects to use everything,
/// so no other step runs meanwhile.
pub fn adopt() {
    let handle = objects::pick_any();
    let faults = objects::liveness(handle) | WRONG_KIND.when(objects::class_of(handle).is_some());
    let is_busy = BUSY.when(model().depth > 0);
    let domain = tn_domain_create();
    // A forged handle may happen to be the domain's, which is refused all the same.
    without_reentry(|| {
        let call = || tn_domain_adopt(domain, handle);
        if faults != NONE {
            calls::status(faults, call);
        } else if calls::tolerate(is_busy, call).0 == TN_OK {
            visit(domain, handle);
        }
    });
    calls::status(NONE, || tn_release(domain));
}

/// Enters and leaves at random, and checks that the thing and those nested in it can be used from
/// inside only.
fn visit(domain: tn_ref, handle: tn_ref) {
    let elements = model().arrays.get(&handle).map(|array| Vec::from_iter(array.held()));
    let members = elements.into_iter().flatten().chain([handle]).filter_map(|member| {
        Some((member, model().thing(member)?.kind)).filter(|&(_, kind)| kind != Kind::Object)
    });
    let (members, mut depth) = (Vec::from_iter(members), 0);
    for _ in 0..=input::below(6) {
        members.iter().for_each(|&(each, kind)| touch(each, kind, WRONG_THREAD.when(depth == 0)));
        match input::below(3) {
            0 => depth += u32::from(calls::status(NONE, || tn_domain_enter(domain))),
            1 => depth += u32::from(tn_domain_try_enter(domain)),
            _ => {
                let faults = WRONG_THREAD.when(depth == 0);
                depth -= u32::from(calls::status(faults, || tn_domain_leave(domain)));
            }
        }
        assert_eq!(tn_retain_count(domain), 1 + depth);
    }
    (0..depth).for_each(|_| _ = calls::status(NONE, || tn_domain_leave(domain)));
}

pub fn misuse_domain() {
    let handle = objects::pick_badly();
    let faults = objects::liveness(handle) | WRONG_KIND;
    match input::below(4) {
        0 => calls::status(faults, || tn_domain_enter(handle)),
        1 => calls::value(faults, || tn_domain_try_enter(handle)).is_some(),
        2 => calls::status(faults, || tn_domain_leave(handle)),
        _ => calls::status(faults, || tn_domain_adopt(handle, handle)),
    };
}
