//! The library's own counted things, each of which belongs to one thread at a time.

use std::cell::{Cell, RefCell, RefMut};
use std::ffi::c_void;
use std::ptr::NonNull;

use super::owner::Owner;
use super::threads;
use crate::error::{Error, Result, Status};
use crate::fallible::try_box;
use crate::host::HostFn;
use crate::object::{self, Holder, Kind, Object, Ref};
use crate::slots::table;
use crate::sys::thread;

/// The state of an array, a queue and so on. It moves between threads with its ownership.
///
/// # Safety
/// No two implementations may name the same kind.
pub unsafe trait ThreadBound: Sized + 'static {
    const KIND: Kind;

    /// The part that other threads may use.
    type Shared: Sync;

    /// Releases and cleans up what it has, after the last release. The handle is already stale.
    fn finish(&mut self, shared: &Self::Shared);

    /// Lists each reference that it holds, for the ownership graph.
    fn for_each_held(&self, visit: &mut dyn FnMut(Ref));
}

#[repr(C)]
struct Boxed<T: ThreadBound> {
    header: Header,
    state: RefCell<T>,
    shared: T::Shared,
}

#[repr(C)]
struct Header {
    /// First, as every built-in class requires.
    destroy: HostFn,
    list_held: unsafe fn(*mut c_void, &mut dyn FnMut(Ref)) -> bool,
    owner: Owner,
    /// The `CallGuard`s that exist. Only the owner touches it.
    running_calls: Cell<u32>,
}

impl Header {
    /// Confirms the calling thread as the owner, or makes it so if there is none.
    #[cold]
    fn claim(&self, handle: Ref) -> Result<()> {
        if self.owner.claim(threads::current()?, thread::pointer()) {
            return Ok(());
        }
        let text = "belongs to another thread; expected a call from its owner, \
                    or tn_disown there first";
        Err(Error::new(Status::WrongThread, text).about(handle))
    }
}

pub fn create<T: ThreadBound>(state: T, shared: T::Shared) -> Result<Ref> {
    let header = Header {
        destroy: destroy::<T>,
        list_held: list_held::<T>,
        owner: Owner::new(threads::current()?, thread::pointer()),
        running_calls: Cell::new(0),
    };
    let boxed = Box::into_raw(try_box(Boxed { header, state: RefCell::new(state), shared })?);
    // SAFETY: the box starts with its destructor.
    let handle = unsafe { object::wrap(T::KIND.class(), boxed.cast(), object::is_observing()) };
    // SAFETY: after a failure nothing else has the box.
    handle.inspect_err(|_| drop(unsafe { Box::from_raw(boxed) }))
}

#[inline(always)]
fn find<T: ThreadBound>(handle: Ref) -> Option<NonNull<Boxed<T>>> {
    let slot = table::slot(handle)?;
    // A dead slot's stamp has no class, so it never matches one that does.
    if handle.class_hint() != Some(T::KIND as u32) || !slot.has_stamp(handle) {
        return None;
    }
    // SAFETY: only `create` makes objects of a built-in class, from a box.
    Some(unsafe { NonNull::new_unchecked(slot.data().cast()) })
}

#[cold]
fn not_found(handle: Ref, kind: Kind) -> Error {
    if table::live_slot(handle).is_none() {
        return object::stale(handle);
    }
    let error = Error::new(Status::WrongKind, "is of the wrong kind; expected a {name}");
    error.naming(kind.class().name.to_bytes()).about(handle)
}

/// The box, if the calling thread is known to own it.
#[inline(always)]
fn find_mine<T: ThreadBound>(handle: Ref) -> Option<NonNull<Boxed<T>>> {
    let boxed = find::<T>(handle)?;
    // SAFETY: the handle is alive, and no other thread may end it during a call.
    unsafe { boxed.as_ref() }.header.owner.is_known_to_be(thread::pointer()).then_some(boxed)
}

#[inline(always)]
fn find_or_claim<T: ThreadBound>(handle: Ref) -> Result<NonNull<Boxed<T>>> {
    #[cold]
    fn claim<T: ThreadBound>(handle: Ref) -> Result<NonNull<Boxed<T>>> {
        let boxed = find::<T>(handle).ok_or_else(|| not_found(handle, T::KIND))?;
        // SAFETY: as in `find_mine`.
        unsafe { boxed.as_ref() }.header.claim(handle)?;
        Ok(boxed)
    }
    find_mine(handle).map_or_else(|| claim(handle), Ok)
}

/// Runs `work` on the state, on its owner's thread. `work` must not call the host or release
/// anything: it returns what is to be released, and the caller does that afterwards.
#[inline(always)]
pub fn with<T: ThreadBound, R>(handle: Ref, work: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
    // SAFETY: this thread owns the live box, and `destroy` never frees a borrowed one.
    work(&mut unsafe { find_or_claim::<T>(handle)?.as_ref() }.state.borrow_mut())
}

/// Like `with`, for a fast path: where `with` has anything to check or report, this gives `None`.
#[inline(always)]
pub fn try_with_fast<T: ThreadBound, R>(
    handle: Ref,
    work: impl FnOnce(&mut T, &T::Shared) -> Option<R>,
) -> Option<R> {
    // SAFETY: as in `with`.
    let boxed = unsafe { find_mine::<T>(handle)?.as_ref() };
    work(&mut *boxed.state.try_borrow_mut().ok()?, &boxed.shared)
}

