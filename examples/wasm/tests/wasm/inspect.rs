//! Optimises a module given as text, and takes the result apart.

use wasm_optimizer::{Optimized, Options, optimize};
use wasmparser::{FunctionBody, Parser, Payload, Validator, WasmFeatures};

use crate::interpreter::observe;

/// With the usual options. It must do the same as before.
pub fn optimized(text: &str) -> Optimized {
    assert_same_behaviour(text, only_validated(text, false))
}

/// With each function's new body, even if that is larger. It must do the same as before.
pub fn rewritten(text: &str) -> Optimized {
    assert_same_behaviour(text, only_validated(text, true))
}

fn assert_same_behaviour(text: &str, after: Optimized) -> Optimized {
    let before = wat::parse_str(text).unwrap();
    assert_eq!(observe(&after.bytes, 1), observe(&before, 1));
    after
}

/// For a module that wasmi cannot run. Its functions need not be exported.
pub fn only_validated(text: &str, may_grow: bool) -> Optimized {
    let options = Options {
        may_grow,
        keep_functions: true,
        ..Options::default()
    };
    let after = optimize(&wat::parse_str(text).unwrap(), &options).unwrap();
    validate(&after.bytes);
    after
}

pub fn validate(bytes: &[u8]) {
    let mut validator = Validator::new_with_features(WasmFeatures::all());
    validator.validate_all(bytes).unwrap();
}

pub fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

pub fn last_body(bytes: &[u8]) -> FunctionBody<'_> {
    let payloads = Parser::new(0).parse_all(bytes).map(Result::unwrap);
    let bodies = payloads.filter_map(|payload| match payload {
        Payload::CodeSectionEntry(body) => Some(body),
        _ => None,
    });
    bodies.last().unwrap()
}

/// The operators of the last function, without their immediates, and how many locals it declares.
pub fn last_function(bytes: &[u8]) -> (String, u32) {
    let body = last_body(bytes);
    let mut names = Vec::new();
    for operator in body.get_operators_reader().unwrap() {
        let text = format!("{:?}", operator.unwrap());
        names.push(text.split(' ').next().unwrap().to_owned());
    }
    let locals = body.get_locals_reader().unwrap().into_iter();
    (names.join(" "), locals.map(|group| group.unwrap().0).sum())
}
