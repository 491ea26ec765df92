//! Reports while other threads run.

use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::channel;
use std::thread;

use super::*;

#[test]
fn a_running_threads_container_is_opaque_until_it_ends() {
    let _turn = take_turn(c"0");
    let ((send_arrays, arrays), (finish, finished)) = (channel(), channel());
    let owner = thread::spawn(move || {
        let ring = linked_arrays(2, [(0, 1), (1, 0)]);
        ring.iter().for_each(|&array| _ = tn_release(array));
        send_arrays.send((ring, tn_live_mark())).unwrap();
        finished.recv().unwrap()
    });
    let (ring, mark) = arrays.recv().unwrap();
    assert_eq!(run(tn_report_cycles).0, 0);
    assert_eq!(report_everything(mark), [TN_OK; 4], "a mark is any thread's to use");

    finish.send(()).unwrap();
    owner.join().unwrap();
    assert_eq!(run(tn_report_cycles).0, 1);
    dismantle(&ring);
    tn_release(mark);
}

const DESTROYED: u64 = u64::MAX;
static LOOKS: AtomicUsize = AtomicUsize::new(0);

fn look_at(data: *mut c_void) {
    thread::yield_now();
    // SAFETY: the library promises that the object is not destroyed during a hook.
    assert_ne!(unsafe { AtomicU64::from_ptr(data.cast()) }.load(Relaxed), DESTROYED);
}

unsafe extern "C" fn destroy(data: *mut c_void) {
    // SAFETY: the object's own data.
    unsafe { AtomicU64::from_ptr(data.cast()) }.store(DESTROYED, Relaxed);
}

unsafe extern "C" fn name(data: *mut c_void) -> *const c_char {
    look_at(data);
    c"N4game5SparkE".as_ptr()
}

unsafe extern "C" fn list(data: *mut c_void, _: tn_visitor, _: *mut c_void) {
    look_at(data);
    LOOKS.fetch_add(1, Relaxed);
}

#[test]
fn no_hook_sees_a_destroyed_object_while_tracking_is_switched() {
    let _turn = take_turn(c"0");
    // SAFETY: the hooks take the class's data, and the namer's answer is static.
    let spark = unsafe {
        let spark = tn_class_create(c"Base".as_ptr(), 0, Some(destroy));
        tn_class_set_namer(spark, Some(name));
        tn_class_set_lister(spark, Some(list));
        spark
    };
    let stop = AtomicBool::new(false);
    let churn = || {
        while !stop.load(Relaxed) {
            let array = tn_array_create();
            for _ in 0..8 {
                // SAFETY: the hooks need 8 bytes.
                tn_array_append(array, tn_autorelease(unsafe { tn_object_alloc(spark, 8) }));
            }
            thread::yield_now();
            tn_pool_drain();
            tn_release(array);
        }
    };
    thread::scope(|scope| {
        let workers = [scope.spawn(churn), scope.spawn(churn)];
        let mut statuses = Vec::new();
        for tracking in [c"1", c"Spark", c"0", c"Other"].into_iter().cycle() {
            // SAFETY: a C string.
            unsafe { tn_track(tracking.as_ptr()) };
            statuses.extend(report_everything(TN_NULL));
            if LOOKS.load(Relaxed) >= 300 {
                break;
            }
        }
        stop.store(true, Relaxed);
        assert!(statuses.iter().all(|&status| status == TN_OK));
        workers.into_iter().for_each(|worker| worker.join().unwrap());
    });
    assert_eq!(errors(), 0);
    assert_eq!(run(tn_report_leaks).0, 0);
}
