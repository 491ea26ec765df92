//! Selectors and their methods.
//!
//! Each selector has a flat row, indexed by class, with inheritance already resolved. A pass takes
//! the row once and then pays one indexed load for each element's own override.
//!
//! # Ground rules
//!
//! - Readers take no lock, so rows and methods are never freed. Writers share one lock.
//! - A method may be replaced at any time, but is never taken away.
//! - A send does not use `host::call_out`. A caller that goes on to report something does.

mod interned;

use std::ffi::{CStr, c_void};

use self::interned::{Interned, Keyed};
use crate::directory::{Directory, Published, zeroed_slice};
use crate::error::{Error, Result, Status};
use crate::fallible::{try_box, try_collect, try_copy};
use crate::host::{Context, HostFn};
use crate::object::{self, Class, ClassId, Ref};
use crate::sync::{Mutex, lock_private};

pub type MethodFn = unsafe extern "C" fn(*mut c_void, u64, *mut c_void, *mut c_void) -> i64;

type Selectors = Directory<Published<Selector>, { 1 << 10 }, { 1 << 10 }>;

static SELECTORS: Selectors = Directory::new();
static DEFINITIONS: Mutex<Definitions> = Mutex::new(Definitions {
    selectors: Interned::new(),
    methods: Interned::new(),
    classes: Vec::new(),
    outgrown: Vec::new(),
});

/// What only writers need.
struct Definitions {
    selectors: Interned<Selector>,
    /// Shared between equal definitions, so that swapping methods back and forth costs no memory.
    methods: Interned<Method>,
    /// Indexed by class.
    classes: Vec<Relatives>,
    /// Kept so that leak checkers see them as reachable.
    outgrown: Vec<&'static Row>,
}

#[derive(Default)]
struct Relatives {
    children: Vec<ClassId>,
    /// Those that the class defines itself, by id.
    own_selectors: Vec<&'static Selector>,
}

impl Relatives {
    fn find_own(&self, selector: &Selector) -> Result<usize, usize> {
        self.own_selectors.binary_search_by_key(&selector.id, |own| own.id)
    }
}

pub struct Method {
    pub function: MethodFn,
    pub context: Context,
}

impl Keyed for Method {
    type Key<'a> = (usize, Context);

    fn key<'a>(&self) -> Self::Key<'a> {
        (self.function as usize, self.context)
    }
}

impl Method {
    /// # Safety
    /// `data` must be that of the live object `handle`, whose class has this method, and
    /// `argument` what the host gave for it. Hold no lock and no borrow.
    #[inline(always)]
    pub unsafe fn call(&self, handle: Ref, data: *mut c_void, argument: Context) -> i64 {
        // SAFETY: the caller's promise.
        unsafe { (self.function)(self.context.0, handle.0, data, argument.0) }
    }
}

/// One selector's method for each class. A row that has been outgrown is emptied.
#[derive(Clone, Copy)]
pub struct Row(&'static [Published<Method>]);

impl Row {
    /// An answer is always current. `None` is not final: ask `Selector::method`.
    #[inline(always)]
    pub fn get(self, class: ClassId) -> Option<&'static Method> {
        self.0.get(class.0 as usize)?.get()
    }

    /// Like `get`, if `other` has a method too. In a loop, one bounds check serves for both.
    #[inline(always)]
    pub fn get_if_also_in(self, other: Self, class: ClassId) -> Option<&'static Method> {
        let length = self.0.len().min(other.0.len());
        Self(&other.0[..length]).get(class).and_then(|_| Self(&self.0[..length]).get(class))
    }
}

pub struct Selector {
    pub id: u32,
    pub name: &'static CStr,
    row: Published<Row>,
}

impl Keyed for Selector {
    type Key<'a> = &'a CStr;

    fn key<'a>(&self) -> Self::Key<'a> {
        self.name
    }
}

