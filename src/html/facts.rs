//! What a page says of the scan as a whole, apart from its sums.

use super::wording::UseWords;
use crate::breakdown::vocabulary::{AgeStarts, Facet};

/// The remarks at the top of a page, and which of its parts the scan has the tags for.
#[derive(Clone)]
pub struct Facts {
    /// The text of `--title`.
    pub title: Option<String>,
    /// On a page of `--split`, whose page it is.
    pub subject: Option<Subject>,
    pub scan_time: Option<i64>,
    /// What ages count from.
    pub now: i64,
    /// The facets that the scan has tags for.
    pub facets: Vec<Facet>,
    pub names_files: bool,
    pub old: Option<OldScan>,
    pub words: &'static UseWords,
    /// The tags that the scan was split by, if it is only a part.
    pub part: Option<String>,
    /// The options that left lines out, in this run or before it.
    pub selection: Option<String>,
    /// The months that the ages in this run's options stand for, in sentences.
    pub selection_months: Vec<String>,
    /// The options that moved small or deep directories into their parents.
    pub pruning: Option<String>,
    /// Why the result is incomplete.
    pub incomplete: Option<String>,
    /// Why the two scans may not be comparable.
    pub unlike_scans: Option<String>,
    /// Why there can be no list of cold directories.
    pub cold_refusal: Option<String>,
    /// Why that list may be wrong.
    pub cold_warnings: Vec<String>,
    /// A lesser doubt about it.
    pub cold_note: Option<String>,
    /// The HTML of `--quota`.
    pub advice: String,
}

/// The tag and the value of one page of `--split`.
#[derive(Clone)]
pub struct Subject {
    pub tag: String,
    pub label: String,
}

/// The scan that `--before` names.
#[derive(Clone)]
pub struct OldScan {
    pub time: Option<i64>,
    pub facets: Vec<Facet>,
}

impl Facts {
    pub fn has(&self, facet: Facet) -> bool {
        self.facets.contains(&facet)
    }

    /// Whose page it is, or else its title.
    pub fn label(&self) -> Option<&str> {
        self.subject.as_ref().map(|subject| &*subject.label).or(self.title.as_deref())
    }

    pub fn judges_cold(&self) -> bool {
        self.has(Facet::Age) && self.cold_refusal.is_none()
    }

    pub fn age_starts(&self) -> AgeStarts {
        AgeStarts::at(self.now)
    }

    /// The facts for one owner's page. Options and reasons can name other people or their paths, so the
    /// page says that there are some, and only the index spells them out.
    pub fn for_subject(&self, subject: Subject) -> Facts {
        let withheld = |text: &Option<String>| text.as_ref().map(|_| "ask the sender for details".into());
        let is_by_age = |selection: &&String| {
            let mut words = selection.split(' ');
            words.all(|word| {
                matches!(word, "--older" | "--newer") || crate::text::units::parse_age(word).is_some()
            })
        };
        Facts {
            subject: Some(subject),
            selection: self.selection.as_ref().filter(is_by_age).cloned().or(withheld(&self.selection)),
            part: withheld(&self.part),
            pruning: withheld(&self.pruning),
            incomplete: withheld(&self.incomplete),
            unlike_scans: withheld(&self.unlike_scans),
            ..self.clone()
        }
    }
}
