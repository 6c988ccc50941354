//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that appears whole or not at all. Until [`commit`](Self::commit), an existing one is untouched.
#[derive(Debug)]
pub struct OutputFile(Destination);

#[derive(Debug)]
enum Destination {
    Staged(NamedTempFile, PathBuf),
    /// A pipe or a device, which must not be replaced.
    Direct(File),
}

impl OutputFile {
    /// Starts a temporary file beside `path`, or beside the file that `path` links to.
    ///
    /// # Errors
    /// If the folder cannot be written to.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = fs::canonicalize(&path).or_else(|_| std::path::absolute(&path))?;
        let existing = fs::metadata(&path).ok();
        if existing
            .as_ref()
            .is_some_and(|metadata| !metadata.is_file())
        {
            return File::create(path).map(|file| OutputFile(Destination::Direct(file)));
        }
        // Opened as any new file is, so that it gets the usual permissions and not a temporary file's.
        let open = |path: &Path| File::create_new(path);
        let file = tempfile::Builder::new()
            .prefix(".node-igv")
            .make_in(path.parent().unwrap_or(&path), open)?;
        existing.map_or(Ok(()), |metadata| {
            file.as_file().set_permissions(metadata.permissions())
        })?;
        Ok(OutputFile(Destination::Staged(file, path)))
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    /// If it cannot be moved there.
    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            Destination::Staged(file, path) => file
                .as_file()
                .sync_all()
                .and_then(|()| Ok(file.persist(path).map(drop)?)),
            Destination::Direct(_) => Ok(()),
        }
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Destination::Staged(file, _) => file.as_file_mut().write(bytes),
            Destination::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
