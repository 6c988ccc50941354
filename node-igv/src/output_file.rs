//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A file that appears whole or not at all. Until [`commit`](Self::commit), an existing one is
/// untouched.
#[derive(Debug)]
pub struct OutputFile(Destination);

#[derive(Debug)]
enum Destination {
    Staged {
        temporary: NamedTempFile,
        path: PathBuf,
    },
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
        if let Some(metadata) = &existing
            && !metadata.is_file()
        {
            return Ok(OutputFile(Destination::Direct(File::create(path)?)));
        }
        let folder = path.parent().unwrap_or(&path);
        // Opened as any new file is, so that it gets the usual permissions.
        let temporary = tempfile::Builder::new()
            .prefix(".node-igv")
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(metadata) = existing {
            temporary
                .as_file()
                .set_permissions(metadata.permissions())?;
        }
        Ok(OutputFile(Destination::Staged { temporary, path }))
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    /// If it cannot be moved there.
    pub fn commit(self) -> io::Result<()> {
        if let Destination::Staged { temporary, path } = self.0 {
            temporary.as_file().sync_all()?;
            temporary.persist(path)?;
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Destination::Staged { temporary, .. } => temporary.as_file_mut().write(bytes),
            Destination::Direct(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
