//! Finds a leaf inside a node that has `#[edges]` fields.
//!
//! The tables know a slot by a number: its leaf's, or its offset among the inputs or successors.
//! The way down to it takes, in each value, the part whose tally reaches that number. A small value
//! is tallied on the spot. A large one, such as a switch with many cases, has a guide:
//!
//! ```text
//! cases:    [ Target {..} | Target {..} | Target {..} ]
//! leaves:   0             3             8             11      `before`, searched by halving
//! inner:                  1: Guide                          for the parts that are large too
//! ```
//!
//! Invariant: a guide is made anew whenever the shape may have changed. Only a list of children
//! changes its length otherwise, and children are not tallied.

use std::fmt::Write;
use std::ops::Add;

use rustc_hash::FxHashMap;

use crate::schema::{Field, FieldKind, Form, Leaf, NodeClass, NodeId, Part, PartMut, Parts, Port};

/// The most parts, at all depths, of a value that has no guide.
const SMALL: u32 = 24;

#[derive(Clone, Copy, Default)]
struct Tally {
    parts: u32,
    leaves: u32,
    /// By linked kind.
    slots: [u32; 2],
}

impl Add for Tally {
    type Output = Tally;

    fn add(self, other: Tally) -> Tally {
        Tally {
            parts: self.parts + other.parts,
            leaves: self.leaves + other.leaves,
            slots: [0, 1].map(|kind| self.slots[kind] + other.slots[kind]),
        }
    }
}

impl Tally {
    /// What a part counts for itself, apart from any parts of its own.
    fn of_part_alone(part: Part<'_>, field: Option<&Field>) -> Tally {
        let mut tally = Tally {
            parts: 1,
            leaves: u32::from(!matches!(part, Part::Nested(_))),
            slots: [0; 2],
        };
        if let (Part::Port(port), Some(field)) = (part, field)
            && field.kind().is_linked()
        {
            tally.slots[field.kind() as usize] = port.slot_count() as u32;
        }
        tally
    }

    fn of_part(value: &dyn Parts, form: Form, index: usize) -> Tally {
        let part = value.__part(index);
        let alone = Tally::of_part_alone(part, form.field(index));
        match part {
            Part::Nested(inner) => alone + Tally::of_value(inner),
            _ => alone,
        }
    }

    fn of_value(value: &dyn Parts) -> Tally {
        let form = value.__form();
        let parts = (0..form.part_count()).map(|index| Tally::of_part(value, form, index));
        parts.fold(Tally::default(), Tally::add)
    }
}

/// For the nodes that are large.
pub type Guides = FxHashMap<NodeId, Guide>;

#[derive(Clone)]
pub struct Guide {
    /// For each part, and for the end, the tally of the parts before it.
    before: Vec<Tally>,
    /// By rising index.
    inner: Vec<(usize, Guide)>,
}

impl Guide {
    /// Whether a node of `class` with so many parts, at all depths, has one.
    #[inline]
    pub fn is_needed(class: &NodeClass, part_count: usize) -> bool {
        part_count > SMALL as usize && class.is_nested()
    }

    /// `None` if the value is small.
    pub fn of(value: &dyn Parts) -> Option<Guide> {
        let is_large = Tally::of_value(value).parts > SMALL;
        is_large.then(|| Guide::survey(value))
    }

    /// That of a value of any size.
    pub fn survey(value: &dyn Parts) -> Guide {
        let form = value.__form();
        let mut total = Tally::default();
        let mut before = vec![total];
        let mut inner = Vec::new();
        for index in 0..form.part_count() {
            let part = value.__part(index);
            total = total + Tally::of_part_alone(part, form.field(index));
            if let Part::Nested(nested) = part {
                let guide = Guide::survey(nested);
                total = total + guide.total();
                if guide.total().parts > SMALL {
                    inner.push((index, guide));
                }
            }
            before.push(total);
        }
        Guide { before, inner }
    }

    fn total(&self) -> Tally {
        self.before[self.before.len() - 1]
    }

    fn inner(&self, index: usize) -> Option<&Guide> {
        let found = self.inner.binary_search_by_key(&index, |entry| entry.0);
        found.ok().map(|position| &self.inner[position].1)
    }
}

/// What is sought in a node.
#[derive(Clone, Copy)]
pub enum Goal {
    /// The leaf with this number.
    Leaf(u32),
    /// The leaf that has a slot of this kind, at this offset inside one of the node's own fields.
    Slot(&'static Field, FieldKind, u32),
}

/// The way down from a node to a leaf.
struct Descent<'a> {
    goal: Goal,
    /// That of the value that has been reached.
    guide: Option<&'a Guide>,
    /// The leaves before that value in the node, and the slots before it in the node's own field.
    passed: Tally,
    is_at_top: bool,
}

impl<'a> Descent<'a> {
    fn new(goal: Goal, guide: Option<&'a Guide>) -> Self {
        Descent {
            goal,
            guide,
            passed: Tally::default(),
            is_at_top: true,
        }
    }

