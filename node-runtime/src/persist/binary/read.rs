//! Reads the binary form.

use std::collections::BTreeMap;

use super::declaration::Encoding;
use super::envelope;
use super::layout::{SavedField, Storage};
use super::locations::LocationReader;
use super::table_read::{Table, read_table};
use super::wire::Input;
use crate::graph::Graph;
use crate::persist::codec::Value;
use crate::persist::contents::{Contents, Entry};
use crate::persist::path::Path;
use crate::persist::{Loaded, MAX_DEPTH, Version, too_deep};
use crate::registry::class_map::ClassMap;
use crate::schema::{EdgesVariant, Error, ErrorKind, Field, Nesting, NodeClass, NodeId, Result};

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
/// - [`ClassChanged`](ErrorKind::ClassChanged) if a field or a variant was added, dropped,
///   renamed or retyped.
/// - For a bad edge, the error that an edit would give.
pub fn from_bytes(bytes: &[u8], classes: &ClassMap) -> Result<Loaded> {
    let file = File::open(bytes, classes)?;
    let count = file.graph_count;
    if count != 1 {
        let message = format!("the file holds {count} graphs; read it with `many_from_bytes`");
        return Err(Error::new(ErrorKind::Malformed, message));
    }
    Ok(file.read_graphs()?.remove(0))
}

/// Loads all graphs of a file.
///
/// # Errors
/// As [`from_bytes`].
pub fn many_from_bytes(bytes: &[u8], classes: &ClassMap) -> Result<Vec<Loaded>> {
    File::open(bytes, classes)?.read_graphs()
}

/// A file that has been read up to its first graph.
struct File<'a> {
    input: Input<'a>,
    version: Version,
    table: Table,
    graph_count: usize,
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8], classes: &ClassMap) -> Result<Self> {
        let (version, mut input) = envelope::open(bytes)?;
        let table = read_table(&mut input, version, classes)?;
        let graph_count = input.count("graphs")?;
        Ok(File {
            input,
            version,
            table,
            graph_count,
        })
    }

    fn read_graphs(mut self) -> Result<Vec<Loaded>> {
        let mut graphs = Vec::new();
        for _ in 0..self.graph_count {
            graphs.push(read_graph(&mut self.input, self.version, &self.table)?);
        }
        if self.input.remaining() > 0 {
            return Err(self.input.malformed("bytes follow the last graph"));
        }
        Ok(graphs)
    }
}

fn read_graph(input: &mut Input<'_>, version: Version, table: &Table) -> Result<Loaded> {
    let mut graph = read_nodes(input, table)?;
    let roots = read_roots(input, &graph)?;
    read_locations(input, version, &mut graph)?;
    Ok(Loaded {
        graph,
        roots,
        names: BTreeMap::new(),
    })
}

fn read_nodes(input: &mut Input<'_>, table: &Table) -> Result<Graph> {
    let node_count = input.count("nodes")?;
    let mut graph = Graph::new();
    let mut contents = Contents::default();
    let mut path = Path::default();
    for index in 0..node_count {
        let saved = &table.classes[input.index(table.classes.len(), "class")?];
        let class = saved.class;
        contents.clear();
        let first = contents.reserve(class.fields());
        let mut reader = NodeReader {
            input,
            table,
            contents: &mut contents,
            path: &mut path,
            depth: 0,
            class,
            index,
            node_count,
        };
        reader.fields(&saved.fields, None, first)?;
        contents.stamp_targets(&graph);
        let record = contents.node(class.fields(), first);
        let loaded = graph.push_loaded(class, |column| (saved.codec.load)(column, &record));
        if let Err((entry, cause)) = loaded {
            let path = contents.path_to(entry, class.fields(), first);
            let message = format!("cannot read {}: {cause}", place(&path, index, class));
            return Err(Error::new(ErrorKind::ClassChanged, message));
        }
    }
    graph.link_loaded()?;
    Ok(graph)
}

/// Reads the fields of the node at `index` of a graph of `node_count`.
struct NodeReader<'a, 'b> {
    input: &'b mut Input<'a>,
    table: &'b Table,
    contents: &'b mut Contents<'a>,
    /// The `#[edges]` value that is being read. An edge field is added only for an error.
    path: &'b mut Path,
    /// How many structs and enums it is in.
    depth: usize,
    class: &'static NodeClass,
    index: usize,
    node_count: usize,
}

