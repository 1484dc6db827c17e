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
        assert_eq!(
            reader.browser.texts("#grew small, #shrank small"),
            ["4.0 MiB recalled", "4.0 MiB migrated"]
        );
        for list in ["#by-owner", "#by-kind", "#totals"] {
            assert_eq!(
                reader.browser.texts(&format!("{list} small")),
                ["4.0 MiB recalled", "4.0 MiB migrated"]
            );
        }
    }
    assert_eq!(columns(&reader.list("grew"), "path,recalled_kb"), ["/fs/back/ | 4096", "/fs/grown/ | 0"]);

    // Where a recall is nearly all the change, the list still says where it was, also among a directory's own files.
    let new = [on_disk("back", 4096), on_disk("back/run", 100), on_disk("away", 4096), on_disk("grown", 1)];
    for has_scripts in [false, true] {
        reader.browser.allow_scripts(has_scripts);
        open_pair(&mut reader, &old, &new);
        assert_eq!(reader.browser.texts("#grew small, #grew .badge"), ["4.0 MiB recalled", "new"]);
        reader.sees("#grew td.name", "files here");
    }

    for page in ["u7", "index"] {
        reader.open(&format!("dir2html --before old --split user -o out scan; cat out/{page}.html"));
        reader.sees("#totals .change", "4.0 MiB recalled");
    }
    reader.sees("#pages td.change", "recalled");

    // An old scan that does not say what was on tape shows no migration.
    reader.save("scan", &tagged_scan(&[on_tape("back"), on_tape("away")].concat()));
    reader.open("dirsum --tag none old > plain; dir2html --before plain scan");
    assert_eq!(reader.browser.texts("#shrank .badge"), ["no longer here"]);
}

#[test]
fn new_data_beside_a_loss_on_tape_is_growth_and_a_loss() {
    let Some(mut reader) = Reader::start() else { return };
    let same = line(9, 9, "p/same", "", "resident");
    let old = [line(0, 14 << 30, "p/old", "x", "migrated"), same.clone()];
    let new = [line(14 << 20, 14 << 30, "p/new", "y", "resident"), same];
    for has_scripts in [false, true] {
        reader.browser.allow_scripts(has_scripts);
        open_pair(&mut reader, &old, &new);
        assert_eq!(reader.browser.texts("#grew td.change"), ["+14.0 GiB"]);
        reader.sees("#shrank td.name", "old/");
        assert_eq!(reader.browser.texts("#shrank small"), ["14.0 GiB gone from tape"]);
    }
    assert_eq!(columns(&reader.list("shrank"), "owner,gone_from_tape_bytes"), ["u7 | 15032385536"]);
    reader.browser.assert_no_errors();
}

#[test]
fn a_renamed_directory_has_moved_and_is_neither_deleted_nor_new() {
    let Some(mut reader) = Reader::start() else { return };
    let project = |name: &str| {
        let theirs = line(70, 70, &format!("{name}/theirs"), "", "resident").replace("u7", "u8");
        line(9000, 9000, &format!("{name}/data"), "", "resident") + &theirs
    };
    let old = [project("draft"), line(5, 5, "home", "", "resident")];
    let new = [project("archive/final"), line(8, 8, "home", "", "resident")];
    open_pair(&mut reader, &old, &new);
    let commands = [
        "dir2html --before old scan",
        "dir2html --before old --where user=u7 scan",
        "dir2html --before old --split user -o out scan; cat out/u7.html",
    ];
    for (command, has_scripts) in commands.into_iter().flat_map(|command| [(command, false), (command, true)])
    {
        reader.browser.allow_scripts(has_scripts);
        reader.open(command);
        assert_eq!(reader.browser.texts("#grew td.name, #shrank td.name"), ["home/"], "{command}");
        assert_eq!(reader.browser.texts("#moved .old-path"), ["was /fs/draft/"]);
    }
    let moved = columns(&reader.list("moved"), "path,old_path,kb,kb_change,fate");
    assert_eq!(moved, ["/fs/archive/final/ | /fs/draft/ | 9000 | 0 | moved"]);

    // This page starts inside the directory that has moved.
    for has_scripts in [false, true] {
        reader.browser.allow_scripts(has_scripts);
        reader.open("cat out/u8.html");
        reader.sees("#moved td.name", "/fs/archive/final/");
    }

    // Whoever was given the files never had the old path.
    reader.save("scan", &tagged_scan(&new.concat().replace("u8", "u9")));
    reader
        .run("dir2html -q --before old --split user -o given scan; grep -l draft given/u[79].html")
        .prints("given/u7.html\n");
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
    assert_eq!(changes, ["-3072000 | no longer here", "-51200 | ", "102400 | ", "5120000 | new"]);

    // A file is in doubt only by the size from which the old scan names files, however much is unnamed beside it.
    let small = file("fresh", "", 90_000);
    reader.save("scan", &tagged_scan(&(small.clone() + &file("fresh", "made", 50_000))));
    reader.save("old", &tagged_scan(&small).replace("# scan: ", "# scan: files_over=1073741824 "));
    reader.open("dir2html --before old scan");
    assert_eq!(
        columns(&reader.list("grew"), "path,kb_change,fate"),
        ["/fs/fresh/made | 51200000 | new or grown"]
    );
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
