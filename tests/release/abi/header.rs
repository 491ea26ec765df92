//! The committed header must be what cbindgen makes of the source. `make header` rewrites it.
//!
//! cbindgen writes all constants, then all types, then all functions. Its declarations are kept as
//! they are, and put in the order of the source, under the titles that the modules give.

use std::path::Path;
use std::{env, fs};

const END_OF_INCLUDES: &str = "#include <stdint.h>\n\n";
const OPEN_C: &str = "#ifdef __cplusplus\nextern \"C\" {\n#endif // __cplusplus\n\n";
const CLOSE_C: &str = "#ifdef __cplusplus\n}";

fn run_cbindgen(root: &Path) -> String {
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    // Starting at the ffi module keeps the crate's internal constants out of the header.
    let builder =
        cbindgen::Builder::new().with_config(config).with_src(root.join("src/ffi/mod.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The name that a declaration, with its comment before it, declares.
fn declared_name(declaration: &str) -> &str {
    let (_, code) = declaration.split_once("*/\n").unwrap();
    let name = if code.starts_with("#define") || code.starts_with("typedef struct") {
        words(code).find(|word| word.to_lowercase().starts_with("tn_"))
    } else if let Some((_, pointer)) = code.split_once("(*") {
        words(pointer).next()
    } else {
        words(code.split('(').next().unwrap()).last()
    };
    name.unwrap()
}

/// The items that a module exports, in order.
fn exported_names(module: &str) -> impl Iterator<Item = &str> {
    let items = module.lines().filter(|line| line.starts_with("pub "));
    items.filter_map(|line| words(line).find(|word| word.to_lowercase().starts_with("tn_")))
}

/// A module whose comment starts with a heading opens a group. Any other adds to the one before.
fn group_opening(module: &str) -> Option<String> {
    let mut lines = module.lines().map_while(|line| line.strip_prefix("//!"));
    let title = lines.next()?.strip_prefix(" # ")?;
    let idea: String = lines.map(|line| format!(" *{line}\n")).collect();
    let rule = "=".repeat(96);
    Some(format!("/* {rule}\n * {title}\n{idea} * {rule} */\n\n"))
}

fn generate(root: &Path) -> String {
    let raw = run_cbindgen(root).replace(OPEN_C, "");
    let (preamble, rest) = raw.split_once(END_OF_INCLUDES).unwrap();
    let (body, ending) = rest.split_once(CLOSE_C).unwrap();
    let mut declarations: Vec<_> = body.split_terminator("\n\n").collect();

    let mut header = format!("{preamble}{END_OF_INCLUDES}{OPEN_C}");
    let read =
        |module: &str| fs::read_to_string(root.join(format!("src/ffi/{module}.rs"))).unwrap();
    for name in read("mod").lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
    {
        let module = read(name);
        header += &group_opening(&module).unwrap_or_default();
        for name in exported_names(&module) {
            let found = declarations.iter().position(|text| declared_name(text) == name);
            header += declarations.remove(found.unwrap_or_else(|| panic!("{name} is not in C")));
            header += "\n\n";
        }
    }
    assert!(declarations.is_empty(), "in no module: {declarations:?}");
    header + CLOSE_C + ending
}

#[test]
fn committed_header_matches_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = root.join("include/tenure.h");
    let generated = generate(root);
    if env::var_os("TENURE_BLESS").is_some() {
        fs::write(&path, &generated).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == generated, "stale header: run `make header`");
}

#[test]
fn version_macros_match_the_crate() {
    use tenure::ffi::{TN_VERSION_MAJOR, TN_VERSION_MINOR, TN_VERSION_PATCH};
    let version = format!("{TN_VERSION_MAJOR}.{TN_VERSION_MINOR}.{TN_VERSION_PATCH}");
    assert_eq!(version, env!("CARGO_PKG_VERSION"));
}
