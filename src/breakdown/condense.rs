//! Sums up the directories that no page will carry, so that each try at a page that fits has little to read.

use hashbrown::{HashMap, HashSet};

use super::extract::{ColdVerdict, Extract, ExtractLine, ExtractStep, Extracts};
use super::importance::Importance;
use super::vocabulary::{AgeStarts, SPECIAL_KIND};
use crate::cli::Result;
use crate::dirs::add_to;

/// No page names more.
pub const MOST_EXTENSIONS: usize = 200;
/// This bounds the memory of a group. The next lines start another.
const MOST_LINES_IN_GROUP: usize = 1 << 16;

/// Gives an extract from which the same pages are made, and renumbers the ranking for it. Siblings that the ranking
/// lacks become one group without a name. A ranked file in it has its whole path from the siblings' parent.
pub fn condense(extract: Extract, ranking: &mut Importance, ages: AgeStarts) -> Result<Extracts> {
    let mut ranked = Vec::from_iter(ranking.directories.iter_mut().chain(&mut ranking.files));
    ranked.sort_unstable_by(|a, b| b.cmp(a));
    let mut condenser = Condenser {
        out: Extracts::default(),
        ages,
        common_kinds: ranking.extensions.iter().copied().take(MOST_EXTENSIONS).collect(),
        rare_kind: ranking.extensions.get(MOST_EXTENSIONS).copied(),
        ranked,
        old_id: 0,
        new_id: 0,
        hidden_path: Vec::new(),
        hidden_starts: Vec::new(),
        is_in_ranked_file: false,
        group: None,
        lines: Vec::new(),
        positions: HashMap::new(),
    };
    condenser.out.add();
    extract.walk(|step| condenser.take(step))?;
    condenser.end_group()?;
    Ok(condenser.out)
}

/// The owner and the kind, and then the age and the state.
type CondensedKey = (u64, u16);

struct Condenser<'a> {
    out: Extracts,
    ages: AgeStarts,
    common_kinds: HashSet<u32>,
    /// It stands for all extensions that no page names.
    rare_kind: Option<u32>,
    /// The ids that are still to come, the next one last.
    ranked: Vec<&'a mut u64>,
    old_id: u64,
    new_id: u64,
    /// The open directories and file that go into the group, and where each starts.
    hidden_path: Vec<u8>,
    hidden_starts: Vec<usize>,
    /// Whether such a file is open in a group.
    is_in_ranked_file: bool,
    /// How many siblings have joined the group that is not written yet, and the verdict on it.
    group: Option<(u64, ColdVerdict)>,
    lines: Vec<ExtractLine>,
    positions: HashMap<CondensedKey, usize>,
}

impl Condenser<'_> {
    #[inline]
    fn take(&mut self, step: ExtractStep) -> Result<()> {
        let is_hidden = !self.hidden_starts.is_empty();
        match step {
            ExtractStep::Enter { name, .. } => self.enter(name),
            ExtractStep::Line(line) if is_hidden && !self.is_in_ranked_file => self.add_line(line),
            ExtractStep::Line(_) => self.out.record(0, step),
            ExtractStep::Leave(_) if std::mem::take(&mut self.is_in_ranked_file) => {
                [step; 2].into_iter().try_for_each(|step| self.out.record(0, step))
            }
            ExtractStep::Leave(verdict) if is_hidden => {
                self.hidden_path.truncate(self.hidden_starts.pop().unwrap_or_default());
                self.group.get_or_insert_default().1.absorb(verdict);
                Ok(())
            }
            ExtractStep::Leave(_) => self.end_group().and_then(|()| self.out.record(0, step)),
        }
    }

    fn enter(&mut self, name: &[u8]) -> Result<()> {
        let ranked = self.ranked.pop_if(|next| **next == self.old_id);
        let (is_hidden, is_file) = (!self.hidden_starts.is_empty(), !name.ends_with(b"/"));
        self.old_id += 1;
        if ranked.is_none() && (is_hidden || !is_file) {
            let (siblings, verdict) = self.group.get_or_insert_default();
            *siblings += u64::from(!is_hidden);
            verdict.hides_files |= is_file;
            self.hidden_starts.push(self.hidden_path.len());
            self.hidden_path.extend_from_slice(name);
            return Ok(());
        }
        self.end_group()?;
        if is_hidden {
            self.is_in_ranked_file = true;
            self.record_entry(b"", 0)?;
        }
        ranked.into_iter().for_each(|id| *id = self.new_id);
        self.record_entry(&[&self.hidden_path, name].concat(), 1)
    }

    fn record_entry(&mut self, name: &[u8], siblings: u64) -> Result<()> {
        self.new_id += 1;
        self.out.record(0, ExtractStep::Enter { name, siblings })
    }

    #[inline]
    fn key(&self, line: &ExtractLine) -> CondensedKey {
        let age = self.ages.class_of(line.used);
        (u64::from(line.owner) << 32 | u64::from(line.kind), u16::from_le_bytes([age, line.state]))
    }

    #[inline]
    fn add_line(&mut self, line: &ExtractLine) -> Result<()> {
        let is_rare = |_: &u32| line.kind < SPECIAL_KIND && !self.common_kinds.contains(&line.kind);
        let line = ExtractLine { kind: self.rare_kind.filter(is_rare).unwrap_or(line.kind), ..*line };
        self.group.get_or_insert_default();
        let position = *self.positions.entry(self.key(&line)).or_insert(self.lines.len());
        match self.lines.get_mut(position) {
            Some(sum) => {
                // As `Cell::absorb` has it.
                sum.used = (sum.sums[1] > 0, sum.used).max((line.sums[1] > 0, line.used)).1;
                add_to(&mut sum.sums, &line.sums);
            }
            None => self.lines.push(line),
        }
        // No line has more than 63 bits, so one more cannot overflow until then.
        let is_full = self.lines[position].sums.iter().fold(0, |bits, sum| bits | sum) > i64::MAX as u64;
        if is_full || self.lines.len() > MOST_LINES_IN_GROUP { self.end_group() } else { Ok(()) }
    }

    fn end_group(&mut self) -> Result<()> {
        let Some((siblings, verdict)) = self.group.take() else { return Ok(()) };
        self.record_entry(b"", siblings)?;
        for line in &self.lines {
            self.positions.remove(&self.key(line));
            self.out.record(0, ExtractStep::Line(line))?;
        }
        self.lines.clear();
        self.out.record(0, ExtractStep::Leave(verdict))
    }
}
