//! The tools that take `--before` give what `dirdiff` does.

use super::{with_scans, with_week};
use crate::common::Rng;

const OLD: &str = "1 9437184 /g/p/set/ file=a.h5; 1 1024 /g/q/ used=2026-12";
const NEW: &str = "1 9437184 /g/p/set_v1/ file=a.h5; 1 9216 /g/q/ used=2026-12";

#[test]
fn a_rename_is_no_growth_in_any_format() {
    let run = |command| with_week(OLD, NEW, command);
    run("dirtop --before old --format paths new").exits(0).prints("/g/q/\n").says("1 probable move");
    run("dirtop --before old --no-moves --format paths new | wc -l").ok().prints("3\n");
    run("dirtop --before old --format json new | grep -o '\"moves[^]]*'")
        .ok()
        .prints("\"moves\":[{\"from\":\"/g/p/set/\",\"to\":\"/g/p/set_v1/\",\"kb\":9216}\n");
    run("dir2folded --before old new").ok().prints(
        "/;g/;p/;set_v1/ 9216 9216\n/;g/;q/ 1 9\n\
         # compared 2026-12-10T00:00:00Z with 2026-12-17T00:00:00Z 0 0\n\
         # moved 9216 KB from /g/p/set/ to /g/p/set_v1/ 0 0\n",
    );
    run("dirtop --no-moves new").exits(2).says("go with --before");
    run("dirtop --before old --cold 1y new").exits(2).says("did not change");
    run("dirdiff --shrunk <(sed s/12-17/12-01/ new) old | dirtop --files")
        .exits(0)
        .says("dirdiff dropped the names");
}

/// Two scans of a few thousand lines, in which directories come, go, change, move and are recalled.
fn random_scans(seed: u64) -> [String; 2] {
    let (mut rng, mut sides) = (Rng::new(seed), [String::new(), String::new()]);
    let mut paths = vec![["/g/".to_string(), "/g/".to_string()]];
    for number in 0..2500 {
        let [old, new] = rng.pick(&paths).clone();
        let suffix = if rng.below(40) == 0 { "-old" } else { "" };
        let path = [format!("{old}d{number}/"), format!("{new}d{number}{suffix}/")];
        let size = (1 + rng.below(1000)) << rng.below(25);
        let mut tags = format!("user=u{} used=202{}-01", rng.below(3), rng.below(7));
        tags += if rng.below(10) == 0 { " file=big" } else { "" };
        let line = |side: usize, size, state| format!("1 {size} {} state={state} {tags};", path[side]);
        let [old, new] = match rng.below(30) {
            0 => [line(0, size, "resident"), String::new()],
            1 => [String::new(), line(1, size, "resident")],
            2 => [line(0, size, "resident"), line(1, 2 * size, "resident")],
            3 => [line(0, size, "migrated"), line(1, size, "premigrated")],
            _ => [line(0, size, "resident"), line(1, size, "resident")],
        };
        sides[0] += &old;
        sides[1] += &new;
        paths.push(path);
    }
    sides
}

#[test]
fn before_is_the_pipe_and_packed_scans_give_what_their_text_does() {
    let script = r#"set -e; for s in old new; do dirsum $s | dirpack --frame-size 4K > $s.zst; done
        for options in '' '--by user' '--older 2y' '--where user=u1' '--under /g/d0'; do
            for rows in '' '-d 3' '--own -n 50'; do
                dirtop -q --before old $options $rows --format csv new > a
                dirdiff -q ${options/--by user} old new | dirtop -q $(grep -e --by <<< $options) $rows --format csv | cmp - a
            done
            for report in 'dir2folded --min-share 0.5' 'dir2folded --files' 'dir2html --detail 30'; do
                $report -q $options --before old new > a
                $report -q $options --before old.zst new.zst | cmp - a
                $report -q $options --before <(cat old) < <(tac new) | cmp - a
            done
        done"#;
    let [old, new] = random_scans(0);
    with_week(&old, &new, script).ok();
}

#[test]
fn the_old_counts_of_a_flame_graph_are_those_of_the_old_scan() {
    let [old, new] = random_scans(7);
    let script = r#"set -e; stacks() { grep -v '^#' | awk -v n=$1 '$n { print $1, $n }'; }
        dir2folded --files --no-moves --before old new > both
        stacks 2 < both | cmp - <(dir2folded --files old)
        stacks 3 < both | cmp - <(dir2folded --files new)
        sum() { awk '{ sum += $2 } END { print sum }'; }
        dir2folded --min-share 1 --before old <(dirsum new | dirpack) | stacks 2 | sum | cmp - <(dir2folded old | sum)"#;
    with_week(&old, &new, script).ok();
}

#[test]
fn what_only_the_old_scan_has_comes_in_its_place() {
    let (old, new) = ("5→1→5→/a/\n1→1→1→/b/c/\n", "1→1→1→/b/\n");
    with_scans(old, new, "dirpack new > packed; dir2folded --before old packed")
        .ok()
        .prints("/;a/ 5 0\n/;b/ 0 1\n/;b/;c/ 1 0\n");
}

#[test]
fn what_has_just_arrived_with_old_dates_is_not_cold() {
    let same = "3 12288 /g/ ext= type=d; 5 5120 /g/idle/; 1 1024 /g/busy/ used=2026-12;";
    let old = format!("{same} 2 2048 /g/back/ state=migrated");
    let new = format!("{same} 2 2048 /g/back/ state=premigrated; 7 7168 /g/copied/");
    let cold = |options: &str| {
        let script = format!(
            r#"dir2html {options} new | tr -d '\n' | grep -oP 'id="cold".*?</table>' | grep -oE '(back|copied|idle)/'"#
        );
        with_week(&old, &new, &script).ok()
    };
    cold("").prints("copied/\nidle/\nback/\n");
    cold("--before old").prints("idle/\n");
}

#[test]
fn a_part_or_another_tree_is_not_taken_for_the_whole() {
    let run = |command| with_week(OLD, NEW, &format!("dirpack -q --split user -o parts new; {command}"));
    run("dirdiff parts/ann.dirs.zst new").exits(0).says("differ in part (old: user=ann; new: none)");
    run("dirtop --format csv parts/ann.dirs.zst").exits(0).says("only of the part user=ann");
    run("dirtop parts/ann.dirs.zst | grep Part").ok().prints("# Part: user=ann\n");
    run("dirdiff old <(sed 's/x2fg/x2fh/; s|/g/|/h/|' new)").exits(0).says("different trees");
}
