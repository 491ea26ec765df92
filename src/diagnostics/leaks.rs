//! The reports that tell histories: of everything that is alive, and of one object.

use std::cmp::Reverse;
use std::fmt::Write;

use hashbrown::HashMap;

use super::census::{Census, Sighting};
use super::{Counted, Report, tracker};
use crate::error::{Result, Text};
use crate::fallible::try_collect;
use crate::object::{self, Ref};

const HISTORIES_SHOWN: usize = 40;
/// So that one busy class cannot crowd out the others.
const HISTORIES_FOR_EACH_NAME: usize = 4;

/// Objects with one name and the same places in their histories.
struct Alike {
    number: u32,
    example: Ref,
    objects: usize,
}

/// The table, and then the commonest histories.
pub fn report_leaks(since: Ref) -> Result<Report> {
    let mut groups = HashMap::new();
    let census = Census::take_with(since, |Sighting { handle, class, name, number }| {
        if let Some(places) = tracker::with_ledger(|ledger| ledger.fingerprint(handle, class, name))
        {
            groups.try_reserve(1)?;
            let first = Alike { number, example: handle, objects: 0 };
            groups.entry((number, places)).or_insert(first).objects += 1;
        }
        Ok(())
    })?;
    let mut groups = try_collect(groups.into_values())?;
    groups.sort_unstable_by_key(|group| (Reverse(group.objects), group.example.index()));

    let Report { mut text, found } = census.table()?;
    let mut shown = [None; HISTORIES_SHOWN];
    let mut untold = 0;
    for Alike { number, example, objects } in groups {
        let of_name = shown.iter().filter(|&&told| told == Some(number)).count();
        let place = shown.iter_mut().find(|place| place.is_none());
        let Some(place) = place.filter(|_| of_name < HISTORIES_FOR_EACH_NAME) else {
            untold += objects;
            continue;
        };
        *place = Some(number);
        write!(text, "\n{} {:#x} {}", census.names.text(number), example.0, State(example))?;
        if objects > 1 {
            write!(text, ", with {} more like it", objects - 1)?;
        }
        tracker::story(example).map_or(Ok(()), |story| story.write(&mut text))?;
    }
    if untold > 0 {
        write!(text, "\nNot shown: the histories of {}", Counted(untold, "other object"))?;
    }
    Ok(Report { text, found })
}

/// For an object that is alive or dead.
pub fn report_history(handle: Ref) -> Result<Text> {
    if !object::is_alive(handle) && !object::has_died(handle) {
        return Err(object::stale(handle));
    }
    let mut text = object::name_of(handle).map_or_else(|| Text::of("handle"), Text::of)?;
    write!(text, " {:#x} {}", handle.0, State(handle))?;
    match tracker::story(handle) {
        Some(story) => story.write(&mut text)?,
        None => text.write_str("\n  no history is kept; see TENURE_TRACK")?,
    }
    Ok(text)
}

struct State(Ref);

impl std::fmt::Display for State {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match object::retain_count(self.0) {
            0 => out.write_str("is destroyed"),
            count => write!(out, "has a count of {count}"),
        }
    }
}
