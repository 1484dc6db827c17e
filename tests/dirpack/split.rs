//! `--split` and `--chown`.

use std::fs;
use std::os::unix::fs::MetadataExt;

use bstr::ByteSlice;

use super::random_scans;
use crate::common::{Rng, need, sh, sh_with};

#[test]
fn a_part_has_the_sums_and_the_cold_rows_that_where_gives_on_the_whole() {
    let mut rows = 0;
    for seed in 0..12 {
        let (rng, folder) = (&mut Rng::new(seed), tempfile::tempdir().unwrap());
        let lines = *rng.pick(&[12, 60, 500]);
        let run = |script: &str, input: &[u8]| sh_with(folder.path(), &format!("cd $TMP; {script}"), input);
        run(
            "tee whole | dirpack --split user --frame-size 700 -o parts",
            &random_scans::whole(rng, lines).text,
        )
        .ok();
        for user in ["ann", "bob", "7"]
            .into_iter()
            .filter(|user| folder.path().join(format!("parts/{user}.dirs.zst")).exists())
        {
            for question in [
                "dirsum --tag none -d 0",
                // Of a guard, a part cannot tell when what it stands for was last used.
                r"top() { dirtop -q --format csv $@ | sed '/^(other)/s/[^,]*$//'; }; top --cold 1y -n all",
                r"top() { dirtop -q --format csv $@ | sed '/^(other)/s/[^,]*$//'; }; top --cold 3y",
            ] {
                let part = run(&format!("{question} parts/{user}.dirs.zst"), b"").exits(0);
                let whole = run(&format!("{question} --where user={user} whole"), b"").exits(0);
                assert_eq!(
                    (&part.stdout, &part.stderr),
                    (&whole.stdout, &whole.stderr),
                    "seed {seed}: {question}, {user}"
                );
                rows += whole.stdout.lines().count();
            }
        }
    }
    assert!(rows > 100, "{rows}");
}

const SCAN: &str = "# dirs 2 begin
# scan: btime=yes time=2026-12-20T00:00:00Z top=\\x2fg\\x2fp\\x2fshared\\x2f
# scan: btime=yes time=2026-12-20T00:00:00Z top=\\x2fg\\x2fSECRET\\x2f
# a remark on SECRET
9\t1\t9\t/g/SECRET/\text=SECRET type=f used=2026-12 user=SECRET
0\t1\t1\t/g/p/\text= type=d used=2026-12 user=SECRET
8\t1\t8\t/g/p/shared/\text=nc type=f used=2019-01 user=40001
9\t1\t9\t/g/p/shared/\text=SECRET file=SECRET type=f used=2019-02 user=SECRET
9\t1\t9\t/g/p/shared/SECRET/\text=SECRET type=f used=2019-03 user=SECRET
# dirs 2 end
";

/// The content of every zstd frame in a file, those of the index too.
fn all_content(file: &[u8]) -> Vec<u8> {
    let unpack = |start| {
        zstd::Decoder::new(&file[start..])
            .map(|decoder| std::io::Read::bytes(std::io::BufReader::new(decoder.single_frame())))
    };
    file.find_iter(b"\x28\xb5\x2f\xfd").flat_map(|start| unpack(start).unwrap().map(Result::unwrap)).collect()
}

#[test]
fn a_part_names_nobody_else_in_its_text_or_its_index() {
    let selected =
        SCAN.replace("btime=yes", "btime=yes select=SECRET") + "# incomplete: SECRET is unreadable\n";
    for (scan, status) in [(SCAN, 0), (&selected, 1)] {
        let ran = sh("dirpack --split user --frame-size 1 -o $TMP/o; status=$?; cat $TMP/o/40001.dirs.zst; exit $status", scan).exits(status);
        let content = all_content(&ran.stdout);
        assert!(
            content.contains_str("\x07shared/") && !content.contains_str("SECRET"),
            "{}",
            content.as_bstr()
        );
        assert_eq!(
            content.contains_str("select=withheld") && content.contains_str("# incomplete"),
            status == 1
        );
    }
    sh("dirpack --split user -o $TMP/o; dirtop -q --cold 1y $TMP/o/40001.dirs.zst | grep '^# /'", SCAN)
        .ok()
        .prints("# /g/p/shared/ also holds others' data.\n");
    sh("dirpack --split user -o $TMP/o; dirsum --by user -d 0 $TMP/o/40001.dirs.zst | grep -v '^#'", SCAN)
        .ok()
        .prints("8→1→8→40001:/\n");
}

#[test]
fn a_part_does_not_offer_a_directory_that_holds_someone_elses_snapshot() {
    let reclaim =
        "dirpack --split user -o $TMP/o; dirtop -q --reclaim 1y --format paths $TMP/o/40001.dirs.zst";
    sh(reclaim, SCAN).exits(0).prints("/g/p/shared/\n");
    sh(reclaim, SCAN.replace("shared/SECRET/", "shared/SECRET/.snapshots/")).ok().prints("");
}

