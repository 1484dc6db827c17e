//! Makes the parts of a listing: gives each its summaries, and puts the children of a wide directory in groups.

use super::container::{BlockKind, BlockWriter};
use super::listing::{self, Part, PartKind};
use super::summaries::{ByView, KeyedSums, SummaryDraft, SummaryView};
use crate::cli::Result;
use crate::visit::digest::Digest;
use crate::visit::steps::{self, Step, Steps};

/// How many parts make a group. With more, a reader who goes to one of them must sum more of the others.
const PARTS_PER_GROUP: usize = 8;

/// What it costs to fetch a block of the index, in lines that could be read meanwhile.
const COST_OF_FETCHING: u64 = 100;

/// As [`SummaryView::least_gain`], for steps.
const LEAST_GAIN_OF_STEPS: u64 = 16;

/// All that is known of the lines of some parts together.
#[derive(Default)]
pub struct Contents {
    pub lines: u64,
    pub digest: Digest,
    pub steps: Vec<Step>,
    drafts: ByView<SummaryDraft>,
    /// How many lines and rows a reader needs for each view, and for the steps, if these parts get none of their own.
    costs: ByView<u64>,
    cost_of_steps: u64,
}

impl Contents {
    /// Of lines in one block of text, which cost a reader at least `least_cost`.
    pub fn of_text(lines: &[KeyedSums], digest: Digest, steps: Vec<Step>, least_cost: u64) -> Contents {
        let (count, drafts) = (lines.len() as u64, SummaryDraft::of_lines(lines));
        let cost = count.max(least_cost);
        Contents { lines: count, digest, steps, drafts, costs: [cost; 4], cost_of_steps: cost }
    }

    fn absorb(&mut self, other: Contents) {
        self.lines += other.lines;
        self.digest.absorb(&other.digest);
        self.steps.extend(other.steps);
        self.cost_of_steps += other.cost_of_steps;
        for (view, draft) in SummaryView::ALL.into_iter().zip(other.drafts) {
            self.drafts[view as usize].absorb(view, draft);
            self.costs[view as usize] += other.costs[view as usize];
        }
    }
}

/// Where the lines of a part are.
pub struct PartLocation {
    pub kind: PartKind,
    pub name: Box<[u8]>,
    pub block: u64,
    pub skip: u64,
}

/// Writes the blocks of the index.
pub struct IndexWriter<'o> {
    pub blocks: BlockWriter<'o>,
    /// See [`Steps::encode`].
    pub rules: u64,
}

impl IndexWriter<'_> {
    /// Writes the summaries that are worth their room.
    fn part(
        &mut self,
        PartLocation { kind, name, block, skip }: PartLocation,
        contents: &mut Contents,
    ) -> Result<Part> {
        let mut summaries = ByView::default();
        for view in SummaryView::ALL.into_iter().rev() {
            let cost = contents.costs[view as usize];
            let Some((summary, rows)) =
                contents.drafts[view as usize].encode(view, cost / view.least_gain(cost))
            else {
                continue;
            };
            let number = self.blocks.add(BlockKind::Index, summary)?;
            for served in SummaryView::ALL.into_iter().filter(|&other| view.covers(other)) {
                let cost = &mut contents.costs[served as usize];
                if served == view || rows + COST_OF_FETCHING < *cost {
                    (summaries[served as usize], *cost) = (Some(number), rows + COST_OF_FETCHING);
                }
            }
        }
        let mut digest = contents.digest.clone();
        steps::merge(&mut contents.steps);
        if contents.steps.len() as u64 * LEAST_GAIN_OF_STEPS <= contents.cost_of_steps
            && kind != PartKind::Own
        {
            digest.steps = Some(Steps::encode(self.rules, &contents.steps));
            contents.cost_of_steps = contents.steps.len() as u64;
        }
        Ok(Part { kind, name, lines: contents.lines, block, skip, summaries, digest: digest.into() })
    }

    fn listing<'p>(&mut self, parts: impl IntoIterator<Item = &'p Part>) -> Result<u64> {
        let block = listing::encode(parts, self.blocks.count(BlockKind::Index));
        self.blocks.add(BlockKind::Index, block)
    }
}

/// Parts that follow each other.
#[derive(Default)]
struct Tier {
    parts: Vec<Part>,
    contents: Contents,
}

/// The parts of a large directory so far.
#[derive(Default)]
pub struct Parts {
    own: Tier,
    /// Like the digits of a number: a full tier becomes one group in the next, so later tiers hold earlier lines.
    tiers: Vec<Tier>,
}

impl Parts {
    pub fn add(
        &mut self,
        mut location: PartLocation,
        mut contents: Contents,
        writer: &mut IndexWriter,
    ) -> Result<()> {
        for height in 0.. {
            let is_own = location.kind == PartKind::Own;
            self.tiers.resize_with(self.tiers.len().max(height + 1), Tier::default);
            let tier = if is_own { &mut self.own } else { &mut self.tiers[height] };
            let full = (tier.parts.len() == PARTS_PER_GROUP && !is_own).then(|| std::mem::take(tier));
            tier.parts.push(writer.part(location, &mut contents)?);
            tier.contents.absorb(contents);
            let Some(full) = full else { break };
            let (name, block) = (full.parts[0].name.clone(), writer.listing(&full.parts)?);
            (location, contents) =
                (PartLocation { kind: PartKind::Group, name, block, skip: 0 }, full.contents);
        }
        Ok(())
    }

    pub fn is_too_long(&self) -> bool {
        self.own.parts.len() > listing::MOST_PARTS / 2
    }

    /// Writes the listing, and gives its number.
    pub fn finish(self, writer: &mut IndexWriter) -> Result<(u64, Contents)> {
        let tiers = Vec::from_iter([self.own].into_iter().chain(self.tiers.into_iter().rev()));
        let (number, mut all) =
            (writer.listing(tiers.iter().flat_map(|tier| &tier.parts))?, Contents::default());
        tiers.into_iter().for_each(|tier| all.absorb(tier.contents));
        Ok((number, all))
    }
}
