//! Makes a snapshot of any graph, from its descriptors.

use node_runtime::flow::Schedule;
use node_runtime::{Arity, Field, FieldKind, Graph, NodeId};
use rustc_hash::FxHashMap;

use crate::model::{
    CHILD_TYPE, DumpNode, Entity, FileBlock, Interner, NodeClass, Port, Properties, Property,
    RawEdge, Slot, Snapshot, Value,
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
    /// # Panics
    /// If the graph has given out 2^31 ids or more.
    pub fn capture(
        name: impl Into<String>,
        graph: &Graph,
        schedule: Option<&Schedule>,
    ) -> Snapshot {
        let mut classes = FxHashMap::default();
        let mut texts = Interner::default();
        let mut nodes = Vec::new();
        let mut edges = Vec::new();
        for id in graph.nodes() {
            let class = graph.class_of(id);
            let described = classes.entry(class).or_insert_with(|| describe(class));
            let properties = properties(graph, id, &mut texts);
            nodes.push(DumpNode::new(file_id(id), properties, described.clone()));
            push_edges(&mut edges, graph, id, class.inputs());
            push_edges(&mut edges, graph, id, successor_fields(class));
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
    let class_name = texts.intern(graph.class_of(id).name());
    let mut list = vec![Property::text(texts.intern("name"), class_name)];
    for (field, value) in graph.data(id) {
        let name = if RESERVED.contains(&field.name()) {
            texts.intern(&format!("data.{}", field.name()))
        } else {
            texts.intern(field.name())
        };
        list.push(Property::text(name, format!("{value:?}")));
    }
    if let Some(location) = graph.location(id) {
        list.push(Property::text(
            texts.intern("location"),
            location.to_string(),
        ));
    }
    Properties::take(&mut list)
}

/// Children go in successor ports, as in Truffle's dumps of syntax trees.
fn successor_fields(class: &node_runtime::NodeClass) -> impl Iterator<Item = &'static Field> {
    class.successors().chain(class.children())
}

fn describe(class: &node_runtime::NodeClass) -> Value {
    let inputs = class.inputs().map(port).collect();
    let successors = successor_fields(class).map(port).collect();
    NodeClass::named(class.name(), inputs, successors).into_value()
}

fn port(field: &Field) -> Port {
    let kind = match field.kind() {
        FieldKind::Input => Entity::input_type("Value"),
        FieldKind::Child => Value::text(CHILD_TYPE),
        _ => Value::default(),
    };
    Port {
        is_list: !matches!(field.arity(), Arity::One | Arity::Optional),
        name: Value::text(field.name()),
        kind,
    }
}

fn push_edges(
    edges: &mut Vec<RawEdge>,
    graph: &Graph,
    id: NodeId,
    fields: impl Iterator<Item = &'static Field>,
) {
    let mut index = 0;
    for (port, field) in (0..).zip(fields) {
        for target in graph.targets(id, field) {
            let slot = Slot {
                target_id: target.map_or(-1, file_id),
                index,
                port,
                label: None,
            };
            edges.push(RawEdge {
                holder: file_id(id),
                is_filled: target.is_some(),
                is_successor: field.kind() != FieldKind::Input,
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
