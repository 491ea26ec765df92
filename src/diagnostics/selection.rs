//! A list of classes: those that are tracked, or those that leak reports leave out.

use std::hash::Hash;

use hashbrown::HashMap;

use crate::error::{Error, Plain, Result, Text};
use crate::object::{Class, ClassId, TypeName};

/// Somebody who writes one of these means a switch, and would wait in vain for such a class.
const SWITCH_WORDS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "all", "none"];

const NOT_UNDERSTOOD: Error =
    Error::invalid("expected 0, 1, or class names with commas between them");

pub enum Selection {
    All,
    Listed {
        names: Vec<Text>,
        of_names: HashMap<TypeName, bool>,
        of_classes: HashMap<ClassId, bool>,
    },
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
        Ok(Some(Self::Listed { names, of_names: HashMap::new(), of_classes: HashMap::new() }))
    }

    /// Whether an object is selected, by its real type or by its class.
    pub fn has(&mut self, class: ClassId, name: TypeName) -> bool {
        let Self::Listed { names, of_names, .. } = self else { return true };
        remember(of_names, name, || is_listed(name, names, true)) || self.has_class(class.class())
    }

    /// Whether the class or one of its ancestors is selected.
    pub fn has_class(&mut self, class: &Class) -> bool {
        let Self::Listed { names, of_classes, .. } = self else { return true };
        remember(of_classes, class.id, || {
            // `cocos2d::*` must not select a game's own types for being of the class `cocos2d::Ref`.
            let by_scope = class.namer().is_none();
            class.lineage().try_fold(false, |found, class| {
                Some(found || is_listed(TypeName::of_class(class), names, by_scope)?)
            })
        })
    }
}

/// A question that there was no memory for counts as a no, and is asked again next time.
fn remember<K: Eq + Hash>(
    verdicts: &mut HashMap<K, bool>,
    key: K,
    judge: impl FnOnce() -> Option<bool>,
) -> bool {
    if let Some(&verdict) = verdicts.get(&key) {
        return verdict;
    }
    let Some(verdict) = judge() else { return false };
    if verdicts.try_reserve(1).is_ok() {
        verdicts.insert(key, verdict);
    }
    verdict
}

fn is_listed(name: TypeName, names: &[Text], by_scope: bool) -> Option<bool> {
    let shown = Text::of(name).ok()?;
    let selects =
        |listed| is_called(shown.as_str(), listed) || by_scope && is_within(shown.as_str(), listed);
    Some(names.iter().map(Text::as_str).any(selects))
}

/// The namespace may be left out.
fn is_called(name: &str, listed: &str) -> bool {
    name.strip_suffix(listed).is_some_and(|scope| scope.is_empty() || scope.ends_with("::"))
}

/// `scope::*` is everything in a namespace.
fn is_within(name: &str, listed: &str) -> bool {
    listed.strip_suffix('*').is_some_and(|scope| scope.ends_with("::") && name.starts_with(scope))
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
