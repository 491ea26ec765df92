//! Threads racing on objects, and ownership moving between threads.

#[path = "../support/mod.rs"]
mod support;

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Barrier, mpsc};
use std::thread;

use support::{capture_errors, plain_object, take_errors, take_statuses};
use tenure::ffi::*;

/// Makes objects that add 1 to `deaths` when they are destroyed.
fn counting(deaths: &'static AtomicUsize) -> impl Fn() -> tn_ref + Copy {
    unsafe extern "C" fn count(data: *mut c_void) {
        // SAFETY: the data is a static counter.
        unsafe { &*data.cast::<AtomicUsize>() }.fetch_add(1, SeqCst);
    }
    // SAFETY: the name is a C string.
    let class = unsafe { tn_class_create(c"Counting".as_ptr(), 0, Some(count)) };
    // SAFETY: the destructor takes the counter.
    move || unsafe { tn_object_wrap(class, deaths.as_ptr().cast()) }
}

unsafe extern "C" fn never_called(_: *mut c_void, _: *const tn_timer_event) {
    unreachable!("this timer must not fire");
}

#[test]
fn counts_stay_exact_under_contention() {
    capture_errors();
    let request = plain_object();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                for _ in 0..100_000 {
                    assert_eq!(tn_autorelease(tn_retain(tn_retain(request))), request);
                    assert_eq!(tn_release(request), TN_OK);
                    tn_pool_drain();
                }
                assert_eq!(take_errors(), []);
            });
        }
    });
    assert_eq!(tn_retain_count(request), 1);
    tn_release(request);
}

#[test]
fn a_weak_upgrade_never_causes_a_refusal_or_a_second_death() {
    const ROUNDS: usize = 200_000;
    static DEATHS: AtomicUsize = AtomicUsize::new(0);
    capture_errors();
    let (make, weak, is_over) = (counting(&DEATHS), AtomicU64::new(0), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            while !is_over.load(SeqCst) {
                tn_autorelease(tn_try_retain(weak.load(SeqCst)));
                tn_pool_drain();
            }
            assert_eq!(take_errors(), []);
        });
        let refusals = (0..ROUNDS).filter(|round| {
            let object = make();
            weak.store(object, SeqCst);
            (0..round % 8).for_each(|_| std::hint::spin_loop());
            tn_release(object) != TN_OK
        });
        let refusals = refusals.count();
        is_over.store(true, SeqCst);
        assert_eq!(refusals, 0);
    });
    assert_eq!(DEATHS.load(SeqCst), ROUNDS);
}

#[test]
fn a_thread_that_only_frees_does_not_hoard_slots() {
    let (sender, receiver) = mpsc::sync_channel::<Vec<tn_ref>>(1);
    let freer =
        thread::spawn(move || receiver.into_iter().flatten().for_each(|o| _ = tn_release(o)));
    let mut slots = std::collections::HashSet::new();
    for _ in 0..300 {
        let batch: Vec<_> = (0..1000).map(|_| plain_object()).collect();
        slots.extend(batch.iter().map(|handle| handle % (1 << 27)));
        sender.send(batch).unwrap();
    }
    drop(sender);
    freer.join().unwrap();
    assert!(slots.len() < 100_000, "{} slots served 300,000 objects", slots.len());
}

#[test]
fn pools_are_emptied_when_their_thread_ends() {
    static DEATHS: AtomicUsize = AtomicUsize::new(0);
    capture_errors();
    let make = counting(&DEATHS);
    let worker = thread::spawn(move || {
        tn_autorelease(make());
        let pool = tn_pool_push();
        tn_autorelease(make());
        pool
    });
    assert_eq!(tn_pool_pop(worker.join().unwrap()), TN_ERROR_WRONG_THREAD);
    assert_eq!(DEATHS.load(SeqCst), 2);
}

#[test]
fn ownership_moves_only_after_a_disown() {
    capture_errors();
    let queue = tn_timers_create(0);
    let shrink_elsewhere = || thread::spawn(move || tn_timers_shrink(queue)).join().unwrap();
    assert_eq!(shrink_elsewhere(), TN_ERROR_WRONG_THREAD);
    assert_eq!(thread::spawn(move || tn_disown(queue)).join().unwrap(), TN_ERROR_WRONG_THREAD);
    assert_eq!(tn_disown(queue), TN_OK);
    assert_eq!(shrink_elsewhere(), TN_OK);
    assert_eq!(tn_timers_shrink(queue), TN_OK);
    assert_eq!(shrink_elsewhere(), TN_ERROR_WRONG_THREAD);
    assert_eq!(thread::spawn(move || tn_release(queue)).join().unwrap(), TN_OK);
    assert!(!tn_is_alive(queue));
}

/// The second thread usually gets the first one's stack, and so its thread pointer.
#[test]
fn the_heir_of_a_dead_owner_is_the_only_owner() {
    capture_errors();
    for _ in 0..50 {
        let queue = thread::spawn(|| tn_timers_create(0)).join().unwrap();
        let steps = Barrier::new(2);
        thread::scope(|scope| {
            let heir = scope.spawn(|| {
                let calls = tn_timers_advance(queue, 1);
                steps.wait();
                steps.wait();
                (calls, take_errors())
            });
            steps.wait();
            tn_timers_advance(queue, 2);
            steps.wait();
            assert_eq!(heir.join().unwrap(), (0, vec![]));
            assert_eq!(take_statuses(), [TN_ERROR_WRONG_THREAD]);
        });
        tn_release(queue);
    }
}

/// The larger count overruns the log of deaths.
#[test]
fn timers_end_with_targets_that_die_on_another_thread() {
    capture_errors();
    for count in [10, 100_000] {
        let queue = tn_timers_create(0);
        let targets: Vec<_> = (0..count + 3).map(|_| plain_object()).collect();
        for &target in &targets {
            let spec = tn_timer_spec {
                size: size_of::<tn_timer_spec>() as u32,
                flags: 0,
                delay: TN_NEVER / 2,
                interval: 0,
                count: 0,
                target,
                callback: Some(never_called),
                context: null_mut(),
                cleanup: None,
            };
            // SAFETY: the callback needs no context.
            assert_ne!(unsafe { tn_timer_start(queue, &spec) }, 0);
        }
        let (doomed, spared) = targets.split_at(count);
        thread::scope(|scope| _ = scope.spawn(|| doomed.iter().for_each(|&t| _ = tn_release(t))));
        assert_eq!((tn_timers_advance(queue, 0), tn_timers_count(queue)), (0, spared.len()));
        spared.iter().chain([&queue]).for_each(|&handle| _ = tn_release(handle));
    }
    assert_eq!(take_errors(), []);
}
