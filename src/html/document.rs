//! The HTML file: its head, what it says at the top and the bottom, and the order of its parts.

use super::facts::Facts;
use super::figures::short;
use super::wording::UseWords;
use super::{figures, plain_lists, wording};
use crate::breakdown::model::{Model, NodeRole, PageSummary, TOP};
use crate::breakdown::vocabulary::{COLD_AGES, Facet, USUAL_COLD_AGE};
use crate::render::page;
use crate::text::calendar::{Date, format_time};
use crate::text::units::with_commas;

const SCRIPT: &str = crate::page_script!(
    "script/data.js",
    "script/view.js",
    "script/sums.js",
    "script/words.js",
    "script/colours.js",
    "script/layout.js",
    "script/graph.js",
    "script/graph_input.js",
    "script/export.js",
    "script/card.js",
    "script/ends.js",
    "script/contents.js",
    "script/facets.js",
    "script/findings.js",
    "script/changes.js",
    "script/search.js",
    "script/controls.js",
    "script/main.js",
);
const STYLE: &str = concat!(
    include_str!("style/theme.css"),
    include_str!("style/lists.css"),
    include_str!("style/quotas.css")
);
const EXPLORER_STYLE: &str = include_str!("style/explorer.css");

/// The page may use what it holds, and fetch nothing.
const POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// A whole page. `data` is the packed model.
pub fn page(model: &Model, facts: &Facts, data: &serde_json::Value) -> Vec<u8> {
    let start = model.start();
    let place = match (start, model.nodes[TOP].children.len()) {
        (TOP, 0) => "No files".into(),
        (TOP, _) => "The whole scan".into(),
        _ => model.path(start, TOP),
    };
    let (title, place) = match facts.label() {
        Some(label) => (label, Some(&*place)),
        None => (&*place, None),
    };
    let tag = facts.subject.as_ref().map(|subject| &*subject.tag);
    let mut html =
        opening(title, place, tag, facts, &model.summary, &format!("{}{EXPLORER_STYLE}", page::STYLE));
    html += &facts.advice;
    html += &format!("<main id=\"main\">\n{}</main>\n", plain_lists::all(model, facts));
    html += &footer(model, facts);
    let mut html = html.into_bytes();
    page::push_data(&mut html, "report", data);
    html.extend_from_slice(format!("<script>\n{SCRIPT}</script>\n</body>\n</html>\n").as_bytes());
    html
}

/// Everything before the `main` element. `place` is what was scanned, unless the title says so, and `tag` is that
/// of `--split`.
pub fn opening(
    title: &str,
    place: Option<&str>,
    tag: Option<&str>,
    facts: &Facts,
    summary: &PageSummary,
    more_style: &str,
) -> String {
    let above = facts.subject.as_ref().map_or("Disk usage".into(), |subject| {
        format!("{} · {}", facts.title.as_deref().unwrap_or("Disk usage"), subject.tag)
    });
    let (above, title) = (short(&above), short(title));
    let mut about = Vec::from_iter(place.map(short));
    about.push(match facts.scan_time {
        Some(time) => format!("Scanned {}", format_time(time).replace(":00 UTC", " UTC")),
        None => "The scan does not say when it was taken".into(),
    });
    if facts.has(Facet::Age) && facts.scan_time != Some(facts.now) {
        about.push(format!("Ages count from {}", Date::of(facts.now)));
    }
    let meaning = tag
        .and_then(wording::meaning_of_tag)
        .map_or(String::new(), |text| format!("<p id=\"meaning\">{text}</p>"));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · {above}</title>
<style>
{STYLE}{more_style}</style>
</head>
<body>
<header id="top">
<div id="about"><p class="eyebrow">{above}</p><h1>{title}</h1><p>{}</p>{meaning}</div>
<dl id="totals">{}</dl>
</header>
{}"#,
        about.join(" · "),
        tiles(summary, facts),
        notices(facts)
    )
}

