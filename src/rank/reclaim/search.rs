//! The walk that finds what could be freed, for many accounts at once.
//!
//! The topmost match counts, and whether a directory matches is known only when the walk leaves it. So a row
//! is *pending* while a directory above it may still take its place. A directory that is in use, and is not in
//! a cache or the like, can be no row, and nor can those above it: there the pending rows are handed over.
//!
//! The rows inside a subtree depend on nothing but that subtree, its path and the [`Rules`]. Whether its top is a row
//! also depends on its parent, in two cases: conda's `pkgs/` and `node_modules/`.

use std::collections::BTreeMap;
use std::ops::Range;

use super::shares::{Share, ShareSpan, ShareStack};
use super::{Accounts, Found, Rules};
use crate::cli::Result;
use crate::dirs::extension::is_core_dump;
use crate::dirs::last_use::LastUse;
use crate::dirs::{Column, LineTags, Sums, path, protected, tags};
use crate::offer::Evidence;
use crate::offer::reasons::{self, COLD, CORE, ENVIRONMENT, Reason};
use crate::rank::cold;
use crate::visit::digest::Digest;
use crate::visit::steps::Offered;
use crate::visit::walk::{Directory, Plan, Subtree, Visitor};

/// By name and account. One file has several lines where scans were added up.
type CoreDumps = BTreeMap<(Vec<u8>, usize), (Share, LastUse)>;
/// Each account's part of one directory, in the order of the accounts.
type AccountParts = Vec<(usize, Found<'static>)>;

struct PendingRow {
    account: usize,
    /// Where its path is in [`Search::paths`].
    path: Range<usize>,
    row: Found<'static>,
}

/// What the index tells of a directory before the walk has been through it.
#[derive(Clone, Copy, PartialEq)]
enum Prospect {
    MayBeRow,
    /// It is no row, and nor are those above it. But it may be idle.
    NoRow,
    InUse,
}

/// A directory that the walk is inside of.
pub struct ReclaimState {
    evidence: Evidence,
    /// What the walk passes over has no rows, or they have been counted.
    is_no_row: bool,
    /// The rows for its `node_modules/`, which count only if it turns out to be idle itself.
    modules: AccountParts,
    /// The lines in its subtree that are not directories' own entries, whoever they belong to.
    data_lines: u64,
    shares: ShareSpan,
    core_dumps: CoreDumps,
    /// How many pending rows, and how many bytes of their paths, come before its subtree.
    earlier_rows: usize,
    earlier_paths: usize,
}

/// A [`Visitor`] that hands each row to [`Accounts`]. Call [`Search::finish`] after the walk.
pub struct Search<'r, A> {
    rules: &'r Rules,
    accounts: A,
    shares: ShareStack,
    pending: Vec<PendingRow>,
    paths: Vec<u8>,
    /// Of a packed scan, the ids of each large subtree that was entered, and what is known of its top.
    entered: Vec<(Range<u64>, Prospect)>,
    /// Room that is used again for each row.
    parts: AccountParts,
}

impl<'r, A: Accounts> Search<'r, A> {
    pub fn new(rules: &'r Rules, accounts: A) -> Self {
        let (shares, pending, paths, entered, parts) = Default::default();
        Search { rules, accounts, shares, pending, paths, entered, parts }
    }

    pub fn finish(mut self) -> A {
        self.hand_over(0, |_| true);
        self.accounts
    }

    /// Makes rows of the pending ones, from `start` on, whose account passes the test.
    fn hand_over(&mut self, start: usize, is_due: impl Fn(usize) -> bool) {
        for PendingRow { account, path, row } in self.pending.extract_if(start.., |row| is_due(row.account)) {
            self.accounts.take_row(account, Found { path: &self.paths[path], ..row });
        }
    }

    /// Whether the directory, or one above it, may still turn out to be a row.
    fn may_be_in_row(&self, open: &ReclaimState) -> bool {
        open.evidence.is_in_named_row || !open.evidence.files.is_warm(self.rules.latest_limit)
    }

    /// Whether a directory has been unused for long enough to count as software that nobody runs.
    fn is_idle(&self, directory: &Directory, open: &ReclaimState) -> bool {
        let Rules { scope, limits, .. } = self.rules;
        open.evidence.is_idle(limits)
            && limits.software.is_some_and(|limit| scope.is_cold(directory.path, open.evidence.files, limit))
    }

