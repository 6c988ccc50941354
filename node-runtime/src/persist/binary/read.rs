//! Reads the binary form.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::declaration::{Declaration, Encoding};
use super::envelope;
use super::wire::Input;
use crate::graph::Graph;
use crate::persist::Loaded;
use crate::persist::codec::{ClassCodec, Record, Value};
use crate::persist::names::{codec_of, find_class, saved_fields};
use crate::registry::class_map::ClassMap;
use crate::schema::{Arity, Error, ErrorKind, Field, Location, NodeClass, NodeId, Result};

/// Whether the bytes start as the binary form does. No text does.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.first() == envelope::MAGIC.first()
}

/// Loads a file of one graph, whose classes are looked up in `classes`.
///
/// # Errors
/// - [`Malformed`](ErrorKind::Malformed) if it is cut or damaged, and
///   [`NewerVersion`](ErrorKind::NewerVersion).
/// - [`UnknownClass`](ErrorKind::UnknownClass), [`AmbiguousClass`](ErrorKind::AmbiguousClass) and
///   [`NotPersistent`](ErrorKind::NotPersistent).
/// - [`ClassChanged`](ErrorKind::ClassChanged) if a field was added, dropped, renamed or retyped.
/// - For a bad edge, the error that an edit would give.
pub fn from_bytes(bytes: &[u8], classes: &ClassMap) -> Result<Loaded> {
    let mut graphs = many_from_bytes(bytes, classes)?;
    let count = graphs.len();
    if count != 1 {
        let message = format!("the file holds {count} graphs; read it with `many_from_bytes`");
        return Err(Error::new(ErrorKind::Malformed, message));
    }
    Ok(graphs.remove(0))
}

/// Loads all graphs of a file.
///
/// # Errors
/// As [`from_bytes`].
pub fn many_from_bytes(bytes: &[u8], classes: &ClassMap) -> Result<Vec<Loaded>> {
    let mut input = envelope::open(bytes)?;
    let table = read_class_table(&mut input, classes)?;
    let mut graphs = Vec::new();
    for _ in 0..input.count("graphs")? {
        graphs.push(read_graph(&mut input, &table)?);
    }
    if input.remaining() > 0 {
        return Err(input.malformed("bytes follow the last graph"));
    }
    Ok(graphs)
}

/// A class of the file, matched with today's.
struct SavedClass {
    class: &'static NodeClass,
    codec: ClassCodec,
    /// In the file's order.
    fields: Vec<SavedField>,
}

struct SavedField {
    field: &'static Field,
    encoding: Encoding,
}

fn read_class_table(input: &mut Input<'_>, classes: &ClassMap) -> Result<Vec<SavedClass>> {
    let mut table: Vec<SavedClass> = Vec::new();
    for _ in 0..input.count("classes")? {
        let saved = read_class(input, classes)?;
        if table.iter().any(|earlier| earlier.class == saved.class) {
            let name = saved.class.type_name();
            let message = format!("two classes of the file would both load as `{name}`");
            return Err(Error::new(ErrorKind::AmbiguousClass, message));
        }
        table.push(saved);
    }
    Ok(table)
}

fn read_class(input: &mut Input<'_>, classes: &ClassMap) -> Result<SavedClass> {
    let name = input.string()?;
    let type_name = input.string()?;
    let class = match find_class(classes, name) {
        Err(error) if error.kind() == ErrorKind::AmbiguousClass => {
            classes.find(type_name).map_err(|_| error)?
        }
        found => found?,
    };
    let mut saved = SavedClass {
        class,
        codec: codec_of(class)?,
        fields: Vec::new(),
    };
    for _ in 0..input.count("fields")? {
        let field = saved.read_field(input, name)?;
        saved.fields.push(field);
    }
    if let Some(added) = saved_fields(class).find(|field| !saved.has(field)) {
        let change = format!("the file lacks the field `{}`", added.name());
        return Err(class_changed(name, &change));
    }
    Ok(saved)
}

impl SavedClass {
    fn has(&self, field: &Field) -> bool {
        self.fields.iter().any(|saved| saved.field == field)
    }

    /// Reads a field's declaration, and checks it against today's.
    fn read_field(&self, input: &mut Input<'_>, class_name: &str) -> Result<SavedField> {
        let name = input.string()?;
        let saved_as = input.string()?;
        let encoding = Encoding::from_number(input.number()?);

        let Some(field) = self.class.field(name).filter(|field| !field.is_skipped()) else {
            let change = format!("the file has a field `{name}`, which the class no longer saves");
            return Err(class_changed(class_name, &change));
        };
        let today = Declaration::of(field, self.codec);
        if today.text != saved_as {
            let now = today.text;
            let change = format!("the field `{name}` was `{saved_as}` and is now `{now}`");
            return Err(class_changed(class_name, &change));
        }
        // RON names its parts, so it is safe for any type.
        let is_safe = |encoding| encoding == today.encoding || encoding == Encoding::Ron;
        match encoding {
            Some(encoding) if is_safe(encoding) && !self.has(field) => {
                Ok(SavedField { field, encoding })
            }
            _ => Err(input.malformed(&format!(
                "the field `{name}` of `{class_name}` is repeated or wrongly encoded"
            ))),
        }
    }
}

