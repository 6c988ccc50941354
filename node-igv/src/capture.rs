//! Makes a snapshot of any graph, from its descriptors.

use node_runtime::flow::Schedule;
use node_runtime::{Arity, Field, FieldKind, Graph, NodeId};
use rustc_hash::FxHashMap;

use crate::node::{CHILD_TYPE, DumpNode, Slot};
use crate::object::{Entity, NodeClass, Port, value_input};
use crate::snapshot::{FileBlock, RawEdge, Snapshot};
use crate::value::{Interner, Properties, Value};

/// Viewers give these properties a meaning, so a data field of such a name becomes `data.name`.
const RESERVED: [&str; 8] = [
    "name", "id", "idx", "class", "block", "category", "location", "label",
];

impl Snapshot {
    /// Describes a graph of any classes: class names, edges named by field, data as properties in its `Debug` form,
    /// and the blocks of `schedule`. A node's id in the snapshot is its [`NodeId::index`].
    ///
    /// # Panics
    /// If the graph has given out 2^31 ids or more.
    pub fn capture(
        name: impl Into<String>,
        graph: &Graph,
        schedule: Option<&Schedule>,
    ) -> Snapshot {
        let (mut classes, mut texts) = (FxHashMap::default(), Interner::default());
        let (mut nodes, mut edges, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
        for id in graph.nodes() {
            let class = graph.class_of(id);
            pairs.push((
                texts.intern("name"),
                Value::text(texts.intern(class.name())),
            ));
            for (field, value) in graph.data(id) {
                let prefix = if RESERVED.contains(&field.name()) {
                    "data."
                } else {
                    ""
                };
                pairs.push((
                    texts.intern(&format!("{prefix}{}", field.name())),
                    Value::text(format!("{value:?}")),
                ));
            }
            pairs.extend(
                graph
                    .location(id)
                    .map(|location| (texts.intern("location"), Value::text(location.to_string()))),
            );
            let described = classes.entry(class).or_insert_with(|| describe(class));
            nodes.push(DumpNode::new(
                file_id(id),
                Properties::take(&mut pairs),
                described.clone(),
            ));
            push_edges(&mut edges, graph, id, class.inputs());
            push_edges(
                &mut edges,
                graph,
                id,
                class.successors().chain(class.children()),
            );
        }
        let mut snapshot = Snapshot::assemble(nodes, edges, &mut Vec::new());
        (snapshot.name, snapshot.is_captured) = (name.into(), true);
        snapshot.blocks = schedule.map_or(Vec::new(), blocks);
        snapshot
    }
}

fn file_id(id: NodeId) -> i32 {
    i32::try_from(id.index()).expect("the dump formats have 31-bit ids")
}

/// Children go in successor ports, as in Truffle's dumps of syntax trees.
fn describe(class: &node_runtime::NodeClass) -> Value {
    let port = |field: &Field| Port {
        is_list: !matches!(field.arity(), Arity::One | Arity::Optional),
        name: Value::text(field.name()),
        kind: match field.kind() {
            FieldKind::Input => value_input(),
            FieldKind::Child => Value::text(CHILD_TYPE),
            _ => Value::default(),
        },
    };
    let (inputs, successors) = (
        class.inputs().map(port).collect(),
        class
            .successors()
            .chain(class.children())
            .map(port)
            .collect(),
    );
    Entity::NodeClass(NodeClass {
        class: Entity::class(class.name()),
        template: "{p#name}".into(),
        inputs,
        successors,
    })
    .into_value()
}

fn push_edges(
    edges: &mut Vec<RawEdge>,
    graph: &Graph,
    id: NodeId,
    fields: impl Iterator<Item = &'static Field>,
) {
    let first = edges.len();
    for (field, port) in fields.zip(0..) {
        for target in graph.targets(id, field) {
            let (slot, is_successor) = (
                Slot {
                    index: (edges.len() - first) as i32,
                    port,
                    label: None,
                },
                field.kind() != FieldKind::Input,
            );
            edges.push(RawEdge {
                holder: file_id(id),
                target: target.map(file_id),
                is_successor,
                slot,
            });
        }
    }
}

fn blocks(schedule: &Schedule) -> Vec<FileBlock> {
    let block = |block: node_runtime::flow::BlockId| FileBlock {
        name: block.index().to_string(),
        nodes: schedule.nodes(block).iter().copied().map(file_id).collect(),
        successors: schedule
            .cfg()
            .successors(block)
            .iter()
            .map(|next| next.index().to_string())
            .collect(),
        extras: Vec::new(),
    };
    schedule.cfg().blocks().map(block).collect()
}
