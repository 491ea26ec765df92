//! Domains: locks that own things, so that threads can take turns with them.

use std::collections::HashSet;
use std::hash::BuildHasherDefault;

use super::seat::{Tenancy, Tenant};
use super::thread_bound::{self, Header, ThreadBound, has_owner, with_header};
use super::threads::Thread;
use crate::error::{Error, Result, Status};
use crate::hash::NumberHasher;
use crate::object::{self, Kind, Ref};
use crate::sys::thread;

struct Domain;

// SAFETY: nothing else is of this kind.
unsafe impl ThreadBound for Domain {
    const KIND: Kind = Kind::Domain;
    type Shared = Tenancy;

    fn finish(&mut self, _: &Tenancy) {}

    fn for_each_held(&self, _: &mut dyn FnMut(Ref)) {}
}

pub fn create() -> Result<Ref> {
    thread_bound::create(Domain, Tenancy::of_domain()?)
}

pub fn enter(domain: Ref) -> Result<()> {
    visit(domain, true).map(drop)
}

/// False if another thread is inside.
pub fn try_enter(domain: Ref) -> Result<bool> {
    Ok(visit(domain, false)?.is_some())
}

fn visit(domain: Ref, waits: bool) -> Result<Option<Tenant>> {
    // A visit keeps this hold until it ends.
    let tenant = thread_bound::hold_shared::<Domain, _>(domain, Tenancy::tenant)?;
    let entered = thread::with(|thread: &Thread| thread.enter(domain, tenant, waits));
    if !matches!(entered, Ok(true)) {
        object::release_held_by_call(domain);
    }
    Ok(entered?.then_some(tenant))
}

pub fn leave(domain: Ref) -> Result<()> {
    if thread::with_existing(|thread: &Thread| thread.leave(domain)).transpose()? == Some(true) {
        return Ok(());
    }
    thread_bound::with_shared::<Domain, _>(domain, |_| {
        let text = "does not have this thread inside; expected one leave for each enter, \
                    on the same thread";
        Err(Error::new(Status::WrongThread, text).about(domain))
    })
}

/// Moves all of `thing` and what is nested in it, or nothing.
pub fn adopt(domain: Ref, thing: Ref) -> Result<()> {
    let moved = visit(domain, true)?.map_or(Ok(()), |heir| {
        let hand_over = |header: &Header| {
            header.owner.hand_to(heir);
            Ok(())
        };
        gather(thing, heir)?.into_iter().try_for_each(|each| with_header(each, hand_over))
    });
    leave(domain).and(moved)
}

/// `root`, and those of the things below it that are to move with it. All are idle.
fn gather(root: Ref, heir: Tenant) -> Result<Vec<Ref>> {
    let origin = with_header(root, |header| header.claim(root).map(|()| header.owner.tenant()))?;
    // What lies in a third domain was put there on purpose, and may be shared.
    let moves = |header: &Header| {
        let is_usable = header.try_claim()?;
        let Tenant { seat, serial } = header.owner.tenant();
        Ok(is_usable && (!seat.is_domain() || serial == origin.serial || serial == heir.serial))
    };
    let mut seen = HashSet::<Ref, BuildHasherDefault<NumberHasher>>::default();
    let (mut waiting, mut found) = (Vec::new(), Vec::new());
    let mut next = Some(root);
    while let Some(thing) = next {
        seen.try_reserve(1)?;
        if seen.insert(thing) && with_header(thing, moves)? {
            with_header(thing, |header| header.check_idle(thing))?;
            found.try_reserve(1)?;
            found.push(thing);
            push_nested(thing, &mut waiting)?;
        }
        next = waiting.pop();
    }
    Ok(found)
}

/// For a thing that the calling thread may use.
fn push_nested(thing: Ref, nested: &mut Vec<Ref>) -> Result<()> {
    let mut outcome = Ok(());
    thread_bound::for_each_held_by_own(thing, &mut |held| {
        // Another thread may forget one of the host's objects, but not one of the library's.
        if object::class_of(held).is_some_and(|class| has_owner(class.id)) && outcome.is_ok() {
            outcome = nested.try_reserve(1).map(|()| nested.push(held));
        }
    })?;
    Ok(outcome?)
}
