//! Copying a dump, and knowing when the copy holds less.

use node_igv::{BlockSource, Format, Reader, Writer};

use crate::common::{C2, blocks, convert, first_graph, graph_xml, gzip, property, read};

#[test]
fn converting_keeps_groups_methods_properties_and_blocks() {
    let xml = String::from_utf8(convert(C2, Format::Xml)).unwrap();
    assert!(xml.contains("no graphs"));
    assert!(xml.contains("<bytecodes>0 iload_0 &lt;a &amp; b&gt;</bytecodes>"));

    for format in [Format::Xml, Format::Bgv] {
        let bytes = convert(C2, format);
        assert_eq!(convert(&bytes, format), bytes);
        for (copy, original) in read(&bytes).graphs.iter().zip(&read(C2).graphs) {
            assert!(copy.groups().eq(["static jint Toy.pick(jint)"]));
            assert_eq!(property(copy, 9, "name"), property(original, 9, "name"));
            let source = BlockSource::FileOrComputed;
            assert_eq!(blocks(copy, source), blocks(original, source));
        }
    }
}

#[test]
fn a_title_of_version_1_gets_no_second_id() {
    let title = b"\x00\x00\x00\x01\x00\x00\x00\x0a7: After X";
    let empty_body = [0; 10];
    let old = [&b"BIGV\x01\x00\x01"[..], title, &empty_body].concat();
    for bytes in [convert(&old, Format::Bgv), old] {
        let snapshot = first_graph(bytes);
        assert_eq!(snapshot.name(), "7: After X");
        assert_eq!(snapshot.title(), "7: After X");
    }
}

fn first_loss(bytes: impl AsRef<[u8]>, format: Format) -> Option<String> {
    let mut writer = Writer::new(Vec::new(), format);
    writer
        .copy(&mut Reader::new(bytes.as_ref()).unwrap())
        .unwrap();
    writer.first_loss().map(ToString::to_string)
}

#[test]
fn a_copy_that_holds_all_has_no_loss() {
    assert_eq!(first_loss(C2, Format::Xml), None);
    assert_eq!(first_loss(gzip(C2), Format::Xml), None);
    for format in [Format::Xml, Format::Bgv] {
        assert_eq!(first_loss(convert(C2, format), format), None);
    }
}

#[test]
fn whatever_a_copy_lacks_is_a_loss() {
    let after_start = |addition: &str| C2.replacen("<nodes>", &format!("<nodes>{addition}"), 1);
    let cases = [
        (
            after_start("<!-- note -->"),
            "line 7: a comment is not copied",
        ),
        (
            after_start("<?tool?>"),
            "line 7: a processing instruction is not copied",
        ),
        (
            after_start("<assembly/>"),
            "line 7: an unknown element is not copied",
        ),
        (
            after_start("note"),
            "line 8: text between elements is not copied",
        ),
        (
            C2.replace("id='5'", "id='5' x='1'"),
            "line 13: the attribute `x` is not copied",
        ),
        (
            C2.replace("AddI", "Add<b>I</b>"),
            "line 17: an unknown element is not copied",
        ),
    ];
    for (xml, loss) in cases {
        assert_eq!(first_loss(xml, Format::Xml).unwrap(), loss);
    }
    assert!(
        first_loss(&C2[..900], Format::Xml)
            .unwrap()
            .contains("cut short")
    );
    assert!(
        first_loss(C2, Format::Bgv)
            .unwrap()
            .contains("neither format")
    );
}

#[test]
fn only_xml_loses_the_members_that_a_graph_lacks() {
    let xml = C2.replace("<node id='10'/>", "<node id='10'/><node id='99'/>");
    assert!(
        first_loss(&xml, Format::Xml)
            .unwrap()
            .contains("node 99 in block 2")
    );

    let bgv = convert(xml, Format::Bgv);
    assert!(read(&bgv).warnings[0].contains("node 99 in block 2"));
    assert_eq!(first_loss(bgv, Format::Bgv), None);
}

#[test]
fn what_a_repeat_overrides_is_a_loss() {
    let graph = |nodes: &str, edges: &str| {
        let nodes = format!("<nodes><node id='1'/><node id='2'/>{nodes}</nodes>");
        format!("<graph>{nodes}<edges>{edges}</edges></graph>")
    };
    let edge = |label: &str| format!("<edge from='1' to='2' label='{label}'/>");
    let p = |value: &str| format!("<properties><p name='a'>{value}</p></properties>");
    let node = |properties: &str| format!("<node id='3'>{properties}</node>");
    let both = p("x") + &p("y");
    let edge_loss = "an overridden edge from 1 to 2";
    let node_loss = "an overridden node 3";
    let value_loss = "an overridden value of the property `a`";
    let cases = [
        (graph("", &(edge("x") + &edge("y"))), edge_loss),
        (graph(&(node(&p("x")) + &node(&p("y"))), ""), node_loss),
        (graph(&(node("") + "<removeNode id='3'/>"), ""), node_loss),
        (graph(&node(&both), ""), value_loss),
        (format!("<graph>{both}</graph>"), value_loss),
        (format!("<group>{both}</group>"), value_loss),
    ];
    for (xml, what) in cases {
        let loss = format!("line 1: {what} is not copied");
        assert_eq!(first_loss(xml, Format::Xml), Some(loss));
    }

    let same = node(&p("x").repeat(2));
    let exact_repeats = graph(&same.repeat(2), &edge("x").repeat(2));
    assert_eq!(first_loss(exact_repeats, Format::Xml), None);

    let first = graph(&node(&p("x")), &edge("x"));
    let second = graph(&node(&p("y")), &edge("y"));
    let difference = format!("<group difference='true'>{first}{second}</group>");
    assert_eq!(first_loss(difference, Format::Xml), None);
}

#[test]
fn a_repeated_property_in_bgv_is_a_loss() {
    let mut bgv = convert(graph_xml("1 A key1=x key2=y"), Format::Bgv);
    let start = bgv.windows(4).position(|bytes| bytes == b"key2").unwrap();
    bgv[start + 3] = b'1';
    let loss = first_loss(bgv, Format::Bgv).unwrap();
    assert!(loss.contains("an overridden value of a property"));
}

#[test]
fn each_header_of_joined_bgv_closes_the_open_groups() {
    let mut unclosed = convert("<group><group><graph/></group></group>", Format::Bgv);
    unclosed.truncate(unclosed.len() - 2);
    let joined = [unclosed.repeat(300), convert(C2, Format::Bgv)].concat();
    for bytes in [convert(&joined, Format::Xml), joined] {
        let dumped = read(bytes);
        let depths = dumped.graphs.iter().map(|graph| graph.groups().len());
        assert!(depths.eq([2; 300].into_iter().chain([1, 1])));
        assert_eq!(dumped.warnings, [""; 0]);
    }
}

#[test]
fn a_nameless_group_gets_the_properties_that_igv_waits_for() {
    let nameless = "<group><graph/></group>";
    for input in [nameless.into(), convert(nameless, Format::Bgv)] {
        let xml = String::from_utf8(convert(input, Format::Xml)).unwrap();
        assert!(xml.contains("<group>\n<properties/>\n<graph"), "{xml}");
    }
}
