mod acting;
mod depth;
mod in_use;
mod key_columns;
mod random_scans;
mod reclaim;
mod tags;

use crate::common::{Rng, model, need, sh};
use serde_json::{Value, json};

const SCAN: &str = "3072\t2\t4096\t/g/a/\n1024\t1000\t1024000\t/g/a/b/\n1\t1\t0\t/g/\n";
const MARK: &str = "# incomplete: a \"batch\", lost\n";

fn rows(options: &str, dirs: &model::Dirs) -> Vec<(String, model::Sums, i64)> {
    let report: Value = serde_json::from_slice(
        &sh(&format!("dirtop -q --format json {options}"), model::text(dirs)).ok().stdout,
    )
    .unwrap();
    let row = |row: &Value| {
        let number = |name| row[name].as_i64().unwrap();
        (row["path"].as_str().unwrap().to_owned(), ["kb", "files", "bytes"].map(number), number("subtree_kb"))
    };
    report["rows"].as_array().unwrap().iter().map(row).collect()
}

/// The directories listed at a threshold, found by the definition.
fn listed_at(dirs: &model::Dirs, threshold: i64) -> Vec<String> {
    let mut remainders = model::subtree_totals(dirs);
    let mut listed = Vec::new();
    for path in Vec::from_iter(remainders.keys().rev().cloned()) {
        let remainder = remainders[&path];
        if remainder[0].abs() >= threshold {
            model::ancestors(&path)
                .for_each(|ancestor| model::credit(&mut remainders, ancestor, remainder.map(|sum| -sum)));
            listed.push(path);
        }
    }
    listed
}

#[test]
fn rows_follow_the_definition_and_add_up() {
    for seed in 0..60 {
        let mut rng = Rng::new(seed);
        let mut dirs = model::random_dirs(&mut rng, 90);
        let (spread, lowest) = [(3, 0), (200, 0), (40, -20)][seed as usize % 3];
        dirs.values_mut().for_each(|sums| sums[0] = lowest + rng.below(spread) as i64);
        let most = 1 + rng.below(12);
        let rows = rows(&format!("-n {most}"), &dirs);
        let places: Vec<_> = rows.iter().filter(|row| row.0 != "(other)").collect();

        let mut expected = model::Dirs::new();
        for (path, &sums) in &dirs {
            let place = model::ancestors(path).rfind(|&ancestor| places.iter().any(|row| row.0 == ancestor));
            model::credit(&mut expected, place.unwrap_or("(other)"), sums);
        }
        assert_eq!(
            model::Dirs::from_iter(rows.iter().map(|row| (row.0.clone(), row.1))),
            expected,
            "seed {seed}"
        );
        let totals = model::subtree_totals(&dirs);
        assert!(places.iter().all(|(path, sums, subtree_kb)| sums[0] != 0 && totals[path][0] == *subtree_kb));
        assert!(
            places.is_sorted_by_key(|(path, [kb, ..], _)| (-kb.abs(), *kb < 0, path.clone())),
            "seed {seed}"
        );

        let by_definition =
            (1..).map(|threshold| listed_at(&dirs, threshold)).find(|listed| listed.len() <= most).unwrap();
        if by_definition.len() == most {
            assert!(by_definition.iter().all(|path| expected.contains_key(path)), "seed {seed}");
        }
        assert_eq!(places.len(), most.min(dirs.values().filter(|sums| sums[0] != 0).count()), "seed {seed}");
    }
}

#[test]
fn ties_are_filled_with_whole_subtrees_at_their_deepest() {
    let dirs = (0..6)
        .flat_map(|user| (0..5).map(move |part| (format!("u{user}:/home/data/{part}/"), [10, 1, 1])))
        .collect();
    let paths: Vec<_> = rows("-n 2", &dirs).into_iter().map(|(path, [kb, ..], _)| (path, kb)).collect();
    assert_eq!(
        paths,
        [("u0:/home/data/".into(), 50), ("u1:/home/data/".into(), 50), ("(other)".to_owned(), 200)]
    );
}

#[test]
fn depth_gives_plain_subtree_totals() {
    let input = "1\t9\t1\tu:/\n2\t1\t1\tu:/a/\n4\t1\t1\tu:/a/b/\n8\t1\t1\tv:/a/\n";
    let header = "path,kb,files,bytes,subtree_kb\n";
    for (options, rows) in [
        ("--depth 0", "v:/,8,1,1,8\nu:/,7,11,3,7\n"),
        ("--depth 0 --value files -n 1", "u:/,7,11,3,7\n(other),8,1,1,8\n"),
        ("--depth 1", "v:/a/,8,1,1,8\nu:/a/,6,2,2,6\n(other),1,9,1,1\n"),
    ] {
        sh(&format!("dirtop -q --format csv {options}"), input).ok().prints(&format!("{header}{rows}"));
    }
}

