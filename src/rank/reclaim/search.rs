//! The walk that finds what could be freed, for many accounts at once.
//!
//! The topmost match counts, and whether a directory matches is known only when the walk leaves it. So a row
//! is *pending* while a directory above it may still take its place. A directory that is in use, and is not in
//! a cache or the like, can be no row, and nor can those above it: there the pending rows are handed over.

use std::collections::BTreeMap;
use std::ops::Range;

use super::line::LineTags;
use super::reasons::{self, Candidate, REASONS, Reason};
use super::shares::{Share, Span, Stack};
use super::{Accounts, Found, Rules};
use crate::cli::Result;
use crate::dirs::last_use::LastUse;
use crate::dirs::{Column, Sums, path, widened};
use crate::rank::cold::{self, Files};
use crate::rank::tally::spelled_as_name;
use crate::text::calendar::Month;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

type NamedFiles = BTreeMap<(Vec<u8>, usize), (&'static Reason, Share, LastUse)>;

struct Pending {
    account: usize,
    /// Where its path is in [`Search::paths`].
    path: Range<usize>,
    row: Found<'static>,
}

/// A directory that the walk is inside of.
pub struct Open {
    files: Files,
    has_files_deeper: bool,
    /// A tree of two scans also has the directories that only the old one had. They tell nothing of today.
    has_lines: bool,
    /// Whether it or a directory above it may be a row even while it is in use.
    is_in_named_row: bool,
    is_in_protected: bool,
    holds_protected: bool,
    /// The subdirectories so far that tell something about it or about each other.
    markers: Vec<&'static str>,
    /// The lines in its subtree that are not directories' own entries, whoever they belong to.
    data_lines: u64,
    shares: Span,
    /// Its files that have a reason, by name and account. One file has several lines where scans were added up.
    named_files: NamedFiles,
    /// How many pending rows, and how many bytes of their paths, come before its subtree.
    earlier_rows: usize,
    earlier_paths: usize,
    is_summarised: bool,
}

/// A [`Visitor`] that hands each row to [`Accounts`]. Call [`Search::finish`] after the walk.
pub struct Search<'r, A> {
    rules: &'r Rules,
    accounts: A,
    shares: Stack,
    pending: Vec<Pending>,
    paths: Vec<u8>,
    /// Of a packed scan, the ids of each large subtree that was entered, and whether its top can be no row.
    entered: Vec<(Range<u64>, bool)>,
    accounts_of_line: Vec<usize>,
}

impl<'r, A: Accounts> Search<'r, A> {
    pub fn new(rules: &'r Rules, accounts: A) -> Self {
        let (pending, paths, entered, accounts_of_line) = Default::default();
        Search { rules, accounts, shares: Stack::default(), pending, paths, entered, accounts_of_line }
    }

    pub fn finish(mut self) -> A {
        self.hand_over(0, |_| true);
        self.accounts
    }

    /// Makes rows of the pending ones, from `start` on, whose account passes the test.
    fn hand_over(&mut self, start: usize, is_due: impl Fn(usize) -> bool) {
        for Pending { account, path, row } in self.pending.extract_if(start.., |row| is_due(row.account)) {
            self.accounts.take_row(account, Found { path: &self.paths[path], ..row });
        }
    }

    /// Whether the directory, or one above it, may still turn out to be a row.
    fn may_be_in_row(&self, open: &Open) -> bool {
        open.is_in_named_row || !open.files.is_warm(self.rules.latest_limit)
    }

    fn reason_for(
        &self,
        directory: &Directory,
        open: &Open,
        parent: Option<&Open>,
    ) -> Option<&'static Reason> {
        if open.is_in_protected || open.holds_protected || !self.may_be_in_row(open) {
            return None;
        }
        let siblings = Some(parent.map_or(&[][..], |parent| &parent.markers));
        let candidate =
            Candidate { path: directory.path, name: directory.name, siblings, children: &open.markers };
        let scope = &self.rules.scope;
        let applies = |(reason, limit): &(&Reason, &Option<Month>)| match limit {
            None => {
                open.is_in_named_row
                    && reason.fits_directory(&candidate)
                    && scope.allows(directory.path, open.has_files_deeper)
            }
            Some(limit) => {
                reason.fits_directory(&candidate) && scope.is_cold(directory.path, open.files, *limit)
            }
        };
        REASONS.iter().zip(&self.rules.limits).find(applies).map(|(reason, _)| reason)
    }

    /// Puts the directory in the place of the pending rows beneath it.
    fn add_directory(&mut self, directory: &Directory, open: &mut Open, reason: &'static Reason) {
        let shares = self.shares.merged(&mut open.shares);
        let is_shared = |share: &Share| share.data_lines < open.data_lines;
        let is_replaced = |inner: &mut Pending| {
            inner.row.is_inner = true;
            let at = shares.binary_search_by_key(&inner.account, |entry| entry.0);
            !A::WANTS_INNER_ROWS || inner.row.is_shared || !at.is_ok_and(|at| is_shared(&shares[at].1))
        };
        self.pending.extract_if(open.earlier_rows.., is_replaced).for_each(drop);
        if self.pending.len() == open.earlier_rows {
            self.paths.truncate(open.earlier_paths);
        }
        let start = self.paths.len();
        self.paths.extend_from_slice(directory.path);
        for &(account, share) in shares.iter().filter(|entry| entry.1.sums != [0; 3]) {
            let row = Found {
                is_shared: is_shared(&share),
                ..Found::new(directory, reason, share, open.files.last_use())
            };
            self.pending.push(Pending { account, path: start..self.paths.len(), row });
        }
    }

    fn add_files(&mut self, directory: &Directory, files: NamedFiles) {
        for ((name, account), (reason, share, last_use)) in files {
            let (start, row) = (self.paths.len(), Found::new(directory, reason, share, last_use));
            self.paths.extend([directory.path, &name].concat());
            self.pending.push(Pending { account, path: start..self.paths.len(), row });
        }
    }
}

