//! `--tag`: dirs of format 2, from a list.

use std::collections::BTreeMap;

use crate::common::{Rng, model, sh};

/// The lines of sums that `gpfs-list2dir` writes, added up here and not by `dirsum`.
fn summed(options: &str, list: impl AsRef<[u8]>) -> model::Dirs {
    let ran = sh(&format!("gpfs-list2dir -q --now 2026-12-25 {options}"), list).exits(0);
    let mut dirs = model::Dirs::new();
    for line in ran.text().lines().filter(|line| !line.starts_with('#')) {
        let cells: Vec<&str> = line.splitn(4, '\t').collect();
        model::credit(&mut dirs, cells[3], [0, 1, 2].map(|at| cells[at].parse().unwrap()));
    }
    dirs
}

fn record(inode: u32, show: &str, path: &str) -> String {
    format!("{inode} 1 0  {show} -- {path}\n")
}

fn own_show(size_mode_kb: &str, nlink: u32, times: &str) -> String {
    format!("{size_mode_kb} nlink={nlink} uid=4000000 gid=0 {times} misc=FMu pool=data fileset=a/b c")
}

const TIMES: &str = "atime=2024-03-31 23:59:59.900000 mtime=2020-01-01 00:00:00.000000";

#[test]
fn a_tagged_scan_is_framed_and_says_what_it_holds() {
    let list = record(1, &own_show("2147483648 -rw-r--r-- 8", 1, TIMES), "/g/job 7.OUT");
    let options = "--now '2026-12-25 02:00:00' --larger 1024M --by uid --under /g --name '*'";
    let select = r"--larger\x201G\x20--name\x20*\x20--under\x20\x2fg\x2f";
    let line =
        format!("# scan: btime=no by=uid files_over=1073741824 select={select} time=2026-12-25T02:00:00Z");
    sh(&format!("gpfs-list2dir --tag all --tag modified,size {options}"), &list).ok().prints(&format!(
        "# dirs 2 begin\n{line}\n{line} top=\\x2fg\\x2f\n\
         8→1→2147483648→4000000:/g/→ext=out file=job\\x207.OUT fileset=a\\x2fb\\x20c group=root modified=2020-01 \
         pool=data size=4-larger state=premigrated type=f used=2024-03 user=4000000\n\
         # dirs 2 end\n",
    ));
    sh("gpfs-list2dir --tag none", &list).ok().prints("8→1→2147483648→/g/\n");
}

#[test]
fn the_scans_time_is_the_logs_or_else_the_files() {
    let list = record(1, "1 -rw-r--r-- 8", "/g/a");
    let log = "[I] Loaded\nEvaluating policy rules with CURRENT_TIMESTAMP = 2026-01-15@01:02:03 UTC\n";
    sh("gpfs-list2dir --tag ext | sed -n 2p", log.to_owned() + &list)
        .prints("# scan: btime=no time=2026-01-15T01:02:03Z\n");
    sh("cat > $TMP/l; touch -d '2010-01-01 UTC' $TMP/l; gpfs-list2dir --tag ext $TMP/l | sed -n 2p", list)
        .exits(0)
        .prints("# scan: btime=no time=2010-01-01T00:00:00Z\n")
        .says("the list file's mtime");
}

#[test]
fn a_failed_scan_has_no_end_line_and_a_cut_one_has_the_mark() {
    let list = record(1, "1 -rw-r--r-- 8", "/g/a");
    sh("gpfs-list2dir --tag user", &list)
        .exits(2)
        .prints("# dirs 2 begin\n# incomplete: gpfs-list2dir failed\n")
        .says("--tag user needs {uid} or {user}");
    sh("gpfs-list2dir --tag type | tail -n 2", list.trim_end())
        .exits(1)
        .prints("# incomplete: the list was cut short\n# dirs 2 end\n");
}

#[test]
fn all_means_what_the_layout_can_give() {
    let script = |options| format!("gpfs-list2dir --tag all --now 2026-12-25 {options} | grep -v '^#'");
    sh(&script(""), record(1, "1 drwxr-xr-x 8", "/g/a.d"))
        .exits(0)
        .prints("8→1→1→/g/→ext= type=d\n")
        .says("cannot give these tags: fileset, group, pool, state, used, user\n");
    // Without a type, every entry counts as a regular file, but is not said to be one.
    sh(&script("--show '{size} {kb}' --files-over 1"), record(1, "1 8", "/g/a.d"))
        .exits(0)
        .prints("8→1→1→/g/→ext=d file=a.d\n");
    for (options, cause) in [("--tag age", "not \"age\""), ("--tag user --files-over 1G", "needs --tag file")]
    {
        sh(&format!("gpfs-list2dir {options}"), "").refuses(cause);
    }
}

#[test]
fn a_file_is_named_by_the_larger_of_its_two_sizes() {
    let shows = ["1023 -rw-r--r-- 0", "1024 -rw-r--r-- 0", "0 -rw-r--r-- 1", "4096 drwxr-xr-x 4"];
    let list: String = (0..).zip(shows).map(|(at, show)| record(at, show, &format!("/g/n{at}"))).collect();
    let expected = [("/g/", [4, 2, 5119]), ("/g/\tfile=n1", [0, 1, 1024]), ("/g/\tfile=n2", [1, 1, 0])];
    assert_eq!(
        summed("--tag file --files-over 1K", list),
        expected.map(|(line, sums)| (line.into(), sums)).into()
    );
}

