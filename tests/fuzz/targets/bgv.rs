#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // With the magic in place, no input is wasted on the XML reader.
    let after_magic = input.get(4..).unwrap_or_default();
    node_fuzz::check_dump(&[b"BIGV", after_magic].concat());
});
