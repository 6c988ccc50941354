//! Files that are damaged, inconsistent or too large.

use node_igv::{Error, ErrorKind, Format, Reader};

use crate::common::{C2, convert, gzip, property, read};

fn failure(bytes: impl AsRef<[u8]>) -> Error {
    match Reader::new(bytes.as_ref()) {
        Ok(mut reader) => reader.find_map(Result::err).unwrap(),
        Err(error) => error,
    }
}

#[test]
fn xml_cut_anywhere_gives_its_complete_graphs_and_a_warning() {
    let xml = C2.trim_end();
    for len in 1..xml.len() {
        let dumped = read(&xml[..len]);
        assert_eq!(dumped.graphs.len(), xml[..len].matches("</graph>").count());
        assert!(dumped.warnings[0].contains("cut short"));
    }
}

#[test]
fn bgv_or_gzip_cut_anywhere_gives_its_complete_graphs_and_a_warning() {
    for bytes in [convert(C2, Format::Bgv), gzip(C2)] {
        let cuts: Vec<_> = (2..bytes.len()).map(|len| read(&bytes[..len])).collect();
        assert!(cuts.is_sorted_by_key(|cut| cut.graphs.len()));
        assert_eq!(cuts.last().unwrap().graphs.len(), 2);
        // Only a cut after BGV's header or between its groups leaves a whole file.
        let unnoticed = cuts.iter().filter(|cut| cut.warnings.is_empty());
        assert!(unnoticed.count() <= 2);
    }
}

#[test]
fn a_dangling_edge_is_left_out_with_a_warning() {
    let dumped = read(C2.replace("<edge from='12' to='9'", "<edge from='77' to='9'"));
    assert_eq!(dumped.graphs[1].edge_count(), 17);
    assert_eq!(
        dumped.warnings,
        ["graph 1: left out 1 dangling edge(s), the first between nodes 9 and 77"]
    );
}

#[test]
fn blocks_that_contradict_their_graph_are_warned_of() {
    let only_warning = |old: &str, new: &str| {
        let mut warnings = read(C2.replace(old, new)).warnings;
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        warnings.remove(0)
    };
    assert_eq!(
        only_warning("<node id='10'/>", "<node id='98'/><node id='99'/>"),
        "graph 1: the schedule is out of date: its blocks list 2 node(s) that the graph lacks, \
         the first node 98 in block 2"
    );
    assert_eq!(
        only_warning("<node id='10'/>", "<node id='4'/>"),
        "graph 1: the blocks list 1 node(s) again, the first node 4 in block 2"
    );
    assert_eq!(
        only_warning("<successor name='2'/>", "<successor name='9'/>"),
        "graph 1: 1 edge(s) lead to a block that the graph lacks, the first from block 1 to 9"
    );
    assert_eq!(
        only_warning("(no block)", "2"),
        "graph 1: 1 block(s) have the name of an earlier one, the first 2"
    );
}

/// `bytes`, with `marker` replaced wherever it occurs.
fn with_bytes(bytes: impl AsRef<[u8]>, marker: &[u8], replacement: &[u8]) -> Vec<u8> {
    let mut rest = bytes.as_ref();
    let mut changed = Vec::new();
    while let Some(start) = rest.windows(marker.len()).position(|it| it == marker) {
        changed.extend(&rest[..start]);
        changed.extend(replacement);
        rest = &rest[start + marker.len()..];
    }
    changed.extend(rest);
    changed
}

#[test]
fn xml_that_is_invalid_in_its_encoding_is_warned_of_at_its_graph_and_line() {
    for declaration in ["", "<?xml version='1.0' encoding='US-ASCII'?>"] {
        let xml = format!("{declaration}{C2}");
        let dumped = read(with_bytes(xml, b"LShiftI", b"Gr\xf6\xdfe"));
        assert_eq!(
            property(&dumped.graphs[1], 9, "name"),
            "Gr\u{fffd}\u{fffd}e"
        );
        assert_eq!(
            dumped.warnings,
            [
                "graph 1: line 35: bytes that are not valid UTF-8 were replaced by U+FFFD, \
              in 2 place(s) from here on; a file in another encoding must declare it"
            ]
        );
    }
}

#[test]
fn invalid_text_is_found_outside_graphs_in_utf16_and_in_bgv() {
    let in_group = read(with_bytes(C2, b"no graphs", b"\xff"));
    assert!(in_group.warnings[0].starts_with("line 46: bytes that are not valid UTF-8"));

    let utf16: Vec<_> = C2
        .replace("AddI", "§")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let lone_surrogate = read(with_bytes(utf16, b"\xa7\x00", b"\x00\xd8"));
    assert!(lone_surrogate.warnings[0].contains("line 17: bytes that are not valid UTF-16LE"));

    let bgv = with_bytes(convert(C2, Format::Bgv), b"x < y", b"x \xff y");
    let offset = bgv.windows(3).position(|it| it == b" \xff ").unwrap() + 1;
    assert!(read(bgv).warnings[0].starts_with(&format!("graph 0: byte {offset}: bytes that")));
}

