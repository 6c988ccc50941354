//! Writes IGV's XML.

use std::io::Write;

use rustc_hash::FxHashSet;

use super::escape::Escaped;
use crate::hints::NodeHints;
use crate::model::{
    DumpNode, FileBlock, Link, Markup, Properties, Property, Record, SUCCESSOR_TYPE, Snapshot,
};

/// `writeln!` to a `Vec`, which cannot fail.
macro_rules! put_line {
    ($out:expr, $($format:tt)*) => { _ = writeln!($out, $($format)*) };
}

#[derive(Default)]
pub struct Encoder {
    has_started: bool,
}

impl Encoder {
    fn start(&mut self, out: &mut Vec<u8>) {
        if !self.has_started {
            self.has_started = true;
            put_line!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#);
            put_line!(out, "<graphDocument>");
        }
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.start(out);
        put_line!(out, "</graphDocument>");
    }

    pub fn record(&mut self, out: &mut Vec<u8>, record: &Record) {
        self.start(out);
        match record {
            Record::Document(properties) => put_properties(out, None, properties, &[]),
            Record::Open(group) => {
                put_line!(out, "<group>");
                let name = Some(group.name.as_str()).filter(|name| !name.is_empty());
                if name.is_none() && group.properties.as_slice().is_empty() {
                    // IGV adds a group to its outline when its properties end.
                    put_line!(out, "<properties/>");
                }
                put_properties(out, name, &group.properties, &[]);
                put_extras(out, &group.extras);
            }
            Record::Addendum(parts) => {
                put_properties(out, None, &parts.properties, &[]);
                put_extras(out, &parts.extras);
            }
            Record::Close => put_line!(out, "</group>"),
            Record::Graph(snapshot) => self.graph(out, snapshot),
        }
    }

    pub fn graph(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot) {
        put_line!(out, r#"<graph name="{}">"#, Escaped(snapshot.name()));
        // A property `name` overrides the attribute, so if there is one it must agree.
        let name = snapshot.properties.get("name").map(|_| snapshot.name());
        put_properties(out, name, &snapshot.properties, &snapshot.hints_for_xml());
        put_nodes(out, snapshot);
        put_edges(out, snapshot);
        if !snapshot.blocks.is_empty() {
            put_line!(out, "<controlFlow>");
            let names = snapshot
                .blocks
                .iter()
                .map(|block| block.name.as_str())
                .collect();
            for block in &snapshot.blocks {
                put_block(out, snapshot, &names, block);
            }
            put_line!(out, "</controlFlow>");
        }
        put_extras(out, &snapshot.extras);
        put_line!(out, "</graph>");
    }
}

/// With a `name`, a property of that name that says something else is kept as `data.name`.
fn put_properties(out: &mut Vec<u8>, name: Option<&str>, own: &Properties, hints: &[Property]) {
    let new_name = name.filter(|&name| own.text("name") != Some(name));
    if new_name.is_none() && own.as_slice().is_empty() && hints.is_empty() {
        return;
    }
    put_line!(out, "<properties>");
    if let Some(name) = new_name {
        put_line!(out, r#"<p name="name">{}</p>"#, Escaped(name));
    }
    for property in own.as_slice().iter().chain(hints) {
        let key = match &*property.name {
            "name" if new_name.is_some() => "data.name",
            key => key,
        };
        put_line!(
            out,
            r#"<p name="{}">{}</p>"#,
            Escaped(key),
            Escaped(&property.value)
        );
    }
    put_line!(out, "</properties>");
}

fn put_nodes(out: &mut Vec<u8>, snapshot: &Snapshot) {
    let hints = NodeHints::new(snapshot);
    put_line!(out, "<nodes>");
    for (id, node) in snapshot.nodes() {
        put_line!(out, r#"<node id="{}">"#, node.id);
        let name = node.class.node_class().map(|_| node.name());
        put_properties(out, name.as_deref(), &node.properties, &hints.for_xml(id));
        put_line!(out, "</node>");
    }
    put_line!(out, "</nodes>");
}

fn put_edges(out: &mut Vec<u8>, snapshot: &Snapshot) {
    put_line!(out, "<edges>");
    for (_, node) in snapshot.nodes() {
        for link in node.links() {
            put_edge(out, node, &link, snapshot.at(link.target));
        }
    }
    put_line!(out, "</edges>");
}

fn put_edge(out: &mut Vec<u8>, holder: &DumpNode, link: &Link<'_>, target: &DumpNode) {
    let from = if link.is_successor {
        holder.id
    } else {
        target.id
    };
    let to = if link.is_successor {
        target.id
    } else {
        holder.id
    };
    let is_from_xml = holder.class.node_class().is_none();
    let (from_index, to_index) = if is_from_xml {
        (link.slot.port, link.slot.index)
    } else if link.is_successor {
        // Edges that agree in ends and slots count as one, so it gets slots that no input has.
        (link.slot.index + 1, target.inputs.len() as i32)
    } else {
        (0, link.slot.index)
    };
    _ = write!(out, r#"<edge from="{from}" to="{to}""#);
    _ = write!(out, r#" fromIndex="{from_index}" toIndex="{to_index}""#);

    let label = link.indexed_name();
    if !label.is_empty() {
        _ = write!(out, r#" label="{}""#, Escaped(label));
    }
    if !link.type_name.is_empty() {
        _ = write!(out, r#" type="{}""#, Escaped(link.type_name));
    } else if link.is_successor {
        _ = write!(out, r#" type="{SUCCESSOR_TYPE}""#);
    }
    put_line!(out, "/>");
}

fn put_block(out: &mut Vec<u8>, snapshot: &Snapshot, names: &FxHashSet<&str>, block: &FileBlock) {
    put_line!(out, r#"<block name="{}">"#, Escaped(&block.name));
    // IGV looks up each successor and member, so those that the graph lacks are left out.
    put_line!(out, "<successors>");
    for name in &block.successors {
        if names.contains(name.as_str()) {
            put_line!(out, r#"<successor name="{}"/>"#, Escaped(name));
        }
    }
    put_line!(out, "</successors>");
    put_line!(out, "<nodes>");
    for &id in &block.nodes {
        if snapshot.node(id).is_some() {
            put_line!(out, r#"<node id="{id}"/>"#);
        }
    }
    put_line!(out, "</nodes>");
    put_extras(out, &block.extras);
    put_line!(out, "</block>");
}

fn put_extras(out: &mut Vec<u8>, extras: &[Markup]) {
    for markup in extras {
        put_line!(out, "{markup}");
    }
}
