//! Finding what each placeholder stands for.
//!
//! A *join* is a variable's value at the start of a stretch. Its arguments are the values at the ends
//! of the stretches that lead there, which may be further joins. Variables are taken one at a time, and
//! their joins are decided in batches, so that those of a large function are never all in memory.

use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::regions::Owners;
use super::{Builder, Variable, block_of};
use crate::flow::adjacency::Adjacency;
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Id, NodeId, typed};
use crate::ssa::MakeParameter;
use crate::ssa::form::reachable_blocks;
use crate::ssa::ir::sources_of;
use crate::ssa::passing::Addition;
use crate::ssa::redundant::{Value, stand_ins};

/// A batch is decided once it has so many joins. It takes another's placeholders as they are, so
/// it may keep a parameter that one batch for all would not.
const BATCH_SIZE: usize = 1 << 14;

/// What a read was given for a variable's value at the start of a stretch.
pub struct Placeholder {
    pub stretch: NodeId,
    pub variable: Variable,
    pub node: NodeId,
}

struct Join {
    stretch: NodeId,
    variable: Variable,
    /// Its placeholder, or else the parameter made for it once it proves to be needed.
    node: Option<NodeId>,
}

pub fn resolve<I: MakeParameter>(
    builder: &Builder<I>,
    graph: &mut Graph,
    mut placeholders: Vec<Placeholder>,
) -> PhaseResult<Plan<I::Block>> {
    let has_regions = graph.has_regions() && !placeholders.is_empty();
    let owners = match has_regions {
        true => Owners::read(graph, &builder.before_owners, &|block| {
            builder.end_of(block)
        })?,
        false => Owners::default(),
    };
    placeholders.sort_by_key(|placeholder| placeholder.variable);
    // A read mostly leads to a few joins, with two arguments each.
    let expected = BATCH_SIZE.min(4 * placeholders.len());
    let mut resolver = Resolver {
        builder,
        sources: sources_by_stretch(builder, graph, &owners)?,
        at_start: NodeMap::with_capacity(graph.id_bound()),
        joins: Vec::with_capacity(expected),
        arguments: Adjacency::with_capacity(expected, 2 * expected),
        path: Vec::new(),
        plan: Plan {
            additions: Vec::new(),
            stand_ins: NodeMap::with_capacity(graph.id_bound()),
            owners,
        },
    };
    for own in placeholders.chunk_by(|a, b| a.variable == b.variable) {
        resolver.add_variable(own);
        if resolver.joins.len() >= BATCH_SIZE {
            resolver.decide(graph)?;
        }
    }
    resolver.decide(graph)?;
    Ok(resolver.plan)
}

/// By stretch: those that lead to it, each once.
///
/// A loop that nothing enters has no value to start from, and would get `x = x + 1`. Its blocks are
/// taken to have no sources.
fn sources_by_stretch<I: MakeParameter>(
    builder: &Builder<I>,
    graph: &Graph,
    owners: &Owners,
) -> PhaseResult<Adjacency<NodeId>> {
    let ir = &builder.ir;
    let blocks = graph.nodes_of::<I::Block>();
    let is_root = |&block: &Id<I::Block>| sources_of::<I>(graph, block).next().is_none();
    let entered = reachable_blocks(ir, graph, blocks.clone().filter(is_root).collect());
    if ir.entry(graph).is_none() && entered.len() < blocks.len() {
        return Err("the graph has no entry block, and a loop that nothing enters".into());
    }
    let mut pairs = owners.edges();
    pairs.reserve(2 * blocks.len());
    for block in blocks.filter(|&block| entered.contains(block)) {
        pairs.extend(
            sources_of::<I>(graph, block).map(|source| (block.index(), builder.end_of(source))),
        );
    }
    pairs.sort_unstable();
    pairs.dedup();
    Ok(Adjacency::from_pairs(graph.id_bound(), pairs.into_iter()))
}

struct Resolver<'a, I: MakeParameter> {
    builder: &'a Builder<I>,
    sources: Adjacency<NodeId>,
    /// By stretch: the last variable whose value at its start was sought, and that value.
    at_start: NodeMap<(Variable, Value)>,
    /// Those of this batch.
    joins: Vec<Join>,
    /// By join, as far as they have been completed.
    arguments: Adjacency<Value>,
    /// Empty between walks, and kept for its memory.
    path: Vec<NodeId>,
    plan: Plan<I::Block>,
}

