//! The three core filters together, against a naive model, `du` and other people's renderers.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::common::{Rng, model, need, sh, sh_with};

#[test]
fn sums_equal_the_models_whatever_the_order_and_the_split() {
    for seed in 0..12 {
        let mut rng = Rng::new(seed);
        let mut files = model::files(&mut rng, 20 << (seed % 9));
        let expected = model::text(&model::sums(&files));
        sh("gpfs-list2dir | dirsum", model::list(&files)).ok().prints(&expected);
        rng.shuffle(&mut files);
        sh("gpfs-list2dir | dirsum | dirsum", model::list(&files)).ok().prints(&expected);
        let split = "cd $TMP; gpfs-list2dir | split -e -n r/5 - part; for p in part*; do dirsum $p > $p.dirs; done; dirsum *.dirs";
        sh(split, model::list(&files)).ok().prints(&expected);
    }
}

#[test]
fn every_way_to_write_a_list_gives_the_same_sums() {
    let files = model::files(&mut Rng::new(1), 2000);
    let mut expected = model::sums(&files);
    model::credit(&mut expected, "/", [0, -1, 0]);
    expected.retain(|_, [_, files, _]| *files > 0);
    let percent = |raw: &[u8], kept: &[u8]| -> Vec<u8> {
        let is_kept =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.~".contains(byte) || kept.contains(byte);
        raw.iter()
            .flat_map(|byte| if is_kept(byte) { vec![*byte] } else { format!("%{byte:02X}").into() })
            .collect()
    };
    type Encoding<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;
    let ways: [(&str, Encoding, &[u8]); 5] = [
        ("", &|raw| percent(raw, b""), b"\n"),
        ("", &|raw| percent(raw, b"/"), b"\r\n"),
        ("--escape percent", &|raw| percent(raw, b"/ "), b"\n"),
        ("-0", &<[u8]>::to_vec, b"\0"),
        ("-0 --show '{size} {_} {kb}'", &<[u8]>::to_vec, b"\0"),
    ];
    for (options, encode, end) in ways {
        let record = |file: &model::File| {
            let show = format!("{} -rw-r--r-- {}", file.size, file.kb);
            [b"7 9 0  ", &encode(show.as_bytes())[..], b" -- ", &encode(&file.dir), &encode(&file.name), end]
                .concat()
        };
        let list: Vec<u8> = files.iter().flat_map(record).collect();
        sh(&format!("gpfs-list2dir {options} | dirsum"), list).ok().prints(&model::text(&expected));
    }
}

#[test]
fn reads_may_end_anywhere() {
    let files = model::files(&mut Rng::new(2), 300);
    for size in [1, 7, 61, 4093] {
        let script = format!("dd bs={size} status=none | gpfs-list2dir | dd bs={size} status=none | dirsum");
        sh(&script, model::list(&files)).ok().prints(&model::text(&model::sums(&files)));
    }
}

#[test]
fn printf_undoes_the_spelling_and_grep_sees_text() {
    let name: Vec<u8> = (1..=255).filter(|&byte| byte != b'/').collect();
    let record = [b"1 1 0 1 -rw-r--r-- 1 -- /", &name[..], b"/file\0"].concat();
    let ran = sh(r#"printf %b "$(gpfs-list2dir -0 | LC_ALL=C.UTF-8 grep / | cut -f4)""#, record).ok();
    assert_eq!(ran.stdout, [b"/", &name[..], b"/"].concat());
}

#[test]
fn a_real_tree_with_hard_links_has_the_total_of_du() {
    let folder = tempfile::tempdir().unwrap();
    let mut rng = Rng::new(3);
    let mut made = Vec::new();
    for (at, file) in model::files(&mut rng, 300).iter().enumerate() {
        let dir = folder.path().join(OsStr::from_bytes(&file.dir[1..]));
        let path = dir.join(format!("file-{at}"));
        // A few random names are longer than a file system allows.
        if std::fs::create_dir_all(dir).is_err() {
            continue;
        }
        match at % 4 {
            2 if !made.is_empty() => std::fs::hard_link(rng.pick(&made), &path).unwrap(),
            3 => std::os::unix::fs::symlink("nowhere", &path).unwrap(),
            _ => std::fs::write(&path, vec![1; 1 + rng.below(40_000)]).map(|()| made.push(path)).unwrap(),
        }
    }
    let total = |options: &str| {
        let script = format!(
            r"sync -f $TMP; find $TMP -printf '%i %D 0 %s %M %k %n -- %p\0' |
              gpfs-list2dir -0 --show '{{size}} {{mode}} {{kb}} {{nlink}}' {options} | dirsum -d 0 | cut -f1"
        );
        sh_with(folder.path(), &script, "").ok().text().to_owned()
    };
    let (once, each) = (total(""), total("--links each"));
    assert_ne!(once, each);
    sh_with(folder.path(), "du -sk $TMP | cut -f1; du -skl $TMP | cut -f1", "").ok().prints(&(once + &each));
}

#[test]
fn other_renderers_draw_each_directory_once_with_its_total() {
    let mut files = model::files(&mut Rng::new(4), 600);
    files.iter_mut().for_each(|file| file.kb = 1 + file.kb % 50);
    // Older releases of flamegraph.pl show them as parentheses.
    let without_angles = |frame: &str| frame.replace('<', "(").replace('>', ")");
    let mut expected = BTreeMap::new();
    for (path, [kb, ..]) in model::subtree_totals(&model::sums(&files)) {
        let frame = path.split_inclusive('/').next_back().unwrap();
        let frame = frame.replace(';', "\\x3b").replace('\u{ffff}', "\\xef\\xbf\\xbf");
        *expected.entry((without_angles(&frame), kb)).or_insert(0) += 1;
    }
    for renderer in ["flamegraph.pl", "inferno-flamegraph"].into_iter().filter_map(need) {
        let perl = if renderer.extension().is_some() { "perl" } else { "" };
        let script = format!(
            "gpfs-list2dir | dirsum | dir2folded | {perl} {} --minwidth 0 --countname kb",
            renderer.display()
        );
        let svg = sh(&script, model::list(&files)).exits(0);
        let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(svg.text(), options).unwrap();
        let mut drawn = BTreeMap::new();
        for title in document.descendants().filter(|node| node.has_tag_name("title")) {
            if let Some((frame, numbers)) = title.text().unwrap().rsplit_once("/ (") {
                let kb: i64 = numbers.split(' ').next().unwrap().replace(',', "").parse().unwrap();
                *drawn.entry((without_angles(frame) + "/", kb)).or_insert(0) += 1;
            }
        }
        assert_eq!(drawn, expected, "{}", renderer.display());
    }
}

#[test]
fn the_mark_reaches_the_end_through_sort_and_without_pipefail() {
    let cut = "1 1 0  1 -rw-r--r-- 8 -- /g/b/n\n2 1 0  1 -rw-r--r-- 4 -- /g/a/unfini";
    sh("set +o pipefail; gpfs-list2dir | sort | dirsum | tac | dir2folded", cut)
        .prints_marked("/;g/;a/ 4\n/;g/;b/ 8\n")
        .says("dir2folded: warning: stdin:1: the input is marked incomplete: the list was cut short");
    sh("set +o pipefail; gpfs-list2dir /no/such/list | dirsum | dir2folded", "").prints_marked("");
}
