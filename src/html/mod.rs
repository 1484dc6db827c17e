//! The disk report of `dir2html`: one HTML file with its own data, style and script.
//!
//! | step | files |
//! |---|---|
//! | The scan is read, and cut down to a [`breakdown`](crate::breakdown) that is small enough to mail. | `scan`, `facts`, `fit` |
//! | Its model is written twice: as plain lists, and packed for the script. | `document`, `advice`, `plain_lists`, `changes`, `wording`, `pack` |
//! | With `--split`, the pages go into a folder with their index. | `index` |
//!
//! The files in `script/` draw the page, in the order that `document` lists them. The script only adds up
//! cells: which directories are cold, and which are carried, is decided in Rust.

mod advice;
mod changes;
mod document;
mod facts;
mod figures;
mod fit;
mod index;
mod pack;
mod plain_lists;
mod scan;
mod wording;

use std::path::Path;

use crate::breakdown::gather::ModelSource;
use crate::breakdown::model::NodeRole;
use crate::breakdown::{condense, importance, vocabulary};
use crate::change::moves;
use crate::cli::{Output, Report, Result};
use crate::dirs::tags;
use crate::io::folder::{self, Access, Folder};
use crate::select::ReadOptions;
use crate::text::units::with_commas;
use facts::{Facts, Subject};
use fit::Page;
use scan::PageInput;

pub use scan::{Options, SHOWN_TAGS};

/// Writes one page for the whole input.
pub fn write_page(options: Options, read: ReadOptions, report: &Report, out: &mut Output) -> Result<()> {
    let mut scan = PageInput::read(options, read, None, report)?;
    if let Some(assessment) = &scan.assessment {
        // The page has the quotas of the owners that it has files of.
        let on_page = assessment
            .standings
            .iter()
            .filter(|standing| standing.scanned.is_some_and(|sums| sums != [0; 3]));
        scan.facts.advice = advice::html(&Vec::from_iter(on_page), assessment);
    }
    let page = build(&scan, 0, &scan.facts)?;
    if page.is_reduced {
        let [directories, files] =
            [NodeRole::Directory, NodeRole::File].map(|role| with_commas(page.model.count(role)));
        report.note(format_args!(
            "to stay under 8 MB, the page carries {directories} directories, {} of them with owners, ages and kinds, \
             and {files} named files; for more of one part, use --under",
            with_commas(page.model.count_detailed())
        ));
    }
    out.put(&page.html);
    Ok(())
}

/// Writes a page for each value of `tag`, and their index, into the folder at `path`.
pub fn write_split(
    options: Options,
    read: ReadOptions,
    tag: &str,
    path: &Path,
    report: &Report,
) -> Result<()> {
    // A folder that cannot be written should not cost the reading of a whole scan.
    let mut folder = Folder::create(path, &[".html"], Access::Private, report)?;
    let scan = PageInput::read(options, read, Some(tag), report)?;
    let quotas = scan.assessment.as_ref().map(advice::by_name).unwrap_or_default();
    let (mut entries, mut reduced) = (Vec::new(), 0);
    for extract in 0..scan.distribution.subjects.count() {
        let value = scan.distribution.subjects.text(extract as u32);
        let label = match (tag, value) {
            (_, b"") => format!("(no {tag})"),
            ("user", _) => vocabulary::Value::owner(value).label,
            _ => vocabulary::tag_label(value),
        };
        let mut facts = scan.facts.for_subject(Subject { tag: tag.into(), label: label.clone() });
        let standings = quotas.get(&tags::unescaped(value)[..]).map_or(&[][..], Vec::as_slice);
        facts.advice = scan.assessment.iter().map(|assessment| advice::html(standings, assessment)).collect();
        let page = build(&scan, extract, &facts)?;
        let file_name = folder::file_name(&tags::unescaped(value), ".html");
        folder.add(file_name.clone(), &page.html)?;
        let quota = standings.first().map(|fullest| &fullest.quota);
        entries.push(index::IndexRow { label, file_name, summary: page.model.summary, quota });
        reduced += usize::from(page.is_reduced);
    }
    folder.add("index.html".into(), index::page(entries, tag, scan.top, &scan.facts).as_bytes())?;
    if reduced > 0 {
        report.note(format_args!("to stay under 8 MB, {reduced} of the pages have less detail"));
    }
    folder.publish_beside_earlier(report)
}

fn build(scan: &PageInput, extract: usize, facts: &Facts) -> Result<Page> {
    let key = facts.subject.as_ref().map(|_| moves::key_of(scan.distribution.subjects.text(extract as u32)));
    let (extract, vocabulary) = (scan.distribution.extracts.get(extract), &scan.distribution.vocabulary);
    let mut ranking = importance::rank(extract, vocabulary, scan.wanted)?;
    let condensed = condense::condense(extract, &mut ranking, facts.age_starts())?;
    let source = ModelSource {
        extract: condensed.get(0),
        ranking,
        vocabulary,
        ages: facts.age_starts(),
        has_old: facts.old.is_some(),
        moves: &scan.moves,
        key: key.unwrap_or_default(),
        key_count: scan.key_count,
    };
    fit::page(&source, facts, scan.wanted)
}
