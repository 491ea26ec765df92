//! A stand-in installation of tenure and stand-in engines, in a scratch folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

pub struct Layout {
    pub sources: &'static str,
    pub drop_in: &'static str,
    pub stems: [&'static str; 3],
    pub version_file: &'static str,
}

pub const COCOS: Layout = Layout {
    sources: "cocos",
    drop_in: "cocos2d-x",
    stems: ["base/CCRef", "base/CCAutoreleasePool", "base/CCScheduler"],
    version_file: "cocos2d.h",
};
pub const COCOS2: Layout = Layout {
    sources: "cocos2dx",
    drop_in: "cocos2d-x-2",
    stems: ["cocoa/CCObject", "cocoa/CCAutoreleasePool", "CCScheduler"],
    version_file: "include/cocos2d.h",
};
pub const AXMOL: Layout = Layout {
    sources: "core",
    drop_in: "axmol",
    stems: ["base/Object", "base/AutoreleasePool", "base/Scheduler"],
    version_file: "axmolver.h.in",
};

pub const REF: &str = "cocos/base/CCRef.h";
pub const VECTOR: &str = "cocos/base/CCVector.h";
pub const LISTS: &str = "cocos/CMakeLists.txt";

impl Layout {
    pub fn files(&self) -> impl Iterator<Item = String> {
        self.stems.into_iter().flat_map(|stem| [format!("{stem}.h"), format!("{stem}.cpp")])
    }
}

pub fn write(path: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
}

/// Each file's bytes and permissions, and each folder.
pub type Snapshot = BTreeMap<PathBuf, (Option<Vec<u8>>, fs::Permissions)>;

pub fn snapshot(folder: &Path, into: &mut Snapshot) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let permissions = fs::metadata(&path).unwrap().permissions();
        into.insert(path.clone(), (fs::read(&path).ok(), permissions));
        if path.is_dir() {
            snapshot(&path, into);
        }
    }
}

pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

pub struct Site {
    scratch: PathBuf,
    pub prefix: PathBuf,
    pub tree: PathBuf,
}

// A program cannot be started while another thread's child still has it open for writing.
static PROGRAMS: Mutex<()> = Mutex::new(());

impl Site {
    /// cocos2d-x 3.17.2, with a container and a CMake build.
    pub fn usual() -> Self {
        let site = Self::with(&COCOS, "#define COCOS2D_VERSION 0x00031702\n");
        site.write(VECTOR, "template <class T> class Vector {};\n");
        site.write(LISTS, "add_library(cocos2d base/CCRef.cpp)\n");
        site
    }

    pub fn with(layout: &Layout, version: &str) -> Self {
        static SITES: AtomicU32 = AtomicU32::new(0);
        let name = format!("{}-{}", std::process::id(), SITES.fetch_add(1, Ordering::Relaxed));
        let scratch = std::env::temp_dir().join(format!("port-test-{name}"));
        let (prefix, tree) = (scratch.join("my tools"), scratch.join("a game é/cocos2d"));
        let site = Self { scratch, prefix, tree };

        for file in layout.files() {
            site.install(layout, &file, format!("// tenure's {file}\n"));
            // Comments in an old Chinese encoding are common, and are not UTF-8.
            site.write(&format!("{}/{file}", layout.sources), b"// \xd2\xfd\xd3\xc3\n");
        }
        site.install(&COCOS, "base/CCVector.h", "// tenure's vector\n");
        write(&site.prefix.join("include/tenure.h"), "// tenure.h\n");
        write(&site.prefix.join("include/tenure/detail/core.hpp"), "// tenure's core\n");
        write(&site.prefix.join("include/unrelated.h"), "");
        site.write(&format!("{}/{}", layout.sources, layout.version_file), version);

        let _alone = PROGRAMS.lock();
        fs::create_dir(site.prefix.join("bin")).unwrap();
        fs::copy(env!("CARGO_BIN_EXE_tenure-port"), site.program()).unwrap();
        site
    }

    fn program(&self) -> PathBuf {
        self.prefix.join("bin/tenure-port").with_extension(std::env::consts::EXE_EXTENSION)
    }

    pub fn install(&self, layout: &Layout, file: &str, text: impl AsRef<[u8]>) {
        write(&self.prefix.join("share/tenure/wrappers").join(layout.drop_in).join(file), text);
    }

    pub fn write(&self, file: &str, bytes: impl AsRef<[u8]>) {
        write(&self.tree.join(file), bytes);
    }

    pub fn read(&self, file: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.tree.join(file)).unwrap()).into_owned()
    }

    pub fn append(&self, file: &str, text: &str) {
        self.write(file, self.read(file) + text);
    }

    pub fn snapshot(&self) -> Snapshot {
        let mut all = Snapshot::new();
        snapshot(&self.tree, &mut all);
        all
    }

    pub fn run_on(&self, folder: &Path, options: &[&str]) -> Run {
        let _alone = PROGRAMS.lock();
        let output = Command::new(self.program()).args(options).arg(folder).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Run { status, out: text(output.stdout), errors: text(output.stderr) }
    }

    /// Succeeds with no warning, and returns what it printed.
    #[track_caller]
    pub fn quietly(&self, options: &[&str]) -> String {
        let run = self.run_on(&self.tree, options);
        assert_eq!((run.status, run.errors.as_str()), (0, ""));
        run.out
    }

    /// Succeeds, and returns its one warning.
    #[track_caller]
    pub fn warning(&self, options: &[&str]) -> String {
        let run = self.run_on(&self.tree, options);
        assert_eq!((run.status, run.errors.lines().count()), (0, 1), "{}", run.errors);
        run.errors
    }

    /// Fails and changes nothing, and returns why.
    #[track_caller]
    pub fn refusal(&self, options: &[&str]) -> String {
        let before = self.snapshot();
        let run = self.run_on(&self.tree, options);
        assert!(run.status != 0 && run.out.is_empty(), "{}", run.out);
        assert_eq!(self.snapshot(), before);
        run.errors
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.scratch);
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}