    fn reason_for(
        &self,
        directory: &Directory,
        open: &ReclaimState,
        parent: Option<&ReclaimState>,
    ) -> Option<&'static Reason> {
        let (Rules { scope, first_newer, limits, .. }, evidence) = (self.rules, &open.evidence);
        if open.is_no_row || evidence.is_in_protected || !self.may_be_in_row(open) {
            return None;
        }
        let parent = parent.map(|parent| parent.evidence).unwrap_or_default();
        let if_idle = || {
            evidence
                .reason_as_software(directory.path, &parent, limits)
                .filter(|_| self.is_idle(directory, open))
        };
        let if_cold = || scope.is_cold(directory.path, evidence.files, *first_newer).then_some(COLD);
        evidence
            .reason_by_name()
            .filter(|_| scope.may_offer(directory.path, evidence.files))
            .or_else(if_idle)
            .or_else(if_cold)
    }

    fn find_parts(&mut self, open: &mut ReclaimState, reason: &'static Reason, parts: &mut AccountParts) {
        parts.clear();
        for &(account, share) in self.shares.merged(&mut open.shares) {
            if share.sums != [0; 3] && self.accounts.accepts(&share) {
                let row = Found::new(reason, share, open.evidence.files.last_use());
                parts.push((account, Found { is_shared: share.data_lines < open.data_lines, ..row }));
            }
        }
    }

    /// Puts the directory at `path` in the place of the pending rows beneath it. It is `open`, or a child of that.
    fn add_directory(&mut self, open: &ReclaimState, path: &[u8], is_child: bool, parts: &AccountParts) {
        let is_replaced = |inner: &mut PendingRow| {
            let is_beneath = !is_child || self.paths[inner.path.clone()].starts_with(path);
            let at = parts.binary_search_by_key(&inner.account, |part| part.0);
            let Some(at) = at.ok().filter(|_| is_beneath) else { return false };
            inner.row.is_inner = true;
            !A::WANTS_INNER_ROWS || inner.row.is_shared || !parts[at].1.is_shared
        };
        self.pending.extract_if(open.earlier_rows.., is_replaced).for_each(drop);
        if self.pending.len() == open.earlier_rows {
            self.paths.truncate(open.earlier_paths);
        }
        let place = self.paths.len()..self.paths.len() + path.len();
        self.paths.extend_from_slice(path);
        self.pending.extend(parts.iter().map(|&(account, row)| PendingRow {
            account,
            path: place.clone(),
            row,
        }));
    }

    fn add_core_dumps(&mut self, directory: &Directory, dumps: CoreDumps) {
        let Rules { scope, limits, .. } = self.rules;
        for ((name, account), (share, last_use)) in dumps {
            let path = [directory.path, &name].concat();
            let is_renewed = scope.is_renewed(directory.path) || scope.is_renewed(&path);
            if limits.core.is_some_and(|limit| last_use.is_cold(limit))
                && !is_renewed
                && self.accounts.accepts(&share)
            {
                let (start, row) = (self.paths.len(), Found::new(CORE, share, last_use));
                self.paths.extend(path);
                self.pending.push(PendingRow { account, path: start..self.paths.len(), row });
            }
        }
    }

    /// Adds the rows that are settled when the walk leaves a directory, the inner ones first.
    fn add_rows(&mut self, directory: &Directory, open: &mut ReclaimState, parent: Option<&ReclaimState>) {
        if !open.core_dumps.is_empty() {
            self.add_core_dumps(directory, std::mem::take(&mut open.core_dumps));
        }
        if !open.modules.is_empty() && self.is_idle(directory, open) {
            self.add_directory(open, &[directory.path, reasons::NODE_MODULES].concat(), true, &open.modules);
        }
        if let Some(reason) = self.reason_for(directory, open, parent) {
            let mut parts = std::mem::take(&mut self.parts);
            self.find_parts(open, reason, &mut parts);
            self.add_directory(open, directory.path, false, &parts);
            self.parts = parts;
        }
    }

    /// The rows of each reason in a subtree or a group, if its steps tell them. No directory above it may be a row.
    fn unseen_rows(&self, subtree: &Subtree) -> Option<Vec<Offered>> {
        let Rules { scope, first_newer, limits, .. } = self.rules;
        let steps =
            subtree.digest.steps.as_ref().filter(|_| subtree.is_whole && scope.trusts_digest(subtree.path));
        steps?.reclaimable(limits.fingerprint(), *first_newer)
    }

    /// What is known of the directory just above a subtree or a group.
    fn prospect_above(&mut self, subtree: &Subtree) -> Prospect {
        while self.entered.pop_if(|above| !above.0.contains(&subtree.ids.start)).is_some() {}
        self.entered.last().map_or(Prospect::MayBeRow, |above| above.1)
    }

    /// Whether the index has told that a directory is no row. Its evidence may then lack what was passed over.
    fn is_known_as_no_row(&self, directory: &Directory) -> bool {
        let at = self.entered.binary_search_by_key(&directory.id, |entered| entered.0.start);
        at.is_ok_and(|at| self.entered[at].1 != Prospect::MayBeRow)
    }
}

