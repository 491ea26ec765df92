//! tenure-port as its users run it.

mod support;

use std::fs;
use support::*;

const UNDO: &[&str] = &["--undo"];

fn cocos(version: &str) -> String {
    format!("#define COCOS2D_VERSION {version}\r\n")
}

fn axmol(major: u32) -> String {
    format!("#define AX_VERSION_MAJOR {major}\n#  define AX_VERSION_MINOR 2 // minor\n")
}

#[test]
fn ports_and_restores_every_engine() {
    for (layout, version, name) in [
        (&COCOS2, cocos("0x00020206"), "cocos2d-x 2.2.6 "),
        (&COCOS, cocos("0x00031301"), "cocos2d-x 3.13.1 "),
        (&COCOS, cocos("0x00031702"), "cocos2d-x 3.17.2 "),
        (&COCOS, cocos("0x00040000"), "cocos2d-x 4.0 "),
        (&AXMOL, axmol(2), "Axmol 2.2 "),
    ] {
        let site = Site::with(layout, &version);
        let stock = site.snapshot();
        let said = site.quietly(&[]);
        for part in [name, "Android.mk", "Xcode", "Visual Studio", "Makefile", "find_package"] {
            assert_has(&said, part);
        }
        for file in layout.files() {
            let path = format!("{}/{file}", layout.sources);
            assert_eq!(site.read(&path), format!("// tenure's {file}\n"));
            let kept = fs::read(site.tree.join(format!("tenure-originals/{path}.original")));
            assert_eq!(kept.ok(), stock[&site.tree.join(path)].0);
        }
        let sources = site.tree.join(layout.sources);
        assert!(sources.join("tenure/detail/core.hpp").is_file());
        assert!(!sources.join("unrelated.h").exists());
        site.quietly(UNDO);
        assert_eq!(site.snapshot(), stock);
    }
}

#[test]
fn reads_the_version_text_when_the_macro_was_not_bumped() {
    let site = Site::with(&COCOS2, &cocos("0x00020100"));
    site.write("cocos2dx/cocos2d.cpp", "const char *version() { return \"cocos2d-x 2.2.1\"; }");
    assert_has(&site.quietly(&[]), "cocos2d-x 2.2.1 ");
}

#[test]
fn finds_the_engine_inside_a_game() {
    let site = Site::usual();
    let (stock, game) = (site.snapshot(), site.tree.parent().unwrap());
    assert_eq!(site.run_on(game, &[]).status, 0);
    assert_has(&site.read(REF), "tenure");
    assert_eq!(site.run_on(game, UNDO).status, 0);
    assert_eq!(site.snapshot(), stock);
}

#[test]
fn refuses_what_it_does_not_know() {
    for (layout, version, reason) in [
        (&COCOS, cocos("0x00031000"), "holds cocos2d-x 3.10."),
        (&COCOS2, cocos("0x00020105"), "holds cocos2d-x 2.1.5."),
        (&AXMOL, axmol(3), "holds Axmol 3.2."),
        (&COCOS, cocos("é€é"), "no engine"),
        (&COCOS, String::new(), "no engine"),
    ] {
        assert_has(&Site::with(layout, &version).refusal(&[]), reason);
    }

    let site = Site::usual();
    assert_has(&site.refusal(UNDO), "is not ported");
    assert_has(&site.refusal(&["--force"]), "no option --force");
    assert_has(&site.refusal(&["second"]), "one folder");
    assert_has(&site.run_on(&site.tree.join("absent"), &[]).errors, "is not a folder");
    fs::remove_file(site.tree.join("cocos/base/CCScheduler.cpp")).unwrap();
    assert_has(&site.refusal(&[]), "CCScheduler.cpp");
}

#[test]
fn a_second_run_changes_nothing() {
    let site = Site::usual();
    site.quietly(&[]);
    // As a checkout on Windows would.
    site.write(REF, site.read(REF).replace('\n', "\r\n"));
    let ported = site.snapshot();
    assert_has(&site.quietly(&[]), "already ported");
    assert_eq!(site.snapshot(), ported);
}

