//! Changes to files that are made all together or not at all.

use crate::Result;
use crate::files::{failure, read};
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct File {
    pub bytes: Vec<u8>,
    /// `None` for those of a new file.
    pub permissions: Option<Permissions>,
}

impl File {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        if path.is_symlink() {
            return Err(format!("{} is a link; port the tree that it leads to", path.display()));
        }
        let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
        Ok(read(path)?.map(|bytes| Self { bytes, permissions }))
    }

    pub fn new(bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), permissions: None }
    }

    pub fn with_bytes(&self, bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), permissions: self.permissions.clone() }
    }
}

struct Change {
    path: PathBuf,
    before: Option<File>,
    after: Option<File>,
}

pub struct Changes {
    root: PathBuf,
    list: Vec<Change>,
}

impl Changes {
    pub fn under(root: &Path) -> Self {
        Self { root: root.to_owned(), list: Vec::new() }
    }

    /// Notes that `path` is to hold `after`, or for `None` to go. Each path is set at most once.
    pub fn set(&mut self, path: PathBuf, after: Option<File>) -> Result<()> {
        let before = File::read(&path)?;
        if before.as_ref().map(|file| &file.bytes) != after.as_ref().map(|file| &file.bytes) {
            self.list.push(Change { path, before, after });
        }
        Ok(())
    }

    /// Makes the changes in order, and returns whether there were any.
    pub fn apply(&self) -> Result<bool> {
        for (done, change) in self.list.iter().enumerate() {
            if let Err(error) = self.put(&change.path, change.after.as_ref()) {
                let problem = failure("change", &change.path, &error);
                return Err(match self.take_back(done) {
                    Ok(()) => format!("{problem}. Nothing was changed"),
                    Err(_) => format!("{problem}. Mend that and run this again, to finish"),
                });
            }
        }
        Ok(!self.list.is_empty())
    }

    fn take_back(&self, done: usize) -> io::Result<()> {
        self.prune(&self.list[done].path);
        let mut latest_first = self.list[..done].iter().rev();
        latest_first.try_for_each(|change| self.put(&change.path, change.before.as_ref()))
    }

    fn put(&self, path: &Path, file: Option<&File>) -> io::Result<()> {
        let Some(file) = file else {
            unlock(path)?;
            fs::remove_file(path)?;
            self.prune(path);
            return Ok(());
        };
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        // Renaming leaves no half-written file, and spares other trees that share a hard link.
        let draft = path.with_added_extension("tenure-draft");
        let outcome =
            write(&draft, file).and_then(|()| unlock(path)).and_then(|()| fs::rename(&draft, path));
        if outcome.is_err() {
            let _ = fs::remove_file(&draft);
        }
        outcome
    }

    /// Removes the folders above `path` that are now empty.
    fn prune(&self, path: &Path) {
        let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != self.root);
        let _ = folders.try_for_each(fs::remove_dir);
    }
}

fn write(path: &Path, file: &File) -> io::Result<()> {
    let mut output = fs::File::create(path)?;
    output.write_all(&file.bytes)?;
    file.permissions.clone().map_or(Ok(()), |permissions| output.set_permissions(permissions))
}

/// Windows will not replace or remove a read-only file, and Perforce makes every file so.
fn unlock(path: &Path) -> io::Result<()> {
    if cfg!(windows) && path.exists() {
        let mut permissions = fs::metadata(path)?.permissions();
        #[expect(clippy::permissions_set_readonly_false, reason = "on Windows it is one flag")]
        permissions.set_readonly(false);
        fs::set_permissions(path, permissions)?;
    }
    Ok(())
}
