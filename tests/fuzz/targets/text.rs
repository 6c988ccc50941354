#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    node_runtime::persist::from_text(input, &node_fuzz::CLASSES)
        .into_iter()
        .for_each(node_fuzz::check_graph);
});
