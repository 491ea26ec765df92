//! Reads the shape of a C++ object under the Itanium ABI, which all but Microsoft's compilers use.
//!
//! Each polymorphic base starts with a vtable pointer. The word before the one that it points at
//! is the whole object's type information, the one before that is the distance back to the whole
//! object, and any before that are the distances to virtual bases.

use std::ffi::{CStr, c_char};

use crate::error::Result;
use crate::fallible::try_collect;

pub const WORD: usize = size_of::<usize>();

/// A class's vtables follow each other, and are taken to fit in this many bytes.
const LARGEST_GROUP: usize = 1 << 16;
/// Ends the walk of a hierarchy whose diamonds multiply.
const MOST_BASES: usize = 256;
const IS_VIRTUAL: isize = 1;

/// One vtable pointer of an object.
pub struct Part {
    /// From the counted base class.
    pub offset: isize,
    /// What precedes the vtable's functions, which casts and `typeid` read.
    pub header: Vec<usize>,
}

#[derive(Default)]
pub struct Shape {
    pub parts: Vec<Part>,
    /// From the counted base class to the whole object.
    pub to_top: isize,
    /// The type information of each base class.
    pub bases: Vec<usize>,
}

/// # Safety
/// The word at `index` from `address` must be readable.
#[inline(always)]
pub unsafe fn word(address: usize, index: isize) -> usize {
    // SAFETY: the caller's promise.
    unsafe { (address as *const usize).offset(index).read() }
}

#[derive(Clone, Copy)]
struct Subobject {
    info: usize,
    address: usize,
}

/// Without RTTI, only the vtable pointer at `base` is found.
///
/// # Safety
/// `base` must be a polymorphic subobject of a live object.
pub unsafe fn shape_of(base: usize) -> Result<Shape> {
    // SAFETY: the caller's promise, and the layout that this file's comment gives.
    let (info, to_top) = unsafe { (word(word(base, 0), -1), word(word(base, 0), -2) as isize) };
    let top = base.wrapping_add_signed(to_top);
    let mut walk = Walk::default();
    walk.add(Subobject { info, address: top })?;
    let mut next = 0;
    while info != 0 && next < walk.found.len().min(MOST_BASES) {
        // SAFETY: each one found is a subobject of the live object, with its own information.
        unsafe { walk.add_bases_of(walk.found[next]) }?;
        next += 1;
    }

    let bases = try_collect(walk.found[1..].iter().map(|each| each.info))?;
    let mut shape = Shape { parts: Vec::new(), to_top, bases };
    let header_words = 2 + walk.offset_words.max(walk.virtual_bases) as isize;
    for address in walk.found.iter().map(|each| each.address).chain([base]) {
        let offset = address.wrapping_sub(base) as isize;
        // SAFETY: it is a subobject of the live object at `top`, and the header is a vtable's.
        unsafe {
            if shape.parts.iter().all(|part| part.offset != offset)
                && (address == base || starts_with_vtable(address, top))
            {
                let header = (-header_words..0).map(|index| word(word(address, 0), index));
                shape.parts.try_reserve(1)?;
                shape.parts.push(Part { offset, header: try_collect(header)? });
            }
        }
    }
    Ok(shape)
}

/// Type information does not say which bases are polymorphic. Their first word points just behind
/// the whole object's vtable, at one with the same type and the right distance back.
///
/// # Safety
/// `address` must be a subobject of the live polymorphic object at `top`.
unsafe fn starts_with_vtable(address: usize, top: usize) -> bool {
    // SAFETY: the caller's promise. A word is followed only if it points among the vtables.
    address.is_multiple_of(WORD)
        && unsafe {
            let (vtable, first) = (word(address, 0), word(top, 0));
            vtable.is_multiple_of(WORD)
                && vtable.wrapping_sub(first) < LARGEST_GROUP
                && word(vtable, -1) == word(first, -1)
                && word(vtable, -2) == top.wrapping_sub(address)
        }
}

#[derive(Default)]
struct Walk {
    found: Vec<Subobject>,
    virtual_bases: usize,
    /// How far the furthest distance to a virtual base lies before a header's last two words.
    offset_words: usize,
}

impl Walk {
    /// False if it was found before, as a virtual base is on each path.
    fn add(&mut self, new: Subobject) -> Result<bool> {
        let is_new =
            self.found.iter().all(|old| (old.info, old.address) != (new.info, new.address));
        if is_new {
            self.found.try_reserve(1)?;
            self.found.push(new);
        }
        Ok(is_new)
    }

    /// # Safety
    /// It must be a subobject of a live object, with its class's type information.
    unsafe fn add_bases_of(&mut self, Subobject { info, address }: Subobject) -> Result<()> {
        // SAFETY: the information is itself a polymorphic object, whose class says what follows its
        // vtable pointer and name: one base at the same address, or flags, a count and a list.
        unsafe {
            match name_of_class(info).map(CStr::to_bytes) {
                Some(b"N10__cxxabiv120__si_class_type_infoE") => {
                    self.add(Subobject { info: word(info, 2), address })?;
                }
                Some(b"N10__cxxabiv121__vmi_class_type_infoE") => {
                    let count = ((info + 2 * WORD + 4) as *const u32).read() as isize;
                    let list = info + 2 * WORD + 8;
                    for entry in 0..count {
                        let place = word(list, 2 * entry + 1) as isize;
                        self.add_base(word(list, 2 * entry), address, place)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Above 8 bits of flags, `place` has the base's offset or, for a virtual one, where the
    /// vtable has that.
    ///
    /// # Safety
    /// The three must describe a direct base of a subobject of a live object.
    unsafe fn add_base(&mut self, info: usize, derived: usize, place: isize) -> Result<()> {
        let (mut offset, is_virtual) = (place >> 8, place & IS_VIRTUAL != 0);
        if is_virtual {
            let index = offset / WORD as isize;
            self.offset_words = self.offset_words.max(index.unsigned_abs().saturating_sub(2));
            // SAFETY: a class with a virtual base has a vtable, with the offset at that index.
            offset = unsafe { word(word(derived, 0), index) } as isize;
        }
        let is_new = self.add(Subobject { info, address: derived.wrapping_add_signed(offset) })?;
        self.virtual_bases += usize::from(is_new && is_virtual);
        Ok(())
    }
}

/// # Safety
/// `object` must be a live polymorphic object.
unsafe fn name_of_class<'a>(object: usize) -> Option<&'a CStr> {
    // SAFETY: type information has its mangled name in its second word.
    unsafe {
        let info = word(word(object, 0), -1);
        (info != 0).then(|| CStr::from_ptr(word(info, 1) as *const c_char))
    }
}