    /// Whether the goal is in or before a part. `through` tallies it and those before it.
    fn is_reached(&self, index: usize, through: Tally) -> bool {
        let total = self.passed + through;
        match self.goal {
            Goal::Leaf(number) => total.leaves > number,
            Goal::Slot(top, ..) if self.is_at_top => index >= top.index(),
            Goal::Slot(_, kind, offset) => total.slots[kind as usize] > offset,
        }
    }

    /// Goes into the part of `value` that has the goal, and returns its index.
    fn step(&mut self, value: &dyn Parts, form: Form) -> Option<usize> {
        let (index, mut before) = match self.guide {
            Some(guide) => self.search_guide(guide)?,
            None => self.search_value(value, form)?,
        };
        if std::mem::take(&mut self.is_at_top) {
            before.slots = [0; 2];
        }
        self.passed = self.passed + before;
        self.guide = self.guide.and_then(|guide| guide.inner(index));
        Some(index)
    }

    fn search_guide(&self, guide: &Guide) -> Option<(usize, Tally)> {
        let part_count = guide.before.len() - 1;
        let mut candidates = 0..part_count;
        while !candidates.is_empty() {
            let middle = candidates.start.midpoint(candidates.end);
            if self.is_reached(middle, guide.before[middle + 1]) {
                candidates.end = middle;
            } else {
                candidates.start = middle + 1;
            }
        }
        let index = candidates.start;
        (index < part_count).then(|| (index, guide.before[index]))
    }

    fn search_value(&self, value: &dyn Parts, form: Form) -> Option<(usize, Tally)> {
        let mut before = Tally::default();
        for index in 0..form.part_count() {
            let through = before + Tally::of_part(value, form, index);
            if self.is_reached(index, through) {
                return Some((index, before));
            }
            before = through;
        }
        None
    }
}

/// The leaf of `node` that `goal` names.
#[inline]
pub fn find_leaf<'a>(
    node: &'a dyn Parts,
    guide: Option<&Guide>,
    goal: Goal,
) -> Option<(Leaf, Part<'a>)> {
    if guide.is_some() {
        return descend(node, guide, goal, |_, _| {});
    }
    let mut scan = Scan {
        goal,
        leaves: 0,
        slots: [0; 2],
    };
    scan.search(node, None)
}

/// Looks at each leaf of a small node in turn, which is quicker than tallying its parts.
struct Scan {
    goal: Goal,
    /// The leaves passed in the node, and by linked kind the slots passed in its own field.
    leaves: u32,
    slots: [u32; 2],
}

impl Scan {
    /// `outer` is the node's own field that `value` is in, unless it is the node.
    fn search<'a>(
        &mut self,
        value: &'a dyn Parts,
        outer: Option<&'static Field>,
    ) -> Option<(Leaf, Part<'a>)> {
        let form = value.__form();
        for index in 0..form.part_count() {
            let top = outer.or(form.field(index))?;
            if outer.is_none() {
                self.slots = [0; 2];
            }
            let found = match value.__part(index) {
                Part::Nested(inner) => self.search(inner, Some(top)),
                part => self.pass(top, form.field(index)?, part),
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// The leaf, if it is the goal.
    #[inline]
    fn pass<'a>(
        &mut self,
        top: &'static Field,
        field: &'static Field,
        part: Part<'a>,
    ) -> Option<(Leaf, Part<'a>)> {
        let mut leaf = Leaf {
            top,
            ..Leaf::own(field, self.leaves)
        };
        self.leaves += 1;
        if let (Part::Port(port), Some(passed)) = (part, self.slots.get_mut(field.kind() as usize))
        {
            leaf.offset = *passed;
            *passed += port.slot_count() as u32;
        }
        let is_goal = match self.goal {
            Goal::Leaf(number) => leaf.number == number,
            Goal::Slot(own, kind, offset) => {
                own.index() == top.index() && self.slots[kind as usize] > offset
            }
        };
        is_goal.then_some((leaf, part))
    }
}

/// As [`find_leaf`]. `on_step` hears of each part on the way.
fn descend<'a>(
    node: &'a dyn Parts,
    guide: Option<&Guide>,
    goal: Goal,
    mut on_step: impl FnMut(Form, usize),
) -> Option<(Leaf, Part<'a>)> {
    let mut descent = Descent::new(goal, guide);
    let mut value = node;
    let mut top = None;
    loop {
        let form = value.__form();
        let index = descent.step(value, form)?;
        on_step(form, index);
        top = top.or(form.field(index));
        match value.__part(index) {
            Part::Nested(inner) => value = inner,
            part => {
                let mut leaf = Leaf::own(form.field(index)?, descent.passed.leaves);
                leaf.top = top?;
                if leaf.field.kind().is_linked() {
                    leaf.offset = descent.passed.slots[leaf.field.kind() as usize];
                }
                return Some((leaf, part));
            }
        }
    }
}