impl<A: Accounts> Visitor for Search<'_, A> {
    type State = Open;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        while self.entered.pop_if(|above| !above.0.contains(&subtree.ids.start)).is_some() {}
        // While a directory above may be a row, only going in can tell whether a protected one lies here.
        let is_in_no_row = self.entered.last().is_some_and(|above| above.1);
        if is_in_no_row && !self.accounts.may_have_lines_in(subtree) {
            return Plan::Total;
        }
        if path::frames(subtree.path).any(reasons::is_protected)
            && !self.accounts.begins_beneath(subtree.path)
        {
            return Plan::Summary;
        }
        let last_use = subtree.digest.last_use;
        let is_in_use = last_use.has_files() && !last_use.is_cold(self.rules.latest_limit);
        self.entered
            .push((subtree.ids.clone(), is_in_use && !reasons::may_be_within_row_in_use(subtree.path)));
        Plan::Enter
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut Open>) -> Result<Open> {
        self.accounts.enter(directory);
        let Directory { path, name, .. } = *directory;
        let (mut is_in_named_row, mut is_in_protected) = (false, reasons::is_protected(name));
        if let Some(parent) = parent {
            let candidate = Candidate { path, name, siblings: Some(&parent.markers), children: &[] };
            is_in_named_row = parent.is_in_named_row || reasons::may_fit_in_use(&candidate);
            is_in_protected |= parent.is_in_protected;
        }
        Ok(Open {
            files: Files::on_entering(directory),
            has_files_deeper: false,
            has_lines: false,
            is_in_named_row,
            is_in_protected,
            holds_protected: false,
            markers: Vec::new(),
            data_lines: 0,
            shares: self.shares.open(),
            named_files: NamedFiles::new(),
            earlier_rows: self.pending.len(),
            earlier_paths: self.paths.len(),
            is_summarised: directory.digest.is_some(),
        })
    }

    #[inline]
    fn line(&mut self, open: &mut Open, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        if sums.iter().any(|&sum| sum < 0) {
            return Err(super::refused(cold::DIFF_REFUSAL));
        }
        let line = LineTags::parse(line_tags);
        let last_use = LastUse::of(line.kind, line.used);
        if !open.is_summarised {
            open.files.add_own(last_use);
        }
        // A directory's own entry is no data, and `--where type=f` leaves out all of those.
        let data_lines = u64::from(line.kind != Some(b"d"));
        open.data_lines += data_lines;
        open.has_lines = true;
        if line.is_left_out {
            // Only what `--exclude` leaves out loses its other tags, and the user means to protect that.
            open.holds_protected |= line.kind.is_none() || line.is_protected;
            return Ok(());
        }
        self.accounts_of_line.clear();
        self.accounts.of_line(&line, sums, &mut self.accounts_of_line);
        let bytes_on_tape = if line.is_on_tape_only { Column::Bytes.of(sums).into() } else { 0 };
        let share = Share { sums: widened(sums), bytes_on_tape, data_lines };
        if self.may_be_in_row(open) {
            self.accounts_of_line
                .iter()
                .for_each(|&account| self.shares.add(&mut open.shares, account, &share));
        }
        if let Some(name) = line.file.filter(|_| line.kind == Some(b"f") && !open.is_in_protected)
            && let Some(reason) = reasons::of_file(name).filter(|_| *sums != [0; 3])
        {
            for &account in &self.accounts_of_line {
                let known = open.named_files.entry((spelled_as_name(name), account));
                let (_, sum, latest) = known.or_insert((reason, Share::default(), last_use));
                sum.absorb(&share);
                latest.absorb(last_use);
            }
        }
        Ok(())
    }

    fn leave(&mut self, directory: &Directory, mut open: Open, parent: Option<&mut Open>) -> Result<()> {
        match self.reason_for(directory, &open, parent.as_deref()) {
            Some(reason) => self.add_directory(directory, &mut open, reason),
            None => self.add_files(directory, std::mem::take(&mut open.named_files)),
        }
        if let Some(ended) = self.accounts.leave(directory) {
            self.hand_over(open.earlier_rows.min(self.pending.len()), |account| account == ended);
            self.shares.remove_account(&open.shares, ended);
        }
        let Some(parent) = parent else {
            self.shares.clear(&open.shares);
            return Ok(());
        };
        parent.files.add_child(open.files);
        parent.has_files_deeper |= open.files.last_use().has_files();
        parent.holds_protected |= open.is_in_protected || open.holds_protected;
        parent.data_lines += open.data_lines;
        parent.has_lines |= open.has_lines;
        parent.markers.extend(reasons::as_marker(directory.name).filter(|_| open.has_lines));
        if self.may_be_in_row(parent) {
            self.shares.keep_short(&mut parent.shares);
        } else {
            self.hand_over(0, |_| true);
            self.paths.clear();
            self.shares.clear(&parent.shares);
        }
        Ok(())
    }
}
