//! Sums up a part without going in: from its summary if it has one, and else from its own parts. Where that leads to
//! text, all threads read it.

use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::Indexed;
use super::descent::Branch;
use super::projection::Needs;
use super::text::{Run, for_each_line};
use crate::cli::Result;
use crate::dirs::format::Fields;
use crate::dirs::parsed::LineStore;
use crate::dirs::{Entry, Sums, path, protected, tags};
use crate::io::threads;
use crate::pack::container::Kind;
use crate::select::selector::Selector;
use crate::visit::digest::raise;

/// The summed parts that are kept take about this much memory.
const MOST_CACHED_BYTES: usize = 96 << 20;

const BLOCKS_AHEAD_PER_THREAD: usize = 8;

/// The selected lines of a part, added up. A line's path has only the keys of `--by`, and no line names a file.
type Summed = Rc<LineStore>;

/// A part's first line, how many it has, and the length of its path.
type PartId = (u64, u64, usize);

/// The parts that have been summed. A ranking needs each for its bound, its total and its rows.
#[derive(Default)]
pub struct SummedParts {
    by_id: HashMap<PartId, Summed>,
    bytes: usize,
}

fn id_of(branch: &Branch) -> PartId {
    (branch.first_line, branch.lines, branch.path.len())
}

/// The keys that `--by` has put before a path.
#[inline]
fn added_keys<'p>(path: &'p [u8], needs: &Needs) -> &'p [u8] {
    &path[..path::keys_in(path).take(needs.options.keys.len()).map(|key| key.len() + ":".len()).sum()]
}

fn add(sums: &mut Sums, more: &Sums) {
    *sums = [0, 1, 2].map(|column| sums[column].saturating_add(more[column]));
}

impl Indexed<'_> {
    /// A part's lines, if they can be had without reading its text or its parts.
    pub(super) fn summary(&self, branch: &Branch) -> Option<Summed> {
        if let Some(known) = self.summed.borrow().by_id.get(&id_of(branch)) {
            return Some(known.clone());
        }
        let (is_excluded, may_exclude_inside) = self.exclusion(branch);
        // A summary has lost the names that would tell what is excluded, and where pruning must leave a guard.
        let is_pruned_away = || protected::is_within(&branch.path[self.shortened(&branch.path).len()..]);
        let hides_guard =
            branch.digest.is_guarded && self.options.guards_what_it_prunes() && !is_pruned_away();
        if (may_exclude_inside && !is_excluded) || hides_guard || branch.path.is_empty() {
            return None;
        }
        let (mut store, mut selector) = (LineStore::default(), self.selector.borrow_mut());
        let mut take = |sums, tags: &[u8]| {
            let fields = Fields { sums, path: branch.path[..].into(), tags, is_bare_name: false };
            let mut put =
                |line: Entry| store.push(b"", Entry { path: added_keys(line.path, &self.needs), ..line });
            selector.take(&fields, &mut put).ok()
        };
        self.checked(match self.needs.view.filter(|_| !is_excluded) {
            None => take(branch.digest.total, b""),
            Some(view) => self.projection.borrow_mut().read(
                branch.summaries[view as usize]?,
                &self.needs,
                &self.blocks,
                take,
            ),
        });
        Some(self.remember(id_of(branch), store))
    }

    fn remember(&self, id: PartId, store: LineStore) -> Summed {
        let (cached, store) = (&mut *self.summed.borrow_mut(), Rc::new(store));
        if cached.bytes < MOST_CACHED_BYTES {
            cached.bytes += store.size();
            cached.by_id.insert(id, store.clone());
        }
        store
    }

    /// Hands `take` the summaries that there are for a part, and gives the parts of text that are left.
    fn summaries(
        &self,
        branch: &Branch,
        mut take: impl FnMut(Entry) -> Result<()>,
    ) -> Result<Vec<(Run, PartId, Sums)>> {
        let mut left = Vec::new();
        self.descend(Some(branch), |part| match self.summary(part) {
            Some(lines) => lines.lines(b"").iter().try_for_each(&mut take).map(|()| false),
            None => {
                left.extend(part.kind.is_text().then(|| (Run::of(part), id_of(part), part.digest.total)));
                Ok(true)
            }
        })?;
        Ok(left)
    }

    /// Hands `take` lines that add up to a part, in no order. Their paths have only the keys of `--by`.
    pub(super) fn summarise(&self, branch: &Branch, mut take: impl FnMut(Entry) -> Result<()>) -> Result<()> {
        let (left, needs, blocks) = (self.summaries(branch, &mut take)?, &self.needs, &self.blocks);
        if left.is_empty() {
            return Ok(());
        }
        let new_worker = || {
            let (mut text, mut selector) = (Vec::new(), Selector::new(needs.options, needs.ages.clone()));
            move |runs: Vec<(Run, PartId, Sums)>| {
                blocks.read_padded(Kind::Text, runs[0].0.block, &mut text)?;
                let sum_up = |(run, id, _): &(Run, PartId, Sums)| {
                    Some((*id, sum_up(&text, run, &mut selector, needs)?))
                };
                Option::<Vec<_>>::from_iter(runs.iter().map(sum_up))
            }
        };
        let (by_block, threads) =
            (left.chunk_by(|one, next| one.0.block == next.0.block), self.options.threads);
        threads::map_in_order(
            threads,
            threads * BLOCKS_AHEAD_PER_THREAD,
            by_block.map(Vec::from),
            new_worker,
            |summed| {
                self.report.check_cancelled()?;
                let mut parts = self.checked(summed).into_iter().flatten();
                parts.try_for_each(|(id, store)| {
                    self.remember(id, store).lines(b"").iter().try_for_each(&mut take)
                })
            },
        )
    }

    /// The sums of a part's selected lines, if it has such a line.
    pub(super) fn total(&self, branch: &Branch) -> Result<Option<Sums>> {
        if self.is_whole(branch) {
            return Ok(Some(branch.digest.total));
        }
        let mut total = None;
        self.summarise(branch, |line| {
            add(total.get_or_insert_default(), &line.sums);
            Ok(())
        })
        .map(|()| total)
    }

    /// See [`Subtree::bound`](crate::visit::walk::Subtree::bound). It reads no text.
    pub(super) fn bound(&self, branch: &Branch) -> Sums {
        if (!self.options.has_filter() && self.options.keys.is_empty())
            || self.exclusion(branch).1 && self.may_exclude_anywhere
        {
            return branch.digest.total;
        }
        let mut by_keys = HashMap::<Vec<u8>, Sums>::new();
        let left = self.summaries(branch, |line| {
            add(by_keys.entry_ref(line.path).or_default(), &line.sums);
            Ok(())
        });
        let Ok(left) = left else { return branch.digest.total };
        let mut bound = [0; 3];
        by_keys.values().for_each(|sums| raise(&mut bound, sums));
        left.iter().for_each(|(.., total)| add(&mut bound, total));
        bound
    }
}

