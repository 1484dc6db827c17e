//! Depth, path length and width are limited by neither descriptors nor the length of a system call's path.

use super::in_scratch;

/// Compares the paths of a walk under each limit with those of find.
fn assert_agrees_with_find(tree: &str) {
    let script = format!(
        r#"set -e; mkdir t; (cd t; {tree}); find $PWD/t -print0 | LC_ALL=C sort -z > expected
        for limit in 7 8 12 64 $(ulimit -n); do
            (ulimit -n $limit; exec dirwalk -q t) | entries --print0 | LC_ALL=C sort -z | cmp - expected
        done"#
    );
    in_scratch(&script).ok();
}

#[test]
fn a_deep_tree_with_work_left_at_each_level() {
    assert_agrees_with_find(
        "for level in {1..150}; do name=$(printf %050d $level); mkdir a $name z; : > a/n; : > z/n; cd $name; done",
    );
}

#[test]
fn wide_directories_within_each_other() {
    assert_agrees_with_find("for level in 1 2 3 4; do touch {1..2500}; mkdir d{1..40}; cd d20; done");
}

#[test]
fn four_thousand_levels_overflow_no_stack() {
    // The tree is put together from parts, since mkdir takes no longer path.
    in_scratch(
        r#"mkdir -p t/$(printf 'd/%.0s' {1..1999})
        deep=u/$(printf 'd/%.0s' {1..1999}); mkdir -p $deep; mv t ${deep}d
        dirwalk -q u | tail -n 1; rm -rf u"#,
    )
    .ok()
    .prints("# dirwalk 1 end 4000\n");
}

#[test]
fn a_low_limit_means_fewer_threads() {
    in_scratch("ulimit -n 20; dirwalk . > list").exits(0).says("ulimit -n allows 2 of 64 threads");
}