impl Selector {
    pub fn named(name: &CStr) -> Result<&'static Self> {
        let selectors = &mut lock_private(&DEFINITIONS).selectors;
        if let Some(selector) = selectors.get(name) {
            return Ok(selector);
        }
        let id = selectors.count() as u32 + 1;
        if id as usize == Selectors::CAPACITY {
            let text = "there are already {} selectors, which is the limit";
            return Err(Error::new(Status::Limit, text).value(selectors.count() as u64));
        }
        let place = SELECTORS.get_or_make(id)?;
        let selector = selectors.add(|| {
            let name = try_copy(name.to_bytes_with_nul())?;
            let selector = Box::leak(try_box(Self { id, name: c"", row: Published::empty() })?);
            selector.name = CStr::from_bytes_until_nul(Box::leak(name)).unwrap_or_default();
            Ok(selector)
        })?;
        place.set(Some(selector));
        Ok(selector)
    }

    /// For an id that came from the host.
    #[inline(always)]
    pub fn checked(id: u32) -> Result<&'static Self> {
        let text = "{} is not a selector; expected a result of tn_selector_named";
        let selector = SELECTORS.get(id).and_then(Published::get);
        selector.ok_or_else(|| Error::invalid(text).value(id.into()))
    }

    #[inline(always)]
    pub fn row(&self) -> Row {
        self.row.get().copied().unwrap_or(Row(&[]))
    }

    /// The method as of now, inherited or not.
    #[inline]
    pub fn method(&self, class: ClassId) -> Option<&'static Method> {
        loop {
            let row = self.row();
            let method = row.get(class);
            if method.is_some() || std::ptr::eq(row.0, self.row().0) || self.row().0.is_empty() {
                return method;
            }
        }
    }

    #[cold]
    pub fn not_understood_by(&self, handle: Ref) -> Error {
        let error = Error::new(Status::NoMethod, "has no method '{name}'");
        error.naming(self.name.to_bytes()).about(handle)
    }

    /// # Safety
    /// `argument` must be what the selector's methods expect. Hold no lock and no borrow.
    #[inline]
    pub unsafe fn send(&self, handle: Ref, argument: Context) -> Result<i64> {
        let object = object::look_up(handle)?;
        let method = self.method(object.class).ok_or_else(|| self.not_understood_by(handle))?;
        // SAFETY: the object is alive and its class has the method.
        Ok(unsafe { method.call(handle, object.data, argument) })
    }

    /// Calls the method that `class` would have without an override of its own.
    ///
    /// # Safety
    /// As for `send`.
    pub unsafe fn send_super(&self, handle: Ref, class: &Class, argument: Context) -> Result<i64> {
        let object = object::look_up(handle)?;
        let error = |status, text| Error::new(status, text).about(handle);
        if !object.class.class().is_kind_of(class.id) {
            let text = "is not of the class that was given; expected a kind of {name}";
            return Err(error(Status::WrongKind, text).naming(class.name.to_bytes()));
        }
        let Some(method) = class.parent.and_then(|parent| self.method(parent.id)) else {
            let text = "has no method '{name}' above the class that sent it";
            return Err(error(Status::NoMethod, text).naming(self.name.to_bytes()));
        };
        // SAFETY: the object is alive and is a kind of the class that has the method.
        Ok(unsafe { method.call(handle, object.data, argument) })
    }

    /// # Safety
    /// The method must accept any object of `class` or below it, for as long as the process lives.
    pub unsafe fn define(&'static self, class: &Class, method: Method) -> Result<()> {
        let definitions = &mut *lock_private(&DEFINITIONS);
        let heirs = definitions.heirs(class.id, self)?;
        let row = definitions.widen(self, heirs.iter().copied().max().unwrap_or(class.id))?;
        let method = definitions.intern(method)?;
        let relatives = &mut definitions.classes[class.id.0 as usize];
        relatives.own_selectors.try_reserve(1)?;

        if let Err(place) = relatives.find_own(self) {
            relatives.own_selectors.insert(place, self);
        }
        heirs.iter().for_each(|heir| row.0[heir.0 as usize].set(Some(method)));
        Ok(())
    }
}

/// Makes a class that inherits its parent's methods.
pub fn create_class(name: &CStr, parent: ClassId, destructor: Option<HostFn>) -> Result<ClassId> {
    Class::create(name, parent, destructor, add_class)
}

/// Gives a class that is about to be published its parent's methods.
fn add_class(class: ClassId, parent: Option<&Class>) -> Result<()> {
    let definitions = &mut *lock_private(&DEFINITIONS);
    let count = class.0 as usize + 1;
    definitions.classes.try_reserve(count - definitions.classes.len())?;
    definitions.classes.resize_with(count, Relatives::default);
    let Some(parent) = parent else { return Ok(()) };

    let mut inherited = Vec::new();
    for ancestor in parent.lineage() {
        let selectors = &definitions.classes[ancestor.id.0 as usize].own_selectors;
        inherited.try_reserve(selectors.len())?;
        inherited.extend_from_slice(selectors);
    }
    inherited.iter().try_for_each(|selector| definitions.widen(selector, class).map(drop))?;
    let children = &mut definitions.classes[parent.id.0 as usize].children;
    children.try_reserve(1)?;

    children.push(class);
    for row in inherited.iter().map(|selector| selector.row()) {
        row.0[class.0 as usize].set(row.get(parent.id));
    }
    Ok(())
}

impl Definitions {
    /// `class`, and the classes below it that get `selector` from it.
    fn heirs(&self, class: ClassId, selector: &Selector) -> Result<Vec<ClassId>> {
        let mut heirs = try_collect([class].into_iter())?;
        let mut next = 0;
        while let Some(heir) = heirs.get(next) {
            let children = &self.classes[heir.0 as usize].children;
            heirs.try_reserve(children.len())?;
            let inherits = |id: &&ClassId| self.classes[id.0 as usize].find_own(selector).is_err();
            heirs.extend(children.iter().filter(inherits));
            next += 1;
        }
        Ok(heirs)
    }

    /// The selector's row, made long enough for `class`.
    fn widen(&mut self, selector: &Selector, class: ClassId) -> Result<Row> {
        let old = selector.row();
        if (class.0 as usize) < old.0.len() {
            return Ok(old);
        }
        let length = (class.0 as usize + 1).next_power_of_two();
        let places = zeroed_slice(length)?;
        self.outgrown.try_reserve(1)?;
        let row = Box::leak(try_box(Row(&[]))?);
        row.0 = Box::leak(places);
        // Most of a long row is empty, and takes no memory unless it is written.
        let filled = || old.0.iter().zip(row.0).filter(|(old, _)| old.get().is_some());
        filled().for_each(|(old, new)| new.set(old.get()));
        self.outgrown.extend(selector.row.get());
        selector.row.set(Some(row));
        filled().for_each(|(old, _)| old.set(None));
        Ok(*row)
    }

    fn intern(&mut self, method: Method) -> Result<&'static Method> {
        let known = self.methods.get(method.key());
        known.map_or_else(|| self.methods.add(|| Ok(Box::leak(try_box(method)?))), Ok)
    }
}
