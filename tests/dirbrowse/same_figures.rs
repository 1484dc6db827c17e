//! On random scans, each screen has the figures of the command that its help shows.

use std::sync::atomic::Ordering::Relaxed;

use dirflame::browse::shelf::Figures;
use dirflame::browse::state::Browser;
use dirflame::browse::view::View;
use serde_json::{Value, json};

use super::driver::Driver;
use super::{SITE, folder_with, pack};
use crate::common::{Rng, sh_with};
use crate::dirpack::random_scans;

const KEYS: [&str; 20] = [
    "Enter",
    "Enter",
    "Down Enter",
    "End Up Enter",
    "Left",
    "Esc",
    "Tab",
    "Tab",
    "BackTab",
    "1",
    "2",
    "4",
    "6",
    "7",
    "p",
    "t",
    "-",
    "s",
    "a",
    "Down",
];

/// The members of a row of `dirtop --format json` that the view shows.
fn shown_part(row: &Value, browser: &Browser) -> Value {
    let view = browser.viewpoint.view;
    let owner = Some(&row["owner"]).filter(|_| view.shows_owner(&browser.scan));
    let last_used = Some(&row["last_used"]).filter(|_| view.shows_last_use(&browser.scan));
    json!([row["path"], row["kb"], row["files"], row["bytes"], owner, last_used])
}

fn as_json(row: Figures, browser: &Browser) -> Value {
    let start = if browser.viewpoint.view.is_grouping() { &[] } else { &browser.viewpoint.directory[..] };
    let text = |bytes: &[u8]| String::from_utf8(bytes.into()).unwrap();
    let [kb, files, bytes] = row.sums.map(|sum| sum as i64);
    json!({
        "path": text(&[start, row.name].concat()), "kb": kb, "files": files, "bytes": bytes,
        "owner": (!row.owner.is_empty()).then(|| text(row.owner)),
        "last_used": row.last_used.map(|month| month.to_string()),
    })
}

#[test]
fn random_tours_agree_with_dirtop() {
    let mut compared_rows = 0;
    for seed in 0..16 {
        let (rng, folder) = (&mut Rng::new(seed), tempfile::tempdir().unwrap());
        let scan = random_scans::any(rng, 400);
        std::fs::write(folder.path().join("text"), &scan.text).unwrap();
        pack(folder.path(), "packed", &scan.text);
        let mut driver = Driver::open(folder.path(), &[if seed % 4 == 0 { "text" } else { "packed" }]);
        for _ in 0..25 {
            let browser = &driver.press(KEYS[rng.below(KEYS.len())]).browser;
            let command = browser.question().command(&browser.selection, b"text", 40);
            let ran = sh_with(folder.path(), &format!("cd $TMP; {command} --format json"), "");
            let listing = match browser.answer().unwrap() {
                Ok(listing) => listing,
                Err(why) => {
                    ran.exits(2).says(why);
                    continue;
                }
            };
            assert_eq!(ran.code, Some((!browser.incomplete.is_empty()).into()), "seed {seed}: {ran:#?}");
            let document: Value = serde_json::from_slice(&ran.stdout).unwrap();
            let rows = document["rows"].as_array().unwrap().iter().filter(|row| row["path"] != "(other)");
            let mut expected = Vec::from_iter(rows.map(|row| shown_part(row, browser)));
            expected.sort_by_key(|row| row[0].as_str().map(String::from));
            // dirtop -d has a directory's own files in its row for all the rest.
            let entries = listing
                .table
                .entries()
                .filter(|entry| browser.viewpoint.view != View::Directories || entry.name.ends_with(b"/"));
            let found =
                Vec::from_iter(entries.map(|entry| shown_part(&as_json(entry.latest(), browser), browser)));
            assert_eq!(found, expected, "seed {seed}: {command}");
            let total =
                ["kb", "files", "bytes"].map(|column| document["total"][column].as_i64().unwrap().into());
            assert_eq!(listing.table.total, total, "seed {seed}: {command}");
            compared_rows += found.len();
        }
    }
    assert!(compared_rows > 1000, "{compared_rows}");
}

#[test]
fn a_directory_with_more_rows_than_a_batch_or_a_draft_has_them_all() {
    let folder = tempfile::tempdir().unwrap();
    let lines =
        (1..=21_000).map(|number| format!("{number}\t1\t5\t/g/{number}/deeper/\tuser=u{}\n", number % 7));
    std::fs::write(folder.path().join("text"), String::from_iter(lines)).unwrap();
    let mut driver = Driver::open(folder.path(), &["text"]);
    driver
        .is_at("/g/", "21000/")
        .shows("210.3 GiB, 21,000 files")
        .press("End")
        .shows("u1 1/\n")
        .shows("21,000/21,000");
    driver.press("/2999 Enter Enter Left").is_at("/g/", "12999/");
}

#[test]
fn a_question_that_is_cancelled_gets_no_reply_and_leaves_no_wrong_one_behind() {
    let mut site = Driver::open(folder_with(SITE).path(), &["scan"]);
    for (keys, text) in [("Enter", "14.0 GiB, 4 files"), ("2", "13.4 GiB"), ("6", "5.4 GiB in 1 subtree")] {
        site.press_only(keys);
        site.keyboard.apply_to(&mut site.browser, true);
        let (request, cancel) = (site.browser.request().unwrap(), site.answerer.scans.cancel.clone());
        cancel.store(true, Relaxed);
        site.answerer.answer(request, &mut |_| panic!("a reply to {keys}"));
        cancel.store(false, Relaxed);
        site.settle().shows(text).lacks("INCOMPLETE");
    }
}
