//! One element of an array, with all that a send needs beside it.

use std::ffi::c_void;

use crate::containers::pass::Tombstone;
use crate::error::Result;
use crate::object::{self, ClassId, Holder, Ref};

const MARKED: u32 = 1;
const REMOVED: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Element {
    /// In a tombstone, null once it has been released.
    pub handle: Ref,
    pub data: *mut c_void,
    /// `NONE` once it is removed or known to be dead. No method is found for that class, so a send
    /// needs no test of its own for either.
    pub class: ClassId,
    /// 0, `MARKED`, or `REMOVED` with a link.
    state: u32,
}

impl Element {
    /// Takes a reference, which the array must let go of.
    #[inline]
    pub fn holding(handle: Ref) -> Result<Self> {
        object::hold(handle, Holder::Container)?;
        let object = object::look_up(handle)?;
        Ok(Self { handle, data: object.data, class: object.class, state: 0 })
    }

    #[inline(always)]
    pub fn is_removed(&self) -> bool {
        self.state >= REMOVED
    }

    /// Whether it may be passed to the host.
    #[inline]
    pub fn is_usable(&self) -> bool {
        self.class != ClassId::NONE && object::is_alive(self.handle)
    }

    pub fn is_marked(&self) -> bool {
        self.state == MARKED
    }

    /// Returns whether that changed anything. A tombstone takes no mark.
    #[inline]
    pub fn set_marked(&mut self, marked: bool) -> bool {
        let changes = self.state == u32::from(!marked);
        if changes {
            self.state = u32::from(marked);
        }
        changes
    }
}

impl Tombstone for Element {
    fn link(&self) -> u32 {
        self.state & !REMOVED
    }

    fn mark_removed(&mut self, link: u32) {
        self.class = ClassId::NONE;
        self.state = REMOVED | link;
    }
}
