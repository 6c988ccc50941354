//! From Bril's variables and labels to a module in SSA form.

use std::collections::HashMap;

use node_runtime::Location;
use node_runtime::prelude::*;
use node_runtime::ssa::{self, Block, Builder, Standard, Type, Variable};
use serde::Deserialize;

use crate::ir::{self, Ty};
use crate::json::{Function, Item, Program};

/// By function: the type of its result.
type Results<'a> = HashMap<&'a str, Option<Type>>;

pub fn read(program: &Program) -> PhaseResult<ssa::Module> {
    let functions = program.functions.iter();
    let results = functions
        .map(|it| (&*it.name, it.ty.clone().map(Type::from)))
        .collect();
    let mut module = ssa::Module::new();
    for function in &program.functions {
        let graph = read_function(function, &results);
        module.add(graph.map_err(|error| format!("in @{}, {error}", function.name))?)?;
    }
    module.verify()?;
    Ok(module)
}

fn read_function(function: &Function, results: &Results<'_>) -> PhaseResult<Graph> {
    let blame = |index: usize| {
        move |error| format!("item {}, {}: {error}", index + 1, function.instrs[index])
    };
    let mut items = Vec::new();
    for (index, item) in function.instrs.iter().enumerate() {
        items.push(
            Item::deserialize(item)
                .map_err(Box::from)
                .map_err(blame(index))?,
        );
    }
    let mut reader = Reader::new(function, &items, results)?;
    for (index, item) in items.iter().enumerate() {
        reader.declare(item).map_err(blame(index))?;
    }
    for (index, item) in items.iter().enumerate() {
        reader
            .builder
            .set_location(Location::new("item", index as u32 + 1, 1));
        reader.item(item).map_err(blame(index))?;
    }
    if reader.builder.current().is_some() {
        // A function that has a result and runs off its end gives nothing that may be used.
        let unset = results[&*function.name]
            .map(|ty| reader.zero(ty))
            .transpose()?;
        reader.emit(ssa::Return {
            values: Vec::from_iter(unset),
        })?;
    }
    reader.builder.finish(&mut reader.graph)?;
    Ok(reader.graph)
}

struct Reader<'a> {
    graph: Graph,
    builder: Builder<Standard>,
    variables: HashMap<&'a str, (Variable, Type)>,
    blocks: HashMap<&'a str, Id<Block>>,
    results: &'a Results<'a>,
}

impl<'a> Reader<'a> {
    fn new(function: &'a Function, items: &[Item], results: &'a Results<'a>) -> PhaseResult<Self> {
        let types: Vec<Type> = function
            .args
            .iter()
            .map(|it| it.ty.clone().into())
            .collect();
        let mut header = ssa::Function::new(
            &function.name,
            &*types,
            Vec::from_iter(results[&*function.name]),
        );
        for (item, line) in items.iter().zip(1..) {
            header
                .names
                .extend(item.dest.clone().map(|name| ((line, 1), name)));
        }
        let mut graph = Graph::new();
        let (mut builder, values) = Builder::function(&mut graph, header)?;
        let mut variables = HashMap::new();
        for ((argument, value), ty) in function.args.iter().zip(values).zip(types) {
            if variables
                .insert(&*argument.name, (builder.variable(value), ty))
                .is_some()
            {
                return Err(format!("two arguments are named `{}`", argument.name).into());
            }
        }
        let blocks = HashMap::new();
        Ok(Reader {
            graph,
            builder,
            variables,
            blocks,
            results,
        })
    }

    /// Labels and variables may be used above their definitions.
    fn declare(&mut self, item: &'a Item) -> PhaseResult {
        if let Some(label) = &item.label {
            let block = self.builder.add_block(&mut self.graph)?;
            if self.blocks.insert(label, block).is_some() {
                return Err("this label is there already".into());
            }
        } else if let Some(name) = &item.dest {
            let ty = item.ty.clone().ok_or("it has no `type`")?.into();
            let unset = self.zero(ty)?;
            let new = || (self.builder.variable(unset), ty);
            let (_, first) = *self.variables.entry(name).or_insert_with(new);
            if first != ty {
                return Err(format!("`{name}` is {first} elsewhere").into());
            }
        }
        Ok(())
    }

    fn item(&mut self, item: &Item) -> PhaseResult {
        if let Some(label) = &item.label {
            if self.builder.current().is_some() {
                self.emit(ssa::Jump::to(self.blocks[&**label]))?;
            }
            self.builder.switch_to(self.blocks[&**label]);
            return Ok(());
        }
        if self.builder.current().is_none() {
            let unreachable = self.builder.add_block(&mut self.graph)?;
            self.builder.switch_to(unreachable);
        }
        let value = self.instruction(item)?;
        let Some(name) = &item.dest else {
            return Ok(());
        };
        let (variable, ty) = self.variables[&**name];
        match value.and_then(|value| Some((value, self.graph.type_of(value)?))) {
            Some((value, given)) if given == ty => self.builder.set(variable, value),
            Some((_, given)) => Err(format!("it gives {given}, but `{name}` is {ty}").into()),
            None => Err("it gives no value".into()),
        }
    }