#[test]
fn a_replacement_character_in_the_file_is_valid() {
    assert_eq!(read(C2.replace("AddI", "\u{fffd}")).warnings, [""; 0]);
}

#[test]
fn unreadable_input_gives_the_place_and_the_cause() {
    let errors = [
        failure(""),
        failure("digraph {}"),
        failure("<html></html>"),
        failure(C2.replace("</edges>", "</nodes>")),
        failure(C2.replace("<node id='5'>", "<node>")),
        failure(C2.replace("index='5'", "index='five'")),
        failure(C2.replace("&lt;", "&less;")),
        failure(C2.replace("<removeNode id='11'/>", "<removeNode id=\"11/>")),
        failure(b"BIGV\x09\x00"),
        failure(b"BIGV\x07\x00\x09"),
        failure(b"BIGV\x07\x00\x00\x01\x00\x07"),
    ];
    let messages = errors.map(|error| format!("{error:?}")).join("\n");
    insta::assert_snapshot!(messages);
}

#[test]
fn damaged_gzip_is_an_error() {
    let mut damaged = gzip(C2);
    *damaged.last_mut().unwrap() ^= 1;
    assert_eq!(failure(damaged).kind(), ErrorKind::Malformed);
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep_groups = format!("<graphDocument>{}", "<group>".repeat(100_000));
    let tripling = |level| format!("<!ENTITY e{level} '&e{0};&e{0};&e{0};'>", level - 1);
    let entities: String = (1..30).map(tripling).collect();
    let entity_bomb = format!("<!DOCTYPE g [<!ENTITY e0 'ha'>{entities}]><graphDocument/>");
    let gzip_bomb = [
        gzip("<graphDocument>"),
        gzip([b' '; 1 << 20]).repeat(100_000),
    ]
    .concat();
    let callers = b"\x00\x00\x01\x09\x05\0\0\0\0\x05".repeat(100_000);
    let deep_callers = [&b"BIGV\x07\x00\x00"[..], &callers].concat();
    let many_nodes = b"BIGV\x02\x00\x01\x05\x00\x00\x7f\xff\xff\xff";
    let long_string = b"BIGV\x07\x00\x00\x00\x00\x01\x01\x7f\xff\xff\xff";

    let errors = [
        failure(deep_groups),
        failure(entity_bomb),
        failure(gzip_bomb),
        failure(deep_callers),
        failure(many_nodes),
        failure(long_string),
    ];
    for error in errors {
        assert_eq!(error.kind(), ErrorKind::TooLarge, "{error}");
    }
}

#[test]
fn gzip_may_be_padded_with_zeros() {
    let (first, second) = C2.split_at(900);
    for len in [1, 9, 512, 100_000] {
        let zeros = vec![0; len];
        let dumped = read([gzip(first), zeros.clone(), gzip(second), zeros.clone()].concat());
        assert_eq!(dumped.graphs.len(), 2);
        assert_eq!(dumped.warnings, [""; 0]);

        let followed = [gzip(C2), zeros, b"something else".to_vec()].concat();
        assert_eq!(failure(followed).kind(), ErrorKind::Malformed);
    }
}

#[test]
fn utf32_is_refused_by_name() {
    for mark in ["", "\u{feff}"] {
        for to_bytes in [u32::to_le_bytes, u32::to_be_bytes] {
            let characters = mark.chars().chain(C2.chars());
            let bytes: Vec<_> = characters.map(u32::from).flat_map(to_bytes).collect();
            assert!(failure(bytes).to_string().starts_with("UTF-32"));
        }
    }
}

#[test]
fn a_difference_group_cannot_multiply_a_graph_without_bound() {
    let value = "x".repeat(100_000);
    let node = format!("<node id='0'><properties><p name='a'>{value}</p></properties></node>");
    let group = |copies| {
        let graphs = "<graph/>".repeat(copies);
        format!("<group difference='true'><graph><nodes>{node}</nodes></graph>{graphs}</group>")
    };
    assert_eq!(read(group(5000)).graphs.len(), 5001);
    let error = failure(group(100_000));
    assert_eq!(error.kind(), ErrorKind::TooLarge);
    assert!(error.to_string().contains("difference groups"));
}
