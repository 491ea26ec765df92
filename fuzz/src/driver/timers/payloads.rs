//! Timers that store a payload. It holds a duty's context, and then a count of the timer's calls.

use std::ffi::c_void;
use std::ptr::{null_mut, without_provenance_mut};

use tenure::ffi::*;

use super::of;
use super::passes::on_timer;
use crate::driver::duties::{self, Duty};

type Payload = [u8; TN_TIMER_PAYLOAD_SIZE];

const CALLS: usize = 8;

/// A spec like this one, for the payload that comes with it. That has a byte too many.
pub fn wrap(spec: &tn_timer_spec) -> (tn_timer_spec, [u8; TN_TIMER_PAYLOAD_SIZE + 1]) {
    let mut payload = [0; _];
    payload[..CALLS].copy_from_slice(&(spec.context.addr() as u64).to_ne_bytes());
    let (callback, cleanup) =
        (spec.callback.and(Some(call as _)), spec.cleanup.and(Some(clean_up as _)));
    (tn_timer_spec { callback, cleanup, context: null_mut(), ..*spec }, payload)
}

pub fn is_callback(callback: tn_timer_fn) -> bool {
    let own: unsafe extern "C" fn(_, _) = call;
    callback.is_some_and(|callback| std::ptr::fn_addr_eq(callback, own))
}

/// Gives the context, having checked that the payload has kept what the timer's calls wrote.
pub fn read(payload: &Payload) -> *mut c_void {
    let context = without_provenance_mut(u64::from_ne_bytes(*payload.first_chunk().unwrap()) as _);
    let duty = Duty::of(context);
    let queue = of(duty.holder);
    assert_eq!(payload[CALLS], queue.timers[queue.index_of(&duty)].payload_calls);
    assert!(payload[CALLS + 1..].iter().all(|&byte| byte == 0));
    context
}

fn at<'a>(address: *mut c_void) -> &'a mut Payload {
    assert!(address.addr().is_multiple_of(16));
    ffi!(&mut *address.cast())
}

/// Like `read`, and counts a call.
pub fn note_call(address: *mut c_void) -> *mut c_void {
    let payload = at(address);
    let context = read(payload);
    payload[CALLS] = payload[CALLS].wrapping_add(1);
    let duty = Duty::of(context);
    let mut queue = of(duty.holder);
    let index = queue.index_of(&duty);
    queue.timers[index].payload_calls = payload[CALLS];
    context
}

unsafe extern "C" fn call(address: *mut c_void, event: *const tn_timer_event) {
    ffi!(on_timer(note_call(address), event));
}

unsafe extern "C" fn clean_up(address: *mut c_void) {
    ffi!(duties::clean_up(read(at(address))));
}
