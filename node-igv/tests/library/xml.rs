//! Reading XML.

use node_igv::Format;

use crate::common::{C2, convert, first_graph, graph_xml, gzip, property, read};

#[test]
fn a_difference_group_builds_on_the_graph_before() {
    let dumped = read(C2);
    assert!(dumped.warnings.is_empty());
    let [parsed, last] = &dumped.graphs[..] else {
        panic!("the fixture has two graphs");
    };
    assert_eq!(
        [parsed.name(), last.name()],
        ["After Parsing", "Final Code"]
    );
    for snapshot in [parsed, last] {
        assert_eq!(snapshot.graph().len(), 12);
        assert_eq!(snapshot.edge_count(), 18);
    }
    assert_eq!(property(parsed, 9, "dump_spec"), "x < y & z");

    let diff = parsed.diff(last);
    assert_eq!(diff.added, [12]);
    assert_eq!(diff.removed, [11]);
    let changed: Vec<_> = diff.changes.iter().map(|change| &change.what).collect();
    assert_eq!(changed, ["name", "input 2", "dump_spec"]);
}

#[test]
fn registers_and_live_ranges_are_no_change() {
    let before = first_graph(graph_xml("1 addI idx=4"));
    let after = first_graph(graph_xml("1 addI idx=9 reg=RAX lrg=12 block_index=3"));
    assert!(before.diff(&after).is_empty());
}

#[test]
fn any_legal_spelling_of_the_xml_reads_alike() {
    let source = C2.replace("AddI", "Größe");
    let declared = |encoding: &str| format!("<?xml version='1.0' encoding='{encoding}'?>{source}");
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        let text = format!("\u{feff}{}", declared("UTF-16"));
        text.encode_utf16().flat_map(to_bytes).collect()
    };
    let latin1 = declared("ISO-8859-1").chars().map(|c| c as u8).collect();
    let windows = format!(
        "\u{feff}{}",
        source.replace('\n', "\r\n").replace('\'', "\"")
    );
    let entities = format!(
        "<!DOCTYPE graphDocument [<!ENTITY o '&#246;'><!ENTITY n \"name\">]>{}",
        source.replace('ö', "&o;").replace("'name'", "'&n;'")
    );
    let cluttered = source
        .replace("name=", "\n name = ")
        .replace(
            "<nodes>",
            "<!-- c --><?pi?><nodes>stray<x><node id='77'/></x>",
        )
        .replace("Größe", "Gr<![CDATA[öß]]>e");
    let (head, tail) = source.as_bytes().split_at(500);
    let variants: [Vec<u8>; 7] = [
        windows.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        latin1,
        entities.into(),
        cluttered.into(),
        [gzip(head), gzip(tail)].concat(),
    ];

    let expected = String::from_utf8(convert(&source, Format::Xml));
    for variant in variants {
        assert_eq!(String::from_utf8(convert(&variant, Format::Xml)), expected);
        assert_eq!(read(&variant).warnings, [""; 0]);
    }
}

#[test]
fn an_id_that_is_no_integer_is_numbered_and_kept() {
    let xml = graph_xml("entry Start\n0 Return : entry");
    let copy = first_graph(convert(xml, Format::Xml));
    assert_eq!(copy.edge_count(), 1);
    assert_eq!(property(&copy, i32::MAX, "xmlId"), "entry");
}
