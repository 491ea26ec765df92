//! The reports that tell histories: of everything that is alive, and of one object.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use hashbrown::HashMap;

use super::census::{Census, Names, Sighting};
use super::history::Story;
use super::selection::Selection;
use super::{Counted, Report, symbols, tracker};
use crate::error::{Error, Result, Status, Text};
use crate::fallible::try_collect;
use crate::object::{self, Ref};
use crate::sync::{Mutex, lock_private};

const HISTORIES_SHOWN: usize = 40;
/// So that one busy class cannot crowd out the others.
const HISTORIES_FOR_EACH_NAME: usize = 4;

static IGNORED: Mutex<Option<Selection>> = Mutex::new(None);

/// Objects with one name and the same places in their histories.
struct Alike {
    number: u32,
    example: Ref,
    objects: usize,
}

/// Replaces the list of classes that leak reports leave out.
pub fn ignore_leaks(classes: &[u8]) -> Result<()> {
    match Selection::parse(classes) {
        Ok(Some(Selection::All)) | Err(Error { status: Status::InvalidArgument, .. }) => {
            Err(Error::invalid("expected 0, or class names with commas between them"))
        }
        parsed => parsed.map(|ignored| *lock_private(&IGNORED) = ignored),
    }
}

/// The table, a line for each of the commonest histories, and then those in full.
pub fn report_leaks(since: Ref) -> Result<Report> {
    let mut groups = HashMap::new();
    let census = Census::take_with(since, |Sighting { handle, class, name, number }| {
        if lock_private(&IGNORED).as_mut().is_some_and(|ignored| ignored.has(class, name)) {
            return Ok(false);
        }
        if let Some(places) = tracker::with_ledger(|ledger| ledger.fingerprint(handle, class, name))
        {
            groups.try_reserve(1)?;
            let first = Alike { number, example: handle, objects: 0 };
            groups.entry((number, places)).or_insert(first).objects += 1;
        }
        Ok(true)
    })?;
    let mut groups = try_collect(groups.into_values())?;
    let untold = keep_commonest(&mut groups);

    let Report { mut text, found } = census.table()?;
    if groups.len() > 1 {
        write_summary(&mut text, &groups, &census.names)?;
    }
    for Alike { number, example, objects } in groups {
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

/// Leaves the groups that are to be shown, the largest first. Returns the others' objects.
fn keep_commonest(groups: &mut Vec<Alike>) -> usize {
    groups.sort_unstable_by_key(|group| (Reverse(group.objects), group.example.index()));
    let mut shown = [None; HISTORIES_SHOWN];
    let mut untold = 0;
    groups.retain(|group| {
        let of_name = shown.iter().filter(|&&told| told == Some(group.number)).count();
        let place = shown.iter_mut().find(|place| place.is_none());
        let place = place.filter(|_| of_name < HISTORIES_FOR_EACH_NAME);
        let is_shown = place.map(|place| *place = Some(group.number)).is_some();
        untold += if is_shown { 0 } else { group.objects };
        is_shown
    });
    untold
}

fn write_summary(out: &mut Text, groups: &[Alike], names: &Names) -> fmt::Result {
    write!(out, "\nThe {} histories below, in short:", groups.len())?;
    for &Alike { number, example, objects } in groups {
        write!(out, "\n{objects:>9}  {}", names.text(number))?;
        let story = tracker::story(example);
        if let Some(creation) = story.as_ref().and_then(Story::creation)
            && let Some(maker) = symbols::maker(creation)?
        {
            write!(out, " made by {maker}")?;
        }
    }
    Ok(())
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

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match object::retain_count(self.0) {
            0 => out.write_str("is destroyed"),
            count => write!(out, "has a count of {count}"),
        }
    }
}
