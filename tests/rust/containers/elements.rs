//! Elements whose methods and destructors call back into a test, and closures as C callbacks.

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::LazyLock;

use tenure::ffi::*;

pub static YES: LazyLock<tn_selector> =
    LazyLock::new(|| unsafe { tn_selector_named(c"yes".as_ptr()) });
pub static VISIT: LazyLock<tn_selector> =
    LazyLock::new(|| unsafe { tn_selector_named(c"visit".as_ptr()) });

/// Their ids differ in more than the lowest byte.
static CLASSES: LazyLock<[tn_class; 3]> = LazyLock::new(|| unsafe {
    unsafe extern "C" fn yes(_: *mut c_void, _: tn_ref, _: *mut c_void, _: *mut c_void) -> i64 {
        1
    }
    unsafe extern "C" fn visit(
        _: *mut c_void,
        it: tn_ref,
        data: *mut c_void,
        f: *mut c_void,
    ) -> i64 {
        assert_eq!(MADE.with_borrow(|made| made[data.addr()].handle), it);
        unsafe { call_visitor(f, it) }.into()
    }
    let root = tn_class_create(c"Element".as_ptr(), 0, Some(destroy));
    tn_class_set_method(root, *YES, Some(yes), null_mut());
    tn_class_set_method(root, *VISIT, Some(visit), null_mut());
    let heirs: Vec<_> = (0..256).map(|_| tn_class_create(c"Heir".as_ptr(), root, None)).collect();
    [root, heirs[0], heirs[255]]
});

struct Made {
    handle: tn_ref,
    endings: u32,
}

thread_local! {
    static MADE: RefCell<Vec<Made>> = const { RefCell::new(Vec::new()) };
    static IN_CALL: RefCell<Vec<tn_ref>> = const { RefCell::new(Vec::new()) };
    pub static ON_DESTROY: Cell<fn(tn_ref)> = const { Cell::new(|_| ()) };
}

unsafe extern "C" fn destroy(data: *mut c_void) {
    let handle = MADE.with_borrow_mut(|made| {
        made[data.addr()].endings += 1;
        made[data.addr()].handle
    });
    assert!(!IN_CALL.with_borrow(|calls| calls.contains(&handle)), "released in its own call");
    ON_DESTROY.get()(handle);
}

/// Gives `store` a new element, whose only reference will be the one that it takes.
pub fn with_new(store: impl FnOnce(tn_ref)) {
    let number = MADE.with_borrow(Vec::len);
    let handle = unsafe { tn_object_wrap(CLASSES[number % 3], number as *mut c_void) };
    MADE.with_borrow_mut(|made| made.push(Made { handle, endings: 0 }));
    store(handle);
    // A destructor that `store` ran may have forgotten it.
    if tn_is_alive(handle) {
        assert_eq!(tn_release(handle), TN_OK);
    }
}

pub fn forget(handle: tn_ref) {
    if tn_is_alive(handle) {
        MADE.with_borrow_mut(|made| {
            made.iter_mut().find(|made| made.handle == handle).unwrap().endings += 1;
        });
        assert_eq!(tn_object_forget(handle), TN_OK);
    }
}

pub fn assert_each_ended_once() {
    assert!(MADE.take().iter().all(|made| made.endings == 1 && !tn_is_alive(made.handle)));
}

pub fn during_call<R>(element: tn_ref, call: impl FnOnce() -> R) -> R {
    IN_CALL.with_borrow_mut(|calls| calls.push(element));
    let result = call();
    IN_CALL.with_borrow_mut(Vec::pop);
    result
}

pub type Visitor<'a> = &'a mut dyn FnMut(tn_ref) -> bool;

/// Its context, like the argument of `VISIT`, is the address of a `Visitor`.
pub unsafe extern "C" fn call_visitor(visitor: *mut c_void, element: tn_ref) -> bool {
    unsafe { (*visitor.cast::<Visitor>())(element) }
}

pub fn for_each(array: tn_ref, mut visit: impl FnMut(tn_ref) -> bool) -> tn_status {
    let mut visit: Visitor = &mut visit;
    unsafe { tn_array_for_each(array, Some(call_visitor), (&raw mut visit).cast()) }
}

pub fn sort<F: FnMut(tn_ref, tn_ref) -> c_int>(array: tn_ref, mut compare: F) -> tn_status {
    unsafe extern "C" fn call<F: FnMut(tn_ref, tn_ref) -> c_int>(
        compare: *mut c_void,
        first: tn_ref,
        second: tn_ref,
    ) -> c_int {
        unsafe { (*compare.cast::<F>())(first, second) }
    }
    unsafe { tn_array_sort(array, Some(call::<F>), (&raw mut compare).cast()) }
}

pub fn for_each_pair<F>(dictionary: tn_ref, mut visit: F) -> tn_status
where
    F: FnMut(&tn_dictionary_key, tn_ref) -> bool,
{
    unsafe extern "C" fn call<F: FnMut(&tn_dictionary_key, tn_ref) -> bool>(
        visit: *mut c_void,
        key: *const tn_dictionary_key,
        value: tn_ref,
    ) -> bool {
        unsafe { (*visit.cast::<F>())(&*key, value) }
    }
    unsafe { tn_dictionary_for_each(dictionary, Some(call::<F>), (&raw mut visit).cast()) }
}

pub fn index_of(array: tn_ref, element: tn_ref) -> Option<usize> {
    let mut index = 0;
    unsafe { tn_array_index_of(array, element, &mut index) }.then_some(index)
}

pub fn contents(array: tn_ref) -> Vec<tn_ref> {
    (0..tn_array_count(array)).map(|index| tn_array_get(array, index)).collect()
}

/// An array that has the only reference to each of `count` new objects.
pub fn filled(count: usize) -> tn_ref {
    let array = tn_array_create();
    for element in std::iter::repeat_with(crate::support::plain_object).take(count) {
        assert_eq!(tn_array_append(array, element), TN_OK);
        tn_release(element);
    }
    array
}
