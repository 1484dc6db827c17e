//! The number of threads, and the way in which a pipe delivers the bytes, change nothing.

use crate::common::{Rng, model, need, sh, sh_with};

/// Several blocks' worth of unsorted lines, nine tenths of them under one user, with a little of all that
/// only the main thread can deal with.
fn awkward_input(rng: &mut Rng) -> String {
    let mut input = String::from("# dirs 2 begin\n");
    for number in 0..40_000 {
        let user = if rng.below(10) == 0 { rng.below(50) } else { 0 };
        let path = format!("/gpfs/fs0/home/u{user}/project-{}/run {}/", rng.below(40), rng.below(90));
        input += &match rng.below(4000) {
            0 => format!("damaged {number}\n"),
            1 => format!("# incomplete: reason {number} of many\n"),
            2 => format!("1\t1\t1\t{path}\\x41//b\r\n"),
            3 => format!("{}\t1\t1\t/gpfs/huge/\n", [i64::MAX, i64::MIN][rng.below(2)]),
            4 => format!("1\t1\t1\tTotal{number}\n"),
            _ => format!("{number}\t1\t7\t{path}\tused=2020-0{} user={user}\n", 1 + rng.below(3)),
        };
        if number == 30_000 {
            input += &("x".repeat(1_200_000) + "\n");
        }
    }
    input + "1\t1\t1\t/cut/"
}

#[test]
fn output_messages_and_status_are_the_same_for_every_number_of_threads() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in"), awkward_input(&mut Rng::new(1))).unwrap();
    for command in [
        "dirsum",
        "dirsum -S 1M --min 1G",
        "dirtop --by user --older 1y --now 2021-02-15",
        "dirdiff /dev/null",
    ] {
        let run = |feed: &str, threads| sh_with(folder.path(), &format!("{feed} {command} -j {threads}"), "");
        let one = run("< $TMP/in", 1).exits(1).says("longer than 1 MiB").says("Total");
        for (feed, threads) in
            [("< $TMP/in", 2), ("< $TMP/in", 16), ("dd if=$TMP/in bs=4999 status=none |", 3)]
        {
            let many = run(feed, threads);
            assert_eq!((many.code, &many.stderr), (one.code, &one.stderr), "{command} -j {threads}");
            assert!(many.stdout == one.stdout, "{command} -j {threads}");
        }
    }
}

/// Shuffled lines and their sums. One user appears only late, and then has nearly all of the lines. Some sums are
/// around the limits of a table's nodes and of its queues, and some paths are too long for a queue's usual form.
fn shuffled_scan(rng: &mut Rng) -> (String, model::Dirs) {
    let (mut text, mut sums) = (String::new(), model::Dirs::new());
    for number in 0..60_000 {
        let user = if number > 15_000 && rng.below(10) > 0 { 999 } else { rng.below(60) };
        let mut path = format!(
            "/gpfs/fs0/u{user}/project {}/a-rather-long-name-of-a-run-{}/",
            rng.below(70),
            rng.below(400)
        );
        if rng.below(3000) == 0 {
            path += &"deep/".repeat(900);
        }
        let mut value = || match rng.below(40) {
            0 => (1 << [16, 39, 40, 48][rng.below(4)]) - rng.below(2) as i64,
            1 => -(1 << 39) - rng.below(2) as i64,
            _ => rng.below(5000) as i64,
        };
        let line = [value(), value(), value()];
        text += &format!("{}\t{}\t{}\t{path}\n", line[0], line[1], line[2]);
        model::credit(&mut sums, &path, line);
    }
    (text, sums)
}

#[test]
fn many_shuffled_lines_give_the_sums_of_a_naive_model() {
    let (folder, (text, sums)) = (tempfile::tempdir().unwrap(), shuffled_scan(&mut Rng::new(2)));
    std::fs::write(folder.path().join("in"), text).unwrap();
    let expected = model::text(&sums);
    for script in [
        "dirsum -j 1 $TMP/in",
        "dirsum -j 5 $TMP/in",
        "cat $TMP/in | dirsum -j 2",
        "dirsum -j 3 -S 2M $TMP/in",
    ] {
        sh_with(folder.path(), script, "").ok().prints(&expected);
    }
    // Lines that still wait in a queue when the old scan ends must not count as new.
    let script = r"dirdiff -j 2 $TMP/in <(printf '7\t7\t7\t/new/\n' | cat $TMP/in -)";
    sh_with(folder.path(), script, "").ok().prints("7→7→7→/new/\n");
}