#[test]
fn the_table() {
    sh("dirtop -n 2", SCAN.to_owned() + MARK).prints_marked(concat!(
        "       SIZE  SHARE                       FILES       MEAN  PATH (in all: 4.0 MiB, 1,003 files)\n",
        "    3.0 MiB  75.0%  ####################     2    2.0 KiB  rest of /g/a/\n",
        "    1.0 MiB  25.0%  #######              1,000    1.0 KiB  /g/a/b/\n",
        "    1.0 KiB   0.0%                           1        0 B  (other)\n",
    ));
    sh("dirtop | tail -n +2", "-8\t-1\t-8\t/a/\n8\t1\t8\t/b/\n").ok().prints(concat!(
        "   +8.0 KiB  50.0%  ####################    +1        8 B  /b/\n",
        "   -8.0 KiB  50.0%  --------------------    -1        8 B  /a/\n",
    ));
}

#[test]
fn no_csv_cell_is_a_formula() {
    let input = "5\t1\t1\t=cmd:/\n4\t1\t1\t@a,\"b\":/\n3\t1\t1\t/a;=1+1/\n-2\t1\t1\t-x:/\n".to_owned() + MARK;
    sh("dirtop --format csv | tail -n +2", input).exits(1).prints(concat!(
        "\\x3dcmd:/,5,1,1,5\n",
        "\"\\x40a,\"\"b\"\":/\",4,1,1,4\n",
        "\"/a;=1+1/\",3,1,1,3\n",
        "\\x2dx:/,-2,1,1,-2\n",
        "\"# incomplete: a \"\"batch\"\", lost\",0,0,0,0\n",
    ));
}

#[test]
fn json_carries_the_total_and_the_mark() {
    let report: Value =
        serde_json::from_slice(&sh("dirtop --format json -n 0", SCAN.to_owned() + MARK).exits(1).stdout)
            .unwrap();
    let expected = json!({
        "value": "kb", "complete": false, "incomplete": "a \"batch\", lost",
        "total": {"kb": 4097, "files": 1003, "bytes": 1028096},
        "rows": [{"path": "(other)", "kb": 4097, "files": 1003, "bytes": 1028096, "subtree_kb": 4097}],
    });
    assert_eq!(report, expected);
}

#[test]
fn prometheus_text_passes_promtool() {
    let script = "dirtop --format prometheus -n 1 | grep -E '^dirflame_(allocated|scan)'";
    let expected =
        "dirflame_allocated_bytes{path=\"/g/a/\"} 4194304\ndirflame_allocated_bytes{path=\"(other)\"} 1024\n";
    sh(script, SCAN).ok().prints(&format!("{expected}dirflame_scan_complete 1\n"));
    sh(script, SCAN.to_owned() + MARK).exits(1).prints(&format!("{expected}dirflame_scan_complete 0\n"));
    if need("promtool").is_some() {
        let awkward = model::text(&model::random_dirs(&mut Rng::new(1), 600));
        for input in [awkward.clone() + MARK, awkward, MARK.into()] {
            sh("dirtop --format prometheus -n 200 > $TMP/out; test -s $TMP/out && promtool check metrics < $TMP/out", input).exits(0);
        }
    }
}

#[test]
fn totals_past_64_bits_are_exact() {
    let input = format!("{0}\t1\t1\t/a/\n{0}\t1\t1\t/b/\n", i64::MAX);
    sh("dirtop -n 1 --format csv | tail -n 1 | cut -d, -f1,2", input).ok().prints("/,18446744073709551614\n");
}

#[test]
fn a_limit_that_cuts_a_table_by_depth_gets_a_note() {
    let input: String = (0..25).map(|number| format!("1\t1\t1\t/{number}/\n")).collect();
    sh("dirtop -d 1 --format paths | wc -l", &input).exits(0).prints("20\n").says("20 of 25 rows; -n all");
    for options in ["-d 1 -n all", "-d 1 -n 25", "-n all", "--own -n all"] {
        sh(&format!("dirtop {options} --format paths | wc -l"), &input).ok().prints("25\n");
    }
    sh("dirtop -n most", "").exits(2).says("a whole number, or all");
}

#[test]
fn paths_are_bare_but_carry_the_mark() {
    sh("dirtop -n 2 --format paths", SCAN).ok().prints("/g/a/\n/g/a/b/\n");
    sh("dirtop -n 1 --format paths", SCAN.to_owned() + MARK).prints_marked("/g/a/\n");
}

#[test]
fn tables_and_paths_escape_what_would_act_on_a_terminal() {
    let input = "2\t1\t1\t/a\u{9b}2J/\tuser=\u{202e}u\n1\t1\t1\t/\u{202e}å/\tuser=v\n";
    sh("dirtop | tail -n +2 | awk '{ print $(NF - 1), $NF }'", input)
        .ok()
        .prints("\\xe2\\x80\\xaeu /a\\xc2\\x9b2J/\nv /\\xe2\\x80\\xaeå/\n");
    sh("dirtop --format paths", input).ok().prints("/a\\xc2\\x9b2J/\n/\\xe2\\x80\\xaeå/\n");
}

#[test]
fn migrated_data_gets_advice() {
    let on_tape = "0\t1\t5000000000\t/g/a/\n";
    sh("dirtop -q", on_tape).exits(0).says("no space is allocated for these 4.7 GiB").says("--value bytes");
    sh("dirtop", format!("{on_tape}4\t1\t4096\t/g/\n")).exits(0).says("under 1%").says("--value bytes");
    sh("dirtop --value bytes --format paths", on_tape).ok().prints("/g/a/\n");
    sh("dirtop", format!("{on_tape}100000\t1\t4096\t/g/\n")).ok();
}
