//! What a reader does with dir2html's page: clicks, keys, links, search, a phone and a printer.

use super::report::{AWKWARD_NAMES, Reader, SAMPLE, graph_box, tagged_scan};
use crate::browser::Firefox;
use crate::common::sh;
use serde_json::json;

fn sample() -> Option<Reader> {
    let mut reader = Reader::start()?;
    reader.open(&format!("{SAMPLE} | dir2html"));
    Some(reader)
}

#[test]
fn the_graph_hangs_from_the_first_branch_and_fills_the_width() {
    let Some(mut reader) = sample() else { return };
    assert_eq!(reader.browser.text("#about"), "Disk usage/gpfs/fs0/Scanned 2026-12-25 00:00 UTC");
    let (top, projects) = (graph_box("/gpfs/fs0/"), graph_box("projects/"));
    assert!(reader.measure(&top, "width") > 1200.0);
    assert!(reader.measure(&top, "bottom") < reader.measure(&projects, "top"));
    for (width, column) in [("kb", "kb"), ("files", "files"), ("bytes", "bytes")] {
        reader.browser.click_on(&format!("#width-{width}"));
        let rows = reader.list("contents");
        let amount = |row: &super::report::Record| row[column].parse::<f64>().unwrap();
        let share = amount(&rows[0]) / rows.iter().map(amount).sum::<f64>();
        let drawn = reader.measure(&projects, "width") / reader.measure(&top, "width");
        assert!((share - drawn).abs() < 0.001, "{width}: {share} {drawn}");
    }
    assert_eq!(reader.browser.text(".box.file .name"), "rsl.error.log");
}

#[test]
fn each_colouring_has_a_legend_and_is_also_given_in_words() {
    let Some(mut reader) = sample() else { return };
    let seismic = graph_box("seismic/");
    let colourings = [
        ("age", "unused 5 years", "Over 3 years"),
        ("owner", "uid 20005", "uid 20005"),
        ("kind", "*.segy", "*.segy"),
    ];
    for (colouring, words, key) in colourings {
        reader.browser.click_on(&format!("#colour-{colouring}"));
        assert_eq!(reader.browser.text(&format!("{seismic} .facts :last-child")), words);
        let key_of_colour = format!(
            "[...document.querySelectorAll('#legend .key')].filter((key) => getComputedStyle(key.firstChild).backgroundColor
                === getComputedStyle(document.querySelector({})).backgroundColor).map((key) => key.textContent)",
            json!(seismic)
        );
        assert_eq!(reader.browser.eval(&key_of_colour), json!([key]));
    }
    let middle = reader.browser.middle_of(&format!("document.querySelector({})", json!(seismic)));
    reader.browser.move_to(middle);
    assert_eq!(reader.browser.text("#tooltip .heading"), "/gpfs/fs0/projects/seismic/");
}

#[test]
fn the_url_holds_the_view_and_back_undoes_each_step() {
    let Some(mut reader) = sample() else { return };
    let mut seen = vec![reader.browser.text("#lists")];
    for target in [
        &*graph_box("climate/"),
        "#by-owner .facet",
        "#colour-kind",
        "#width-files",
        "#contents th.name button",
    ] {
        reader.browser.click_on(target);
        seen.push(reader.browser.text("#lists"));
    }
    let link = "#path=/gpfs/fs0/projects/climate/&owner=20001&width=files&colour=kind&sort=name";
    assert_eq!(reader.browser.fragment(), link);
    assert_eq!(reader.browser.texts("#filters .chip"), ["Owner: uid 20001"]);
    for earlier in seen.iter().rev().skip(1) {
        reader.browser.back();
        assert_eq!(&reader.browser.text("#lists"), earlier);
    }
    reader.browser.open_fragment(link);
    assert_eq!(Some(&reader.browser.text("#lists")), seen.last());

    reader
        .browser
        .open_fragment("#path=/gpfs/fs0/home/nobody/&owner=nobody&sort=constructor&colour=change&cold=x");
    assert_eq!(reader.path(), "/gpfs/fs0/home/");
    assert_eq!(reader.browser.texts("#warnings p").len(), 2);
    for missing in ["/scratch/x/", "/gpfs/fs1/"] {
        reader.browser.open_fragment(&format!("#path={missing}"));
        assert_eq!(reader.path(), "/gpfs/fs0/");
        reader.sees("#warnings", &format!("no files in {missing}. This is /gpfs/fs0/ instead."));
    }
    reader.browser.assert_no_errors();
}

