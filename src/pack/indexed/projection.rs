//! Turns the rows of a summary into the few lines that one question can tell apart.

use hashbrown::HashMap;

use crate::dirs::{Sums, tags};
use crate::pack::container::{BlockKind, Blocks};
use crate::pack::summaries::{self, SummaryKey, SummaryView, Used, is_coarse};
use crate::pack::tag_sets::SETS_PER_BLOCK;
use crate::select::ReadOptions;
use crate::select::ages::Ages;

/// What a question needs of the tags.
#[derive(Clone)]
pub struct Needs<'a> {
    pub options: &'a ReadOptions,
    pub ages: Ages,
    /// The tags of the scan that the options read or keep, but for `file`.
    tags: Vec<String>,
    /// Whether lines must stay apart if their months differ at all.
    needs_each_month: bool,
    /// The summaries that have all this. It is `None` if no tag matters.
    pub view: Option<SummaryView>,
}

impl<'a> Needs<'a> {
    pub fn of<'t>(options: &'a ReadOptions, ages: Ages, present: impl Iterator<Item = &'t String>) -> Self {
        let read = Vec::from_iter(options.needed_tags().into_iter().map(|(_, tag)| tag));
        let is_needed =
            |tag: &&String| *tag != "file" && (read.contains(&tag.as_str()) || options.keeps_tag(tag));
        let tags = Vec::from_iter(present.filter(is_needed).cloned());
        let mut named = options.keys.iter().chain(options.criteria.conditions.iter().map(|it| &it.name));
        let needs_each_month =
            named.any(|name| name == "used") || (options.keeps_tag("used") && !options.needs_only_last_use);
        let has_months = tags.iter().any(|tag| tag == "used") && (needs_each_month || options.needs_ages());
        let is_fine = tags.iter().any(|tag| !is_coarse(tag.as_bytes()));
        Needs {
            options,
            ages,
            view: (!tags.is_empty()).then(|| SummaryView::of(is_fine, has_months)),
            tags,
            needs_each_month,
        }
    }

    /// Lines whose months have one class can be one line, under the latest of them.
    #[inline]
    fn class_of(&self, used: Used) -> Used {
        if self.needs_each_month { used } else { Used(self.ages.limits_above(used.month())) }
    }

    /// Whether a line can be one with another that has the same keys and kept tags, but for its month.
    pub fn joins_months(&self) -> bool {
        !self.needs_each_month
    }

    /// What is needed of a set, or `None` if no line that has it is wanted.
    fn project(&self, set: &[u8]) -> Option<Vec<u8>> {
        let mut needed = Vec::new();
        // The selector must know a line that stands for what was left out.
        let is_needed = |name: &[u8]| {
            self.tags.iter().map(String::as_str).chain([tags::LEFT_OUT]).any(|tag| tag.as_bytes() == name)
        };
        for (name, value) in tags::words(set).filter(|word| is_needed(word.0)) {
            let mut conditions =
                self.options.criteria.conditions.iter().filter(|it| it.name.as_bytes() == name);
            let may_be_dropped = name != b"used" && !self.options.keeps_left_out_lines;
            if may_be_dropped && conditions.any(|condition| !condition.holds(&tags::unescaped(value), None)) {
                return None;
            }
            tags::push_spelled_word(&mut needed, name, value);
        }
        Some(needed)
    }
}

/// The sets of one dictionary that have been looked at. Those that a question cannot tell apart have one *class*.
#[derive(Default)]
struct SetClasses {
    first_block: u64,
    /// By block, and then by set: its class, or [`SummaryKey::NO_SET`] if it is not wanted.
    of_sets: Vec<Box<[u32]>>,
    numbers: HashMap<Vec<u8>, u32>,
    texts: Vec<Vec<u8>>,
}

impl SetClasses {
    /// Gives `None` if the dictionary is damaged.
    #[inline]
    fn of(&mut self, set: u32, needs: &Needs, blocks: &Blocks) -> Option<u32> {
        let (block, at) = (set as usize / SETS_PER_BLOCK, set as usize % SETS_PER_BLOCK);
        if self.of_sets.get(block).is_none_or(|classes| classes.is_empty()) {
            self.read(block, needs, blocks)?;
        }
        self.of_sets[block].get(at).copied()
    }