#[test]
fn a_split_that_fails_leaves_nothing() {
    for (options, input, cause) in [
        ("--split pool", SCAN, "needs the tag pool"),
        ("--split user", "1\t1\t1\t/b/\tuser=a\n1\t1\t1\t/a/\tuser=a\n", "dirsum"),
        ("--split ext --chown", SCAN, "--chown goes with"),
    ] {
        sh(&format!("dirpack {options} -o $TMP/o; status=$?; ls -A $TMP; exit $status"), input)
            .exits(2)
            .says(cause)
            .prints("");
    }
}

#[test]
fn chown_lets_each_owner_read_their_own_part_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let split = |tag: &str| {
        let script = format!(
            "chmod 755 $TMP; sed '5s/user=SECRET/user=daemon/; s/ user=/ {tag}=/' | dirpack --split {tag} --chown -o $TMP/{tag}"
        );
        sh_with(folder.path(), &script, SCAN)
    };
    if !rustix::process::geteuid().is_root() {
        split("user").exits(2).says("cannot hand over");
        return assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
    let about = |name: &str| {
        fs::metadata(folder.path().join(name))
            .map(|about| (about.uid(), about.gid(), about.mode() & 0o7777))
            .unwrap()
    };
    split("user").exits(0).says("stay yours: 1, such as \"SECRET\"");
    split("group").exits(0);
    let daemon = sh("id -u daemon", "").ok().text().trim().parse().unwrap();
    assert_eq!(about("user"), (0, 0, 0o711));
    assert_eq!(
        ["40001", "daemon", "SECRET"].map(|name| about(&format!("user/{name}.dirs.zst"))),
        [(40001, 0, 0o400), (daemon, 0, 0o400), (0, 0, 0o400)]
    );
    assert_eq!(
        ["40001", "SECRET"].map(|name| about(&format!("group/{name}.dirs.zst"))),
        [(0, 40001, 0o440), (0, 0, 0o400)]
    );
    let Some(_) = need("setpriv") else { return };
    let as_owner = |command: &str| {
        sh_with(
            folder.path(),
            &format!("cd $TMP/user; setpriv --reuid 40001 --regid 7 --clear-groups {command}"),
            "",
        )
    };
    as_owner("zstd -t -q 40001.dirs.zst").ok();
    as_owner("cat daemon.dirs.zst").exits(1);
    as_owner("ls").exits(2);
}

#[test]
fn a_part_says_what_it_is_a_part_of() {
    let words = "grep -o 'part=[^ ]*' | sort -u";
    let split = "cd $TMP; dirpack --split user -o a; dirpack --split ext -o b a/40001.dirs.zst";
    sh(&format!("{split}; dirsum a/40001.dirs.zst b/nc.dirs.zst | {words}"), SCAN)
        .ok()
        .prints("part=user=40001\npart=user=40001\\x20ext=nc\n");
    let hidden = sh(&format!("{split}; diranon a/40001.dirs.zst | {words}"), SCAN).ok();
    assert!(
        hidden.text().starts_with("part=user=withheld-") && !hidden.text().contains("40001"),
        "{hidden:?}"
    );
}

#[test]
fn others_data_is_told_once_and_not_at_every_level_above() {
    let deep = format!("/g/{}", "d/".repeat(4000));
    let lines = ["ann", "bob"].map(|user| format!("1\t1\t1\t{deep}\ttype=f used=2020-01 user={user}\n"));
    let scan = format!("1\t1\t1\t/g/\ttype=f used=2020-01 user=ann\n{}", lines.concat());
    sh("dirpack --split user -o $TMP/o; zstd -dc $TMP/o/ann.dirs.zst | grep -c left_out", scan)
        .ok()
        .prints("2\n");
}

#[test]
fn parts_are_private_in_any_folder_and_earlier_ones_are_named() {
    sh("cd $TMP; umask 022; mkdir o; touch o/gone.dirs.zst o/notes; dirpack --split user -o o; stat -c %a o o/[4S]*", SCAN)
        .exits(0)
        .says("from an earlier run: \"gone.dirs.zst\"; remove")
        .prints("755\n600\n600\n");
}

#[test]
fn chown_opens_up_no_folder_that_holds_anything_else() {
    let own = SCAN
        .replace("user=SECRET", "user=40001")
        .replace("40001", &rustix::process::geteuid().as_raw().to_string());
    let split = |before: &str| {
        let after =
            "dirpack --split user --chown -o o; status=$?; stat -c %a o; ls -A o | wc -l; exit $status";
        sh(&format!("cd $TMP; umask 022; mkdir -m 700 o; {before}; {after}"), &own)
    };
    for other in ["touch o/notes", "mkdir o/sub.dirs.zst", "touch o/whole.dirs.zst"] {
        split(other).exits(2).says("use a new folder").prints("700\n1\n");
    }
    split("touch o/$(id -u).dirs.zst").ok().prints("711\n1\n");
    split("touch o/notes; chmod 711 o").ok().prints("711\n2\n");
}
