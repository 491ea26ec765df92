//! Works out the changes that bring a tree to the wanted state, and loses nothing of the user's.
//!
//! The records folder mirrors the tree. For each file that a run put in, `NAME.ported` is what it
//! wrote, by which a later edit is noticed, and `NAME.original` is what was there before, if
//! anything was. Changes are ordered so that a run that is killed can be finished by another.

use crate::changes::{Changes, File};
use crate::files::{self, contains, same_text};
use crate::package::Wanted;
use crate::{Result, link, names};
use std::path::{Path, PathBuf};

pub const RECORDS: &str = "tenure-originals";

pub struct Plan {
    root: PathBuf,
    pub changes: Changes,
    pub warnings: Vec<String>,
}

/// Whose work a file in the tree is.
#[derive(PartialEq)]
enum Author {
    Engine,
    Tenure,
    /// Tenure's file with the user's edits.
    User,
}

/// One file of the tree, and its records.
struct Entry {
    path: PathBuf,
    original_path: PathBuf,
    ported_path: PathBuf,
    current: Option<File>,
    original: Option<File>,
    ported: Option<File>,
}

impl Entry {
    fn read(root: &Path, file: &Path) -> Result<Self> {
        let path = root.join(file);
        let record = root.join(RECORDS).join(file);
        let original_path = record.with_added_extension("original");
        let ported_path = record.with_added_extension("ported");
        Ok(Self {
            current: File::read(&path)?,
            original: File::read(&original_path)?,
            ported: File::read(&ported_path)?,
            path,
            original_path,
            ported_path,
        })
    }

    /// An upgrade of the engine may have written over tenure's file since the last run.
    fn author(&self, current: &File) -> Author {
        let Some(ported) = &self.ported else { return Author::Engine };
        if same_text(&current.bytes, &ported.bytes) {
            Author::Tenure
        } else if holds(&self.original, &current.bytes)
            || (contains(&ported.bytes, "tenure") && !contains(&current.bytes, "tenure"))
        {
            Author::Engine
        } else {
            Author::User
        }
    }
}

fn holds(file: &Option<File>, bytes: &[u8]) -> bool {
    file.as_ref().is_some_and(|file| same_text(&file.bytes, bytes))
}

impl Plan {
    /// Files that an earlier run put in and that are not wanted now are taken out.
    pub fn new(root: &Path, wanted: &Wanted) -> Result<Self> {
        let mut plan =
            Self { root: root.to_owned(), changes: Changes::under(root), warnings: Vec::new() };
        for (file, bytes) in wanted {
            plan.put_in(Entry::read(root, file)?, bytes)?;
            if file.ends_with(link::SCRIPT) {
                plan.edit_cmake_lists(file, link::with_include)?;
            }
        }
        for file in plan.ported_files()?.iter().filter(|file| !wanted.contains_key(*file)) {
            if file.ends_with(link::SCRIPT) {
                plan.edit_cmake_lists(file, link::without_include)?;
            }
            plan.take_out(Entry::read(root, file)?)?;
        }
        Ok(plan)
    }

    fn ported_files(&self) -> Result<Vec<PathBuf>> {
        let records = self.root.join(RECORDS);
        let mut files = if records.is_dir() { files::list(&records)? } else { Vec::new() };
        files.retain(|file| file.extension().is_some_and(|extension| extension == "ported"));
        Ok(files.iter().map(|file| file.with_extension("")).collect())
    }

    fn put_in(&mut self, entry: Entry, bytes: &[u8]) -> Result<()> {
        let Some(current) = &entry.current else {
            self.changes.set(entry.ported_path, Some(File::new(bytes)))?;
            return self.changes.set(entry.path, Some(File::new(bytes)));
        };
        let record_is_current = holds(&entry.ported, bytes);
        let file_is_current = same_text(&current.bytes, bytes);
        match entry.author(current) {
            Author::Engine => {
                self.check_names(&entry.path, current);
                self.keep_former_original(&entry, current)?;
                self.changes.set(entry.original_path, Some(current.clone()))?;
            }
            Author::Tenure | Author::User if record_is_current => return Ok(()),
            Author::User if !file_is_current => self.keep_edits(&entry.path, current)?,
            Author::Tenure | Author::User => {}
        }
        self.changes.set(entry.ported_path, Some(File::new(bytes)))?;
        self.changes.set(entry.path, Some(current.with_bytes(bytes)))
    }

    fn take_out(&mut self, entry: Entry) -> Result<()> {
        match entry.current.as_ref().map(|current| (current, entry.author(current))) {
            Some((current, Author::Engine)) => self.keep_former_original(&entry, current)?,
            other => {
                if let Some((current, Author::User)) = other {
                    self.keep_edits(&entry.path, current)?;
                }
                self.changes.set(entry.path, entry.original)?;
            }
        }
        self.changes.set(entry.original_path, None)?;
        self.changes.set(entry.ported_path, None)
    }

    fn check_names(&mut self, path: &Path, file: &File) {
        let unknown = names::unknown(path, &String::from_utf8_lossy(&file.bytes));
        if !unknown.is_empty() {
            self.warnings.push(format!(
                "{} had public names that I do not know, and tenure's file lacks them: {}. \
                 Carry them over from the original in {RECORDS} if the game needs them.",
                path.display(),
                unknown.join(", ")
            ));
        }
    }

    fn keep_edits(&mut self, path: &Path, edited: &File) -> Result<()> {
        let copy = self.keep_beside(path, "edited", edited)?;
        let (path, copy) = (path.display(), copy.display());
        self.warnings.push(format!("{path} was edited after the port. That version is {copy}."));
        Ok(())
    }

    fn keep_former_original(&mut self, entry: &Entry, current: &File) -> Result<()> {
        let Some(former) = &entry.original else { return Ok(()) };
        if !same_text(&former.bytes, &current.bytes) {
            let copy = self.keep_beside(&entry.path, "former", former)?;
            let (path, copy) = (entry.path.display(), copy.display());
            self.warnings.push(format!(
                "{path} was replaced after the port, so I take it for the engine's own. \
                 The one from before the port is {copy}."
            ));
        }
        Ok(())
    }

    /// Saves `file` under a name that is free, and returns that name.
    fn keep_beside(&mut self, path: &Path, suffix: &str, file: &File) -> Result<PathBuf> {
        let mut copy = path.with_added_extension(suffix);
        for number in 2.. {
            if !copy.exists() {
                break;
            }
            copy = path.with_added_extension(format!("{suffix}{number}"));
        }
        self.changes.set(copy.clone(), Some(file.clone()))?;
        Ok(copy)
    }

    /// That file is the user's, so it has no records: only our line in it comes and goes.
    fn edit_cmake_lists(&mut self, script: &Path, edit: fn(&[u8]) -> Vec<u8>) -> Result<()> {
        let path = self.root.join(script).with_file_name(link::CMAKE_LISTS);
        let Some(file) = File::read(&path)? else { return Ok(()) };
        self.changes.set(path, Some(file.with_bytes(&edit(&file.bytes))))
    }
}
