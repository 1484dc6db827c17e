use crate::common::{Rng, model, need, sh};
use bstr::ByteSlice;
use serde_json::Value;

/// The export as dirs. Names are raw bytes, so it is read as Latin-1, a character for each byte.
fn as_dirs(export: &[u8]) -> model::Dirs {
    fn visit(directory: &Value, above: &str, dirs: &mut model::Dirs) {
        let name: Vec<u8> = directory[0]["name"].as_str().unwrap().chars().map(|byte| byte as u8).collect();
        let path = format!("{above}{}/", model::spell(name.trim_end_with(|last| last == '/')));
        for entry in &directory.as_array().unwrap()[1..] {
            let Some(name) = entry["name"].as_str() else {
                visit(entry, &path, dirs);
                continue;
            };
            let files = name.strip_prefix('<').unwrap().strip_suffix(" files>").unwrap().parse().unwrap();
            let size = |name| entry[name].as_i64().unwrap_or(0);
            model::credit(dirs, &path, [size("dsize") / 1024, files, size("asize")]);
        }
    }
    let export: Value =
        serde_json::from_str(&export.iter().copied().map(char::from).collect::<String>()).unwrap();
    let mut dirs = model::Dirs::new();
    visit(&export[3], "", &mut dirs);
    dirs
}

#[test]
fn ncdu_exports_again_what_it_was_given() {
    let mut rng = Rng::new(1);
    let dirs = model::random_dirs(&mut rng, 3000);
    let export = sh("dir2ncdu", model::shuffled_text(&dirs, &mut rng)).ok().stdout;
    assert_eq!(as_dirs(&export), dirs);
    if need("ncdu").is_some() {
        assert_eq!(as_dirs(&sh("ncdu -0 -f- -o-", &export).exits(0).stdout), dirs);
    }
}

#[test]
fn several_roots_go_beneath_one() {
    let export = sh("dir2ncdu", "1\t1\t1\t/a/\n2\t1\t1\t./a/\n4\t1\t1\tu\\x2fv:/a/\n").ok().stdout;
    assert_eq!(
        model::text(&as_dirs(&export)),
        "1\t1\t1\t/(absolute)/a/\n2\t1\t1\t/(relative)/a/\n4\t1\t1\t/u\\x5cx2fv:/a/\n"
    );
}

#[test]
fn the_mark_is_a_file_in_the_root() {
    for lines in ["", "1\t1\t1\t/a/\n"] {
        let mut export = sh("dir2ncdu", format!("{lines}# incomplete: an I/O error\n")).exits(1).stdout;
        if need("ncdu").is_some() {
            export = sh("ncdu -0 -f- -o-", &export).exits(0).stdout;
        }
        let export: Value = serde_json::from_slice(&export).unwrap();
        assert_eq!(export[3][1]["name"], "<incomplete: an I\\x2fO error>");
    }
}

#[test]
fn sizes_that_ncdu_cannot_hold() {
    sh("dir2ncdu", "-1\t1\t1\t/a/\n").exits(2).prints("").says("--grown");
    let ran = sh("dir2ncdu", format!("{}\t1\t1\t/a/\n", i64::MAX / 1000)).exits(1);
    assert!(
        ran.text().contains("<incomplete: a sum was held")
            && ran.text().contains(&format!("\"dsize\":{}", i64::MAX))
    );
}

#[test]
fn named_files_are_files_and_other_tags_are_merged() {
    let input = "8\t1\t9\t/a/\tfile=job\\x207 user=1\n1\t1\t1\t/a/\tuser=1\n1\t1\t1\t/a/\tuser=2\n4\t1\t4\t/a/b/\tfile=x\\x2fy\n";
    let export: Value = serde_json::from_str(sh("dir2ncdu", input).ok().text()).unwrap();
    let expected = serde_json::json!([
        {"name": "a"},
        {"name": "<2 files>", "asize": 2, "dsize": 2048},
        {"name": "job 7", "asize": 9, "dsize": 8192},
        [{"name": "b"}, {"name": "x\\x2fy", "asize": 4, "dsize": 4096}],
    ]);
    assert_eq!(export[3][1], expected);
}

#[test]
fn a_part_says_so_in_its_root() {
    let script = "dirpack --split user -o $TMP/parts && dir2ncdu $TMP/parts/ann.dirs.zst";
    let ran = sh(script, "1\t1\t1\t/g/\tuser=ann\n").ok();
    let export: serde_json::Value = serde_json::from_slice(&ran.stdout).unwrap();
    assert_eq!(export[3][1]["name"], "<part: user=ann>");
}
