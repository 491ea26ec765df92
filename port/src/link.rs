//! Linking tenure to the engine: done for CMake, and explained for other builds.

use crate::Result;
use crate::engine::Engine;
use crate::files::{contains, read};
use crate::package::Package;
use std::path::Path;

pub const CMAKE_LISTS: &str = "CMakeLists.txt";
/// The file beside `CMAKE_LISTS` that holds the link lines, so that one line there is enough.
pub const SCRIPT: &str = "tenure-link.cmake";
const INCLUDE: &[u8] = br#"include("${CMAKE_CURRENT_LIST_DIR}/tenure-link.cmake")"#;

/// Who links tenure in the engine's CMake build.
#[derive(Clone, Copy, PartialEq)]
pub enum CMake {
    Absent,
    Ours,
    ByHand,
}

impl CMake {
    pub fn of(engine: &Engine) -> Result<Self> {
        Ok(match read(&engine.root.join(engine.sources()).join(CMAKE_LISTS))? {
            None => Self::Absent,
            Some(text) if contains(&text, "tenure::") && !contains(&text, SCRIPT) => Self::ByHand,
            Some(_) => Self::Ours,
        })
    }
}

pub fn script(package: &Package) -> String {
    let find = match package {
        Package::Checkout { root } => {
            format!("    add_subdirectory({} \"${{CMAKE_BINARY_DIR}}/tenure\")", quoted(root))
        }
        Package::Installed { .. } => format!(
            "    if(NOT CMAKE_CROSSCOMPILING)\n        set(tenure_hint {})\n    endif()\n    \
             find_package(tenure CONFIG REQUIRED HINTS \"${{tenure_hint}}\")",
            quoted(&package.libraries().join("cmake/tenure"))
        ),
    };
    include_str!("link.cmake").replace("@FIND@", &find)
}

fn quoted(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('$', "\\$"))
}

/// Adds our line last. The text keeps its kind of line ending, and its lack of a final one.
pub fn with_include(text: &[u8]) -> Vec<u8> {
    let ending: &[u8] = if contains(text, "\r\n") { b"\r\n" } else { b"\n" };
    if contains(text, SCRIPT) {
        text.to_vec()
    } else if text.ends_with(b"\n") {
        [text, INCLUDE, ending].concat()
    } else {
        [text, ending, INCLUDE].concat()
    }
}

/// Takes out each line that includes our script, wherever the user has moved it.
pub fn without_include(text: &[u8]) -> Vec<u8> {
    let mut rest = Vec::new();
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        if !(line.trim_ascii_start().starts_with(b"include") && contains(line, SCRIPT)) {
            rest.extend(line);
        } else if !line.ends_with(b"\n") {
            rest.pop_if(|byte| *byte == b'\n');
            if contains(&rest, "\r\n") {
                rest.pop_if(|byte| *byte == b'\r');
            }
        }
    }
    rest
}

/// A tree has projects for many builds, and nothing in it tells which of them are in use.
pub fn advice(engine: &Engine, package: &Package, cmake: CMake) -> String {
    let sources = engine.root.join(engine.sources());
    let lists = sources.join(CMAKE_LISTS);
    let for_cmake = match cmake {
        CMake::Ours => format!("  Done: {} now links tenure.", lists.display()),
        CMake::ByHand => format!("  Left alone: {} already links tenure.", lists.display()),
        CMake::Absent => "  find_package(tenure REQUIRED)\n  \
                          target_link_libraries(<the engine's target> tenure::static)"
            .to_owned(),
    };
    let sources = std::path::absolute(&sources).unwrap_or(sources);
    let (sources, libraries) = (sources.display(), package.libraries());
    format!(
        r#"Link tenure in each build that you use. Every platform needs tenure built for it.
CMake
{for_cmake}
Makefile, after the engine's library where the game is linked
  "{}" -pthread -ldl -lm
Android.mk, before the engine's module
  include $(CLEAR_VARS)
  LOCAL_MODULE := tenure
  LOCAL_SRC_FILES := <your builds of tenure>/$(TARGET_ARCH_ABI)/libtenure.a
  LOCAL_EXPORT_LDLIBS := -ldl -llog -lm
  include $(PREBUILT_STATIC_LIBRARY)
 and in that module
  LOCAL_STATIC_LIBRARIES += tenure
Xcode
  Add libtenure.a to the game's Link Binary With Libraries.
  Add "{sources}" to the Header Search Paths of the engine and the game.
Visual Studio
  Add tenure.lib to the Additional Dependencies of the engine and the game.
  Ship tenure.dll beside the game.
"#,
        libraries.join("libtenure.a").display()
    )
}
