//! The quotas that a page opens with, and the advice on each. It is plain HTML, so a mail preview shows it too.

use hashbrown::HashMap;

use super::figures::{self, short};
use crate::quota::{Advice, Assessment, Grace, Group, Quota, Section, Standing};
use crate::render::markup::Xml;
use crate::text::units::with_commas;

/// A page has at most this many quotas, the fullest first.
const MOST_QUOTAS: usize = 5;
/// From this percentage on, a quota is drawn as a warning.
const NEARLY_FULL: u128 = 90;

/// The quotas of each name, the fullest first. A page of `--split` has those of its subject.
pub fn by_name(assessment: &Assessment) -> HashMap<Vec<u8>, Vec<&Standing>> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for standing in &assessment.standings {
        let mut names = Vec::from_iter(standing.quota.raw_names());
        names.dedup();
        names.into_iter().for_each(|name| by_name.entry(name).or_default().push(standing));
    }
    by_name
}

/// The advice on the first, which is the fullest, is open, and the others open at a click.
pub fn html(standings: &[&Standing], assessment: &Assessment) -> String {
    let mut html = String::from(r#"<section id="quotas" class="card">"#);
    for (rank, standing) in standings.iter().take(MOST_QUOTAS).enumerate() {
        let Advice { headline, position, sections, cautions } = Advice::new(standing, assessment);
        html += &format!(
            "\n<details{}><summary><h2>{}</h2>{}</summary>\n{}{}{}</details>",
            if rank == 0 { " open" } else { "" },
            short(&headline),
            meter(&standing.quota),
            paragraphs("position", &position),
            String::from_iter(sections.iter().map(section)),
            paragraphs("note", &cautions)
        );
    }
    html += &match standings.len() {
        0 => r#"<p class="empty">No quota with a limit is known for these files.</p>"#.into(),
        1..=MOST_QUOTAS => String::new(),
        all => format!(
            r#"<p class="note">These are the fullest of {} quotas. <code>dirquota</code> lists them all.</p>"#,
            with_commas(all)
        ),
    };
    html + "</section>\n"
}

/// A bar that is filled as far as the quota is.
fn meter(quota: &Quota) -> String {
    let Some(percent) = quota.percent() else { return String::new() };
    let colour = match percent {
        100.. => "full",
        NEARLY_FULL.. => "nearly-full",
        _ => "",
    };
    figures::bar(percent.min(100), 100, colour)
}

/// The cell of the index for a page's fullest quota.
pub fn index_cell(quota: Option<&Quota>) -> String {
    let Some((quota, percent)) = quota.and_then(|quota| Some((quota, quota.percent()?))) else {
        return figures::sortable(-1, String::new());
    };
    let of_files = if quota.files.fullness() > quota.space.fullness() { " of files" } else { "" };
    let grace = match quota.grace() {
        Some(Grace::Expired) => ", grace expired".into(),
        Some(left) => format!(", {left} left"),
        None => String::new(),
    };
    let html = format!(
        r#"<span class="with-bar">{}<span><b>{percent}%</b>{of_files}{grace}</span></span>"#,
        meter(quota)
    );
    figures::sortable(quota.fullness().unwrap_or_default(), html)
}

fn paragraphs(class: &str, texts: &[String]) -> String {
    texts.iter().map(|text| format!("<p class=\"{class}\">{}</p>\n", Xml(text))).collect()
}

fn section(section: &Section) -> String {
    let mut html = paragraphs("goal", std::slice::from_ref(&section.opening));
    for Group { explanation, items } in &section.groups {
        html += &format!("<p class=\"reason\">{}</p><ul>\n", Xml(explanation));
        for item in items {
            let (amount, path, remarks) = (&item.amount, short(&item.path), short(&item.remarks.join("; ")));
            html += &format!("<li><b>{amount}</b> <span><code>{path}</code> <i>{remarks}</i></span></li>\n");
        }
        html += "</ul>\n";
    }
    html + &paragraphs("outcome", &section.closing)
}
