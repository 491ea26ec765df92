//! What has happened to one object, and how a report tells it.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use super::Counted;
use super::stacks::{Stack, StackId, Stacks};
use super::symbols::write_stack;
use crate::error::Text;
use crate::fallible::try_collect;
use crate::object::Holder;
use crate::object::observer::Event;

const MOST_ENTRIES: usize = 16;

/// Repeats of an event at one stack share an entry, so that the traffic of every frame does not
/// push out the one retain that was never balanced.
#[derive(Default)]
pub struct History {
    /// In the order of their latest repeats.
    entries: Vec<Occurrence<StackId>>,
    /// How many events are in no entry.
    dropped: u32,
}

#[derive(Clone, Copy)]
struct Occurrence<S> {
    event: Event,
    /// After the latest repeat.
    count: u32,
    times: u32,
    stack: S,
}

impl History {
    pub fn add(&mut self, event: Event, count: u32, stack: &Stack, stacks: &mut Stacks) {
        let mut entry = Occurrence { event, count, times: 1, stack: stacks.add(stack) };
        let is_repeat = |old: &Occurrence<_>| {
            (old.event, old.stack) == (event, entry.stack) && old.count.min(count) > 0
        };
        if let Some(position) = self.entries.iter().position(is_repeat) {
            entry.times = self.remove(position, stacks).saturating_add(1);
        } else if self.entries.len() == MOST_ENTRIES {
            // The first entry stays, since it is the creation.
            self.dropped = self.remove(1, stacks).saturating_add(self.dropped);
        } else if self.entries.try_reserve_exact(1).is_err() {
            self.dropped = self.dropped.saturating_add(1);
            return stacks.remove(entry.stack);
        }
        self.entries.push(entry);
    }

    /// Returns how many events the entry stood for.
    fn remove(&mut self, position: usize, stacks: &mut Stacks) -> u32 {
        let entry = self.entries.remove(position);
        stacks.remove(entry.stack);
        entry.times
    }

    pub fn discard(&self, stacks: &mut Stacks) {
        self.entries.iter().for_each(|entry| stacks.remove(entry.stack));
    }

    /// Equal for objects that went through the same places, however often.
    pub fn hash_places(&self, hasher: &mut impl Hasher) {
        self.entries.iter().for_each(|entry| (entry.event, entry.stack).hash(hasher));
    }

    pub fn story(&self, stacks: &Stacks) -> Option<Story> {
        let entries = self.entries.iter().map(|&Occurrence { event, count, times, stack }| {
            Occurrence { event, count, times, stack: stacks.get(stack) }
        });
        Some(Story { entries: try_collect(entries).ok()?, dropped: self.dropped })
    }
}

/// A copy of a history, which can be told without holding a lock.
pub struct Story {
    entries: Vec<Occurrence<Stack>>,
    dropped: u32,
}

impl Story {
    pub fn creation(&self) -> Option<&Stack> {
        self.entries.first().filter(|first| first.event == Event::Created).map(|first| &first.stack)
    }

    /// Starts a new line for each entry.
    pub fn write(&self, out: &mut Text) -> fmt::Result {
        let (creation, rest) = match self.entries.split_first() {
            Some((first, rest)) if first.event == Event::Created => (Some(first), rest),
            _ => (None, &self.entries[..]),
        };
        match creation {
            Some(creation) => creation.write(out)?,
            None => out.write_str("\n  created before it was tracked")?,
        }
        if self.dropped > 0 {
            write!(out, "\n  ({} not kept)", Counted(self.dropped as usize, "event"))?;
        }
        // A drain is never the mistake, so the autorelease behind it is told as part of the death.
        let is_drain = |entry: &Occurrence<_>| {
            entry.count == 0 && entry.event == Event::Released(Some(Holder::Pool))
        };
        let fatal = rest.iter().rposition(|entry| entry.event == Event::Autoreleased);
        let fatal = fatal.filter(|_| rest.iter().any(is_drain));
        for (position, entry) in rest.iter().enumerate() {
            match fatal {
                Some(fatal) if position == fatal && entry.times == 1 => {}
                Some(fatal) if is_drain(entry) => {
                    out.write_str("\n  destroyed: drained by the pool; autoreleased at")?;
                    write_stack(out, &rest[fatal].stack)?;
                    out.write_str("\n    and drained at")?;
                    write_stack(out, &entry.stack)?;
                }
                _ => entry.write(out)?,
            }
        }
        Ok(())
    }
}

impl Occurrence<Stack> {
    fn write(&self, out: &mut Text) -> fmt::Result {
        let (what, holder) = match self.event {
            Event::Created => ("created", None),
            Event::Retained(holder) => ("retained", holder),
            Event::Released(Some(Holder::Pool)) => ("drained", Some(Holder::Pool)),
            Event::Released(holder) => ("released", holder),
            Event::Autoreleased => ("autoreleased", None),
            Event::Forgotten => ("deleted by the program", None),
        };
        let by = holder.map_or("", |holder| match holder {
            Holder::Pool => " by the pool",
            Holder::Container => " by a container",
            Holder::Timer => " by a timer",
            Holder::Call => " by a call that was using it",
        });
        match (self.event, self.count, self.times) {
            (Event::Created, ..) => write!(out, "\n  {what} at"),
            (_, 0, _) => write!(out, "\n  destroyed: {what}{by} at"),
            (_, count, 1) => write!(out, "\n  {what}{by} (count {count}) at"),
            (_, count, times) => {
                write!(out, "\n  {what}{by} {times} times (last count {count}) at")
            }
        }?;
        write_stack(out, &self.stack)
    }
}
