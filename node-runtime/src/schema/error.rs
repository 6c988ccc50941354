//! The error of every refused operation.

use std::fmt;

use super::NodeId;

/// `Result` with this crate's [`Error`] as the default.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation was refused. The message names the cause and the place; [`kind`](Self::kind) is
/// for programs.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    nodes: Vec<NodeId>,
    line_and_column: Option<(usize, usize)>,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The id names no live node.
    DeadNode,
    /// The node is not of the class or interface that a typed id or edge demands.
    WrongClass,
    /// Another node still has an edge to the node.
    InUse,
    /// The node is already some node's child.
    HasParent,
    /// A node would own itself, or a schedule met a cycle with no phi.
    Cycle,
    /// The index is past the end of a list.
    OutOfRange,
    /// An [`Edge`](crate::Edge) no longer describes the graph.
    StaleEdge,
    /// The edge cannot be empty.
    NotOptional,
    /// A copied node has an edge that leads nowhere in the new graph.
    Unmapped,
    /// Rewriting or repeating did not settle within its limit.
    StepLimit,
    /// A [`ControlFlow`](crate::flow::ControlFlow) description does not fit the graph.
    BadControlFlow,
    /// A node with effects would run on a path that does not need it.
    Speculation,
    /// No class has this name.
    UnknownClass,
    /// Several classes have this name.
    AmbiguousClass,
    /// The class lacks `#[node(persist)]`, or serde refused its data.
    NotPersistent,
    /// The class's fields differ from those in the file.
    ClassChanged,
    /// The file is of a later format version.
    NewerVersion,
    /// The file is cut, damaged or not well-formed.
    Malformed,
    /// The node is in no list of children, or two nodes do not bound a range of one list.
    NotInList,
    /// The node does not have exactly one successor slot, or is in a chain already.
    NotInChain,
    /// The nodes to be merged are not the same value.
    NotEqual,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Error(Box::new(Details {
            kind,
            message: message.into(),
            nodes: Vec::new(),
            line_and_column: None,
        }))
    }

    pub(crate) fn with_hint(mut self, hint: &str) -> Self {
        self.0.message = format!("{}; {hint}", self.0.message);
        self
    }

    pub(crate) fn about(mut self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        self.0.nodes.extend(nodes);
        self
    }

    #[cfg(feature = "persist")]
    pub(crate) fn at(mut self, line: usize, column: usize) -> Self {
        self.0.line_and_column = Some((line, column));
        self
    }

    #[cfg(feature = "persist")]
    pub(crate) fn within(mut self, context: &str) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    #[cfg(all(feature = "persist", feature = "ssa"))]
    pub(crate) fn followed_by(mut self, text: &str) -> Self {
        self.0.message.push_str(text);
        self
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The nodes that the message is about, such as all those on a cycle. It may be empty.
    pub fn nodes(&self) -> &[NodeId] {
        &self.0.nodes
    }

    /// Where in a text the error is. Both count from 1, and columns count characters.
    pub fn line_and_column(&self) -> Option<(usize, usize)> {
        self.0.line_and_column
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((line, column)) = self.0.line_and_column {
            write!(f, "{line}:{column}: ")?;
        }
        f.write_str(&self.0.message)
    }
}

/// Readable, as this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.0.kind)
    }
}

impl std::error::Error for Error {}
