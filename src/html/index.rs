//! The `index.html` of `--split`, which ranks the pages. It is for the admin. Its script only adds
//! sorting and a search.

use super::facts::Facts;
use super::figures::{self, FigureColumn, short, sortable};
use super::fit::MOST_BYTES;
use super::{advice, document};
use crate::breakdown::extract::OLD;
use crate::breakdown::model::PageSummary;
use crate::breakdown::vocabulary::{Facet, UNKNOWN_AGE, age_values};
use crate::quota::Quota;
use crate::text::units::with_commas;

const SCRIPT: &str = crate::page_script!("index_script/table.js");

/// What may follow the last row, in bytes.
const ROOM_FOR_ENDING: usize = 2000 + SCRIPT.len();

/// One page, as the index lists it.
pub struct IndexRow<'a> {
    pub label: String,
    pub file_name: String,
    pub summary: PageSummary,
    /// Its fullest quota.
    pub quota: Option<&'a Quota>,
}

/// `place` is the directory that was scanned.
pub fn page(mut entries: Vec<IndexRow>, tag: &str, place: Option<String>, facts: &Facts) -> String {
    let has_quotas = entries.iter().any(|entry| entry.quota.is_some());
    let fullness = |entry: &IndexRow| entry.quota.and_then(Quota::fullness).unwrap_or(-1.0);
    entries.sort_by(|a, b| {
        let by_size = b.summary.totals[0].cmp(&a.summary.totals[0]);
        fullness(b).total_cmp(&fullness(a)).then(by_size).then(a.label.cmp(&b.label))
    });
    let mut all = PageSummary::default();
    entries.iter().for_each(|entry| all.add(&entry.summary));
    let name = |entry: &IndexRow| {
        let link = entry.file_name.replace('%', "%25");
        format!(r#"<a class="own-name" href="{link}">{}</a>"#, short(&entry.label))
    };
    let quota = |entry: &IndexRow| advice::index_cell(entry.quota);
    let kb = |kb: u128| sortable(kb, figures::kb(kb));
    let size = |entry: &IndexRow| kb(entry.summary.totals[0]);
    let share = |IndexRow { summary, .. }: &IndexRow| {
        sortable(summary.totals[0], figures::share_bar(summary.totals[0], all.totals[0]))
    };
    let files =
        |IndexRow { summary, .. }: &IndexRow| sortable(summary.totals[1], figures::files(summary.totals[1]));
    let ages = |IndexRow { summary, .. }: &IndexRow| {
        sortable(format!("{:.2}", figures::percent(summary.idle_kb(), summary.totals[0])), age_bar(summary))
    };
    let idle = |entry: &IndexRow| kb(entry.summary.idle_kb());
    let cold = |entry: &IndexRow| kb(entry.summary.cold.kb);
    let tape = |IndexRow { summary, .. }: &IndexRow| {
        sortable(summary.bytes_on_tape, figures::bytes(summary.bytes_on_tape))
    };
    let change = |IndexRow { summary, .. }: &IndexRow| {
        let (new, old) = (summary.totals[0], summary.totals[OLD]);
        sortable(new as i128 - old as i128, figures::change(&summary.totals))
    };
    let columns: [FigureColumn<IndexRow>; 10] = [
        (true, "name", "Page", &name),
        (has_quotas, "quota", "Quota", &quota),
        (true, "size", "Size on disk", &size),
        (!has_quotas, "share", "Share", &share),
        (true, "files", "Files", &files),
        (facts.has(Facet::Age), "ages", "Ages", &ages),
        (facts.has(Facet::Age), "idle", facts.words.unused_for_a_year, &idle),
        (facts.judges_cold(), "cold", "Could be freed", &cold),
        (all.bytes_on_tape > 0, "tape", "On tape only", &tape),
        (facts.old.is_some(), "change", "Change", &change),
    ];

    let title = facts.title.clone().unwrap_or_else(|| format!("Every {tag}"));
    let mut html = document::opening(&title, place.as_deref(), Some(tag), facts, &all, "");
    html += &format!(
        "<main id=\"places\"><section id=\"pages\" class=\"card\" data-order=\"{}\">\n",
        if has_quotas { "quota" } else { "size" }
    );
    html += &format!("<header><h2>By {}</h2>{}</header>\n", short(tag), legend(facts));
    let (table, shown) = figures::table(&columns, &entries, MOST_BYTES - ROOM_FOR_ENDING - html.len());
    html += &table;
    if let left_out @ 1.. = entries.len() - shown {
        html += &format!("<p class=\"note\">The folder has {} more pages.</p>", with_commas(left_out));
    }
    html + "</section></main>\n<footer><p>Each page holds only its own files. This index names them all, so do \
            not send it with them. Made by dir2html.</p></footer>\n<script>\n"
        + SCRIPT
        + "</script>\n</body>\n</html>\n"
}

fn legend(facts: &Facts) -> String {
    if !facts.has(Facet::Age) {
        return String::new();
    }
    let values = age_values();
    let keys = (0..usize::from(UNKNOWN_AGE)).map(|age| {
        let (label, months) = (&values[age].label, facts.age_starts().months_of(age));
        format!(r#"<span class="month"><span class="swatch age{age}"></span>{label} ({months})</span>"#)
    });
    format!(r#"<span class="age-legend">{}</span>"#, String::from_iter(keys))
}

/// A band for each age class, the oldest first.
fn age_bar(summary: &PageSummary) -> String {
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
