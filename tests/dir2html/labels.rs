//! No label on dir2html's page may lead its reader to delete the wrong thing.

use super::report::{Reader, columns, graph_box, random_lines, tagged_scan};

/// u7's files are all old. u8 still uses `mixed/`, and has most of `shared/`.
const LINES: &str = "\
0→5→0→/fs/→ext= state=resident type=d used=2026-12 user=u7
4920→492→4920→/fs/mixed/→ext=nc state=resident type=f used=2022-06 user=u7
80→8→80→/fs/mixed/→ext=nc state=resident type=f used=2026-12 user=u8
1024→1→1024→/fs/shared/→ext=nc state=resident type=f used=2020-01 user=u7
9216→9→9216→/fs/shared/→ext=nc state=resident type=f used=2020-02 user=u8
2048→2→2048→/fs/own/→ext=nc state=resident type=f used=2019-01 user=u7
88→11→214748364800→/fs/stubs/→ext=nc state=migrated type=f used=2018-01 user=u7
";

fn reader_with_scan() -> Option<Reader> {
    let reader = Reader::start()?;
    reader.save("scan", &tagged_scan(LINES));
    Some(reader)
}

/// A column of the row of one directory, as the list's CSV has it.
fn field(reader: &mut Reader, list: &str, path: &str, column: &str) -> String {
    reader.list(list).iter().find(|row| row["path"] == path).expect("the list has the path")[column].clone()
}

#[test]
fn unused_is_judged_on_everyones_files() {
    let Some(mut reader) = reader_with_scan() else { return };
    let page_of_u7 = "dir2html --split user -o out scan; cat out/u7.html";
    let views = [
        ("dir2html scan", Some(("#by-age button", "Over 3 years")), "2026-12"),
        ("dir2html scan", Some(("#by-owner button", "u7")), "2026-12"),
        ("dir2html --where user=u7 scan", None, "2026-12"),
        ("dir2html --older 3y scan", None, "2026-12"),
        (page_of_u7, None, "2026-09 or later"),
    ];
    for (command, filter, last_use) in views {
        reader.open(command);
        filter.inspect(|(buttons, text)| reader.click_text(buttons, text));
        reader.sees(&graph_box("mixed/"), "in use");
        reader.sees(&graph_box("own/"), "unused 7 years");
        assert_eq!(field(&mut reader, "contents", "/fs/mixed/", "last_used"), last_use, "{command}");
        assert_eq!(columns(&reader.list("cold"), "path"), ["/fs/own/", "/fs/shared/", "/fs/stubs/"]);
    }
    reader.browser.allow_scripts(false);
    reader.open(page_of_u7);
    assert_eq!(reader.browser.text("#contents td.used"), "2026-09 or later");
}

#[test]
fn a_cold_row_says_that_it_holds_others_data_too() {
    let Some(mut reader) = reader_with_scan() else { return };
    reader.open("dir2html scan");
    assert!(reader.browser.texts("#cold .badge").is_empty());
    reader.click_text("#by-owner button", "u7");
    let caution = "also holds others’ data: 10.0 MiB in all";
    assert_eq!(reader.browser.texts("#cold .badge"), [caution]);
    assert_eq!(field(&mut reader, "cold", "/fs/shared/", "caution"), caution);
    assert_eq!(field(&mut reader, "cold", "/fs/own/", "caution"), "");

    for has_scripts in [true, false] {
        reader.browser.allow_scripts(has_scripts);
        reader.open("dir2html --split user -o out scan; cat out/u7.html");
        assert_eq!(reader.browser.texts("#cold .badge"), ["also holds others’ data"]);
        reader.sees("#cold td.name:has(.badge)", "shared/");
        assert!(!reader.browser.text("main").contains("u8"));
    }
}

#[test]
fn a_cold_row_gives_what_is_on_disk_and_what_is_on_tape() {
    let Some(mut reader) = reader_with_scan() else { return };
    for has_scripts in [false, true] {
        reader.browser.allow_scripts(has_scripts);
        reader.open("dir2html scan");
        let last_row = reader.browser.texts("#cold tbody tr:last-child :is(td.name, td.size, td.tape)");
        assert_eq!(last_row, ["stubs/", "88.0 KiB", "200.0 GiB"]);
    }
    assert_eq!(field(&mut reader, "cold", "/fs/stubs/", "bytes_on_tape"), "214748364800");
}

