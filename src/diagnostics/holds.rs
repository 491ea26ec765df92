//! What the host's own containers hold, recorded under tracking so that cycles through them show.
//!
//! A container is known by its address, its place. It belongs to the object whose memory has that
//! address. One that lies in no object holds its elements from outside.

use std::ops::Range;

use hashbrown::HashMap;

use super::zombies::types::{self, Type};
use crate::error::Result;
use crate::object::{self, Object, Ref, TypeName};
use crate::sync::{Mutex, lock_private};

/// How often each place holds each element.
type Table = HashMap<usize, HashMap<Ref, u32>>;

/// Places are inverted, so that a leak checker takes none of them for a pointer into its object.
static HOLDS: Mutex<Option<Table>> = Mutex::new(None);

#[inline]
fn edit(place: usize, change: impl FnOnce(&mut Table) -> Option<()>) {
    if place != 0 && object::is_tracking() {
        lock_private(&HOLDS).as_mut().and_then(change);
    }
}

pub(super) fn set_tracking(is_on: bool) {
    let mut holds = lock_private(&HOLDS);
    *holds = is_on.then(|| holds.take().unwrap_or_default());
}

#[inline]
pub fn hold(element: Ref, place: usize) -> Result<()> {
    object::hold_for_host(element)?;
    edit(place, |table| {
        table.try_reserve(1).ok()?;
        let elements = table.entry(!place).or_default();
        elements.try_reserve(1).ok()?;
        *elements.entry(element).or_default() += 1;
        Some(())
    });
    Ok(())
}

/// May run destructors.
#[inline]
pub fn let_go(element: Ref, place: usize) -> Result<()> {
    edit(place, |table| {
        let elements = table.get_mut(&!place)?;
        let times = elements.get_mut(&element)?;
        *times -= 1;
        if *times == 0 {
            elements.remove(&element);
        }
        elements.is_empty().then(|| drop(table.remove(&!place)))
    });
    object::release_held_by_host(element)
}

pub fn move_all(from: usize, to: usize) {
    edit(from, |table| {
        let elements = table.remove(&!from)?;
        (to != 0 && table.try_reserve(1).is_ok()).then(|| drop(table.insert(!to, elements)))
    });
}

/// A snapshot of the holds, and the means to tell whose they are.
pub(super) struct Holds {
    /// Once for each reference, by place.
    held: Vec<(usize, Ref)>,
    types: HashMap<TypeName, Vec<&'static Type>>,
    /// The memory of each object that has a place in it, with the number that it was given.
    owners: Vec<(Range<usize>, u32)>,
}

impl Holds {
    pub fn take() -> Result<Self> {
        let mut holds = Self { held: Vec::new(), types: HashMap::new(), owners: Vec::new() };
        for (&place, elements) in lock_private(&HOLDS).iter().flatten() {
            for (&element, &times) in elements {
                holds.held.try_reserve(times as usize)?;
                holds.held.extend(std::iter::repeat_n((!place, element), times as usize));
            }
        }
        holds.held.sort_unstable();
        for ty in types::all().filter(|_| !holds.held.is_empty()) {
            let Some(name) = ty.name() else { continue };
            holds.types.try_reserve(1)?;
            let namesakes = holds.types.entry(name).or_default();
            namesakes.try_reserve(1)?;
            namesakes.push(ty);
        }
        Ok(holds)
    }

    /// # Safety
    /// `object` must stay alive meanwhile, and `name` must be its name.
    pub unsafe fn add_object(&mut self, number: u32, object: Object, name: TypeName) -> Result<()> {
        let mut namesakes = self.types.get(&name).into_iter().flatten();
        // SAFETY: the caller's promise.
        let extent = namesakes.find_map(|ty| unsafe { ty.extent_of(object.data.addr()) });
        if let Some(extent) = extent.filter(|extent| !self.within(extent).is_empty()) {
            self.owners.try_reserve(1)?;
            self.owners.push((extent, number));
        }
        Ok(())
    }

    fn within(&self, extent: &Range<usize>) -> &[(usize, Ref)] {
        let position = |address| self.held.partition_point(|&(place, _)| place < address);
        &self.held[position(extent.start)..position(extent.end)]
    }

    /// Each object's number and what its containers hold. An object that is a member of another
    /// lives as long as that one does, so its containers count as the outer one's.
    pub fn by_owner(&mut self) -> impl Iterator<Item = (u32, impl Iterator<Item = Ref>)> {
        self.owners.sort_unstable_by_key(|(extent, _)| (extent.start, !extent.end));
        self.owners.dedup_by(|(inner, _), (outer, _)| inner.start < outer.end);
        let holds = &*self;
        let elements = move |extent| holds.within(extent).iter().map(|&(_, element)| element);
        holds.owners.iter().map(move |(extent, number)| (*number, elements(extent)))
    }
}
