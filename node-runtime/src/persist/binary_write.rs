//! Writes the binary form, which docs/file-formats.md describes.

use rustc_hash::FxHashMap;

use super::VERSION;
use super::names::{codec_of, saved_name};
use super::schema::{MAGIC, POSTCARD, declaration};
use crate::graph::Graph;
use crate::persist::codec::{ClassCodec, ValueWriter};
use crate::schema::{Field, NodeClass, NodeId, Result};

/// Saves all nodes of the graph, in id order, and which of them are `roots`. The same graph gives the same bytes,
/// provided that its data serializes alike each time, which a `HashMap` does not.
///
/// # Errors
/// [`NotPersistent`](crate::ErrorKind::NotPersistent), naming the class, or [`DeadNode`](crate::ErrorKind::DeadNode)
/// for a dead root.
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
    let mut writer = Writer::default();
    let mut count = 0;
    for (graph, roots) in graphs {
        writer.graph(graph, roots)?;
        count += 1;
    }
    let mut counts = [Bytes::default(), Bytes::default()];
    counts[0].number(writer.classes.len() as u64);
    counts[1].number(count);
    let parts = [
        &counts[0].0,
        &writer.class_table.0,
        &counts[1].0,
        &writer.graphs.0,
    ];

    let mut file = Bytes(MAGIC.to_vec());
    file.number(VERSION);
    file.number(parts.iter().map(|part| part.len() as u64).sum());
    parts.iter().for_each(|part| file.0.extend_from_slice(part));
    file.0.extend(crc32fast::hash(&file.0).to_le_bytes());
    Ok(file.0)
}

#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    #[inline]
    fn number(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
    }

    fn string(&mut self, bytes: impl AsRef<[u8]>) {
        self.number(bytes.as_ref().len() as u64);
        self.0.extend_from_slice(bytes.as_ref());
    }
}

#[derive(Default)]
struct Writer {
    class_table: Bytes,
    graphs: Bytes,
    numbers: FxHashMap<&'static NodeClass, usize>,
    /// Each saved field, and how its values are written.
    classes: Vec<(ClassCodec, Vec<(&'static Field, u64)>)>,
}

impl Writer {
    fn class_number(&mut self, class: &'static NodeClass) -> Result<usize> {
        if let Some(&number) = self.numbers.get(class) {
            return Ok(number);
        }
        let (codec, out) = (codec_of(class)?, &mut self.class_table);
        let saved = class.fields().iter().filter(|field| !field.is_skipped());
        out.string(saved_name(class));
        out.string(class.type_name());
        out.number(saved.clone().count() as u64);
        let fields = saved.map(|field| {
            let (text, encoding) = declaration(field, codec);
            out.string(field.name());
            out.string(text);
            out.number(encoding);
            (field, encoding)
        });
        self.numbers.insert(class, self.classes.len());
        self.classes.push((codec, fields.collect()));
        Ok(self.classes.len() - 1)
    }

    fn graph(&mut self, graph: &Graph, roots: &[NodeId]) -> Result<()> {
        let mut rank = vec![0u32; graph.id_bound()];
        graph
            .nodes()
            .zip(0..)
            .for_each(|(id, number)| rank[id.index()] = number);
        self.graphs.number(graph.len() as u64);
        let (mut bytes, mut text) = (Vec::new(), String::new());
        for id in graph.nodes() {
            let class = self.class_number(graph.class_of(id))?;
            let ((codec, fields), out) = (&self.classes[class], &mut self.graphs);
            out.number(class as u64);
            for &(field, encoding) in fields {
                if field.is_edge() {
                    let targets = graph.field_slots(id, field);
                    if field.is_list() {
                        out.number(targets.len() as u64);
                    }
                    let distance = |target: NodeId| {
                        i64::from(rank[id.index()]) - i64::from(rank[target.index()])
                    };
                    targets.iter().for_each(|slot| {
                        out.number(
                            slot.map(distance)
                                .map_or(0, |it| (it << 1 ^ it >> 63) as u64 + 1),
                        )
                    });
                } else if encoding == POSTCARD {
                    bytes.clear();
                    graph.save_value(id, field, *codec, ValueWriter::Postcard(&mut bytes))?;
                    out.string(&bytes);
                } else {
                    text.clear();
                    graph.save_value(id, field, *codec, ValueWriter::Ron(&mut text))?;
                    out.string(&text);
                }
            }
        }
        self.graphs.number(roots.len() as u64);
        for &root in roots {
            let number = rank
                .get(root.index())
                .filter(|_| graph.contains(root))
                .ok_or_else(|| graph.dead_node(root))?;
            self.graphs.number(u64::from(*number));
        }
        self.locations(graph);
        Ok(())
    }

    fn locations(&mut self, graph: &Graph) {
        let located = graph
            .nodes()
            .zip(0..)
            .filter_map(|(id, rank)| Some((rank, graph.location(id)?)));
        let (out, mut files, mut previous) = (&mut self.graphs, FxHashMap::default(), 0);
        out.number(located.clone().count() as u64);
        for (rank, location) in located {
            out.number(rank - std::mem::replace(&mut previous, rank));
            let known = files.len() as u64;
            let file = *files.entry(&*location.file).or_insert(known);
            out.number(file);
            if file == known {
                out.string(&*location.file);
            }
            out.number(location.line.into());
            out.number(location.column.into());
        }
    }
}
