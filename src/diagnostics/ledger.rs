//! The histories of the live tracked objects, and of those that died most recently.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hasher};

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::history::{History, Story};
use super::selection::Selection;
use super::stacks::{Stack, Stacks};
use crate::object::observer::Event;
use crate::object::{self, Class, ClassId, Kind, Ref, TypeName};

pub const DEATHS_REMEMBERED: usize = 1 << 16;

pub struct Ledger {
    pub selection: Selection,
    /// By `slot_hash`.
    live: HashTable<Record>,
    dead: HashMap<Ref, Record>,
    /// The keys of `dead`, the oldest first.
    deaths: VecDeque<Ref>,
    stacks: Stacks,
    hasher: DefaultHashBuilder,
}

struct Record {
    handle: Ref,
    name: Option<TypeName>,
    /// Its latest name is not selected. It is asked again at later events, because a C++ object
    /// goes by the names of its bases until its constructor has finished.
    passed_over: bool,
    history: History,
}

/// Keeps neighbouring slots together, since a report walks them in order.
fn slot_hash(handle: Ref) -> u64 {
    const RUN: u64 = 8;
    let index = u64::from(handle.index());
    let spread = |value: u64| value.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    // The table picks a place by the low bits, and tells its occupants apart by the high ones.
    (spread(index) >> 32 << 32) + (spread(index / RUN) >> 36) * RUN + index % RUN
}

impl Ledger {
    pub fn new(selection: Selection) -> Self {
        let (live, dead, deaths, stacks, hasher) = Default::default();
        Self { selection, live, dead, deaths, stacks, hasher }
    }

    /// An object with a namer may turn out to have any name.
    pub fn wants_under_any_list(class: &Class) -> bool {
        class.namer().is_some()
    }

    pub fn wants(&mut self, class: &Class) -> bool {
        Self::wants_under_any_list(class)
            || class.id != Kind::Mark.class().id && self.selection.has_class(class)
    }

    fn find(&self, handle: Ref) -> Option<&Record> {
        let live = self.live.find(slot_hash(handle), |record| record.handle == handle);
        live.or_else(|| self.dead.get(&handle))
    }

    /// A release may be told after the death that followed it on another thread.
    fn find_mut(&mut self, handle: Ref) -> Option<(&mut Record, &mut Stacks)> {
        let live = self.live.find_mut(slot_hash(handle), |record| record.handle == handle);
        Some((live.or_else(|| self.dead.get_mut(&handle))?, &mut self.stacks))
    }

    /// A record is made only if the death that ends it is still to be told.
    fn find_or_make(&mut self, handle: Ref, is_death: bool) -> Option<(&mut Record, &mut Stacks)> {
        if !is_death && !object::is_alive(handle) {
            return self.find_mut(handle);
        }
        let rehash = |record: &Record| slot_hash(record.handle);
        if self.live.try_reserve(1, rehash).is_err() {
            return self.find_mut(handle);
        }
        let entry = self.live.entry(slot_hash(handle), |record| record.handle == handle, rehash);
        let new = || Record { handle, name: None, passed_over: false, history: History::default() };
        Some((entry.or_insert_with(new).into_mut(), &mut self.stacks))
    }

    fn take_live(&mut self, handle: Ref) -> Option<Record> {
        let entry = self.live.find_entry(slot_hash(handle), |record| record.handle == handle);
        Some(entry.ok()?.remove().0)
    }

    /// Takes note of the object's real name, if that could be asked. False if the event is of no
    /// interest; otherwise `add` must follow.
    pub fn admit(
        &mut self,
        handle: Ref,
        named: Option<(ClassId, TypeName)>,
        is_death: bool,
    ) -> bool {
        let selected = named.map(|(class, name)| self.selection.has(class, name));
        if is_death && selected == Some(false) {
            self.discard(handle);
            return false;
        }
        let Some((record, _)) = self.find_or_make(handle, is_death) else { return false };
        let name = named.map(|(_, name)| name).or(record.name);
        record.name = name.or_else(|| TypeName::of_handle(handle));
        record.passed_over = selected.map_or(record.passed_over, |selected| !selected);
        let admitted = !record.passed_over;
        if is_death && !admitted {
            self.discard(handle);
        }
        admitted
    }

    /// A creation is always of interest, so it needs no `admit`.
    pub fn add_creation(&mut self, handle: Ref, stack: &Stack) {
        let Some((record, stacks)) = self.find_or_make(handle, false) else { return };
        record.name = record.name.or_else(|| TypeName::of_handle(handle));
        record.history.add(Event::Created, 1, stack, stacks);
    }

    pub fn add(&mut self, handle: Ref, event: Event, count: u32, stack: &Stack) {
        let Some((record, stacks)) = self.find_mut(handle) else { return };
        record.history.add(event, count, stack, stacks);
        if count == 0 {
            self.move_to_dead(handle);
        }
    }

    fn move_to_dead(&mut self, handle: Ref) {
        if self.deaths.len() == DEATHS_REMEMBERED
            && let Some(oldest) = self.deaths.pop_front().and_then(|dead| self.dead.remove(&dead))
        {
            oldest.history.discard(&mut self.stacks);
        }
        if self.deaths.try_reserve(1).is_err() || self.dead.try_reserve(1).is_err() {
            self.discard(handle);
        } else if let Some(record) = self.take_live(handle) {
            self.deaths.push_back(handle);
            self.dead.insert(handle, record);
        }
    }

    pub fn discard(&mut self, handle: Ref) {
        if let Some(record) = self.take_live(handle) {
            record.history.discard(&mut self.stacks);
        }
    }

    pub fn name(&self, handle: Ref) -> Option<TypeName> {
        self.find(handle)?.name
    }

    pub fn story(&self, handle: Ref) -> Option<Story> {
        self.find(handle).filter(|record| !record.passed_over)?.history.story(&self.stacks)
    }

    /// Takes note of a name that a report has found, and gives a value that is equal for histories
    /// that read alike. `None` unless the object is selected and has a history.
    pub fn fingerprint(&mut self, handle: Ref, class: ClassId, name: TypeName) -> Option<u64> {
        let (selected, mut hasher) = (self.selection.has(class, name), self.hasher.build_hasher());
        let (record, _) = self.find_mut(handle).filter(|_| selected)?;
        (record.name, record.passed_over) = (Some(name), false);
        record.history.hash_places(&mut hasher);
        Some(hasher.finish())
    }
}
