//! Subtrees that have moved: a gone one and a new one that are alike, where no other pair fits as well.
//!
//! One walk lists the subtrees that only one scan has. Each is then compared with a few of the other scan's: those
//! of nearly its size that have one of its heaviest kinds of file at the same relative path, which is an *anchor*.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::differences::{BothSums, Differences, Stayed, sides};
use super::likeness::{self, Amount, Entries, Inventory, Judge, SpoolStretch, amount_of, digest};
use crate::cli::Result;
use crate::dirs::add_to;
use crate::dirs::moved::Move;
use crate::dirs::ordered;
use crate::text::calendar::Month;
use crate::visit::walk::{Directory, Visitor};

/// Past this many subtrees, the smaller half is forgotten. That bounds the memory.
const MOST_CANDIDATES: usize = 400_000;
const ANCHORS: usize = 3;
/// For each anchor, a subtree is compared with this many that are just larger, and as many that are just smaller.
const NEIGHBOURS: usize = 4;
/// The search ends when it has read each directory this many times over. Deep chains that nearly match would
/// otherwise take time that is quadratic in their depth.
const MOST_READINGS: u64 = 200;

const GONE: usize = 0;
const NEW: usize = 1;

/// A subtree that only one scan has.
struct MoveCandidate {
    id: u64,
    parent_id: u64,
    /// The digest of its name.
    name: u64,
    side: usize,
    stretch: SpoolStretch,
    kb: i128,
    /// Equal subtrees have equal digests.
    digest: u64,
    anchors: [Option<u64>; ANCHORS],
}

pub fn find(differences: &Differences, month_of_old_scan: Option<Month>) -> Result<Vec<Move>> {
    let lister = CandidateLister {
        stayed: differences.stayed()?,
        inventory: Inventory::default(),
        candidates: Vec::new(),
        largest_forgotten: 0,
        root: 0,
        lines: Vec::new(),
    };
    let CandidateLister { inventory, mut candidates, largest_forgotten, .. } =
        differences.lines.visit(lister)?;
    candidates.sort_unstable_by_key(|candidate| candidate.id);
    let judge = Judge { inventory: &inventory, month_of_old_scan, work: 0 };
    let pairs = Matcher::new(&candidates, judge).pairs(largest_forgotten)?;
    if pairs.is_empty() {
        return Ok(Vec::new());
    }
    let ids = pairs.iter().flatten().map(|candidate| (candidate.id, Vec::new()));
    let Namer(mut paths) = differences.lines.visit(Namer(ordered(ids)))?;
    let mut path_of =
        |candidate: &MoveCandidate| paths.remove(&candidate.id).expect("no subtree moves twice");
    Ok(pairs
        .iter()
        .map(|[gone, new]| Move {
            from: path_of(gone),
            to: path_of(new),
            kb: new.kb,
            old_sums: [gone.kb, gone.stretch.amount[0]],
        })
        .collect())
}

/// Finds the candidates, and writes their directories in the inventory.
struct CandidateLister<'d> {
    stayed: Stayed<'d>,
    inventory: Inventory,
    candidates: Vec<MoveCandidate>,
    /// In bytes.
    largest_forgotten: i128,
    /// The id of the current root. Nothing moves from one key to another.
    root: u64,
    /// The lines of the directory that was entered last, each with whether it may be of regular files.
    lines: Vec<(Entries, bool)>,
}

/// What is known so far of a subtree that the walk is inside of.
#[derive(Default)]
struct Survey {
    id: u64,
    holds_stayed: bool,
    is_in: [bool; 2],
    /// Where it starts in the inventory, once its own lines are there.
    start: Option<u64>,
    amount: Amount,
    kb: i128,
    digest: u64,
    /// Each with its bytes, the heaviest first. Those without bytes are not there.
    anchors: [(i128, u64); ANCHORS],
}

impl Survey {
    fn is_in_both(&self) -> bool {
        self.holds_stayed || self.is_in == [true; 2]
    }

    fn offer_anchor(&mut self, anchor: (i128, u64)) {
        self.anchors[ANCHORS - 1] = self.anchors[ANCHORS - 1].max(anchor);
        self.anchors.sort_unstable_by_key(|&anchor| Reverse(anchor));
    }
}