    #[cold]
    fn read(&mut self, block: usize, needs: &Needs, blocks: &Blocks) -> Option<()> {
        let text = blocks.read(BlockKind::Index, self.first_block.checked_add(block as u64)?)?;
        let class_of = |set| {
            let Some(needed) = needs.project(set) else { return SummaryKey::NO_SET };
            *self.numbers.entry(needed).or_insert_with_key(|needed| {
                self.texts.push(needed.clone());
                self.texts.len() as u32 - 1
            })
        };
        let classes = text
            .strip_suffix(b"\n")?
            .split(|&byte| byte == b'\n')
            .take(SETS_PER_BLOCK)
            .map(class_of)
            .collect();
        self.of_sets.resize(self.of_sets.len().max(block + 1), Box::default());
        self.of_sets[block] = classes;
        Some(())
    }
}

/// Reads summaries for one question.
pub struct Projection {
    coarse: SetClasses,
    fine: SetClasses,
    /// By the classes of a row's sets and month: its position in `rows`.
    positions: HashMap<SummaryKey, usize>,
    /// The classes of the sets with the latest month, and the sums.
    rows: Vec<(SummaryKey, Sums)>,
}

impl Projection {
    pub fn new(first_blocks_of_sets: [u64; 2]) -> Self {
        let [coarse, fine] =
            first_blocks_of_sets.map(|first_block| SetClasses { first_block, ..SetClasses::default() });
        Projection { coarse, fine, positions: HashMap::new(), rows: Vec::new() }
    }

    /// Calls `take` with the sums and tags of each line. It gives `None` if the summary is damaged.
    pub fn read(
        &mut self,
        block: u64,
        needs: &Needs,
        blocks: &Blocks,
        mut take: impl FnMut(Sums, &[u8]) -> Option<()>,
    ) -> Option<()> {
        let Projection { coarse, fine, positions, rows } = self;
        let (is_fine, mut last) = (needs.view?.is_fine(), None);
        // Clearing a large table for each of many short summaries would cost more than reading them.
        positions.clear();
        positions.shrink_to(1024);
        rows.clear();
        summaries::decode(&blocks.read(BlockKind::Index, block)?, |row| {
            let coarse = coarse.of(row.key.coarse(), needs, blocks)?;
            let fine = if is_fine { fine.of(row.key.fine(), needs, blocks)? } else { 0 };
            if coarse == SummaryKey::NO_SET || fine == SummaryKey::NO_SET {
                return Some(());
            }
            let (class, dated) = (
                SummaryKey::new(coarse, fine, needs.class_of(row.key.used())),
                SummaryKey::new(coarse, fine, row.key.used()),
            );
            let at = match last {
                Some((last_class, at)) if last_class == class => at,
                _ => *positions.entry(class).or_insert_with(|| {
                    rows.push((dated, [0; 3]));
                    rows.len() - 1
                }),
            };
            last = Some((class, at));
            rows[at] = (
                rows[at].0.max(dated),
                [0, 1, 2].map(|column| rows[at].1[column].wrapping_add(row.sums[column])),
            );
            Some(())
        })?;
        let mut text = Vec::new();
        rows.iter().try_for_each(|&(key, sums)| {
            let month = key.used().month().map(|month| month.text());
            let mut fine_words =
                tags::words(if is_fine { &fine.texts[key.fine() as usize] } else { b"" }).peekable();
            text.clear();
            for (name, value) in tags::words(&coarse.texts[key.coarse() as usize]) {
                while let Some((name, value)) = fine_words.next_if(|word| word.0 < name) {
                    tags::push_spelled_word(&mut text, name, value);
                }
                let month = month.as_ref().filter(|_| name == b"used");
                tags::push_spelled_word(&mut text, name, month.map_or(value, |month| month));
            }
            fine_words.for_each(|(name, value)| tags::push_spelled_word(&mut text, name, value));
            take(sums, &text)
        })
    }
}
