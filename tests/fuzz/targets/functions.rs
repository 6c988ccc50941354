#![no_main]

use node_runtime::ssa::Module;
// `node_fuzz` has classes of every shape, which need not suit a function.
use {arith_dialect as _, memory_dialect as _, node_fuzz as _, structured as _};

// The `.ir` files of tests/dialects and examples/structured are seeds.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(module) = Module::parse(input) else {
        return;
    };
    let text = module.to_string();
    assert!(module.verify().is_ok() || text.contains("  // error: "));
    let again = Module::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert_eq!(again.to_string(), text);
    for (first, second) in module.functions().iter().zip(again.functions()) {
        assert_eq!(first.len(), second.len(), "{text}");
    }
});
