//! The `index.html` of `--split`, which ranks the pages. It is for the admin, and needs no script.

use std::cmp::Reverse;

use super::document::{self, Heading, Summary, short};
use super::extract::{OLD, add_totals};
use super::facts::Facts;
use super::figures::{self, Column};
use super::fit::MOST_BYTES;
use super::vocabulary::{Facet, UNKNOWN_AGE, age_values};
use crate::filter::units::with_commas;

/// What may follow the last row, in bytes.
const ROOM_FOR_ENDING: usize = 2000;

/// One page, as the index lists it.
pub struct Entry {
    pub label: String,
    pub file_name: String,
    pub summary: Summary,
}

/// `place` is the directory that was scanned.
pub fn page(mut entries: Vec<Entry>, tag: &str, place: Option<String>, facts: &Facts) -> String {
    entries.sort_by(|a, b| {
        (Reverse(a.summary.totals[0]), &a.label).cmp(&(Reverse(b.summary.totals[0]), &b.label))
    });
    let mut all = Summary::default();
    for Entry { summary, .. } in &entries {
        add_totals(&mut all.totals, &summary.totals);
        all.kb_by_age.iter_mut().zip(summary.kb_by_age).for_each(|(sum, more)| *sum += more);
        all.bytes_on_tape += summary.bytes_on_tape;
    }
    let name = |entry: &Entry| {
        let link = entry.file_name.replace('%', "%25");
        format!(r#"<a class="own-name" href="{link}">{}</a>"#, short(&entry.label))
    };
    let size = |entry: &Entry| figures::kb(entry.summary.totals[0]);
    let share = |entry: &Entry| figures::share_bar(entry.summary.totals[0], all.totals[0]);
    let files = |entry: &Entry| figures::files(entry.summary.totals[1]);
    let ages = |entry: &Entry| age_bar(&entry.summary);
    let idle = |entry: &Entry| figures::kb(entry.summary.idle_kb());
    let tape = |entry: &Entry| figures::bytes(entry.summary.bytes_on_tape);
    let change = |entry: &Entry| figures::change(entry.summary.totals[0], entry.summary.totals[OLD]);
    let columns: [(bool, Column<Entry>); 8] = [
        (true, ("name", "Page", &name)),
        (true, ("size", "Size on disk", &size)),
        (true, ("share", "Share", &share)),
        (true, ("files", "Files", &files)),
        (facts.has(Facet::Age), ("ages", "Ages", &ages)),
        (facts.has(Facet::Age), ("idle", "Unused for a year", &idle)),
        (all.bytes_on_tape > 0, ("tape", "On tape only", &tape)),
        (facts.old.is_some(), ("change", "Change", &change)),
    ];
    let columns = figures::applicable(columns);

    let title = facts.title.clone().unwrap_or_else(|| format!("Every {tag}"));
    let mut html = document::opening(&Heading { above: "Disk usage".into(), title, place }, facts, &all, "");
    html += "<main id=\"places\"><section id=\"pages\" class=\"card\">\n";
    html += &format!("<header><h2>By {}, the largest first</h2>{}</header>\n", short(tag), legend(facts));
    html += &figures::table_head(&columns);
    let mut rows = entries.iter().map(|entry| figures::table_row(&columns, entry)).peekable();
    while let Some(row) = rows.next_if(|row| html.len() + row.len() + ROOM_FOR_ENDING < MOST_BYTES) {
        html += &row;
    }
    html += figures::TABLE_END;
    if let left_out @ 1.. = rows.count() {
        html += &format!("<p class=\"note\">The folder has {} smaller pages too.</p>", with_commas(left_out));
    }
    html + "</section></main>\n<footer><p>Each page holds only its own files. This index names them all, so do \
            not send it with them. Made by dir2html.</p></footer>\n</body>\n</html>\n"
}

fn legend(facts: &Facts) -> String {
    if !facts.has(Facet::Age) {
        return String::new();
    }
    let values = age_values();
    let keys = (0..usize::from(UNKNOWN_AGE)).map(|age| {
        format!(r#"<span class="month"><span class="swatch age{age}"></span>{}</span>"#, values[age].label)
    });
    format!(r#"<span class="age-legend">{}</span>"#, String::from_iter(keys))
}

/// A band for each age class, the oldest first.
fn age_bar(summary: &Summary) -> String {
    let mut kb_so_far = 0;
    let bands = (0..UNKNOWN_AGE)
        .rev()
        .chain([UNKNOWN_AGE])
        .map(usize::from)
        .filter(|&age| summary.kb_by_age[age] > 0);
    let bands = String::from_iter(bands.map(|age| {
        kb_so_far += summary.kb_by_age[age];
        format!(",var(--age{age}) 0 {:.1}%", figures::percent(kb_so_far, summary.totals[0]))
    }));
    if bands.is_empty() {
        return bands;
    }
    format!(r#"<span class="age-bar" style="background:linear-gradient(90deg{bands})"></span>"#)
}
