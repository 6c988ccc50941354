//! The control flow that lowering would give, without lowering.
//!
//! A block is cut into *segments*, each of which ends at an owner or at the terminator. Each segment is a
//! block of the [`Body`](crate::ssa::Body).
//!
//! ```text
//!     choice                 repeats                  opaque
//!     before                 before                   before
//!     /    \                 |    \                   |    \
//!  then  otherwise           |    body <-.            |    region
//!     \    /                 |    /   '--'            |
//!     after                  after                    after
//! ```
//!
//! A choice of which fewer than two regions yield has an edge from `before` to `after` too. So no
//! segment in a region dominates one outside it, and each segment of a reachable block is reachable.
//!
//! The carried values and the results of an owner that is *joined* are the parameters of those
//! segments. Those of any other are unknown, and all that is yielded to it counts as used.

use std::ops::Range;

use super::{WayOut, blocks_in, inputs_in, is_owner, kind_of, picks_after, regions_of};
use crate::flow::adjacency::Adjacency;
use crate::flow::{BlockId, Cfg};
use crate::graph::Graph;
use crate::maps::NodeMap;
use crate::phase::PhaseResult;
use crate::schema::{Id, Node, NodeId, RegionKind, typed};
use crate::ssa::{Block, Pick, Yield};

/// Owners are named by their place in [`Segments::owners`].
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// Only branches lead here.
    Block,
    Region(usize),
    After(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    /// A terminator that leads to its successors, if it has any.
    Branch,
    Owner(usize),
    Yield(usize),
}

#[derive(Clone)]
pub struct Segment {
    pub block: Id<Block>,
    /// The owner whose region it is in.
    pub within: Option<usize>,
    pub start: Start,
    pub end: End,
    /// Its place in `Segments::code`.
    code: Range<usize>,
}

pub struct Owner {
    pub node: NodeId,
    pub within: Option<usize>,
    /// `Opaque` also if an unknown way out is anywhere inside.
    pub kind: RegionKind,
    pub is_joined: bool,
    /// The nearest opaque owner around its regions, which may be itself.
    pub enclosure: Option<usize>,
    /// By region, unless that is empty.
    pub entries: Vec<Option<BlockId>>,
    pub before: BlockId,
    pub after: BlockId,
    /// The segments that end in a `Yield` to it.
    pub yields: Vec<BlockId>,
}

impl Owner {
    pub fn is_loop(&self) -> bool {
        matches!(self.kind, RegionKind::Repeats { .. })
    }
}

pub struct Segments {
    /// By block of the `Cfg`.
    pub segments: Vec<Segment>,
    /// Each before those inside it.
    pub owners: Vec<Owner>,
    code: Vec<NodeId>,
}

impl Segments {
    /// Reads what the entry reaches, in linear time.
    pub fn read<B: Node>(graph: &Graph, entry: Id<B>) -> PhaseResult<(Segments, Cfg<Id<B>>)> {
        let entry = graph.downcast(entry).ok_or(ONLY_READY_BLOCKS)?;
        let mut reader = Reader {
            graph,
            found: Segments {
                segments: Vec::new(),
                owners: Vec::new(),
                code: Vec::with_capacity(graph.len()),
            },
            firsts: NodeMap::with_capacity(graph.id_bound()),
        };
        reader.add_block(entry, None, Start::Block)?;
        // The segments that have not been followed yet are the queue of a breadth-first search.
        let mut followed = 0;
        while followed < reader.found.segments.len() {
            reader.follow(BlockId::from_index(followed))?;
            followed += 1;
        }
        reader.classify_owners()?;

        let edges = reader.edges();
        let mut found = reader.found;
        let labels: Vec<_> = found
            .segments
            .iter()
            .map(|it| typed(it.block.into()))
            .collect();
        let (cfg, numbers) = Cfg::in_reverse_postorder(&labels, &edges);
        found.renumber(&numbers);
        Ok((found, cfg))
    }

    fn renumber(&mut self, numbers: &[BlockId]) {
        for (segment, number) in self.segments.clone().into_iter().zip(numbers) {
            self.segments[number.index()] = segment;
        }
        for owner in &mut self.owners {
            let inner = owner.entries.iter_mut().flatten().chain(&mut owner.yields);
            for segment in inner.chain([&mut owner.before, &mut owner.after]) {
                *segment = numbers[segment.index()];
            }
        }
    }

    /// Its instructions, with any picks that are its parameters.
    fn all_code(&self, segment: BlockId) -> &[NodeId] {
        &self.code[self.segments[segment.index()].code.clone()]
    }

    pub fn last_of(&self, segment: BlockId) -> NodeId {
        self.code[self.segments[segment.index()].code.end - 1]
    }

