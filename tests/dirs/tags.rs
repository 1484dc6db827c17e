//! Seeded scans with any bytes in names and values: a question to the saved scan has the answer that the
//! list gives, and that the plainest possible model gives.

use std::collections::BTreeMap;

use crate::common::{Rng, model, sh, sh_with};

/// A line's path and tags, spelled as in dirs.
type Line = (String, BTreeMap<&'static str, String>);
type Scan = BTreeMap<String, model::Sums>;

const LAYOUT: &str = "{size}|{mode}|{kb}|{uid}|{mtime}|{atime}|{pool}|{fileset}";
/// On the first of a month, the months that are a year old are exactly the files that are.
const NOW: &str = "2026-12-01";

struct File {
    place: model::File,
    uid: usize,
    month: String,
    pool: Vec<u8>,
}

fn files(rng: &mut Rng, count: usize) -> Vec<File> {
    let odd_pool = |rng: &mut Rng| {
        [b"p", &model::name(rng)[..], b"/ =p"].concat().into_iter().filter(|&byte| byte != b'|')
    };
    let pools: Vec<Vec<u8>> = (0..3).map(|_| odd_pool(rng).collect()).chain([b"data".to_vec()]).collect();
    let describe = |place| File {
        place,
        uid: 70_001 + rng.below(4),
        month: format!("{}-{:02}", 2024 + rng.below(3), 1 + rng.below(11)),
        pool: rng.pick(&pools).clone(),
    };
    model::files(&mut Rng::new(count as u64), count).into_iter().map(describe).collect()
}

/// A list in which every byte of SHOW and path is percent-encoded.
fn list(files: &[File]) -> String {
    let encoded =
        |bytes: &[&[u8]]| bytes.concat().iter().map(|byte| format!("%{byte:02X}")).collect::<String>();
    let record = |(inode, File { place, uid, month, pool }): (usize, &File)| {
        let start = format!("{}|-rw-r--r--|{}|{uid}|2001-01-01|{month}-15|", place.size, place.kb);
        let (show, path) =
            (encoded(&[start.as_bytes(), pool, b"|root"]), encoded(&[&place.dir, &place.name]));
        format!("{inode} 1 0  {show} -- {path}\n")
    };
    files.iter().enumerate().map(record).collect()
}

fn value(raw: &[u8]) -> String {
    model::spell(raw).replace(' ', r"\x20").replace('/', r"\x2f")
}

fn line_of(file: &File) -> Line {
    let mut tags = BTreeMap::from([
        ("pool", value(&file.pool)),
        ("uid", file.uid.to_string()),
        ("used", file.month.clone()),
    ]);
    if file.place.size.max(file.place.kb * 1024) >= 1 << 30 {
        tags.insert("file", value(&file.place.name));
    }
    (model::spell(&file.place.dir), tags)
}

/// The sums of the files, each under the line that `change` makes of its own, or left out.
fn expected(files: &[File], change: impl Fn(&File, Line) -> Option<Line>) -> String {
    let mut scan = Scan::new();
    for file in files {
        let Some((path, tags)) = change(file, line_of(file)) else { continue };
        let words = Vec::from_iter(tags.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        let key = if words.is_empty() { path } else { format!("{path}\t{words}") };
        model::credit(&mut scan, &key, [file.place.kb, 1, file.place.size]);
    }
    model::text(&scan)
}

/// The line as it is after it has moved up to `ancestor`.
fn moved((path, mut tags): Line, ancestor: &str) -> Option<Line> {
    tags.retain(|name, _| *name != "file" || ancestor == path);
    Some((ancestor.into(), tags))
}

fn sums_of(text: &str) -> String {
    text.split_inclusive('\n').filter(|line| !line.starts_with('#')).collect()
}

/// Saves the list and its tagged scan, and gives a way to run commands beside them.
fn saved(files: &[File]) -> impl Fn(&str) -> String + use<> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("list"), list(files)).unwrap();
    let run = move |script: &str| {
        let prelude =
            format!("cd $TMP; from_list() {{ gpfs-list2dir -q --show '{LAYOUT}' --now {NOW} \"$@\" list; }}");
        sums_of(sh_with(folder.path(), &format!("{prelude}\n{script}"), "").ok().text())
    };
    run("from_list --tag file,pool,uid,used | dirsum > scan");
    run
}

