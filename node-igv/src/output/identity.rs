//! Tells whether two names stand for one file.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::place::{Place, is_dash};

/// Equal for all names of one file. A device or a pipe has none, as it holds nothing to lose.
#[derive(PartialEq, Eq, Hash)]
pub enum Identity {
    File(Handle),
    /// A file that does not exist yet or cannot be read, by its folder's real path.
    Unopened(PathBuf),
    /// Standard output that is no file. Two outputs would be mixed there.
    StandardOutput,
}

impl Identity {
    pub fn of_input(name: &Path) -> Option<Identity> {
        if is_dash(name) {
            return Identity::of_stream(Handle::stdin());
        }
        Identity::of_file(name)
    }

    pub fn of_output(name: &Path) -> Option<Identity> {
        match Place::of(name).ok()? {
            Place::StandardOutput => {
                Identity::of_stream(Handle::stdout()).or(Some(Identity::StandardOutput))
            }
            Place::StandardError => Identity::of_stream(Handle::stderr()),
            Place::Descriptor(path) => Identity::of_file(&path),
            Place::Path(path) if is_special(&path) => None,
            Place::Path(path) => Identity::of_file(&path).or_else(|| Identity::unopened(&path)),
        }
    }

    fn of_stream(handle: io::Result<Handle>) -> Option<Identity> {
        let handle = handle.ok()?;
        let is_file = handle.as_file().metadata().ok()?.is_file();
        is_file.then_some(Identity::File(handle))
    }

    fn of_file(path: &Path) -> Option<Identity> {
        // Opening a named pipe would wait for its other end.
        if !path.is_file() {
            return None;
        }
        Handle::from_path(path).ok().map(Identity::File)
    }

    fn unopened(path: &Path) -> Option<Identity> {
        let folder = fs::canonicalize(path.parent()?).ok()?;
        Some(Identity::Unopened(folder.join(path.file_name()?)))
    }
}

/// Whether something other than a plain file is at `path`, such as a pipe or a device.
pub fn is_special(path: &Path) -> bool {
    path.exists() && !path.is_file()
}
