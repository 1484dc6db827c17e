//! The list that `dirwalk` writes, made here from figures that no real tree could be made to have.

use std::path::Path;

use bstr::ByteSlice;
use dirflame::gpfs::walk_list::{self, ListedStatus};

use crate::common::sh;

const NOON: i64 = 1_768_478_400;
const FILE: ListedStatus = ListedStatus {
    inode: 7,
    device: 1,
    mode: 0o100644,
    nlink: 1,
    uid: 40001,
    gid: 50001,
    size: 5,
    blocks: 16,
    atime: NOON - 400 * 86_400,
    mtime: -5,
    btime: NOON - 500 * 86_400,
};

fn list(entries: &[(ListedStatus, &str, &str)]) -> Vec<u8> {
    let mut text = Vec::new();
    walk_list::push_head(&mut text, NOON, [(&b"/g/a"[..], false), (b"/h", false)].into_iter());
    entries.iter().for_each(|(status, parent, name)| {
        walk_list::push_record(&mut text, status, Path::new(parent).join(name).as_os_str().as_encoded_bytes())
    });
    walk_list::push_end(&mut text, entries.len() as u64, None);
    text
}

fn two_files() -> Vec<u8> {
    list(&[(FILE, "/g/a", "50%20\\\n"), (ListedStatus { mtime: 9, ..FILE }, "/h/", "y")])
}

#[test]
fn it_is_read_without_a_flag_or_a_message_and_gives_its_own_time_and_tops() {
    let head = r"# scan: btime=yes files_over=1073741824 time=2026-01-15T12:00:00Z top=\x2f";
    let tags = "ext= group=50001 type=f used=2024-12 user=40001";
    sh("gpfs-list2dir --tag all | dirsum", two_files()).ok().prints(&format!(
        "# dirs 2 begin\n{head}g\\x2fa\\x2f\n{head}h\\x2f\n8→1→5→/g/a/→{tags}\n8→1→5→/h/→{tags}\n# dirs 2 end\n"
    ));
    sh("gpfs-list2files --print0 --older 400d", two_files()).ok().prints("/g/a/50%20\\\n\0/h/y\0");
    sh("gpfs-list2files -q --print0 --older 401d", two_files()).ok().prints("");
}

#[test]
fn a_hard_link_is_known_by_its_device_and_its_inode() {
    let link = ListedStatus { nlink: 2, ..FILE };
    let entries = [(link, "/h", "x"), (link, "/g/a", "x"), (ListedStatus { device: 2, ..link }, "/h", "y")];
    sh("gpfs-list2dir | dirsum", list(&entries)).ok().prints("8→1→5→/g/a/\n8→1→5→/h/\n");
}

#[test]
fn a_cut_shows_wherever_it_falls_even_with_another_list_after_it() {
    let script = r#"cd $TMP; cat > whole
        for ((length = 1; length < $(wc -c < whole); length += STEP)); do
            head -c $length whole > cut
            gpfs-list2dir cut whole &> /dev/null && echo "$length, as a file"
            grep -q ' -- ' cut && cat cut whole | gpfs-list2dir &> /dev/null && echo "$length, joined"
        done; head -c -1 whole | gpfs-list2dir &> /dev/null && echo "the last byte"; cat whole whole | gpfs-list2dir | dirsum"#;
    sh(&script.replace("STEP", "5"), two_files()).ok().prints("16→2→10→/g/a/\n16→2→10→/h/\n");
    sh("grep -v /h/y | gpfs-list2dir", two_files()).prints_marked("8→1→5→/g/a/\n").says("--records");
    sh("grep /h/y | gpfs-list2dir", two_files()).prints_marked("8→1→5→/h/\n").says("lacks its head");
}

#[test]
fn a_selection_in_the_head_or_by_records_makes_the_scan_a_selection() {
    let scan = "gpfs-list2dir --tag type | dirsum | tr -d '\\\\' | grep -o 'select=.*Z'";
    let time = "time=2026-01-15T12:00:00Z\n";
    let excluded = two_files().replace("# scan:", r"# scan: select=--exclude\x20tmp");
    sh(scan, excluded).ok().prints(&format!("select=--excludex20tmp {time}").repeat(2));
    sh(&format!("gpfs-list2files --records --name y | {scan}"), two_files())
        .ok()
        .prints(&format!("select=--namex20yx20--records {time}").repeat(2));
    sh("gpfs-list2files --records --name y | sed '$d' | gpfs-list2dir", two_files()).exits(1);
}
