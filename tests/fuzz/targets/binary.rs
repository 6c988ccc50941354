#![no_main]

use node_runtime::persist::many_from_bytes;

const CHECKSUM_LEN: usize = 4;
/// The magic, the version, and a length of two bytes.
const HEADER_LEN: usize = 11;
const MAX_BODY_LEN: usize = 0x3fff;

/// Puts the right header and checksum around a body.
fn seal(version: u8, body: &[u8]) -> Vec<u8> {
    let length = [body.len() as u8 | 0x80, (body.len() >> 7) as u8];
    let mut file = [b"\x89NODES\r\n", &[version][..], &length, body].concat();
    file.extend(crc32fast::hash(&file).to_le_bytes());
    file
}

fn check(file: &[u8]) {
    let graphs = many_from_bytes(file, &node_fuzz::CLASSES);
    for loaded in graphs.into_iter().flatten() {
        node_fuzz::check_graph(loaded);
    }
}

// Little would get past the checksum, so the input's body is also sealed anew, in each version.
// The files of tests/fixtures are then seeds as they are.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    check(input);
    let body_end = input.len().saturating_sub(CHECKSUM_LEN);
    if let Some(body) = input.get(HEADER_LEN..body_end.min(MAX_BODY_LEN)) {
        check(&seal(1, body));
        check(&seal(2, body));
    }
});
