//! A set of things that last as long as the process.
//!
//! A hashbrown table would do, but it points into the middle of its memory, so Valgrind would report
//! it as possibly lost in every program that defines a method.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::error::Result;
use crate::fallible::try_collect;

pub trait Keyed: 'static {
    type Key<'a>: Hash + Eq;

    fn key<'a>(&self) -> Self::Key<'a>;
}

pub struct Interned<T: Keyed> {
    /// Probed linearly. Its length is 0 or a power of two, and it is at most half full.
    buckets: Vec<Option<&'static T>>,
    count: usize,
}

impl<T: Keyed> Interned<T> {
    pub const fn new() -> Self {
        Self { buckets: Vec::new(), count: 0 }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn get(&self, key: T::Key<'_>) -> Option<&'static T> {
        if self.count == 0 { None } else { self.buckets[self.bucket_for(key)] }
    }

    /// Adds what `make` gives, whose key must be new. After a failure, nothing has been made.
    pub fn add(&mut self, make: impl FnOnce() -> Result<&'static T>) -> Result<&'static T> {
        if 2 * self.count == self.buckets.len() {
            let larger = try_collect(std::iter::repeat_n(None, (4 * self.count).max(16)))?;
            let old = std::mem::replace(&mut self.buckets, larger);
            old.into_iter().flatten().for_each(|item| self.place(item));
        }
        let item = make()?;
        self.place(item);
        self.count += 1;
        Ok(item)
    }

    fn place(&mut self, item: &'static T) {
        let bucket = self.bucket_for(item.key());
        self.buckets[bucket] = Some(item);
    }

    /// The bucket that has the key, or else the empty one where it would go.
    fn bucket_for(&self, key: T::Key<'_>) -> usize {
        let mask = self.buckets.len() - 1;
        let mut bucket = BuildHasherDefault::<DefaultHasher>::new().hash_one(&key) as usize & mask;
        while self.buckets[bucket].is_some_and(|item| item.key() != key) {
            bucket = (bucket + 1) & mask;
        }
        bucket
    }
}
