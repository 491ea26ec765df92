//! A list of classes: those that are tracked, or those that leak reports leave out.

use hashbrown::HashMap;

use crate::error::{Error, Plain, Result, Text};
use crate::object::{Class, ClassId, TypeName};

/// Somebody who writes one of these means a switch, and would wait in vain for such a class.
const SWITCH_WORDS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "all", "none"];

const NOT_UNDERSTOOD: Error =
    Error::invalid("expected 0, 1, or class names with commas between them");

pub enum Selection {
    All,
    Listed { names: Vec<Text>, verdicts: HashMap<TypeName, bool> },
}

impl Selection {
    /// `None` turns tracking off.
    pub fn parse(value: &[u8]) -> Result<Option<Self>> {
        match value.trim_ascii() {
            b"" | b"0" => return Ok(None),
            b"1" => return Ok(Some(Self::All)),
            _ => {}
        }
        let mut names = Vec::new();
        for name in split_outside_brackets(value).map(<[u8]>::trim_ascii) {
            let is_switch = |word: &&str| name.eq_ignore_ascii_case(word.as_bytes());
            if !name.iter().any(|&byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
                || SWITCH_WORDS.iter().any(is_switch)
            {
                return Err(NOT_UNDERSTOOD);
            }
            names.try_reserve(1)?;
            names.push(Text::of(Plain(name))?);
        }
        Ok(Some(Self::Listed { names, verdicts: HashMap::new() }))
    }

    /// Whether an object is selected, by its real type or by its class.
    pub fn has(&mut self, class: ClassId, name: TypeName) -> bool {
        self.has_name(name) || self.has_class(class.class())
    }

    /// Whether the class or one of its ancestors is selected.
    pub fn has_class(&mut self, class: &Class) -> bool {
        class.lineage().any(|class| self.has_name(TypeName::of_class(class)))
    }

    fn has_name(&mut self, name: TypeName) -> bool {
        let Self::Listed { names, verdicts } = self else { return true };
        if let Some(&verdict) = verdicts.get(&name) {
            return verdict;
        }
        let Ok(shown) = Text::of(name) else { return false };
        let verdict = names.iter().any(|listed| is_called(shown.as_str(), listed.as_str()));
        if verdicts.try_reserve(1).is_ok() {
            verdicts.insert(name, verdict);
        }
        verdict
    }
}

/// The namespace may be left out, and `scope::*` is everything in one.
fn is_called(name: &str, listed: &str) -> bool {
    let scope = listed.strip_suffix('*').filter(|scope| scope.ends_with("::"));
    scope.is_some_and(|scope| name.starts_with(scope))
        || name.strip_suffix(listed).is_some_and(|scope| scope.is_empty() || scope.ends_with("::"))
}

/// The comma in `Pair<int, int>` is part of a name.
fn split_outside_brackets(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut depth = 0usize;
    list.split(move |&byte| {
        match byte {
            b'<' => depth += 1,
            b'>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        byte == b',' && depth == 0
    })
}
