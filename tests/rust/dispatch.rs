//! Method tables against a model, and methods that are replaced while other threads send.

#![allow(clippy::undocumented_unsafe_blocks)]

mod support;

use std::collections::HashMap;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI64, AtomicU32};

use proptest::prelude::*;
use support::allocator::{Refuse, bytes_in_use, refusing};
use support::{capture_errors, seeded, take_statuses};
use tenure::ffi::*;

/// It has no method yet.
fn new_selector() -> tn_selector {
    static MADE: AtomicU32 = AtomicU32::new(0);
    let name = CString::new(format!("selector {}", MADE.fetch_add(1, SeqCst))).unwrap();
    unsafe { tn_selector_named(name.as_ptr()) }
}

fn new_class(parent: tn_class) -> tn_class {
    unsafe { tn_class_create(c"Sample".as_ptr(), parent, None) }
}

/// Defines a method that returns `answer`, and stores it in its argument if there is one.
fn define(class: tn_class, selector: tn_selector, answer: i64) {
    unsafe extern "C" fn method(
        it: *mut c_void,
        _: tn_ref,
        _: *mut c_void,
        out: *mut c_void,
    ) -> i64 {
        if let Some(out) = unsafe { out.cast::<i64>().as_mut() } {
            *out = it as i64;
        }
        it as i64
    }
    assert_eq!(unsafe { tn_class_set_method(class, selector, Some(method), answer as _) }, TN_OK);
}

fn answer(send: impl FnOnce(*mut i64) -> tn_status) -> Option<i64> {
    let mut result = 0;
    if send(&mut result) == TN_OK {
        return Some(result);
    }
    assert_eq!(take_statuses(), [TN_ERROR_NO_METHOD]);
    None
}

#[derive(Default)]
struct Model {
    /// Each class, and the index of its parent.
    classes: Vec<(tn_class, Option<usize>)>,
    own: HashMap<(usize, tn_selector), i64>,
}

impl Model {
    fn resolve(&self, class: Option<usize>, selector: tn_selector) -> Option<i64> {
        let mut lineage = std::iter::successors(class, |&class| self.classes[class].1);
        lineage.find_map(|class| self.own.get(&(class, selector)).copied())
    }

