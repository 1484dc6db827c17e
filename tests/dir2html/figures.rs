//! Every figure on dir2html's page is the one that dirtop gives for the same question.

use super::report::{Reader, Record, columns, parse_csv, quoted, random_lines, tagged_scan};

const SUMS: &str = "kb,files,bytes";
const PLACE: &str = "path,kb,files,bytes,owner,last_used";

/// The rows that are directories, and not the directory's own files or a sum of smaller ones.
fn directories(mut rows: Vec<Record>) -> Vec<Record> {
    rows.retain(|row| row["path"].ends_with('/'));
    rows
}

fn total(rows: &[Record], column: &str) -> i128 {
    rows.iter().map(|row| row[column].parse::<i128>().unwrap()).sum()
}

/// dirtop also lists what the selection has emptied.
fn not_empty(mut rows: Vec<Record>) -> Vec<Record> {
    rows.retain(|row| row["files"] != "0");
    rows
}

/// Compares the lists of places with dirtop's. `options` are the page's filters and width.
#[track_caller]
fn assert_places_agree(reader: &mut Reader, options: &str) {
    let path = reader.path();
    let dirtop = format!("dirtop scan --under {} {options}", quoted(&path));
    let depth = path.matches('/').count();
    let mut children = not_empty(reader.dirtop(&format!("{dirtop} --depth {depth}")));
    // On a page, a directory's last use is that of all its files, whatever the filters.
    let unfiltered = reader.dirtop(&format!("dirtop scan --under {} --depth {depth}", quoted(&path)));
    for child in &mut children {
        let whole = unfiltered.iter().find(|whole| whole["path"] == child["path"]).unwrap();
        child.insert("last_used".into(), whole["last_used"].clone());
    }
    let contents = reader.list("contents");
    assert_eq!(columns(&directories(contents.clone()), PLACE), columns(&children, PLACE), "{dirtop}");
    let whole = reader.dirtop(&format!("{dirtop} --depth 0"));
    for column in SUMS.split(',') {
        assert_eq!(total(&contents, column), total(&whole, column), "{dirtop}");
    }
    let age = reader.browser.eval("document.querySelector('#cold-age').value");
    let cold = not_empty(reader.dirtop(&format!("{dirtop} --cold {age}")));
    assert_eq!(columns(&reader.list("cold"), PLACE), columns(&cold, PLACE), "{dirtop} --cold {age}");
    let files = reader.dirtop(&format!("{dirtop} --files"));
    assert_eq!(columns(&reader.list("largest-files"), PLACE), columns(&files, PLACE), "{dirtop} --files");
}

#[track_caller]
fn assert_facets_agree(reader: &mut Reader) {
    let dirtop = format!("dirtop scan --under {} --depth 0", quoted(&reader.path()));
    for (facet, by) in [("owner", "user"), ("age", "age"), ("state", "state"), ("kind", "ext --where type=f")]
    {
        let mut shown = reader.list(&format!("by-{facet}"));
        shown.retain(|row| row[facet] != "(directories)");
        let expected = reader.dirtop(&format!("{dirtop} --by {by}"));
        assert_eq!(columns(&shown, SUMS), columns(&expected, SUMS), "{dirtop} --by {by}");
    }
}

/// Opens the largest subdirectory, if there is one.
fn go_down(reader: &mut Reader) -> bool {
    let has_child = !reader.browser.texts("#contents td.name button").is_empty();
    if has_child {
        reader.browser.click_on("#contents td.name button");
    }
    has_child
}

#[test]
fn the_lists_are_dirtops_at_every_level() {
    let Some(mut reader) = Reader::start() else { return };
    for seed in 0..3 {
        reader.save("scan", &tagged_scan(&random_lines(seed, 60)));
        reader.open("dir2html scan");
        assert_eq!(reader.path(), "/fs/");
        let mut levels = 0;
        while levels == 0 || go_down(&mut reader) {
            assert_places_agree(&mut reader, "");
            assert_facets_agree(&mut reader);
            levels += 1;
        }
        assert!(levels >= 3, "seed {seed}");
    }
    reader.browser.assert_no_errors();
}

#[test]
fn filters_widths_and_cold_ages_are_dirtops_options() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(&random_lines(7, 120)));
    reader.open("dir2html scan");
    reader.click_text("#by-owner button", "<b>x");
    assert_places_agree(&mut reader, "--where 'user=<b>x'");
    reader.click_text("#by-kind button", "*.fastq.gz");
    assert_places_agree(&mut reader, "--where 'user=<b>x' --where ext=fastq.gz");
    reader.browser.click_on("#clear-filters");
    reader.click_text("#by-age button", "1 to 3 years");
    assert_places_agree(&mut reader, "--older 1y --newer 3y");
    reader.click_text("#by-age button", "Over 3 years");
    assert_places_agree(&mut reader, "--older 1y");
    reader.browser.click_on("#clear-filters");
    reader.browser.click_on("#width-files");
    assert_places_agree(&mut reader, "--value files");
    reader.browser.click_on("#width-bytes");
    reader.click_text("#by-state button", "On tape only");
    assert_places_agree(&mut reader, "--value bytes --where state=migrated");

    let mut counts = Vec::new();
    for age in ["90d", "180d", "1y", "2y", "3y", "5y"] {
        reader.browser.open_fragment(&format!("#cold={age}"));
        assert_eq!(reader.browser.eval("document.querySelector('#cold-age').value"), age);
        assert_places_agree(&mut reader, "");
        counts.push(reader.list("cold").len());
    }
    assert!(counts.iter().all(|&count| count > 0) && counts[0] != counts[5], "{counts:?}");

    // The same selection on the command line.
    reader.open("dir2html scan --where user=u7");
    assert!(reader.browser.text("#selection").contains("user=u7"));
    assert_places_agree(&mut reader, "--where user=u7");
    reader.browser.assert_no_errors();
}

