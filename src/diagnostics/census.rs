//! Counts the live objects by name.

use std::cmp::Reverse;
use std::fmt::Write;

use hashbrown::HashMap;

use super::{Counted, Report, mark};
use crate::error::{Result, Text};
use crate::object::inspect::Inspector;
use crate::object::{ClassId, Ref, TypeName};

/// Numbers the names as they are shown, demangling each once. Types that read alike share one.
#[derive(Default)]
pub struct Names {
    of_type: HashMap<TypeName, u32>,
    of_text: HashMap<Text, u32>,
    texts: Vec<Text>,
}

impl Names {
    pub fn number(&mut self, name: TypeName) -> Result<u32> {
        if let Some(&number) = self.of_type.get(&name) {
            return Ok(number);
        }
        self.of_type.try_reserve(1)?;
        self.of_text.try_reserve(1)?;
        self.texts.try_reserve(1)?;
        let text = Text::of(name)?;
        let number = *self.of_text.entry(Text::of(&text)?).or_insert(self.texts.len() as u32);
        if number as usize == self.texts.len() {
            self.texts.push(text);
        }
        self.of_type.insert(name, number);
        Ok(number)
    }

    pub fn text(&self, number: u32) -> &Text {
        &self.texts[number as usize]
    }
}

/// One live object, as a census found it.
pub struct Sighting {
    pub handle: Ref,
    pub class: ClassId,
    pub name: TypeName,
    /// Among the census's `names`.
    pub number: u32,
}

pub struct Census {
    pub(super) names: Names,
    /// A name's number and its objects: the most first, and then by name.
    rows: Vec<(u32, usize)>,
    left_out: usize,
    since: Ref,
}

impl Census {
    pub fn take(since: Ref) -> Result<Self> {
        Self::take_with(since, |_| Ok(true))
    }

    /// Counts the objects for which `note` returns true.
    pub(super) fn take_with(
        since: Ref,
        mut note: impl FnMut(Sighting) -> Result<bool>,
    ) -> Result<Self> {
        let handles = mark::live_since(since)?;
        let (mut names, mut rows, mut left_out) = (Names::default(), Vec::new(), 0);
        let mut inspector = Inspector::begin()?;
        for handle in handles {
            // SAFETY: it is under inspection.
            let seen =
                inspector.inspect(handle, |live| (live.class, unsafe { TypeName::of(live) }));
            let Some((class, name)) = seen else { continue };
            let number = names.number(name)?;
            if number as usize == rows.len() {
                rows.try_reserve(1)?;
                rows.push((number, 0));
            }
            match note(Sighting { handle, class, name, number })? {
                true => rows[number as usize].1 += 1,
                false => left_out += 1,
            }
        }
        rows.retain(|&(_, count)| count > 0);
        rows.sort_unstable_by_key(|&(number, count)| (Reverse(count), names.text(number)));
        Ok(Self { names, rows, left_out, since })
    }

    pub fn rows(&self) -> impl Iterator<Item = (&Text, usize)> {
        self.rows.iter().map(|&(number, count)| (self.names.text(number), count))
    }

    pub fn table(&self) -> Result<Report> {
        let found = self.rows().map(|(_, count)| count).sum();
        let mut text = Text::of(Counted(found, "live object"))?;
        if !self.since.is_null() {
            text.write_str(" made since the mark")?;
        }
        if self.left_out > 0 {
            write!(text, ", and {} left out", self.left_out)?;
        }
        for (name, count) in self.rows() {
            write!(text, "\n{count:>9}  {name}")?;
        }
        Ok(Report { text, found })
    }
}