impl<I: MakeParameter> Resolver<'_, I> {
    /// Adds a join for each placeholder of one variable, and all that those lead to.
    fn add_variable(&mut self, placeholders: &[Placeholder]) {
        let variable = placeholders[0].variable;
        for placeholder in placeholders {
            self.add_join(placeholder.stretch, variable, Some(placeholder.node));
        }
        while let Some(&Join { stretch, .. }) = self.joins.get(self.arguments.len()) {
            let count = self.sources.of(stretch.index()).len();
            for position in 0..count {
                let value = self.value_at_end(self.sources.of(stretch.index())[position], variable);
                self.arguments.push(value);
            }
            if count == 0 {
                let initial = self.builder.initial_values[variable.0 as usize];
                self.arguments.push(Value::Node(initial));
            }
            self.arguments.close_list();
        }
    }

    fn add_join(&mut self, stretch: NodeId, variable: Variable, node: Option<NodeId>) -> Value {
        let value = Value::Join(self.joins.len() as u32);
        self.joins.push(Join {
            stretch,
            variable,
            node,
        });
        self.at_start.insert(stretch, (variable, value));
        value
    }

    /// A stretch with one source needs no join of its own.
    fn value_at_end(&mut self, mut stretch: NodeId, variable: Variable) -> Value {
        let value = loop {
            if let Some(&node) = self.builder.definitions.get(&(stretch, variable)) {
                break Value::Node(node);
            }
            if let Some(&(_, value)) = self.at_start.get(stretch).filter(|it| it.0 == variable) {
                break value;
            }
            let &[source] = self.sources.of(stretch.index()) else {
                break self.add_join(stretch, variable, None);
            };
            self.path.push(stretch);
            stretch = source;
        };
        for passed in self.path.drain(..) {
            self.at_start.insert(passed, (variable, value));
        }
        value
    }

    /// Adds the batch to the plan, and starts another.
    fn decide(&mut self, graph: &mut Graph) -> PhaseResult {
        let mut joins = std::mem::take(&mut self.joins);
        let mut arguments = std::mem::replace(&mut self.arguments, Adjacency::new());
        see_through_placeholders(&joins, &mut arguments);
        let stand_ins = stand_ins(&arguments);
        let is_needed = |number: usize| stand_ins[number] == Value::Join(number as u32);
        for (number, join) in joins.iter_mut().enumerate() {
            if is_needed(number) && join.node.is_none() {
                let like = self.builder.initial_values[join.variable.0 as usize];
                join.node = Some(self.builder.ir.make_parameter(graph, like)?);
            }
        }

        let node_of = |mut value| loop {
            match value {
                Value::Node(node) => break node,
                Value::Join(number) if is_needed(number as usize) => {
                    break joins[number as usize].node.expect("it has been made");
                }
                Value::Join(number) => value = stand_ins[number as usize],
            }
        };
        for (number, join) in joins.iter().enumerate() {
            let Some(node) = join.node else { continue };
            if !is_needed(number) {
                self.plan.stand_ins.insert(node, node_of(stand_ins[number]));
                continue;
            }
            let sources = self.sources.of(join.stretch.index());
            let values = arguments.of(number).iter().map(|&value| node_of(value));
            let arriving = sources.iter().copied().zip(values);
            if self
                .plan
                .owners
                .take_join(join.stretch, join.variable, node, arriving.clone())
            {
                continue;
            }
            self.plan
                .additions
                .extend(arriving.map(|(source, value)| Addition {
                    source: block_of::<I>(graph, source),
                    target: typed(join.stretch),
                    parameter: node,
                    value,
                }));
        }
        Ok(())
    }
}

/// The front end may have written what it read.
fn see_through_placeholders(joins: &[Join], arguments: &mut Adjacency<Value>) {
    let numbered = joins.iter().zip(0..);
    let placeholders = numbered.filter_map(|(join, number)| Some((join.node?, number)));
    let mut numbers = FxHashMap::default();
    numbers.reserve(placeholders.clone().count());
    numbers.extend(placeholders);
    for argument in arguments.items_mut() {
        if let Value::Node(node) = *argument
            && let Some(&number) = numbers.get(&node)
        {
            *argument = Value::Join(number);
        }
    }
}