#[test]
fn what_is_not_carried_is_a_named_sum_and_the_page_says_what_may_be_missing() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(&random_lines(3, 300)));
    reader.open("dir2html --detail 6 scan");
    let (contents, children) = (reader.list("contents"), reader.dirtop("dirtop scan --depth 2"));
    let carried = directories(contents.clone());
    let all = columns(&children, PLACE);
    assert!(!carried.is_empty() && columns(&carried, PLACE).iter().all(|row| all.contains(row)));
    let label = format!("/fs/ ({} smaller directories)", children.len() - carried.len());
    let merged = Vec::from_iter(contents.iter().filter(|row| row["path"] == label).cloned());
    for column in SUMS.split(',') {
        assert_eq!(total(&merged, column), total(&children, column) - total(&carried, column));
    }
    assert_facets_agree(&mut reader);

    // The largest file is carried even if its directory is not.
    let (shown, files) = (reader.list("largest-files"), reader.dirtop("dirtop scan --files"));
    assert_eq!((shown.len(), &shown[0]["path"]), (6, &files[0]["path"]));
    assert!(reader.browser.text("#largest-files").contains("The scan names more files here"));
    assert!(reader.browser.text("#cold").contains("There may be more among the smaller directories"));
    reader.browser.open_fragment("#search=plain");
    assert!(reader.browser.text("#matches").contains("there may be more matches"));

    reader.open("dir2html scan");
    reader.browser.open_fragment("#search=plain");
    assert!(!reader.browser.text("main").contains("smaller director"));
    assert!(!reader.browser.text("#matches").contains("there may be more matches"));
}

#[test]
fn a_directory_with_many_small_files_is_carried_beside_the_large_ones() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", "900\t2\t0\t/big/\n800\t2\t0\t/large/\n300\t2\t0\t/medium/\n1\t70000\t0\t/many/\n");
    reader.open("dir2html --detail 4 scan");
    assert_eq!(reader.browser.texts("#contents td.name"), ["big/", "large/", "1 smaller directory", "many/"]);
}

#[test]
fn rare_kinds_and_owners_are_folded_but_main_owners_stay_true() {
    let Some(mut reader) = Reader::start() else { return };
    let line = |number: usize| {
        let tags = format!("ext=e{} state=resident type=f used=2020-01 user=u{number}", number % 300);
        format!("{}→1→0→/fs/{}/→{tags}\n", 10_000 - number, if number < 4100 { "common" } else { "rare" })
    };
    reader.save("scan", &tagged_scan(&String::from_iter((0..4200).map(line))));
    reader.open("dir2html scan");
    assert_eq!(
        columns(&reader.list("contents"), PLACE),
        columns(&reader.dirtop("dirtop scan --depth 2"), PLACE)
    );
    let (owners, kinds) = (reader.list("by-owner"), reader.list("by-kind"));
    assert_eq!((&*owners[0]["owner"], &*owners[0]["files"]), ("(other owners)", "200"));
    assert_eq!((&*kinds[0]["kind"], &*kinds[0]["files"]), ("(other kinds)", "1400"));
    assert_eq!((total(&owners, "files"), total(&kinds, "files")), (4200, 4200));
    reader.browser.open_fragment("#kind=e1");
    assert!(reader.browser.text("#contents").contains("a main owner may be inexact"));
}

