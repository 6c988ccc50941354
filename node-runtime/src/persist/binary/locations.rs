//! Writes and reads the locations of one graph.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::wire::{Input, Output};
use crate::persist::Version;
use crate::persist::locations::{FileNames, Size, fuse, is_moved, move_to};
use crate::schema::{Location, LocationKind, Result};

// From version 2 on, a location starts with one of these.
const POINT: usize = 0;
const RANGE: usize = 1;
const CALL_SITE: usize = 2;
const FUSED: usize = 3;
const KINDS: usize = 4;

#[derive(Default)]
pub struct LocationWriter<'a> {
    /// The index of each name that has been written.
    files: FxHashMap<&'a str, usize>,
}

impl<'a> LocationWriter<'a> {
    pub fn write(&mut self, location: &'a Location, out: &mut Output) {
        match location.kind() {
            LocationKind::Point => {
                out.size(POINT);
                self.point(location, out);
            }
            LocationKind::Range {
                end_line,
                end_column,
            } => {
                out.size(RANGE);
                self.point(location, out);
                out.number(end_line.into());
                out.number(end_column.into());
            }
            LocationKind::CallSite { callee, caller } => {
                out.size(CALL_SITE);
                self.write(callee, out);
                self.write(caller, out);
                self.own_point(location, out);
            }
            LocationKind::Fused(parts) => {
                out.size(FUSED);
                out.size(parts.len());
                for part in parts {
                    self.write(part, out);
                }
                self.own_point(location, out);
            }
        }
    }

    fn own_point(&mut self, location: &'a Location, out: &mut Output) {
        let has_own = is_moved(location);
        out.size(has_own.into());
        if has_own {
            self.point(location, out);
        }
    }

    fn point(&mut self, location: &'a Location, out: &mut Output) {
        let unused = self.files.len();
        let index = *self.files.entry(&location.file).or_insert(unused);
        out.size(index);
        if index == unused {
            out.string(&*location.file);
        }
        out.number(location.line.into());
        out.number(location.column.into());
    }
}

pub struct LocationReader {
    version: Version,
    /// By index.
    files: Vec<Arc<str>>,
    names: FileNames,
}

impl LocationReader {
    pub fn new(version: Version) -> Self {
        LocationReader {
            version,
            files: Vec::new(),
            names: FileNames::default(),
        }
    }

    pub fn read(&mut self, input: &mut Input<'_>) -> Result<Location> {
        match self.version {
            Version::One => self.point(input),
            Version::Two => self.part(input, &mut Size::default()),
        }
    }

    fn part(&mut self, input: &mut Input<'_>, size: &mut Size) -> Result<Location> {
        let kind = input.index(KINDS, "kind of location")?;
        let counted = match kind {
            POINT | RANGE => size.add_point(),
            _ => size.add_compound(),
        };
        counted.map_err(|cause| input.malformed(&cause))?;
        let mut compound = match kind {
            POINT => return self.point(input),
            RANGE => return self.range(input),
            CALL_SITE => {
                let callee = self.part(input, size)?;
                callee.inlined_at(self.part(input, size)?)
            }
            _ => self.fused(input, size)?,
        };
        if input.flag()? {
            move_to(&mut compound, self.point(input)?);
        }
        Ok(compound)
    }

    fn fused(&mut self, input: &mut Input<'_>, size: &mut Size) -> Result<Location> {
        let mut parts = Vec::new();
        for _ in 0..input.count("locations")? {
            parts.push(self.part(input, size)?);
        }
        fuse(parts).map_err(|cause| input.malformed(cause))
    }

    fn range(&mut self, input: &mut Input<'_>) -> Result<Location> {
        let start = self.point(input)?;
        let end = (coordinate(input)?, coordinate(input)?);
        Ok(Location::range(start.file, (start.line, start.column), end))
    }

    fn point(&mut self, input: &mut Input<'_>) -> Result<Location> {
        // The next unused index is followed by a new name.
        let index = input.index(self.files.len() + 1, "file")?;
        if index == self.files.len() {
            self.files.push(self.names.share(input.string()?));
        }
        let line = coordinate(input)?;
        let column = coordinate(input)?;
        Ok(Location::new(Arc::clone(&self.files[index]), line, column))
    }
}

fn coordinate(input: &mut Input<'_>) -> Result<u32> {
    let number = input.number()?;
    u32::try_from(number).map_err(|_| input.malformed("a line or column is too large"))
}
