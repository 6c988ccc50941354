//! What each command does.

use std::io::Write;

use node_igv::{BlockSource, ErrorKind, Format, HtmlReport, OutputFile, Writer};

use crate::arguments::{Command, Common, Convert, Diff, Report, Schedule, Show};
use crate::input::{Entry, Input, Printing};
use crate::{Failure, json, named, text};

pub fn run(command: Command, out: &mut impl Write) -> Result<(), Failure> {
    match command {
        Command::List(arguments) => list(&arguments, out),
        Command::Show(arguments) => show(&arguments, out),
        Command::Schedule(arguments) => schedule(&arguments, out),
        Command::Diff(arguments) => diff(&arguments, out),
        Command::Convert(arguments) => convert(&arguments),
        Command::Report(arguments) => report(&arguments),
    }
}

fn list(common: &Common, out: &mut impl Write) -> Result<(), Failure> {
    let mut input = Input::open(&common.file, Printing::WhileReading)?;
    if common.json {
        return list_as_json(&mut input, out);
    }
    let mut table = text::Table::default();
    while let Some(entry) = input.next()? {
        table.push(out, entry.index, &entry.snapshot)?;
    }
    Ok(table.close(out)?)
}

fn list_as_json(input: &mut Input, out: &mut impl Write) -> Result<(), Failure> {
    let mut array = json::Array::default();
    loop {
        match input.next() {
            Ok(Some(entry)) => array.push(out, &json::summary(entry.index, &entry.snapshot))?,
            Ok(None) => return Ok(array.close(out)?),
            Err(error) if array.is_empty() => return Err(error),
            Err(error) => {
                // The graphs before the error still make a whole array.
                array.close(out)?;
                return Err(error);
            }
        }
    }
}

fn show(arguments: &Show, out: &mut impl Write) -> Result<(), Failure> {
    let mut input = Input::open(&arguments.common.file, Printing::Afterwards)?;
    let entry = input.seek(arguments.graph)?;
    let Entry {
        index, snapshot, ..
    } = &entry;
    let schedule = arguments
        .dot
        .then(|| input.schedule(&entry, BlockSource::default()));
    let mut node = None;
    if let Some(id) = arguments.node {
        let missing = || named(&input.name, format!("graph {index} has no node {id}"));
        node = Some(snapshot.node(id).ok_or_else(missing)?);
    }
    // This clears the progress bar.
    drop(input);

    match (node, arguments.common.json) {
        _ if arguments.dot => write!(out, "{}", snapshot.to_dot(schedule.as_ref()))?,
        (Some(node), true) => writeln!(out, "{}", json::node_with_incoming(snapshot, node))?,
        (Some(node), false) => text::write_node(out, snapshot, node)?,
        (None, true) => writeln!(out, "{}", json::graph(*index, snapshot))?,
        (None, false) => text::write_graph(out, *index, snapshot)?,
    }
    Ok(())
}

fn schedule(arguments: &Schedule, out: &mut impl Write) -> Result<(), Failure> {
    let mut input = Input::open(&arguments.common.file, Printing::WhileReading)?;
    let mut array = json::Array::default();
    let mut print = |input: &mut Input, entry: Entry| {
        let schedule = input.schedule(&entry, arguments.blocks.source());
        if arguments.common.json {
            array.push(
                out,
                &json::schedule(entry.index, &entry.snapshot, &schedule),
            )
        } else {
            text::write_schedule(out, entry.index, &entry.snapshot, &schedule)
        }
    };
    if let Some(index) = arguments.graph {
        let entry = input.seek(index)?;
        print(&mut input, entry)?;
    } else {
        while let Some(entry) = input.next()? {
            print(&mut input, entry)?;
        }
    }
    if arguments.common.json {
        array.close(out)?;
    }
    Ok(())
}

fn diff(arguments: &Diff, out: &mut impl Write) -> Result<(), Failure> {
    let Diff { before, after, .. } = *arguments;
    let mut input = Input::open(&arguments.common.file, Printing::Afterwards)?;
    // The input only reads forwards.
    let mut old = input.seek(before.min(after))?.snapshot;
    let mut new = if before == after {
        old.clone()
    } else {
        input.seek(before.max(after))?.snapshot
    };
    if before > after {
        std::mem::swap(&mut old, &mut new);
    }
    drop(input);

    if arguments.common.json {
        writeln!(out, "{}", json::diff(&old.diff(&new)))?;
    } else {
        text::write_diff(out, &old, &new)?;
    }
    Ok(())
}

fn convert(Convert { file, output }: &Convert) -> Result<(), Failure> {
    let name = output.display();
    let distinct = OutputFile::check_distinct([file], [output]);
    let is_in_place = distinct.is_err();
    let (format, printing) = if OutputFile::is_standard_output(output) {
        // Appended to its own input, the copy would be read again without end.
        distinct?;
        (Format::Xml, Printing::WhileReading)
    } else {
        let format = Format::of_path(output).map_err(|error| named(&name, error))?;
        (format, Printing::Afterwards)
    };
    let mut input = Input::open(file, printing)?;
    let staged = OutputFile::create(output).map_err(|error| named(&name, error))?;

    let mut writer = Writer::new(staged, format);
    writer
        .copy(&mut input.reader)
        .map_err(|error| match error.kind() {
            // These can arise on either side.
            ErrorKind::Io(_) | ErrorKind::Unsupported => {
                named(format_args!("{} to {name}", input.name), error)
            }
            _ => named(&input.name, error),
        })?;
    if let Some(loss) = writer.first_loss()
        && (is_in_place || input.may_be_piped_from(output))
    {
        let message = format!(
            "left as it is, since it may be the input and the copy holds less ({loss}); \
             convert to another name"
        );
        return Err(named(&name, message));
    }
    let staged = writer.finish().map_err(|error| named(&name, error))?;
    staged.commit().map_err(|error| named(&name, error))
}

fn report(arguments: &Report) -> Result<(), Failure> {
    let name = arguments.output.display();
    OutputFile::check_distinct([&arguments.file], [&arguments.output])?;
    let mut input = Input::open(&arguments.file, Printing::Afterwards)?;
    if input.may_be_piped_from(&arguments.output) {
        return Err(named(
            &name,
            "this may be the dump that is piped in; give the report another name",
        ));
    }
    let mut page = OutputFile::create(&arguments.output).map_err(|error| named(&name, error))?;

    let title = arguments.file.file_name().unwrap_or_default();
    let mut report = HtmlReport::new(title.to_string_lossy());
    while let Some(entry) = input.next()? {
        let source = arguments.blocks.source();
        // For its warnings, which belong on the terminal too.
        input.schedule(&entry, source);
        report.add_with_warnings(entry.snapshot, source, &entry.warnings);
    }
    for warning in input.last_warnings() {
        report.warn(&warning);
    }
    // This clears the progress bar.
    drop(input);
    report
        .write(&mut page)
        .map_err(|error| named(&name, error))?;
    page.commit().map_err(|error| named(&name, error))
}
