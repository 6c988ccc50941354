//! Each stated limit is reached, in both formats, by a command that has 2 GB of address space.

#![cfg(target_os = "linux")]

use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};

const NODES: usize = 2_000_000;
const EDGES: usize = 10_000_000;
const ITEMS: usize = 2_000_000;
const TEXT: usize = 64 << 20;
const MEMORY: &str = "bytes of memory";
/// As a count, it stands for input that goes on until it is refused.
const ENDLESS: usize = usize::MAX;

type Out<'a> = &'a mut dyn Write;

/// Lists the dump that `write` makes. Gives the error's message, if there is one.
fn list(write: impl FnOnce(Out<'_>) -> io::Result<()>) -> Result<(), String> {
    let script = r#"ulimit -v 1953125 && exec "$0" list -"#;
    let mut child = Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_node-igv")])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A refusal closes the pipe.
    _ = write(&mut BufWriter::new(child.stdin.take().unwrap()));
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    match output.status.code() {
        Some(0) if message.is_empty() => Ok(()),
        Some(1) => Err(message),
        _ => panic!("{}: {message}", output.status),
    }
}

#[track_caller]
fn assert_refused(unit: &str, write: impl FnOnce(Out<'_>) -> io::Result<()>) {
    let message = list(write).unwrap_err();
    assert!(message.contains(unit), "{message}");
}

/// `most` are read, and one more is refused.
#[track_caller]
fn assert_limit(most: usize, unit: &str, write: impl Fn(Out<'_>, usize) -> io::Result<()>) {
    assert_eq!(list(|out| write(out, most)), Ok(()));
    assert_refused(&format!("{most} {unit}"), |out| write(out, most + 1));
}

/// Writes `pattern` for each number below `count`, with that number in place of each `#`.
fn repeat(out: Out<'_>, count: usize, pattern: &str) -> io::Result<()> {
    let pieces: Vec<_> = pattern.split('#').collect();
    for number in 0..count {
        out.write_all(pieces[0].as_bytes())?;
        for piece in &pieces[1..] {
            write!(out, "{number}{piece}")?;
        }
    }
    Ok(())
}

/// Writes `around`, with `count` times `item` in place of its `*`.
fn xml(out: Out<'_>, around: &str, count: usize, item: &str) -> io::Result<()> {
    let (before, after) = around.split_once('*').unwrap();
    out.write_all(before.as_bytes())?;
    repeat(out, count, item)?;
    out.write_all(after.as_bytes())
}

#[test]
fn nodes_and_edges_in_xml() {
    let nodes = "<group difference='true'><graph><nodes>*</nodes></graph><graph/></group>";
    assert_limit(NODES, "nodes", |out, count| {
        xml(out, nodes, count, "<node id='#'/>")
    });
    let edges = "<group difference='true'><graph><nodes><node id='0'/><node id='1'/></nodes>\
                 <edges>*</edges></graph><graph/></group>";
    let edge = "<edge from='0' to='1' index='-#'/>";
    assert_limit(EDGES, "edges", |out, count| xml(out, edges, count, edge));
}

#[test]
fn lists_in_xml() {
    let block = |inside| {
        format!("<graph><controlFlow><block name='0'>{inside}</block></controlFlow></graph>")
    };
    let lists = [
        (
            "<graph><properties>*</properties></graph>".into(),
            "<p name='#'>v#</p>",
        ),
        (
            "<graph><controlFlow>*</controlFlow></graph>".into(),
            "<block name='#'/>",
        ),
        ("<group>*</group>".into(), "<method/>"),
        (block("<successors>*</successors>"), "<successor name='0'/>"),
    ];
    for (around, item) in lists {
        assert_limit(ITEMS, "items", |out, count| xml(out, &around, count, item));
    }
    assert_limit(ITEMS, "items", |out, count| {
        xml(out, "<graph><nodes>*</nodes>", NODES, "<node id='#'/>")?;
        let members = "<controlFlow><block name='0'><nodes>*</nodes></block></controlFlow></graph>";
        xml(out, members, count, "<node id='#'/>")
    });
}

#[test]
fn texts_in_xml() {
    let text = "<graph><properties><p name='a'>*</p></properties></graph>";
    assert_limit(TEXT, "bytes in one string", |out, len| {
        xml(out, text, len, "x")
    });
    let long = "x".repeat(1 << 20);
    let endless = [
        ("bytes in one string", text, format!("{long}<a/>")),
        ("bytes in one graph", "<graph>*", format!("<a b='{long}'/>")),
        ("bytes in the name", "<graph>*", format!("<{long}>")),
        (
            "bytes in entities",
            "<group>*",
            format!("<!DOCTYPE a [<!ENTITY e# '{long}'>]><graph/>"),
        ),
    ];
    for (unit, around, item) in endless {
        assert_refused(unit, |out| xml(out, around, ENDLESS, &item));
    }
}

#[test]
fn parts_that_are_each_within_their_limits_in_xml() {
    let long = "x".repeat(1 << 20);
    let short_properties =
        ["a", "b", "c", "d", "e", "f"].map(|it| format!("<p name='{it}#'>{it}.#</p>"));
    let node =
        |properties: &str| format!("<node id='#'><properties>{properties}</properties></node>");
    let long_property = format!("<p name='a'>{long}</p>");
    let successors = "<successor name='#'/>".repeat(5);
    let endless = [
        ("<graph><nodes>*", node(&short_properties.concat())),
        (
            "<graph><edges>*",
            "<edge from='0' to='0' label='l#' type='t#'/>".into(),
        ),
        (
            "<graph><controlFlow>*",
            format!("<block name='#'><successors>{successors}</successors></block>"),
        ),
        (
            "<group><method>*",
            format!("<a>{}</a>", "\"".repeat(TEXT - 10)),
        ),
        (
            "<group>*",
            format!("<graph><nodes><node id='#{long}'/></nodes></graph>"),
        ),
        (
            "*",
            format!(
                "<group><properties>{}</properties>",
                long_property.repeat(10)
            ),
        ),
        (
            "*",
            format!(
                "<group difference='true'><graph><nodes>{}</nodes></graph>",
                node(&long_property.replace(&long, &long.repeat(10)))
            ),
        ),
    ];
    for (around, item) in endless {
        assert_refused(MEMORY, |out| xml(out, around, ENDLESS, &item));
    }
}

const BGV_HEADER: &[u8] = b"BIGV\x08\x00";
/// Up to its properties: the tag, a dump id, an empty format and no arguments.
const GRAPH_START: &[u8] = b"\x01\0\0\0\0\0\0\0\0\0\0\0\0";
const NO_PROPERTIES: &[u8] = b"\0\0";
const NO_ITEMS: &[u8] = b"\0\0\0\0";

fn int(number: usize) -> [u8; 4] {
    (number as i32).to_be_bytes()
}

fn put(out: Out<'_>, parts: &[&[u8]]) -> io::Result<()> {
    parts.iter().try_for_each(|part| out.write_all(part))
}

/// A reference that defines a string.
fn string(id: usize, text: &[u8]) -> Vec<u8> {
    [
        &[0],
        &(id as u16).to_be_bytes()[..],
        &[1],
        &int(text.len()),
        text,
    ]
    .concat()
}

/// The nodes of a graph, each with a list of `inputs` edges, and no blocks.
fn nodes(out: Out<'_>, count: usize, inputs: impl Fn(usize) -> usize) -> io::Result<()> {
    // Entry 1 is a node class with no name or template, and one list of inputs.
    const CLASS: &[u8] = b"\0\0\x01\x06\x05\0\0\0\0\0\x01\x01\x05\x05\0\0";
    out.write_all(&int(count))?;
    for id in 0..count {
        let class = if id == 0 { CLASS } else { b"\x06\0\x01" };
        let len = (inputs(id) as u16).to_be_bytes();
        put(out, &[&int(id), class, b"\0", NO_PROPERTIES, &len])?;
        for input in 0..inputs(id) {
            out.write_all(&int((id + input) % count))?;
        }
    }
    out.write_all(NO_ITEMS)
}

/// A graph with nothing but `count` properties, whose values `value` writes.
fn properties(
    out: Out<'_>,
    count: usize,
    value: impl Fn(Out<'_>) -> io::Result<()>,
) -> io::Result<()> {
    put(out, &[BGV_HEADER, GRAPH_START, b"\xff\xff", &int(count)])?;
    for number in 0..count {
        out.write_all(&string(0, number.to_string().as_bytes()))?;
        value(out)?;
    }
    put(out, &[NO_ITEMS, NO_ITEMS])
}

#[test]
fn nodes_and_edges_in_bgv() {
    let start = |out: Out<'_>| put(out, &[BGV_HEADER, GRAPH_START, NO_PROPERTIES]);
    assert_limit(NODES, "nodes", |out, count| {
        start(out)?;
        nodes(out, count, |_| 2)
    });
    assert_limit(EDGES, "edges", |out, count| {
        start(out)?;
        nodes(out, count.div_ceil(25), |id| 25.min(count - 25 * id))
    });
    assert_refused("2000000 nodes", |out| {
        properties(out, 3, |out| {
            put(out, &[b"\x08", NO_PROPERTIES])?;
            nodes(out, NODES / 2, |_| 0)
        })
    });
}

#[test]
fn lists_and_texts_in_bgv() {
    assert_limit(ITEMS, "items", |out, count| {
        properties(out, count, |out| out.write_all(b"\x05"))
    });
    assert_limit(ITEMS, "items", |out, count| {
        properties(out, 1, |out| {
            put(out, &[b"\x07\x01", &int(count), &NO_ITEMS.repeat(count)])
        })
    });
    assert_limit(ITEMS, "items", |out, count| {
        put(
            out,
            &[
                BGV_HEADER,
                GRAPH_START,
                NO_PROPERTIES,
                NO_ITEMS,
                &int(count),
            ],
        )?;
        (0..count).try_for_each(|name| put(out, &[&int(name), NO_ITEMS, NO_ITEMS]))
    });
    assert_limit(TEXT, "bytes in one string", |out, len| {
        properties(out, 1, |out| {
            put(out, &[b"\0", &string(2, &vec![b'x'; len])])
        })
    });
}

#[test]
fn parts_that_are_each_within_their_limits_in_bgv() {
    let values = [
        [b"\x07\x01", &int(ITEMS)[..], &NO_ITEMS.repeat(ITEMS)].concat(),
        [&[0], &string(2, &vec![0xff; TEXT])[..]].concat(),
    ];
    for value in values {
        assert_refused(MEMORY, |out| {
            properties(out, ITEMS, |out| out.write_all(&value))
        });
    }
    assert_refused(MEMORY, |out| {
        properties(out, ITEMS, |out| {
            put(out, &[b"\x08", NO_PROPERTIES])?;
            nodes(out, 1, |_| 1)
        })
    });
}

#[test]
fn the_pool_counts_with_what_it_still_holds() {
    let long = vec![b'x'; 1 << 20];
    let documents = |out: Out<'_>, ids: usize| {
        out.write_all(BGV_HEADER)?;
        (0..3000).try_for_each(|number| {
            put(out, &[b"\x03\0\x01", &string(number % ids, &long), b"\x05"])
        })
    };
    assert_eq!(list(|out| documents(out, 100)), Ok(()));
    assert_refused(MEMORY, |out| documents(out, 3000));
}
