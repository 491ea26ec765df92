//! An array whose pages are made and dropped one at a time, so that growing never copies items.

use std::ops::{Index, IndexMut};

use crate::error::{Error, Result};
use crate::fallible::{shrink, try_collect};

pub struct Paged<T, const PAGE: usize> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    resident: usize,
}

impl<T, const PAGE: usize> Default for Paged<T, PAGE> {
    fn default() -> Self {
        Self { pages: Vec::new(), resident: 0 }
    }
}

impl<T, const PAGE: usize> Paged<T, PAGE> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        Some(&self.page(index as usize / PAGE)?[index as usize % PAGE])
    }

    #[inline(always)]
    pub fn get_mut(&mut self, index: u32) -> Option<&mut T> {
        Some(&mut self.page_mut(index as usize / PAGE)?[index as usize % PAGE])
    }

    #[inline(always)]
    pub fn page(&self, page: usize) -> Option<&[T; PAGE]> {
        self.pages.get(page)?.as_deref()
    }

    #[inline(always)]
    pub fn page_mut(&mut self, page: usize) -> Option<&mut [T; PAGE]> {
        self.pages.get_mut(page)?.as_deref_mut()
    }

    /// Makes the page, with `item(index)` at each of its indices, unless it is there.
    pub fn make_page(&mut self, page: usize, item: impl FnMut(usize) -> T) -> Result<()> {
        if self.page(page).is_none() {
            self.pages.try_reserve((page + 1).saturating_sub(self.pages.len()))?;
            let items = try_collect((page * PAGE..(page + 1) * PAGE).map(item))?;
            let items = items.into_boxed_slice().try_into().map_err(|_| Error::NO_MEMORY)?;
            self.pages.resize_with(self.pages.len().max(page + 1), || None);
            self.pages[page] = Some(items);
            self.resident += 1;
        }
        Ok(())
    }

    /// Makes room for the item at `index`.
    #[inline]
    pub fn cover(&mut self, index: u32) -> Result<()>
    where
        T: Default,
    {
        match self.get(index) {
            Some(_) => Ok(()),
            None => self.make_page(index as usize / PAGE, |_| T::default()),
        }
    }

    pub fn retain_pages(&mut self, mut keep: impl FnMut(usize) -> bool) {
        for (page, place) in self.pages.iter_mut().enumerate() {
            if place.is_some() && !keep(page) {
                *place = None;
                self.resident -= 1;
            }
        }
        self.pages
            .truncate(self.pages.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        shrink(&mut self.pages);
    }

    /// How many items the resident pages have.
    pub fn capacity(&self) -> usize {
        self.resident * PAGE
    }

    pub fn bytes(&self) -> usize {
        self.capacity() * size_of::<T>() + self.pages.capacity() * size_of::<usize>()
    }
}

#[cold]
#[inline(never)]
fn missing_page() -> ! {
    panic!("the page is not resident")
}

impl<T, const PAGE: usize> Index<u32> for Paged<T, PAGE> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        self.get(index).unwrap_or_else(|| missing_page())
    }
}

impl<T, const PAGE: usize> IndexMut<u32> for Paged<T, PAGE> {
    #[inline(always)]
    fn index_mut(&mut self, index: u32) -> &mut T {
        self.get_mut(index).unwrap_or_else(|| missing_page())
    }
}
