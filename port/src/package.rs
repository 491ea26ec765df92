//! The copy of tenure that this program came with.

use crate::Result;
use crate::engine::Engine;
use crate::files::{failure, list};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// What each file of a ported tree is to hold, by its path from the engine's root.
pub type Wanted = BTreeMap<PathBuf, Vec<u8>>;

pub enum Package {
    Installed { prefix: PathBuf },
    Checkout { root: PathBuf },
}

/// A folder of the installation, from its prefix. CMake passes those that it was configured with.
macro_rules! installed {
    ($variable:literal, $usual:literal) => {
        Path::new(option_env!($variable).unwrap_or($usual))
    };
}

impl Package {
    /// Looks above the program, since an installation may be moved.
    pub fn find() -> Result<Self> {
        let mut program =
            std::env::current_exe().map_err(|error| format!("cannot find myself: {error}"))?;
        // On Windows that would give a form of path that CMake cannot use.
        if cfg!(unix) {
            program = program.canonicalize().unwrap_or(program);
        }
        let mut candidates = program.ancestors().flat_map(|folder| {
            [Self::Installed { prefix: folder.into() }, Self::Checkout { root: folder.into() }]
        });
        candidates.find(Self::is_there).ok_or_else(|| {
            format!("tenure's headers and wrappers are not installed with {}", program.display())
        })
    }

    fn is_there(&self) -> bool {
        self.wrappers().is_dir() && self.include().join("tenure.h").is_file()
    }

    fn wrappers(&self) -> PathBuf {
        match self {
            Self::Installed { prefix } => {
                prefix.join(installed!("TENURE_DATADIR", "share")).join("tenure/wrappers")
            }
            Self::Checkout { root } => root.join("wrappers"),
        }
    }

    fn include(&self) -> PathBuf {
        match self {
            Self::Installed { prefix } => prefix.join(installed!("TENURE_INCLUDEDIR", "include")),
            Self::Checkout { root } => root.join("include"),
        }
    }

    /// The folder that holds the libraries.
    pub fn libraries(&self) -> PathBuf {
        let prefix = match self {
            Self::Installed { prefix } => prefix,
            Self::Checkout { root } => return root.join("target").join("release"),
        };
        // `make install` chooses its LIBDIR after this program has been compiled.
        let usual = prefix.join(installed!("TENURE_LIBDIR", "lib"));
        let per_machine = fs::read_dir(prefix.join("lib")).into_iter().flatten().flatten();
        [usual.clone(), prefix.join("lib64")]
            .into_iter()
            .chain(per_machine.map(|entry| entry.path()))
            .find(|folder| folder.join("cmake/tenure").is_dir())
            .unwrap_or(usual)
    }

    /// The drop-in, and tenure's headers beside it. With those in the tree no build needs a new
    /// include path, and they always match the drop-in, which uses their private parts.
    pub fn files_for(&self, engine: &Engine, containers: bool) -> Result<Wanted> {
        let drop_in = self.wrappers().join(engine.family.drop_in);
        let mut own = list(&drop_in)?;
        own.retain(|file| containers || engine.needs(file));

        let include = self.include();
        let mut headers = vec![PathBuf::from("tenure.h")];
        let cxx = Path::new("tenure");
        headers.extend(list(&include.join(cxx))?.iter().map(|file| cxx.join(file)));

        let mut wanted = Wanted::new();
        for (folder, files) in [(drop_in, own), (include, headers)] {
            for file in files {
                let path = folder.join(&file);
                let bytes = fs::read(&path).map_err(|error| failure("read", &path, &error))?;
                wanted.insert(engine.sources().join(file), bytes);
            }
        }
        Ok(wanted)
    }
}
