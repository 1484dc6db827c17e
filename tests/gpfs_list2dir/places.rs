//! `--under`, `--under-from`, `--name`, `--exclude` and `--nouser`, which both tools that read lists have.

use crate::common::{Ran, Rng, model, sh};

const PATHS: [&str; 8] =
    ["/g/a/1", "/g/a/b/2", "/g/a-b/3", "//g/./a/4", "/g/a\\nb/5", "a/6", "./a/b/7", "/g/8"];

/// The last letters of the selected paths. The directory `/g/a` is listed too.
fn selected(options: &str) -> Ran {
    let files: String = PATHS.iter().map(|path| format!("1 1 0  1 -rw-r--r-- 1 -- {path}\n")).collect();
    let script = format!(
        r"gpfs-list2files --where type=f --where type=d {options} | sed 's/.*\(.\)/\1/' | tr -d '\n'"
    );
    sh(&script, files + "1 1 0  1 drwxr-xr-x 1 -- /g/a\n")
}

#[test]
fn subtrees_are_matched_by_whole_names_however_they_are_written() {
    for (dirs, expected) in [
        (&["/g/a"][..], "124"),
        (&["//g/./a/"], "124"),
        (&["/g/a/", "/g/a/b/", "/g/a-b/"], "1234"),
        (&[r"/g/a\x0ab/"], "5"),
        (&["/"], "123458a"),
        (&["."], "67"),
        (&["a/b"], "7"),
        // `dirtop --files` names files.
        (&["/g/8", "/g/a/b/2"], "28"),
    ] {
        let typed: String = dirs.iter().map(|dir| format!(" --under '{dir}'")).collect();
        selected(&typed).ok().prints(expected);
        selected(&format!(r"--under-from <(printf '%s\r\n' '' '# note' '{}')", dirs.join("' '")))
            .ok()
            .prints(expected);
    }
    selected("--under /g/8/ --under /g/a-b").exits(0).prints("3").says("no record is under /g/8/");
    selected("--under-from /dev/null").exits(0).prints("").says("no record matches");
}

#[test]
fn a_file_of_subtrees_that_could_select_too_much_is_refused() {
    for (text, cause) in [
        (r"/g/a/\n/g/", ":2: the last line lacks its newline"),
        (r"u1042:/g/\n", "no keys"),
        (r"/g/  \n", "blanks follow"),
        (r"1\t/g/\n", "only a path"),
    ] {
        selected(&format!("--under-from <(printf '{text}')")).exits(2).prints("").says(cause);
    }
    selected("--under-from /no/such").exits(2).prints("").says("/no/such");
    selected("--under ''").exits(2).prints("").says("needs a directory");
    selected(r"--under-from <(printf '/g/a-b/\n# incomplete: a test\n')").exits(1).prints("3").says("a test");
}

#[test]
fn patterns() {
    for (options, expected) in [
        ("--name '[1-3]' --name a", "123a"),
        ("--exclude a", "358"),
        ("--exclude 'a?b' --exclude '[12]'", "4678a"),
        ("--exclude '.*'", "12345678a"),
        ("--exclude a/b", "134568a"),
        ("--exclude /g/a/", "35678"),
        ("--exclude '/g/a/*'", "35678a"),
        ("--exclude ./a/b --under .", "6"),
    ] {
        selected(options).ok().prints(expected);
    }
    for (options, cause) in
        [("--name a/b", "no slash"), ("--exclude ''", "empty"), (r"--name 'a\'", "backslash")]
    {
        selected(options).exits(2).prints("").says(cause);
    }
}

#[test]
fn nouser_goes_by_the_host_or_by_the_name_in_the_list() {
    let script = |show| format!("gpfs-list2files --show '{show}' --nouser | cut -f5");
    sh(&script("{uid}"), "1 1 0  0 -- /a\n2 1 0  4000000 -- /b\n").ok().prints("/b\n");
    sh(&script("{uid} {user}"), "1 1 0  4000000 u1042 -- /a\n2 1 0  0 0 -- /b\n").ok().prints("/b\n");
    sh(&script("{size}"), "1 1 0  0 -- /a\n").exits(2).says("--nouser needs {uid} or {user}");
}

#[test]
fn the_sums_under_random_subtrees_are_those_of_a_naive_model() {
    for seed in 0..20 {
        let mut rng = Rng::new(seed);
        let files = model::files(&mut rng, 300);
        let tops: Vec<String> =
            (0..5).map(|_| model::spell(&rng.pick(&files).dir)).filter(|top| top != "/").collect();
        let mut expected = model::sums(&files);
        expected.retain(|path, _| tops.iter().any(|top| path.starts_with(top)));
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("tops"), tops.join("\n") + "\n").unwrap();
        let script = "gpfs-list2dir --escape backslash --under-from $TMP/tops | dirsum";
        crate::common::sh_with(folder.path(), script, model::list(&files))
            .ok()
            .prints(&model::text(&expected));
    }
}

/// A search through all the subtrees for each record would take 10^11 steps here.
#[test]
fn a_million_subtrees() {
    let script = "seq -f '1 1 0  1 -rw-r--r-- 1 -- /g/%.0f/sub/f' 1900001 2100000 |
        gpfs-list2dir --under-from <(seq -f '/g/%.0f/' 2 2 2000000) | dirsum -d 0";
    let ran = sh(script, "").exits(0).prints("50000→50000→50000→/\n");
    assert_eq!(ran.stderr.matches(": note: no record is under ").count(), ran.stderr.lines().count());
    assert_eq!(ran.says("under /g/10/; --under-from").says("949990 more").stderr.lines().count(), 11);
}

#[test]
fn the_scan_line_tells_one_file_of_subtrees_from_another() {
    let scan_line = |dirs: &str| {
        let script = format!(
            r"gpfs-list2dir -q --tag ext --now 2026-12-25 --under-from <(printf '%s\n' {dirs}) | grep scan"
        );
        sh(&script, "1 1 0  1 -rw-r--r-- 1 -- /a/f\n").ok().text().to_owned()
    };
    assert!(scan_line("/a/ /b/").contains("select=--under-from"));
    assert_eq!(scan_line("/a/ /b/"), scan_line("/b/ /a/"));
    assert_ne!(scan_line("/a/ /b/"), scan_line("/a/ /c/"));
}
