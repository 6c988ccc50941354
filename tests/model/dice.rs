//! Chooses edits. Most arguments are chosen to suit the edit, and some not to.

use node_runtime::Location;
use node_runtime::prelude::*;
use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

use crate::classes::*;
use crate::edit::{Edit, List, Place};

pub struct Dice<'a> {
    pub random: &'a mut TestRng,
    pub graph: &'a Graph,
}

/// Makes an edit, if the graph has the nodes for it.
type Maker = fn(&mut Dice) -> Option<Edit>;

/// Each edit, and how often it is tried.
const EDITS: &[(usize, Maker)] = &[
    (24, |d| Some(Edit::Add(d.any_struct()))),
    (6, |d| Some(Edit::Unique(d.any_struct()))),
    (8, |d| {
        let node = d.any_struct();
        let class = node.naive().class;
        let id = d.node_where(|graph, id| graph.class_of(id) == class)?;
        Some(Edit::Update(id, node))
    }),
    (4, |d| Some(Edit::Morph(d.id(), d.any_struct()))),
    (4, |d| {
        let node = d.any_struct();
        let ports = node.naive().ports.into_iter();
        let own: Vec<_> = ports.flat_map(|port| port.slots).flatten().collect();
        let old = d.one_of(&own).filter(|_| d.chance(70));
        Some(Edit::ReplaceWith(old.unwrap_or_else(|| d.id()), node))
    }),
    (3, |d| Some(Edit::Wrap(d.id(), d.orphan()))),
    (8, |d| Some(Edit::Push(d.list()?, d.orphan()))),
    (3, |d| Some(Edit::Insert(d.list()?, d.below(3), d.orphan()))),
    (2, |d| Some(Edit::SetAt(d.list()?, d.below(3), d.orphan()))),
    (4, |d| Some(Edit::RemoveAt(d.list()?, d.below(3)))),
    (5, |d| {
        let id = d.node_where(|graph, id| graph.edges(id).next().is_some())?;
        let number = d.below(d.graph.edges(id).count());
        Some(Edit::SetEdge(id, number, d.chance(70).then(|| d.id())))
    }),
    (2, |d| Some(Edit::Detach(d.child()))),
    (3, |d| {
        let first = d.child();
        let mut ids = d.several(3, Dice::child);
        for _ in 0..d.below(4) {
            ids.push(d.related(first, |graph, a, b| graph.parent(a) == graph.parent(b)));
        }
        Some(Edit::DetachAll(ids))
    }),
    (3, |d| Some(Edit::InsertBefore(d.child(), d.orphan()))),
    (3, |d| Some(Edit::InsertAfter(d.child(), d.orphan()))),
    (4, |d| Some(Edit::MoveTo(d.id(), d.place()?))),
    (5, |d| {
        let first = d.child();
        let last = d.related(first, |graph, a, b| a == b || graph.comes_before(a, b));
        Some(Edit::Splice(first, last, d.place()?))
    }),
    (2, |d| Some(Edit::Split(d.child()))),
    (2, |d| Some(Edit::ChainAfter(d.step(), d.step()))),
    (2, |d| Some(Edit::ChainBefore(d.id(), d.step()))),
    (1, |d| Some(Edit::Unchain(d.step()))),
    (1, |d| Some(Edit::RemoveFromChain(d.step()))),
    (2, |d| Some(Edit::ReplaceUses(d.id(), d.id()))),
    (2, |d| Some(Edit::ReplaceUsesIf(d.id(), d.id()))),
    (3, |d| d.replacement(Edit::Replace)),
    (3, |d| d.replacement(Edit::Supersede)),
    (2, |d| d.replacement(Edit::SupersedeAndPrune)),
    (2, |d| {
        let gone = d.id();
        let kept = d.related(gone, |graph, a, b| a != b && graph.same_value(a, b));
        Some(Edit::Merge(gone, kept))
    }),
    (2, |d| Some(Edit::Remove(d.id()))),
    (1, |d| Some(Edit::RemoveAll(d.several(4, Dice::id)))),
    (2, |d| Some(Edit::RemoveSubtree(d.id()))),
    (1, |d| Some(Edit::DeepCopy(d.id()))),
    (2, |d| {
        Some(Edit::Copy(d.several(4, Dice::id), (d.id(), d.orphan())))
    }),
    (4, |d| {
        let location = d.location();
        Some(Edit::SetLocation(d.id(), d.chance(80).then_some(location)))
    }),
    (1, |_| Some(Edit::Compact)),
    (1, |d| d.chance(30).then_some(Edit::Clear)),
];

pub const EDIT_COUNT: usize = EDITS.len();

