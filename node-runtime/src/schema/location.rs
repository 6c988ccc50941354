//! Places in source text.

use std::fmt;
use std::sync::Arc;

/// The place in source text that a node came from: a point, a range, a call site around an inlined
/// location, or several fused. See [`Graph::set_location`](crate::Graph::set_location).
///
/// The fields give its first point, whatever its [`kind`](Self::kind). Assigning to them does not
/// change the parts of a call site or a fusion, which are what those print. A clone costs O(1).
///
/// ```
/// use node_runtime::Location;
///
/// let sum = Location::range("lib.src", (3, 5), (3, 10));
/// let inlined = sum.inlined_at(Location::new("main.src", 8, 1));
/// assert_eq!((&*inlined.file, inlined.line), ("lib.src", 3));
/// assert_eq!(inlined.to_string(), "callsite(lib.src:3:5-3:10 at main.src:8:1)");
///
/// let both = Location::new("a.src", 1, 1).fused_with(Location::new("b.src", 2, 2));
/// assert_eq!(both.to_string(), "fused(a.src:1:1, b.src:2:2)");
/// ```
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The file's name. Pass clones of one `Arc` to share it.
    pub file: Arc<str>,
    /// The line, by convention from 1.
    pub line: u32,
    /// The column, by convention from 1.
    pub column: u32,
    /// A point has none.
    detail: Option<Arc<Detail>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Detail {
    Range {
        end_line: u32,
        end_column: u32,
    },
    CallSite {
        callee: Location,
        caller: Location,
        size: usize,
    },
    Fused {
        parts: Box<[Location]>,
        size: usize,
    },
}

/// What a [`Location`] is, beyond its first point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LocationKind<'a> {
    /// Only that point.
    Point,
    /// From that point to another in the same file.
    #[non_exhaustive]
    Range {
        /// The line of the end.
        end_line: u32,
        /// The column of the end.
        end_column: u32,
    },
    /// Code that was inlined.
    #[non_exhaustive]
    CallSite {
        /// Where the code was written.
        callee: &'a Location,
        /// The call that it was inlined into.
        caller: &'a Location,
    },
    /// Two or more distinct locations, none of them fused itself.
    Fused(&'a [Location]),
}

impl Location {
    /// The most points and ranges in one location. It keeps a value that is merged or inlined again
    /// and again from costing more each time.
    pub const MAX_SIZE: usize = 256;

    /// A point.
    pub fn new(file: impl Into<Arc<str>>, line: u32, column: u32) -> Self {
        Location {
            file: file.into(),
            line,
            column,
            detail: None,
        }
    }

    /// A range, from a line and a column to another.
    pub fn range(file: impl Into<Arc<str>>, start: (u32, u32), end: (u32, u32)) -> Self {
        let (line, column) = start;
        let (end_line, end_column) = end;
        Location::new(file, line, column).with(Detail::Range {
            end_line,
            end_column,
        })
    }

    /// This location, inlined into the call at `caller`. If that would pass
    /// [`MAX_SIZE`](Self::MAX_SIZE), the larger of the two is cut down to its first point.
    #[must_use]
    pub fn inlined_at(self, mut caller: Location) -> Self {
        let mut callee = self;
        while callee.size() + caller.size() > Location::MAX_SIZE {
            let larger = std::cmp::max_by_key(&mut callee, &mut caller, |part| part.size());
            larger.detail = None;
        }
        let size = callee.size() + caller.size();
        callee.clone().with(Detail::CallSite {
            callee,
            caller,
            size,
        })
    }

    /// This location and then `other`, without repeats. What would pass
    /// [`MAX_SIZE`](Self::MAX_SIZE) is left out.
    #[must_use]
    pub fn fused_with(self, other: Location) -> Self {
        let mut size = self.size();
        let mut added = Vec::new();
        for part in other.fused_parts() {
            if size + part.size() <= Location::MAX_SIZE && !self.fused_parts().contains(part) {
                size += part.size();
                added.push(part.clone());
            }
        }
        if added.is_empty() {
            return self;
        }
        let parts = self.fused_parts().iter().cloned().chain(added).collect();
        self.with(Detail::Fused { parts, size })
    }

    /// What the location is, beyond its first point.
    pub fn kind(&self) -> LocationKind<'_> {
        match self.detail.as_deref() {
            None => LocationKind::Point,
            Some(&Detail::Range {
                end_line,
                end_column,
            }) => LocationKind::Range {
                end_line,
                end_column,
            },
            Some(Detail::CallSite { callee, caller, .. }) => {
                LocationKind::CallSite { callee, caller }
            }
            Some(Detail::Fused { parts, .. }) => LocationKind::Fused(parts),
        }
    }

    /// The points and ranges in it. Its depth is less, so recursion on it is bounded.
    pub(crate) fn size(&self) -> usize {
        match self.detail.as_deref() {
            Some(Detail::CallSite { size, .. } | Detail::Fused { size, .. }) => *size,
            _ => 1,
        }
    }

    /// The parts are two or more, distinct, not fused, and together within the size.
    #[cfg(feature = "persist")]
    pub(crate) fn fused(parts: Vec<Location>) -> Self {
        let size = parts.iter().map(Location::size).sum();
        debug_assert!(parts.len() >= 2 && size <= Location::MAX_SIZE);
        let first = parts[0].clone();
        let parts = parts.into();
        first.with(Detail::Fused { parts, size })
    }

    fn fused_parts(&self) -> &[Location] {
        match self.kind() {
            LocationKind::Fused(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    fn with(mut self, detail: Detail) -> Self {
        self.detail = Some(Arc::new(detail));
        self
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Location {
            file, line, column, ..
        } = self;
        match self.kind() {
            LocationKind::Point => write!(f, "{file}:{line}:{column}"),
            LocationKind::Range {
                end_line,
                end_column,
            } => write!(f, "{file}:{line}:{column}-{end_line}:{end_column}"),
            LocationKind::CallSite { callee, caller } => {
                write!(f, "callsite({callee} at {caller})")
            }
            LocationKind::Fused(parts) => {
                let parts: Vec<_> = parts.iter().map(Location::to_string).collect();
                write!(f, "fused({})", parts.join(", "))
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Location");
        fields.field("file", &self.file);
        fields.field("line", &self.line);
        fields.field("column", &self.column);
        if self.detail.is_some() {
            fields.field("kind", &self.kind());
        }
        fields.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(line: u32) -> Location {
        Location::new("f", line, 1)
    }

    #[test]
    fn fusing_flattens_and_drops_repeats() {
        assert_eq!(line(1).fused_with(line(1)), line(1));
        let left = line(1).fused_with(line(2));
        let right = line(2).fused_with(line(3));
        let all = left.fused_with(right);
        assert_eq!(all.kind(), LocationKind::Fused(&[1, 2, 3].map(line)));
    }

    #[test]
    fn a_location_stays_within_its_size_and_keeps_its_first_point() {
        let mut fused = line(0);
        let mut inlined = line(0);
        let mut doubled = line(0);
        for number in 1..2000 {
            fused = fused.fused_with(line(number));
            inlined = inlined.inlined_at(line(number));
            doubled = doubled.clone().inlined_at(doubled);
            for location in [&fused, &inlined, &doubled] {
                assert!(location.size() <= Location::MAX_SIZE);
                assert_eq!(location.line, 0);
            }
        }
        assert_eq!(fused.size(), Location::MAX_SIZE);
    }
}
