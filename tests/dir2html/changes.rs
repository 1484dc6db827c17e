//! What `dir2html --before` calls a change whose size alone would mislead.

use super::report::{Reader, columns, random_lines, tagged_scan};

/// The sums of one line of u7's, with its directory and the tags that differ.
fn line(kb: u64, bytes: u64, directory: &str, file: &str, state: &str) -> String {
    let file = if file.is_empty() { String::new() } else { format!(" file={file}") };
    format!("{kb}→1→{bytes}→/fs/{directory}/→ext=nc{file} state={state} type=f used=2026-12 user=u7\n")
}

fn open_pair(reader: &mut Reader, old: &[String], new: &[String]) {
    reader.save("old", &tagged_scan(&old.concat()));
    reader.save("scan", &tagged_scan(&new.concat()));
    reader.open("dir2html --before old scan");
}

#[test]
fn a_recall_or_a_migration_is_called_so() {
    let Some(mut reader) = Reader::start() else { return };
    let on_tape = |directory| line(0, 4 << 20, directory, "", "migrated");
    let on_disk = |directory, kb| line(kb, kb << 10, directory, "", "premigrated");
    let old = [on_tape("back"), on_disk("away", 4096), on_disk("grown", 1)];
    let new = [on_disk("back", 4096), on_tape("away"), on_disk("grown", 2)];
    for has_scripts in [false, true] {
        reader.browser.allow_scripts(has_scripts);
        open_pair(&mut reader, &old, &new);
        assert_eq!(reader.browser.texts("#grew .badge, #shrank .badge"), ["recalled", "migrated"]);
    }
    assert_eq!(columns(&reader.list("grew"), "path,fate"), ["/fs/back/ | recalled", "/fs/grown/ | "]);
}

#[test]
fn a_file_is_new_or_gone_only_if_it_cannot_have_crossed_the_naming_size() {
    let Some(mut reader) = Reader::start() else { return };
    let file = |directory, name, mb: u64| line(mb << 10, mb << 20, directory, name, "resident");
    let old = [
        file("crossed", "", 1000),
        file("fresh", "kept", 2000),
        file("fell", "f", 1050),
        file("fresh", "lost", 3000),
    ];
    let new = [
        file("crossed", "c", 1100),
        file("fresh", "kept", 2000),
        file("fell", "", 1000),
        file("fresh", "made", 5000),
    ];
    open_pair(&mut reader, &old, &new);
    let fates =
        ["/fs/crossed/c |  | new or grown", "/fs/fresh/kept | 0 | ", "/fs/fresh/made | 5120000 | new"];
    assert_eq!(columns(&reader.list("largest-files"), "path,kb_change,fate"), fates);
    let changes = columns(&[reader.list("grew"), reader.list("shrank")].concat(), "kb_change,fate");
    assert_eq!(changes, ["-3072000 | gone", "-51200 | ", "102400 | ", "5120000 | new"]);
}

#[test]
fn the_changes_are_the_same_without_scripts() {
    let Some(mut reader) = Reader::start() else { return };
    for (seed, options) in [(1, ""), (2, "--detail 8 --outline 40")] {
        let lines = Vec::from_iter(random_lines(seed, 80).split_inclusive('\n').map(String::from));
        let without =
            |nth| String::from_iter(lines.chunks(7).flat_map(|run| run.get(nth..)).flatten().cloned());
        reader.save("old", &tagged_scan(&without(1)));
        reader.save(
            "scan",
            &tagged_scan(&(without(2) + &lines[0] + &line(1 << 33, 1, "added", "", "resident"))),
        );
        let [with_scripts, plain] = [true, false].map(|has_scripts| {
            reader.browser.allow_scripts(has_scripts);
            reader.open(&format!("dir2html --before old {options} scan"));
            ["#grew", "#shrank"]
                .map(|card| reader.browser.texts(&format!("{card} tr:nth-child(-n+6) td.change")))
        });
        assert_eq!(with_scripts, plain, "seed {seed}");
        assert!(!plain[0].is_empty() && plain[1].len() == 6);
    }
}
