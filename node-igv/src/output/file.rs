//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use tempfile::NamedTempFile;

use super::identity::{Identity, is_special};
use super::place::Place;

/// The output of a command, under whatever name its user gave.
///
/// | name | what happens |
/// |---|---|
/// | a file, new or not | it appears whole at [`commit`](Self::commit), or not at all |
/// | a link, also a dangling one | the same, for the file that it leads to |
/// | `-` or `/dev/stdout` | standard output is written to, so `>> log` appends |
/// | `/dev/stderr`, `/dev/fd/3`, a pipe or a device | it is appended to |
///
/// Once the reader of standard output has left, as `head` does, the rest is discarded without an
/// error. The command then still writes its other files.
///
/// A command first checks that its files are distinct. Here the result may replace the input, being
/// of the same kind, and the report may replace neither:
///
/// ```
/// use std::io::Write;
/// use node_igv::OutputFile;
///
/// # let folder = tempfile::tempdir()?;
/// # let [input, output, report] = ["in.txt", "out.txt", "r.html"].map(|it| folder.path().join(it));
/// # std::fs::write(&input, "text")?;
/// OutputFile::check_distinct([&input], [&report])?;
/// OutputFile::check_distinct([], [&output, &report])?;
///
/// let mut file = OutputFile::create(&output)?;
/// file.write_all(&std::fs::read(&input)?.to_ascii_uppercase())?;
/// file.commit()?;
/// # assert_eq!(std::fs::read(&output)?, b"TEXT");
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct OutputFile(Destination);

#[derive(Debug)]
enum Destination {
    Staged {
        temporary: NamedTempFile,
        path: PathBuf,
    },
    Direct(File),
    StandardOutput,
    StandardError,
}

impl OutputFile {
    /// Opens the output. An existing file is not changed yet.
    ///
    /// # Errors
    /// If the file or its folder cannot be written to. The message does not name the file.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let destination = match Place::of(path.as_ref())? {
            Place::StandardOutput => Destination::StandardOutput,
            Place::StandardError => Destination::StandardError,
            Place::Descriptor(path) => Destination::Direct(append_to(&path)?),
            Place::Path(path) if is_special(&path) => Destination::Direct(append_to(&path)?),
            Place::Path(path) => {
                let temporary = stand_in_for(&path)?;
                Destination::Staged { temporary, path }
            }
        };
        Ok(OutputFile(destination))
    }

    /// Refuses an output that is one of the inputs or another of the outputs, by any spelling of
    /// its path, through a link or by a redirection. An input `-` is standard input. Devices such
    /// as `/dev/null` may repeat.
    ///
    /// # Errors
    /// [`InvalidInput`](io::ErrorKind::InvalidInput), with a message that names both files.
    pub fn check_distinct<P: AsRef<Path>>(
        inputs: impl IntoIterator<Item = P>,
        outputs: impl IntoIterator<Item = P>,
    ) -> io::Result<()> {
        let mut taken = FxHashMap::default();
        for input in inputs {
            if let Some(identity) = Identity::of_input(input.as_ref()) {
                taken.insert(identity, ("the input", input));
            }
        }
        for output in outputs {
            let Some(identity) = Identity::of_output(output.as_ref()) else {
                continue;
            };
            if let Some((role, other)) = taken.get(&identity) {
                let message = format!(
                    "{}: this is the same file as {role} `{}`; give it another name",
                    output.as_ref().display(),
                    other.as_ref().display()
                );
                return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
            }
            taken.insert(identity, ("the output", output));
        }
        Ok(())
    }

    /// Whether `path` is a name for standard output. If so, a command should print its other text
    /// on standard error.
    pub fn is_standard_output(path: impl AsRef<Path>) -> bool {
        matches!(Place::of(path.as_ref()), Ok(Place::StandardOutput))
    }

    /// Puts the file in its place.
    ///
    /// # Errors
    /// If it cannot be written out, or moved there.
    pub fn commit(mut self) -> io::Result<()> {
        self.flush()?;
        self.publish()
    }

    /// Puts the file in its place as it is so far. What is written later is added to it there.
    pub(crate) fn publish(&mut self) -> io::Result<()> {
        let Destination::Staged { temporary, .. } = &self.0 else {
            return Ok(());
        };
        temporary.as_file().sync_all()?;
        let direct = Destination::Direct(temporary.as_file().try_clone()?);
        if let Destination::Staged { temporary, path } = std::mem::replace(&mut self.0, direct) {
            temporary.persist(path)?;
        }
        Ok(())
    }
}

fn append_to(path: &Path) -> io::Result<File> {
    File::options().append(true).open(path)
}

/// A temporary file beside `path`, with the permissions that `path` has or would get.
fn stand_in_for(path: &Path) -> io::Result<NamedTempFile> {
    // Renaming would get round a file's protection from writing.
    if let Err(error) = append_to(path)
        && error.kind() == io::ErrorKind::PermissionDenied
    {
        return Err(error);
    }
    let folder = path.parent().unwrap_or(path);
    let temporary = tempfile::Builder::new()
        .prefix(".node-igv")
        .make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(path) {
        let permissions = existing.permissions();
        temporary.as_file().set_permissions(permissions)?;
    }
    Ok(temporary)
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Destination::Staged { temporary, .. } => temporary.as_file_mut().write(bytes),
            Destination::Direct(file) => file.write(bytes),
            Destination::StandardOutput => or_if_unread(io::stdout().write(bytes), bytes.len()),
            Destination::StandardError => io::stderr().write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        match self.0 {
            Destination::StandardOutput => or_if_unread(io::stdout().flush(), ()),
            _ => Ok(()),
        }
    }
}

/// `result`, or `success` if it failed because the reader has left.
fn or_if_unread<T>(result: io::Result<T>, success: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(success),
        result => result,
    }
}
