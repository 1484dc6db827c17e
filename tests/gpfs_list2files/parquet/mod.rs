//! Lists as Parquet.

mod before;
mod damage;
pub mod peers;
mod same_answers;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use crate::common::{Ran, Rng, bin_dir, model, run, sh};
use bstr::ByteSlice;

const NOW: i64 = 1_798_675_200;
const DAY: i64 = 86_400;
const WRITE_SAMPLE: &str =
    "cd $TMP; list=$ROOT/tests/data/sample.list; gpfs-list2files --format parquet --now 2026-12-25 $list > p";

#[derive(Clone)]
struct Listed {
    path: Vec<u8>,
    mode: &'static str,
    inode: usize,
    generation: usize,
    size: u64,
    uid: u64,
    times: [i64; 3],
    misc: &'static str,
}

fn random_entry(rng: &mut Rng, path: Vec<u8>, inode: usize) -> Listed {
    let ages = [0, 30 * DAY - 1, 30 * DAY, 30 * DAY + 1, 400 * DAY, 9000 * DAY];
    Listed {
        path,
        mode: rng.pick::<&str>(&[
            "-rw-r--r--",
            "-rw-r--r--",
            "-rw-------",
            "-rwsr-xr-x",
            "-rw-rw-rw-",
            "lrwxrwxrwx",
        ]),
        inode,
        generation: rng.below(1 << 31),
        size: *rng.pick(&[0, 1023, 1024, 1025, 1 << 20, 1 << 40]),
        uid: *rng.pick(&[0, 4_000_001, 4_000_001, 4_000_002, 4_000_003]),
        times: [(); 3].map(|()| if rng.below(200) == 0 { NOW + 2 * DAY } else { NOW - rng.pick(&ages) }),
        misc: rng.pick::<&str>(&["FAu", "FAu", "FAu", "FMVu", "FMu", "FP"]),
    }
}

/// A tree below `/g`, with awkward names, in which no path is there twice.
fn random_tree(rng: &mut Rng, count: usize) -> Vec<Listed> {
    const NAMES: [&str; 8] = [
        "thesis.tex",
        "THESIS_final.TEX",
        "a.nc",
        "core.7",
        "Pr\u{fc}fung",
        "PRU\u{308}FUNG.nc",
        "\u{212a}elvin",
        "a",
    ];
    let (mut dirs, mut all) = (vec![b"/g".to_vec()], Vec::<Listed>::new());
    while all.len() < count {
        let name = if rng.below(3) == 0 { rng.pick(&NAMES).as_bytes().to_vec() } else { model::name(rng) };
        let path = [&rng.pick(&dirs)[..], b"/", &name].concat();
        if all.iter().all(|other| other.path != path) {
            let mut entry = random_entry(rng, path, 100 + all.len());
            if rng.below(8) == 0 {
                entry.mode = rng.pick::<&str>(&["drwxr-xr-x", "drwxrwxrwt"]);
                dirs.push(entry.path.clone());
            }
            all.push(entry);
        }
    }
    all
}

/// The entries as a list in the layout of our policy.
fn list_of(entries: &[Listed]) -> Vec<u8> {
    let record =
        |Listed { path, mode, inode, generation, size, uid, times: [atime, mtime, btime], misc }: &Listed| {
            let (kb, gid, fileset) = (size.div_ceil(1024), uid / 2, path.len() / 40);
            let start = format!(
                "{inode} {generation} 0  {size} {mode} {kb} nlink=1 uid={uid} gid={gid} atime={atime} mtime={mtime} \
             btime={btime} misc={misc} pool=data fileset=set {fileset} -- "
            );
            [start.as_bytes(), &path.replace("\\", r"\\").replace("\n", r"\n"), b"\n"].concat()
        };
    entries.iter().flat_map(record).collect()
}

/// A path as options take it, and as a table shows it.
fn spelled(raw: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    dirflame::text::escape::push_escaped(&mut text, raw, b"\\");
    text
}

fn list2files(folder: &Path, words: &[impl AsRef<[u8]>], stdin: &[u8]) -> Ran {
    let mut command = Command::new(bin_dir().join("gpfs-list2files"));
    command.current_dir(folder).arg(format!("--now=@{NOW}"));
    command.args(words.iter().map(|word| OsStr::from_bytes(word.as_ref())));
    run(command, stdin)
}

/// Writes the entries with small row groups, and sometimes with so little memory that the sort spills.
fn write_parquet(rng: &mut Rng, folder: &Path, name: &str, entries: &[Listed]) {
    let (rows, memory) = (rng.pick(&["1", "7", "50", "400"]), rng.pick(&["1K", "1G"]));
    let options = ["--format=parquet", "--escape=backslash", "--group-rows", rows, "-S", memory];
    std::fs::write(folder.join(name), list2files(folder, &options, &list_of(entries)).ok().stdout).unwrap();
}

fn sorted_lines(ran: &Ran) -> Vec<&bstr::BStr> {
    let mut lines =
        Vec::from_iter(ran.stdout.split_str("\n").filter(|line| !line.is_empty()).map(|it| it.as_bstr()));
    lines.sort();
    lines
}

