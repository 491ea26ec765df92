//! # Zombies
//!
//! For a base class whose users keep raw pointers. The memory of its dead objects waits in a
//! quarantine, so that a retain, a release or a virtual call through a dangling pointer is reported
//! with the object's real class. The C++ wrappers make these calls for you.

use std::ffi::{c_char, c_void};

use super::boundary::{leaf_value, required, status, value_or};
use super::{tn_destructor, tn_ref, tn_status};
use crate::diagnostics::read_environment;
use crate::diagnostics::zombies::quarantine::{self, Limit};
use crate::diagnostics::zombies::types::{self, Abi};
use crate::diagnostics::zombies::{self, Block, Deallocator, Occupant};
use crate::error::Error;
use crate::host::sized::{self, first_released_through};
use crate::object::{self, Death, Ref};

/// An object's real type, as `tn_zombie_type_of` learnt it. 0 is none.
pub type tn_zombie_type = u32;

/// The type's objects become zombies unless those are turned off. Others do only under tracking,
/// or once a limit has been set.
pub const TN_ZOMBIE_BY_DEFAULT: u32 = 1;
/// The object is a polymorphic C++ one under the Itanium ABI, with plain pointers in its vtables.
/// A virtual call on its zombie is reported and returns zero or, where that is known to be unsafe,
/// aborts.
pub const TN_ZOMBIE_ITANIUM_ABI: u32 = 2;
/// The same under Microsoft's ABI, where only calls through `base` are seen, and each aborts.
pub const TN_ZOMBIE_MICROSOFT_ABI: u32 = 4;

/// Frees a zombie's memory, on any thread.
pub type tn_deallocator =
    Option<unsafe extern "C" fn(memory: *mut c_void, size: usize, alignment: usize)>;

/// Describes a dead object and its memory.
#[repr(C)]
pub struct tn_zombie_spec {
    /// `sizeof(tn_zombie_spec)`.
    pub size: u32,
    /// With 0, the next four fields are ignored and the memory is kept as a type's that is not
    /// `TN_ZOMBIE_BY_DEFAULT`.
    pub type_of_object: tn_zombie_type,
    /// The handle that it had.
    pub object: tn_ref,
    /// What was given to `tn_zombie_type_of`.
    pub base: *const c_void,
    /// How many bytes from `base` on a retain reads. AddressSanitizer stops the use of any other.
    pub base_size: usize,
    /// A return address in the code that is freeing it, or NULL.
    pub site: *const c_void,
    /// The whole block.
    pub memory: *mut c_void,
    /// Its length.
    pub memory_size: usize,
    /// Only passed to `deallocate`.
    pub alignment: usize,
    /// Frees the block, on any thread. It must stay loaded, as `free` and `operator delete` do.
    pub free_memory: tn_destructor,
    /// Used if `free_memory` is NULL.
    pub deallocate: tn_deallocator,
}
first_released_through!(tn_zombie_spec, deallocate: tn_deallocator);

/// Sets how many zombies are kept and how many bytes they may take, and asks for zombies of every
/// type. If either is 0, there are none and all are freed. It overrides `TENURE_ZOMBIES`.
///
/// The default is 4,096 and 6 MiB, or 65,536 and 64 MiB under tracking. Beside those, up to 1,024
/// zombies that have been reported stay for good, in 1 MiB.
#[unsafe(no_mangle)]
pub extern "C" fn tn_set_zombie_limit(objects: usize, bytes: usize) -> tn_status {
    read_environment();
    status("tn_set_zombie_limit", || {
        quarantine::set_limit(Limit { objects, bytes });
        quarantine::apply_limit();
        Ok(())
    })
}

