//! What each command does.

use std::io::Write;
use std::path::Path;

use node_igv::{BlockSource, ErrorKind, Format, HtmlReport, OutputFile, Writer};

use crate::Failure;
use crate::arguments::{Command, Common};
use crate::input::{Input, named};
use crate::listing::{self, JsonArray};

pub fn run(command: Command, out: &mut impl Write) -> Result<(), Failure> {
    let source = |recompute| {
        if recompute {
            BlockSource::Computed
        } else {
            BlockSource::FileOrComputed
        }
    };
    match command {
        Command::List(common) => list(&common, out),
        Command::Show {
            common,
            graph,
            node,
            dot,
        } => show(&common, graph, node, dot, out),
        Command::Schedule {
            common,
            graph,
            recompute,
        } => schedule(&common, graph, source(recompute), out),
        Command::Diff {
            common,
            before,
            after,
        } => diff(&common, before, after, out),
        Command::Convert { file, output } => convert(&file, &output),
        Command::Report {
            file,
            output,
            recompute,
        } => report(&file, &output, source(recompute)),
    }
}

fn list(common: &Common, out: &mut impl Write) -> Result<(), Failure> {
    let mut input = Input::open(&common.file, false)?;
    let mut rows = Vec::new();
    let mut read_all = || -> Result<(), Failure> {
        while let Some((index, snapshot)) = input.next()? {
            rows.push(listing::summary(index, &snapshot));
        }
        Ok(())
    };
    // The graphs before an error are still worth listing.
    let result = read_all();
    drop(input);
    if result.is_ok() || !rows.is_empty() {
        listing::write_summaries(out, &rows, common.json)?;
    }
    result
}

fn show(
    common: &Common,
    graph: usize,
    node: Option<i32>,
    dot: bool,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let mut input = Input::open(&common.file, false)?;
    let snapshot = input.seek(graph)?;
    let node = node
        .map(|id| {
            snapshot
                .node(id)
                .ok_or_else(|| named(&input.name, format!("graph {graph} has no node {id}")))
        })
        .transpose()?;
    drop(input);
    Ok(match node {
        Some(node) => listing::write_node(out, &snapshot, node, common.json),
        None if dot => out.write_all(
            snapshot
                .to_dot(Some(&snapshot.schedule(BlockSource::default())))
                .as_bytes(),
        ),
        None => listing::write_graph(out, graph, &snapshot, common.json),
    }?)
}

fn schedule(
    common: &Common,
    only: Option<usize>,
    source: BlockSource,
    out: &mut impl Write,
) -> Result<(), Failure> {
    let mut input = Input::open(&common.file, true)?;
    let mut array = JsonArray::default();
    let mut next = match only {
        Some(index) => Some((index, input.seek(index)?)),
        None => input.next()?,
    };
    while let Some((index, snapshot)) = next {
        let schedule = snapshot.schedule(source);
        if common.json {
            array.push(out, &listing::schedule_json(index, &snapshot, &schedule))?;
        } else {
            listing::write_schedule(out, index, &snapshot, &schedule)?;
        }
        next = if only.is_some() { None } else { input.next()? };
    }
    Ok(if common.json {
        array.close(out)
    } else {
        Ok(())
    }?)
}

fn diff(common: &Common, before: usize, after: usize, out: &mut impl Write) -> Result<(), Failure> {
    let mut input = Input::open(&common.file, false)?;
    let first = input.seek(before.min(after))?;
    let second = if before == after {
        first.clone()
    } else {
        input.seek(before.max(after))?
    };
    drop(input);
    let (earlier, later) = if before < after {
        (&first, &second)
    } else {
        (&second, &first)
    };
    Ok(listing::write_diff(out, earlier, later, common.json)?)
}

fn convert(file: &Path, output: &Path) -> Result<(), Failure> {
    let format = Format::of_path(output).map_err(|error| named(output.display(), error))?;
    let mut input = Input::open(file, false)?;
    let mut writer = Writer::new(
        OutputFile::create(output).map_err(|error| named(output.display(), error))?,
        format,
    );
    let copied = writer.copy(&mut input.reader);
    let has_lost_something = input.warn();
    copied.map_err(|error| match error.kind() {
        ErrorKind::Io(_) | ErrorKind::Unsupported => named(
            format_args!("{} to {}", input.name, output.display()),
            error,
        ),
        _ => named(&input.name, error),
    })?;
    if has_lost_something && is_same_file(file, output) {
        return Err(named(
            output.display(),
            "left as it is, since not all of it could be read; convert to another name",
        ));
    }
    writer
        .finish()
        .and_then(|file| Ok(file.commit()?))
        .map_err(|error| named(output.display(), error))
}

fn report(file: &Path, output: &Path, source: BlockSource) -> Result<(), Failure> {
    if is_same_file(file, output) {
        return Err(named(
            output.display(),
            "the report would replace the dump; give it another name",
        ));
    }
    let mut input = Input::open(file, false)?;
    let mut page = OutputFile::create(output).map_err(|error| named(output.display(), error))?;
    let mut report = HtmlReport::new(file.file_name().unwrap_or_default().to_string_lossy());
    while let Some((_, snapshot)) = input.next()? {
        report.add(snapshot, source);
    }
    report
        .write(&mut page)
        .and_then(|()| page.commit())
        .map_err(|error| named(output.display(), error))
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    std::fs::canonicalize(a).is_ok_and(|a| std::fs::canonicalize(b).is_ok_and(|b| a == b))
}
