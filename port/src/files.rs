//! Reading files as bytes, since engines' comments come in many encodings.

use crate::Result;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub fn failure(verb: &str, path: &Path, error: &io::Error) -> String {
    format!("cannot {verb} {}: {error}", path.display())
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        Err(error) => Err(failure("read", path, &error)),
    }
}

/// For looking only. An absent file reads as empty.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?.unwrap_or_default()).into_owned())
}

/// Every file below `folder`, relative to it.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    let unreadable = |error| failure("read", folder, &error);
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let name = PathBuf::from(entry.file_name());
        if entry.file_type().map_err(unreadable)?.is_dir() {
            found.extend(list(&entry.path())?.iter().map(|inner| name.join(inner)));
        } else {
            found.push(name);
        }
    }
    Ok(found)
}

/// Version control changes line endings on its own, and that is nobody's edit.
pub fn same_text(one: &[u8], other: &[u8]) -> bool {
    let kept = |byte: &&u8| **byte != b'\r';
    one.iter().filter(kept).eq(other.iter().filter(kept))
}

pub fn contains(text: &[u8], word: &str) -> bool {
    text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}