/// Runs `work` on the shared part, on any thread, even while another makes the last release.
/// The thing may be destroyed here on return: hold no lock and no borrow.
pub fn with_shared<T: ThreadBound, R>(
    handle: Ref,
    work: impl FnOnce(&T::Shared) -> Result<R>,
) -> Result<R> {
    object::hold(handle, Holder::Call)?;
    let outcome = find::<T>(handle).ok_or_else(|| not_found(handle, T::KIND)).and_then(|boxed| {
        // SAFETY: it is held, and only the `Sync` part is touched.
        work(unsafe { &(*boxed.as_ptr()).shared })
    });
    object::release_held_by_call(handle);
    outcome
}

/// Keeps a thing alive and with its owner during a call that runs the host's callbacks.
/// Dropping it may destroy the thing.
pub struct CallGuard<T: ThreadBound> {
    boxed: NonNull<Boxed<T>>,
    handle: Ref,
}

impl<T: ThreadBound> CallGuard<T> {
    #[inline(always)]
    pub fn new(handle: Ref) -> Result<Self> {
        let boxed = find_or_claim(handle)?;
        object::hold(handle, Holder::Call)?;
        let guard = Self { boxed, handle };
        guard.boxed().header.running_calls.update(|calls| calls + 1);
        Ok(guard)
    }

    pub fn handle(&self) -> Ref {
        self.handle
    }

    /// The borrow must end before the host is called.
    #[inline(always)]
    pub fn state(&self) -> RefMut<'_, T> {
        self.boxed().state.borrow_mut()
    }

    pub fn shared(&self) -> &T::Shared {
        &self.boxed().shared
    }

    #[inline(always)]
    fn boxed(&self) -> &Boxed<T> {
        // SAFETY: a held thing cannot be destroyed or disowned, and `CallGuard` stays on its thread.
        unsafe { self.boxed.as_ref() }
    }
}

impl<T: ThreadBound> Drop for CallGuard<T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.boxed().header.running_calls.update(|calls| calls - 1);
        object::release_held_by_call(self.handle);
    }
}

/// Runs `work` on the header of a built-in of any kind.
fn with_header<R>(handle: Ref, work: impl FnOnce(&Header) -> Result<R>) -> Result<R> {
    let object = object::look_up(handle)?;
    if !object.class.is_built_in() {
        let text = "has no owner; expected a container, a queue or a scheduler";
        return Err(Error::new(Status::WrongKind, text).about(handle));
    }
    // SAFETY: a live built-in's data starts with its header.
    work(unsafe { &*object.data.cast::<Header>() })
}

/// Whether the calling thread is the owner, which it becomes if there is none.
pub fn try_claim(handle: Ref) -> Result<bool> {
    with_header(handle, |Header { owner, .. }| {
        let pointer = thread::pointer();
        Ok(owner.is_known_to_be(pointer) || owner.claim(threads::current()?, pointer))
    })
}

pub fn disown(handle: Ref) -> Result<()> {
    with_header(handle, |header| {
        header.claim(handle)?;
        if header.running_calls.get() > 0 {
            let text = "is running a pass or an advance; expected it to be idle";
            return Err(Error::new(Status::Busy, text).about(handle));
        }
        header.owner.give_up();
        Ok(())
    })
}

/// Lists what a built-in holds, taking no ownership. False if a running thread other than this
/// one owns it, so that it cannot be read. `visit` must not call the library.
///
/// # Safety
/// `object` must be of a built-in class and stay alive meanwhile.
pub unsafe fn for_each_held(object: Object, visit: &mut dyn FnMut(Ref)) -> bool {
    // SAFETY: a built-in's data starts with its header.
    let header = unsafe { &*object.data.cast::<Header>() };
    // SAFETY: it is this thread's or nobody's, and nobody can claim it meanwhile.
    let list = || unsafe { (header.list_held)(object.data, visit) };
    header.owner.if_undisturbed(threads::current_if_registered(), list) == Some(true)
}

/// # Safety
/// `data` must be a live `Boxed<T>` that no other thread can use.
unsafe fn list_held<T: ThreadBound>(data: *mut c_void, visit: &mut dyn FnMut(Ref)) -> bool {
    // SAFETY: the caller's promise.
    let state = unsafe { &(*data.cast::<Boxed<T>>()).state };
    state.try_borrow().map(|state| state.for_each_held(visit)).is_ok()
}

/// # Safety
/// `data` must be the `Boxed<T>` of an object that has just died.
unsafe extern "C" fn destroy<T: ThreadBound>(data: *mut c_void) {
    let finish = || {
        let boxed = data.cast::<Boxed<T>>();
        // SAFETY: the caller's promise.
        assert!(unsafe { &(*boxed).state }.try_borrow_mut().is_ok(), "destroyed while borrowed");
        // SAFETY: the handle is stale and nothing borrows the box.
        let Boxed { state, shared, .. } = &mut *unsafe { Box::from_raw(boxed) };
        // Left in its box, because destructions nest and each copy would take stack.
        state.get_mut().finish(shared);
    };
    if std::panic::catch_unwind(finish).is_err() {
        object::report(Error::new(Status::Internal, "a bug in tenure interrupted a clean-up"));
    }
}
