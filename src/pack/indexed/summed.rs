//! Sums up a part without going in: from its summary if it has one, and else from its own parts. All threads
//! share that work.

use std::rc::Rc;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::Indexed;
use super::descent::Branch;
use super::projection::{Needs, Projection};
use super::text::{TextRun, for_each_line};
use crate::cli::Result;
use crate::dirs::format::LineFields;
use crate::dirs::parsed::LineStore;
use crate::dirs::{Sums, SumsLine, path, protected, tags};
use crate::io::threads::{self, lock};
use crate::pack::container::{BlockKind, Blocks};
use crate::select::selector::Selector;
use crate::visit::digest::raise;

/// The summed parts that are kept take about this much memory.
const MOST_CACHED_BYTES: usize = 96 << 20;

const JOBS_AHEAD_PER_THREAD: usize = 8;

/// Most summaries are so short that a few are read sooner than a thread starts.
const LEAST_JOBS_FOR_THREADS: usize = 16;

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

/// Where the sums of a part come from.
enum SumsOrigin {
    Digest(Sums),
    Summary(u64),
    Text(TextRun),
}

/// A part to be summed, in a form that can go to another thread.
struct SummingJob {
    id: PartId,
    path: Vec<u8>,
    origin: SumsOrigin,
}

impl SummingJob {
    fn text_block(&self) -> Option<u64> {
        if let SumsOrigin::Text(run) = &self.origin { Some(run.block) } else { None }
    }
}

/// What one thread needs to sum parts. It is kept, since it learns the dictionaries.
pub struct PartSummer<'a> {
    selector: Selector<'a>,
    projection: Projection,
    text: Vec<u8>,
}

impl PartSummer<'_> {
    /// Jobs that need text must need the same block. It gives `None` if one of them is damaged.
    fn work(
        &mut self,
        jobs: &[SummingJob],
        blocks: &Blocks,
        needs: &Needs,
    ) -> Option<Vec<(PartId, LineStore)>> {
        let PartSummer { selector, projection, text } = self;
        if let Some(block) = jobs[0].text_block() {
            blocks.read_padded(BlockKind::Text, block, text)?;
        }
        let sum_up = |SummingJob { id, path, origin }: &SummingJob| {
            let mut store = LineStore::default();
            let mut take = |sums, tags: &[u8]| {
                let mut put =
                    |line: SumsLine| store.push(b"", SumsLine { path: added_keys(line.path, needs), ..line });
                selector
                    .take(&LineFields { sums, path: path.into(), tags, is_bare_name: false }, &mut put)
                    .ok()
            };
            match origin {
                SumsOrigin::Digest(total) => take(*total, b"")?,
                SumsOrigin::Summary(block) => projection.read(*block, needs, blocks, take)?,
                SumsOrigin::Text(run) => store = sum_text(text, run, selector, needs)?,
            }
            Some((*id, store))
        };
        jobs.iter().map(sum_up).collect()
    }
}