impl<A: Accounts> Visitor for Search<'_, A> {
    type State = ReclaimState;

    fn plan(&mut self, subtree: &Subtree) -> Plan {
        // While a directory above may be a row, only going in can tell whether a protected one lies here.
        let above = self.prospect_above(subtree);
        if above != Prospect::MayBeRow && !self.accounts.may_have_lines_in(subtree) {
            return Plan::Total;
        }
        if protected::is_within(subtree.path) && !self.accounts.begins_beneath(subtree.path) {
            return Plan::Summary;
        }
        let Digest { last_use, total, is_guarded, .. } = *subtree.digest;
        let is_in_use = last_use.has_files() && !last_use.is_cold(self.rules.latest_limit);
        let is_in_named_row =
            path::frame_ends(subtree.path, 0).any(|end| reasons::by_name(&subtree.path[..end]).is_some());
        let mut prospect = if is_in_use && !is_in_named_row { Prospect::InUse } else { Prospect::MayBeRow };
        let is_judged_alone = prospect == Prospect::InUse
            || above == Prospect::InUse
            || (above == Prospect::NoRow && !subtree.path.ends_with(reasons::NODE_MODULES));
        if let Some(rows) = self.unseen_rows(subtree).filter(|_| is_judged_alone) {
            let is_named_row = reasons::by_name(subtree.path).is_some() && !is_guarded;
            if self.accounts.take_unseen(
                subtree,
                &rows,
                is_named_row || last_use.is_cold(self.rules.first_newer),
            ) {
                return Plan::Total;
            } else if prospect == Prospect::MayBeRow && rows.iter().all(|rows| rows.total != total) {
                prospect = Prospect::NoRow;
            }
        }
        self.entered.push((subtree.ids.clone(), prospect));
        Plan::Enter
    }

    fn plan_group(&mut self, group: &Subtree) -> Plan {
        let above = self.prospect_above(group);
        // These two decide the reasons of directories outside the group.
        let tells_of_others = group.may_have_sibling(reasons::CONDA_META)
            || (above == Prospect::NoRow && group.may_have_sibling(reasons::NODE_MODULES));
        let is_settled = above != Prospect::MayBeRow
            && !tells_of_others
            && (!self.accounts.may_have_lines_in(group)
                || self
                    .unseen_rows(group)
                    .is_some_and(|rows| self.accounts.take_unseen(group, &rows, false)));
        if is_settled { Plan::Total } else { Plan::Enter }
    }

    fn enter(&mut self, directory: &Directory, parent: Option<&mut ReclaimState>) -> Result<ReclaimState> {
        if !directory.is_group() {
            self.accounts.enter(directory);
        }
        Ok(ReclaimState {
            evidence: Evidence::on_entering(
                directory,
                &parent.map(|parent| parent.evidence).unwrap_or_default(),
            ),
            is_no_row: directory.digest.is_some() || self.is_known_as_no_row(directory),
            modules: AccountParts::new(),
            data_lines: 0,
            shares: self.shares.open(),
            core_dumps: CoreDumps::new(),
            earlier_rows: self.pending.len(),
            earlier_paths: self.paths.len(),
        })
    }

    #[inline]
    fn line(&mut self, open: &mut ReclaimState, sums: &Sums, line_tags: &[u8]) -> Result<()> {
        if sums.iter().any(|&sum| sum < 0) {
            return Err(super::refused(cold::DIFF_REFUSAL));
        }
        let line = LineTags::parse(line_tags);
        let share = Share::of_line(&line, sums);
        open.evidence.add_line(&line, Column::Files.of(sums));
        open.data_lines += share.data_lines;
        if line.is_left_out {
            return Ok(());
        }
        let (may_be_in_row, accounts) = (self.may_be_in_row(open), self.accounts.of_line(&line));
        if may_be_in_row {
            accounts.iter().for_each(|&account| self.shares.add(&mut open.shares, account, &share));
        }
        if let Some(name) = line.file.filter(|name| is_core_dump(name))
            && line.is_regular_file()
            && !open.evidence.is_in_protected
            && *sums != [0; 3]
        {
            for &account in accounts {
                let (sum, latest) =
                    open.core_dumps.entry((tags::spelled_as_name(name), account)).or_default();
                sum.absorb(&share);
                latest.absorb(line.last_use());
            }
        }
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        mut open: ReclaimState,
        parent: Option<&mut ReclaimState>,
    ) -> Result<()> {
        self.add_rows(directory, &mut open, parent.as_deref());
        if let Some(ended) = (!directory.is_group()).then(|| self.accounts.leave(directory)).flatten() {
            self.hand_over(open.earlier_rows.min(self.pending.len()), |account| account == ended);
            self.shares.remove_account(&open.shares, ended);
        }
        let Some(parent) = parent else {
            self.shares.clear(&open.shares);
            return Ok(());
        };
        if reasons::are_project_modules(directory.path) && self.is_idle(directory, &open) {
            self.find_parts(&mut open, ENVIRONMENT, &mut parent.modules);
        }
        parent.evidence.add_child(directory.name, &open.evidence);
        parent.data_lines += open.data_lines;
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
