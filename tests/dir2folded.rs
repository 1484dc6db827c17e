//! dir2folded: its stacks, what it merges and says of that, and how other renderers take its output.

use crate::common::{Rng, model, need, sh};

fn escaped(path: &str) -> String {
    path.replace(';', "\\x3b").replace('\u{ffff}', "\\xef\\xbf\\xbf")
}

fn folded(dirs: &model::Dirs, column: usize) -> String {
    let line = |(path, sums): (&String, &model::Sums)| {
        format!("{} {}\n", escaped(path).split_inclusive('/').collect::<Vec<_>>().join(";"), sums[column])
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
            let pruned = model::pruned(&dirs, (total + 199) / 200);
            sh("dir2folded --min-share 0.5 | grep -v '^# '", &input).ok().prints(&folded(&pruned, 0));

            // What a directory has beyond its own sum was merged into it.
            let merged =
                pruned.iter().map(|(path, sums)| (path, sums[0] - dirs.get(path).map_or(0, |own| own[0])));
            let comment = |(path, kb): (&String, i64)| format!("# merged {kb} into {} 0\n", escaped(path));
            let comments: String = merged.filter(|(_, kb)| *kb > 0).map(comment).collect();
            sh("dir2folded --min-share 0.5 | grep '^# '", &input).ok().prints(&comments);
        }
    }
}

#[test]
fn a_subtree_at_exactly_the_share_stays() {
    let input = "7\t1\t1\t/a/\n6\t1\t1\t/b/\n9987\t1\t1\t/c/\n";
    sh("dir2folded --min-share 0.07%", input).ok().prints("/ 6\n# merged 6 into / 0\n/;a/ 7\n/;c/ 9987\n");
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
    sh(&script(100_000), "")
        .exits(0)
        .prints("/;big/ 1000099999\n# merged 100000 into /big/ 0\n")
        .says("--min-share 0.00001");
    sh(&(script(100_000) + " -q"), "").ok();

    // A directory counts once, however many files it names, and also if it has nothing else.
    let named = |count| {
        format!(r"seq {count} | sed 's,.*,1\t1\t1\t/&/\tfile=a\n1\t1\t1\t/&/\tfile=b,' | dir2folded --files")
    };
    sh(&(named(100_000) + " | wc -l"), "").ok().prints("200000\n");
    sh(&named(100_001), "").exits(0).says("over 100,000 directories");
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
    sh(script, new)
        .ok()
        .prints("/ 1 10\n# merged 10 into / 0 0\n/;gone/ 50 0\n/;kept/ 49 490\n/;new/ 0 500\n");
    sh("dir2folded --min-share 10 --before /dev/null", new)
        .exits(0)
        .prints("/ 0 10\n# merged 10 into / 0 0\n/;kept/ 0 490\n/;new/ 0 500\n");
    sh("dir2folded --before -", new).refuses("cannot both be stdin");
}

const TAGGED: &str = "\
# dirs 2 begin
# scan: time=2026-12-25T02:00:00Z
4\t1\t0\t/a/\tuser=u1042
6\t1\t0\t/a/\tuser=u1043
900\t1\t0\t/a/\tfile=job;\\x207 user=u1042
80\t1\t0\t/b/\tfile=core user=u1043
7\t1\t0\t/b/\tfile= user=u1043
3\t1\t0\t/b/small/\tfile=log user=u1042
# dirs 2 end
";

#[test]
fn tags_are_summed_away_and_named_files_can_be_leaves() {
    sh("dir2folded", TAGGED).ok().prints("/;a/ 910\n/;b/ 87\n/;b/;small/ 3\n");
    sh("dir2folded --where user=u1043", TAGGED).ok().prints("/;a/ 6\n/;b/ 87\n");
    let a = "/;a/ 10\n/;a/;job\\x3b\\x207 900\n";
    sh("dir2folded --files", TAGGED).ok().prints(&format!("{a}/;b/ 7\n/;b/;core 80\n/;b/;small/;log 3\n"));
    let b = "/;b/ 3\n# merged 3 into /b/ 0\n/;b/ 7\n/;b/;core 80\n";
    sh("dir2folded --files --min-share 1", TAGGED).ok().prints(&format!("{a}{b}"));
    sh("dir2folded --files | folded2svg --countname kb | grep -o '<title>job[^(]*'", TAGGED)
        .ok()
        .prints("<title>job; 7 \n");
}

#[test]
fn it_says_when_its_input_was_already_pruned() {
    sh("dirsum --min 50K | dir2folded", TAGGED).ok().prints("/;a/ 910\n/;b/ 90\n# merged earlier 0\n");
}

#[test]
fn other_renderers_draw_the_same_with_the_comments_as_without() {
    let dirs = model::text(&model::random_dirs(&mut Rng::new(3), 1500));
    for (program, start) in [("flamegraph.pl", "perl"), ("inferno-flamegraph", "")] {
        let Some(renderer) = need(program) else { continue };
        for (folding, drawing) in [("", ""), ("", "--reverse"), ("--before <(sed -n 1~2p $TMP/dirs)", "")] {
            // Each box is a title followed by a rectangle. Their order, and without --hash their colour, vary.
            let script = format!(
                r#"cat >$TMP/dirs
                dir2folded --min-share 0.5 {folding} $TMP/dirs >$TMP/folded
                printf '# %s 0{}\n' 'merged earlier' 'moved 8 KB from /a/ to /b/' >>$TMP/folded
                draw() {{ {start} {} --hash {drawing} | grep -a '<title>' | LC_ALL=C sort; }}
                draw <$TMP/folded >$TMP/with
                grep -v '^# ' $TMP/folded | draw | cmp - $TMP/with &&
                    (($(grep -c '^# ' $TMP/folded) > 5 && $(grep -ao '<title>' $TMP/with | wc -l) > 20))"#,
                if folding.is_empty() { "" } else { " 0" },
                renderer.display()
            );
            sh(&script, &dirs).ok();
        }
    }
}