#[test]
fn the_table_sorts_by_each_column_both_ways() {
    let Some(mut reader) = sample() else { return };
    reader.browser.click_on(&graph_box("projects/"));
    let firsts = [("name", "astro/"), ("files", "climate/"), ("ages", "seismic/"), ("used", "seismic/")];
    for (column, first) in firsts {
        reader.browser.click_on(&format!("#contents th.{column} button"));
        assert_eq!(reader.browser.text("#contents td.name"), first, "{column}");
        reader.browser.click_on(&format!("#contents th.{column} button"));
        assert_eq!(reader.browser.text("#contents tbody tr:last-child td.name"), first, "{column}");
    }
    reader.browser.click_on("#contents th.owner button");
    let owners = reader.browser.texts("#contents td.owner");
    assert!(owners.is_sorted() && owners.first() != owners.last(), "{owners:?}");

    let rows = reader.browser.texts("#largest-files td.name").len();
    reader.browser.click_on("#largest-files .more");
    assert_eq!(reader.browser.texts("#largest-files td.name").len(), rows + 50);
}

#[test]
fn the_keyboard_alone_will_do() {
    let Some(mut reader) = sample() else { return };
    let tab_to = |reader: &mut Reader, selector: &str| {
        let has_focus = format!("document.activeElement.matches({})", json!(selector));
        let is_reached = (0..150).any(|_| {
            reader.browser.press("Tab");
            reader.browser.eval(&has_focus) == true
        });
        assert!(is_reached, "{selector}");
    };
    tab_to(&mut reader, ".box");
    ["ArrowDown", "ArrowDown", "ArrowRight"].iter().for_each(|key| reader.browser.press(key));
    assert_eq!(reader.browser.text("#tooltip .heading"), "/gpfs/fs0/projects/genomics/");
    reader.browser.press("Enter");
    assert_eq!(reader.path(), "/gpfs/fs0/projects/genomics/");
    reader.browser.press("Backspace");
    assert_eq!(reader.path(), "/gpfs/fs0/projects/");

    tab_to(&mut reader, "#by-kind .facet");
    reader.browser.press("Enter");
    assert_eq!(reader.browser.texts("#filters .chip"), ["Kind: *.nc"]);
    // The focus survives the redrawing, so the same key undoes it.
    reader.browser.press("Enter");
    assert!(reader.browser.texts("#filters .chip").is_empty());

    reader.browser.type_text("/wrf/");
    assert_eq!(reader.browser.fragment(), "#path=/gpfs/fs0/projects/&search=wrf/");
    reader.browser.press("Escape");
    assert_eq!(reader.browser.fragment(), "#path=/gpfs/fs0/projects/");
}

#[test]
fn search_is_for_plain_text_in_names_or_paths() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", "1\t1\t0\t/fs/a.c/\n2\t1\t0\t/fs/abc/\n4\t1\t0\t/fs/abc/A.C/\n8\t1\t0\t/fs/abc/A.C/a.c/\n16\t1\t0\t/fs/(x/\n");
    reader.open("dir2html scan");
    let searches: [(&str, &str, &[&str]); 9] = [
        ("a.c", "3 matches, 13.0 KiB", &["/fs/abc/A.C/", "/fs/abc/A.C/a.c/", "/fs/a.c/"]),
        ("(", "1 match, 16.0 KiB", &["/fs/(x/"]),
        ("s/abc/a", "1 match, 12.0 KiB", &["/fs/abc/A.C/"]),
        ("/fs/abc", "1 match, 14.0 KiB", &["/fs/abc/"]),
        (".*", "No match", &[]),
        ("/fs/*/a.c", "1 match, 12.0 KiB", &["/fs/abc/A.C/"]),
        ("ab*/*.c/", "1 match, 12.0 KiB", &["/fs/abc/A.C/"]),
        ("/fs/a*", "2 matches, 15.0 KiB", &["/fs/abc/", "/fs/a.c/"]),
        ("b*/a.c", "No match", &[]),
    ];
    for (text, status, paths) in searches {
        reader.browser.click_on("#search");
        reader.browser.type_text(text);
        assert_eq!(reader.browser.text("#search-status"), status);
        assert_eq!(reader.browser.texts("#matches td.name"), paths);
        assert_eq!(reader.browser.texts(".box.match").len(), paths.len());
        reader.browser.back();
        assert_eq!(reader.browser.text("#search-status"), "");
    }
}

