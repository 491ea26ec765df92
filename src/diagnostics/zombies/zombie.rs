//! One dead object's memory, and what is known of its death.

use std::ffi::c_void;
use std::ops::Range;

use super::Occupant;
use super::itanium::WORD;
use super::types::Type;
use crate::error::{Error, Status};
use crate::hash::scramble;
use crate::host::HostFn;
use crate::object::{self, Death, Ref};
use crate::sys::sanitizers;

#[derive(Clone, Copy)]
pub enum Deallocator {
    Plain(HostFn),
    Sized(unsafe extern "C" fn(memory: *mut c_void, size: usize, alignment: usize)),
}

/// Memory of the host's, which is freed at most once.
pub struct Block {
    address: usize,
    size: usize,
    alignment: usize,
    deallocator: Deallocator,
}

impl Block {
    /// # Safety
    /// `deallocator` must accept the other three, once, on any thread and at any later time.
    #[inline]
    pub unsafe fn new(
        memory: *mut c_void,
        size: usize,
        alignment: usize,
        deallocator: Deallocator,
    ) -> Self {
        Self { address: memory as usize, size, alignment, deallocator }
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.address..self.address.saturating_add(self.size)
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Of its aligned words, which are all of an object that has a pointer in it. Never 0.
    ///
    /// # Safety
    /// The block must be readable.
    unsafe fn checksum(&self) -> u64 {
        let Range { start, end } = self.range();
        let words = (start.next_multiple_of(WORD)..end.saturating_sub(WORD - 1)).step_by(WORD);
        // SAFETY: the caller's promise. Volatile, since a dangling pointer may be writing.
        let words = words.map(|address| unsafe { (address as *const usize).read_volatile() });
        words.fold(1, |sum, word| scramble(sum ^ word as u64)) | 1
    }
}

pub struct Zombie {
    block: Block,
    /// Null if nobody said what was in the block.
    pub handle: Ref,
    pub ty: Option<&'static Type>,
    pub death: Death,
    pub site: usize,
    /// Of its bytes, if it died under tracking; or 0.
    checksum: u64,
    base: u32,
}

impl Zombie {
    #[inline]
    pub fn new(block: Block, occupant: Option<&Occupant>) -> Self {
        let (handle, death) = (Ref::NULL, Death::Forgotten);
        let empty = Self { block, handle, ty: None, death, site: 0, checksum: 0, base: 0 };
        let Some(&Occupant { handle, ty, base, site, .. }) = occupant else { return empty };
        let death = object::death_of(handle);
        // A deleted object may be known only as its base class, whose size this is not.
        if death != Death::Forgotten {
            ty.note_block(empty.block.size, base);
        }
        Self { handle, ty: Some(ty), death, site, base: base as u32, ..empty }
    }

    #[inline]
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// From now on a write is noticed under tracking, and AddressSanitizer stops any use but of the
    /// vtable pointers and the first `base_size` bytes of the base class.
    ///
    /// # Safety
    /// The block must be readable until it is freed.
    #[inline]
    pub unsafe fn seal(&mut self, base_size: usize) {
        if object::is_tracking() && !self.handle.is_null() {
            // SAFETY: the caller's promise.
            self.checksum = unsafe { self.block.checksum() };
        }
        if sanitizers::is_present() {
            self.tell_sanitizers(base_size);
        }
    }

    #[cold]
    fn tell_sanitizers(&self, base_size: usize) {
        if let Some(ty) = self.ty {
            let (block, base) = (self.block.range(), self.block.address + self.base as usize);
            sanitizers::poison(block.start, block.len());
            sanitizers::unpoison(base, base_size);
            let vtables = ty.parts().iter().map(|part| base.wrapping_add_signed(part.offset));
            for vtable in vtables.filter(|vtable| block.contains(vtable)) {
                sanitizers::unpoison(vtable, WORD);
            }
        }
        sanitizers::release(self.block.address);
    }

    #[inline]
    pub fn is_checked(&self) -> bool {
        self.checksum != 0
    }

    /// The error for a write since it was sealed. Each zombie gives at most one.
    #[inline]
    pub fn take_write(&mut self) -> Option<Error> {
        let sealed = std::mem::take(&mut self.checksum);
        if sealed == 0 {
            return None;
        }
        sanitizers::unpoison(self.block.address, self.block.size);
        let text = "was written to after it was destroyed; expected a live object";
        // SAFETY: promised to `seal`, which made the checksum.
        (unsafe { self.block.checksum() } != sealed)
            .then(|| Error::new(Status::Stale, text).about(self.handle))
    }

    /// Leaves no pointer behind that a leak checker could take for a reference to a later block.
    #[inline]
    pub fn take(&mut self) -> Self {
        let address = std::mem::take(&mut self.block.address);
        Self { block: Block { address, ..self.block }, ..*self }
    }

    /// Calls the host.
    #[inline(always)]
    pub fn free(self) {
        let Block { address, size, alignment, deallocator } = self.block;
        if sanitizers::is_present() {
            sanitizers::acquire(address);
            self.ty.inspect(|_| sanitizers::unpoison(address, size));
        }
        // SAFETY: promised to `Block::new`, and the block is gone after this.
        unsafe {
            match deallocator {
                Deallocator::Plain(free) => free(address as *mut c_void),
                Deallocator::Sized(free) => free(address as *mut c_void, size, alignment),
            }
        }
    }
}
