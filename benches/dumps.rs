//! `cargo bench --bench dumps -- FILE.xml[.gz]`: reading an IGV dump beside a bare quick-xml pass, and scheduling it.

use std::hint::black_box;
use std::io::{BufReader, Read};
use std::time::{Duration, Instant};

use node_igv::{BlockSource, Reader};

/// The best of several runs of each body. They take turns, so that a busy moment hits all alike.
fn best<const N: usize>(bodies: [&dyn Fn(); N]) -> [f64; N] {
    let mut best = [Duration::MAX; N];
    for (body, index) in (0..10).flat_map(|_| bodies.iter().zip(0..)) {
        let clock = Instant::now();
        body();
        best[index] = best[index].min(clock.elapsed());
    }
    best.map(|time| time.as_secs_f64())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let Some(path) = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with('-'))
    else {
        println!("name an IGV XML dump: cargo bench --bench dumps -- FILE");
        return Ok(());
    };
    let mut bytes = std::fs::read(&path)?;
    if path.ends_with(".gz") {
        flate2::read::GzDecoder::new(std::mem::take(&mut bytes).as_slice())
            .read_to_end(&mut bytes)?;
    }
    let bare = || {
        let (mut reader, mut buffer) = (
            quick_xml::Reader::from_reader(BufReader::new(bytes.as_slice())),
            Vec::new(),
        );
        while black_box(reader.read_event_into(&mut buffer).unwrap())
            != quick_xml::events::Event::Eof
        {
            buffer.clear();
        }
    };
    let [bare, ours] = best([&bare, &|| {
        Reader::new(bytes.as_slice())
            .unwrap()
            .for_each(|graph| _ = black_box(graph.unwrap()))
    }]);
    let megabytes = bytes.len() as f64 / 1e6;
    println!(
        "bare quick-xml {:.0} MB/s, node-igv {:.0} MB/s, ratio {:.2}",
        megabytes / bare,
        megabytes / ours,
        bare / ours
    );
    for snapshot in Reader::new(bytes.as_slice())? {
        let snapshot = snapshot?;
        let [time] = best([&|| _ = black_box(snapshot.schedule(BlockSource::Computed))]);
        let (nodes, blocks) = (
            snapshot.graph().len(),
            snapshot.schedule(BlockSource::Computed).blocks.len(),
        );
        println!(
            "schedule {}: {nodes} nodes, {blocks} blocks, {:.2} ms",
            snapshot.name(),
            time * 1e3
        );
    }
    Ok(())
}
