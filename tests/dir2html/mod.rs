//! dir2html as a filter: its options, its refusals and the limit on its size.

mod browsing;
mod changes;
mod depth;
mod figures;
mod finding;
mod labels;
mod packed;
mod quotas;
mod report;
mod split;

use crate::common::{Rng, sh};
use report::{Reader, random_lines, tagged_scan};

const MOST_BYTES: usize = 8_000_000;

#[test]
fn the_page_does_not_depend_on_the_order_of_the_lines() {
    let lines = random_lines(1, 200);
    let mut shuffled = Vec::from_iter(lines.split_inclusive('\n'));
    Rng::new(1).shuffle(&mut shuffled);
    let page = sh("dirsum | dir2html --detail 50", tagged_scan(&lines)).ok();
    assert!(page.text().ends_with("</html>\n"));
    assert!(sh("dir2html --detail 50", tagged_scan(&shuffled.concat())).ok().stdout == page.stdout);
}

#[test]
fn wrong_usage_and_differences_are_refused() {
    let scan = tagged_scan("1→1→1→/fs/→user=u7\n");
    let refusals = [
        ("dir2html --split user", "-o"),
        ("dir2html -o $TMP/out", "--split"),
        ("dir2html --split User -o $TMP/out", "name"),
        ("dir2html --detail many", "whole number"),
        ("dir2html --where pool=data", "pool"),
        ("dirsum --tag none | dir2html --split user -o $TMP/out", "--tag"),
        ("cat > $TMP/scan; dirdiff $TMP/scan $TMP/scan | dir2html", "--before"),
        ("printf -- '-5\\t0\\t0\\t/fs/\\n' | dir2html", "--before"),
    ];
    for (command, cause) in refusals {
        sh(command, &scan).exits(2).says(cause).prints("");
    }
}

#[test]
fn a_scan_with_too_many_cells_gives_fewer_directories_and_the_same_totals() {
    let rng = &mut Rng::new(1);
    let mut lines = String::new();
    for directory in 0..3400 {
        for cell in 0..100 {
            let (kb, files, bytes) = (rng.below(1 << 33), rng.below(1 << 33), rng.below(1 << 30));
            lines +=
                &format!("{kb}→{files}→{bytes}→/fs/{directory:04}/→type=f used=2020-01 user=u{cell:02}\n");
        }
    }
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(&lines));
    let page = reader.run("dir2html scan").exits(0).says("to stay under 8 MB");
    assert!((MOST_BYTES * 3 / 4..=MOST_BYTES).contains(&page.stdout.len()), "{}", page.stdout.len());
    reader.browser.show_html(&page.stdout);
    let owners = reader.dirtop("dirtop scan --by user --depth 0");
    assert_eq!(
        report::columns(&reader.list("by-owner"), "kb,files,bytes"),
        report::columns(&owners, "kb,files,bytes")
    );
}

#[test]
fn where_everyone_shares_every_area_owners_are_folded_and_the_directories_stay() {
    let mut lines = String::new();
    for area in 0..900 {
        for owner in 0..400 {
            lines += &format!("{0}→{0}→1→/fs/area{area:03}/→user=u{owner:03}\n", 1_u64 << 33);
        }
    }
    // There is no note of fewer directories.
    let page = sh("dir2html", tagged_scan(&lines)).ok();
    assert!(page.stdout.len() <= MOST_BYTES && page.text().contains("(other owners)"));
    assert!(page.text().contains("area899/"));
}

#[test]
fn enormous_names_do_not_break_the_limit() {
    let name = "<".repeat(200_000);
    let lines =
        String::from_iter((0..8).map(|number| format!("1→1→1→/{name}{number}/→user={name}{number}\n")));
    let page = sh("dir2html", tagged_scan(&lines)).exits(0);
    assert!(page.stdout.len() <= MOST_BYTES && page.text().contains("<dd>8.0 KiB</dd>"));
}
