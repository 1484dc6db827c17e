//! `--exclude` and `--exclude-from`, which stand between a purge and the data that is to be kept.

use crate::common::{Ran, sh};

const PATHS: [&str; 7] =
    ["/g/keep/1", "/g/keep/sub/2", "/g/keeper/3", "/g/run[1]/4", "/g/a\\nb/5", "/g/x.ckpt6", "/g/no # 2/7"];

/// The last letters of the paths that are left. `/g/link` is a symlink.
fn left(options: &str) -> Ran {
    let files: String = PATHS.iter().map(|path| format!("1 1 0  1 -rw-r--r-- 1 -- {path}\n")).collect();
    let script = format!(r"gpfs-list2files --where type=f {options} | sed 's/.*\(.\)/\1/' | tr -d '\n'");
    sh(&script, files + "1 1 0  1 lrwxrwxrwx 1 -- /g/link\n")
}

fn left_by_file(text: &str) -> Ran {
    left(&format!("--exclude-from <(printf -- '{text}')"))
}

#[test]
fn exclude_leaves_just_what_under_does_not_keep_in_any_spelling() {
    for (spelling, under, others) in [
        ("/g//keep", "12", "34567"),
        ("//g/./keep//", "12", "34567"),
        (r"/g/\x6beep/", "12", "34567"),
        ("/g/run[1]/", "4", "123567"),
        (r"/g/a\x0ab", "5", "123467"),
        ("/g/x.ckpt6", "6", "123457"),
    ] {
        left(&format!("--under '{spelling}'")).ok().prints(under);
        left(&format!("--exclude '{spelling}'")).ok().prints(others);
        left(&format!("--exclude-from <(echo '{spelling}')")).ok().prints(others);
    }
    left("--exclude 'keep//sub/' --exclude '/g//*/./3'").ok().prints("14567");
}

#[test]
fn only_a_pattern_with_a_slash_is_expected_to_match() {
    left("--exclude '*.tmp' --exclude tmp").ok().prints("1234567");
    for pattern in ["/g/kept", "/g/*/9", "g/kept", "./g/keep"] {
        left(&format!("--exclude '{pattern}'")).exits(0).says(&format!("warning: --exclude \"{pattern}\""));
    }
}

#[test]
fn a_file_as_people_type_it() {
    for text in [
        r"/g/keep\n*.ckpt6\n",
        r"\357\273\277# agreed\r\n\r\n  /g/keep/ \t\r\n*.ckpt6",
        r"/g/keep\t# until March\n*.ckpt6 # models\n",
        r#""/g/keep"\n"*.ckpt6"\n/g/keep/sub\n/g/keep\n"#,
    ] {
        left_by_file(text).ok().prints("3457");
    }
    left_by_file(r"/g/no # 2\n").ok().prints("123456");
    left_by_file(r"# nothing yet\n").ok().prints("1234567");
    left_by_file(r"*.ckpt6 #models\n").exits(2).prints("").says("before a remark");
    left_by_file(r"\n/g/[[:no:]]\n").exits(2).prints("").says(":2: ");
    left("--exclude-from /no/such").exits(2).prints("").says("/no/such");
}

#[test]
fn a_stale_exemption_is_named_and_fails_the_run() {
    let ran = left_by_file(r"/g/keep\n/g/bigset\n/g/big*/\nold/set\n").exits(1).prints("34567");
    assert_eq!(ran.stderr.lines().count(), 3, "{ran:#?}");
    ran.says(r#":2: "/g/bigset""#).says(r#":3: "/g/big*/""#).says("old/set");
    left_by_file(r"old/set\n").exits(1).says("correct the line");
    left_by_file(r"old/set*\n").exits(0).says("warning");
    left_by_file(r"/g/link\n").exits(1).says("matches only a symlink");
    // A record counts as a match even if another option has left it out.
    left(r"--under /g/keeper --name 3 --exclude keep --exclude-from <(printf '/g/keep/sub/2\n/g/*/4')")
        .ok()
        .prints("3");
    sh("gpfs-list2dir --exclude-from <(echo /gone)", "1 1 0  1 -rw-r--r-- 1 -- /g/a\n")
        .prints_marked("1→1→1→/g/\n");
}

/// A search through all the paths for each record would take 10^10 steps here.
#[test]
fn many_exemptions() {
    let script = "seq -f '1 1 0  1 -rw-r--r-- 1 -- /g/%.0f/sub/f' 200000 |
        gpfs-list2dir --exclude-from <(seq -f '/g/%.0f/' 4 4 200000; seq -f '%.0f/sub' 1 4 200000) | dirsum -d 0";
    sh(script, "").ok().prints("100000→100000→100000→/\n");
}
