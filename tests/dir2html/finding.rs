//! How a reader of dir2html's page finds a thing, and passes it on.

use super::report::{Reader, SAMPLE, graph_box, tagged_scan};

const LINES: &str = "\
9000→1→9→/fs/results /→ext=nc file=tide.nc fileset=sea type=f used=2026-12 user=ann
5000→1→9→/fs/results /old/→ext=txt fileset=lab10 type=f used=2020-01 user=bob
1000→70→9→/fs/work/→ext=nc fileset=lab9 type=f used=2026-12 user=carol
";

fn search(reader: &mut Reader, text: &str) -> String {
    reader.browser.open_fragment("");
    reader.browser.click_on("#search");
    reader.browser.type_text(text);
    reader.browser.text("#search-status")
}

#[test]
fn search_finds_owners_kinds_and_names_with_a_stray_blank() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(LINES));
    reader.open("dir2html scan");
    assert_eq!(search(&mut reader, "Carol"), "1 owner");
    reader.browser.click_on("#matches .found");
    assert_eq!(reader.browser.fragment(), "#owner=carol");

    assert_eq!(search(&mut reader, "*.nc"), "1 kind; 1 match, 8.8 MiB");
    assert_eq!(reader.browser.texts("#matches .found"), ["Kind: *.nc · 9.8 MiB"]);
    for (text, path) in [(" work ", "/fs/work/"), ("results/old", "/fs/results /old/")] {
        search(&mut reader, text);
        assert_eq!(reader.browser.texts("#matches td.name"), [path]);
    }
}

#[test]
fn owners_sort_by_change() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(LINES));
    reader.save("old", &tagged_scan(&LINES.replace("5000→", "7000→").replace("1000→", "10→")));
    reader.open("dir2html --before old scan");
    let orders = [
        ("change", ["carol", "ann", "bob"]),
        ("change", ["bob", "ann", "carol"]),
        ("size", ["ann", "bob", "carol"]),
    ];
    for (column, owners) in orders {
        reader.browser.click_on(&format!("#by-owner th.{column} button"));
        assert_eq!(reader.browser.texts("#by-owner td.value"), owners);
    }
}

#[test]
fn the_index_can_be_searched_and_sorted_and_explains_its_tag() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(LINES));
    reader.open("dir2html --split fileset -o out scan; cat out/index.html");
    reader.sees("#about", "A fileset is a part of the file system");
    assert_eq!(reader.browser.texts("td.name"), ["sea", "lab10", "lab9"]);
    for (column, first) in [("name", "lab9"), ("name", "sea"), ("files", "lab9"), ("cold", "lab10")] {
        reader.browser.click_on(&format!("th.{column} button"));
        assert_eq!(reader.browser.text("td.name"), first, "{column}");
    }
    reader.browser.click_on("#search");
    reader.browser.type_text("LAB");
    assert_eq!(reader.browser.texts("td.name, #search-status"), ["2 of 3 pages", "lab10", "lab9"]);
    reader.browser.assert_no_errors();
    reader.open("cat out/sea.html");
    reader.sees("#about", "A fileset is a part of the file system");
}

#[test]
fn a_link_can_be_copied_and_a_double_click_goes_down_one_level() {
    let Some(mut reader) = Reader::start() else { return };
    reader.open(&format!("{SAMPLE} | dir2html"));
    let middle = reader.browser.middle_of(&format!("document.querySelector({:?})", graph_box("projects/")));
    reader.browser.double_click(middle);
    assert_eq!(reader.path(), "/gpfs/fs0/projects/");
    reader.browser.click_on("#by-owner .facet");
    let link = reader.copied_by("#copy-link");
    assert!(link.ends_with("#path=/gpfs/fs0/projects/&owner=20001"), "{link}");
    assert_eq!(reader.browser.eval("location.href"), link);
}

#[test]
fn a_deep_path_shows_its_end_on_a_phone_and_a_long_owner_leaves_room_for_names() {
    let Some(mut reader) = Reader::start() else { return };
    let (deep, owner) = (format!("/fs/{}the-end/", "a-long-step/".repeat(20)), "long.name.".repeat(12));
    let tags = format!("ext= state=resident type=f used=2020-01 user={owner}");
    reader.save("scan", &tagged_scan(&format!("9→1→9→{deep}→{tags}\n8→1→8→/fs/other/→{tags}\n")));
    reader.open("dir2html scan");
    assert!(reader.measure("#contents td.name", "width") > reader.measure("#contents td.owner", "width"));

    reader.browser.be_phone(390, 844);
    reader.browser.open_fragment(&format!("#path={deep}"));
    let [top, bottom] = ["top", "bottom"].map(|side| reader.measure("#breadcrumb", side));
    assert!(reader.measure("#breadcrumb [aria-current]", "bottom") <= bottom);
    assert!(reader.measure("#breadcrumb button", "bottom") <= top);
    let label = reader.browser.text(".box .name");
    assert!(label.starts_with('…') && label.ends_with("/the-end/"), "{label}");
}

#[test]
fn many_small_projects_are_several_named_boxes_that_open() {
    let Some(mut reader) = Reader::start() else { return };
    let lines = (0..865).map(|number| format!("{}\t1\t0\t/fs/p{number:03}/\n", 2000 - number));
    reader.save("scan", &String::from_iter(lines));
    reader.open("dir2html scan");
    let groups = reader.browser.texts(".box.narrow .name");
    assert!(groups.len() > 5 && groups[0].starts_with("p000/ +"), "{groups:?}");
    reader.browser.click_on(".box.narrow");
    reader.browser.click_on(&graph_box("p001/"));
    assert_eq!(reader.path(), "/fs/p001/");
    reader.browser.assert_no_errors();
}