/// Learns the real type of an object whose destructors have not begun. `base` is its counted base
/// class, and `name` is NULL or what a `tn_namer` would give. `flags` are `TN_ZOMBIE_*`.
///
/// `previous` is 0 or an earlier result for this object. It comes back if the object has since
/// turned into one of its own base classes, as it does in a destructor. Quiet 0 if there is no room
/// for another type, or if tracking is off and the object would leave no zombie.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_zombie_type_of(
    base: *const c_void,
    name: *const c_char,
    flags: u32,
    previous: tn_zombie_type,
) -> tn_zombie_type {
    leaf_value("tn_zombie_type_of", || {
        let base = required((!base.is_null()).then_some(base as usize), "base")?;
        let abi = match flags & !TN_ZOMBIE_BY_DEFAULT {
            0 => Abi::Unknown,
            TN_ZOMBIE_ITANIUM_ABI => Abi::Itanium,
            TN_ZOMBIE_MICROSOFT_ABI => Abi::Microsoft,
            _ => {
                let text = "`flags` is {x}; expected TN_ZOMBIE_* flags, with at most one ABI";
                return Err(Error::invalid(text).value(flags.into()));
            }
        };
        let by_default = flags & TN_ZOMBIE_BY_DEFAULT != 0;
        // Reports of cycles use types too.
        if !quarantine::accepts(by_default) && !object::is_tracking() {
            return types::get(previous).map(|_| 0);
        }
        // SAFETY: the host's flags say what is at `base`, and its name is a C string.
        unsafe { types::learn(base, name, abi, by_default, previous) }
    })
}

/// Offers the memory of an object whose destructors have run. Call it from the class's destructor
/// or, for an object that you ended yourself, after `tn_object_forget`. Quiet false means that you
/// free it yourself.
///
/// After true, errors about `object` name its type, how it died and the caller's stack. Under
/// tracking, a write to the memory is reported when it is freed or at exit, and memory that is a
/// zombie's already is `TN_ERROR_STALE` with a result of true.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_zombie_create(spec: *const tn_zombie_spec) -> bool {
    leaf_value("tn_zombie_create", || {
        // Read in place where it can be, since copying what the caller has just written stalls.
        let converted;
        // SAFETY: the host passes null or a struct of the size that it says.
        let spec = unsafe {
            if spec.cast::<u32>().as_ref() == Some(&(size_of::<tn_zombie_spec>() as u32)) {
                &*spec
            } else {
                converted = sized::read(spec, "spec")?;
                &converted
            }
        };
        let memory = required((!spec.memory.is_null()).then_some(spec.memory), "spec->memory")?;
        let deallocator = spec.free_memory.map(Deallocator::Plain);
        let deallocator = deallocator.or(spec.deallocate.map(Deallocator::Sized));
        let deallocator = required(deallocator, "spec->free_memory")?;
        let (handle, base) = (Ref(spec.object), spec.base.addr().wrapping_sub(memory.addr()));
        let (ty, death) = (types::get(spec.type_of_object)?, object::death_of(handle));
        if ty.is_some() && base.saturating_add(spec.base_size) > spec.memory_size {
            return Err(Error::invalid("`spec->base` is not within `spec->memory`"));
        }
        if ty.is_some() && death == Death::Forgotten && !object::has_died(handle) {
            return Err(Error::invalid("has not died; expected a dead object").about(handle));
        }
        let (base_size, site) = (spec.base_size, spec.site.addr());
        let occupant = ty.map(|ty| Occupant { handle, death, ty, base, base_size, site });
        // SAFETY: the host gives up the block, with its deallocator; the base was checked.
        Ok(unsafe {
            let block = Block::new(memory, spec.memory_size, spec.alignment, deallocator);
            zombies::create(block, occupant)
        })
    })
}

/// Offers the memory of a dead object with no more said, so that a call through a dangling pointer
/// still finds the stale handle in it. Quiet false, as always while tracking is off, means that you
/// free it yourself.
///
/// After true the memory stays untouched until later zombies push it out, or tracking is turned
/// off. Then `deallocate` gets these three arguments. Memory that is in quarantine already is
/// `TN_ERROR_STALE`, and the result is true so that it is not freed twice.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tn_quarantine(
    memory: *mut c_void,
    size: usize,
    alignment: usize,
    deallocate: tn_deallocator,
) -> bool {
    (object::is_tracking() || deallocate.is_none())
        && value_or("tn_quarantine", false, || {
            let deallocator = Deallocator::Sized(required(deallocate, "deallocate")?);
            // SAFETY: the host gives the block and its deallocator to be used together.
            let block = unsafe { Block::new(memory, size, alignment, deallocator) };
            Ok(!memory.is_null() && quarantine::keep_block(block))
        })
}