impl<'a> NodeReader<'a, '_> {
    /// Fills the entries from `first` on. `holder` is `None` for the node's own fields.
    fn fields(
        &mut self,
        fields: &[SavedField],
        holder: Option<&EdgesVariant>,
        first: usize,
    ) -> Result<()> {
        for &SavedField { field, storage } in fields {
            let entry = match storage {
                Storage::Edges => self.edges(field, holder)?,
                Storage::Data { encoding, .. } => Entry::Value(self.value(encoding)?),
                Storage::Nested { nesting, ty } => {
                    self.path.push_field(field, holder);
                    let entry = self.nested(nesting, ty)?;
                    self.path.pop();
                    entry
                }
            };
            self.contents.set(first, field, entry);
        }
        Ok(())
    }

    #[inline]
    fn value(&mut self, encoding: Encoding) -> Result<Value<'a>> {
        match encoding {
            Encoding::Postcard => self.input.bytes().map(Value::Postcard),
            Encoding::Ron => self.input.string().map(Value::Ron),
        }
    }

    fn nested(&mut self, nesting: &Nesting, ty: usize) -> Result<Entry<'a>> {
        match *nesting {
            Nesting::Type(_) => self.variant(ty),
            Nesting::Optional(inner) => {
                if self.choice(2, "is neither `None` nor `Some`")? == 0 {
                    return Ok(Entry::Optional(None));
                }
                let element = self.nested(inner, ty)?;
                Ok(self.contents.some(element))
            }
            Nesting::List(inner) => self.list(inner, ty, None),
            Nesting::Array(inner, len) => self.list(inner, ty, Some(len)),
        }
    }

    fn variant(&mut self, ty: usize) -> Result<Entry<'a>> {
        if self.depth == MAX_DEPTH {
            return Err(self.input.malformed(&too_deep()));
        }
        let variants = &self.table.types[ty];
        let saved =
            &variants[self.choice(variants.len(), "is of a variant that its type lacks")?];
        let variant = saved.variant;
        let first = self.contents.reserve(variant.fields());
        self.depth += 1;
        self.fields(&saved.fields, Some(variant), first)?;
        self.depth -= 1;
        Ok(Entry::Fields { variant, first })
    }

    /// A number below `count`.
    fn choice(&mut self, count: usize, fault: &str) -> Result<usize> {
        let number = self.input.number()?;
        if number >= count as u64 {
            return Err(self.malformed(fault));
        }
        Ok(number as usize)
    }

    /// An array has a fixed `len`.
    fn list(&mut self, inner: &Nesting, ty: usize, len: Option<usize>) -> Result<Entry<'a>> {
        let count = self.input.count("elements")?;
        if len.is_some_and(|len| len != count) {
            return Err(self.malformed("is an array of another length"));
        }
        let mut elements = Vec::new();
        for index in 0..count {
            self.path.push_index(index);
            elements.push(self.nested(inner, ty)?);
            self.path.pop();
        }
        Ok(self.contents.list(elements))
    }

    #[inline]
    fn edges(&mut self, field: &Field, holder: Option<&EdgesVariant>) -> Result<Entry<'a>> {
        let count = match field.width() {
            Some(width) => width,
            None => self.input.count("edges")?,
        };
        let first = self.contents.targets.len();
        for _ in 0..count {
            let target = self.target(field, holder)?;
            self.contents.targets.push(target);
        }
        Ok(Entry::Targets(first..first + count))
    }

    #[inline]
    fn target(&mut self, field: &Field, holder: Option<&EdgesVariant>) -> Result<Option<NodeId>> {
        let Some(distance) = self.input.edge()? else {
            if field.is_optional() {
                return Ok(None);
            }
            self.path.push_field(field, holder);
            return Err(self.malformed("is empty, but is no `Option`"));
        };
        let target = self.index as i64 - distance;
        if !(0..self.node_count as i64).contains(&target) {
            self.path.push_field(field, holder);
            return Err(self.dangles(target));
        }
        Ok(Some(NodeId::from_index(target as usize)))
    }

    #[cold]
    fn malformed(&self, fault: &str) -> Error {
        let place = place(self.path, self.index, self.class);
        self.input.malformed(&format!("{place} {fault}"))
    }

    #[cold]
    fn dangles(&self, target: i64) -> Error {
        let place = place(self.path, self.index, self.class);
        let count = self.node_count;
        let message = format!("{place} dangles: it points at node {target} of {count}");
        Error::new(ErrorKind::DeadNode, message)
    }
}

fn place(path: &Path, index: usize, class: &NodeClass) -> String {
    format!("`{path}` of %{index} ({class})")
}

fn read_roots(input: &mut Input<'_>, graph: &Graph) -> Result<Vec<NodeId>> {
    let mut roots = Vec::new();
    for _ in 0..input.count("roots")? {
        let index = input.index(graph.len(), "node")?;
        roots.push(graph.stamped(NodeId::from_index(index)));
    }
    Ok(roots)
}

fn read_locations(input: &mut Input<'_>, version: Version, graph: &mut Graph) -> Result<()> {
    let mut reader = LocationReader::new(version);
    let mut index = 0;
    for _ in 0..input.count("locations")? {
        index += input.index(graph.len() - index, "node at the distance")?;
        let id = NodeId::from_index(index);
        if graph.location(id).is_some() {
            return Err(input.malformed(&format!("{id} has two locations")));
        }
        graph.set_location(id, reader.read(input)?)?;
    }
    Ok(())
}
