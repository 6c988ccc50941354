//! Writes the binary form.

use super::declaration::Encoding;
use super::envelope;
use super::layout::{SavedField, Storage};
use super::locations::LocationWriter;
use super::table_write::Table;
use super::wire::Output;
use crate::graph::Graph;
use crate::persist::codec::ValueWriter;
use crate::persist::saving::{Holder, check_depths};
use crate::schema::{Field, Form, NodeId, Part, Parts, Result, port_slots};

/// Saves all nodes of the graph, in id order, and which of them are `roots`. The same graph gives
/// the same bytes, provided that its data serializes alike each time, which a `HashMap` does not.
///
/// # Errors
/// [`NotPersistent`](crate::ErrorKind::NotPersistent), naming a class that did not opt in, or a
/// value that nests too deep or would not load the same.
/// [`DeadNode`](crate::ErrorKind::DeadNode) for a dead root.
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
    let mut table = Table::default();
    let mut written = Output::default();
    let mut graph_count = 0;
    for (graph, roots) in graphs {
        graph_count += 1;
        check_depths(graph)?;
        GraphWriter::new(graph, &mut written).write(roots, &mut table)?;
    }
    let mut head = Output::default();
    table.write(&mut head);
    head.size(graph_count);
    Ok(envelope::seal(&[head, written]))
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

    fn write(mut self, roots: &[NodeId], table: &mut Table) -> Result<()> {
        self.out.size(self.graph.len());
        for id in self.graph.nodes() {
            self.node(id, table)?;
        }
        self.roots(roots)?;
        self.locations();
        Ok(())
    }

    fn node(&mut self, id: NodeId, table: &mut Table) -> Result<()> {
        let node = self.graph.node(id);
        let class_index = table.index_of(node.class_number(), node.class())?;
        self.out.size(class_index);
        let class = &table.classes[class_index];
        for saved in &class.fields {
            // The table gives these without a virtual call for each slot.
            if saved.field.kind().is_linked() {
                let slots = node.slots_in_table(saved.field);
                self.edges(id, saved.field, slots.len(), slots.iter().copied());
            } else {
                let holder = Holder {
                    graph: self.graph,
                    node: id,
                    parts: node.parts(),
                    codec: class.codec.fields,
                };
                self.field(holder, saved, table)?;
            }
        }
        Ok(())
    }

    fn field(&mut self, holder: Holder<'_>, saved: &SavedField, table: &Table) -> Result<()> {
        let SavedField { field, storage } = *saved;
        if let Storage::Data {
            encoding,
            is_trusted,
        } = storage
        {
            return self.value(holder, field, encoding, is_trusted);
        }
        match (storage, holder.parts.__part(field.index())) {
            (Storage::Edges, Part::Port(port)) => {
                let slots = port_slots(port).map(|(_, target)| target);
                self.edges(holder.node, field, port.slot_count(), slots);
                Ok(())
            }
            (Storage::Nested { ty, .. }, Part::Nested(value)) => {
                self.nested(holder.node, value, ty, table)
            }
            _ => unreachable!("a part is of its field's kind"),
        }
    }

    /// Each value starts with a number, even if its type leaves no choice. So none takes no bytes,
    /// and a short file cannot claim a long list.
    fn nested(&mut self, node: NodeId, value: &dyn Parts, ty: usize, table: &Table) -> Result<()> {
        let form = value.__form();
        if let Form::Record(variant) = form {
            self.out.size(variant.index());
            let saved = &table.types[ty];
            let holder = Holder {
                graph: self.graph,
                node,
                parts: value,
                codec: saved.codec,
            };
            for field in &saved.variants[variant.index()].fields {
                self.field(holder, field, table)?;
            }
            return Ok(());
        }
        self.out.size(form.part_count());
        for index in 0..form.part_count() {
            let Part::Nested(element) = value.__part(index) else {
                unreachable!("an element has parts")
            };
            self.nested(node, element, ty, table)?;
        }
        Ok(())
    }

    #[inline]
    fn edges(
        &mut self,
        id: NodeId,
        field: &Field,
        slot_count: usize,
        slots: impl Iterator<Item = Option<NodeId>>,
    ) {
        if field.is_list() {
            self.out.size(slot_count);
        }
        let index = |id: NodeId| i64::from(self.indices[id.index()]);
        for slot in slots {
            self.out.edge(slot.map(|target| index(id) - index(target)));
        }
    }

    fn value(
        &mut self,
        holder: Holder<'_>,
        field: &Field,
        encoding: Encoding,
        is_trusted: bool,
    ) -> Result<()> {
        self.postcard.clear();
        self.ron.clear();
        let writer = match encoding {
            Encoding::Ron => ValueWriter::Ron(&mut self.ron),
            _ if is_trusted => ValueWriter::TrustedPostcard(&mut self.postcard),
            Encoding::Postcard => ValueWriter::Postcard(&mut self.postcard),
        };
        holder.save(field, writer)?;
        match encoding {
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
        let locations = self.graph.locations();
        self.out.size(locations.len());

        let mut writer = LocationWriter::default();
        let mut previous = 0;
        for (id, location) in locations.iter() {
            let index = self.indices[id.index()] as usize;
            self.out.size(index - previous);
            previous = index;
            writer.write(location, self.out);
        }
    }
}
