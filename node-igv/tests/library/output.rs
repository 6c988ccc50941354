//! Output files, and when a dump takes the place of an earlier one.

use std::fs;
use std::io::Write;
use std::path::Path;

use node_igv::{Dump, OutputFile};
use node_runtime::prelude::*;

use crate::common::read;

struct Idle;

#[phase]
impl Phase for Idle {
    fn run(&mut self, _: &mut Graph, _: &mut Context) -> PhaseResult {
        Ok(())
    }
}

fn started(path: &Path) -> OutputFile {
    let mut file = OutputFile::create(path).unwrap();
    file.write_all(b"new").unwrap();
    file
}

#[test]
fn a_file_appears_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, "old").unwrap();
    drop(started(&path));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    started(&path).commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_are_followed_also_when_they_dangle() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("inner")).unwrap();
    symlink("inner/second", path("first")).unwrap();
    symlink("../target", path("inner/second")).unwrap();
    started(&path("first")).commit().unwrap();
    assert!(path("first").is_symlink());
    assert_eq!(fs::read(path("target")).unwrap(), b"new");

    symlink("circle", path("circle")).unwrap();
    let error = OutputFile::create(path("circle")).unwrap_err();
    assert_eq!(error.to_string(), "too many levels of symbolic links");
}

#[cfg(unix)]
#[test]
fn one_file_is_known_by_any_of_its_names() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::create_dir(path("inner")).unwrap();
    symlink("file", path("soft")).unwrap();
    symlink(".", path("here")).unwrap();
    let spellings = ["file", "./file", "inner/../file", "soft", "here/file"];
    for name in spellings {
        let error = OutputFile::check_distinct([], [path("file"), path(name)]).unwrap_err();
        assert!(error.to_string().contains("same file as the output"));
    }

    fs::write(path("file"), "").unwrap();
    fs::hard_link(path("file"), path("hard")).unwrap();
    for name in spellings.into_iter().chain(["hard"]) {
        let error = OutputFile::check_distinct([path("soft")], [path(name)]).unwrap_err();
        assert!(error.to_string().contains("same file as the input"));
    }

    assert!(OutputFile::check_distinct([path("file")], [path("inner/file"), path("b")]).is_ok());
    assert!(OutputFile::check_distinct(["/dev/null"], ["/dev/null", "/dev/null"]).is_ok());
    assert!(OutputFile::check_distinct([], ["-", "/dev/stdout"]).is_err());
}

#[test]
fn an_earlier_dump_stays_until_a_phase_starts() -> PhaseResult {
    let folder = tempfile::tempdir()?;
    for name in ["dump.xml", "dump.bgv", "dump.html"] {
        let path = folder.path().join(name);
        fs::write(&path, "earlier")?;
        drop(Context::new().observe(Dump::create(&path)?));
        assert_eq!(fs::read(&path)?, b"earlier");
    }
    assert_eq!(folder.path().read_dir()?.count(), 3);
    Ok(())
}

#[test]
fn a_dump_can_be_read_while_the_phases_run() -> PhaseResult {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("dump.bgv");
    let mut cx = Context::new().observe(Dump::create(&path)?);
    cx.run(&mut Idle, &mut Graph::new())?;
    assert_eq!(read(fs::read(&path)?).graphs.len(), 2);
    Ok(())
}