fn class_changed(name: &str, change: &str) -> Error {
    let message = format!("class `{name}` has changed: {change}");
    Error::new(ErrorKind::ClassChanged, message)
}

fn read_graph(input: &mut Input<'_>, table: &[SavedClass]) -> Result<Loaded> {
    let mut graph = read_nodes(input, table)?;
    let roots = read_roots(input, &graph)?;
    read_locations(input, &mut graph)?;
    Ok(Loaded {
        graph,
        roots,
        names: BTreeMap::new(),
    })
}

fn read_nodes(input: &mut Input<'_>, table: &[SavedClass]) -> Result<Graph> {
    let node_count = input.count("nodes")?;
    let mut graph = Graph::new();
    let mut record = Record::default();
    for index in 0..node_count {
        let saved = &table[input.index(table.len(), "class")?];
        let node = NodeReader {
            saved,
            index,
            node_count,
        };
        node.read_fields(input, &mut record)?;
        let loaded = graph.push_loaded(saved.class, |column| (saved.codec.load)(column, &record));
        if let Err((field, cause)) = loaded {
            let place = node.place(&saved.class.fields()[field]);
            let message = format!("cannot read {place}: {cause}");
            return Err(Error::new(ErrorKind::ClassChanged, message));
        }
    }
    graph.link_loaded()?;
    Ok(graph)
}

/// Reads the node at `index` of a graph of `node_count`.
struct NodeReader<'a> {
    saved: &'a SavedClass,
    index: usize,
    node_count: usize,
}

impl NodeReader<'_> {
    fn read_fields<'a>(&self, input: &mut Input<'a>, record: &mut Record<'a>) -> Result<()> {
        record.reset(self.saved.class);
        for &SavedField { field, encoding } in &self.saved.fields {
            if field.is_edge() {
                let count = match field.arity() {
                    Arity::One | Arity::Optional => 1,
                    Arity::Array(len) => len,
                    Arity::List => input.count("edges")?,
                };
                record.set_targets(field, count, |_| self.read_target(input, field))?;
            } else {
                let value = match encoding {
                    Encoding::Postcard => Value::Postcard(input.bytes()?),
                    Encoding::Ron => Value::Ron(input.string()?),
                };
                record.set_value(field, value);
            }
        }
        Ok(())
    }

    #[inline]
    fn read_target(&self, input: &mut Input<'_>, field: &Field) -> Result<Option<NodeId>> {
        let Some(distance) = input.edge()? else {
            if field.is_optional() {
                return Ok(None);
            }
            let message = format!("{} is empty, but is no `Option`", self.place(field));
            return Err(input.malformed(&message));
        };
        let target = self.index as i64 - distance;
        if !(0..self.node_count as i64).contains(&target) {
            return Err(self.dangles(field, target));
        }
        Ok(Some(NodeId::from_index(target as usize)))
    }

    #[cold]
    fn dangles(&self, field: &Field, target: i64) -> Error {
        let place = self.place(field);
        let count = self.node_count;
        let message = format!("{place} dangles: it points at node {target} of {count}");
        Error::new(ErrorKind::DeadNode, message)
    }

    #[cold]
    fn place(&self, field: &Field) -> String {
        let class = self.saved.class;
        format!("`{}` of %{} ({class})", field.name(), self.index)
    }
}

fn read_roots(input: &mut Input<'_>, graph: &Graph) -> Result<Vec<NodeId>> {
    let mut roots = Vec::new();
    for _ in 0..input.count("roots")? {
        let index = input.index(graph.len(), "node")?;
        roots.push(NodeId::from_index(index));
    }
    Ok(roots)
}

fn read_locations(input: &mut Input<'_>, graph: &mut Graph) -> Result<()> {
    let mut files = Vec::new();
    let mut index = 0;
    for _ in 0..input.count("locations")? {
        index += input.index(graph.len() - index, "node at the distance")?;
        let file = read_file_name(input, &mut files)?;
        let line = read_coordinate(input)?;
        let column = read_coordinate(input)?;
        graph.set_location(NodeId::from_index(index), Location::new(file, line, column))?;
    }
    Ok(())
}

/// An index into `files`. The next unused one is followed by a new name.
fn read_file_name(input: &mut Input<'_>, files: &mut Vec<Arc<str>>) -> Result<Arc<str>> {
    let index = input.index(files.len() + 1, "file")?;
    if index == files.len() {
        files.push(input.string()?.into());
    }
    Ok(Arc::clone(&files[index]))
}

fn read_coordinate(input: &mut Input<'_>) -> Result<u32> {
    let number = input.number()?;
    u32::try_from(number).map_err(|_| input.malformed("a line or column is too large"))
}
