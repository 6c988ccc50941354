//! Makes a snapshot of any graph, from its descriptors.

mod ports;

use std::sync::Arc;

use node_runtime::__private::printed;
use node_runtime::flow::Schedule;
use node_runtime::{Field, FieldKind, Graph, NodeId};
use rustc_hash::FxHashMap;

use self::ports::{FilledPort, PortShape, ports_of};
use crate::model::{
    DumpNode, FileBlock, Interner, NodeClass, Properties, Property, RawEdge, Slot, Snapshot, Value,
};

/// Viewers give these properties a meaning, so a data field of such a name becomes `data.name`.
const RESERVED: [&str; 8] = [
    "name", "id", "idx", "class", "block", "category", "location", "label",
];

impl Snapshot {
    /// Describes a graph of any classes: class names, edges named by field, data as properties in
    /// its `Debug` form, and the blocks of `schedule`. A node's id in the snapshot is its
    /// [`NodeId::index`].
    ///
    /// An edge inside an `#[edges]` field is named by its path, and the whole field is also a
    /// property, as the graph prints it.
    ///
    /// If the graph holds an `ssa::Function`, a [report](crate::HtmlReport) shows its text.
    ///
    /// # Panics
    /// If the graph has given out 2^31 ids or more.
    pub fn capture(
        name: impl Into<String>,
        graph: &Graph,
        schedule: Option<&Schedule>,
    ) -> Snapshot {
        let mut snapshot = Snapshot::capture_for_file(name, graph, schedule);
        snapshot.printed = printed(graph).map(Arc::new);
        snapshot
    }

    /// Without the text, which only a report shows.
    pub(crate) fn capture_for_file(
        name: impl Into<String>,
        graph: &Graph,
        schedule: Option<&Schedule>,
    ) -> Snapshot {
        let mut classes = FxHashMap::default();
        let mut texts = Interner::default();
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        for id in graph.nodes() {
            let ports = ports_of(graph, id);
            let input_count = ports.partition_point(|port| port.shape.kind == FieldKind::Input);
            push_edges(&mut edges, id, &ports[..input_count]);
            push_edges(&mut edges, id, &ports[input_count..]);

            let name = graph.class_of(id).name();
            let shapes: Vec<_> = ports.into_iter().map(|port| port.shape).collect();
            let described = classes
                .entry((name, shapes))
                .or_insert_with_key(|(name, shapes)| describe(name, shapes));
            let properties = properties(graph, id, &mut texts);
            nodes.push(DumpNode::new(file_id(id), properties, described.clone()));
        }
        let mut snapshot = Snapshot::assemble(nodes, edges, &mut Vec::new());
        snapshot.name = name.into();
        snapshot.is_captured = true;
        snapshot.blocks = schedule.map(blocks).unwrap_or_default();
        snapshot
    }
}

fn file_id(id: NodeId) -> i32 {
    i32::try_from(id.index()).expect("the dump formats have 31-bit ids")
}

fn properties(graph: &Graph, id: NodeId, texts: &mut Interner) -> Properties {
    let class = graph.class_of(id);
    let class_name = texts.intern(class.name());
    let mut list = vec![Property::text(texts.intern("name"), class_name)];

    // The data inside an `#[edges]` field is told with that field, where its place shows.
    let is_own = |field: &Field| class.fields().get(field.index()) == Some(field);
    let mut own_data = graph.data(id).filter(|(field, _)| is_own(field)).peekable();
    for field in class.fields() {
        let text = if field.kind() == FieldKind::Nested {
            graph.display_field(id, field).to_string()
        } else if let Some((_, value)) = own_data.next_if(|(other, _)| *other == field) {
            format!("{value:?}")
        } else {
            continue;
        };
        let name = if RESERVED.contains(&field.name()) {
            texts.intern(&format!("data.{}", field.name()))
        } else {
            texts.intern(field.name())
        };
        list.push(Property::text(name, text));
    }
    if let Some(location) = graph.location(id) {
        let name = texts.intern("location");
        list.push(Property::text(name, location.to_string()));
    }
    Properties::take(&mut list)
}

/// Children go in successor ports, as in Truffle's dumps of syntax trees.
fn describe(name: &str, shapes: &[PortShape]) -> Value {
    let input_count = shapes.partition_point(|shape| shape.kind == FieldKind::Input);
    let mut inputs: Vec<_> = shapes.iter().map(PortShape::to_port).collect();
    let successors = inputs.split_off(input_count);
    NodeClass::named(name, inputs, successors).into_value()
}

/// `ports` are all the node's inputs, or all its other ports.
fn push_edges(edges: &mut Vec<RawEdge>, holder: NodeId, ports: &[FilledPort]) {
    let mut index = 0;
    for (number, port) in (0..).zip(ports) {
        for &target in &port.targets {
            let slot = Slot {
                target_id: target.map_or(-1, file_id),
                index,
                port: number,
                label: None,
            };
            edges.push(RawEdge {
                holder: file_id(holder),
                is_filled: target.is_some(),
                is_successor: port.shape.kind != FieldKind::Input,
                slot,
            });
            index += 1;
        }
    }
}

fn blocks(schedule: &Schedule) -> Vec<FileBlock> {
    let mut blocks = Vec::new();
    for block in schedule.cfg().blocks() {
        let successors = schedule.cfg().successors(block).iter();
        blocks.push(FileBlock {
            name: block.index().to_string(),
            nodes: schedule.nodes(block).iter().copied().map(file_id).collect(),
            successors: successors.map(|next| next.index().to_string()).collect(),
            extras: Vec::new(),
        });
    }
    blocks
}
