//! Reads bytes as a program of C API calls, runs it, and panics where the library and a model differ.
//!
//! Every callback may run further steps. So a step changes the model *before* it calls the library,
//! which promises to finish its own change before it calls out. Where the library works in stages
//! that no callback announces, `catch_up` asks how far it has got and checks that this is allowed.
//! Set `TENURE_FUZZ_TRACE` to see the steps.

/// Calls an export that takes pointers.
macro_rules! ffi {
    ($call:expr) => {{
        // SAFETY: the driver passes only null or valid pointers, and callbacks that accept their
        // contexts.
        unsafe { $call }
    }};
}

/// A table of steps with their names. Listing one twice makes it likelier.
macro_rules! steps {
    ($($step:path),* $(,)?) => { &[$((stringify!($step), $step as fn())),*] };
}

mod arrays;
mod calls;
mod diagnostics;
mod dictionaries;
mod dispatch;
mod duties;
mod input;
mod objects;
mod pools;
mod scheduler;
mod threads;
mod timers;
mod waits;
mod zombies;

use std::cell::{RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::LazyLock;

use tenure::ffi::*;

type Steps = &'static [(&'static str, fn())];

const PARTS: &[Steps] = &[
    objects::STEPS,
    pools::STEPS,
    dispatch::STEPS,
    arrays::STEPS,
    dictionaries::STEPS,
    timers::STEPS,
    scheduler::STEPS,
    diagnostics::STEPS,
    waits::STEPS,
    zombies::STEPS,
];
const MAX_DEPTH: usize = 6;

#[derive(Default)]
struct Model {
    things: Vec<objects::Thing>,
    duties: Vec<Rc<duties::Duty>>,
    pools: pools::Pools,
    methods: dispatch::Methods,
    arrays: BTreeMap<tn_ref, arrays::Array>,
    sorts: Vec<arrays::Sort>,
    dictionaries: BTreeMap<tn_ref, dictionaries::Dictionary>,
    queues: BTreeMap<tn_ref, timers::Queue>,
    schedulers: BTreeMap<tn_ref, scheduler::Scheduler>,
    marks: Vec<tn_ref>,
    holds: zombies::Holds,
    /// How many callbacks are running steps.
    depth: usize,
    /// Set while callbacks must only watch.
    forbids_reentry: bool,
}

impl Model {
    /// Each reference that a pool or a live container or queue has for certain.
    fn held(&self) -> impl Iterator<Item = tn_ref> {
        (self.pools.held())
            .chain(self.holds.iter().map(|hold| hold.0))
            .chain(living(&self.arrays).flat_map(|(_, array)| array.held()))
            .chain(living(&self.dictionaries).flat_map(|(_, dictionary)| dictionary.held()))
            .chain(living(&self.queues).flat_map(|(_, queue)| queue.held()))
    }
}

fn living<T>(parts: &BTreeMap<tn_ref, T>) -> impl Iterator<Item = (tn_ref, &T)> {
    parts.iter().map(|(&handle, part)| (handle, part)).filter(|&(handle, _)| tn_is_alive(handle))
}

/// The borrow must end before a call that may run a callback.
fn model() -> RefMut<'static, Model> {
    thread_local!(static MODEL: &'static RefCell<Model> = Box::leak(Box::default()));
    MODEL.with(|model| model.borrow_mut())
}

/// No other thread may use the library meanwhile.
pub fn run(bytes: &[u8]) {
    *model() = Model::default();
    input::load(bytes);
    calls::install_handler();
    dispatch::reset();
    diagnostics::describe_class();
    pools::begin();
    while !input::is_spent() {
        step();
        audit();
    }
    // Holders first, since they may form cycles.
    timers::end_all();
    zombies::end_all();
    arrays::clear_all();
    dictionaries::clear_all();
    pools::reset();
    objects::release_all();
    diagnostics::stop_tracking();
    audit();
    assert_eq!(tn_live_count(), 0, "things are alive at the end");
}

fn step() {
    static TRACES: LazyLock<bool> = LazyLock::new(|| std::env::var("TENURE_FUZZ_TRACE").is_ok());
    let index = input::below(PARTS.iter().map(|part| part.len()).sum());
    let (name, step) = PARTS.iter().copied().flatten().nth(index).unwrap();
    if *TRACES {
        eprintln!("{:1$}{name}", "", 2 * model().depth);
    }
    step();
}

/// Every callback starts with this.
fn catch_up() {
    calls::note_callback();
    pools::catch_up();
    arrays::catch_up();
    timers::catch_up();
}

/// Runs a few steps from inside a callback.
fn reenter() {
    let depth = model().depth;
    if depth == MAX_DEPTH || model().forbids_reentry {
        return;
    }
    model().depth += 1;
    (0..input::choose(&[0, 0, 0, 1, 1, 2, 3, 5])).for_each(|_| step());
    model().depth -= 1;
}

fn without_reentry<T>(call: impl FnOnce() -> T) -> T {
    let was_forbidden = std::mem::replace(&mut model().forbids_reentry, true);
    let result = call();
    model().forbids_reentry = was_forbidden;
    result
}

/// Between the outermost calls nothing is under way, so the model is exact.
fn audit() {
    objects::audit();
    duties::audit();
    pools::audit();
    arrays::audit();
    dictionaries::audit();
    timers::audit();
    scheduler::audit();
}
