//! Puts a location together from what a file says, within the rules that every location keeps.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::schema::{Location, LocationKind};

/// The names of source files. Equal names are one `Arc`, so comparing two costs nothing.
#[derive(Default)]
pub struct FileNames(FxHashSet<Arc<str>>);

impl FileNames {
    pub fn share(&mut self, name: &str) -> Arc<str> {
        if let Some(known) = self.0.get(name) {
            return Arc::clone(known);
        }
        let name = Arc::from(name);
        self.0.insert(Arc::clone(&name));
        name
    }
}

/// Counts the parts of one location as they are met, which bounds a reader's recursion.
#[derive(Default)]
pub struct Size {
    points: usize,
    compounds: usize,
}

impl Size {
    /// Counts a point or a range.
    pub fn add_point(&mut self) -> Result<(), String> {
        self.points += 1;
        self.check()
    }

    /// Counts a call site or a fusion. Each has two parts or more, so there are fewer than points.
    pub fn add_compound(&mut self) -> Result<(), String> {
        self.compounds += 1;
        self.check()
    }

    fn check(&self) -> Result<(), String> {
        let most = Location::MAX_SIZE;
        if self.points > most || self.compounds >= most {
            return Err(format!("a location has at most {most} points and ranges"));
        }
        Ok(())
    }
}

/// The parts were counted by one [`Size`], and have their files from one [`FileNames`].
pub fn fuse(parts: Vec<Location>) -> Result<Location, &'static str> {
    if parts.len() < 2 {
        return Err("a fused location has at least two parts");
    }
    for (index, part) in parts.iter().enumerate() {
        if matches!(part.kind(), LocationKind::Fused(_)) {
            return Err("a part of a fused location is not fused itself");
        }
        if parts[..index].iter().any(|earlier| is_same(earlier, part)) {
            return Err("a fused location has no part twice");
        }
    }
    Ok(Location::fused(parts))
}

/// As `==`, which would read a long file name again for each pair.
fn is_same(a: &Location, b: &Location) -> bool {
    use LocationKind::{CallSite, Fused};

    if (a.line, a.column) != (b.line, b.column) || !Arc::ptr_eq(&a.file, &b.file) {
        return false;
    }
    match (a.kind(), b.kind()) {
        (
            CallSite { callee, caller },
            CallSite {
                callee: other_callee,
                caller: other_caller,
            },
        ) => is_same(callee, other_callee) && is_same(caller, other_caller),
        (Fused(ours), Fused(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| is_same(a, b))
        }
        (ours, theirs) => ours == theirs,
    }
}

/// Whether a call site or a fusion has another first point than its first part, because its public
/// fields were assigned to.
pub fn is_moved(location: &Location) -> bool {
    let first = match location.kind() {
        LocationKind::CallSite { callee, .. } => callee,
        LocationKind::Fused(parts) => &parts[0],
        LocationKind::Point | LocationKind::Range { .. } => return false,
    };
    (first.line, first.column, &first.file) != (location.line, location.column, &location.file)
}

pub fn move_to(location: &mut Location, point: Location) {
    location.file = point.file;
    location.line = point.line;
    location.column = point.column;
}
