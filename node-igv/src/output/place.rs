//! Where an output's name leads.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub enum Place {
    StandardOutput,
    StandardError,
    /// Something else that is open already, such as `/dev/fd/3`.
    Descriptor(PathBuf),
    /// An absolute path that is no link. It need not exist.
    Path(PathBuf),
}

impl Place {
    /// Follows links one by one. `canonicalize` would fail on a dangling one, and would go through
    /// `/dev/stdout` to the log behind it.
    pub fn of(name: &Path) -> io::Result<Place> {
        if is_dash(name) {
            return Ok(Place::StandardOutput);
        }
        let mut path = std::path::absolute(name)?;
        for _ in 0..=MOST_LINKS {
            if let Some(descriptor) = Place::of_descriptor(&path) {
                return Ok(descriptor);
            }
            let Ok(target) = fs::read_link(&path) else {
                return Ok(Place::Path(path));
            };
            path.pop();
            path.push(target);
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }

    fn of_descriptor(path: &Path) -> Option<Place> {
        let folder = fs::canonicalize(path.parent()?).ok()?;
        let is_of_this_process = fs::canonicalize("/dev/fd").is_ok_and(|own| own == folder);
        let is_of_any_process = folder.starts_with("/proc") && folder.ends_with("fd");
        match path.file_name()?.to_str()? {
            "1" if is_of_this_process => Some(Place::StandardOutput),
            "2" if is_of_this_process => Some(Place::StandardError),
            _ if is_of_this_process || is_of_any_process => Some(Place::Descriptor(path.into())),
            _ => None,
        }
    }
}

pub fn is_dash(name: &Path) -> bool {
    name.as_os_str() == "-"
}
