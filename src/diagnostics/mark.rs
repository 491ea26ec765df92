//! Marks: snapshots of what is alive, so that objects need not carry their time of birth.

use crate::error::Result;
use crate::object::{self, Kind, Ref};
use crate::ownership::{self, ThreadBound};

struct Mark;

// SAFETY: nothing else is of this kind.
unsafe impl ThreadBound for Mark {
    const KIND: Kind = Kind::Mark;

    /// In the order of `Ref::index`. It never changes, so any thread may use a mark.
    type Shared = Vec<Ref>;

    fn finish(&mut self, _: &Vec<Ref>) {}

    fn for_each_held(&self, _: &mut dyn FnMut(Ref)) {}
}

pub fn create() -> Result<Ref> {
    ownership::create(Mark, live_handles()?)
}

/// Everything alive but the marks, in the order of `Ref::index`.
pub(super) fn live_handles() -> Result<Vec<Ref>> {
    let is_reported = |&handle: &Ref| {
        object::look_up(handle).is_ok_and(|live| live.class != Kind::Mark.class().id)
    };
    let mut handles = Vec::new();
    handles.try_reserve_exact(object::live_count())?;
    for handle in object::live_handles().filter(is_reported) {
        handles.try_reserve(1)?;
        handles.push(handle);
    }
    Ok(handles)
}

/// Those of `live_handles` that were made after the mark, or all of them for a null one.
pub fn live_since(mark: Ref) -> Result<Vec<Ref>> {
    let mut handles = live_handles()?;
    if !mark.is_null() {
        ownership::with_shared::<Mark, _>(mark, |marked| {
            let mut marked = marked.iter().peekable();
            handles.retain(|handle| {
                while marked.next_if(|old| old.index() < handle.index()).is_some() {}
                marked.peek() != Some(&handle)
            });
            Ok(())
        })?;
    }
    Ok(handles)
}