fn tiles(summary: &PageSummary, facts: &Facts) -> String {
    let tile = |class: &str, name: &str, figure: String, remark: &str| {
        format!(r#"<div class="{class}"><dt>{name}</dt><dd>{figure}</dd><dd>{remark}</dd></div>"#)
    };
    let [kb, files, bytes, ..] = summary.totals;
    let mut html =
        tile("size", "Size on disk", figures::kb(kb), &format!("{} apparent", figures::bytes(bytes)));
    html += &tile("files", "Files", with_commas(files), "with directories");
    if facts.has(Facet::Age) {
        let first_warm = COLD_AGES[usize::from(USUAL_COLD_AGE)].first_warm(facts.now);
        let remark = format!("{}, <span>before {first_warm}</span>", figures::share(summary.idle_kb(), kb));
        html += &tile("idle", facts.words.unused_for_a_year, figures::kb(summary.idle_kb()), &remark);
    }
    if facts.judges_cold() {
        html += &tile("cold", "Could be freed", figures::kb(summary.cold.kb), "in wholly cold directories");
    }
    if summary.bytes_on_tape > 0 {
        html += &tile("tape", "On tape only", figures::bytes(summary.bytes_on_tape), "apparent size");
    }
    if let Some(old) = &facts.old {
        let since = old.time.map_or("since the old scan".into(), |time| format!("since {}", Date::of(time)));
        html += &tile("change", "Change", figures::change(&summary.totals), &since);
    }
    html
}

fn notices(facts: &Facts) -> String {
    let months = String::from_iter(facts.selection_months.iter().map(|sentence| format!("; {sentence}")));
    let selection = facts.selection.as_ref().map(|options| options.clone() + &months);
    let notices = [
        (r#"id="incomplete" role="alert""#, "Incomplete: the true figures may be larger", &facts.incomplete),
        (r#"id="part" class="hint""#, "This is only a part of the scan", &facts.part),
        (r#"id="selection" class="hint""#, "Only a selection of the files is shown", &selection),
        (
            r#"id="pruning" class="hint""#,
            "The scan counts small directories as their parent’s own",
            &facts.pruning,
        ),
        (r#"id="unlike" class="warning""#, "The two scans may not be comparable", &facts.unlike_scans),
    ];
    let mut html = String::new();
    for (attributes, claim, detail) in notices {
        if let Some(detail) = detail {
            html += &format!("<p {attributes}><b>{claim}</b> ({}).</p>\n", short(detail));
        }
    }
    if facts.facets.is_empty() {
        html += "<p id=\"no-tags\" class=\"hint\">To see owners, ages, kinds and the largest files here, scan with \
                 <code>gpfs-list2dir --tag all</code>.</p>\n";
    }
    html
}

fn footer(model: &Model, facts: &Facts) -> String {
    let mut sentences = vec![
        "<b>Size on disk</b> is the space that files take; <b>apparent size</b> is their length, which is more \
         for files that are on tape or have holes. A count of files includes directories and links."
            .to_owned(),
    ];
    if facts.has(Facet::Age) {
        let UseWords { last_use, read_or_written, .. } = facts.words;
        sentences.push(format!(
            "<b>{last_use}</b> is the month in which a file was last {read_or_written}, and an age counts from \
             that month’s end. A directory’s is that of its newest file, whoever owns it and whatever the \
             filters."
        ));
    }
    if model.count(NodeRole::Merged) > 0 {
        let [carried, detailed] = [model.count(NodeRole::Directory), model.count_detailed()];
        sentences.push(format!("This page holds {}, and the rest as sums.", wording::directories(carried)));
        if detailed < carried {
            sentences
                .push(format!("The largest {} have their owners, ages and kinds.", with_commas(detailed)));
        }
    }
    // The script's numbers are exact to 53 bits, and it works out BYTES from KB by way of a difference.
    let totals = model.nodes[TOP].totals;
    if totals.into_iter().chain([totals[0] * 1024]).any(|sum| sum >= 1 << 52) {
        sentences.push("In CSV, figures are exact to about 15 digits of the largest total.".into());
    }
    format!("<footer><p>{} Made by dir2html.</p></footer>\n", sentences.join(" "))
}
