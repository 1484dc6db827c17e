//! Trees that change during the walk.

use super::in_scratch;
use crate::common::{Ran, need};

/// Runs `change` while the walk is held up by its pipe in one of `t/a` and `t/b`, having looked at both names
/// but opened only that one, which is `$busy`. The other is `$waiting`. Each gives far more than a pipe holds.
/// Change `$waiting` first, since the walk may move on as soon as `$busy` is gone.
fn walk_during(limit: &str, change: &str) -> Ran {
    in_scratch(&format!(
        r#"long=$(printf %0250d 0); mkdir -p t/{{a,b}}/$long/$long/$long outside/$long/$long/$long
        for top in t/a t/b; do (cd $top/$long/$long/$long; seq -f %0200g 2500 | xargs touch); done
        touch outside/secret outside/$long/$long/$long/secret
        (ulimit -n {limit}; exec timeout 60 dirwalk -q -j 1 t) | {{
            while IFS= read -r line; do printf '%s\n' "$line"; [[ $line != */t/[ab] ]] || break; done
            busy=t/${{line##*/}}; waiting=t/$(tr ab ba <<< ${{line##*/}}); {change}; cat
        }} > list || exit
        entries list > paths || exit
        echo $(grep -c secret paths) $(grep -c '/t/[ab]$' paths)"#
    ))
}

#[test]
fn a_directory_that_becomes_a_symlink_does_not_lead_outside() {
    // With the low limit, the busy directory has to be opened again from the top.
    for limit in ["7", "256"] {
        let swap = "for top in $waiting $busy; do mv $top gone-${top#t/}; ln -s $PWD/outside $top; done";
        walk_during(limit, swap).ok().prints("0 1\n");
    }
}

#[test]
fn a_directory_that_becomes_a_fifo_does_not_hang_the_walk() {
    walk_during("256", "mv $waiting gone; mkfifo $waiting").ok().prints("0 1\n");
}

#[test]
fn what_vanishes_is_no_error() {
    for limit in ["7", "256"] {
        walk_during(limit, "rm -r $waiting $busy").ok().prints("0 1\n");
    }
}

#[test]
fn files_that_stay_are_all_found_amid_churn() {
    in_scratch(
        r#"mkdir -p t/{1..20}; touch t/{1..20}/stays{1..20}
        while [[ ! -e stop ]]; do
            mkdir -p t/{1..20}/d/e; touch t/{1..20}/{,d/,d/e/}n; mv t/1/d t/2/moved; rm -r t/*/[dmn]*
        done &
        for _ in {1..20}; do dirwalk -q t | gpfs-list2files -q | grep -c stays || echo failed; done | sort -u
        touch stop; wait"#,
    )
    .ok()
    .prints("400\n");
}

#[test]
fn a_lost_mount_is_not_taken_for_files_that_vanished() {
    if need("strace").is_none() {
        return;
    }
    for fault in
        ["getdents64:error=ESTALE:when=3+", "statx:error=ESTALE:when=5+", "getdents64:error=EIO:when=3+"]
    {
        let ran = in_scratch(&format!(
            "mkdir -p t/a; touch t/a/n; strace -o log -e inject={fault} dirwalk -q -j 1 t | grep -c '^# incomplete'"
        ));
        ran.exits(1).prints("1\n").says("/t/a");
    }
}
