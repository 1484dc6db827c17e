mod common;

use common::{Rng, model, sh};

fn folded(dirs: &model::Dirs, column: usize) -> String {
    let line = |(path, sums): (&String, &model::Sums)| {
        let escaped = path.replace(';', "\\x3b").replace('\u{ffff}', "\\xef\\xbf\\xbf");
        format!("{} {}\n", escaped.split_inclusive('/').collect::<Vec<_>>().join(";"), sums[column])
    };
    dirs.iter().filter(|(_, sums)| sums[column] != 0).map(line).collect()
}

#[test]
fn folding_and_pruning_agree_with_the_model_in_any_order() {
    for seed in 0..8 {
        let mut rng = Rng::new(seed);
        let dirs = model::random_dirs(&mut rng, 1500);
        let total = model::subtree_totals(&dirs)["/"][0];
        for input in [model::text(&dirs), model::shuffled_text(&dirs, &mut rng)] {
            for (column, value) in ["kb", "files", "bytes"].into_iter().enumerate() {
                sh(&format!("dir2folded --value {value}"), &input).ok().prints(&folded(&dirs, column));
            }
            sh("dir2folded --min-share 0.5", &input)
                .ok()
                .prints(&folded(&model::pruned(&dirs, (total + 199) / 200), 0));
        }
    }
}

#[test]
fn a_subtree_at_exactly_the_share_stays() {
    let input = "7\t1\t1\t/a/\n6\t1\t1\t/b/\n9987\t1\t1\t/c/\n";
    sh("dir2folded --min-share 0.07%", input).ok().prints("/ 6\n/;a/ 7\n/;c/ 9987\n");
    sh("dir2folded --min-share 101", input).refuses("from 0 to 100");
}

#[test]
fn pruning_starts_past_100000_directories() {
    let script = |count| {
        format!(
            r"{{ printf '999999999\t1\t1\t/big/\n'; seq {count} | sed 's,.*,1\t1\t1\t/big/&/,'; }} | dir2folded"
        )
    };
    sh(&(script(99_999) + " | wc -l"), "").ok().prints("100000\n");
    sh(&script(100_000), "").exits(0).prints("/;big/ 1000099999\n").says("--min-share 0");
    sh(&(script(100_000) + " -q"), "").ok();
}

#[test]
fn a_key_cannot_pass_for_a_comment() {
    sh("dir2folded", "1\t1\t1\t# a:/b\u{fffe}/\n").ok().prints("\\x23 a:/;b\\xef\\xbf\\xbe/ 1\n");
}

#[test]
fn what_cannot_be_drawn_is_refused_with_the_remedy() {
    sh("dir2folded", "0\t3\t0\t/g/\n").refuses("--value files");
    sh("dir2folded", "9\t1\t1\t/a/\n-1\t1\t1\t/b/\n").refuses("--grown");
    sh("dir2folded", "9\t1\t1\t/a/\n-1\t1\t1\t/a/\n").ok().prints("/;a/ 8\n");
}

#[test]
fn before_prunes_only_what_is_small_in_both_scans() {
    let script = r"dir2folded --min-share 10 --before <(printf '50\t1\t1\t/gone/\n49\t1\t1\t/kept/\n1\t1\t1\t/small/\n')";
    let new = "500\t1\t1\t/new/\n490\t1\t1\t/kept/\n10\t1\t1\t/small/\n0\t1\t1\t/zero/\n";
    sh(script, new).ok().prints("/ 1 10\n/;gone/ 50 0\n/;kept/ 49 490\n/;new/ 0 500\n");
    sh("dir2folded --min-share 10 --before /dev/null", new)
        .exits(0)
        .prints("/ 0 10\n/;kept/ 0 490\n/;new/ 0 500\n");
    sh("dir2folded --before -", new).refuses("cannot both be stdin");
}
