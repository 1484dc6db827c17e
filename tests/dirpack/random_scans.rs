//! Random scans and random questions about them.

use bstr::ByteSlice;

use crate::common::{Rng, model, sh};

const NAMES: [&str; 9] = ["a", "a-1", "a.b", "ab", "b", "c d", "e\\x5cf", "å", "z"];
/// Names that mean something to `--reclaim`.
const RARE_NAMES: [&str; 8] =
    [".afm", ".cache", ".Trash-7", "__pycache__", "conda-meta", "lib", "node_modules", "pkgs"];
const USERS: [&str; 4] = ["ann", "bob", "cy\\x20d", "7"];
const MONTHS: [&str; 6] = ["2019-03", "2022-11", "2024-12", "2025-06", "2026-11", "2026-12"];

/// The sorted text of a scan, and its directories.
pub struct Scan {
    pub text: Vec<u8>,
    pub directories: Vec<String>,
}

/// What is done to a scan after it is summed. Most stay as they are.
const TREATMENTS: [&str; 10] = [
    "cat",
    "cat",
    "cat",
    "cat",
    "cat",
    "dirsum -d 4",
    "dirsum --tag none",
    "dirsum --by user --tag all",
    "dirdiff <(dirsum --where user=ann $TMP/whole | sed 's/^[0-9]*/40/')",
    "sed '$a# incomplete: a test'",
];

/// A tagged scan of about `lines` lines. Its sizes are few, so that rows often tie.
pub fn whole(rng: &mut Rng, lines: usize) -> Scan {
    let mut directories = vec![("/g/".to_owned(), 0, 5)];
    let mut text =
        String::from("# dirs 2 begin\n# scan: btime=yes time=2026-12-20T00:00:00Z top=\\x2fg\\x2f\n");
    // As on a real site, a few directories may have most of the others as their children.
    let is_skewed = rng.below(2) == 0;
    for line in 0..lines {
        if is_skewed && rng.below(3) == 0 {
            let (parent, user, month) = directories[rng.below(directories.len().min(4))].clone();
            let month = if rng.below(3) == 0 { rng.below(6) } else { month };
            directories.push((format!("{parent}{}{line}/", rng.pick(&NAMES)), user, month));
        } else if rng.below(3) == 0 {
            let from_end = rng.below(directories.len()).min(rng.below(40));
            let (parent, user, month) = directories[directories.len() - 1 - from_end].clone();
            let (user, month) = if rng.below(3) == 0 { (rng.below(4), rng.below(6)) } else { (user, month) };
            if model::ancestors(&parent).count() < 9 {
                let names = if rng.below(6) == 0 { &RARE_NAMES[..] } else { &NAMES };
                directories.push((format!("{parent}{}/", rng.pick(names)), user, month));
            }
        }
        let (path, user, month) = &directories[directories.len() - 1 - rng.below(directories.len().min(3))];
        let user = if rng.below(15) == 0 { *rng.pick(&USERS) } else { USERS[*user] };
        let month = if rng.below(9) == 0 { *rng.pick(&MONTHS) } else { MONTHS[*month] };
        let (kb, files) = (*rng.pick(&[0, 1, 8, 8, 64, 900, 70_000]), 1 + rng.below(3));
        let kind = rng.pick(&["f", "f", "f", "f", "d", "l"]);
        let file = if rng.below(8) == 0 {
            format!(" file={}", rng.pick(&["n0", "n1", "core.7"]))
        } else {
            String::new()
        };
        let (ext, site) = (rng.pick(&["", "nc", "nc", "txt"]), rng.pick(&["x", "x", "x", "y"]));
        let state = if kb == 0 { "migrated" } else { "resident" };
        text += &format!(
            "{kb}\t{files}\t{}\t{path}\text={ext}{file} site={site} state={state} type={kind} used={month} user={user}\n",
            kb * 1000 + 5
        );
    }
    text += "# dirs 2 end\n";
    let text = sh("dirsum", text).ok().stdout.into();
    Scan { text, directories: directories.into_iter().map(|directory| directory.0).collect() }
}

/// The same, but perhaps pruned, keyed, a diff, incomplete, or of format 1.
pub fn any(rng: &mut Rng, lines: usize) -> Scan {
    let scan = whole(rng, lines);
    let script = format!("cat > $TMP/whole; < $TMP/whole {}", rng.pick(&TREATMENTS));
    Scan { text: sh(&script, scan.text).stdout.into(), ..scan }
}

/// A command that reads dirs.
pub fn question(rng: &mut Rng, scan: &Scan) -> String {
    let (depth, rows) = (rng.below(7), *rng.pick(&["1", "2", "3", "5", "20", "all"]));
    let (age, value) = (*rng.pick(&["60d", "1y", "3y"]), *rng.pick(&["kb", "kb", "files", "bytes"]));
    let key = *rng.pick(&["user", "ext", "age", "site,user", "file"]);
    let dirtop = format!("dirtop -n {rows} --value {value} --format {}", rng.pick(&["table", "csv", "json"]));
    let mut command = match rng.below(20) {
        0..=2 => dirtop,
        3 => format!("{dirtop} -d {depth}"),
        4 => format!("{dirtop} -d {depth} --by {key}"),
        5 => format!("{dirtop} --own"),
        6 => format!("{dirtop} --files"),
        7..=9 => format!("{dirtop} --cold {age}"),
        10 => format!("{dirtop} --cold {age} -d {depth}"),
        11 => format!("{dirtop} --by {key} {}", rng.pick(&["", "", "--own", "--files", "-d +1"])),
        12 => format!("dirsum -d {depth} {}", rng.pick(&["", "--tag user", "--tag none", "--by ext", "-r"])),
        13 => format!("dir2folded --value {value} --min-share {}", rng.pick(&["0", "1", "5 --files", "9"])),
        14 => format!("dirtrend --format csv -d {depth} $TMP/earlier"),
        15 => format!("dir2html {}", rng.pick(&["", "--detail 1", "--detail 4", "--detail 9 --outline 30"])),
        16..=18 => format!("{dirtop} --reclaim {age}"),
        _ => (*rng.pick(&["dirsum", "dirsum --min 1M", "dir2folded", "dir2ncdu", "dirdiff $TMP/earlier"]))
            .into(),
    };
    for _ in 0..*rng.pick(&[0, 0, 1, 1, 2]) {
        command += &match rng.below(11) {
            0..=2 => format!(" --under '{}'", rng.pick(&scan.directories)),
            3 | 4 => format!(" --where user{}", rng.pick(&["=ann", "!=ann", "=bob,7", "=nobody"])),
            5 => {
                format!(" --where {}", rng.pick(&["ext=nc", "site=y", "type=f", "state=migrated", "file=n1"]))
            }
            6 => format!(" --older {age}"),
            7 => format!(" --newer {age}"),
            8 => format!(" --exclude '{}'", rng.pick(&scan.directories)),
            9 => format!(" --exclude '{}'", rng.pick(&["ab", "n0", "a/b", "/g/*/z", "/g/none", "*.b"])),
            _ => " -j 1".into(),
        };
    }
    // Otherwise the clock would stand in, and could tick between the two runs.
    if !scan.text.contains_str("time=") {
        command += " --now 2026-12-20";
    }
    command
}
