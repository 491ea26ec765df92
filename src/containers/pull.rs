//! Passes whose elements the host takes one at a time, for loops that have no callback.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::pass::{Container, Pass};
use crate::error::{Error, Result, Status};
use crate::object::Ref;
use crate::ownership;

/// One count for all containers, so that none takes another's pass for its own.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub trait Pullable: Container {
    /// What a pass has still to visit.
    type Cursor;

    fn open_passes(&mut self) -> &mut OpenPasses<Self>;

    /// For a pass that starts now.
    fn cursor(&self) -> Result<Self::Cursor>;
}

/// In order of id. Each keeps its container alive.
pub struct OpenPasses<T: Pullable>(Vec<OpenPass<T>>);

struct OpenPass<T: Pullable> {
    id: u64,
    cursor: T::Cursor,
    pass: Pass<T>,
}

impl<T: Pullable> Default for OpenPasses<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Pullable> OpenPasses<T> {
    pub fn cursor(&mut self, id: u64) -> Result<&mut T::Cursor> {
        self.find(id).map(|index| &mut self.0[index].cursor)
    }

    fn find(&self, id: u64) -> Result<usize> {
        let text = "{} is not an open pass of this container; expected a result of tn_pass_begin";
        let found = self.0.binary_search_by_key(&id, |open| open.id);
        found.map_err(|_| Error::new(Status::Stale, text).value(id))
    }
}

pub fn begin<T: Pullable>(container: Ref) -> Result<u64> {
    let pass = Pass::<T>::begin(container)?;
    let cursor = pass.state().cursor()?;
    pass.state().open_passes().0.try_reserve(1)?;
    let id = NEXT_ID.fetch_add(1, Relaxed);
    ownership::with(container, |container: &mut T| {
        // SAFETY: only `end` reaches it again.
        unsafe { pass.0.suspend() };
        container.open_passes().0.push(OpenPass { id, cursor, pass });
        Ok(id)
    })
}

pub fn end<T: Pullable>(container: Ref, id: u64) -> Result<()> {
    let take = |container: &mut T| {
        let open = container.open_passes();
        let pass = open.0.remove(open.find(id)?).pass;
        pass.0.resume();
        if open.0.is_empty() {
            *open = OpenPasses::default();
        }
        Ok(pass)
    };
    // Dropping the pass releases elements, so the borrow has to end first.
    ownership::with(container, take).map(drop)
}
