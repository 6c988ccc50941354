//! Writes IGV's XML.

use std::fmt::Display;
use std::io::Write;

use super::escape::Escaped;
use crate::node::{DumpNode, SUCCESSOR_TYPE};
use crate::snapshot::{FileBlock, Markup, Record, Snapshot};
use crate::value::Properties;

/// Writing to a `Vec` cannot fail.
macro_rules! line {
    ($out:expr, $($format:tt)*) => { _ = writeln!($out, $($format)*) };
}

#[derive(Default)]
pub struct Encoder {
    has_started: bool,
}

impl Encoder {
    fn start(&mut self, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.has_started, true) {
            line!(
                out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<graphDocument>"
            );
        }
    }

    pub fn finish(&mut self, out: &mut Vec<u8>) {
        self.start(out);
        line!(out, "</graphDocument>");
    }

    pub fn structure(&mut self, out: &mut Vec<u8>, record: &Record) {
        self.start(out);
        match record {
            Record::Document(document) => properties(out, None::<&str>, document),
            Record::Open(group) => {
                line!(out, "<group>");
                properties(
                    out,
                    Some(&group.name).filter(|name| !name.is_empty()),
                    &group.properties,
                );
                extras(out, &group.extras);
            }
            Record::Addendum(parts) => {
                properties(out, None::<&str>, &parts.properties);
                extras(out, &parts.extras);
            }
            Record::Close => line!(out, "</group>"),
            Record::Graph(snapshot) => self.graph(out, snapshot),
        }
    }

    pub fn graph(&mut self, out: &mut Vec<u8>, snapshot: &Snapshot) {
        line!(out, r#"<graph name="{}">"#, Escaped(snapshot.name()));
        // A property `name` would override the attribute.
        let is_misnamed = snapshot
            .properties
            .get("name")
            .is_some_and(|name| name.as_str() != Some(snapshot.name()));
        properties(
            out,
            is_misnamed.then_some(snapshot.name()),
            &snapshot.properties,
        );
        line!(out, "<nodes>");
        for (_, node) in snapshot.nodes() {
            line!(out, r#"<node id="{}">"#, node.id);
            properties(
                out,
                node.class.node_class().map(|_| node.name()),
                &node.properties,
            );
            line!(out, "</node>");
        }
        line!(out, "</nodes>\n<edges>");
        snapshot
            .nodes()
            .for_each(|(_, node)| edges(out, snapshot, node));
        line!(out, "</edges>");
        if !snapshot.blocks.is_empty() {
            line!(out, "<controlFlow>");
            snapshot
                .blocks
                .iter()
                .for_each(|it| block(out, snapshot, it));
            line!(out, "</controlFlow>");
        }
        extras(out, &snapshot.extras);
        line!(out, "</graph>");
    }
}

/// With a `name`, a property of that name that says something else is kept as `data.name`.
fn properties(out: &mut Vec<u8>, name: Option<impl Display>, properties: &Properties) {
    let own = properties.get("name");
    let name = name
        .map(|name| name.to_string())
        .filter(|name| own.and_then(|own| own.as_str()) != Some(name));
    if name.is_none() && properties.iter().len() == 0 {
        return;
    }
    line!(out, "<properties>");
    name.iter()
        .for_each(|name| line!(out, r#"<p name="name">{}</p>"#, Escaped(name)));
    for (key, value) in properties.iter() {
        line!(
            out,
            r#"<p name="{}">{}</p>"#,
            Escaped(if key == "name" && name.is_some() {
                "data.name"
            } else {
                key
            }),
            Escaped(value)
        );
    }
    line!(out, "</properties>");
}

fn edges(out: &mut Vec<u8>, snapshot: &Snapshot, node: &DumpNode) {
    let has_ports = node.class.node_class().is_some();
    for link in node.links() {
        let other = &snapshot.graph()[link.target];
        let (from, to) = if link.is_successor {
            (node.id, other.id)
        } else {
            (other.id, node.id)
        };
        // Edges that agree in ends and slots count as one, so a successor gets slots that no input has.
        let (from_index, to_index) = match (has_ports, link.is_successor) {
            (false, _) => (link.slot.port, link.slot.index),
            (true, false) => (0, link.slot.index),
            (true, true) => (link.slot.index + 1, other.inputs.len() as i32),
        };
        _ = write!(
            out,
            r#"<edge from="{from}" to="{to}" fromIndex="{from_index}" toIndex="{to_index}""#
        );
        let type_name = if link.is_successor && link.type_name.is_empty() {
            SUCCESSOR_TYPE
        } else {
            link.type_name
        };
        for (key, value) in [("label", &*link.label()), ("type", type_name)]
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
        {
            _ = write!(out, r#" {key}="{}""#, Escaped(value));
        }
        line!(out, "/>");
    }
}

fn block(out: &mut Vec<u8>, snapshot: &Snapshot, block: &FileBlock) {
    line!(
        out,
        "<block name=\"{}\">\n<successors>",
        Escaped(&block.name)
    );
    block
        .successors
        .iter()
        .for_each(|name| line!(out, r#"<successor name="{}"/>"#, Escaped(name)));
    line!(out, "</successors>\n<nodes>");
    // IGV looks each member up at once, and Graal's stale blocks list deleted nodes.
    block
        .nodes
        .iter()
        .filter(|&&id| snapshot.node(id).is_some())
        .for_each(|id| line!(out, r#"<node id="{id}"/>"#));
    line!(out, "</nodes>");
    extras(out, &block.extras);
    line!(out, "</block>");
}

fn extras(out: &mut Vec<u8>, extras: &[Markup]) {
    extras.iter().for_each(|markup| line!(out, "{markup}"));
}
