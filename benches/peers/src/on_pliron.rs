//! pliron. To favour it, the operations of the graph rows sit in no block, and a constant's value
//! and a step's successor are kept in an array beside them and not as attributes. Those of the
//! block rows have no result.

use std::hash::{Hash, Hasher};

use pliron::basic_block::BasicBlock;
use pliron::builtin::types::{IntegerType, Signedness};
use pliron::context::{Context, Ptr};
use pliron::derive::pliron_op;
use pliron::linked_list::ContainsLinkedList;
use pliron::op::Op;
use pliron::operation::Operation;
use pliron::r#type::TypeHandle;
use pliron::value::Value;

use crate::block_recipes::{self, Code};
use crate::harness::Bench;
use crate::recipes::{self, Description, Ir};

pub fn run(bench: &Bench) {
    recipes::run::<Pliron>(bench);
    block_recipes::run::<OneBlock>(bench);
}

#[pliron_op(name = "bench.constant", format, verifier = "succ")]
pub struct ConstOp;

#[pliron_op(name = "bench.add", format, verifier = "succ")]
pub struct AddOp;

#[pliron_op(name = "bench.call", format, verifier = "succ")]
pub struct CallOp;

#[pliron_op(name = "bench.step", format, verifier = "succ")]
pub struct StepOp;

pub struct Pliron {
    context: Context,
    integer: TypeHandle,
    /// By id.
    entries: Vec<Entry>,
}

struct Entry {
    /// `None` once it is removed.
    operation: Option<Ptr<Operation>>,
    /// A constant's value, or the id of a step's successor.
    extra: Option<i64>,
}

impl Default for Pliron {
    fn default() -> Self {
        let context = Context::new();
        Pliron {
            integer: IntegerType::get(&context, 64, Signedness::Signed).into(),
            context,
            entries: Vec::new(),
        }
    }
}

/// A pointer's place in pliron's arena, which only its hash gives away. It serves as an id, since
/// no workload adds after it removes.
#[inline]
fn id(operation: Ptr<Operation>) -> usize {
    struct Key(u64);
    impl Hasher for Key {
        fn finish(&self) -> u64 {
            self.0
        }
        fn write(&mut self, _: &[u8]) {
            unreachable!("a key hashes as one number")
        }
        fn write_u64(&mut self, key: u64) {
            self.0 = key;
        }
    }
    let mut key = Key(0);
    operation.hash(&mut key);
    // The low half is the place, from 1.
    key.finish() as u32 as usize - 1
}

fn definition(value: Value) -> Ptr<Operation> {
    value.defining_op().expect("there are no block arguments")
}

impl Pliron {
    fn push<T: Op>(&mut self, operands: Vec<Value>, extra: Option<i64>) -> Value {
        let operation = Operation::new(
            &mut self.context,
            T::get_concrete_op_info(),
            vec![self.integer],
            operands,
            vec![],
            0,
        );
        self.entries.push(Entry {
            operation: Some(operation),
            extra,
        });
        operation.deref(&self.context).get_result(0)
    }

    fn live(&self) -> impl Iterator<Item = Ptr<Operation>> {
        self.entries.iter().filter_map(|entry| entry.operation)
    }

    fn sum(&self, of: impl Fn(&Operation) -> usize) -> u64 {
        self.live()
            .map(|operation| of(&operation.deref(&self.context)) as u64)
            .sum()
    }
}

impl Ir for Pliron {
    type Node = Value;

    fn constant(&mut self, value: i64) -> Value {
        self.push::<ConstOp>(vec![], Some(value))
    }

    fn add(&mut self, x: Value, y: Value) -> Value {
        self.push::<AddOp>(vec![x, y], None)
    }

    fn call(&mut self, args: Vec<Value>) -> Value {
        self.push::<CallOp>(args, None)
    }

    fn step(&mut self, value: Value, previous: Option<Value>) -> Value {
        let step = self.entries.len() as i64;
        if let Some(previous) = previous {
            self.entries[id(definition(previous))].extra = Some(step);
        }
        self.push::<StepOp>(vec![value], None)
    }

    fn set_x(&mut self, add: Value, x: Value) {
        Operation::replace_operand(definition(add), &self.context, 0, x);
    }

    fn remove(&mut self, node: Value) {
        self.entries[id(definition(node))].operation = None;
        Operation::erase(definition(node), &mut self.context);
    }

    fn replace_uses(&mut self, old: Value, new: Value) {
        old.replace_all_uses_with(&self.context, &new);
    }

    fn duplicate(&self) -> Option<Self> {
        None
    }

    fn sum_of_inputs(&self) -> u64 {
        self.sum(|operation| {
            operation
                .operands()
                .map(|input| id(definition(input)))
                .sum()
        })
    }

    fn sum_of_input_use_counts(&self) -> u64 {
        self.sum(|operation| {
            operation
                .operands()
                .map(|input| input.num_uses(&self.context))
                .sum()
        })
    }

    fn sum_of_users(&self) -> u64 {
        self.sum(|operation| operation.uses().map(|usage| id(usage.user_op())).sum())
    }

    fn sum_of_calls(&self) -> u64 {
        self.live()
            .filter(|&operation| Operation::is_op::<CallOp>(operation, &self.context))
            .map(|call| id(call) as u64)
            .sum()
    }

    fn describe(&self, mut report: impl FnMut(Description)) {
        for entry in &self.entries {
            let Some(pointer) = entry.operation else {
                continue;
            };
            let operation = pointer.deref(&self.context);
            let inputs = operation.operands().map(|input| id(definition(input)));
            let mut description = Description {
                id: id(pointer),
                uses: operation.num_uses(),
                value: None,
                targets: inputs.collect(),
            };
            if Operation::is_op::<ConstOp>(pointer, &self.context) {
                description.value = entry.extra;
            } else if let Some(successor) = entry.extra {
                description.targets.push(successor as usize);
            }
            report(description);
        }
    }
}

struct OneBlock {
    context: Context,
    block: Ptr<BasicBlock>,
}

impl Default for OneBlock {
    fn default() -> Self {
        let mut context = Context::new();
        let block = BasicBlock::new(&mut context, None, vec![]);
        OneBlock { context, block }
    }
}

impl Code for OneBlock {
    type Instruction = Ptr<Operation>;

    fn insert(&mut self, anchor: Option<Ptr<Operation>>) -> Ptr<Operation> {
        let class = CallOp::get_concrete_op_info();
        let operation = Operation::new(&mut self.context, class, vec![], vec![], vec![], 0);
        match anchor {
            Some(anchor) => operation.insert_before(&self.context, anchor),
            None => operation.insert_at_back(self.block, &self.context),
        }
        operation
    }

    fn move_before(&mut self, operation: Ptr<Operation>, anchor: Ptr<Operation>) {
        operation.unlink(&self.context);
        operation.insert_before(&self.context, anchor);
    }

    fn delete(&mut self, operation: Ptr<Operation>) {
        Operation::erase(operation, &mut self.context);
    }

    fn ranks(&self) -> Vec<usize> {
        let block = self.block.deref(&self.context);
        block.iter(&self.context).map(id).collect()
    }
}
