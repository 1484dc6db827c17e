//! Reading dirs, summing, pruning and spilling.

use crate::common::{Rng, model, sh};

#[test]
fn a_file_saved_by_the_first_release_opens_whole() {
    let saved = include_str!("data/format-1.dirs");
    sh("dirsum", saved).exits(1).prints(saved.split_once('\n').unwrap().1);
}

#[test]
fn other_spellings_become_the_one() {
    for (given, spelled) in [
        (&b"/g/a"[..], "/g/a/"),
        (b"//g/./a//.", "/g/a/"),
        (b"g/a/", "./g/a/"),
        (b".", "./"),
        (b"../a/", "./../a/"),
        (b"/g/a/ \t", "/g/a/"),
        (b"/g/a /", "/g/a /"),
        (br"/\x41\xC3\xa5\x5C\xE9/", r"/Aå\x5c\xe9/"),
        (b"/a\\b\\x4\x01c\xe9/", r"/a\x5cb\x5cx4\x01c\xe9/"),
        (br"/a\x2fb/\x2e/", "/a/b/"),
        (br"u\x3A\x31:p://g", r"u\x3a1:p:/g/"),
        (b"u:.", "u:./"),
        (b"u:", "u:/"),
    ] {
        let input = [b"1\t1\t1\t", given, format!("\n1\t1\t1\t{spelled}\n").as_bytes()].concat();
        sh("dirsum", input).ok().prints(&format!("2→2→2→{spelled}\n"));
    }
}

#[test]
fn a_damaged_line_invents_no_directory() {
    for (line, cause) in [
        ("1\t1\t/g/b/\n", "three 64-bit whole numbers"),
        ("1,5\t1\t1\t/g/b/\n", "three 64-bit whole numbers"),
        ("9223372036854775808\t1\t1\t/g/b/\n", "three 64-bit whole numbers"),
        ("1\t1\t1\t\n", "path is missing"),
        ("1\t1\t1\t/g/b/1\t1\t1\t/g/c/\n", "run together"),
        ("1\t1\t1\t/g/b/\tremark\n", "name=value words"),
        ("1\t1\t1\t1700000000\t/g/b/\n", "a column too many"),
        ("12\t3\t47\t1\t7\t/b/\n", "a column too many"),
        ("#REF!\t1\t1\t/g/b/\n", "spreadsheet"),
        ("####\t1\t1\t/g/b/\n", "spreadsheet"),
        ("1\t1\t1\t\"/g/b/\"\n", "in quotes"),
        ("1\t1\t1\t/g/\0\0/\n", "NUL"),
        ("1\t1\t1\t/g/pro", "cut short"),
    ] {
        sh("dirsum", format!("5\t5\t5\t/g/\n{line}"))
            .prints_marked("5→5→5→/g/\n")
            .says("stdin:2: ")
            .says(cause);
    }
    sh("dirsum", "5\t5\t5\t/g/").exits(0).prints("5→5→5→/g/\n").says("stdin:1: the last line lacks");
    sh("dirsum", "#KB\tFILES\tBYTES\tPATH\n#1\t1\t1\t/off/\n5\t5\t5\t/g/\n").ok().prints("5→5→5→/g/\n");
}

#[test]
fn a_shard_cut_in_its_first_line_does_not_cost_the_others() {
    sh(r"dirsum <(printf '1\t1') -", "5\t5\t5\t/g/\n").prints_marked("5→5→5→/g/\n");
    sh("dirsum - tests/data/sample.list", "5\t5\t5\t/g/\n").refuses("gpfs-list2dir");
}

#[test]
fn the_mark_does_not_depend_on_order_or_repetition() {
    let expected = "1→1→1→/g/\n# incomplete: a cause; error 5 upstream\n";
    for input in [
        "# incomplete: error 5\n1\t1\t1\t/g/\n# incomplete: a cause\n",
        "# incomplete: a cause\r\n# incomplete: error 5\n1\t1\t1\t/g/\n",
    ] {
        sh("dirsum | dirsum", input).exits(1).prints(expected);
    }
    sh("dirsum", "# incompleteness is no mark\n").ok().prints("");
}

#[test]
fn sums_are_held_at_either_limit() {
    let (most, least) = (i64::MAX, i64::MIN);
    sh("dirsum", format!("{least}\t1\t{most}\t/g/\n").repeat(2))
        .prints_marked(&format!("{least}→2→{most}→/g/\n"));
    let apart = format!("1\t1\t{most}\t/a/\n1\t1\t{most}\t/b/\n");
    sh("dirsum -r", &apart).ok().prints("2→/\n1→/a/\n1→/b/\n");
    sh("dirsum -r --value bytes", &apart).prints_marked(&format!("{most}→/\n{most}→/a/\n{most}→/b/\n"));
    sh("dirsum --min 1M", &apart).prints_marked(&format!("2→2→{most}→/\n"));
}