#[test]
fn a_saved_scan_answers_as_the_list_and_the_model_do() {
    for seed in 0..4 {
        let files = files(&mut Rng::new(seed), 300 + 700 * seed as usize);
        let run = saved(&files);
        assert_eq!(run("cat scan"), expected(&files, |_, line| Some(line)), "seed {seed}");
        let key = |raw: &[u8]| model::spell(raw).replace('/', r"\x2f").replace(':', r"\x3a");
        type Question<'a> = (&'a str, &'a dyn Fn(&File) -> Option<String>);
        let questions: [Question; 5] = [
            ("", &|_| Some(String::new())),
            ("--by pool,uid", &|file| Some(format!("{}:{}:", key(&file.pool), file.uid))),
            ("--by used --where pool!=data", &|file| {
                (file.pool != b"data").then(|| format!("{}:", file.month))
            }),
            ("--where uid=70001 --where uid=70003 --older 1y", &|file| {
                (file.uid % 2 == 1 && file.month.as_str() < "2025-12").then(String::new)
            }),
            ("--newer 1y --where pool=data", &|file| {
                (file.pool == b"data" && file.month.as_str() >= "2025-12").then(String::new)
            }),
        ];
        for (options, keys_of) in questions {
            let answer = expected(&files, |file, (path, _)| Some((keys_of(file)? + &path, BTreeMap::new())));
            assert!(!answer.is_empty());
            assert_eq!(
                run(&format!("dirsum -q {options} --tag none scan")),
                answer,
                "seed {seed}: {options}"
            );
            assert_eq!(run(&format!("from_list {options} | dirsum")), answer, "seed {seed}: {options}");
        }
    }
}

#[test]
fn order_spilling_threads_and_pruning_keep_each_tags_total() {
    for (seed, count) in [(1, 50), (2, 2000), (3, 14_000)] {
        let files = files(&mut Rng::new(seed), count);
        let run = saved(&files);
        let mut plain = Scan::new();
        files.iter().for_each(|file| model::credit(&mut plain, &line_of(file).0, [file.place.kb, 0, 0]));
        let totals = model::subtree_totals(&plain);
        let pruned = expected(&files, |_, line| {
            let large = model::ancestors(&line.0).rfind(|&ancestor| totals[ancestor][0] >= 20 << 20);
            moved(line.clone(), large.unwrap_or("/"))
        });
        let shallow =
            expected(&files, |_, line| moved(line.clone(), model::ancestors(&line.0).take(3).last()?));
        let by_owner = expected(&files, |_, (path, tags)| {
            Some((path, tags.into_iter().filter(|tag| tag.0 == "uid").collect()))
        });
        run("shuf --random-source list scan > shuffled");
        for (options, answer) in
            [("", run("cat scan")), ("--min 20G", pruned), ("--depth 2", shallow), ("--tag uid", by_owner)]
        {
            for way in ["scan", "-j 1 shuffled", "-j 3 shuffled", "-j 3 -S 300K shuffled", "-S 0 scan"] {
                assert!(run(&format!("dirsum {options} {way}")) == answer, "seed {seed}: {options} {way}");
            }
        }
    }
}

#[test]
fn the_old_scan_plus_the_diff_is_the_new_scan_tag_by_tag() {
    let all = files(&mut Rng::new(5), 1500);
    let (old, new) =
        (expected(&all[..1000], |_, line| Some(line)), expected(&all[300..], |_, line| Some(line)));
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("old"), old).unwrap();
    let ran =
        sh_with(folder.path(), r"dirdiff $TMP/old | dirsum $TMP/old - | grep -vP '^(#|0\t0\t0\t)'", &new);
    ran.ok().prints(&new);
}

#[test]
fn memory_is_bounded_when_every_line_has_a_set_of_its_own() {
    let lines = r"seq -f '1 1 1 /g/ id=%0200.0f' 400000 | tr ' ' '\t'";
    let within = |options: &str| {
        sh(&format!("set +o pipefail; {lines} | (ulimit -v 60000; dirsum -j 2 {options}) | grep -c id="), "")
    };
    within("").says("out of memory");
    within("-S 8M -T $TMP").ok().prints("400000\n");
}