impl CandidateLister<'_> {
    /// Deals with a directory's own lines, once all have come.
    fn end_lines(&mut self, survey: &mut Survey, depth: usize, name: &[u8]) -> Result<()> {
        if survey.start.is_none() && !survey.is_in_both() {
            self.lines.sort_unstable();
            let lines = Vec::from_iter(self.lines.iter().map(|line| line.0));
            let mut next = 0;
            for kind in lines.chunk_by(|a, b| a.kind == b.kind) {
                let amount = amount_of(kind);
                add_to(&mut survey.amount, &amount);
                survey.digest = digest((survey.digest, kind[0].kind, amount));
                if self.lines[next].1 {
                    survey.offer_anchor((amount[1], kind[0].kind));
                }
                next += kind.len();
            }
            survey.start = Some(self.inventory.end());
            self.inventory.add(survey.id, depth, name, &lines)?;
        }
        self.lines.clear();
        Ok(())
    }

    fn add_candidate(&mut self, candidate: MoveCandidate) {
        let size = |candidate: &MoveCandidate| candidate.stretch.amount[1];
        if self.candidates.len() == MOST_CANDIDATES {
            self.largest_forgotten =
                size(self.candidates.select_nth_unstable_by_key(MOST_CANDIDATES / 2, size).1);
            self.candidates.retain(|candidate| size(candidate) > self.largest_forgotten);
        }
        if size(&candidate) > self.largest_forgotten {
            self.candidates.push(candidate);
        }
    }
}

impl Visitor<6> for CandidateLister<'_> {
    /// The length of the directory's name goes with it.
    type State = (Survey, usize);

    fn enter(&mut self, directory: &Directory, parent: Option<&mut Self::State>) -> Result<Self::State> {
        let Directory { path, name, depth, id, .. } = *directory;
        let mut may_hold_stayed = true;
        match parent {
            Some((parent, length)) => {
                let end = path.len() - name.len();
                self.end_lines(parent, depth - 1, &path[end - *length..end])?;
                may_hold_stayed = parent.holds_stayed;
            }
            None => self.root = id,
        }
        let holds_stayed = may_hold_stayed && self.stayed.has_any_in(path)?;
        Ok((Survey { id, holds_stayed, ..Survey::default() }, name.len()))
    }

    fn line(&mut self, (survey, _): &mut Self::State, sums: &BothSums, line_tags: &[u8]) -> Result<()> {
        let both = sides(sums);
        let is_amount = |sums: &[i64; 3]| sums.iter().all(|&sum| sum >= 0);
        match [GONE, NEW].into_iter().find(|&side| both[1 - side] == [0; 3] && both[side] != [0; 3]) {
            Some(side) if !survey.holds_stayed && is_amount(&both[side]) => {
                survey.is_in[side] = true;
                survey.kb += i128::from(both[side][0]);
                self.lines.push(Entries::of_line(&both[side], line_tags));
            }
            _ => survey.is_in = [true; 2],
        }
        Ok(())
    }

    fn leave(
        &mut self,
        directory: &Directory,
        (mut survey, _): Self::State,
        parent: Option<&mut Self::State>,
    ) -> Result<()> {
        self.end_lines(&mut survey, directory.depth, directory.name)?;
        let Some((parent, _)) = parent else { return Ok(()) };
        let Some(start) = survey.start.filter(|_| !survey.is_in_both()) else {
            parent.is_in = [true; 2];
            return Ok(());
        };
        let Survey { id, amount, kb, .. } = survey;
        let side = usize::from(survey.is_in[NEW]);
        parent.is_in[side] = true;
        let (parent_id, name) = (parent.id, digest(directory.name));
        if !parent.is_in_both() {
            add_to(&mut parent.amount, &amount);
            (parent.kb, parent.digest) = (parent.kb + kb, digest((parent.digest, name, survey.digest)));
            survey
                .anchors
                .iter()
                .for_each(|&(bytes, anchor)| parent.offer_anchor((bytes, digest((name, anchor)))));
        }
        let anchors = survey.anchors.map(|(bytes, anchor)| (bytes > 0).then(|| digest((self.root, anchor))));
        if anchors[0].is_some() {
            let stretch =
                SpoolStretch { records: start..self.inventory.end(), depth: directory.depth, amount };
            self.add_candidate(MoveCandidate {
                id,
                parent_id,
                name,
                side,
                stretch,
                kb,
                digest: survey.digest,
                anchors,
            });
        }
        Ok(())
    }
}

/// A candidate under one of its anchors: the anchor, its bytes, its digest and its position. So equal subtrees are
/// neighbours, and none can hide its twin.
type Listing = (u64, u64, u32, u32);

struct Matcher<'a> {
    /// In the order of their ids.
    candidates: &'a [MoveCandidate],
    /// For each side, those that have not moved, alone or within another.
    free: [BTreeSet<Listing>; 2],
    judge: Judge<'a>,
}

