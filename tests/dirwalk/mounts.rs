//! Other file systems within the tree, mounted in a namespace of the test's own.

use super::FUNCTIONS;
use crate::common::{Ran, need, sh, skip};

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
    ran.exits(0).prints("t t/a t/a/n ").says("/t/a/to-a is a mount of /");
}

#[test]
fn a_tree_that_a_bind_mount_shows_again_counts_once_unless_its_original_is_not_walked() {
    let script = "mkdir -p t/{a,b,y,z} outside; touch t/z/n outside/o; mount --bind t/z t/a
        mount --bind outside t/y; mount --bind outside t/b
        paths -x t; echo; left_out t; echo; paths --exclude z --exclude b t";
    let Some(ran) = with_mounts(script) else { return };
    ran.ok().prints("t t/b t/b/o t/z t/z/n \nt/a/ t/y/ \nt t/a t/a/n t/y t/y/o ");
}

#[test]
fn a_repeated_inode_without_a_mount_makes_the_list_incomplete() {
    // With its table of mounts hidden, a bind mount looks as a subvolume does over NFS.
    let script = "mkdir -p t/a/sub; mount --bind t t/a/sub; mount -t tmpfs none /proc
        dirwalk -q t | grep -c '^# incomplete'";
    let Some(ran) = with_mounts(script) else { return };
    ran.exits(1).prints("1\n").says("/t/a/sub has the device and inode of /");
}

#[test]
fn mounts_that_are_left_out_are_counted_named_and_never_touched() {
    if need("strace").is_none() {
        return;
    }
    let script = r#"mkdir -p t/{1..6} 't/a b' t/c; for point in t/[1-6] 't/a b'; do mount -t tmpfs none "$point"; done
        touch t/1/n t/c/n; mount --bind t/1/n t/c/n; left_out -x t
        strace -f -o log -e trace=%file dirwalk -x t > list; ! grep -E '.(a b|n).,' log"#;
    let Some(ran) = with_mounts(script) else { return };
    ran.exits(0)
        .prints(r"t/1/ t/2/ t/3/ t/4/ t/5/ t/6/ t/a\x20b/ t/c/ ")
        .says("note: left out 8 other file systems: /")
        .says("/t/5, ...\n");
}

#[test]
fn a_mount_that_another_one_hides_leaves_nothing_out() {
    let script =
        "mkdir -p t/a; mount -t tmpfs none t/a; mount -t tmpfs none t; mkdir t/a; touch t/a/n; paths -x t";
    let Some(ran) = with_mounts(script) else { return };
    ran.ok().prints("t t/a t/a/n ");
}

#[test]
fn a_users_fuse_mount_is_no_error_on_one_file_system() {
    let mount = "exec 5<> /dev/fuse; mount -i -t fuse -o fd=5,rootmode=40000,user_id=4321,group_id=4321 x";
    if sh(&format!("unshare -m bash -c '{mount} $TMP'"), "").code != Some(0) {
        return skip("root and /dev/fuse");
    }
    let script = format!(
        "{FUNCTIONS}\nmkdir -p t/remote; {mount} t/remote; exec 5>&-; left_out -x t || exit; dirwalk -q t > list"
    );
    sh("unshare -m bash -o pipefail", script).prints("t/remote/ ").exits(1).says("/t/remote: ");
}

#[test]
fn an_overlay_keeps_its_files() {
    let script =
        "mkdir low up t; mount -t tmpfs none low; mount -t tmpfs none up; mkdir up/{u,w} low/a; touch low/a/n
        mount -t overlay none -o lowerdir=low,upperdir=up/u,workdir=up/w,xino=off t; touch t/m; paths -x t";
    let Some(ran) = with_mounts(script) else { return };
    ran.ok().prints("t t/a t/a/n t/m ");
}

#[test]
fn the_head_says_where_reads_leave_no_trace() {
    let script = r#"mkdir t; mount -t tmpfs none t; mkdir t/a; mount -t tmpfs -o noatime none t/a; mkdir t/a/b
        for operands in t/a/b t '-x t'; do dirwalk -q $operands | grep -c '^# scan.*atime=no'; done; true"#;
    let Some(ran) = with_mounts(script) else { return };
    ran.ok().prints("1\n1\n0\n");
}
