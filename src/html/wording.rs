//! The sentences that the plain lists and the script both show, and what the field's words mean.

use super::facts::Facts;
use super::figures;
use crate::breakdown::model::Model;
use crate::breakdown::vocabulary::Facet;
use crate::text::units::with_commas;

pub const COLD_CAUTION: &str =
    "These are candidates. Look before you delete: a link from elsewhere may still lead here.";

/// What can be said of the month of a file. A file system may not record reads.
pub struct UseWords {
    pub last_use: &'static str,
    pub used: &'static str,
    pub unused: &'static str,
    pub unused_for_a_year: &'static str,
    pub read_or_written: &'static str,
    pub in_use: &'static str,
}

impl UseWords {
    pub fn of(lacks_access_times: bool) -> &'static UseWords {
        match lacks_access_times {
            false => &UseWords {
                last_use: "Last use",
                used: "used",
                unused: "unused",
                unused_for_a_year: "Unused for a year",
                read_or_written: "read or written",
                in_use: "in use",
            },
            true => &UseWords {
                last_use: "Last change",
                used: "changed",
                unused: "unchanged",
                unused_for_a_year: "Unchanged for a year",
                read_or_written: "changed",
                in_use: "recent",
            },
        }
    }
}

/// `1 directory` or `1,200 directories`.
pub fn directories(count: usize) -> String {
    format!("{} director{}", with_commas(count), if count == 1 { "y" } else { "ies" })
}

/// Why less is cold than is unused for a year, if that is so.
pub fn cold_explanation(model: &Model, facts: &Facts) -> Option<String> {
    let idle = model.summary.idle_kb();
    let rest = idle.checked_sub(model.summary.cold.kb).filter(|&rest| rest > 0)?;
    let arrived = if facts.old.is_some() { ", or has just been copied in or recalled" } else { "" };
    Some(format!(
        "Of the {} {} for a year, {} lies beside newer files{arrived}, so its directories are not cold and cannot go whole.",
        figures::kb(idle),
        facts.words.unused,
        figures::kb(rest)
    ))
}

/// For a list of all cold directories that lacks those which the page does not carry.
pub fn cold_beyond_page(model: &Model) -> String {
    format!(
        "There may be more among the smaller directories, which the page holds only as a sum. With those, {} is \
         cold, in {}.",
        figures::kb(model.summary.cold.kb),
        directories(model.summary.cold.directories)
    )
}

/// What a row says of a directory in which the page lacks some files.
pub fn shared(facts: &Facts) -> &'static str {
    let is_by_owner = |tag: &str| matches!(tag, "user" | "uid" | "group" | "gid" | "fileset");
    match (&facts.subject, &facts.selection) {
        (Some(subject), None) if is_by_owner(&subject.tag) => "also holds others’ data",
        _ => "also holds other data",
    }
}

/// The sentence below the title of a facet's list, where its words need one.
pub fn facet_lead(facet: Facet, model: &Model) -> Option<&'static str> {
    let has_uid = || model.values[facet as usize].iter().any(|owner| owner.label.starts_with("uid "));
    match facet {
        Facet::Owner => {
            has_uid().then_some("A uid is the number of an account that the scan has no name for.")
        }
        Facet::Age => Some("The scan has only the month, so each age is whole months."),
        Facet::Kind => None,
        Facet::State => Some("What is not on disk takes no room there, and is fetched when it is read."),
    }
}

/// What a tag of `--split` means, for a reader who is no admin.
pub fn meaning_of_tag(tag: &str) -> Option<&'static str> {
    Some(match tag {
        "fileset" => "A fileset is a part of the file system that can have its own quota, often one project.",
        "pool" => "A pool is a set of disks of one kind, such as the fast ones.",
        "group" | "gid" => "A group is a set of accounts that share files, often one lab.",
        "uid" => "A uid is the number of an account.",
        _ => return None,
    })
}
