//! Reading and writing in memory, and a way to spell small dumps.

use std::io::Write;

use flate2::write::GzEncoder;
use node_igv::{BlockSource, DumpNode, Format, Reader, Snapshot, Writer};
use node_runtime::Id;

pub const C2: &str = include_str!("../fixtures/c2.xml");

pub struct Dumped {
    pub graphs: Vec<Snapshot>,
    pub warnings: Vec<String>,
}

pub fn read(bytes: impl AsRef<[u8]>) -> Dumped {
    let mut reader = Reader::new(bytes.as_ref()).unwrap();
    let graphs: Vec<_> = reader.by_ref().map(Result::unwrap).collect();
    for snapshot in &graphs {
        snapshot.graph().verify().unwrap();
    }
    let warnings = reader
        .take_warnings()
        .iter()
        .map(ToString::to_string)
        .collect();
    Dumped { graphs, warnings }
}

pub fn first_graph(bytes: impl AsRef<[u8]>) -> Snapshot {
    read(bytes).graphs.remove(0)
}

pub fn convert(bytes: impl AsRef<[u8]>, format: Format) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), format);
    writer
        .copy(&mut Reader::new(bytes.as_ref()).unwrap())
        .unwrap();
    writer.finish().unwrap()
}

pub fn written(snapshot: &Snapshot, format: Format) -> Vec<u8> {
    let mut writer = Writer::new(Vec::new(), format);
    writer.write(snapshot).unwrap();
    writer.finish().unwrap()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn node(snapshot: &Snapshot, id: i32) -> &DumpNode {
    &snapshot.graph()[snapshot.node(id).unwrap()]
}

pub fn property(snapshot: &Snapshot, id: i32, name: &str) -> String {
    node(snapshot, id)
        .properties()
        .get(name)
        .unwrap()
        .to_string()
}

/// The file ids in each block, and last those in none.
pub fn blocks(snapshot: &Snapshot, source: BlockSource) -> Vec<Vec<i32>> {
    let file_ids =
        |nodes: &[Id<DumpNode>]| nodes.iter().map(|&id| snapshot.graph()[id].id()).collect();
    let schedule = snapshot.schedule(source);
    let mut lists: Vec<_> = schedule
        .blocks
        .iter()
        .map(|block| file_ids(&block.nodes))
        .collect();
    lists.push(file_ids(&schedule.unplaced));
    lists
}

/// XML for a graph with a node on each line, such as `7 Region is_block_start=true : 7 5 _ 6`.
///
/// After the id and the name come properties, and after the colon the edges. A bare id is an input
/// in the slot of its position, `_` an empty slot, `x=3` a labelled input and `>3` a successor.
pub fn graph_xml(lines: &str) -> String {
    let mut nodes = String::new();
    let mut edges = String::new();
    for line in lines.trim().lines() {
        let (head, targets) = line.split_once(':').unwrap_or((line, ""));
        let mut words = head.split_whitespace();
        let id = words.next().unwrap();
        let name = words.next().unwrap();
        nodes += &format!("<node id='{id}'><properties><p name='name'>{name}</p>");
        for word in words {
            let (key, value) = word.split_once('=').unwrap_or((word, "true"));
            nodes += &format!("<p name='{key}'>{value}</p>");
        }
        nodes += "</properties></node>";

        for (slot, word) in targets.split_whitespace().enumerate() {
            let (label, input) = word.split_once('=').unwrap_or(("", word));
            if let Some(next) = word.strip_prefix('>') {
                let ends = format!("from='{id}' to='{next}'");
                edges += &format!("<edge {ends} fromIndex='{slot}' type='Successor'/>");
            } else if word != "_" {
                let ends = format!("from='{input}' to='{id}'");
                edges += &format!("<edge {ends} index='{slot}' label='{label}'/>");
            }
        }
    }
    format!("<graph><nodes>{nodes}</nodes><edges>{edges}</edges></graph>")
}