#[test]
fn the_policy_for_tags_shows_the_creation_time_which_counts_as_a_use() {
    sh("gpfs-list2dir --print-policy --tag all | grep -c btime=", "").ok().prints("1\n");
    sh("gpfs-list2dir --print-policy --tag none | cmp - scripts/dirflame.policy", "").ok();
    let show = own_show("1 -rw-r--r-- 8", 1, &format!("{TIMES} btime=2026-12-01 00:00:00.000000"));
    // The first record goes by the template, and the second, whose fileset has no space, by the fast path.
    let list = record(1, &show, "/g/a") + &record(2, &show.replace("a/b c", "root"), "/g/b");
    let expected = [("/g/\tmodified=2020-01 used=2026-12".into(), [16, 2, 2])];
    assert_eq!(summed("--tag used,modified", &list), expected.into());
    assert_eq!(summed("--older 1y", &list), [].into());
    assert_eq!(summed("", &list), [("/g/".into(), [16, 2, 2])].into());
}

#[test]
fn a_month_that_is_unknown_is_empty() {
    let list = record(1, "1 8 - 0", "/g/a") + &record(2, "1 8 2026-12-01 0", "/g/b");
    let expected =
        ["used= user=root", "used=2026-12 user=root"].map(|tags| (format!("/g/\t{tags}"), [8, 1, 1]));
    assert_eq!(summed("--show '{size} {kb} {btime} {uid}' --tag used,user", list), expected.into());
}

#[test]
fn more_owners_than_a_thread_remembers() {
    let list: String = (0..40_000).map(|at| record(at, &format!("1 8 u{}", at % 20_000), "/g/a")).collect();
    let expected = (0..20_000).map(|at| (format!("/g/\tsize=0-under-4K user=u{at}"), [16, 2, 2]));
    assert!(summed("--show '{size} {kb} {user}' --tag size,user -j 1", list) == expected.collect());
}

#[test]
fn a_hard_linked_file_takes_the_tags_of_its_name_that_sorts_first() {
    let show = own_show("5 -rw-r--r-- 8", 4, TIMES);
    let mut records = ["/g/b/a.a", "/g/a/z.c", "/g/a/y.z", "/g/a/y2.b"].map(|path| record(9, &show, path));
    for seed in 0..8 {
        Rng::new(seed).shuffle(&mut records);
        assert_eq!(summed("--tag ext", records.concat()), [("/g/a/\text=z".into(), [8, 1, 5])].into());
        assert_eq!(summed("--by ext", records.concat()), [("z:/g/a/".into(), [8, 1, 5])].into());
    }
}

#[test]
fn a_line_never_grows_too_long_for_the_next_tool() {
    let list = record(1, "1 -rw-r--r-- 8", "/g/a")
        + &record(2, "1 -rw-r--r-- 8", &format!("/{}", "\t".repeat(300_000)));
    sh("gpfs-list2dir --tag file --files-over 0 | grep -v '^#'", list)
        .exits(1)
        .prints("8→1→1→/g/→file=a\n")
        .says("too long for a line");
}

/// Few directories with many sets of tags, and many with few, so that both limits of the merging are met.
#[test]
fn random_lists_give_the_sums_of_a_naive_model() {
    for seed in 0..12 {
        let mut rng = Rng::new(seed);
        let mut files = model::files(&mut rng, 2000);
        let (mut list, mut expected) = (Vec::new(), BTreeMap::new());
        let pools: Vec<Vec<u8>> = (0..3).map(|_| model::name(&mut rng)).collect();
        for (inode, file) in files.iter_mut().enumerate() {
            let (suffix, ext) = *rng.pick(&[("_", ""), ("_.C", "c"), ("_.tar.GZ", "tar.gz"), ("_.1", "")]);
            file.name.extend(suffix.bytes());
            if seed % 2 == 0 {
                file.dir = format!("/d{}/", inode / 700).into();
            }
            let (pool, uid) = (rng.pick(&pools), 4_000_000 + rng.below(3));
            let [read, written] = [(); 2].map(|()| format!("202{}-{:02}", rng.below(2), 1 + rng.below(12)));
            let encoded = |raw: &[u8]| raw.iter().map(|byte| format!("%{byte:02X}")).collect::<String>();
            let show = format!("{}/{}/{uid}/{read}-01/{written}-28 23:59:59.5/", file.size, file.kb);
            let (show, path) = ([show.as_bytes(), pool, b"/"].concat(), [&file.dir[..], &file.name].concat());
            list.extend(record(inode as u32, &encoded(&show), &encoded(&path)).bytes());
            let value = |raw: &[u8]| model::spell(raw).replace(' ', "\\x20");
            let named =
                if file.size >= 1 << 30 { format!(" file={}", value(&file.name)) } else { String::new() };
            let tags = format!("ext={ext}{named} pool={} used={} user={uid}", value(pool), read.max(written));
            model::credit(
                &mut expected,
                &format!("{}\t{tags}", model::spell(&file.dir)),
                [file.kb, 1, file.size],
            );
        }
        let options = "--tag all --show '{size}/{kb}/{uid}/{atime}/{mtime}/{pool}/'";
        assert!(summed(options, list) == expected, "seed {seed}");
    }
}

#[test]
fn each_list_has_its_own_top_and_a_top_inside_another_merges_with_it() {
    let script = r"list() { printf '1 1 0  1 %srw-r--r-- 1 -- %s\n' $*; }
        gpfs-list2dir --tag type --now 2026-12-25 --where type=f <(list d /g/a/. - /g/a/x/1) <(list - /g/a/y/2) \
            <(list - //g/bc/3 - /g/bc/d/4) <(list - e/f/5 - ./e/6) | dirsum | grep -o 'top=.*' | sed 's,\\x2f,/,g'";
    sh(script, "").ok().prints("top=./e/\ntop=/g/a/\ntop=/g/bc/\n");
}
