//! `cargo bench --bench dumps -- FILE.xml[.gz]`: reading an IGV dump beside a bare quick-xml pass,
//! and scheduling it.

use std::error::Error;
use std::hint::black_box;
use std::io::{BufReader, Read};
use std::time::{Duration, Instant};

use flate2::read::GzDecoder;
use node_igv::{BlockSource, Reader};
use quick_xml::events::Event;

const RUNS: usize = 10;

/// The best time of each body, in seconds. They take turns, so that a busy moment hits all alike.
fn best<const N: usize>(bodies: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [Duration::MAX; N];
    for _ in 0..RUNS {
        for (body, best) in bodies.iter().zip(&mut best) {
            let clock = Instant::now();
            body();
            *best = clock.elapsed().min(*best);
        }
    }
    best.map(|time| time.as_secs_f64())
}

fn unzipped(path: &str) -> std::io::Result<Vec<u8>> {
    let bytes = std::fs::read(path)?;
    if !path.ends_with(".gz") {
        return Ok(bytes);
    }
    let mut plain = Vec::new();
    GzDecoder::new(bytes.as_slice()).read_to_end(&mut plain)?;
    Ok(plain)
}

fn read_events(bytes: &[u8]) {
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(bytes));
    let mut buffer = Vec::new();
    while black_box(reader.read_event_into(&mut buffer).unwrap()) != Event::Eof {
        buffer.clear();
    }
}

fn read_graphs(bytes: &[u8]) {
    for snapshot in Reader::new(bytes).unwrap() {
        black_box(snapshot.unwrap());
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let Some(path) = arguments.find(|argument| !argument.starts_with('-')) else {
        println!("name an IGV XML dump: cargo bench --bench dumps -- FILE");
        return Ok(());
    };
    let bytes = unzipped(&path)?;

    let [bare, ours] = best([&|| read_events(&bytes), &|| read_graphs(&bytes)]);
    let megabytes = bytes.len() as f64 / 1e6;
    println!(
        "bare quick-xml {:.0} MB/s, node-igv {:.0} MB/s, ratio {:.2}",
        megabytes / bare,
        megabytes / ours,
        bare / ours
    );

    for snapshot in Reader::new(bytes.as_slice())? {
        let snapshot = snapshot?;
        let schedule = || snapshot.schedule(BlockSource::Computed);
        let [time] = best([&|| _ = black_box(schedule())]);
        println!(
            "schedule {}: {} nodes, {} blocks, {:.2} ms",
            snapshot.name(),
            snapshot.graph().len(),
            schedule().blocks.len(),
            time * 1e3
        );
    }
    Ok(())
}
