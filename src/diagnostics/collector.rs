//! Gathers the references that objects own, into one list with a range for each object.

use std::ffi::c_void;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::object::{Object, Ref};
use crate::ownership;

#[derive(Default)]
pub struct Collector {
    held: Vec<Ref>,
    /// A lister cannot be told of a failure, so `finish` is.
    out_of_memory: bool,
}

impl Collector {
    fn add(&mut self, handle: Ref) -> bool {
        match self.held.try_reserve(1) {
            Ok(()) => self.held.push(handle),
            Err(_) => self.out_of_memory = true,
        }
        !self.out_of_memory
    }

    /// # Safety
    /// `object` must stay alive meanwhile.
    pub unsafe fn add_held_by(&mut self, object: Object) -> Range<usize> {
        unsafe extern "C" fn visit(collector: *mut c_void, element: u64) -> bool {
            // SAFETY: the lister hands back the pointer that it was given below.
            unsafe { &mut *collector.cast::<Collector>() }.add(Ref(element))
        }
        let start = self.held.len();
        if object.class.is_built_in() {
            // SAFETY: the caller's promise. Another thread's lists nothing, so what it holds
            // becomes a root.
            unsafe { ownership::for_each_held(object, &mut |handle| _ = self.add(handle)) };
        }
        for lister in object.class.class().listers() {
            // SAFETY: `set_lister` was promised that it accepts the data of a live object.
            unsafe { lister(object.data, Some(visit), std::ptr::from_mut(self).cast()) };
        }
        start..self.held.len()
    }

    /// Joins what an object's listers gave with what its containers hold. A lister may list those
    /// too, so a reference that both have counts once.
    pub fn merge(
        &mut self,
        listed: Range<usize>,
        contained: impl Iterator<Item = Ref>,
    ) -> Result<Range<usize>> {
        let start = self.held.len();
        contained.for_each(|handle| _ = self.add(handle));
        let mut contained = start..self.held.len();
        self.held[contained.clone()].sort_unstable();
        self.held[listed.clone()].sort_unstable();
        self.held.try_reserve(listed.len())?;
        for position in listed {
            let handle = self.held[position];
            contained.start += self.held[contained.clone()].partition_point(|&each| each < handle);
            if self.held[contained.clone()].first() == Some(&handle) {
                contained.start += 1;
            } else {
                self.held.push(handle);
            }
        }
        Ok(start..self.held.len())
    }

    pub fn get(&self, position: usize) -> Option<Ref> {
        self.held.get(position).copied()
    }

    pub fn finish(self) -> Result<Vec<Ref>> {
        if self.out_of_memory { Err(Error::NO_MEMORY) } else { Ok(self.held) }
    }
}
