//! dirtop on random tagged scans, with any bytes in names and values, against a naive model.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::model::{self, Sums};
use crate::common::{Rng, need, sh};
use serde_json::Value;

const COLUMNS: [&str; 3] = ["kb", "files", "bytes"];
/// With the scan's time below, `--cold 1y` parts the months here.
const FIRST_NEWER: &str = "2025-12";

/// One line of a scan. Its texts are spelled as the names in a path are.
#[derive(Clone)]
struct Line {
    sums: Sums,
    dir: String,
    /// It is empty if the line names no file.
    file: String,
    kind: &'static str,
    used: &'static str,
    user: String,
}

#[derive(Debug, PartialEq)]
struct Row {
    path: String,
    sums: Sums,
    owner: Option<String>,
    last_used: Option<String>,
}

fn random_lines(rng: &mut Rng) -> Vec<Line> {
    let name = |rng: &mut Rng| model::spell(&model::name(rng));
    let users = [name(rng), name(rng), name(rng), String::new()];
    let mut dirs = vec![rng.pick(&["/", "./", "/fs/lab/"]).to_string()];
    for _ in 0..rng.below(25) {
        dirs.push(format!("{}{}/", rng.pick(&dirs), name(rng)));
    }
    let warm_one_in = *rng.pick(&[3, 10, 1000]);
    let line = |_| {
        let kind = *rng.pick(&["f", "f", "f", "d", "l"]);
        let is_warm = kind != "f" || rng.below(warm_one_in) == 0;
        let months = if is_warm { [FIRST_NEWER, "2026-12", ""] } else { ["2025-11", "2019-03", "1999-12"] };
        Line {
            sums: [rng.below(4) * rng.below(50), 1 + rng.below(3), rng.below(9000)].map(|sum| sum as i64),
            dir: rng.pick(&dirs).clone(),
            file: if kind == "f" && rng.below(2) == 0 { name(rng) } else { String::new() },
            kind,
            used: months[rng.below(3)],
            user: rng.pick(&users).clone(),
        }
    };
    (0..2 * dirs.len()).map(line).collect()
}

/// A diff in which some lines are gone, and some have a new size, owner or month.
fn random_diff(rng: &mut Rng) -> Vec<Line> {
    let (old, mut diff) = (random_lines(rng), Vec::new());
    for line in &old {
        diff.push(Line { sums: line.sums.map(|sum| -sum), ..line.clone() });
        match rng.below(4) {
            0 => {}
            1 => diff.push(Line { used: "2026-10", ..line.clone() }),
            _ => {
                let other = rng.pick(&old);
                diff.push(Line { sums: other.sums, user: other.user.clone(), ..line.clone() });
            }
        }
    }
    diff
}

fn text(lines: &[Line]) -> String {
    let mut text = String::from("# dirs 2 begin\n# scan: time=2026-12-25T00:00:00Z\n");
    for (at, Line { sums: [kb, files, bytes], dir, file, kind, used, user }) in lines.iter().enumerate() {
        let [file, user] = [file, user].map(|value| value.replace(' ', "\\x20"));
        let file = if file.is_empty() { file } else { format!(" file={file}") };
        text += &format!(
            "{kb}\t{files}\t{bytes}\t{dir}\tuser={user} used={used} pool=p{}{file} type={kind}\n",
            at % 2
        );
    }
    text + "# dirs 2 end\n"
}

/// The rows that a script ending in dirtop gives, `(other)` among them.
fn reported(script: &str, lines: &[Line]) -> Vec<Row> {
    let ran = sh(&format!("{script} -q --format json"), text(lines)).exits(0);
    let report: Value = serde_json::from_slice(&ran.stdout).unwrap();
    let row = |row: &Value| Row {
        path: row["path"].as_str().unwrap().into(),
        sums: COLUMNS.map(|name| row[name].as_i64().unwrap()),
        owner: row["owner"].as_str().map(String::from),
        last_used: row["last_used"].as_str().map(String::from),
    };
    report["rows"].as_array().unwrap().iter().map(row).collect()
}

fn sum_of<'a>(lines: impl Iterator<Item = &'a &'a Line>) -> Sums {
    lines.fold([0; 3], |sums, line| std::array::from_fn(|column| sums[column] + line.sums[column]))
}

