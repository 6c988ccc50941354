//! Classes for the kinds of region and of memory that the example lacks.

use std::cell::RefCell;

use node_runtime::Access;
use node_runtime::ssa::{Block, Target, Type};
use node_runtime::{Sequence, prelude::*};
use structured::machine::{Frame, Outcome, Run, Stop};
use structured::memory::Cell;
use structured::scalar::{Bool, Int, Scalar};

pub type Blocks = Sequence<Id<Block>>;

fn entry_of(region: &Blocks) -> Id<Block> {
    region.first().expect("the region has a block")
}

/// A choice whose regions have several blocks. The second may be empty.
#[derive(Node)]
#[node(name = "odd.when", persist, pure, results = types, implements(Run))]
#[node(types(on = Scalar::Bool), taken = |_, on: &Bool| usize::from(!on.0))]
pub struct When {
    #[input]
    pub on: NodeId,
    #[child(region(choice))]
    pub then: Blocks,
    #[child(region(choice))]
    pub otherwise: Blocks,
    pub types: Vec<Type>,
}

impl Run for When {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let region = if frame.get(self.on) != 0 {
            &self.then
        } else {
            &self.otherwise
        };
        region
            .first()
            .map_or(Ok(Vec::new()), |entry| frame.run_region(entry, Vec::new()))
    }
}

/// Runs an opaque region twice, and adds 1 to the shared cell in between.
#[derive(Node)]
#[node(name = "odd.twice", persist, effects(reads, writes), implements(Run))]
pub struct Twice {
    #[child(region)]
    pub body: Blocks,
}

impl Run for Twice {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        frame.run_region(entry_of(&self.body), Vec::new())?;
        disturb(&mut frame.machine.cells);
        frame.run_region(entry_of(&self.body), Vec::new())
    }
}

/// Memory starts with the cell that a program is given, and then its two globals.
pub const SHARED: usize = 3;

pub fn disturb(cells: &mut [i64]) {
    cells[0] = cells[0].wrapping_add(1);
}

/// A loop of several blocks, which `Break` can leave. If it is noisy, it adds 1 to the shared cell after
/// each round.
#[derive(Node)]
#[node(name = "odd.times", persist, effects = Times::effects, results = types, implements(Run))]
pub struct Times {
    pub is_noisy: bool,
    #[input]
    pub count: NodeId,
    #[input]
    pub initial: Vec<NodeId>,
    #[child(region(repeats, carried = initial))]
    pub body: Blocks,
    pub types: Vec<Type>,
}

impl Times {
    fn effects(&self, _: &Graph) -> node_runtime::Effects {
        use node_runtime::Effects;
        if self.is_noisy {
            Effects::READS | Effects::WRITES
        } else {
            Effects::PURE
        }
    }
}

impl Run for Times {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        let mut carried = frame.get_all(&self.initial);
        for _ in 0..frame.get(self.count) {
            carried = match frame.run_region(entry_of(&self.body), carried) {
                Err(Stop::Trap(BREAK)) => return Ok(BROKEN_WITH.take()),
                outcome => outcome?,
            };
            if self.is_noisy {
                disturb(&mut frame.machine.cells);
            }
        }
        Ok(carried)
    }
}

const BREAK: &str = "break";

thread_local! {
    static BROKEN_WITH: RefCell<Vec<i64>> = const { RefCell::new(Vec::new()) };
}

/// Gives the results of the nearest `Times`, which the toolkit cannot know.
#[derive(Node)]
#[node(name = "odd.break", persist, terminator, implements(Run))]
pub struct Break(#[input] pub Vec<NodeId>);

impl Run for Break {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        BROKEN_WITH.set(frame.get_all(&self.0));
        Err(Stop::Trap(BREAK))
    }
}

#[derive(Node)]
#[node(name = "odd.trap", persist, traps, implements(Run))]
pub struct Trap;

impl Run for Trap {
    fn run(&self, _: &mut Frame<'_>) -> Outcome {
        Err(Stop::Trap("trap"))
    }
}

