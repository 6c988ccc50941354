//! Writes the binary form.

use rustc_hash::FxHashMap;

use super::declaration::{Declaration, Encoding};
use super::envelope;
use super::wire::Output;
use crate::graph::Graph;
use crate::persist::codec::{ClassCodec, ValueWriter};
use crate::persist::names::{codec_of, saved_fields, saved_name};
use crate::schema::{Field, NodeClass, NodeId, Result};

/// Saves all nodes of the graph, in id order, and which of them are `roots`. The same graph gives
/// the same bytes, provided that its data serializes alike each time, which a `HashMap` does not.
///
/// # Errors
/// [`NotPersistent`](crate::ErrorKind::NotPersistent), naming a class that did not opt in or a
/// value that would not load the same, or [`DeadNode`](crate::ErrorKind::DeadNode) for a dead root.
pub fn to_bytes(graph: &Graph, roots: &[NodeId]) -> Result<Vec<u8>> {
    many_to_bytes([(graph, roots)])
}

/// Saves several graphs with their roots. They share one table of classes.
///
/// # Errors
/// As [`to_bytes`].
pub fn many_to_bytes<'a>(
    graphs: impl IntoIterator<Item = (&'a Graph, &'a [NodeId])>,
) -> Result<Vec<u8>> {
    // The table comes first in the file, but is only known once the graphs are written.
    let mut table = ClassTable::default();
    let mut written = Output::default();
    let mut count = 0;
    for (graph, roots) in graphs {
        GraphWriter::new(graph, &mut written).write(roots, &mut table)?;
        count += 1;
    }
    let mut head = Output::default();
    table.write(&mut head);
    head.size(count);
    Ok(envelope::seal(&[head, written]))
}

/// The file's classes, in the order of their first nodes.
#[derive(Default)]
struct ClassTable {
    classes: Vec<SavedClass>,
    /// Each class's place in `classes`.
    indices: FxHashMap<&'static NodeClass, usize>,
}

struct SavedClass {
    class: &'static NodeClass,
    codec: ClassCodec,
    fields: Vec<SavedField>,
}

struct SavedField {
    field: &'static Field,
    declaration: Declaration,
}

impl ClassTable {
    #[inline]
    fn index_of(&mut self, class: &'static NodeClass) -> Result<usize> {
        match self.indices.get(class) {
            Some(&index) => Ok(index),
            None => self.add(class),
        }
    }

    fn add(&mut self, class: &'static NodeClass) -> Result<usize> {
        let codec = codec_of(class)?;
        let fields = saved_fields(class).map(|field| SavedField {
            field,
            declaration: Declaration::of(field, codec),
        });
        let index = self.classes.len();
        self.classes.push(SavedClass {
            class,
            codec,
            fields: fields.collect(),
        });
        self.indices.insert(class, index);
        Ok(index)
    }

    fn write(&self, out: &mut Output) {
        out.size(self.classes.len());
        for saved in &self.classes {
            out.string(saved_name(saved.class));
            out.string(saved.class.type_name());
            out.size(saved.fields.len());
            for SavedField { field, declaration } in &saved.fields {
                out.string(field.name());
                out.string(&declaration.text);
                out.number(declaration.encoding as u64);
            }
        }
    }
}

struct GraphWriter<'a> {
    graph: &'a Graph,
    out: &'a mut Output,
    /// By id: the node's index in the file, where dead ids leave no gaps.
    indices: Vec<u32>,
    /// A value waits in one of these until its length is known.
    postcard: Vec<u8>,
    ron: String,
}

impl<'a> GraphWriter<'a> {
    fn new(graph: &'a Graph, out: &'a mut Output) -> Self {
        let mut indices = vec![0; graph.id_bound()];
        for (id, index) in graph.nodes().zip(0..) {
            indices[id.index()] = index;
        }
        GraphWriter {
            graph,
            out,
            indices,
            postcard: Vec::new(),
            ron: String::new(),
        }
    }

    fn write(mut self, roots: &[NodeId], table: &mut ClassTable) -> Result<()> {
        self.out.size(self.graph.len());
        for id in self.graph.nodes() {
            self.node(id, table)?;
        }
        self.roots(roots)?;
        self.locations();
        Ok(())
    }

    fn node(&mut self, id: NodeId, table: &mut ClassTable) -> Result<()> {
        let class_index = table.index_of(self.graph.class_of(id))?;
        self.out.size(class_index);
        let class = &table.classes[class_index];
        for saved in &class.fields {
            if saved.field.is_edge() {
                self.edges(id, saved.field);
            } else {
                self.value(id, saved, class.codec)?;
            }
        }
        Ok(())
    }

    fn edges(&mut self, id: NodeId, field: &Field) {
        let slots = self.graph.targets(id, field);
        if field.is_list() {
            self.out.size(slots.len());
        }
        let index = |id: NodeId| i64::from(self.indices[id.index()]);
        for slot in slots {
            self.out.edge(slot.map(|target| index(id) - index(target)));
        }
    }

    fn value(&mut self, id: NodeId, saved: &SavedField, codec: ClassCodec) -> Result<()> {
        let SavedField { field, declaration } = saved;
        self.postcard.clear();
        self.ron.clear();
        let writer = match declaration.encoding {
            Encoding::Ron => ValueWriter::Ron(&mut self.ron),
            _ if declaration.is_trusted => ValueWriter::TrustedPostcard(&mut self.postcard),
            Encoding::Postcard => ValueWriter::Postcard(&mut self.postcard),
        };
        codec.save_value(self.graph, id, field, writer)?;
        match declaration.encoding {
            Encoding::Postcard => self.out.string(&self.postcard),
            Encoding::Ron => self.out.string(&self.ron),
        }
        Ok(())
    }

    fn roots(&mut self, roots: &[NodeId]) -> Result<()> {
        self.out.size(roots.len());
        for &root in roots {
            if !self.graph.contains(root) {
                return Err(self.graph.dead_node(root));
            }
            self.out.number(self.indices[root.index()].into());
        }
        Ok(())
    }

    fn locations(&mut self) {
        let graph = self.graph;
        let nodes = graph.nodes().enumerate();
        let located = nodes.filter_map(|(index, id)| Some((index, graph.location(id)?)));
        self.out.size(located.clone().count());

        let mut files = FxHashMap::default();
        let mut previous = 0;
        for (index, location) in located {
            self.out.size(index - previous);
            previous = index;
            self.file_name(&location.file, &mut files);
            self.out.number(location.line.into());
            self.out.number(location.column.into());
        }
    }

    /// Writes the name's index in `files`, and the first time also the name.
    fn file_name(&mut self, name: &'a str, files: &mut FxHashMap<&'a str, usize>) {
        let unused = files.len();
        let index = *files.entry(name).or_insert(unused);
        self.out.size(index);
        if index == unused {
            self.out.string(name);
        }
    }
}
