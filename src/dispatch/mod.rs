//! Selectors and their methods.
//!
//! Each selector has a table of the classes that define a method for it. A class that inherits one
//! joins the table when it first uses it, so memory follows what is defined and used. A pass takes
//! the table's row once and then pays one look-up for each element's own override.
//!
//! # Ground rules
//!
//! - Readers need no lock, so tables and methods are never freed. Writers share one lock.
//! - A reader that has found an inherited method copies it into the table only if that lock is free
//!   and there is memory. So a send never waits and never fails for either.
//! - A method may be replaced at any time, but is never taken away.
//! - A send does not use `host::call_out`. A caller that goes on to report something does.

mod interned;
mod method;
mod table;

use std::ffi::CStr;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use self::interned::{Interned, Keyed};
pub use self::method::Method;
pub use self::table::Row;
use self::table::{Origin, Table};
use crate::directory::{Directory, Published};
use crate::error::{Error, Result, Status};
use crate::fallible::{try_box, try_collect, try_copy};
use crate::host::{Context, HostFn};
use crate::object::{self, Class, ClassId, Ref};
use crate::sync::{Mutex, lock_private};
use crate::sys::sanitizers::Unchecked;

type Selectors = Directory<Published<Selector>, { 1 << 10 }, { 1 << 10 }>;

static SELECTORS: Selectors = Directory::new();
static DEFINITIONS: Mutex<Definitions> = Mutex::new(Definitions {
    selectors: Interned::new(),
    methods: Interned::new(),
    children: Vec::new(),
});

/// What only writers need.
struct Definitions {
    selectors: Interned<Selector>,
    /// Shared between equal definitions, so that swapping methods back and forth costs no memory.
    methods: Interned<Method>,
    /// Indexed by class.
    children: Vec<Vec<ClassId>>,
}

pub struct Selector {
    pub id: u32,
    pub name: &'static CStr,
    table: Published<Table>,
    /// Counts the changes that can mislead a walk up the classes: a definition, or a new table.
    version: AtomicUsize,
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
            let (table, version) = (Published::empty(), AtomicUsize::new(0));
            let selector = Box::leak(try_box(Self { id, name: c"", table, version })?);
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
        self.table().row
    }

    #[inline(always)]
    fn table(&self) -> &'static Table {
        self.table.get().unwrap_or(&table::EMPTY)
    }

    /// The method as of now, inherited or not.
    #[inline]
    pub fn method(&self, class: ClassId) -> Option<&'static Method> {
        self.row().get(class).or_else(|| self.inherit(class))
    }

    #[cold]
    fn inherit(&self, class: ClassId) -> Option<&'static Method> {
        let method = self.nearest_method(class)?;
        // As `lock_private` does.
        let _unchecked = Unchecked::begin();
        if let Ok(_writing) = DEFINITIONS.try_lock()
            && !self.row().has(class)
            && let Ok(table) = self.table_with_room_for(class)
        {
            // Looked up again, since a definition may have come before the lock was taken.
            table.put(class, self.nearest_method(class)?, Origin::Inherited);
        }
        Some(method)
    }

    fn nearest_method(&self, class: ClassId) -> Option<&'static Method> {
        loop {
            let (version, row) = (self.version.load(Acquire), self.row());
            let method = class.get()?.lineage().find_map(|ancestor| row.get(ancestor.id));
            if self.version.load(Acquire) == version {
                return method;
            }
        }
    }

    /// The caller has the writers' lock.
    fn table_with_room_for(&self, class: ClassId) -> Result<&'static Table> {
        let old = self.table();
        if old.has_room_for(class) {
            return Ok(old);
        }
        let larger = old.doubled()?;
        self.table.set(Some(larger));
        self.version.fetch_add(1, Release);
        old.retire();
        Ok(larger)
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
        let heirs = definitions.heirs(class.id, self.table())?;
        let method = definitions.intern(method)?;
        let table = self.table_with_room_for(class.id)?;

        table.put(class.id, method, Origin::Own);
        for heir in heirs.into_iter().skip(1).filter(|&heir| table.row.has(heir)) {
            table.put(heir, method, Origin::Inherited);
        }
        self.version.fetch_add(1, Release);
        Ok(())
    }
}

/// Makes a class that inherits its parent's methods.
pub fn create_class(name: &CStr, parent: ClassId, destructor: Option<HostFn>) -> Result<ClassId> {
    Class::create(name, parent, destructor, add_class)
}

/// Lists a class that is about to be published among its parent's children.
fn add_class(class: ClassId, parent: Option<&Class>) -> Result<()> {
    let children = &mut lock_private(&DEFINITIONS).children;
    let count = class.0 as usize + 1;
    children.try_reserve(count - children.len())?;
    children.resize_with(count, Vec::new);
    if let Some(parent) = parent {
        let siblings = &mut children[parent.id.0 as usize];
        siblings.try_reserve(1)?;
        siblings.push(class);
    }
    Ok(())
}

impl Definitions {
    /// `class`, and then the classes below it that may have a copy of its method in `table`.
    fn heirs(&self, class: ClassId, table: &Table) -> Result<Vec<ClassId>> {
        let mut heirs = try_collect([class].into_iter())?;
        let mut next = 0;
        while table.has_inherited()
            && let Some(heir) = heirs.get(next)
        {
            let children = &self.children[heir.0 as usize];
            heirs.try_reserve(children.len())?;
            heirs.extend(children.iter().filter(|&&id| table.origin(id) != Some(Origin::Own)));
            next += 1;
        }
        Ok(heirs)
    }

    fn intern(&mut self, method: Method) -> Result<&'static Method> {
        let known = self.methods.get(method.key());
        known.map_or_else(|| self.methods.add(|| Ok(Box::leak(try_box(method)?))), Ok)
    }
}