    /// Appends the segment's parameters, and gives its instructions.
    pub fn contents(&self, graph: &Graph, segment: BlockId, out: &mut Vec<NodeId>) -> &[NodeId] {
        let Segment { block, start, .. } = self.segments[segment.index()];
        let own = graph[block].parameters.iter().map(|&it| NodeId::from(it));
        let code = self.all_code(segment);
        match start {
            Start::Block => out.extend(own),
            Start::Region(number) => {
                let owner = &self.owners[number];
                if owner.is_joined && owner.is_loop() {
                    let varying = own.len() - graph.results(owner.node).count();
                    out.extend(own.skip(varying));
                }
            }
            Start::After(number) => match self.owners[number] {
                Owner {
                    is_joined: false, ..
                } => {}
                Owner { node, .. } if graph.results(node).count() == 1 => out.push(node),
                Owner { node, .. } => {
                    let (picks, rest) = code.split_at(graph.use_count(node));
                    out.extend(picks);
                    return rest;
                }
            },
        }
        code
    }

    /// What the owner or the yield at the end of the segment gives for each result, if that is known.
    pub fn passed_by(&self, graph: &Graph, segment: BlockId) -> Vec<NodeId> {
        let end = self.segments[segment.index()].end;
        let (End::Owner(number) | End::Yield(number)) = end else {
            return Vec::new();
        };
        let owner = &self.owners[number];
        match (end, owner.kind) {
            _ if !owner.is_joined => Vec::new(),
            (End::Owner(_), RegionKind::Repeats { carried, .. }) => {
                inputs_in(graph, owner.node, carried)
            }
            (End::Owner(_), _) => Vec::new(),
            _ => {
                let values = &graph[typed::<Yield>(self.last_of(segment))].values;
                values[values.len() - graph.results(owner.node).count()..].to_vec()
            }
        }
    }
}

pub const ONLY_READY_BLOCKS: &str = "a function with regions is made of `ssa::Block`s";

/// Which result a parameter of the segment after an owner is.
pub fn result_number(graph: &Graph, result: NodeId) -> usize {
    graph.get::<Pick>(result).map_or(0, |it| it.index as usize)
}

/// Until it is done, segments are numbered as they were found.
struct Reader<'a> {
    graph: &'a Graph,
    found: Segments,
    /// By block: its first segment. The others follow that.
    firsts: NodeMap<BlockId>,
}