fn row_of(path: &str, lines: &[&Line], column: usize) -> Row {
    let sums = sum_of(lines.iter());
    let owner_by = |column: usize| {
        let share = |user: &str| {
            sum_of(lines.iter().filter(|line| line.user == user))[column] * sums[column].signum()
        };
        let users = lines.iter().map(|line| &line.user).filter(|user| share(user) > 0);
        users.min_by_key(|user| (-share(user), user.replace(' ', "\\x20"))).cloned()
    };
    let months = BTreeSet::from_iter(lines.iter().filter(|line| line.kind == "f").map(|line| line.used));
    Row {
        path: path.into(),
        sums,
        owner: [column, 2, 1].into_iter().find_map(owner_by).filter(|user| !user.is_empty()),
        last_used: months.last().filter(|_| !months.contains("")).map(|month| month.to_string()),
    }
}

/// The report in which `row_path` says which row each line belongs to, if any.
fn expected(
    lines: &[Line],
    column: usize,
    limit: usize,
    row_path: impl Fn(&Line) -> Option<String>,
) -> Vec<Row> {
    let mut groups = BTreeMap::<String, Vec<&Line>>::new();
    for line in lines {
        row_path(line).into_iter().for_each(|path| groups.entry(path).or_default().push(line));
    }
    let mut rows = Vec::from_iter(groups.iter().map(|(path, lines)| row_of(path, lines, column)));
    rows.retain(|row| row.sums != [0; 3]);
    rows.sort_by_key(|row| (-row.sums[column].abs(), row.sums[column] < 0));
    rows.truncate(limit);
    let is_in_a_row =
        |line: &Line| row_path(line).is_some_and(|path| rows.iter().any(|row| row.path == path));
    let other = row_of("(other)", &Vec::from_iter(lines.iter().filter(|line| !is_in_a_row(line))), column);
    rows.extend(Some(other).filter(|other| other.sums != [0; 3]));
    rows
}

/// A scan or a diff, with a column to rank by and a limit.
fn random_case(seed: u64) -> (Vec<Line>, usize, usize) {
    let rng = &mut Rng::new(seed);
    let lines = if seed % 3 == 2 { random_diff(rng) } else { random_lines(rng) };
    (lines, rng.below(3), *rng.pick(&[1, 3, 7, 1000]))
}

#[test]
fn rows_are_those_of_the_plain_scan() {
    for seed in 0..45 {
        let (lines, column, limit) = random_case(seed);
        for rows in ["", "-d 2", "--own"] {
            let dirtop = format!("dirtop -q --format csv --value {} -n {limit} {rows}", COLUMNS[column]);
            let plain = sh(&format!("grep -av '^#' | cut -f1-4 | {dirtop}"), text(&lines)).exits(0);
            let tagged = sh(&dirtop, text(&lines)).exits(0);
            assert_eq!(plain.text().lines().count(), tagged.text().lines().count(), "seed {seed} {rows}");
            for (plain, tagged) in plain.text().lines().zip(tagged.text().lines()) {
                assert!(tagged.starts_with(&format!("{plain},")), "seed {seed} {rows}: {plain} and {tagged}");
            }
        }
    }
}

#[test]
fn places_have_their_main_owner_and_last_use() {
    for seed in 0..60 {
        let (lines, column, limit) = random_case(seed);
        let rows = reported(&format!("dirtop --value {} -n {limit}", COLUMNS[column]), &lines);
        let place = |line: &Line| {
            model::ancestors(&line.dir).rfind(|dir| rows.iter().any(|row| row.path == *dir)).map(String::from)
        };
        assert_eq!(rows, expected(&lines, column, limit, place), "seed {seed}");
    }
}

#[test]
fn own_and_files_follow_their_definitions() {
    for seed in 0..60 {
        let (lines, column, limit) = random_case(seed);
        let dirtop = format!("dirtop --value {} -n {limit}", COLUMNS[column]);
        let own = expected(&lines, column, limit, |line| Some(line.dir.clone()));
        assert_eq!(reported(&format!("{dirtop} --own"), &lines), own, "seed {seed}");

        let file = |line: &Line| (!line.file.is_empty()).then(|| format!("{}{}", line.dir, line.file));
        let files = expected(&lines, column, limit, file);
        assert_eq!(reported(&format!("{dirtop} --files"), &lines), files, "seed {seed}");
        sh(&format!("{dirtop} --files --format paths"), text(&lines)).exits(0).prints(&paths_text(&files));
    }
}

