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
fn what_is_too_deep_for_a_line_counts_in_an_ancestor_and_is_in_no_list() {
    in_scratch(
        r#"mkdir t; printf 123 > t/near
        (cd t; perl -e 'for (1..4200) { mkdir "d"; chdir "d" or die } open F, ">far"; print F 12345')
        dirwalk -q t > list; status=$?; rm -rf t; gpfs-list2dir -q --tag all list > scan || exit
        dirsum -d 0 --tag none scan | cut -f2; dirsum -d 0 --tag none --where type=f scan | cut -f3
        gpfs-list2files -q list | sed 's,.*/,,'; exit $status"#,
    )
    .exits(0)
    .prints("4203\n8\nnear\n")
    .says("/t/d/d/d/")
    .says("too deep or too long");
}

#[test]
fn a_low_limit_means_fewer_threads() {
    in_scratch("ulimit -n 20; dirwalk . > list").exits(0).says("ulimit -n allows 2 of 64 threads");
}
