//! A snapshot of who holds whom.

use std::fmt;
use std::iter::repeat_n;
use std::ops::Range;

use super::census::Names;
use super::collector::Collector;
use super::holds::Holds;
use super::mark;
use crate::error::{Result, Text};
use crate::fallible::try_collect;
use crate::object::inspect::{self, Inspector, Listing};
use crate::object::{self, Ref, TypeName};

/// No node, in a table of them.
pub const NONE: u32 = u32::MAX;

pub struct Node {
    pub handle: Ref,
    pub count: u32,
    /// The edges that lead here.
    pub held: u32,
    /// Made since the report's mark.
    pub is_new: bool,
    /// Its count is not just that of its edges: the program, a pool or something unreadable has a
    /// reference too, or another thread is using it.
    pub is_root: bool,
    name: u32,
    edges: Range<usize>,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    /// The number of the node at each `Ref::index`.
    by_slot: Vec<u32>,
    edges: Vec<u32>,
    names: Names,
}

impl Graph {
    /// Of everything alive, since an old object may be what keeps a new one.
    pub fn take(since: Ref) -> Result<Self> {
        let new = mark::live_since(since)?;
        let handles = mark::live_handles()?;
        let slots = handles.last().map_or(0, |handle| handle.index() as usize + 1);
        let mut graph = Self {
            nodes: Vec::new(),
            by_slot: try_collect(repeat_n(NONE, slots))?,
            edges: Vec::new(),
            names: Names::default(),
        };
        graph.nodes.try_reserve_exact(handles.len())?;
        let mut holds = Holds::take()?;
        let mut held = graph.inspect(handles, &mut holds)?;
        for (owner, elements) in holds.by_owner() {
            let listed = &mut graph.nodes[owner as usize].edges;
            *listed = held.merge(listed.clone(), elements)?;
        }

        let held = held.finish()?;
        graph.edges.try_reserve_exact(held.len())?;
        for holder in 0..graph.nodes.len() {
            let start = graph.edges.len();
            for &handle in &held[graph.nodes[holder].edges.clone()] {
                let Some(number) = graph.find(handle) else { continue };
                graph.edges.push(number as u32);
                graph.nodes[number].held = graph.nodes[number].held.saturating_add(1);
            }
            graph.nodes[holder].edges = start..graph.edges.len();
        }
        for handle in new {
            if let Some(number) = graph.find(handle) {
                graph.nodes[number].is_new = true;
            }
        }
        for node in &mut graph.nodes {
            node.is_root =
                node.held != node.count || object::retain_count(node.handle) != node.count;
        }
        Ok(graph)
    }

    /// Adds the nodes, with their `edges` in the result.
    fn inspect(&mut self, handles: Vec<Ref>, holds: &mut Holds) -> Result<Collector> {
        let mut held = Collector::default();
        let mut inspector = Inspector::begin()?;
        let others_are_building = object::others_make_objects();
        let mut is_postponed = try_collect(repeat_n(false, handles.len()))?;
        for handle in handles {
            let number = self.nodes.len();
            let seen = inspector.inspect(handle, |object| -> Result<_> {
                let listing = inspect::listing(handle);
                is_postponed[number] = listing == Listing::Untouched
                    && others_are_building
                    && !object.class.is_built_in();
                let is_listed = listing != Listing::Forbidden && !is_postponed[number];
                // SAFETY: it is under inspection.
                unsafe {
                    let name = TypeName::of(object);
                    holds.add_object(number as u32, object, name)?;
                    let edges = if is_listed { held.add_held_by(object) } else { 0..0 };
                    Ok((name, object::retain_count(handle), edges))
                }
            });
            let Some((name, count, edges)) = seen.transpose()? else { continue };
            let name = self.names.number(name)?;
            self.by_slot[handle.index() as usize] = number as u32;
            let (is_new, is_root) = (false, true);
            self.nodes.push(Node { handle, count, held: 0, is_new, is_root, name, edges });
        }

        // An object whose only reference is another's has left its constructor.
        let mut next = 0;
        while others_are_building && let Some(handle) = held.get(next) {
            next += 1;
            let Some(number) = self.find(handle) else { continue };
            if std::mem::take(&mut is_postponed[number]) {
                let edges = inspector.inspect(handle, |object| {
                    // SAFETY: it is under inspection.
                    (inspect::listing(handle) != Listing::Forbidden)
                        .then(|| unsafe { held.add_held_by(object) })
                });
                self.nodes[number].edges = edges.flatten().unwrap_or_default();
            }
        }
        Ok(held)
    }

    fn find(&self, handle: Ref) -> Option<usize> {
        let number = *self.by_slot.get(handle.index() as usize)? as usize;
        (self.nodes.get(number)?.handle == handle).then_some(number)
    }

    pub fn numbers(&self) -> Range<u32> {
        0..self.nodes.len() as u32
    }

    pub fn node(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }

    /// Once for each reference.
    pub fn held_by(&self, number: u32) -> &[u32] {
        &self.edges[self.node(number).edges.clone()]
    }

    pub fn name(&self, number: u32) -> &Text {
        self.names.text(self.node(number).name)
    }

    /// The name and the handle.
    pub fn label(&self, number: u32) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            write!(out, "{} {:#x}", self.name(number), self.node(number).handle.0)
        })
    }

    /// A value for each node.
    pub fn table<T: Clone>(&self, initial: T) -> Result<Vec<T>> {
        try_collect(repeat_n(initial, self.nodes.len()))
    }

    /// An empty list that has room for every node.
    pub fn list<T>(&self) -> Result<Vec<T>> {
        let mut list = Vec::new();
        list.try_reserve_exact(self.nodes.len())?;
        Ok(list)
    }
}