    fn compare(&self, selector: tn_selector) {
        for (index, &(class, parent)) in self.classes.iter().enumerate() {
            let expected = self.resolve(Some(index), selector);
            unsafe {
                let object = tn_object_wrap(class, null_mut());
                assert_eq!(answer(|out| tn_send(object, selector, null_mut(), out)), expected);
                assert_eq!(tn_object_responds_to(object, selector), expected.is_some());
                let mut context = null_mut();
                let method = tn_class_method(class, selector, &mut context);
                assert_eq!(method.map(|_| context as i64), expected);
                let above = answer(|out| tn_send_super(object, class, selector, null_mut(), out));
                assert_eq!(above, self.resolve(parent, selector));
                tn_release(object);
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn each_class_gets_the_nearest_method(
        steps in prop::collection::vec((0..5usize, any::<usize>()), 0..40),
    ) {
        capture_errors();
        let selectors = [new_selector(), new_selector(), new_selector()];
        let mut model = Model { classes: vec![(new_class(0), None)], ..Model::default() };
        for (answer, (step, pick)) in (1..).zip(steps) {
            let index = pick % model.classes.len();
            let class = model.classes[index].0;
            if let Some(&selector) = selectors.get(step) {
                define(class, selector, answer);
                model.own.insert((index, selector), answer);
            } else {
                model.classes.push((new_class(class), Some(index)));
            }
            selectors.into_iter().for_each(|selector| model.compare(selector));
        }
    }
}

fn answer_of(class: tn_class, selector: tn_selector) -> i64 {
    let mut context = null_mut();
    assert!(unsafe { tn_class_method(class, selector, &mut context) }.is_some());
    context as i64
}

/// Each class has five selectors of its own, and uses one of the root's 500.
#[test]
fn memory_follows_the_methods_that_are_defined_and_used() {
    for count in [1_000, 10_000] {
        let (before, root) = (bytes_in_use(), new_class(0));
        let shared: Vec<_> = (0..500).map(|_| new_selector()).collect();
        shared.iter().for_each(|&selector| define(root, selector, 1));
        for index in 0..count {
            let class = new_class(root);
            (0..5).for_each(|_| define(class, new_selector(), 2));
            assert_eq!(answer_of(class, shared[index % shared.len()]), 1);
        }
        let each = (bytes_in_use() - before) / (6 * count as isize);
        assert!(each < 600, "{each} bytes for each method");
    }
}

/// Their ids agree in the lowest bits, so most of them collide in a table.
#[test]
fn classes_at_regular_distances_keep_their_own_methods() {
    let (selector, root) = (new_selector(), new_class(0));
    define(root, selector, 1);
    let all: Vec<_> = (0..8192).map(|_| new_class(root)).collect();
    let chosen = || all.iter().copied().filter(|class| class % 128 == 0);
    chosen().step_by(2).for_each(|class| define(class, selector, class.into()));
    for inherited in [1, 2, 3] {
        define(root, selector, inherited);
        assert!(chosen().step_by(2).all(|class| answer_of(class, selector) == class.into()));
        assert!(chosen().skip(1).step_by(2).all(|class| answer_of(class, selector) == inherited));
    }
    for class in chosen() {
        let (object, array) = (unsafe { tn_object_wrap(class, null_mut()) }, tn_array_create());
        let mut seen = 0i64;
        assert_eq!(tn_array_append(array, object), TN_OK);
        assert_eq!(
            unsafe { tn_array_send_if(array, selector, selector, (&raw mut seen).cast()) },
            0
        );
        assert_eq!(seen, answer_of(class, selector));
        tn_release(array);
        tn_release(object);
    }
}

#[test]
fn an_inherited_method_is_sent_with_no_memory_left() {
    let (selector, root, array) = (new_selector(), new_class(0), tn_array_create());
    define(root, selector, 7);
    let object = unsafe { tn_object_wrap(new_class(root), null_mut()) };
    assert_eq!(tn_array_append(array, object), TN_OK);
    let mut seen = [0i64; 3];
    let [first, second, third] = seen.each_mut().map(|it| std::ptr::from_mut(it).cast());
    let statuses = refusing(Refuse::AllAfter(0), || unsafe {
        [
            tn_send(object, selector, first, null_mut()),
            tn_array_send(array, selector, second),
            tn_array_send_if(array, selector, selector, third),
        ]
    });
    assert_eq!((statuses, seen), ([TN_OK; 3], [7; 3]));
    tn_release(array);
    tn_release(object);
}

/// New subclasses make the tables outgrow themselves under the senders. No send may miss its method
/// or get one that had been replaced before it began.
#[test]
fn methods_are_replaced_while_other_threads_send() {
    const VERSIONS: i64 = 5000;
    let (test, action, parent) = (new_selector(), new_selector(), new_class(0));
    let child = new_class(parent);
    [test, action].into_iter().for_each(|selector| define(parent, selector, 1));
    let (defined, seen) = (AtomicI64::new(1), AtomicI64::new(0));

    let keep_sending = |send: &dyn Fn(tn_ref, tn_ref, *mut c_void) -> tn_status| {
        let (object, array) = (unsafe { tn_object_wrap(child, null_mut()) }, tn_array_create());
        (0..50).for_each(|_| assert_eq!(tn_array_append(array, object), TN_OK));
        let mut version = 0;
        while version < VERSIONS {
            let at_least = defined.load(SeqCst);
            assert_eq!(send(object, array, (&raw mut version).cast()), TN_OK);
            assert!(version >= at_least);
            seen.fetch_max(version, SeqCst);
        }
        tn_release(array);
        tn_release(object);
    };
    std::thread::scope(|scope| unsafe {
        let senders = [
            scope.spawn(|| keep_sending(&|it, _, out| tn_send(it, action, out, null_mut()))),
            scope.spawn(|| keep_sending(&|_, all, out| tn_array_send_if(all, test, action, out))),
        ];
        for version in 2..=VERSIONS {
            assert_eq!(answer_of(new_class(child), action), version - 1);
            define(parent, action, version);
            defined.store(version, SeqCst);
            // However the threads are scheduled, sends and definitions interleave.
            while version % 250 == 0
                && seen.load(SeqCst) < version
                && !senders.iter().any(|sender| sender.is_finished())
            {
                std::thread::yield_now();
            }
        }
    });
}