#[test]
fn a_sum_that_is_held_at_the_limit_is_reported_whichever_thread_writes_it() {
    let huge = format!("{}\t1\t1\t/z/\n", i64::MAX).repeat(2);
    let input = (0..10_000).map(|name| format!("1\t1\t1\t/{name}/\n")).collect::<String>() + &huge;
    let (one, many) =
        (sh("dirsum -j 1", &input).exits(1), sh("dirsum -j 3", &input).exits(1).says("past 64 bits"));
    assert!(one.stdout == many.stdout && one.stderr == many.stderr);
}

#[test]
fn a_sum_past_64_bits_does_not_depend_on_the_order() {
    let (most, least) = (i64::MAX, -i64::MAX);
    for values in [[most, most, least], [most, least, most], [least, most, most]] {
        let input: String = values.iter().map(|value| format!("{value}\t1\t1\t/g/\n")).collect();
        sh("dirsum", &input).ok().prints(&format!("{most}→3→3→/g/\n"));
        sh("split -l 1 - $TMP/x; dirsum -S 0 $TMP/x*", &input).ok().prints(&format!("{most}→3→3→/g/\n"));
    }
}

#[test]
fn one_thread_is_one_and_idle_threads_sleep() {
    // While the pipe is silent, it prints the state of each of the tool's threads.
    let states = |threads: usize| {
        let script = format!(
            r"mkfifo $TMP/in; dirsum -j {threads} -d 0 $TMP/in > $TMP/out &
            exec 3> $TMP/in; seq 200000 | sed 's,.*,1\t1\t1\t/&/,' >&3
            for _ in {{1..600}}; do
                states=$(cut -d ' ' -f 3 /proc/$!/task/*/stat | tr -d '\n')
                [[ $states =~ ^S+$ ]] && break || sleep 0.1
            done
            exec 3>&-; wait; echo $states; cat $TMP/out"
        );
        sh(&script, "").ok()
    };
    states(1).prints("S\n200000→200000→200000→/\n");
    states(3).prints("SSSSS\n200000→200000→200000→/\n");
    sh("dirsum -j 0", "").refuses("from 1 to 256");
}

#[test]
fn a_failure_does_not_wait_for_a_silent_pipe() {
    if need("timeout").is_none() {
        return;
    }
    let script = r"
        mkfifo $TMP/in; timeout 100 dirsum -j 2 $TMP/in &
        exec 3> $TMP/in; { seq 200000 | sed 's,.*,1\t1\t1\t/&/,'; echo '# dirs 3 begin'; } >&3
        wait $!";
    sh(script, "").refuses("/in:200001: this is dirs of format 3");
}

#[test]
fn deep_paths_in_any_order_share_their_ancestors() {
    let line = |depth: usize, name: usize| format!("1\t1\t1\t/{name}/{}\n", "level/".repeat(depth));
    let mut lines: Vec<String> =
        (0..3).flat_map(|name| [3, 41, 42, 43, 700, 4000].map(|depth| line(depth, name))).collect();
    let sorted = lines.concat();
    Rng::new(1).shuffle(&mut lines);
    sh("dirsum", sorted.clone() + &lines.concat()).ok().prints(&sorted.replace("1\t1\t1\t", "2\t2\t2\t"));
    sh("dirsum", lines.concat().repeat(2)).ok().prints(&sorted.replace("1\t1\t1\t", "2\t2\t2\t"));

    if need("time").is_none() {
        return;
    }
    let peak_kb = |leaves: usize| -> u32 {
        let leaf = |number: usize| format!("{}{number}/\n", line(4000, number % 3).trim_end());
        let mut lines = Vec::from_iter((0..leaves).map(leaf));
        Rng::new(2).shuffle(&mut lines);
        let ran = sh("command time -f %M dirsum -j 2 | wc -l", lines.concat());
        ran.exits(0).prints(&format!("{leaves}\n")).stderr.trim().parse().unwrap()
    };
    // A path is 24 KB long, so a copy of its ancestors for each leaf would take 36 MB more.
    let (fewer, more) = (peak_kb(1000), peak_kb(2500));
    assert!(more < fewer + 15_000, "{fewer} KB, then {more} KB");
}
