#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| node_fuzz::check_dump(
    &[b"BIGV", input.get(4..).unwrap_or_default()].concat()
));