#[test]
fn under_matches_whole_frames_under_any_key() {
    let input = "1\t1\t1\t/g/a/\n2\t1\t1\t/g/ab/\n4\t1\t1\tu:/g/a/x/\n8\t1\t1\tv:p:/g/a/\n16\t1\t1\tu:./g/a/\n32\t1\t1\t/t\\x09b/\n";
    for (options, kb) in [
        ("--under /g/a", 13),
        ("--under //g/a/ --under /g/a/x", 13),
        ("--under /g/ab --under g", 18),
        ("--under u:/g", 4),
        ("--under /", 47),
        ("--under $'/t\\tb'", 32),
        ("--under '/t\\x09b'", 32),
    ] {
        let script = format!("dirsum {options} | awk '{{kb += $1}} END {{print kb}}'");
        sh(&script, input).ok().prints(&format!("{kb}\n"));
    }
    sh("dirsum --under /g/a/x --depth 1", input).ok().prints("4→1→1→u:/g/\n");
    sh("dirsum --under /a", input).refuses("no directory is under /a/;");
    sh("dirsum --under /a --under /g/ab", input).exits(0).prints("2→1→1→/g/ab/\n").says("under /a/;");
}

#[test]
fn every_option_agrees_with_the_model_in_memory_and_on_disk() {
    for seed in 0..4 {
        let mut rng = Rng::new(seed);
        let mut dirs = model::random_dirs(&mut rng, [30, 1000, 3000, 45_000][seed as usize]);
        dirs.values_mut().step_by(7).for_each(|sums| *sums = sums.map(|sum| -sum));
        model::credit(&mut dirs, "key:/small/", [1, 1, 1]);
        // Each directory comes in two parts, so that runs share directories.
        let halves: model::Dirs =
            dirs.iter().map(|(path, sums)| (path.clone(), sums.map(|sum| sum / 2))).collect();
        let rests = dirs.iter().map(|(path, sums)| (path.clone(), sums.map(|sum| sum - sum / 2))).collect();
        let input = model::text(&halves) + &model::shuffled_text(&rests, &mut rng);

        let mut shallow = model::Dirs::new();
        dirs.iter().for_each(|(path, &sums)| {
            model::credit(&mut shallow, model::ancestors(path).take(4).last().unwrap(), sums)
        });
        let pruned = model::pruned(&dirs, 100 << 10);
        let recursive = |dirs, column: usize| -> String {
            model::subtree_totals(dirs)
                .iter()
                .map(|(path, sums)| format!("{}\t{path}\n", sums[column]))
                .collect()
        };
        for (options, expected) in [
            ("", model::text(&dirs)),
            ("--depth 3", model::text(&shallow)),
            ("--min 100M", model::text(&pruned)),
            ("-r", recursive(&dirs, 0)),
            ("-r --value files --min 100M", recursive(&pruned, 1)),
        ] {
            // -S 0 makes a run of each batch, and the largest input then needs several passes to merge.
            for memory in ["2G", "200K", "0"] {
                let ran = sh(&format!("dirsum -S {memory} -T $TMP {options} && ls -A $TMP"), &input).ok();
                assert!(ran.text() == expected, "seed {seed}: -S {memory} {options}");
            }
        }
    }
}

#[test]
fn a_family_too_large_for_sort_keys_is_sorted_too() {
    let script =
        r"seq 70000 | sed 's,.*,1\t1\t1\t/g/&/,' > $TMP/in; cmp <(dirsum $TMP/in) <(LC_ALL=C sort $TMP/in)";
    sh(script, "").ok();
}

#[test]
fn recursive_totals_are_refused_as_dirs() {
    sh("dirsum -r | dirsum", "1\t1\t1\t/g/a b/\n").refuses("recursive totals");
    sh("dirsum --value files", "").refuses("--value goes with -r");
}

#[test]
fn a_missing_or_full_temporary_folder_is_an_error() {
    let input = model::text(&model::random_dirs(&mut Rng::new(1), 6000));
    sh("dirsum -T /no/such/folder", &input).refuses("/no/such/folder: No such file");
    sh("TMPDIR=/no/such/folder dirsum -S 1K", &input).refuses("/no/such/folder: No such file");
    sh("TMPDIR=/no/such/folder dirsum", &input).ok().prints(&input);
    sh("ulimit -f 8; dirsum -S 1K -T $TMP", &input).refuses("File too large");
}

#[test]
fn many_runs_need_few_descriptors_and_a_kill_leaves_no_file() {
    let input = model::text(&model::random_dirs(&mut Rng::new(2), 20_000));
    sh("ulimit -n 8; dirsum -S 0 -T $TMP", &input).ok().prints(&input);
    let script = r#"
        mkdir $TMP/spill; mkfifo $TMP/fifo
        dirsum -S 0 -T $TMP/spill $TMP/fifo &
        exec 3> $TMP/fifo; cat >&3
        ls -l /proc/$!/fd | grep -c "$TMP/spill/.*deleted"
        kill -9 $!; wait; ls -A $TMP/spill"#;
    sh(script, &input).prints("1\n");
}

#[test]
fn totals_and_pruning_are_the_same_when_memory_cannot_hold_a_number_for_each_directory() {
    let script = r"cd $TMP; seq -f '1 1 1 /a/%.0f/' 140000 | tr ' ' '\t' > scan; printf '9\t1\t1\t/b/\n' >> scan
        dirsum -S 2M -r scan | sed -n '1,3p;$p'; dirsum -S 2M --min 2K scan";
    sh(script, "").ok().prints("140009→/\n140000→/a/\n1→/a/1/\n9→/b/\n140000→140000→140000→/a/\n9→1→1→/b/\n");
}
