//! Other file systems within the tree, mounted in a namespace of the test's own.

use super::FUNCTIONS;
use crate::common::{Ran, sh, skip};

fn with_mounts(script: &str) -> Option<Ran> {
    if sh("unshare -rm mount -t tmpfs none $TMP", "").code != Some(0) {
        skip("the right to mount in a user namespace");
        return None;
    }
    Some(sh("unshare -rm bash -o pipefail", format!("{FUNCTIONS}\n{script}")))
}

#[test]
fn one_file_system_is_as_in_du() {
    let script = "mkdir -p t/other; touch t/n; mount -t tmpfs none t/other; seq 9000 > t/other/m
        paths t; echo; paths -x t; echo; paths --one-file-system t t/other; (($(kb -x t) == $(du_kb -x t)))";
    let Some(ran) = with_mounts(script) else { return };
    ran.ok().prints("t t/n t/other t/other/m \nt t/n \nt t/n t/other t/other/m ");
}

#[test]
fn hard_links_with_one_inode_number_on_two_devices_are_two_files() {
    let script = "for top in t/a t/b; do mkdir -p $top; mount -t tmpfs none $top; seq 9000 > $top/n; ln $top/n $top/m; done
        (($(kb t) == $(du_kb t) && $(kb t) > $(kb t/a) * 3 / 2))";
    let Some(ran) = with_mounts(script) else { return };
    ran.ok();
}

#[test]
fn a_loop_through_a_bind_mount_counts_once() {
    let script =
        "mkdir -p t/a/{to-top,to-a}; touch t/a/n; mount --bind t t/a/to-top; mount --bind t/a t/a/to-a
        paths t; dirwalk t > list";
    let Some(ran) = with_mounts(script) else { return };
    ran.exits(0).prints("t t/a t/a/n ").says("/t/a/to-a leads back to a directory above it");
}