impl MoveCandidate {
    fn listings(&self, position: usize) -> impl Iterator<Item = Listing> {
        let bytes = self.stretch.amount[1].try_into().unwrap_or(u64::MAX);
        self.anchors.iter().flatten().map(move |&anchor| (anchor, bytes, self.digest as u32, position as u32))
    }
}

impl<'a> Matcher<'a> {
    fn new(candidates: &'a [MoveCandidate], judge: Judge<'a>) -> Self {
        let free = [GONE, NEW].map(|side| {
            let of_side = candidates.iter().enumerate().filter(|(_, candidate)| candidate.side == side);
            ordered(of_side.flat_map(|(position, candidate)| candidate.listings(position)))
        });
        Matcher { candidates, free, judge }
    }

    fn pairs(mut self, largest_forgotten: i128) -> Result<Vec<[&'a MoveCandidate; 2]>> {
        let candidates = self.candidates;
        let size = |at: usize| candidates[at].stretch.amount[1];
        // One that is near the forgotten ones in size may have a rival among them.
        let is_safe = |&at: &usize| candidates[at].side == GONE && size(at) * 4 > largest_forgotten * 5;
        let mut order = Vec::from_iter((0..candidates.len()).filter(is_safe));
        // The outer ones come first, so what moved along with a larger subtree is no move and no rival.
        order.sort_by_key(|&at| Reverse(size(at)));
        let mut pairs = Vec::new();
        let mut queue = VecDeque::from_iter(order.into_iter().map(|gone| (gone, true)));
        while let Some((gone, is_first_try)) = queue.pop_front() {
            if self.judge.work > MOST_READINGS * self.judge.inventory.count {
                break;
            }
            if candidates[gone].listings(gone).any(|listing| self.free[GONE].contains(&listing))
                && let Some(new) = self.best_fit(gone)?
            {
                if self.best_fit(new)? != Some(gone) {
                    // Once that one has its better partner, the next best may be the true one.
                    queue.extend(is_first_try.then_some((gone, false)));
                    continue;
                }
                let pair = [gone, new].map(|at| &candidates[at]);
                self.judge.compare(pair.map(|candidate| &candidate.stretch), &mut |ids| {
                    for at in
                        ids.iter().filter_map(|id| candidates.binary_search_by_key(id, |one| one.id).ok())
                    {
                        for listing in candidates[at].listings(at) {
                            self.free[candidates[at].side].remove(&listing);
                        }
                    }
                })?;
                pairs.push(pair);
            }
        }
        Ok(pairs)
    }

    /// The free candidate of the other side that fits best, if one fits and no other does as well.
    fn best_fit(&mut self, position: usize) -> Result<Option<usize>> {
        let (own, mut rivals) = (&self.candidates[position], BTreeSet::new());
        let others = &self.free[1 - own.side];
        for (anchor, bytes, digest, _) in own.listings(position) {
            let middle = (anchor, bytes, digest, 0);
            let around =
                others.range(..middle).rev().take(NEIGHBOURS).chain(others.range(middle..).take(NEIGHBOURS));
            rivals.extend(around.filter(|other| other.0 == anchor).map(|other| other.3 as usize));
        }
        let (mut best, mut best_likeness) = (None, None);
        for rival in rivals {
            let subtrees = [&own.stretch, &self.candidates[rival].stretch];
            if !(0..2).all(|at| likeness::are_near(subtrees[0].amount[at], subtrees[1].amount[at])) {
                continue;
            }
            // Among inexact fits a few bytes say little, and most moves keep either the parent or the name.
            let other = &self.candidates[rival];
            let is_kin = own.parent_id == other.parent_id || own.name == other.name;
            let likeness =
                self.judge.compare(subtrees, &mut drop)?.map(|shares| (is_kin || shares == [1.0; 2], shares));
            if likeness > best_likeness {
                (best, best_likeness) = (Some(rival), likeness);
            } else if likeness == best_likeness {
                best = None;
            }
        }
        Ok(best)
    }
}

/// Fills in the paths of some directories, by their ids.
struct Namer(BTreeMap<u64, Vec<u8>>);

impl Visitor<6> for Namer {
    type State = ();

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.0.entry(directory.id).and_modify(|path| directory.path.clone_into(path));
        Ok(())
    }

    fn line(&mut self, _: &mut (), _: &BothSums, _: &[u8]) -> Result<()> {
        Ok(())
    }
}