impl Indexed<'_> {
    /// Gives `None` if the part must be summed from its own parts.
    fn origin(&self, branch: &Branch) -> Option<SumsOrigin> {
        let (is_excluded, may_exclude_inside) = self.exclusion(branch);
        // A summary has lost the names that would tell what is excluded, and where pruning must leave a guard.
        let is_pruned_away = || protected::is_within(&branch.path[self.shortened(&branch.path).len()..]);
        let hides_guard =
            branch.digest.is_guarded && self.options.guards_what_it_prunes() && !is_pruned_away();
        let stand_in = match self.needs.view.filter(|_| !is_excluded) {
            _ if (may_exclude_inside && !is_excluded) || hides_guard || branch.path.is_empty() => None,
            None => Some(SumsOrigin::Digest(branch.digest.total)),
            Some(view) => branch.summaries[view as usize].map(SumsOrigin::Summary),
        };
        stand_in.or_else(|| branch.kind.is_text().then(|| SumsOrigin::Text(TextRun::of(branch))))
    }

    /// Whether a part has lines that stand for it, so that neither its text nor its parts need be read.
    pub(super) fn has_summary(&self, branch: &Branch) -> bool {
        matches!(self.origin(branch), Some(SumsOrigin::Digest(_) | SumsOrigin::Summary(_)))
    }

    /// Hands `take` lines that add up to a part, in no order. Their paths have only the keys of `--by`. Unless it
    /// `reads_text`, it leaves out the parts that would need that, and gives their total.
    pub(super) fn summarise(
        &self,
        branch: &Branch,
        reads_text: bool,
        mut take: impl FnMut(SumsLine) -> Result<()>,
    ) -> Result<Sums> {
        let (mut jobs, mut unread) = (Vec::new(), [0; 3]);
        self.descend(Some(branch), |part| {
            let (id, known) = (id_of(part), self.summed.borrow().by_id.get(&id_of(part)).cloned());
            match known.ok_or_else(|| self.origin(part)) {
                Ok(lines) => lines.lines(b"").iter().try_for_each(&mut take)?,
                Err(None) => return Ok(true),
                Err(Some(SumsOrigin::Text(_))) if !reads_text => add(&mut unread, &part.digest.total),
                Err(Some(origin @ SumsOrigin::Text(_))) => {
                    jobs.push(SummingJob { id, path: Vec::new(), origin })
                }
                Err(Some(origin)) => jobs.push(SummingJob { id, path: part.path.to_vec(), origin }),
            }
            Ok(false)
        })?;
        let Indexed { blocks, needs, summers, head, .. } = self;
        let work = |jobs: &[SummingJob]| {
            let mut summer = lock(summers).pop().unwrap_or_else(|| PartSummer {
                selector: Selector::new(needs.options, needs.ages.clone()),
                projection: Projection::new(head.first_blocks_of_sets),
                text: Vec::new(),
            });
            let summed = summer.work(jobs, blocks, needs);
            lock(summers).push(summer);
            summed
        };
        let is_much = jobs.len() >= LEAST_JOBS_FOR_THREADS
            || jobs.iter().filter_map(SummingJob::text_block).nth(1).is_some();
        let threads = if is_much { self.options.threads } else { 1 };
        let batches =
            jobs.chunk_by(|one, next| one.text_block().is_some() && one.text_block() == next.text_block());
        let take_batch = |summed| {
            self.report.check_cancelled()?;
            let mut parts = self.checked(summed).into_iter().flatten();
            parts.try_for_each(|(id, store)| {
                self.remember(id, store).lines(b"").iter().try_for_each(&mut take)
            })
        };
        threads::map_in_order(threads, threads * JOBS_AHEAD_PER_THREAD, batches, || &work, take_batch)
            .map(|()| unread)
    }

    fn remember(&self, id: PartId, store: LineStore) -> Summed {
        let (cached, store) = (&mut *self.summed.borrow_mut(), Rc::new(store));
        if cached.bytes < MOST_CACHED_BYTES {
            cached.bytes += store.size();
            cached.by_id.insert(id, store.clone());
        }
        store
    }

    /// The sums of a part's selected lines, if it has such a line.
    pub(super) fn total(&self, branch: &Branch) -> Result<Option<Sums>> {
        if self.is_whole(branch) {
            return Ok(Some(branch.digest.total));
        }
        let mut total = None;
        self.summarise(branch, true, |line| {
            add(total.get_or_insert_default(), &line.sums);
            Ok(())
        })?;
        Ok(total)
    }

    /// See [`Subtree::bound`](crate::visit::walk::Subtree::bound). It reads no text.
    pub(super) fn bound(&self, branch: &Branch) -> Sums {
        let is_plain = !self.options.has_filter() && self.options.keys.is_empty();
        if is_plain || (self.may_exclude_anywhere && self.exclusion(branch).1) {
            return branch.digest.total;
        }
        let (mut by_keys, mut bound) = (HashMap::<Vec<u8>, Sums>::new(), [0; 3]);
        let unread = self.summarise(branch, false, |line| {
            add(by_keys.entry_ref(line.path).or_default(), &line.sums);
            Ok(())
        });
        by_keys.values().for_each(|sums| raise(&mut bound, sums));
        add(&mut bound, &unread.unwrap_or(branch.digest.total));
        bound
    }
}

/// Adds up the selected lines of a run. It gives `None` if one is damaged.
fn sum_text(block: &[u8], run: &TextRun, selector: &mut Selector, needs: &Needs) -> Option<LineStore> {
    // By keys, a TAB and the tags less the month, if lines may differ in that: the sums, and the latest month.
    let (mut merged, mut key) = (HashMap::<Vec<u8>, (Sums, Option<(usize, [u8; 7])>)>::new(), Vec::new());
    let (keeps_files, used) = (needs.options.keeps_tag("file"), memchr::memmem::Finder::new("used="));
    let mut put = |line: SumsLine| {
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
        store.push(b"", SumsLine { sums, path, tags });
    }
    Some(store)
}