#[test]
fn an_upgrade_of_tenure_keeps_the_first_originals() {
    let site = Site::usual();
    let stock = site.snapshot();
    site.quietly(&[]);
    site.install(&COCOS, "base/CCRef.h", "// a newer tenure\n");
    let detail = site.prefix.join("include/tenure/detail");
    fs::rename(detail.join("core.hpp"), detail.join("renamed.hpp")).unwrap();

    site.quietly(&[]);
    assert_eq!(site.read(REF), "// a newer tenure\n");
    assert!(site.tree.join("cocos/tenure/detail/renamed.hpp").exists());
    assert!(!site.tree.join("cocos/tenure/detail/core.hpp").exists());
    site.quietly(UNDO);
    assert_eq!(site.snapshot(), stock);
}

#[test]
fn no_edit_is_lost() {
    let site = Site::usual();
    let original = site.read(REF);
    site.quietly(&[]);
    site.append(REF, "first edit\n");
    site.quietly(&[]);
    assert_has(&site.read(REF), "first edit");

    site.install(&COCOS, "base/CCRef.h", "// a newer tenure\n");
    assert_has(&site.warning(&[]), "CCRef.h.edited");
    assert_eq!(site.read(REF), "// a newer tenure\n");

    site.append(REF, "second edit\n");
    assert_has(&site.warning(UNDO), "CCRef.h.edited2");
    assert_eq!(site.read(REF), original);
    assert_has(&site.read("cocos/base/CCRef.h.edited"), "first edit");
    assert_has(&site.read("cocos/base/CCRef.h.edited2"), "second edit");
}

#[test]
fn an_upgrade_of_the_engine_brings_new_originals() {
    for port_again in [false, true] {
        let site = Site::usual();
        site.write(REF, "// old engine\n");
        site.quietly(&[]);
        site.write(REF, "// new engine\n");
        assert_has(&site.warning(if port_again { &[] } else { UNDO }), "CCRef.h.former");
        if port_again {
            assert_has(&site.read(REF), "tenure");
            site.quietly(UNDO);
        }
        assert_eq!(site.read(REF), "// new engine\n");
        assert_eq!(site.read("cocos/base/CCRef.h.former"), "// old engine\n");
    }
}

#[test]
fn containers_can_be_left_out_and_added_later() {
    let site = Site::usual();
    let own = site.read(VECTOR);
    site.quietly(&["--no-containers"]);
    assert_eq!(site.read(VECTOR), own);
    site.quietly(&[]);
    assert_has(&site.read(VECTOR), "tenure");
    site.quietly(&["--no-containers"]);
    assert_eq!(site.read(VECTOR), own);
}

#[test]
fn one_line_comes_and_goes_in_the_cmake_build() {
    let line = r#"include("${CMAKE_CURRENT_LIST_DIR}/tenure-link.cmake")"#;
    for (own, ported) in [
        ("a()\n", format!("a()\n{line}\n")),
        ("a()\r\n", format!("a()\r\n{line}\r\n")),
        ("a()\r", format!("a()\r\n{line}")),
        ("a()\r\nb()", format!("a()\r\nb()\r\n{line}")),
    ] {
        let site = Site::usual();
        site.write(LISTS, own);
        site.quietly(&[]);
        assert_eq!(site.read(LISTS), ported);
        site.quietly(UNDO);
        assert_eq!(site.read(LISTS), own);
    }

    let site = Site::usual();
    let own = site.read(LISTS);
    site.quietly(&[]);
    site.append(LISTS, "mine()\n");
    site.quietly(UNDO);
    assert_eq!(site.read(LISTS), own + "mine()\n");
}

