//! Classes: a name, a parent, a destructor and the hooks that reports use.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::Ordering::Relaxed;

use crate::directory::{Directory, Published};
use crate::error::{Error, Result, Status};
use crate::fallible::{try_box, try_copy};
use crate::host::{Function, Hook, HostFn};
use crate::sync::{AtomicBool, Mutex, lock_private};

pub type Namer = unsafe extern "C" fn(data: *mut c_void) -> *const c_char;
pub type Visitor = unsafe extern "C" fn(context: *mut c_void, element: u64) -> bool;
pub type Lister = unsafe extern "C" fn(data: *mut c_void, visit: Option<Visitor>, *mut c_void);

// SAFETY: it is a function pointer.
unsafe impl Function for Namer {}
// SAFETY: as above.
unsafe impl Function for Lister {}

type Classes = Directory<Published<Class>, { 1 << 10 }, { 1 << 10 }>;

/// The ids below this are kept for the library's own kinds.
const FIRST_HOST_CLASS: u32 = 16;

static CLASSES: Classes = Directory::new();
static NEXT_ID: Mutex<u32> = Mutex::new(FIRST_HOST_CLASS);
static BUILT_IN: [Class; 6] = [
    Class::built_in(Kind::Array, c"tn_array"),
    Class::built_in(Kind::Dictionary, c"tn_dictionary"),
    Class::built_in(Kind::Timers, c"tn_timers"),
    Class::built_in(Kind::Scheduler, c"tn_scheduler"),
    Class::built_in(Kind::Mark, c"tn_mark"),
    Class::built_in(Kind::Domain, c"tn_domain"),
];

/// The counted things that the library itself implements. The data of each starts with its
/// destructor, so this part needs to know nothing else about them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Array = 1,
    Dictionary,
    Timers,
    Scheduler,
    Mark,
    Domain,
}

impl Kind {
    pub fn class(self) -> &'static Class {
        &BUILT_IN[self as usize - 1]
    }
}

/// # Safety
/// `data` must be that of a built-in that has just died.
unsafe extern "C" fn destroy_built_in(data: *mut c_void) {
    // SAFETY: it starts with its own destructor.
    unsafe { data.cast::<HostFn>().read()(data) }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u32);

impl ClassId {
    pub const NONE: Self = Self(0);

    pub fn is_built_in(self) -> bool {
        self.0 < FIRST_HOST_CLASS
    }

    #[inline(always)]
    pub fn get(self) -> Option<&'static Class> {
        if self.is_built_in() {
            BUILT_IN.get((self.0 as usize).wrapping_sub(1))
        } else {
            CLASSES.get(self.0)?.get()
        }
    }

    /// For an id that came from an object.
    #[inline(always)]
    pub fn class(self) -> &'static Class {
        self.get().expect("an object's class exists")
    }

    /// For an id that came from the host.
    pub fn checked(self) -> Result<&'static Class> {
        let text = "{} is not a class; expected a result of tn_class_create";
        self.get().ok_or(Error::invalid(text).value(self.0.into()))
    }

    /// For an id that came from the host and must be one of its own classes.
    #[inline(always)]
    pub fn of_host(self) -> Result<&'static Class> {
        #[cold]
        fn refusal(id: ClassId) -> Error {
            let text = "{name} is the library's own class; expected one of yours";
            let built_in = |class: &Class| Error::invalid(text).naming(class.name.to_bytes());
            id.checked().map_or_else(|error| error, built_in)
        }
        self.try_of_host().ok_or_else(|| refusal(self))
    }

    #[inline(always)]
    pub(super) fn try_of_host(self) -> Option<&'static Class> {
        CLASSES.get(self.0)?.get()
    }
}

pub struct Class {
    pub id: ClassId,
    pub name: &'static CStr,
    pub parent: Option<&'static Class>,
    destructor: Option<HostFn>,
    /// The nearest ancestor that has a destructor.
    next_to_destroy: Option<&'static Class>,
    namer: Hook<Namer>,
    lister: Hook<Lister>,
    held_by_pointer: AtomicBool,
}