    fn instruction(&mut self, item: &Item) -> PhaseResult<Option<NodeId>> {
        let mut args = Vec::new();
        for name in &item.args {
            let unknown = || format!("nothing sets `{name}`");
            let &(variable, _) = self.variables.get(&**name).ok_or_else(unknown)?;
            args.push(self.builder.get(&mut self.graph, variable)?);
        }
        let mut blocks = Vec::new();
        for label in &item.labels {
            let unknown = || format!("there is no label `{label}`");
            blocks.push(*self.blocks.get(&**label).ok_or_else(unknown)?);
        }
        let ty = || item.ty.clone().map(Type::from).ok_or("it has no `type`");
        let pointer = |ty| ir::pointee(ty).map(|_| ty).ok_or("it gives a pointer");
        let element = |graph: &Graph, at| {
            graph
                .type_of(at)
                .and_then(ir::pointee)
                .ok_or("it takes a pointer")
        };
        let unknown = || format!("no operation `{}` has such arguments and labels", item.op);

        let value = match (&*item.op, &args[..], &blocks[..], &item.funcs[..]) {
            ("nop", [], [], []) => return Ok(None),
            ("id", &[x], [], []) => x,
            ("const", [], [], []) => self.constant(ty()?, &item.value)?,
            ("jmp", [], &[block], []) => self.emit(ssa::Jump::to(block))?,
            ("br", &[on], &[then, otherwise], []) => {
                let [then, otherwise] = [then, otherwise].map(ssa::Target::from);
                self.emit(ir::Branch {
                    on,
                    then,
                    otherwise,
                })?
            }
            ("ret", _, [], []) => self.emit(ssa::Return { values: args })?,
            ("call", _, [], [callee]) => {
                let result = self
                    .results
                    .get(&**callee)
                    .ok_or("there is no such function")?;
                let types = Vec::from_iter(*result);
                self.emit(ssa::Call {
                    callee: callee.clone(),
                    arguments: args,
                    types,
                })?
            }
            ("print", _, [], []) => self.emit(ir::Print(args))?,
            ("not", &[x], [], []) => self.emit(ir::Not(x))?,
            ("char2int", &[x], [], []) => self.emit(ir::CharToInt(x))?,
            ("int2char", &[x], [], []) => self.emit(ir::IntToChar(x))?,
            ("alloc", &[size], [], []) => self.emit(ir::Alloc(size, pointer(ty()?)?))?,
            ("ptradd", &[at, by], [], []) => self.emit(ir::PtrAdd(at, by, pointer(ty()?)?))?,
            ("load", &[at], [], []) => self.emit(ir::Load(at, element(&self.graph, at)?))?,
            ("store", &[at, x], [], []) => {
                self.emit(ir::Store(at, x, element(&self.graph, at)?))?
            }
            ("free", &[at], [], []) => {
                element(&self.graph, at)?;
                self.emit(ir::Free(at))?
            }
            (name, &[x, y], [], []) => {
                let emitted = ir::emit_binary(&mut self.builder, &mut self.graph, name, [x, y]);
                emitted.ok_or_else(unknown)??
            }
            _ => return Err(unknown().into()),
        };
        Ok(Some(value))
    }

    fn constant(&mut self, ty: Type, value: &serde_json::Value) -> PhaseResult<NodeId> {
        match ty.get() {
            Some(Ty::Int) => self.emit(ir::Int(i64::deserialize(value)?)),
            Some(Ty::Bool) => self.emit(ir::Bool(bool::deserialize(value)?)),
            Some(Ty::Float) => self.emit(ir::Float(f64::deserialize(value)?)),
            Some(Ty::Char) => self.emit(ir::Char(char::deserialize(value)?)),
            _ => Err("a pointer is no constant".into()),
        }
    }

    fn zero(&mut self, ty: Type) -> PhaseResult<NodeId> {
        match ty.get() {
            Some(Ty::Int) => self.emit(ir::Int(0)),
            Some(Ty::Bool) => self.emit(ir::Bool(false)),
            Some(Ty::Float) => self.emit(ir::Float(0.0)),
            Some(Ty::Char) => self.emit(ir::Char('0')),
            _ => self.emit(ir::Null(ty)),
        }
    }

    fn emit(&mut self, instruction: impl Node) -> PhaseResult<NodeId> {
        self.builder.emit(&mut self.graph, instruction)
    }
}
