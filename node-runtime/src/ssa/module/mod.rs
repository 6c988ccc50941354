//! Functions by name.

mod compiling;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

pub use self::compiling::FinishedCallees;
use super::check::types::{TypeChecker, values_of};
use super::form::fault;
use super::text::faults_of_function;
use super::text::spelling::quoted;
use super::{Function, Text};
use crate::graph::{Fault, Faults, Graph};
use crate::phase::spelling::nearest;
use crate::schema::{Callee, Error, ErrorKind, NodeId, Result, Results, Term};

/// How many unknown callees get a suggestion. Each costs a look at every function's name.
const MAX_SUGGESTIONS: usize = 20;

/// By unknown callee: the name that was likely meant.
type Suggestions<'a> = BTreeMap<&'a str, &'a str>;

/// Named functions, each a graph of the ready classes. It checks them against each other, compiles
/// them on threads, saves and prints them.
///
/// A call names its callee, or gives its position in the module.
#[derive(Clone, Default)]
pub struct Module {
    graphs: Vec<Graph>,
    /// By name: the place in `graphs`.
    positions: BTreeMap<String, usize>,
    /// The functions that are used from outside. Without them, all may be.
    exports: Option<BTreeSet<String>>,
    /// Whether a function that nothing reaches must leave a declaration in its place.
    keeps_positions: bool,
}

impl Module {
    /// A module with no functions.
    pub fn new() -> Module {
        Module::default()
    }

    /// Adds a graph that holds a [`Function`], under that one's name.
    ///
    /// # Errors
    /// If it holds none, or the name is taken.
    pub fn add(&mut self, graph: Graph) -> Result<()> {
        let Some(Function { name, .. }) = Function::of(&graph) else {
            return Err(Error::new(
                ErrorKind::WrongClass,
                "the graph has no `ssa.function`",
            ));
        };
        if self.positions.contains_key(name) {
            let message = format!("the module has a function @{} already", quoted(name));
            return Err(Error::new(ErrorKind::InUse, message));
        }
        self.positions.insert(name.clone(), self.graphs.len());
        self.graphs.push(graph);
        Ok(())
    }

    /// Adds a function that has no body.
    ///
    /// # Errors
    /// As [`add`](Self::add).
    pub fn declare(&mut self, function: Function) -> Result<()> {
        let mut graph = Graph::new();
        graph.add(function)?;
        self.add(graph)
    }

    /// The graph of the function with this name.
    pub fn function(&self, name: &str) -> Option<&Graph> {
        Some(&self.graphs[*self.positions.get(name)?])
    }

    /// Likewise, to edit it. It must keep its name.
    pub fn function_mut(&mut self, name: &str) -> Option<&mut Graph> {
        Some(&mut self.graphs[*self.positions.get(name)?])
    }

    /// The graphs, in the order in which they were added.
    pub fn functions(&self) -> &[Graph] {
        &self.graphs
    }

    /// [Verifies](Graph::verify) and [checks](super::check()) each function, and holds each call to the
    /// signature of its callee.
    ///
    /// # Errors
    /// All the faults found, function by function.
    pub fn verify(&self) -> Result<(), Faults> {
        let suggestions = self.suggestions();
        let mut faults = Vec::new();
        for (position, graph) in self.graphs.iter().enumerate() {
            let own = graph.explained(self.faults_in(position, &suggestions));
            faults.extend(own.err().into_iter().flatten());
        }
        Faults::in_order(faults)
    }

