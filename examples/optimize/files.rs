//! Reads source files, and loads and saves graphs. An error starts with the file's name.

use std::io::{self, Read, Write};
use std::path::Path;

use node_igv::OutputFile;
use node_runtime::prelude::*;
use node_runtime::{ClassMap, persist};

use crate::ir::Start;
use crate::options::Options;

/// Refuses an output that is another of the files. Only a saved graph may replace the loaded one.
pub fn check_distinct(options: &Options) -> io::Result<()> {
    OutputFile::check_distinct(&options.file, options.outputs())?;
    OutputFile::check_distinct(&options.load, options.dumps())
}

pub fn read(path: &Path) -> Result<Vec<u8>, String> {
    let bytes = if path == "-" {
        read_standard_input()
    } else {
        std::fs::read(path)
    };
    bytes.map_err(|error| format!("{}: {error}", path.display()))
}

fn read_standard_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn load(path: &Path) -> PhaseResult<Graph> {
    let name = path.display();
    let bytes = read(path)?;
    let classes = ClassMap::from_registry();
    let loaded = if persist::is_binary(&bytes) {
        persist::from_bytes(&bytes, &classes).map_err(|error| format!("{name}: {error}"))?
    } else {
        // These errors start with a line and a column.
        persist::from_text(&bytes, &classes).map_err(|error| format!("{name}:{error}"))?
    };
    if let Err(faults) = loaded.graph.verify() {
        return Err(format!("{name}: {faults}").into());
    }
    Ok(loaded.graph)
}

pub fn save(path: &Path, graph: &Graph) -> PhaseResult {
    let roots: Vec<_> = graph.nodes_of::<Start>().map(NodeId::from).collect();
    let ending = path.extension().unwrap_or_default();
    let bytes = if ending.eq_ignore_ascii_case("txt") {
        persist::to_text(graph, &roots)?.into_bytes()
    } else {
        persist::to_bytes(graph, &roots)?
    };
    write(path, &bytes).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(())
}

/// Replaces the file only once all of it is written.
fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write_all(bytes)?;
    file.commit()
}