#[test]
fn ages_show_their_months() {
    let Some(mut reader) = reader_with_scan() else { return };
    reader.open("dir2html scan");
    assert_eq!(
        columns(&reader.list("by-age"), "age,months"),
        ["Over 3 years | up to 2023-11", "Under 30 days | 2026-11 on"]
    );
    let months = "getComputedStyle(document.querySelector('#by-age .label'), '::after').content";
    assert!(reader.browser.eval(months).as_str().unwrap().contains("2026-11 on"));
    reader.sees("#cold .lead", "last used before 2025-12");
    reader.sees("#totals .idle", "before 2025-12");
    reader.click_text("#by-age button", "Over 3 years");
    assert_eq!(reader.browser.texts("#filters .chip"), ["Last use: Over 3 years (up to 2023-11)"]);
    reader.open("dir2html --older 1y scan");
    reader.sees("#selection", "months before 2025-12");
}

#[test]
fn nothing_that_holds_excluded_files_is_cold_or_unused() {
    let Some(mut reader) = reader_with_scan() else { return };
    reader
        .save("kept", &tagged_scan("1→1→1→/fs/own/keep/→ext= state=resident type=f used=2019-01 user=u7\n"));
    reader.open("dir2html --exclude keep scan kept");
    assert_eq!(columns(&reader.list("cold"), "path"), ["/fs/shared/", "/fs/stubs/"]);
    assert!(!reader.browser.text(&graph_box("own/")).contains("unused"));
    reader.sees("#selection", "--exclude keep");
}

#[test]
fn a_saved_list_says_what_it_is_of_and_whether_it_is_partial() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(&random_lines(3, 300)));
    reader.open("dir2html scan");
    assert!(!reader.copied_by("#cold .copy").contains("# partial"));

    reader.open("dir2html --detail 60 --title Climate scan");
    reader.browser.open_fragment("#owner=u7&cold=2y");
    reader.sees("#cold .total", "at least");
    reader.browser.download_by("#cold .save", reader.folder.path());
    let script = "ls *.csv; grep '^#' *.csv | cut -c1-80";
    reader.run(script).ok().prints(
        "cold-2y-Climate-fs-u7-2026-12-25.csv\n\
         # list: Cold directories: unused for 2 years (last used before 2024-12)\n\
         # page: Climate\n# directory: /fs/\n# filter: Owner: u7\n# scanned: 2026-12-25\n\
         # partial: smaller directories are cold too and the page does not list them\n\
         # warning: Take care: the scan is an older one that does not record its top - if\n",
    );
}

#[test]
fn what_could_be_freed_comes_first_and_is_told_from_what_is_unused() {
    let Some(mut reader) = reader_with_scan() else { return };
    for has_scripts in [true, false] {
        reader.browser.allow_scripts(has_scripts);
        reader.open("dir2html scan");
        assert_eq!(reader.browser.text(".card h2"), "Cold directories");
        let figures = reader.browser.texts("#totals :is(.idle, .cold) dt + dd, #cold .total");
        assert_eq!(figures, ["16.9 MiB", "12.1 MiB", "12.1 MiB in 3 directories"]);
        reader.sees("#cold", "Of the 16.9 MiB unused for a year, 4.8 MiB lies beside newer files");
        reader.sees("#cold", "Look before you delete");
    }
    // The headline counts the cold directories that the page does not carry too.
    reader.open("dir2html --detail 3 scan");
    assert_eq!(reader.browser.text("#totals .cold dt + dd"), "12.1 MiB");
    reader.sees("#cold", "With those, 12.1 MiB is cold, in 3 directories");
}

#[test]
fn the_cold_list_says_what_the_scan_cannot_know() {
    let Some(mut reader) = Reader::start() else { return };
    let scan =
        |words: &str, lines: &str| tagged_scan(lines).replace("# scan: ", &format!("# scan: {words} "));
    let (without_directories, top) = (LINES.split_once('\n').unwrap().1, r"top=\x2ffs\x2f");
    let doubts = [
        (scan(&format!("btime=yes {top}"), LINES), None),
        (scan(&format!("btime=no {top}"), LINES), Some("no creation times")),
        (scan(&format!("btime=yes {top}"), without_directories), Some("no entry of type d")),
        (tagged_scan(LINES), Some("does not record its top")),
    ];
    for has_scripts in [true, false] {
        reader.browser.allow_scripts(has_scripts);
        for (scan, doubt) in &doubts {
            reader.save("scan", scan);
            reader.open("dir2html scan");
            let text = reader.browser.text("#cold");
            let said = doubts.iter().filter_map(|doubt| doubt.1).filter(|words| text.contains(words));
            assert_eq!(Vec::from_iter(said), Vec::from_iter(*doubt));
        }
    }
}