fn paths_text(rows: &[Row]) -> String {
    rows.iter().filter(|row| row.path != "(other)").map(|row| format!("{}\n", row.path)).collect()
}

/// Whether `dir` has regular files, all of them old, and is not above the deepest directory that has them all.
fn may_be_listed_as_cold(dir: &str, lines: &[Line]) -> bool {
    let files = || lines.iter().filter(|line| line.kind == "f");
    let inside = || files().filter(|line| line.dir.starts_with(dir));
    let Some(first) = inside().next() else { return false };
    let top = model::ancestors(&first.dir).rfind(|top| files().all(|line| line.dir.starts_with(top)));
    dir.starts_with(top.unwrap()) && inside().all(|line| !line.used.is_empty() && line.used < FIRST_NEWER)
}

#[test]
fn cold_finds_every_topmost_cold_subtree_and_no_other() {
    let mut row_count = 0;
    for seed in 0..150 {
        let rng = &mut Rng::new(seed);
        let (lines, column) = (random_lines(rng), rng.below(3));
        let under = if rng.below(3) == 0 { rng.pick(&lines).dir.as_str() } else { "" };
        let depth = (rng.below(4) == 0).then(|| rng.below(5));
        let selection = *rng.pick(&["", "", "--where pool=p0", "--older 5y", "--newer 5y"]);

        // A selection takes away a line's sums, and leaves its say in what is cold.
        let mut seen = lines.clone();
        for (at, line) in seen.iter_mut().enumerate() {
            let is_older = !line.used.is_empty() && line.used < "2021-12";
            let left_out_by = [(at % 2 == 1, "--where"), (!is_older, "--older"), (is_older, "--newer")];
            if left_out_by.iter().any(|&(fails, flag)| fails && selection.starts_with(flag)) {
                line.sums = [0; 3];
            }
        }
        seen.retain(|line| line.dir.starts_with(under));
        let topmost = |line: &Line| {
            let at_depth = model::ancestors(&line.dir)
                .enumerate()
                .filter(|(at, _)| depth.is_none_or(|depth| depth == *at));
            let mut dirs = at_depth.map(|(_, dir)| dir);
            dirs.find(|dir| dir.starts_with(under) && may_be_listed_as_cold(dir, &lines)).map(String::from)
        };
        let rows = expected(&seen, column, usize::MAX, topmost);

        let mut dirtop = format!("dirtop --cold 1y -n all --value {} {selection}", COLUMNS[column]);
        dirtop.extend(depth.map(|depth| format!(" -d {depth}")));
        if !under.is_empty() {
            dirtop += &format!(" --under '{}'", under.replace('\'', "\\x27"));
        }
        assert_eq!(reported(&dirtop, &lines), rows, "seed {seed}: {dirtop}");
        let paths = sh(&format!("{dirtop} --format paths"), text(&lines)).exits(0).prints(&paths_text(&rows));
        row_count += paths.text().lines().count();
    }
    assert!(row_count > 100, "the scans had only {row_count} cold subtrees");
}

#[test]
fn pruning_never_makes_a_warm_subtree_cold() {
    let mut row_count = 0;
    for seed in 0..80 {
        let rng = &mut Rng::new(seed);
        let lines = random_lines(rng);
        let pruning = rng.pick(&["--min 30K", "--min 200K", "--min 1G", "-d 1", "-d 3"]);
        let script = format!("dirsum {pruning} | dirtop -q --cold 1y -n all --format paths");
        for path in sh(&script, text(&lines)).exits(0).text().lines() {
            assert!(may_be_listed_as_cold(path, &lines), "seed {seed}: {path}");
            row_count += 1;
        }
    }
    assert!(row_count > 20, "the scans had only {row_count} cold subtrees");
}

#[test]
fn any_keys_and_names_make_valid_and_distinct_series() {
    if need("promtool").is_none() {
        return;
    }
    for (seed, rows) in ["", "-d 0", "--own", "--files"].into_iter().cycle().take(12).enumerate() {
        let script = format!(
            "set -e; dirtop --format prometheus --by user,used --label fs=å -n all {rows} > $TMP/out
             grep -q user= $TMP/out; promtool check metrics < $TMP/out; sed 's/ [0-9]*$//' $TMP/out | sort | uniq -d"
        );
        sh(&script, text(&random_lines(&mut Rng::new(seed as u64)))).exits(0).prints("");
    }
}