#[test]
fn the_file_does_not_depend_on_order_memory_or_threads() {
    let script = format!(
        "{WRITE_SAMPLE}; write() {{ gpfs-list2files --format parquet --now 2026-12-25 --group-rows 64 \"$@\"; }}
         write -j 1 $list > one; tac $list | write -j 5 -S 4K | cmp - one; tac $list | write -j 3 | cmp - one
         gpfs-list2files --all --columns dir,name one | LC_ALL=C sort -c -t $'\\t' -k1,1 -k2,2"
    );
    sh(&script, "").ok();
    sh(&format!("{WRITE_SAMPLE}; gpfs-list2files --format parquet -S 4K -T nowhere p"), "")
        .exits(2)
        .prints("")
        .says("temporary file in nowhere");
}

#[test]
fn the_records_give_the_scan_that_the_text_gives() {
    let script = format!(
        "{WRITE_SAMPLE}; scan() {{ gpfs-list2dir -q --tag all \"$@\" | dirsum; }}
         cmp <(gpfs-list2files --all --records < p | scan) <(scan --now 2026-12-25 $list)
         mkdir -p t/a/shut; echo x > t/a/f; ln t/a/f t/link; dirwalk -q --exclude shut t > walk
         gpfs-list2files --format parquet walk > w; gpfs-list2files --all --records w | scan > from-parquet
         scan walk | cmp - from-parquet; grep -c left_out from-parquet"
    );
    sh(&script, "").ok().prints("1\n");
}

#[test]
fn a_file_of_the_first_version_still_opens() {
    let all = "--all --columns path,type,perm,bytes,kb,uid,gid,nlink,inode,generation,atime,mtime,state,pool,fileset";
    let script = format!(
        "cmp <(gpfs-list2files {all} tests/data/list-1.parquet | sort) <(gpfs-list2files {all} tests/data/sample.list | sort)
         gpfs-list2files --name rsl.error.log --columns scanned,user tests/data/list-1.parquet"
    );
    sh(&script, "").ok().prints("2026-12-25T00:00:00Z→20001\n");
}

#[test]
fn a_part_holds_nothing_of_anyone_else() {
    let list = "1 1 0  1 4000001 -- /g/ann/a\n2 1 0  2 4000002 -- /g/secret/b\n3 1 0  3 4000001 -- /g/ann/c\n\
                # incomplete: cannot read /g/secret\n";
    let script = r"cd $TMP
        gpfs-list2files -q --show '{size} {uid}' --format parquet --under /g/secret --under /g/ann --split uid -o d
        echo $?; stat -c '%a %n' d/*; grep -al 'secret\|4000002' d/*
        gpfs-list2files --all --records d/4000001.parquet > records; grep -c 'secret\|4000002' records
        grep -o 'part=uid.*4000001\|/g/ann/.$' records | sed 's/.x3d/=/' | sort -u";
    sh(script, list).says("marked incomplete: reason withheld").prints(
        "1\n600 d/4000001.parquet\n600 d/4000002.parquet\nd/4000002.parquet\n0\n/g/ann/a\n/g/ann/c\npart=uid=4000001\n",
    );
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cure() {
    for (command, cause) in [
        ("gpfs-list2dir p", "gpfs-list2files --all --records"),
        ("dirtop p", "gpfs-list2files --all --records"),
        ("cat p | gpfs-list2files", "not from a pipe"),
        ("gpfs-list2files p $list", "must be a Parquet file too"),
        ("gpfs-list2files --before $list p", "must be a Parquet file too"),
        ("gpfs-list2files --change gone p", "need --before"),
        ("gpfs-list2files --columns device p", "--columns device needs the column device, which p lacks"),
        ("gpfs-list2files --columns size p", "some of dir,name,"),
        ("gpfs-list2files --format parquet $list <(echo '1 1 0  1 -rw-r--r-- 1 -- /a')", "other columns"),
        ("gpfs-list2files --split pool -o d --chown p", "--chown goes with"),
    ] {
        sh(&format!("{WRITE_SAMPLE}; {command} > /dev/null"), "").exits(2).says(cause);
    }
}

#[test]
fn an_empty_selection_is_a_valid_file_that_says_what_it_is() {
    let script = format!(
        "{WRITE_SAMPLE}; gpfs-list2files -q --format parquet --name none p > empty
         gpfs-list2files empty; gpfs-list2files --all --records empty | grep -m1 -o 'select=--name.x20none'"
    );
    sh(&script, "").ok().prints("select=--name\\x20none\n");
}

#[test]
fn csv_and_json_keep_a_name_as_text() {
    let list = "7 1 0  5 -rwsr-xr-x 8 -- /g/a,\"b\"\\n\n";
    sh("gpfs-list2files --format csv --columns path,perm,bytes", list)
        .ok()
        .prints("path,perm,bytes\n\"/g/a,\"\"b\"\"\\x0a\",4755,5\n");
    let json: serde_json::Value =
        serde_json::from_slice(&sh("gpfs-list2files --format json", list).ok().stdout).unwrap();
    assert_eq!(
        json,
        serde_json::json!({"kb": 8, "bytes": 5, "used": null, "user": null, "path": "/g/a,\"b\"\\x0a"})
    );
}

#[test]
fn hard_links_without_inodes_do_not_pass_for_one_file() {
    let script =
        "cd $TMP; gpfs-list2files -q --record '{type} {nlink} {size} {kb} {path}' --format parquet > p
        gpfs-list2files --all --records p | gpfs-list2dir | dirsum | grep -v '^#'";
    sh(script, "f 2 1 4 /g/a\nf 2 2 4 /g/b\n").exits(0).prints("8→2→3→/g/\n").says("once for each name");
}
