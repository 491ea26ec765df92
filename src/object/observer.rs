//! The hook through which diagnostics follow objects.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use once_cell::race::OnceRef;

use super::checkers;
use super::class::Class;
use super::lookup::{Object, class_of, object_in};
use super::type_name::TypeName;
use crate::error::Text;
use crate::slots::{Ref, table};
use crate::sys::sanitizers;

static OBSERVER: OnceRef<'static, &'static dyn Observer> = OnceRef::new();
static OBITUARIES: OnceRef<'static, &'static dyn Obituaries> = OnceRef::new();
static ACTIVE: AtomicBool = AtomicBool::new(false);

/// Who has a reference that the host must not release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Pool,
    Container,
    Timer,
    /// A function of the library, while it calls the host.
    Call,
}

/// A holder of `None` is the host itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    Created,
    Retained(Option<Holder>),
    /// With a count of 0 the handle is already stale, and the destructors are still to run.
    Released(Option<Holder>),
    Autoreleased,
    Forgotten,
}

/// Its methods run on any thread, under a container's borrow too: they must not call the library.
pub trait Observer: Sync {
    /// Whether a new object of this class is to be tracked.
    fn wants(&self, class: &Class) -> bool;

    /// `count` is the count after the event.
    ///
    /// # Safety
    /// `whole` is given only if its namer may be asked for the length of the call.
    unsafe fn observe(&self, handle: Ref, event: Event, count: u32, whole: Option<Object>);

    /// What the object was called at its latest event.
    fn last_name(&self, handle: Ref) -> Option<TypeName>;

    /// Adds lines to the report of an error about `handle`.
    fn explain(&self, handle: Ref, out: &mut Text) -> fmt::Result;
}

/// What is known of recently dead objects, whether or not they were tracked.
pub trait Obituaries: Sync {
    fn name(&self, handle: Ref) -> Option<TypeName>;

    /// Hears of each error about a dead object, before the host does.
    fn note_error(&self, handle: Ref);

    /// Adds lines to the report of that error.
    fn explain(&self, handle: Ref, out: &mut Text) -> fmt::Result;
}

/// The first stays for good.
#[inline]
pub fn install_obituaries(obituaries: &'static &'static dyn Obituaries) {
    OBITUARIES.get_or_init(|| obituaries);
}

fn obituaries_if_dead(handle: Ref) -> Option<&'static dyn Obituaries> {
    OBITUARIES.get().copied().filter(|_| table::has_died(handle))
}

/// The first observer stays for good. It is offered new objects only while it is `active`.
pub fn install(observer: &'static &'static dyn Observer, active: bool) {
    OBSERVER.get_or_init(|| observer);
    ACTIVE.store(active, Relaxed);
}

/// Starts or stops the events of one live object.
pub fn set_tracked(handle: Ref, tracked: bool) {
    if let Some(slot) = table::slot(handle) {
        slot.set_tracked(handle, tracked || sanitizers::is_present());
    }
}

/// Whether new objects are to be offered to the observer.
#[inline(always)]
pub fn is_tracking() -> bool {
    ACTIVE.load(Relaxed)
}

/// Whether the events of a new object may be wanted, by the observer or by a sanitizer.
#[inline(always)]
pub fn is_observing() -> bool {
    is_tracking() | sanitizers::is_present()
}

pub(super) fn wants(class: &Class) -> bool {
    sanitizers::is_present() || observer_wants(class)
}

fn observer_wants(class: &Class) -> bool {
    is_tracking() && OBSERVER.get().is_some_and(|observer| observer.wants(class))
}

#[cold]
#[inline(never)]
pub(super) fn tell(handle: Ref, event: Event, count: u32) {
    if sanitizers::is_present() {
        checkers::note_change(handle, count);
        // The slot of an object that has just died is still this thread's.
        let class = match count {
            0 => table::slot(handle).map(|slot| object_in(slot).class.class()),
            _ => class_of(handle),
        };
        if !class.is_some_and(observer_wants) {
            return;
        }
    }
    let Some(observer) = OBSERVER.get() else { return };
    // A namer needs the whole object. At its creation or a forget, the host is in the middle of a
    // constructor or a destructor. After any release but the last, another thread may destroy it.
    let is_whole = match event {
        Event::Created | Event::Forgotten => false,
        Event::Retained(_) | Event::Autoreleased => true,
        Event::Released(_) => count == 0,
    };
    let whole = table::slot(handle).filter(|_| is_whole).map(object_in);
    // SAFETY: in the cases chosen above, this thread has a reference or is about to destroy it.
    unsafe { observer.observe(handle, event, count, whole) };
}

pub(super) fn last_name(handle: Ref) -> Option<TypeName> {
    let tracked = OBSERVER.get().and_then(|observer| observer.last_name(handle));
    tracked.or_else(|| obituaries_if_dead(handle)?.name(handle))
}

/// `line` and what there is to add, if memory allows.
pub(super) fn explain(handle: Ref, line: &str) -> Option<Text> {
    let (observer, obituaries) = (OBSERVER.get(), obituaries_if_dead(handle));
    obituaries.inspect(|obituaries| obituaries.note_error(handle));
    if observer.is_none() && obituaries.is_none() {
        return None;
    }
    let mut text = Text::of(line).ok()?;
    observer.map_or(Ok(()), |observer| observer.explain(handle, &mut text)).ok()?;
    obituaries
        .map_or(Ok(()), |obituaries| obituaries.explain(handle, &mut text))
        .ok()
        .map(|()| text)
}