#[test]
fn changes_are_dirdiffs_and_include_what_was_deleted() {
    let Some(mut reader) = Reader::start() else { return };
    let lines = random_lines(5, 80);
    let without = |nth: usize| {
        String::from_iter(
            lines.split_inclusive('\n').enumerate().filter(|(at, _)| at % 9 != nth).map(|line| line.1),
        )
    };
    let deleted =
        "9000000000→7→5→/fs/old project/data/→ext=nc state=resident type=f used=2026-12 user=u1042\n";
    reader.save("old", &tagged_scan(&(without(1) + deleted)));
    reader.save("scan", &tagged_scan(&without(2)));
    reader.run("dirdiff old scan > diff").ok();
    reader.open("dir2html --before old scan");

    let (grew, shrank) = (reader.list("grew"), reader.list("shrank"));
    assert_eq!(
        columns(&shrank[..1], "path,kb_change,kb,owner"),
        ["/fs/old project/ | -9000000000 | 0 | u1042"]
    );
    assert_eq!(reader.browser.text("#shrank .badge"), "no longer here");
    let whole = reader.dirtop("dirtop diff --depth 0");
    // A place that grew on disk and lost on tape is in both lists.
    let shrank = Vec::from_iter(shrank.into_iter().filter(|row| row["kb_change"].starts_with('-')));
    assert_eq!(total(&grew, "kb_change") + total(&shrank, "kb_change"), total(&whole, "kb"));
    let subtrees = directories([grew, shrank].concat());
    assert!(subtrees.len() > 3);
    for row in subtrees {
        let change = reader.dirtop(&format!("dirtop diff --depth 0 --under {}", quoted(&row["path"])));
        assert_eq!(row["kb_change"], change[0]["kb"], "{row:?}");
    }
    let by_owner = reader.dirtop("dirtop diff --by user --depth 0");
    assert_eq!(columns(&reader.list("by-owner"), "kb_change"), columns(&by_owner, "kb"));

    // Where nothing has arrived, the old scan has no say in what is cold or when it was used.
    reader.save("old", &tagged_scan(&(lines.clone() + deleted)));
    reader.open("dir2html --before old scan");
    let cold = reader.dirtop("dirtop scan --cold 1y");
    assert_eq!(columns(&reader.list("cold"), PLACE), columns(&cold, PLACE));

    reader.browser.click_on("#colour-change");
    assert_eq!(reader.browser.texts(".box.directory.gone .name"), ["old project/", "data/"]);
    reader.browser.click_on(".box.directory.gone");
    assert_eq!(reader.path(), "/fs/old project/");
    assert_eq!(reader.browser.texts("#contents td.change"), ["−8.4 TiB"]);

    // An old scan without tags gives sizes, but cannot say whose.
    reader.open("dirsum --tag none old > plain; dir2html --before plain scan");
    assert!(reader.browser.text("#shrank").contains("cannot tell whose"));
    reader.click_text("#by-owner button", "u7");
    assert!(reader.browser.texts("#shrank, .change").is_empty());
    assert!(reader.browser.text("#warnings").contains("change is not shown"));
    reader.browser.assert_no_errors();
}

#[test]
fn the_printed_figures_are_dirtops_with_scripts_and_without() {
    let Some(mut reader) = Reader::start() else { return };
    reader.run(&format!("{} > scan", super::report::SAMPLE)).ok();
    let sizes = |reader: &Reader, options: &str| {
        let table = reader.run(&format!("dirtop -q scan {options}")).ok();
        let rows =
            table.text().lines().skip(1).filter(|row| !row.contains("(other)") && !row.starts_with('#'));
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.split_whitespace().take(2)).join(" ")))
    };
    for has_scripts in [true, false] {
        reader.browser.allow_scripts(has_scripts);
        reader.open("dir2html scan");
        assert_eq!(reader.browser.texts("#graph").len(), usize::from(has_scripts));
        let lists = [
            ("#totals .size dt + dd", "--depth 0"),
            ("#totals .idle dt + dd", "--depth 0 --older 1y"),
            ("#totals .tape dt + dd", "--depth 0 --where state=migrated --value bytes"),
            ("#contents td.size", "--depth 3"),
            ("#cold td.size", "--cold 1y -n 8"),
            ("#largest-files td.size", "--files -n 8"),
            ("#by-owner td.size", "--by user --depth 0 -n 7"),
            ("#by-kind td.size", "--by ext --depth 0 -n 7"),
        ];
        for (selector, options) in lists {
            let (shown, expected) = (reader.browser.texts(selector), sizes(&reader, options));
            assert!(
                !expected.is_empty() && shown.starts_with(&expected),
                "{options}: {shown:?} {expected:?}"
            );
        }
        assert_eq!(reader.browser.text("#cold td.name"), "projects/seismic/");
        assert_eq!(
            reader.browser.text("#largest-files td.name"),
            "projects/climate/wrf/run-2026/rsl.error.log"
        );
    }
}

#[test]
fn csv_keeps_names_as_text_and_numbers_whole() {
    let Some(mut reader) = Reader::start() else { return };
    reader
        .save("scan", &tagged_scan("1→1→4000000000000001→/a,\"b\"/→ext=1e5 type=f used=2020-01 user==cmd\n"));
    reader.open("dir2html scan");
    assert_eq!(
        reader.copied_by("#by-owner .copy"),
        "owner,kb,files,bytes\n\"\\x3dcmd\",1,1,4000000000000001\n\
         # list: Owners\n# directory: /a\\x2c\\x22b\\x22/\n# scanned: 2026-12-25\n"
    );
    assert_eq!(reader.list("by-kind")[0]["kind"], "*.1e5");
    let copied = reader.copied_by("#cold .copy");
    assert_eq!(parse_csv(&copied)[0]["path"], "/a,\"b\"/");

    reader.browser.download_by("#cold .save", reader.folder.path());
    let saved = reader.run("cat cold-1y-a-b-2026-12-25.csv");
    saved.ok().prints(&format!("\u{feff}{copied}"));
    reader.browser.assert_no_errors();
}