/// Two cells that hold nothing yet.
#[derive(Node)]
#[node(name = "odd.pair", persist, effects(allocates), result = Cell, implements(Run))]
#[node(access = |_, _| Access::allocation(None).at(0, 2).of("cells"))]
pub struct Pair;

impl Run for Pair {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        frame.machine.cells.extend([UNWRITTEN; 2]);
        Ok(vec![frame.machine.cells.len() as i64 - 2])
    }
}

pub const UNWRITTEN: i64 = 77;

#[derive(Node)]
#[node(name = "odd.offset", persist, pure, result = Cell, implements(Run))]
#[node(access = |it, graph| Access::derived(it.0, graph.get(it.1).map(|&Int(by)| by)))]
pub struct Offset(#[input] pub NodeId, #[input] pub NodeId);

impl Run for Offset {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        Ok(vec![frame.get(self.0) + frame.get(self.1)])
    }
}

/// A store that traps on the shared cell.
#[derive(Node)]
#[node(
    name = "odd.private_store",
    persist,
    effects(writes, may_trap),
    implements(Run)
)]
#[node(access = |it, _| Access::store(it.0, it.1).at(0, 1).of("cells"))]
pub struct PrivateStore(#[input] pub NodeId, #[input] pub NodeId);

impl Run for PrivateStore {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        match frame.get(self.0) as usize {
            0 => return Err(Stop::Trap("trap")),
            address => frame.machine.cells[address] = frame.get(self.1),
        }
        Ok(Vec::new())
    }
}

#[derive(Node)]
#[node(name = "odd.get", persist, value_number, effects(reads), result = Scalar::Int, implements(Run))]
#[node(access = |it, _| Access::load(None).at(it.0, 1).of("globals"))]
pub struct Get(pub i64);

impl Run for Get {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        Ok(vec![frame.machine.cells[1 + self.0 as usize]])
    }
}

#[derive(Node)]
#[node(name = "odd.set", persist, effects(writes), implements(Run))]
#[node(access = |it, _| Access::store(None, it.1).at(it.0, 1).of("globals"))]
pub struct Set(pub i64, #[input] pub NodeId);

impl Run for Set {
    fn run(&self, frame: &mut Frame<'_>) -> Outcome {
        frame.machine.cells[1 + self.0 as usize] = frame.get(self.1);
        Ok(Vec::new())
    }
}

/// Leaves the nearest `Times` with no values. That it may trap does not make it a trap.
#[derive(Node)]
#[node(name = "odd.leave", persist, terminator, effects(may_trap))]
pub struct Leave;

/// As `Leave` if its input holds, and else a jump.
#[derive(Node)]
#[node(name = "odd.leave_if", persist, terminator)]
pub struct LeaveIf(#[input] pub NodeId, #[edges] pub Target);

/// A new cell that holds what another does.
#[derive(Node)]
#[node(name = "odd.clone", persist, effects(allocates, reads), result = Cell)]
#[node(access = |_, _| Access::allocation(None))]
pub struct CloneCell(#[input] pub NodeId);

/// Each field of an object is a kind of memory.
#[derive(Node)]
#[node(name = "odd.get_field", persist, value_number, effects(reads), result = Scalar::Int)]
#[node(access = |it, _| Access::load(it.0).of(["x", "y"][it.1]))]
pub struct GetField(#[input] pub NodeId, pub usize);

#[derive(Node)]
#[node(name = "odd.set_field", persist, effects(writes))]
#[node(access = |it, _| Access::store(it.0, it.2).of(["x", "y"][it.1]))]
pub struct SetField(#[input] pub NodeId, pub usize, #[input] pub NodeId);

#[derive(Node)]
#[node(name = "odd.branch_less", persist, terminator)]
#[node(taken = |_, x: &Int, y: &Int| usize::from(x.0 >= y.0))]
pub struct BranchLess(
    #[input] pub NodeId,
    #[input] pub NodeId,
    #[edges] pub Target,
    #[edges] pub Target,
);

/// Takes only a comparison, and only a load.
#[derive(Node)]
#[node(name = "odd.typed", persist, effects(observable))]
pub struct Typed(
    #[input] pub Id<structured::arith::Less>,
    #[input] pub Id<structured::memory::Load>,
);
