//! Runs a module in wasmi, and notes all that can be seen of it.

use wasmi::{
    CompilationMode, Config, Engine, Extern, Instance, Module, Store, TrapCode, Val, ValType,
};

#[derive(Debug, PartialEq)]
pub enum Event {
    Returned(Vec<String>),
    /// Without a code if a segment did not fit as the module started.
    Trapped(Option<TrapCode>),
    Global(String),
    /// Its size and a checksum.
    Memory(usize, u32),
    /// Which of its elements are null.
    Table(Vec<String>),
}

/// Calls each exported function twice, in an instance of its own, with arguments from `seed`.
pub fn observe(bytes: &[u8], seed: u64) -> Vec<Event> {
    let mut config = Config::default();
    config.compilation_mode(CompilationMode::Eager);
    config.wasm_custom_page_sizes(true);
    config.wasm_wide_arithmetic(true);
    // So that a module's own fuel runs out first, whatever has been inlined.
    config.set_max_recursion_depth(10_000);
    config.set_max_stack_height(1 << 28);
    let engine = Engine::new(&config);
    let module = Module::new(&engine, bytes).expect("the module is valid");

    let mut random = fastrand::Rng::with_seed(seed);
    let mut events = Vec::new();
    let functions = module.exports().filter(|it| it.ty().func().is_some());
    for name in functions.map(|export| export.name()) {
        let mut store = Store::new(&engine, ());
        let instance = match Instance::new(&mut store, &module, &[]) {
            Ok(instance) => instance,
            Err(error) => return vec![Event::Trapped(error.as_trap_code())],
        };
        let function = instance.get_func(&store, name).unwrap();
        let ty = function.ty(&store);
        for _ in 0..2 {
            let arguments: Vec<_> = ty.params().iter().map(|&it| any(it, &mut random)).collect();
            let mut results = vec![Val::I32(0); ty.results().len()];
            events.push(match function.call(&mut store, &arguments, &mut results) {
                Ok(()) => Event::Returned(results.iter().map(bits).collect()),
                Err(error) => Event::Trapped(Some(error.as_trap_code().expect("it is a trap"))),
            });
        }
        let exports = module
            .exports()
            .map(|it| instance.get_export(&store, it.name()));
        events.extend(exports.filter_map(|export| state(&store, export?)));
    }
    events
}

fn state(store: &Store<()>, export: Extern) -> Option<Event> {
    Some(match export {
        Extern::Global(global) => Event::Global(bits(&global.get(store))),
        Extern::Memory(memory) => {
            let data = memory.data(store);
            Event::Memory(data.len(), crc32fast::hash(data))
        }
        Extern::Table(table) => {
            let elements = (0..table.size(store)).filter_map(|index| table.get(store, index));
            Event::Table(elements.map(|it| it.is_null().to_string()).collect())
        }
        Extern::Func(_) => return None,
    })
}

fn any(ty: ValType, random: &mut fastrand::Rng) -> Val {
    let integer = if random.bool() {
        random.i64(-2..10)
    } else {
        random.i64(..)
    };
    match ty {
        ValType::I32 => Val::I32(integer as i32),
        ValType::I64 => Val::I64(integer),
        ValType::F32 => Val::F32((integer as f32 / 4.0).into()),
        ValType::F64 => Val::F64((integer as f64 / 4.0).into()),
        ValType::V128 => Val::V128(random.u128(..).into()),
        _ => Val::default_for_ty(ty),
    }
}

fn bits(value: &Val) -> String {
    match value {
        Val::I32(value) => value.to_string(),
        Val::I64(value) => value.to_string(),
        Val::F32(value) => format!("{:#x}", value.to_bits()),
        Val::F64(value) => format!("{:#x}", value.to_bits()),
        Val::V128(value) => format!("{:#x}", value.as_u128()),
        Val::FuncRef(reference) => reference.is_null().to_string(),
        Val::ExternRef(reference) => reference.is_null().to_string(),
    }
}