impl Dice<'_> {
    pub fn edit(&mut self) -> Edit {
        let weighted = EDITS.iter().map(|&(weight, maker)| vec![maker; weight]);
        let makers: Vec<Maker> = weighted.flatten().collect();
        loop {
            if let Some(edit) = self.one_of(&makers).and_then(|maker| maker(self)) {
                return edit;
            }
        }
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.random.next_u32() as usize % limit.max(1)
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn one_of<T: Copy>(&mut self, options: &[T]) -> Option<T> {
        options.get(self.below(options.len())).copied()
    }

    /// Fewer than `limit`.
    fn several<T>(&mut self, limit: usize, make: fn(&mut Self) -> T) -> Vec<T> {
        (0..self.below(limit)).map(|_| make(self)).collect()
    }

    fn node_where(&mut self, test: impl Fn(&Graph, NodeId) -> bool) -> Option<NodeId> {
        let graph = self.graph;
        let suitable: Vec<_> = graph.nodes().filter(|&id| test(graph, id)).collect();
        self.one_of(&suitable)
    }

    /// Now and then a dead one.
    fn id(&mut self) -> NodeId {
        let live = self.node_where(|_, _| true).filter(|_| self.chance(97));
        live.unwrap_or_else(|| match self.graph.id_bound() {
            0 => NodeId::from_index(9999),
            bound => NodeId::from_index(self.below(bound)),
        })
    }

    fn mostly(&mut self, test: impl Fn(&Graph, NodeId) -> bool) -> NodeId {
        let suitable = self.node_where(test).filter(|_| self.chance(90));
        suitable.unwrap_or_else(|| self.id())
    }

    fn related(&mut self, first: NodeId, test: fn(&Graph, NodeId, NodeId) -> bool) -> NodeId {
        self.mostly(|graph, id| graph.contains(first) && test(graph, first, id))
    }

    fn orphan(&mut self) -> NodeId {
        self.mostly(|graph, id| graph.parent(id).is_none())
    }

    fn child(&mut self) -> NodeId {
        self.mostly(|graph, id| graph.parent(id).is_some())
    }

    fn step(&mut self) -> NodeId {
        self.mostly(|graph, id| graph.class_of(id).is::<Step>())
    }

    fn maybe_id(&mut self) -> Option<NodeId> {
        self.chance(40).then(|| self.id())
    }

    fn typed<T: node_runtime::View + ?Sized>(&mut self) -> Option<Id<T>> {
        let all: Vec<_> = self.graph.nodes_of::<T>().collect();
        self.one_of(&all)
    }

    /// Often by a descendant.
    fn replacement(&mut self, edit: fn(NodeId, NodeId) -> Edit) -> Option<Edit> {
        let new = self.id();
        let old = match self.chance(50) {
            true => self.related(new, |graph, a, b| graph.ancestors(a).any(|it| it == b)),
            false => self.id(),
        };
        Some(edit(old, new))
    }

    fn list(&mut self) -> Option<List> {
        let lists = [
            self.typed().map(List::Args),
            self.typed().map(List::Exits),
            self.typed().map(List::Items),
            self.typed().map(List::Code),
            self.typed().map(List::On),
            self.typed().map(List::Handlers),
        ];
        self.one_of(&lists)?
    }

    fn place(&mut self) -> Option<Place> {
        let places = [
            Some(Place::Before(self.child())),
            Some(Place::After(self.child())),
            self.list().map(Place::StartOf),
            self.list().map(Place::EndOf),
        ];
        self.one_of(&places)?
    }

    fn any_struct(&mut self) -> Struct {
        let makers: [fn(&mut Self) -> Option<Struct>; 10] = [
            |d| Some(Struct::Const(Const(d.below(3) as i64))),
            |d| Some(Struct::Const(Const(0))).filter(|_| d.chance(80)),
            |d| Some(Struct::Add(Add(d.id(), d.id()))),
            |d| Some(Struct::Neg(Neg(d.typed()?))),
            |d| Some(Struct::Wide(d.wide())),
            |d| Some(Struct::Pair(Pair([d.orphan(), d.orphan()]))),
            |d| Some(Struct::Block(Block(d.several(4, Dice::orphan).into()))),
            |d| Some(Struct::Step(Step(d.maybe_id()))),
            |d| Some(Struct::Tuple(Tuple(d.several(3, Dice::operand)))),
            |d| Some(Struct::Switch(d.switch())),
        ];
        loop {
            if let Some(node) = self.one_of(&makers).and_then(|maker| maker(self)) {
                return node;
            }
        }
    }

    fn location(&mut self) -> Location {
        let line = self.below(3) as u32;
        match self.below(6) {
            0 => Location::range("model", (line, 1), (line, 9)),
            1 => self.location().inlined_at(self.location()),
            2 => self.location().fused_with(Location::new("other", line, 1)),
            _ => Location::new("model", line, 1),
        }
    }

    fn wide(&mut self) -> Wide {
        Wide {
            args: self.several(3, Dice::id),
            body: self.chance(30).then(|| self.orphan()),
            guard: self.maybe_id(),
            exits: self.several(3, Dice::id),
            state: self.several(3, Dice::maybe_id),
            items: self.several(3, Dice::orphan),
        }
    }

    /// Some are large enough to need a guide.
    fn switch(&mut self) -> Switch {
        Switch {
            on: self.several(3, Dice::id),
            cases: self.several(6, Dice::case),
            otherwise: self.chance(50).then(|| Box::new(self.case())),
            handlers: self.several(2, Dice::id),
        }
    }

    fn case(&mut self) -> Case {
        Case {
            weight: self.below(2) as u8,
            block: self.maybe_id(),
            arguments: self.several(4, Dice::operand),
            code: self.chance(25).then(|| self.orphan()).into_iter().collect(),
        }
    }

    fn operand(&mut self) -> Operand {
        let options = [
            Operand::Any(self.id()),
            self.typed().map_or(Operand::Nothing, Operand::Typed),
            Operand::Immediate(self.below(2) as u8),
            Operand::Nothing,
        ];
        options[self.below(options.len())].clone()
    }
}
