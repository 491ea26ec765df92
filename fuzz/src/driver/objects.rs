//! Every counted thing: making and picking them, their counts and their destructors.

use std::ffi::c_void;
use std::ptr::{null_mut, without_provenance_mut};

use tenure::ffi::*;

use super::calls::{self, Faults, INVALID, NO_MEMORY, NONE, OVER_RELEASE, STALE, WRONG_KIND};
use super::dispatch::{self, Class};
use super::{Model, Steps, arrays, dictionaries, input, model, scheduler, threads, timers};

pub const STEPS: Steps = steps![
    create,
    create,
    create,
    create_badly,
    retain,
    try_retain,
    release,
    release,
    release,
    release,
    release,
    release,
    forget,
    inspect,
    threads::disown,
    threads::adopt,
    threads::misuse_domain,
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Object,
    Array,
    Dictionary,
    Queue,
    Scheduler,
}

const KINDS: [Kind; 5] =
    [Kind::Object, Kind::Array, Kind::Dictionary, Kind::Queue, Kind::Scheduler];

#[derive(Debug)]
pub struct Thing {
    pub handle: tn_ref,
    pub kind: Kind,
    pub class: Option<Class>,
    pub data: *mut c_void,
    /// It has given up more references than it had, so only its holders keep it alive for certain.
    pub is_over_released: bool,
    pub is_forgotten: bool,
    pub is_in_destructor: bool,
    /// The driver's own references.
    owned: u32,
    destructors_run: usize,
}

impl Thing {
    /// Takes one of the driver's references, whether it has one or not.
    pub fn give_up(&mut self) {
        self.is_over_released |= self.owned == 0;
        self.owned = self.owned.saturating_sub(1);
    }

    pub fn is_owned(&self) -> bool {
        self.owned > 0 && !self.is_over_released && !self.is_forgotten
    }

    fn destructors(&self) -> impl Iterator<Item = Class> + use<> {
        self.class.into_iter().flat_map(Class::lineage).filter(|class| class.has_destructor())
    }
}

impl Model {
    pub fn thing(&mut self, handle: tn_ref) -> Option<&mut Thing> {
        self.things.iter_mut().find(|thing| thing.handle == handle)
    }
}

pub fn class_of(handle: tn_ref) -> Option<Class> {
    model().thing(handle)?.class
}

/// For a call that takes any live thing.
pub fn liveness(handle: tn_ref) -> Faults {
    let is_alive = tn_is_alive(handle);
    let mut model = model();
    let Some(thing) = model.thing(handle) else {
        assert!(!is_alive, "the forged handle {handle:x} is alive");
        return STALE | WRONG_KIND;
    };
    assert!(is_alive || !thing.is_owned(), "died while retained: {thing:?}");
    STALE.when(!is_alive)
}

pub fn faults(handle: tn_ref, kind: Kind) -> Faults {
    match liveness(handle) {
        NONE => WRONG_KIND.when(model().thing(handle).unwrap().kind != kind),
        faults => faults,
    }
}

/// Mostly a live thing of this kind, which is made if there is none.
pub fn pick(kind: Kind) -> tn_ref {
    if input::one_in(16) {
        return pick_badly();
    }
    let fits = |thing: &&Thing| thing.kind == kind && tn_is_alive(thing.handle);
    let found = input::any_of(model().things.iter().filter(fits).map(|thing| thing.handle));
    found.unwrap_or_else(|| make(kind))
}

pub fn pick_any() -> tn_ref {
    pick(if input::one_in(3) { input::choose(&KINDS) } else { Kind::Object })
}

/// Stale, forged, null or of any kind.
pub fn pick_badly() -> tn_ref {
    let known = input::any_of(model().things.iter().map(|thing| thing.handle)).unwrap_or(TN_NULL);
    match input::below(8) {
        0 => TN_NULL,
        1 => {
            Some(input::forge(known)).filter(|forged| !model().marks.contains(forged)).unwrap_or(0)
        }
        2 => tn_pool_current(),
        3 => timers::any_timer(),
        _ => known,
    }
}

fn make(kind: Kind) -> tn_ref {
    let class = (kind == Kind::Object).then(|| input::choose(&dispatch::CLASSES));
    let (handle, data) = match kind {
        Kind::Object => make_object(class.unwrap()),
        Kind::Array => (arrays::create(), null_mut()),
        Kind::Dictionary => (dictionaries::create(), null_mut()),
        Kind::Queue => (timers::create(), null_mut()),
        Kind::Scheduler => (scheduler::create(), null_mut()),
    };
    assert!(handle != TN_NULL && model().thing(handle).is_none(), "a handle was issued twice");
    model().things.push(Thing {
        handle,
        kind,
        class,
        data,
        is_over_released: false,
        is_forgotten: false,
        is_in_destructor: false,
        owned: 1,
        destructors_run: 0,
    });
    handle
}

fn make_object(class: Class) -> (tn_ref, *mut c_void) {
    if input::one_in(2) {
        let data = without_provenance_mut(model().things.len());
        return (ffi!(tn_object_wrap(class.id(), data)), data);
    }
    let size = input::choose(&[8, 0, 1, 16, 17, 64, 65, 256, 257, 5000]);
    let handle = ffi!(tn_object_alloc(class.id(), size));
    let data = tn_object_data(handle);
    let bytes = ffi!(std::slice::from_raw_parts_mut(data.cast::<u8>(), size));
    assert!(data.addr().is_multiple_of(16) && *bytes == *vec![0; size]);
    bytes.fill(0xA5);
    (handle, data)
}

