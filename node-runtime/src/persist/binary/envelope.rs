//! What surrounds a file's body, and shows that it is whole.
//!
//! ```text
//! | magic | version | length of body | body | CRC-32 of all before it |
//! ```

use super::wire::{Input, Output};
use crate::persist::{LATEST_VERSION, Version, too_new};
use crate::schema::{Error, ErrorKind, Result};

/// The high bit and the line ending show a file that was taken for text.
pub const MAGIC: &[u8; 8] = b"\x89NODES\r\n";
const CHECKSUM_LEN: usize = 4;

/// Makes a file whose body is these parts.
pub fn seal(body: &[Output]) -> Vec<u8> {
    let mut file = Output::default();
    file.bytes.extend_from_slice(MAGIC);
    file.number(LATEST_VERSION);
    file.size(body.iter().map(|part| part.bytes.len()).sum());
    for part in body {
        file.bytes.extend_from_slice(&part.bytes);
    }
    let checksum = crc32fast::hash(&file.bytes);
    file.bytes.extend(checksum.to_le_bytes());
    file.bytes
}

/// Checks a file, and returns its version and its body.
pub fn open(file: &[u8]) -> Result<(Version, Input<'_>)> {
    check_magic(file)?;
    let mut header = Input::new(file, MAGIC.len());
    let version = read_version(&mut header)?;
    check_length(file, &mut header)?;
    let (content, checksum) = file.split_at(file.len() - CHECKSUM_LEN);
    if crc32fast::hash(content).to_le_bytes() != checksum {
        return Err(bad_file("is damaged: its checksum is wrong"));
    }
    Ok((version, Input::new(content, header.offset())))
}

fn check_magic(file: &[u8]) -> Result<()> {
    if file.starts_with(MAGIC) {
        Ok(())
    } else if MAGIC.starts_with(file) {
        Err(bad_file("is cut short in its header"))
    } else {
        Err(bad_file("is no saved graph: its first bytes are wrong"))
    }
}

fn read_version(header: &mut Input<'_>) -> Result<Version> {
    match header.number()? {
        0 => Err(header.malformed("there is no version 0")),
        1 => Ok(Version::One),
        2 => Ok(Version::Two),
        newer => Err(Error::new(ErrorKind::NewerVersion, too_new("file", newer))),
    }
}

fn check_length(file: &[u8], header: &mut Input<'_>) -> Result<()> {
    let body_len = header.number()?;
    let expected = body_len.saturating_add((header.offset() + CHECKSUM_LEN) as u64);
    let actual = file.len() as u64;
    if actual == expected {
        return Ok(());
    }
    let fault = if actual < expected {
        "is cut short"
    } else {
        "is too long"
    };
    Err(bad_file(&format!(
        "{fault}: it has {actual} bytes, not {expected}"
    )))
}

fn bad_file(fault: &str) -> Error {
    Error::new(ErrorKind::Malformed, format!("the file {fault}"))
}