#[test]
fn a_link_made_by_hand_is_left_alone() {
    let site = Site::usual();
    site.append(LISTS, "target_link_libraries(cocos2d tenure::static)\n");
    let own = site.read(LISTS);
    assert_has(&site.quietly(&[]), "already links tenure");
    assert_eq!(site.read(LISTS), own);
}

#[test]
fn read_only_files_stay_so() {
    let site = Site::usual();
    for file in [REF, LISTS] {
        let mut permissions = fs::metadata(site.tree.join(file)).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(site.tree.join(file), permissions).unwrap();
    }
    let stock = site.snapshot();
    site.quietly(&[]);
    assert_has(&site.read(REF), "tenure");
    assert!(site.snapshot()[&site.tree.join(REF)].1.readonly());
    site.quietly(UNDO);
    assert_eq!(site.snapshot(), stock);
}

#[test]
fn a_failure_half_way_changes_nothing() {
    let site = Site::usual();
    site.write("cocos/tenure", "a file where the headers' folder must go");
    assert_has(&site.refusal(&[]), "Nothing was changed");
}

#[cfg(unix)]
#[test]
fn a_tree_that_shares_its_files_is_spared() {
    let site = Site::usual();
    let shared = site.prefix.join("shared.h");
    fs::hard_link(site.tree.join(VECTOR), &shared).unwrap();
    site.quietly(&[]);
    assert_has(&fs::read_to_string(&shared).unwrap(), "class Vector");

    fs::remove_file(site.tree.join(VECTOR)).unwrap();
    std::os::unix::fs::symlink(&shared, site.tree.join(VECTOR)).unwrap();
    assert_has(&site.refusal(&[]), "is a link");
}

#[test]
fn names_what_a_studio_added() {
    let site = Site::usual();
    site.write(
        REF,
        r#"#ifndef STUDIO_GUARD
           #define STUDIO_GUARD
           #define STUDIO_SELECTOR(x) \
               notAName(x)
           NS_CC_BEGIN
           class Forward;
           class CC_DLL Ref : public Base<int, char> {
               int hidden();
           public:
               void retain(); // void inComment();
               /* void inBlock(); */
               CC_DEPRECATED(2.1) void release() { local("};", '}'); }
               std::map<int, std::function<void(int)>> tags(int parameter = 0) const;
               CC_SYNTHESIZE(int, _owner, Owner)
               static int created, destroyed;
               friend class Pool;
           private:
               struct Inner { int alsoHidden; };
           CC_CONSTRUCTOR_ACCESS:
               bool init();
           };
           typedef void (Ref::*SEL_Studio)(int);
           enum class Kind : int { ONE, TWO };
           NS_CC_END
           #endif"#,
    );
    assert_has(
        &site.warning(&[]),
        ": Kind, Ref::Owner, Ref::created, Ref::destroyed, Ref::init, Ref::tags, SEL_Studio, \
         STUDIO_SELECTOR. ",
    );

    let site = Site::usual();
    site.write(
        "cocos/base/CCRef.cpp",
        r#"static void helper() {}
           namespace { int unseen; }
           typedef struct entry { int field; } Entry;
           void Ref::retain() {}
           extern "C" { int studio_count(void) { return 0; } }"#,
    );
    assert_has(&site.warning(&[]), ": studio_count. ");
}

/// The port edits no list of sources, so a drop-in can have none but those that it replaces.
#[test]
fn the_real_drop_ins_add_no_source_file() {
    for layout in [&COCOS, &COCOS2, &AXMOL] {
        let folder = format!("{}/../wrappers/{}", env!("CARGO_MANIFEST_DIR"), layout.drop_in);
        let mut all = Snapshot::new();
        snapshot(folder.as_ref(), &mut all);
        all.retain(|path, _| path.extension().is_some_and(|extension| extension == "cpp"));
        let mut replaced =
            layout.stems.map(|stem| std::path::Path::new(&folder).join(stem).with_extension("cpp"));
        replaced.sort();
        assert_eq!(all.into_keys().collect::<Vec<_>>(), replaced);
    }
}
