//! What must hold of any dump that can be read.

use node_igv::{BlockSource, Format, HtmlReport, Reader, Snapshot, Writer};

pub fn check_dump(bytes: &[u8]) {
    let Ok(reader) = Reader::new(bytes) else {
        return;
    };
    let mut report = HtmlReport::new("dump");
    for snapshot in reader.flatten() {
        snapshot.graph().verify().unwrap();
        assert!(snapshot.diff(&snapshot).is_empty());
        for source in [BlockSource::Computed, BlockSource::FileOrComputed] {
            check_schedule(&snapshot, source);
        }
        for format in [Format::Xml, Format::Bgv] {
            check_copy(&snapshot, format);
        }
        report.add(snapshot, BlockSource::default());
    }
    report.write(std::io::sink()).unwrap();
    check_conversion(bytes);
}

/// A conversion also looks for what the reader passes over.
fn check_conversion(bytes: &[u8]) {
    let mut reader = Reader::new(bytes).unwrap();
    let mut writer = Writer::new(Vec::new(), Format::Xml);
    if writer.copy(&mut reader).is_ok() {
        let written = writer.finish().unwrap();
        let mut copies = Reader::new(written.as_slice()).unwrap();
        assert!(copies.all(|copy| copy.is_ok()));
    }
}

fn check_schedule(snapshot: &Snapshot, source: BlockSource) {
    let schedule = snapshot.schedule(source);
    let placed: usize = schedule.blocks.iter().map(|block| block.nodes.len()).sum();
    assert_eq!(placed + schedule.unplaced.len(), snapshot.graph().len());
    snapshot.to_dot(Some(&schedule));
}

fn check_copy(snapshot: &Snapshot, format: Format) {
    let mut writer = Writer::new(Vec::new(), format);
    if writer.write(snapshot).is_err() {
        return;
    }
    let written = writer.finish().unwrap();
    let mut reader = Reader::new(written.as_slice()).unwrap();
    let copy = reader.next().unwrap().unwrap();
    assert_eq!(copy.graph().len(), snapshot.graph().len());
    assert_eq!(copy.edge_count(), snapshot.edge_count());
}