/// The leaf of the node `id` with this number, which must be an edge field.
pub fn find_port_mut<'a>(
    node: &'a mut dyn Parts,
    guides: &Guides,
    id: NodeId,
    number: u32,
) -> &'a mut dyn Port {
    let mut descent = Descent::new(Goal::Leaf(number), guides.get(&id));
    let mut value = node;
    loop {
        let index = descent.step(value, value.__form());
        match value.__part_mut(index.expect("the node has the leaf")) {
            PartMut::Nested(inner) => value = inner,
            PartMut::Port(port) => return port,
            PartMut::Hidden => unreachable!("only an edge field has slots"),
        }
    }
}

/// How many leaves come before one of the node's own fields, or before its end.
pub fn leaves_before(node: &dyn Parts, guide: Option<&Guide>, field: usize) -> u32 {
    if let Some(guide) = guide {
        return guide.before[field].leaves;
    }
    let form = node.__form();
    let earlier = (0..field).map(|index| Tally::of_part(node, form, index));
    earlier.map(|tally| tally.leaves).sum()
}

/// Names a leaf as in `cases[2].arguments`, with `position` after it if it is a list or an array.
pub fn path_to(
    node: &dyn Parts,
    guide: Option<&Guide>,
    number: u32,
    position: Option<usize>,
) -> String {
    let mut path = String::new();
    let name_step = |form: Form, index: usize| match form {
        Form::Record(record) if path.is_empty() => path += record.fields()[index].name(),
        // The one field of `Value(NodeId)` is named well enough by what holds it.
        Form::Record(record) if record.is_tuple() && record.fields().len() == 1 => {}
        Form::Record(record) => _ = write!(path, ".{}", record.fields()[index].name()),
        Form::List { .. } => _ = write!(path, "[{index}]"),
        Form::Optional { .. } => {}
    };
    let found = descend(node, guide, Goal::Leaf(number), name_step);
    if let (Some((leaf, _)), Some(position)) = (found, position)
        && leaf.field.is_bracketed()
    {
        _ = write!(path, "[{position}]");
    }
    path
}

/// As [`path_to`], for a struct that is not stored as it is.
pub fn slot_path(node: &dyn Parts, number: u32, position: Option<usize>) -> String {
    path_to(node, None, number, position)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::{Known, Visit, walk, walk_parts};
    use crate::{Edges, Node, NodeId};

    #[derive(Edges)]
    #[edges(crate = crate)]
    enum Operand {
        Value(#[input] NodeId),
        Many {
            weight: u8,
            #[input]
            values: Vec<NodeId>,
        },
        Nothing,
    }

    #[derive(Node)]
    #[node(crate = crate)]
    struct Table {
        #[input]
        first: Vec<NodeId>,
        #[edges]
        rows: Vec<Vec<Operand>>,
        #[successor]
        next: NodeId,
    }

    fn table(size: usize) -> Table {
        let id = NodeId::from_index(0);
        let operand = |number: usize| match number % 3 {
            0 => Operand::Value(id),
            1 => Operand::Nothing,
            _ => Operand::Many {
                weight: 0,
                values: vec![id; number % 4],
            },
        };
        let row = |len| (0..len).map(operand).collect();
        Table {
            first: vec![id; 2],
            rows: (0..size).map(row).collect(),
            next: id,
        }
    }

    /// Each edge field, with its number of slots.
    struct Leaves(Vec<(Leaf, usize)>);

    impl Visit for Leaves {
        fn port<P: Port + ?Sized>(&mut self, _: Known, leaf: Leaf, port: &P) {
            self.0.push((leaf, port.slot_count()));
        }
    }

    #[test]
    fn a_descent_finds_what_a_walk_finds_with_or_without_a_guide() {
        let node = table(30);
        let guide = Guide::of(&node).unwrap();
        assert!(!guide.inner(1).unwrap().inner.is_empty());
        assert!(Guide::of(&table(3)).is_none());
        let mut leaves = Leaves(Vec::new());
        let part_count = walk(Table::class(), node.__skeleton(), &mut leaves);
        assert_eq!(part_count, guide.total().parts as usize);
        let mut untyped = Leaves(Vec::new());
        walk_parts(&node, Table::class().fields(), &mut untyped);
        assert_eq!(leaves.0, untyped.0);
        for guide in [None, Some(&guide)] {
            let find = |goal| {
                let found = find_leaf(&node, guide, goal).map(|found| found.0);
                assert_eq!(descend(&node, guide, goal, |_, _| {}).map(|it| it.0), found);
                found
            };
            for &(leaf, count) in &leaves.0 {
                assert_eq!(find(Goal::Leaf(leaf.number)), Some(leaf));
                for offset in (leaf.offset..).take(count) {
                    let goal = Goal::Slot(leaf.top, leaf.field.kind(), offset);
                    assert_eq!(find(goal), Some(leaf));
                }
            }
            assert_eq!(find(Goal::Leaf(leaves_before(&node, guide, 3))), None);
        }
    }

    #[test]
    fn a_path_names_fields_and_elements() {
        let node = table(4);
        let paths = [0, 1, 5, 6].map(|number| slot_path(&node, number, Some(1)));
        let expected = ["first[1]", "rows[1][0]", "rows[3][2].values[1]", "next"];
        assert_eq!(paths, expected);
    }
}