/// The destructor of `class`.
pub fn destroy(class: Class, data: *mut c_void) {
    super::catch_up();
    let handle = {
        let mut model = model();
        let has_data = |thing: &&mut Thing| thing.class.is_some() && thing.data == data;
        let thing = model.things.iter_mut().rfind(has_data).unwrap();
        assert!(!tn_is_alive(thing.handle) && !thing.is_owned() && !thing.is_forgotten);
        assert_eq!(thing.destructors().nth(thing.destructors_run), Some(class), "{thing:?}");
        thing.destructors_run += 1;
        thing.is_in_destructor = true;
        thing.handle
    };
    assert!(model().held().all(|held| held != handle), "destroyed while held");
    super::reenter();
    model().thing(handle).unwrap().is_in_destructor = false;
}

/// For a thing that the library has promised to keep alive.
pub fn assert_kept(handle: tn_ref) {
    assert!(tn_is_alive(handle) || model().thing(handle).unwrap().is_forgotten, "died in use");
}

fn create() {
    make(if input::one_in(4) { input::choose(&KINDS) } else { Kind::Object });
}

fn create_badly() {
    let thing = pick_built_in();
    let built_in = calls::value(liveness(thing), || tn_object_class(thing)).unwrap_or(0);
    let class = input::choose(&[0, u32::MAX, built_in]);
    match input::below(4) {
        0 => calls::value(INVALID | WRONG_KIND, || ffi!(tn_object_wrap(class, null_mut()))),
        1 => calls::value(INVALID | WRONG_KIND, || ffi!(tn_object_alloc(class, 8))),
        2 => calls::value(NO_MEMORY, || ffi!(tn_object_alloc(Class::Root.id(), usize::MAX))),
        _ => calls::value(INVALID | WRONG_KIND, || {
            ffi!(tn_class_create(c"Heir".as_ptr(), class.max(1), None)).into()
        }),
    };
}

pub fn pick_built_in() -> tn_ref {
    let handle = pick(input::choose(&KINDS[1..]));
    if class_of(handle).is_some() { TN_NULL } else { handle }
}

fn note_retain(handle: tn_ref) -> tn_ref {
    model().thing(handle).map_or(TN_NULL, |thing| {
        thing.owned += 1;
        handle
    })
}

fn retain() {
    let handle = pick_any();
    let faults = liveness(handle).when(handle != TN_NULL);
    calls::predicted(faults, || note_retain(handle), || tn_retain(handle));
}

fn try_retain() {
    let handle = pick_badly();
    let predict = || if liveness(handle) == NONE { note_retain(handle) } else { TN_NULL };
    calls::predicted(NONE, predict, || tn_try_retain(handle));
}

fn release() {
    let handle = pick_any();
    if liveness(handle) != NONE {
        calls::status(liveness(handle).when(handle != TN_NULL), || tn_release(handle));
    } else if model().thing(handle).unwrap().is_owned() || input::one_in(4) {
        release_live(handle);
    }
}

fn release_live(handle: tn_ref) {
    let mut model = model();
    let thing = model.thing(handle).unwrap();
    if !thing.is_owned() && !thing.is_over_released && tn_retain_count(handle) == 1 {
        drop(model);
        calls::status(OVER_RELEASE, || tn_release(handle));
        return;
    }
    thing.give_up();
    let may_be_refused = thing.is_over_released;
    drop(model);
    let status = calls::tolerate(NONE, || tn_release(handle)).0;
    assert!(status == TN_OK || may_be_refused && status == TN_ERROR_OVER_RELEASE);
}

fn forget() {
    let handle = pick(Kind::Object);
    if model().thing(handle).is_none() {
        // A forged handle may look like one that has died.
        calls::tolerate(liveness(handle), || tn_object_forget(handle));
    } else if tn_is_alive(handle) {
        let note = || model().thing(handle).unwrap().is_forgotten = true;
        calls::change(faults(handle, Kind::Object), note, || tn_object_forget(handle));
    } else {
        calls::status(NONE, || tn_object_forget(handle));
    }
}

fn inspect() {
    let (handle, class) = (pick_any(), input::choose(&dispatch::CLASSES));
    let data = || model().thing(handle).unwrap().data;
    calls::predicted(faults(handle, Kind::Object), data, || tn_object_data(handle));
    let is_kind = || class_of(handle).is_some_and(|own| own.lineage().any(|each| each == class));
    let faults = liveness(handle).when(handle != TN_NULL);
    calls::predicted(faults, is_kind, || tn_object_is_kind_of(handle, class.id()));
    let found = calls::value(liveness(handle), || tn_object_class(handle));
    assert!(found.zip(class_of(handle)).is_none_or(|(found, class)| found == class.id()));
}

/// Nothing else may hold anything.
pub fn release_all() {
    let handles: Vec<tn_ref> = model().things.iter().map(|thing| thing.handle).collect();
    for handle in handles {
        (0..tn_retain_count(handle)).for_each(|_| release_live(handle));
    }
}

pub fn audit() {
    let model = model();
    let mut held: Vec<tn_ref> = model.held().collect();
    held.sort_unstable();
    let mut alive = 0;
    for thing @ &Thing { handle, .. } in &model.things {
        let count = tn_retain_count(handle) as usize;
        let holders =
            held.partition_point(|&each| each <= handle) - held.partition_point(|&e| e < handle);
        match (thing.is_forgotten, thing.is_over_released) {
            (true, _) => assert_eq!(count, 0),
            (false, true) => assert!(count > 0 || holders == 0, "died while held: {thing:?}"),
            (false, false) => assert_eq!(count, thing.owned as usize + holders, "{thing:?}"),
        }
        let is_destroyed = count == 0 && !thing.is_forgotten;
        let destructors = if is_destroyed { thing.destructors().count() } else { 0 };
        assert_eq!(thing.destructors_run, destructors, "{thing:?}");
        alive += usize::from(count > 0);
    }
    assert_eq!(tn_live_count(), alive);
}
