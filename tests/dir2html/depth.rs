//! The second tier of dir2html's page, and what the page says where it ends.

use super::MOST_BYTES;
use super::report::{Reader, columns, quoted, random_lines, tagged_scan};
use crate::common::Rng;

const PLACE: &str = "path,kb,files,bytes,owner,last_used";

#[test]
fn a_directory_in_outline_has_dirtops_figures() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(&random_lines(4, 120)));
    reader.open("dir2html --detail 3 --outline 1000 scan");
    assert_eq!(columns(&reader.list("cold"), PLACE), columns(&reader.dirtop("dirtop scan --cold 1y"), PLACE));
    let mut levels_in_outline = 0;
    loop {
        let path = reader.path();
        let depth = path.matches('/').count();
        let mut shown = reader.list("contents");
        shown.retain(|row| row["path"].ends_with('/'));
        let children = reader.dirtop(&format!("dirtop scan --under {} --depth {depth}", quoted(&path)));
        assert_eq!(columns(&shown, PLACE), columns(&children, PLACE), "{path}");
        levels_in_outline += reader.browser.texts("#outline").len();
        if children.is_empty() {
            break;
        }
        reader.browser.click_on("#contents td.name button");
    }
    assert!(levels_in_outline >= 2);
    reader.sees("#outline", "dir2html --under");

    // An outline cannot be filtered, and must not show its whole sums as if it had been.
    let link = reader.browser.fragment();
    reader.browser.open_fragment(&format!("{link}&owner=u7"));
    reader.sees("#warnings", "the filters show a directory above it");
    assert!(reader.browser.texts("#outline").is_empty());
    reader.browser.assert_no_errors();
}

#[test]
fn a_page_carries_100_000_directories_and_each_users_and_projects_top() {
    let Some(mut reader) = Reader::start() else { return };
    let rng = &mut Rng::new(1);
    let mut lines = String::new();
    for number in 0..120_000 {
        let (kb, files, user) = (1000 + rng.below(1 << 24), 2 + rng.below(3000), number / 400);
        let path = format!("/fs/home/user{user:03}/batch_{:02}/simulation_{number:06}/", number / 20 % 20);
        lines +=
            &format!("{kb}→{files}→{}→{path}→fileset=home type=f used=2024-01 user=u{user}\n", kb * 1000);
    }
    lines += "1→1→1→/fs/home/guests/from/afar/tiny/→fileset=home type=f used=2020-01 user=tiny\n\
              1→1→1→/fs/projects/new/this/year/seed/→fileset=seed type=f used=2021-01 user=u1\n";
    reader.save("scan", &tagged_scan(&lines));
    let page = reader.run("dir2html scan").exits(0);
    assert!(page.stdout.len() <= MOST_BYTES);
    reader.browser.show_html(&page.stdout);
    reader.sees("footer", "This page holds 100,000 directories");
    for top in ["/fs/home/guests/from/afar/tiny/", "/fs/projects/new/this/year/seed/"] {
        reader.browser.open_fragment(&format!("#path={top}"));
        assert_eq!(reader.path(), top);
    }
    reader.browser.assert_no_errors();
}

#[test]
fn where_the_page_ends_it_says_what_to_ask_for() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save(
        "scan",
        "90\t1\t0\t/fs/big/\n80\t1\t0\t/fs/my home/\n2\t1\t0\t/fs/my home/ann/\n1\t1\t0\t/fs/my home/bob/\n",
    );
    reader.open("dir2html --detail 4 scan");
    reader.browser.open_fragment("#path=/fs/my home/ann/");
    reader.sees("#warnings", "may well exist");
    assert_eq!(reader.browser.texts("#warnings code"), ["dir2html --under '/fs/my home/ann/'", "dirbrowse"]);
    reader.browser.open_fragment("#search=/fs/my home/bob");
    reader.sees("#matches", "may well exist");

    reader.browser.open_fragment("#path=/fs/my home/");
    reader.click_text("#contents td.name button", "2 smaller directories");
    reader.sees("#warnings", "The smaller directories exist");
    reader.sees("#warnings", "dir2html --under '/fs/my home/'");

    // Where nothing is left out, the page can tell.
    reader.browser.open_fragment("#path=/fs/big/nothing/");
    reader.sees("#warnings", "has no files in /fs/big/nothing/");
}