#[test]
fn awkward_names_stay_text_and_survive_a_link() {
    let Some(mut reader) = Reader::start() else { return };
    let line = |name: &&str| {
        let value = name.replace(' ', "\\x20");
        format!("9→1→9→/fs/{name}/→ext={value} file={value} type=f used=2020-01 user={value}\n")
    };
    reader.save("scan", &tagged_scan(&String::from_iter(AWKWARD_NAMES[2..].iter().map(line))));
    let command = "dir2html --title '</title><img src=x>&amp;' scan";
    for has_scripts in [false, true] {
        reader.browser.allow_scripts(has_scripts);
        reader.open(command);
        assert_eq!(reader.browser.text("h1"), "</title><img src=x>&amp;");
        assert_eq!(reader.browser.eval("[document.images.length, document.scripts.length]"), json!([0, 2]));
        assert_eq!(reader.browser.texts("#contents td.name").len(), 12);
    }
    for name in &AWKWARD_NAMES[2..] {
        reader.browser.open_fragment("");
        reader.click_text("#contents td.name button", &format!("{name}/"));
        reader.browser.click_on("#by-owner .facet");
        let link = reader.browser.fragment();
        reader.browser.open_fragment(&link);
        assert_eq!(reader.copied_by("#copy-path"), format!("/fs/{name}/"));
        assert_eq!(reader.browser.texts("#largest-files td.name"), [*name]);
        assert_eq!(reader.browser.texts("#filters .chip, #warnings p").len(), 1);
    }
    reader.browser.open_fragment("#search=back%5Cslash");
    assert_eq!(reader.browser.text("#matches td.name"), r"/fs/back\x5cslash/");
    assert_eq!(reader.browser.requests(), [""; 0]);
    reader.browser.assert_no_errors();
}

#[test]
fn the_policy_stops_a_request() {
    let Some(mut reader) = sample() else { return };
    let load_image = "new Promise((done) => {
        addEventListener('securitypolicyviolation', (event) => done(event.effectiveDirective));
        Object.assign(new Image(), { src: 'beside-the-page.png', onerror: () => setTimeout(done, 5000, 'not stopped') });
    })";
    assert_eq!(reader.browser.eval(load_image), "img-src");
}

#[test]
fn it_fits_a_phone_follows_the_dark_setting_and_prints() {
    let Some(mut reader) = Reader::start() else { return };
    let long = "a-very-long-name".repeat(12);
    reader.save("more", &tagged_scan(&format!("99000000000→1→9→/gpfs/fs0/{long}/→ext= file={long} state=resident type=f used=2020-01 user={long}\n")));
    reader.browser.be_phone(360, 740);
    reader.open(&format!("{SAMPLE} > old; dir2html --before old old more"));
    let is_within_window = "document.documentElement.scrollWidth <= 360 && innerWidth === 360";
    assert_eq!(reader.browser.eval(is_within_window), true);
    reader.browser.eval("document.querySelector('#graph').scrollIntoView()");
    let middle = reader.browser.middle_of("document.querySelectorAll('.box')[1]");
    reader.browser.tap(middle);
    assert_eq!(reader.path(), format!("/gpfs/fs0/{long}/"));
    assert_eq!(reader.browser.eval(is_within_window), true);

    let background = "getComputedStyle(document.body).backgroundColor";
    reader.browser.prefer_dark(true);
    assert_eq!(reader.browser.eval(background), "rgb(17, 21, 27)");
    reader.browser.use_print_styles(true);
    assert_eq!(reader.browser.eval(background), "rgb(255, 255, 255)");
    assert_eq!(reader.measure("#toolbar", "height"), 0.0);
    assert!(reader.measure("#graph", "height") > 50.0);
    reader.browser.print_to_pdf(&reader.folder.path().join("page.pdf"));
    reader.browser.assert_no_errors();
}

