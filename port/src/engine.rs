//! Tells which engine a folder holds.

use crate::Result;
use crate::files::read_text;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const SUPPORTED: &str = "tenure has drop-ins for cocos2d-x 2.2, 3.13 to 3.17 and 4.0, and Axmol 2";

/// Engines that are laid out alike and take the same drop-in.
pub struct Family {
    title: &'static str,
    /// The folder that the drop-in mirrors, which every build has on its include path.
    sources: &'static str,
    /// The drop-in's folder in `wrappers/`.
    pub drop_in: &'static str,
    /// What else the maintainer must see to, as whole lines.
    pub note: &'static str,
    /// The headers that are always replaced, each with the `.cpp` beside it.
    replaced: [&'static str; 3],
    version: fn(&Path) -> Result<Vec<Version>>,
    supported: &'static [RangeInclusive<(u32, u32)>],
}

const FAMILIES: [Family; 3] = [
    Family {
        title: "Axmol",
        sources: "core",
        drop_in: "axmol",
        note: "",
        replaced: ["base/Object.h", "base/AutoreleasePool.h", "base/Scheduler.h"],
        version: axmol_version,
        supported: &[(2, 0)..=(2, u32::MAX)],
    },
    Family {
        title: "cocos2d-x",
        sources: "cocos",
        drop_in: "cocos2d-x",
        note: "",
        replaced: ["base/CCRef.h", "base/CCAutoreleasePool.h", "base/CCScheduler.h"],
        version: |sources| cocos_version(sources, "cocos2d.h"),
        supported: &[(3, 13)..=(3, 17), (4, 0)..=(4, 0)],
    },
    Family {
        title: "cocos2d-x",
        sources: "cocos2dx",
        drop_in: "cocos2d-x-2",
        note: "The three replaced .cpp files need -std=c++11 or later. The rest can stay C++03.\n",
        replaced: ["cocoa/CCObject.h", "cocoa/CCAutoreleasePool.h", "CCScheduler.h"],
        version: |sources| cocos_version(sources, "include/cocos2d.h"),
        supported: &[(2, 2)..=(2, 2)],
    },
];

pub struct Engine {
    pub root: PathBuf,
    pub family: &'static Family,
    /// With its version, as in "cocos2d-x 3.17.2".
    pub name: String,
}

impl Engine {
    pub fn find(folder: &Path) -> Result<Self> {
        if !folder.is_dir() {
            return Err(format!("{} is not a folder", folder.display()));
        }
        for root in likely_roots(folder) {
            for family in &FAMILIES {
                let versions = (family.version)(&root.join(family.sources))?;
                if let Some(version) = versions.iter().find(|version| family.supports(version)) {
                    let name = format!("{} {version}", family.title);
                    return Self { root, family, name }.checked();
                }
                if let Some(version) = versions.first() {
                    let (root, title) = (root.display(), family.title);
                    return Err(refusal(&format!("{root} holds {title} {version}")));
                }
            }
        }
        Err(refusal(&format!(
            "{} holds no engine that I know: I looked for a version in cocos/cocos2d.h, \
             cocos2dx/include/cocos2d.h and core/axmolver.h.in",
            folder.display()
        )))
    }

    /// Relative to the root.
    pub fn sources(&self) -> &'static Path {
        Path::new(self.family.sources)
    }

    /// Whether this file of the drop-in is one of the six that work only together.
    pub fn needs(&self, file: &Path) -> bool {
        self.family.replaced.iter().any(|header| file.with_extension("h") == Path::new(header))
    }

    fn checked(self) -> Result<Self> {
        for header in self.family.replaced {
            for extension in ["h", "cpp"] {
                let file = self.root.join(self.sources()).join(header).with_extension(extension);
                if !file.is_file() {
                    let (name, file) = (&self.name, file.display());
                    return Err(format!("this {name} has no {file}. Nothing was changed"));
                }
            }
        }
        Ok(self)
    }
}

/// The folder itself, and the places where a new game project keeps its copy of the engine.
pub fn likely_roots(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let inner = ["cocos2d", "frameworks/cocos2d-x", "axmol"].map(|name| folder.join(name));
    std::iter::once(folder.to_owned()).chain(inner)
}

fn refusal(reason: &str) -> String {
    format!("{reason}.\n{SUPPORTED}. Nothing was changed")
}

impl Family {
    fn supports(&self, version: &Version) -> bool {
        self.supported.iter().any(|range| range.contains(&(version.major, version.minor)))
    }
}

struct Version {
    major: u32,
    minor: u32,
    patch: u32,
}

impl Version {
    fn from_parts<'a>(parts: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let mut numbers = parts.into_iter().map(|part| part.parse().ok());
        let (major, minor) = (numbers.next()??, numbers.next()??);
        Some(Self { major, minor, patch: numbers.next().flatten().unwrap_or(0) })
    }
}

impl std::fmt::Display for Version {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}.{}", self.major, self.minor)?;
        if self.patch == 0 { Ok(()) } else { write!(out, ".{}", self.patch) }
    }
}

/// The first word of the macro's value.
fn defined<'a>(header: &'a str, name: &str) -> Option<&'a str> {
    header.trim_start_matches('\u{feff}').split(['\r', '\n']).find_map(|line| {
        let directive = line.trim_start().strip_prefix('#')?;
        let mut words = directive.split(|c: char| !c.is_alphanumeric() && c != '_');
        let mut next = || words.find(|word| !word.is_empty());
        (next()? == "define" && next()? == name).then(next)?
    })
}

fn axmol_version(sources: &Path) -> Result<Vec<Version>> {
    let header =
        read_text(&sources.join("axmolver.h.in"))? + &read_text(&sources.join("axmolver.h"))?;
    let names = ["AX_VERSION_MAJOR", "AX_VERSION_MINOR", "AX_VERSION_PATCH"];
    let parts = names.map(|name| defined(&header, name).unwrap_or(""));
    Ok(Version::from_parts(parts).into_iter().collect())
}

/// The engine states its version twice, and a release may have bumped only one of the two.
fn cocos_version(sources: &Path, header: &str) -> Result<Vec<Version>> {
    // The macro's hexadecimal digits are read as decimal ones: 0x00031702 is 3.17.2.
    let header = read_text(&sources.join(header))?;
    let from_macro = defined(&header, "COCOS2D_VERSION").and_then(|value| {
        let digits = value.get(value.len().checked_sub(6)?..)?;
        Version::from_parts([digits.get(..2)?, digits.get(2..4)?, digits.get(4..)?])
    });

    let source = read_text(&sources.join("cocos2d.cpp"))?;
    let from_text = source.split("return \"").nth(1).and_then(|rest| {
        let number = rest.split('"').next()?.rsplit([' ', '-']).next()?;
        Version::from_parts(number.split('.'))
    });
    Ok(from_macro.into_iter().chain(from_text).collect())
}
