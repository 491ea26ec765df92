//! Writes the ownership graph in Graphviz's DOT language.

use std::fmt::{self, Write};

use super::cycles::Cycles;
use super::graph::{Graph, NONE};
use crate::error::{Result, Text};
use crate::object::Ref;

const OPENING: &str = "digraph tenure {
  rankdir=LR;
  node [shape=box, fontname=\"Helvetica\", fontsize=11];";
const IN_CYCLE: &str = "color=red, penwidth=2";

/// The new objects, the old ones that hold them, and every member of their cycles.
pub fn report_graph(since: Ref) -> Result<Text> {
    let graph = Graph::take(since)?;
    let cycles = Cycles::find(&graph)?;
    let group = |node: u32| Some(cycles.group_of[node as usize]).filter(|&first| first != NONE);
    let is_subject = |node: &u32| graph.node(*node).is_new || group(*node).is_some();

    let mut out = Text::of(OPENING)?;
    for node in graph.numbers() {
        let mut held = graph.held_by(node).iter().copied().filter(is_subject).peekable();
        if is_subject(&node) || held.peek().is_some() {
            write_node(&mut out, &graph, node, group(node).is_some())?;
        }
        for next in held {
            write!(out, "\n  n{node} -> n{next}")?;
            if group(node).is_some() && group(node) == group(next) {
                write!(out, " [{IN_CYCLE}]")?;
            }
            out.write_char(';')?;
        }
    }
    out.write_str("\n}")?;
    Ok(out)
}

fn write_node(out: &mut Text, graph: &Graph, number: u32, in_cycle: bool) -> fmt::Result {
    let node = graph.node(number);
    write!(out, "\n  n{number} [label=\"")?;
    write_escaped(out, graph.name(number).as_str())?;
    write!(out, "\\n{:#x}\\ncount {}\"", node.handle.0, node.count)?;
    if in_cycle {
        write!(out, ", {IN_CYCLE}")?;
    }
    if node.is_root {
        out.write_str(", peripheries=2")?;
    }
    out.write_str(if node.is_new { "];" } else { ", style=dashed];" })
}

/// Graphviz reads escapes and HTML entities even in a quoted label.
fn write_escaped(out: &mut Text, mut name: &str) -> fmt::Result {
    while let Some(position) = name.find(['"', '\\', '&']) {
        out.write_str(&name[..position])?;
        out.write_str(match name.as_bytes()[position] {
            b'"' => "\\\"",
            b'\\' => "\\\\",
            _ => "&amp;",
        })?;
        name = &name[position + 1..];
    }
    out.write_str(name)
}
