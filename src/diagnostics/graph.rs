//! A snapshot of who holds whom.

use std::ffi::c_void;
use std::fmt;
use std::iter::repeat_n;

use super::census::Names;
use super::mark;
use crate::error::{Error, Result, Text};
use crate::fallible::try_collect;
use crate::object::inspect::Inspector;
use crate::object::{self, Object, Ref, TypeName};
use crate::ownership;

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
    /// Its edges start where the previous node's end.
    edges_end: usize,
}

pub struct Graph {
    pub nodes: Vec<Node>,
    edges: Vec<u32>,
    names: Names,
}

/// Collects references for callers that cannot be told of a failure.
#[derive(Default)]
struct Collector {
    held: Vec<Ref>,
    out_of_memory: bool,
}

impl Collector {
    fn add(&mut self, handle: Ref) -> bool {
        match self.held.try_reserve(1) {
            Ok(()) => self.held.push(handle),
            Err(_) => self.out_of_memory = true,
        }
        !self.out_of_memory
    }

    /// # Safety
    /// `object` must stay alive meanwhile.
    unsafe fn add_held_by(&mut self, object: Object) {
        unsafe extern "C" fn visit(collector: *mut c_void, element: u64) -> bool {
            // SAFETY: the lister hands back the pointer that it was given below.
            unsafe { &mut *collector.cast::<Collector>() }.add(Ref(element))
        }
        if object.class.is_built_in() {
            // SAFETY: the caller's promise. Another thread's lists nothing, so what it holds
            // becomes a root.
            unsafe { ownership::for_each_held(object, &mut |handle| _ = self.add(handle)) };
        }
        for lister in object.class.class().listers() {
            // SAFETY: `set_lister` was promised that it accepts the data of a live object.
            unsafe { lister(object.data, Some(visit), std::ptr::from_mut(self).cast()) };
        }
    }
}

impl Graph {
    /// Of everything alive, since an old object may be what keeps a new one.
    pub fn take(since: Ref) -> Result<Self> {
        let new = mark::live_since(since)?;
        let (mut graph, held) = Self::inspect(mark::live_handles()?)?;
        let slots = graph.nodes.last().map_or(0, |node| node.handle.index() as usize + 1);
        let mut by_slot = try_collect(repeat_n(NONE, slots))?;
        for (number, node) in (0..).zip(&graph.nodes) {
            by_slot[node.handle.index() as usize] = number;
        }
        let find = |nodes: &[Node], handle: Ref| {
            let number = *by_slot.get(handle.index() as usize)?;
            (nodes.get(number as usize)?.handle == handle).then_some(number)
        };

        let Self { nodes, edges, .. } = &mut graph;
        edges.try_reserve_exact(held.len())?;
        let mut start = 0;
        for holder in 0..nodes.len() {
            for &handle in &held[start..nodes[holder].edges_end] {
                let Some(number) = find(nodes, handle) else { continue };
                edges.push(number);
                nodes[number as usize].held = nodes[number as usize].held.saturating_add(1);
            }
            start = std::mem::replace(&mut nodes[holder].edges_end, edges.len());
        }
        for handle in new {
            if let Some(number) = find(nodes, handle) {
                nodes[number as usize].is_new = true;
            }
        }
        for node in nodes {
            node.is_root =
                node.held != node.count || object::retain_count(node.handle) != node.count;
        }
        Ok(graph)
    }

    /// The nodes, with their `edges_end` in the list of handles that comes with them.
    fn inspect(handles: Vec<Ref>) -> Result<(Self, Vec<Ref>)> {
        let (mut nodes, mut names) = (Vec::new(), Names::default());
        nodes.try_reserve_exact(handles.len())?;
        let mut collector = Collector::default();
        let mut inspector = Inspector::begin()?;
        for handle in handles {
            let seen = inspector.inspect(handle, |object| {
                // SAFETY: it is under inspection.
                unsafe {
                    collector.add_held_by(object);
                    (TypeName::of(object), object::retain_count(handle))
                }
            });
            let Some((name, count)) = seen else { continue };
            let (name, edges_end) = (names.number(name)?, collector.held.len());
            nodes.push(Node {
                handle,
                count,
                held: 0,
                is_new: false,
                is_root: true,
                name,
                edges_end,
            });
        }
        if collector.out_of_memory {
            return Err(Error::NO_MEMORY);
        }
        Ok((Self { nodes, edges: Vec::new(), names }, collector.held))
    }

    pub fn numbers(&self) -> std::ops::Range<u32> {
        0..self.nodes.len() as u32
    }

    pub fn node(&self, number: u32) -> &Node {
        &self.nodes[number as usize]
    }

    /// Once for each reference.
    pub fn held_by(&self, number: u32) -> &[u32] {
        let start = number.checked_sub(1).map_or(0, |previous| self.node(previous).edges_end);
        &self.edges[start..self.node(number).edges_end]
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