    fn suggestions(&self) -> Suggestions<'_> {
        let mut unknown = BTreeSet::new();
        for (_, callee) in self.graphs.iter().flat_map(calls_in) {
            if let Callee::Name(name) = callee
                && !self.positions.contains_key(name)
            {
                unknown.insert(name);
            }
        }
        let near = |name| nearest(name, self.positions.keys().map(String::as_str));
        let first = unknown.into_iter().take(MAX_SUGGESTIONS);
        first.filter_map(|name| Some((name, near(name)?))).collect()
    }

    fn faults_in(&self, position: usize, suggestions: &Suggestions<'_>) -> Vec<Fault> {
        let graph = &self.graphs[position];
        let mut faults = faults_of_function(graph);
        faults.extend(self.check_calls(graph, suggestions));
        faults.extend(self.check_name(graph, position));
        faults
    }

    fn check_name(&self, graph: &Graph, position: usize) -> Option<Fault> {
        let Some(id) = graph.nodes_of::<Function>().next() else {
            let message = format!("function {position} of the module has lost its `ssa.function`");
            return Some(fault(graph, NodeId::from_index(0), message));
        };
        let is_renamed = self.positions.get(&graph[id].name) != Some(&position);
        is_renamed.then(|| fault(graph, id, "was added to the module under another name"))
    }

    fn check_calls(&self, graph: &Graph, suggestions: &Suggestions<'_>) -> Vec<Fault> {
        let mut checker = TypeChecker::new(graph);
        for (call, callee) in calls_in(graph) {
            let position = position_of(&self.positions, callee);
            let found = position.and_then(|position| Function::of(self.graphs.get(position)?));
            let Some(Function {
                name,
                parameters,
                results,
                ..
            }) = found
            else {
                checker
                    .faults
                    .push(fault(graph, call, no_such_function(callee, suggestions)));
                continue;
            };
            let name = &quoted(name);
            checker.check_against_signature(
                call,
                &values_of(graph, call),
                parameters,
                "argument",
                name,
            );
            let mut given = graph.results(call);
            if graph.class_of(call).meaning.returns {
                given = Results::List(Function::of(graph).map_or(&[], |own| &own.results));
            }
            let given: Vec<_> = match given {
                Results::One(term) => vec![term],
                Results::List(types) => types.iter().copied().map(Term::Type).collect(),
            };
            checker.check_against_signature(call, &given, results, "result", name);
        }
        checker.faults
    }
}

/// Each function's [`Text`], with an empty line between them.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suggestions = self.suggestions();
        for (position, graph) in self.graphs.iter().enumerate() {
            if position > 0 {
                writeln!(f)?;
            }
            if let Some(text) = Text::marking(graph, &self.faults_in(position, &suggestions)) {
                write!(f, "{text}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.positions.keys()).finish()
    }
}

fn calls_in(graph: &Graph) -> impl Iterator<Item = (NodeId, Callee<'_>)> {
    let calls = graph.nodes_of_classes(&|class| class.meaning.callee.is_some());
    let calls: Vec<_> = calls.iter().collect();
    calls
        .into_iter()
        .filter_map(|call| Some((call, graph.callee(call)?)))
}

fn no_such_function(callee: Callee<'_>, suggestions: &Suggestions<'_>) -> String {
    let name = match callee {
        Callee::Name(name) => name,
        Callee::Number(number) => {
            return format!("calls function {number}, which the module lacks");
        }
    };
    let mut message = format!("calls @{}, which the module lacks", quoted(name));
    if let Some(near) = suggestions.get(name) {
        message += &format!("; did you mean @{}?", quoted(near));
    }
    message
}

fn position_of(positions: &BTreeMap<String, usize>, callee: Callee<'_>) -> Option<usize> {
    match callee {
        Callee::Name(name) => positions.get(name).copied(),
        Callee::Number(position) => Some(position),
    }
}

#[cfg(feature = "persist")]
impl Module {
    /// Reads functions from their [`Text`]: UTF-8, or UTF-16 with a byte order mark. Classes and
    /// types come from the registry. It does not [`verify`](Self::verify) them.
    ///
    /// # Errors
    /// The first mistake, with its [line and column](Error::line_and_column), and the line itself.
    pub fn parse(text: impl AsRef<[u8]>) -> Result<Module> {
        Module::parse_file("input", text)
    }

    /// As [`parse`](Self::parse), with the name of the file for the nodes' locations.
    ///
    /// # Errors
    /// As `parse`.
    pub fn parse_file(name: &str, text: impl AsRef<[u8]>) -> Result<Module> {
        super::text::read::read(name, text.as_ref())
    }

    /// Saves all functions in the [binary form](crate::persist).
    ///
    /// # Errors
    /// As [`many_to_bytes`](crate::persist::many_to_bytes).
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        crate::persist::many_to_bytes(self.graphs.iter().map(|graph| (graph, &[][..])))
    }

    /// Loads what [`to_bytes`](Self::to_bytes) saved. Classes and types come from the registry.
    ///
    /// # Errors
    /// As [`many_from_bytes`](crate::persist::many_from_bytes) and [`add`](Self::add).
    pub fn from_bytes(bytes: &[u8]) -> Result<Module> {
        let classes = crate::registry::class_map::ClassMap::from_registry();
        let mut module = Module::new();
        for loaded in crate::persist::many_from_bytes(bytes, &classes)? {
            module.add(loaded.graph)?;
        }
        Ok(module)
    }
}