impl Class {
    const fn new(id: ClassId, name: &'static CStr, destructor: Option<HostFn>) -> Self {
        let (namer, lister) = (Hook::empty(), Hook::empty());
        let (parent, next_to_destroy, held_by_pointer) = (None, None, AtomicBool::new(false));
        Self { id, name, parent, destructor, next_to_destroy, namer, lister, held_by_pointer }
    }

    const fn built_in(kind: Kind, name: &'static CStr) -> Self {
        Self::new(ClassId(kind as u32), name, Some(destroy_built_in))
    }

    /// `prepare` gets the new id and the parent before any other thread can find the class. It is
    /// the last step that can fail.
    pub fn create(
        name: &CStr,
        parent: ClassId,
        destructor: Option<HostFn>,
        prepare: impl FnOnce(ClassId, Option<&Self>) -> Result<()>,
    ) -> Result<ClassId> {
        let parent = (parent != ClassId::NONE).then(|| parent.of_host()).transpose()?;
        let mut next_id = lock_private(&NEXT_ID);
        let id = ClassId(*next_id);
        if id.0 as usize == Classes::CAPACITY {
            let text = "there are already {} classes, which is the limit";
            return Err(Error::new(Status::Limit, text).value((id.0 - FIRST_HOST_CLASS).into()));
        }
        let place = CLASSES.get_or_make(id.0)?;
        let name = try_copy(name.to_bytes_with_nul())?;
        let mut class = try_box(Self::new(id, c"", destructor))?;
        prepare(id, parent)?;

        class.name = CStr::from_bytes_until_nul(Box::leak(name)).unwrap_or_default();
        class.parent = parent;
        class.next_to_destroy = parent.and_then(|parent| match parent.destructor {
            Some(_) => Some(parent),
            None => parent.next_to_destroy,
        });
        place.set(Some(Box::leak(class)));
        *next_id += 1;
        Ok(id)
    }

    /// This class, then its parent, and so on.
    pub fn lineage(&self) -> impl Iterator<Item = &Class> {
        std::iter::successors(Some(self), |class| class.parent)
    }

    pub fn is_kind_of(&self, ancestor: ClassId) -> bool {
        self.lineage().any(|class| class.id == ancestor)
    }

    #[inline(always)]
    pub(super) fn has_destructors(&self) -> bool {
        self.destructor.is_some() || self.next_to_destroy.is_some()
    }

    /// # Safety
    /// `data` must be that of an object of this class which has just died.
    #[inline(always)]
    pub(super) unsafe fn destroy(&self, data: *mut c_void) {
        let classes = std::iter::successors(Some(self), |class| class.next_to_destroy);
        for destructor in classes.filter_map(|class| class.destructor) {
            // SAFETY: the caller's promise.
            unsafe { destructor(data) };
        }
    }

    /// # Safety
    /// `namer` must accept the data of any live object of this class or below it, and return null
    /// or a string that lasts as long as the process.
    pub unsafe fn set_namer(&self, namer: Namer) {
        self.namer.set(namer);
    }

    /// The nearest one in the lineage.
    pub fn namer(&self) -> Option<Namer> {
        self.lineage().find_map(|class| class.namer.get())
    }

    /// # Safety
    /// `lister` must accept the data of any live object of this class or below it.
    pub unsafe fn set_lister(&self, lister: Lister) {
        self.lister.set(lister);
    }

    pub fn set_held_by_pointer(&self) {
        self.held_by_pointer.store(true, Relaxed);
    }

    /// Whether the program keeps a pointer to each object that it owns, and not only a handle.
    pub fn is_held_by_pointer(&self) -> bool {
        self.lineage().any(|class| class.held_by_pointer.load(Relaxed))
    }

    /// Those of the whole lineage: like a destructor, each covers its own class's fields.
    pub fn listers(&self) -> impl Iterator<Item = Lister> {
        self.lineage().filter_map(|class| class.lister.get())
    }
}