/// Adds up the selected lines of a run. It gives `None` if one is damaged.
fn sum_up(block: &[u8], run: &Run, selector: &mut Selector, needs: &Needs) -> Option<LineStore> {
    // By keys, a TAB and the tags less the month, if lines may differ in that: the sums, and the latest month.
    let (mut merged, mut key) = (HashMap::<Vec<u8>, (Sums, Option<(usize, [u8; 7])>)>::new(), Vec::new());
    let (keeps_files, used) = (needs.options.keeps_tag("file"), memchr::memmem::Finder::new("used="));
    let mut put = |line: Entry| {
        key.clear();
        key.extend_from_slice(added_keys(line.path, needs));
        key.push(b'\t');
        let tags_start = key.len();
        key.extend_from_slice(&if keeps_files { tags::without(line.tags, "file") } else { line.tags.into() });
        let month_start = used.find_iter(&key[tags_start..]).find_map(|at| {
            Some(tags_start + at + "used=".len())
                .filter(|_| needs.joins_months() && key[tags_start + at - 1] <= b' ')
        });
        let month = month_start.and_then(|start| {
            let month =
                key[start..].first_chunk_mut().filter(|month: &&mut [u8; 7]| month[0].is_ascii_digit())?;
            Some((start, std::mem::take(month)))
        });
        let (sums, latest) = merged.entry_ref(&key[..]).or_default();
        add(sums, &line.sums);
        *latest = month.max(*latest);
    };
    for_each_line(block, &run.lines, needs, |fields| selector.take(&fields, &mut put).ok())?;
    let mut store = LineStore::default();
    for (mut key, (sums, latest)) in merged {
        latest.inspect(|(start, month)| key[*start..][..month.len()].copy_from_slice(month));
        let (path, tags) = key.split_once_str("\t")?;
        store.push(b"", Entry { sums, path, tags });
    }
    Some(store)
}
