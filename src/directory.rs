//! Storage that lasts as long as the process and is read without a lock.

use std::alloc::{Layout, alloc_zeroed};
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use once_cell::race::OnceRef;

use crate::error::{Error, Result};
use crate::sys::sanitizers;

/// # Safety
/// All-zero bytes must be a valid value, and the type must not be empty.
pub unsafe trait Zeroable: Send + Sync + 'static {}

/// An array of `PAGES * PAGE` items whose pages are made on demand and never move.
pub struct Directory<T: 'static, const PAGE: usize, const PAGES: usize> {
    pages: [OnceRef<'static, [T; PAGE]>; PAGES],
}

impl<T: Zeroable, const PAGE: usize, const PAGES: usize> Directory<T, PAGE, PAGES> {
    pub const CAPACITY: usize = PAGE * PAGES;

    pub const fn new() -> Self {
        Self { pages: [const { OnceRef::new() }; PAGES] }
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        Some(&self.pages.get(index as usize / PAGE)?.get()?[index as usize % PAGE])
    }

    /// `index` must be below the capacity.
    pub fn get_or_make(&self, index: u32) -> Result<&T> {
        let place = &self.pages[index as usize / PAGE];
        if place.get().is_none() {
            let page = Box::into_raw(zeroed_slice::<T>(PAGE)?);
            // SAFETY: it has `PAGE` items, and is freed only if another thread's page came first.
            unsafe { place.set(&*page.cast()).unwrap_or_else(|()| drop(Box::from_raw(page))) };
        }
        self.get(index).ok_or(Error::NO_MEMORY)
    }

    /// Like `get_or_make`, with a page in which LSan looks for no pointers. Of two threads that
    /// race here, one wastes its page.
    pub fn get_or_map(&self, index: u32) -> Result<&T> {
        let map = || {
            let page = sanitizers::map_unscanned(size_of::<[T; PAGE]>()).ok_or(Error::NO_MEMORY)?;
            // SAFETY: zeroes are valid items, and the mapping is aligned and stays for good.
            Ok::<_, Error>(unsafe { page.cast().as_ref() })
        };
        Ok(&self.pages[index as usize / PAGE].get_or_try_init(map)?[index as usize % PAGE])
    }
}

/// Untouched items take no physical memory.
pub fn zeroed_slice<T: Zeroable>(length: usize) -> Result<Box<[T]>> {
    let layout = Layout::array::<T>(length.max(1)).map_err(|_| Error::NO_MEMORY)?;
    // SAFETY: the layout is not empty.
    let items = NonNull::new(unsafe { alloc_zeroed(layout) }).ok_or(Error::NO_MEMORY)?;
    // SAFETY: zeroes are valid items, and the layout is the one that the box frees.
    Ok(unsafe {
        Box::from_raw(ptr::slice_from_raw_parts_mut(items.cast().as_ptr(), length.max(1)))
    })
}

/// An atomic `Option<&'static T>`.
pub struct Published<T>(AtomicPtr<T>);

// SAFETY: zero is the null pointer, which stands for `None`.
unsafe impl<T: Sync + 'static> Zeroable for Published<T> {}

impl<T: Sync + 'static> Published<T> {
    pub const fn empty() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline(always)]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: only `set` stores here, and only static references.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    pub fn set(&self, value: Option<&'static T>) {
        self.0.store(value.map_or(ptr::null(), ptr::from_ref).cast_mut(), Release);
    }
}
