#![no_main]

use node_runtime::persist::many_from_bytes;

// Also takes the input as a file's body, with the right header and checksum around it, or little would get past them.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let body = &input[..input.len().min(0x3fff)];
    let mut sealed = [
        b"\x89NODES\r\n\x01",
        &[body.len() as u8 | 0x80, (body.len() >> 7) as u8][..],
        body,
    ]
    .concat();
    sealed.extend(crc32fast::hash(&sealed).to_le_bytes());
    for bytes in [input, &sealed] {
        many_from_bytes(bytes, &node_fuzz::CLASSES)
            .into_iter()
            .flatten()
            .for_each(node_fuzz::check_graph);
    }
});