#[test]
fn where_scans_are_added_up_no_cold_row_is_above_their_tops() {
    let Some(mut reader) = Reader::start() else { return };
    for name in ["a", "b"] {
        let lines =
            format!("0→1→0→/fs/lab/→type=d used=2026-12\n8→1→8→/fs/lab/{name}/→type=f used=2020-01\n");
        let words = format!(r"# scan: btime=yes top=\x2ffs\x2flab\x2f{name}\x2f ");
        reader.save(name, &tagged_scan(&lines).replace("# scan: ", &words));
    }
    reader.open("dir2html a b");
    assert_eq!(columns(&reader.list("cold"), "path"), ["/fs/lab/a/", "/fs/lab/b/"]);
}

#[test]
fn subdirectories_are_not_other_data() {
    let Some(mut reader) = reader_with_scan() else { return };
    let more = "4→1→4096→/fs/own/→ext= state=resident type=d used=2026-12 user=u7\n\
                8→1→8→/fs/shared/→ext=txt state=resident type=f used=2020-01 user=u7\n";
    reader.save("more", &tagged_scan(more));
    reader.open("dir2html scan more");
    reader.browser.open_fragment("#kind=nc");
    assert_eq!(field(&mut reader, "cold", "/fs/own/", "caution"), "");
    assert_eq!(
        field(&mut reader, "cold", "/fs/shared/", "caution"),
        "also holds other data: 10.0 MiB in all"
    );
    reader.click_text("#filters .chip", "Kind: *.nc");
    reader.click_text("#by-age button", "Over 3 years");
    assert!(reader.browser.texts("#cold .badge").is_empty());
}

#[test]
fn an_owners_cold_list_has_the_directories_in_outline_that_are_mainly_theirs() {
    let Some(mut reader) = Reader::start() else { return };
    let lines = "\
90000→900→90000→/fs/big/→ext=nc state=resident type=f used=2026-12 user=u1
900→9→900→/fs/old/→ext=nc state=resident type=f used=2019-01 user=u2
100→1→100→/fs/old/→ext=nc state=resident type=f used=2019-01 user=u3
300→3→300→/fs/old/guest/→ext=nc state=resident type=f used=2019-01 user=u3
200→2→200→/fs/warm/→ext=nc state=resident type=f used=2026-12 user=u2
";
    reader.save("scan", &tagged_scan(lines));
    reader.open("dir2html --detail 3 --outline 100 scan");
    for (owner, expected) in [("u2", "/fs/old/ | 1300 | u2"), ("u3", "/fs/old/guest/ | 300 | u3")] {
        reader.browser.open_fragment(&format!("#owner={owner}"));
        assert_eq!(columns(&reader.list("cold"), "path,kb,owner"), [expected]);
        assert_eq!(reader.browser.texts("#cold .badge"), ["may hold others’ data"]);
    }
    reader.browser.open_fragment("#owner=u2&kind=nc");
    reader.sees("#cold .empty", "None among the directories that this page can filter.");
    reader.browser.assert_no_errors();
}

#[test]
fn the_legend_has_only_the_colours_of_the_boxes() {
    let Some(mut reader) = reader_with_scan() else { return };
    reader.open("dir2html --before scan scan");
    reader.browser.open_fragment("#colour=change");
    assert_eq!(reader.browser.texts("#legend .key"), ["No change"]);
    reader.browser.open_fragment("#colour=owner&path=/fs/mixed/");
    assert_eq!(reader.browser.texts("#legend .key"), ["u7"]);
}

#[test]
fn without_access_times_nothing_is_called_unused_and_a_part_says_so() {
    let Some(mut reader) = reader_with_scan() else { return };
    reader
        .run("sed 's/^# scan: /&atime=no /' scan | dirsum > walk; dirpack -q --split user -o parts walk")
        .exits(0);
    let commands = ["dir2html parts/u7.dirs.zst", "dir2html -q --split user -o out walk; cat out/index.html"];
    for (command, has_scripts) in [(commands[0], true), (commands[0], false), (commands[1], true)] {
        reader.browser.allow_scripts(has_scripts);
        reader.open(command);
        let text = reader.browser.eval("document.body.innerText").as_str().unwrap().to_lowercase();
        assert!(text.contains("unchanged for a year"), "{text}");
        for word in ["unused", "last use", "in use", "read or"] {
            assert!(!text.contains(word), "{word} is in {text}");
        }
        assert_eq!(text.contains("only a part of the scan (user=u7)"), command == commands[0], "{text}");
    }
}
