#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| node_fuzz::check_dump(input));