#[test]
fn format_1_gives_the_tree_and_says_how_to_get_the_rest() {
    let Some(mut reader) = Reader::start() else { return };
    reader.open("gpfs-list2dir $ROOT/tests/data/sample.list | dir2html");
    assert!(reader.browser.text("#no-tags").contains("gpfs-list2dir --tag all"));
    assert_eq!(reader.browser.texts(".card h2"), ["In this directory"]);
    assert_eq!(reader.browser.texts("#contents th"), ["Name", "Size on disk", "Share", "Files"]);
    reader.browser.click_on(&graph_box("seismic/"));
    assert_eq!(reader.path(), "/gpfs/fs0/projects/seismic/");
    reader.browser.assert_no_errors();
}

#[test]
fn odd_trees_open_without_an_error() {
    let Some(mut reader) = Reader::start() else { return };
    reader.open("dir2html /dev/null");
    assert_eq!(reader.browser.text("#graph"), "There is nothing here.");

    reader.open(&format!("{SAMPLE} | dir2html --by fileset"));
    reader.click_text("#contents td.name button", "seismic:/");
    assert_eq!(reader.browser.texts("#breadcrumb button"), ["Everything", "seismic:/"]);
    reader.browser.click_on(".up-button");
    assert_eq!(reader.browser.texts("#breadcrumb button"), ["Everything"]);

    let deep = format!("/{}", "d/".repeat(4000));
    reader.save("scan", &format!("1\t1\t1\t/other/\n5\t1\t1\t{deep}\n"));
    reader.open("dir2html scan");
    assert!(reader.browser.text("#caption").contains("goes on below"));
    reader.browser.open_fragment(&format!("#path={deep}&search=d/d"));
    assert_eq!(reader.path(), deep);
    reader.browser.assert_no_errors();
}

#[test]
fn where_dirtop_would_refuse_or_warn_about_coldness_the_page_says_why() {
    let Some(mut reader) = Reader::start() else { return };
    reader.run(&format!("{SAMPLE} > scan")).ok();
    reader.open("dirsum --where user=20005 scan | dir2html");
    assert!(reader.list("cold").is_empty());
    assert!(reader.browser.text("#cold .empty").contains("select"));

    let page = reader.run("(cat scan; echo '# incomplete: a shard failed') | dir2html").exits(1);
    reader.browser.show_html(&page.stdout);
    assert!(reader.browser.text("#incomplete").contains("a shard failed"));
    assert!(reader.browser.text("#cold .warning").contains("newer files"));
    assert!(reader.copied_by("#cold .copy").contains("\n# incomplete"));
}

#[test]
fn the_main_path_works_in_firefox() {
    let Some(mut firefox) = Firefox::start() else { return };
    firefox.show_html(sh(&format!("{SAMPLE} | dir2html --detail 12 --outline 1000"), "").ok().stdout);
    assert_eq!(firefox.text("#cold td.name"), "projects/seismic/");
    firefox.click_on(&graph_box("projects/"));
    assert_eq!(firefox.text("#breadcrumb"), "/gpfs/fs0/projects/");
    let unfiltered = firefox.text("#contents");
    firefox.click_on("#by-owner .facet");
    assert_eq!(firefox.texts("#filters .chip"), ["Owner: uid 20001"]);
    let (link, filtered) = (firefox.fragment(), firefox.text("#contents"));
    assert_ne!(filtered, unfiltered);
    firefox.back();
    assert_eq!(firefox.text("#contents"), unfiltered);
    firefox.open_fragment(&link);
    assert_eq!(firefox.text("#contents"), filtered);

    firefox.click_on("#clear-filters");
    firefox.click_on("#search");
    firefox.type_text("seismic");
    assert_eq!(firefox.text("#matches td.name"), "/gpfs/fs0/projects/seismic/");
    firefox.click_on("#matches td.name button");
    firefox.eval("void (navigator.clipboard.writeText = async (text) => { document.title = text })");
    firefox.click_on("#cold .copy");
    assert!(firefox.text("title").contains("\n\"/gpfs/fs0/projects/seismic/\","));
    assert_eq!(firefox.eval("document.documentElement.scrollWidth <= innerWidth"), true);
    firefox.assert_no_errors();
}