impl Reader<'_> {
    fn add_block(
        &mut self,
        block: Id<Block>,
        within: Option<usize>,
        mut start: Start,
    ) -> PhaseResult<BlockId> {
        let graph = self.graph;
        let Segments {
            segments,
            owners,
            code,
        } = &mut self.found;
        let first = BlockId::from_index(segments.len());
        self.firsts.insert(block, first);
        let mut from = code.len();
        for instruction in graph[block].code.iter() {
            code.push(instruction);
            if !is_owner(graph, instruction) {
                continue;
            }
            let end = End::Owner(owners.len());
            segments.push(Segment {
                block,
                within,
                start,
                end,
                code: from..code.len(),
            });
            start = Start::After(owners.len());
            from = code.len();
            owners.push(Owner {
                node: instruction,
                within,
                kind: kind_of(graph, instruction),
                is_joined: false,
                enclosure: None,
                entries: Vec::new(),
                before: BlockId::from_index(segments.len() - 1),
                after: BlockId::from_index(segments.len()),
                yields: Vec::new(),
            });
        }
        let last = code[from..].last();
        let last = last.filter(|&&last| graph.get::<Pick>(last).is_none());
        let &last = last.ok_or_else(|| format!("block {block} has no terminator"))?;
        let yields_to = within.filter(|_| graph.get::<Yield>(last).is_some());
        let end = yields_to.map_or(End::Branch, End::Yield);
        segments.push(Segment {
            block,
            within,
            start,
            end,
            code: from..code.len(),
        });
        Ok(first)
    }

    /// Adds the blocks that the segment leads to.
    fn follow(&mut self, segment: BlockId) -> PhaseResult {
        let graph = self.graph;
        let last = self.found.last_of(segment);
        let Segment { within, end, .. } = self.found.segments[segment.index()];
        match end {
            End::Yield(number) => self.found.owners[number].yields.push(segment),
            End::Owner(number) => {
                for region in regions_of(graph, last) {
                    let entry = blocks_in(graph, last, region).next();
                    let add = |it| self.add_block(it, Some(number), Start::Region(number));
                    let entry = entry.map(add).transpose()?;
                    self.found.owners[number].entries.push(entry);
                }
            }
            End::Branch => {
                for target in graph.successors(last) {
                    self.follow_branch(last, target, within)?;
                }
            }
        }
        Ok(())
    }

    fn follow_branch(
        &mut self,
        branch: NodeId,
        target: NodeId,
        within: Option<usize>,
    ) -> PhaseResult {
        let graph = self.graph;
        let stray = || format!("a branch leads to {target}, which is no block");
        let target = graph.downcast(target).ok_or_else(stray)?;
        if let Some(cause) = super::misleads(graph, branch, target) {
            return Err(format!("branch {branch} {cause}").into());
        }
        match self.firsts.get(target) {
            Some(first) if first.index() == 0 => {
                Err(format!("branch {branch} leads to the entry block {target}").into())
            }
            Some(_) => Ok(()),
            None => self.add_block(target, within, Start::Block).map(drop),
        }
    }

    fn classify_owners(&mut self) -> PhaseResult {
        let graph = self.graph;
        let owners = &mut self.found.owners;
        let mut has_unknown_way = vec![false; owners.len()];
        for segment in &self.found.segments {
            let last = self.found.code[segment.code.end - 1];
            if let (Some(within), End::Branch) = (segment.within, segment.end) {
                has_unknown_way[within] |= WayOut::of(graph, last) == WayOut::Unknown;
            }
        }
        for (number, owner) in owners.iter_mut().enumerate().rev() {
            if let Some(outer) = owner.within {
                has_unknown_way[outer] |= has_unknown_way[number];
            }
            if has_unknown_way[number] || (owner.is_loop() && owner.entries == [None]) {
                owner.kind = RegionKind::Opaque;
            }
        }
        for number in 0..owners.len() {
            let around = owners[number].within.and_then(|it| owners[it].enclosure);
            let is_opaque = owners[number].kind == RegionKind::Opaque;
            owners[number].enclosure = if is_opaque { Some(number) } else { around };
        }
        for number in 0..owners.len() {
            self.found.owners[number].is_joined = self.can_join(&self.found.owners[number])?;
        }
        Ok(())
    }

    fn can_join(&self, owner: &Owner) -> PhaseResult<bool> {
        let graph = self.graph;
        let node = owner.node;
        let count = graph.results(node).count();
        let mut yielded = count;
        let mut fits = true;
        match owner.kind {
            RegionKind::Opaque => return Ok(false),
            RegionKind::Choice => {}
            RegionKind::Repeats { carried, condition } => {
                yielded += inputs_in(graph, node, condition).len();
                fits &= inputs_in(graph, node, carried).len() == count;
                let entries = owner.entries.iter().flatten();
                let mut blocks = entries.map(|it| self.found.segments[it.index()].block);
                fits &= blocks.all(|block| graph[block].parameters.len() >= count);
            }
        }
        let mut yields = owner.yields.iter().map(|&it| self.found.last_of(it));
        fits &= yields.all(|it| graph.inputs(it).count() == yielded);
        if !fits {
            let cause = "does not carry and yield one value for each of its results";
            return Err(format!("{} {cause}", graph.label(node)).into());
        }
        let near = picks_after(graph, node).filter(|&it| (graph[it].index as usize) < count);
        let are_picks_near = count == 1 || near.count() == graph.use_count(node);
        Ok(are_picks_near && (owner.is_loop() || !self.needs_bypass(owner)))
    }

    /// Whether `before` leads straight to `after`.
    fn needs_bypass(&self, owner: &Owner) -> bool {
        let graph = self.graph;
        let region_of = |segment: &BlockId| {
            let block = self.found.segments[segment.index()].block;
            super::region_around(graph, block).map(|(_, region)| region.field)
        };
        let mut yielding = owner.yields.iter().map(region_of);
        let first = yielding.next();
        let has_two = yielding.any(|other| Some(other) != first);
        owner.kind != RegionKind::Choice || !has_two || owner.entries.contains(&None)
    }

    /// Those of an owner start with one for each region, so `taken` can pick among them.
    fn edges(&self) -> Adjacency {
        let Segments {
            segments, owners, ..
        } = &self.found;
        let mut edges = Adjacency::with_capacity(segments.len(), 2 * segments.len());
        for (number, segment) in segments.iter().enumerate() {
            match segment.end {
                End::Branch => {
                    let last = self.found.last_of(BlockId::from_index(number));
                    edges.push_list(self.graph.successors(last).map(|it| self.firsts[it]));
                }
                End::Owner(number) => {
                    let owner = &owners[number];
                    let entries = owner.entries.iter().map(|it| it.unwrap_or(owner.after));
                    edges.push_list(entries.chain(self.needs_bypass(owner).then_some(owner.after)));
                }
                End::Yield(number) => {
                    let owner = &owners[number];
                    let again = owner.entries[0].filter(|_| owner.is_loop());
                    let onward = (owner.kind != RegionKind::Opaque).then_some(owner.after);
                    edges.push_list(again.into_iter().chain(onward));
                }
            }
        }
        edges
    }
}
