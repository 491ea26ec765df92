//! Finds the groups of objects that only keep each other alive. Nothing here recurses.

use std::fmt::{self, Write};

use super::graph::{Graph, NONE};
use super::{Counted, Report, tracker};
use crate::error::{Result, Text};
use crate::object::Ref;

const STEPS_SHOWN: usize = 24;
const HISTORIES_SHOWN: usize = 40;

/// The strongly connected groups that have a cycle and that no root leads to.
pub struct Cycles {
    /// For each node, the first node of its group, or `NONE`.
    pub group_of: Vec<u32>,
    groups: Vec<Group>,
}

struct Group {
    first: u32,
    size: usize,
}

impl Cycles {
    /// Only the groups with a new member.
    pub fn find(graph: &Graph) -> Result<Self> {
        let mut search = Search {
            graph,
            finished: reachable_from_roots(graph)?,
            lowest: graph.table(NONE)?,
            open: graph.list()?,
            trail: graph.list()?,
            cycles: Self { group_of: graph.table(NONE)?, groups: Vec::new() },
        };
        for start in graph.numbers() {
            if !search.finished[start as usize] {
                search.explore(start)?;
            }
        }
        search.cycles.groups.sort_unstable_by_key(|group| group.first);
        Ok(search.cycles)
    }
}

fn reachable_from_roots(graph: &Graph) -> Result<Vec<bool>> {
    let (mut reached, mut waiting) = (graph.table(false)?, graph.list()?);
    let mut is_first_visit = |node: &u32| !std::mem::replace(&mut reached[*node as usize], true);
    let roots = graph.numbers().filter(|&node| graph.node(node).is_root);
    roots.filter(&mut is_first_visit).for_each(|root| waiting.push(root));
    while let Some(node) = waiting.pop() {
        let held = graph.held_by(node).iter().copied();
        held.filter(&mut is_first_visit).for_each(|next| waiting.push(next));
    }
    Ok(reached)
}

/// Tarjan's algorithm, with a node's position in `open` as its index.
struct Search<'a> {
    graph: &'a Graph,
    /// Kept by a root, or its group is known.
    finished: Vec<bool>,
    /// The lowest position in `open` that a node is known to lead to; `NONE` before its visit.
    lowest: Vec<u32>,
    /// Visited and not finished.
    open: Vec<u32>,
    trail: Vec<Step>,
    cycles: Cycles,
}

struct Step {
    position: u32,
    next_edge: usize,
}

impl Search<'_> {
    fn explore(&mut self, start: u32) -> Result<()> {
        self.enter(start);
        while let Some(step) = self.trail.last_mut() {
            let (position, node) = (step.position, self.open[step.position as usize]);
            match self.graph.held_by(node).get(step.next_edge).map(|&next| next as usize) {
                Some(next) if self.finished[next] => step.next_edge += 1,
                // The edge is looked at again on the way back.
                Some(next) if self.lowest[next] == NONE => self.enter(next as u32),
                Some(next) => {
                    self.lowest[node as usize] = self.lowest[node as usize].min(self.lowest[next]);
                    step.next_edge += 1;
                }
                None => {
                    self.trail.pop();
                    if self.lowest[node as usize] == position {
                        self.close(position as usize)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn enter(&mut self, node: u32) {
        let position = self.open.len() as u32;
        self.lowest[node as usize] = position;
        self.open.push(node);
        self.trail.push(Step { position, next_edge: 0 });
    }

    /// Finishes the group that `open` has from `position` on.
    fn close(&mut self, position: usize) -> Result<()> {
        let members = &self.open[position..];
        let first = members.iter().copied().fold(NONE, u32::min);
        if (members.len() > 1 || self.graph.held_by(first).contains(&first))
            && members.iter().any(|&member| self.graph.node(member).is_new)
        {
            self.cycles.groups.try_reserve(1)?;
            self.cycles.groups.push(Group { first, size: members.len() });
            members.iter().for_each(|&member| self.cycles.group_of[member as usize] = first);
        }
        self.open.drain(position..).for_each(|member| self.finished[member as usize] = true);
        Ok(())
    }
}

/// Finds a shortest way round each group. The groups share its tables, as they share no node.
struct Paths {
    came_from: Vec<u32>,
    nodes: Vec<u32>,
}

impl Paths {
    /// From `first` to the node that leads back to it.
    fn round(&mut self, graph: &Graph, cycles: &Cycles, first: u32) -> &[u32] {
        let Self { came_from, nodes } = self;
        nodes.clear();
        nodes.push(first);
        let mut searched = 0;
        while !graph.held_by(nodes[searched]).contains(&first) {
            for &next in graph.held_by(nodes[searched]) {
                if cycles.group_of[next as usize] == first && came_from[next as usize] == NONE {
                    came_from[next as usize] = nodes[searched];
                    nodes.push(next);
                }
            }
            searched += 1;
        }
        let back = |&node: &u32| (node != first).then(|| came_from[node as usize]);
        let backwards = std::iter::successors(Some(nodes[searched]), back);
        nodes.clear();
        backwards.for_each(|node| nodes.push(node));
        nodes.reverse();
        nodes
    }
}

pub fn report_cycles(since: Ref) -> Result<Report> {
    let graph = Graph::take(since)?;
    let cycles = Cycles::find(&graph)?;
    let mut paths = Paths { came_from: graph.table(NONE)?, nodes: graph.list()? };
    let found = cycles.groups.len();
    let mut text = Text::of(Counted(found, "ownership cycle"))?;
    let mut histories_left = HISTORIES_SHOWN;
    for group in &cycles.groups {
        let path = paths.round(&graph, &cycles, group.first);
        write_path(&mut text, &graph, path, group.size)?;
        for &node in path.iter().take(STEPS_SHOWN.min(histories_left)) {
            if let Some(story) = tracker::story(graph.node(node).handle) {
                write!(text, "\n{}", graph.label(node))?;
                story.write(&mut text)?;
                histories_left -= 1;
            }
        }
    }
    Ok(Report { text, found })
}

fn write_path(out: &mut Text, graph: &Graph, path: &[u32], group_size: usize) -> fmt::Result {
    out.write_str("\ncycle: ")?;
    for &node in path.iter().take(STEPS_SHOWN) {
        write!(out, "{} -> ", graph.label(node))?;
    }
    if path.len() > STEPS_SHOWN {
        write!(out, "({} more) -> ", path.len() - STEPS_SHOWN)?;
    }
    write!(out, "{}", graph.label(path[0]))?;
    if group_size > path.len() {
        write!(out, " (in a group of {group_size})")?;
    }
    Ok(())
}
