//! Finds the [steps](crate::visit::steps) of every subtree in one walk.
//!
//! The topmost match is the row. So a directory that turns cold in some month takes the place of all rows beneath it,
//! and one that has a reason of its own always does.

use std::collections::BTreeMap;

use super::reasons::{self, COLD, CORE, ENVIRONMENT, Reason};
use super::{Evidence, Files, IdleLimits};
use crate::dirs::extension::is_core_dump;
use crate::dirs::last_use::LastUse;
use crate::dirs::{Column, LineTags, Sums, add_to, protected};
use crate::text::calendar::Month;
use crate::visit::steps::{COLD_SERIES, Offered, SERIES, Step};
use crate::visit::walk::Directory;

/// What the stepper keeps for a directory that the walk is inside of.
#[derive(Default)]
pub struct Tread {
    evidence: Evidence,
    /// In each series, the rows so far once every month counts as old.
    final_rows: [Offered; SERIES],
    core_dumps: BTreeMap<Vec<u8>, (Sums, LastUse)>,
    /// The steps that make one row of its `node_modules/`, which count only if it turns out to be idle itself.
    modules: Vec<Step>,
}

impl Tread {
    #[inline]
    pub fn on_entering(directory: &Directory, parent: &Tread) -> Tread {
        Tread { evidence: Evidence::on_entering(directory, &parent.evidence), ..Tread::default() }
    }

    #[inline]
    pub fn add_line(&mut self, line: &LineTags, sums: &Sums) {
        self.evidence.add_line(line, Column::Files.of(sums));
        if let Some(name) =
            line.file.filter(|name| is_core_dump(name) && line.is_regular_file() && *sums != [0; 3])
        {
            let (sum, latest) = self.core_dumps.entry(name.into()).or_default();
            add_to(sum, sums);
            latest.absorb(line.last_use());
        }
    }
}

/// The series of a reason's rows.
fn series_of(reason: &Reason) -> usize {
    const { assert!(SERIES == COLD_SERIES + 1 + reasons::REASONS.len()) };
    COLD_SERIES + 1 + reason.rank()
}

fn lasting_row(reason: &Reason, sums: Sums) -> Step {
    Step { series: series_of(reason) as u8, month: None, change: Offered::one(sums) }
}

#[derive(Default)]
pub struct Stepper {
    pub limits: IdleLimits,
    /// The steps of all open directories, each one's after its parent's. Those of a directory that is left simply
    /// become its parent's, so a small directory costs little.
    pub stack: Vec<Step>,
}

impl Stepper {
    /// Completes the steps of a directory's subtree, which are on the stack from `start` on.
    #[inline]
    pub fn leave(
        &mut self,
        directory: &Directory,
        tread: &mut Tread,
        total: &Sums,
        start: usize,
        parent: &mut Tread,
    ) -> Files {
        let (evidence, limits) = (tread.evidence, self.limits);
        let is_old = |last_use: &LastUse| {
            !evidence.is_in_protected && limits.core.is_some_and(|limit| last_use.is_cold(limit))
        };
        let dumps = std::mem::take(&mut tread.core_dumps).into_values().filter(|dump| is_old(&dump.1));
        let modules = std::mem::take(&mut tread.modules).into_iter().filter(|_| evidence.is_idle(&limits));
        dumps.map(|dump| lasting_row(CORE, dump.0)).chain(modules).for_each(|step| self.push(tread, step));

        let month = evidence.files.last_use().month();
        month.inspect(|&month| self.replace(tread, COLD_SERIES..COLD_SERIES + 1, COLD_SERIES, month, total));
        let reason = evidence
            .reason_by_name()
            .or_else(|| evidence.reason_as_software(directory.path, &parent.evidence, &limits));
        if protected::is_protected(directory.name) {
            self.stack.truncate(start);
            tread.final_rows = Default::default();
        } else if let Some(reason) = reason {
            self.stack.extract_if(start.., |step| usize::from(step.series) != COLD_SERIES).for_each(drop);
            tread.final_rows[COLD_SERIES + 1..].fill(Offered::default());
            self.push(tread, lasting_row(reason, *total));
        } else if let Some(month) = month.filter(|_| !evidence.is_in_protected) {
            self.replace(tread, COLD_SERIES + 1..SERIES, series_of(COLD), month, total);
        }

        if reasons::are_project_modules(directory.path) && evidence.is_idle(&limits) {
            let inner = self.stack[start..].iter().filter(|step| usize::from(step.series) != COLD_SERIES);
            let withdrawn = inner.map(|step| Step { change: step.change.withdrawn(), ..*step });
            parent.modules.extend(withdrawn.chain([lasting_row(ENVIRONMENT, *total)]));
        }
        for (above, rows) in
            parent.final_rows.iter_mut().zip(&tread.final_rows).filter(|(_, rows)| rows.count != 0)
        {
            above.absorb(rows);
        }
        parent.evidence.add_child(directory.name, &evidence);
        evidence.files
    }

    #[inline]
    fn push(&mut self, tread: &mut Tread, step: Step) {
        tread.final_rows[usize::from(step.series)].absorb(&step.change);
        self.stack.push(step);
    }

    /// From `month` on, the whole directory is one row of `series`, in the place of its rows in all of `replaced`.
    #[inline]
    fn replace(
        &mut self,
        tread: &mut Tread,
        replaced: std::ops::Range<usize>,
        series: usize,
        month: Month,
        total: &Sums,
    ) {
        for at in replaced {
            let mut change = tread.final_rows[at].withdrawn();
            if at == series {
                change.absorb(&Offered::one(*total));
            } else if change.count == 0 {
                continue;
            }
            self.push(tread, Step { series: at as u8, month: Some(month), change });
        }
    }
}
