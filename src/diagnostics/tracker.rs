//! Turns tracking on and off, and carries each event of a tracked object to the ledger.

use std::fmt::{self, Write};

use super::environment::read_environment;
use super::history::Story;
use super::holds;
use super::ledger::Ledger;
use super::selection::Selection;
use super::stacks::Stack;
use super::symbols::write_stack;
use super::zombies::quarantine;
use crate::error::{Result, Text};
use crate::object::observer::{self, Event, Observer};
use crate::object::{self, Class, Holder, Object, Ref, TypeName};
use crate::sync::{Mutex, lock_private};

/// `None` while tracking is off.
static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);

/// `work` must not call the host, or capture or resolve a stack.
pub fn with_ledger<R>(work: impl FnOnce(&mut Ledger) -> Option<R>) -> Option<R> {
    lock_private(&LEDGER).as_mut().and_then(work)
}

pub fn story(handle: Ref) -> Option<Story> {
    with_ledger(|ledger| ledger.story(handle))
}

/// Overrides the environment. May free the host's memory: hold no lock and no borrow.
pub fn track(classes: &[u8]) -> Result<()> {
    read_environment();
    let was_tracking = object::is_tracking();
    select(classes)?;
    if was_tracking && !object::is_tracking() {
        quarantine::empty();
    }
    Ok(())
}

pub(super) fn select(classes: &[u8]) -> Result<()> {
    let selection = Selection::parse(classes)?;
    let mut ledger = lock_private(&LEDGER);
    quarantine::set_tracking(selection.is_some());
    holds::set_tracking(selection.is_some());
    match (selection, &mut *ledger) {
        (None, None) => return Ok(()),
        (None, ledger) => *ledger = None,
        (Some(selection), Some(ledger)) => ledger.selection = selection,
        (Some(selection), ledger) => *ledger = Some(Ledger::new(selection)),
    }
    observer::install(&TRACKER, ledger.is_some());
    for handle in object::live_handles() {
        let Some(class) = object::class_of(handle) else { continue };
        let wanted = ledger.as_mut().is_some_and(|ledger| ledger.wants(class));
        observer::set_tracked(handle, wanted);
        if !wanted && let Some(ledger) = &mut *ledger {
            ledger.discard(handle);
        }
    }
    Ok(())
}

struct Tracker;

static TRACKER: &dyn Observer = &Tracker;

impl Observer for Tracker {
    fn wants(&self, class: &Class) -> bool {
        Ledger::wants_under_any_list(class)
            || with_ledger(|ledger| Some(ledger.wants(class))) == Some(true)
    }

    unsafe fn observe(&self, handle: Ref, event: Event, count: u32, whole: Option<Object>) {
        // The library's own calls always balance.
        const CALL: Option<Holder> = Some(Holder::Call);
        if count > 0 && matches!(event, Event::Retained(CALL) | Event::Released(CALL)) {
            return;
        }
        // SAFETY: the caller's promise.
        let named = whole.map(|object| (object.class, unsafe { TypeName::of(object) }));
        let admit = |ledger: &mut Ledger| Some(ledger.admit(handle, named, count == 0));
        if event != Event::Created && with_ledger(admit) != Some(true) {
            return;
        }
        let stack = Stack::capture();
        match &mut *lock_private(&LEDGER) {
            Some(ledger) if event == Event::Created => ledger.add_creation(handle, &stack),
            Some(ledger) => ledger.add(handle, event, count, &stack),
            None => {}
        }
    }

    fn last_name(&self, handle: Ref) -> Option<TypeName> {
        with_ledger(|ledger| ledger.name(handle))
    }

    fn explain(&self, handle: Ref, out: &mut Text) -> fmt::Result {
        let Some(story) = story(handle) else { return Ok(()) };
        story.write(out)?;
        out.write_str("\n  this error at")?;
        write_stack(out, &Stack::capture())
    }
}
