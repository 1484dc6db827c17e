//! Drives a report's walk from the index.

use std::thread;

use super::Indexed;
use super::descent::Branch;
use super::text::{TextReader, TextRun, block_reader};
use crate::cli::Result;
use crate::dirs::{Sums, SumsLine};
use crate::io::threads::OrderedMap;
use crate::pack::container::BlockKind;
use crate::pack::listing::PartKind;
use crate::pack::outline::{self, Outlined};
use crate::select::KeptTags;
use crate::select::under::Reach;
use crate::visit::walk::{LinePlace, Plan, Subtree, Walk, directory_id};

/// One walk.
struct Driver<'w, 'a> {
    packed: &'w Indexed<'a>,
    text: TextReader<'w>,
    walk: &'w mut dyn Walk<3>,
    /// For each large directory that the walk is in, its first line.
    starts: Vec<u64>,
}

impl Indexed<'_> {
    /// Shows a report every selected line, or what stands for it. Without `--by` they come in the order of the paths.
    pub fn drive(&self, walk: &mut dyn Walk<3>) -> Result<()> {
        let (blocks, needs) = (&self.blocks, &self.needs);
        let new_reader = || block_reader(blocks, needs);
        thread::scope(|scope| {
            let readers = OrderedMap::in_scope(scope, self.options.threads, &new_reader);
            let text = TextReader::new((blocks, needs), self.head.blocks_of_sums.end, readers);
            let mut driver = Driver { packed: self, text, walk, starts: Vec::new() };
            self.descend(None, |branch| driver.visit(branch))
        })
    }

    /// [`Indexed::drive`] for a report that needs of a directory's small children only their total, as one group.
    /// `is_small` says whether all subtrees with less than some sums are small.
    pub fn drive_large(&self, walk: &mut dyn Walk<3>, is_small: &dyn Fn(&Sums) -> bool) -> Result<()> {
        let options = self.options;
        let selects_all =
            !options.has_filter() && options.exclusions.is_empty() && options.under.paths().next().is_none();
        let needs_tags =
            self.needs.view.is_some() || (options.keeps_tag("file") && self.head.census.has_tag("file"));
        let block = self
            .head
            .outline
            .filter(|_| selects_all && !needs_tags && options.depth.is_none() && is_small(&[0; 3]));
        let block = block.and_then(|block| self.blocks.read(BlockKind::Index, block)).unwrap_or_default();
        let is_enough = |(least, _): &(Sums, _)| is_small(&least.map(|least| least.saturating_sub(1)));
        let Some((_, directories)) = outline::decode(&block).filter(is_enough) else {
            return self.drive(walk);
        };
        // What each open directory holds in children that the outline has not shown.
        let mut rests = Vec::<Sums>::new();
        let less = |sums: Sums, part: Sums| [0, 1, 2].map(|column| sums[column].wrapping_sub(part[column]));
        for (id, next) in (0..).zip(directories.iter().map(Some).chain([None])) {
            while let Some(rest) =
                rests.get(next.map_or(0, |next| next.depth)..).and_then(|deeper| deeper.last().copied())
            {
                walk.enter(rests.len(), b"", 2 * id)?;
                walk.line(&rest, b"")?;
                rests.pop();
            }
            let Some(&Outlined { depth, name, own, total }) = next else { break };
            rests.last_mut().into_iter().for_each(|rest| *rest = less(*rest, total));
            rests.push(less(total, own));
            walk.enter(depth, name, 2 * id + 1)?;
            walk.line(&own, b"")?;
        }
        Ok(())
    }

    pub(super) fn subtree<'b>(&self, branch: &'b Branch, bound: &'b dyn Fn() -> Sums) -> Subtree<'b> {
        let is_group = branch.kind != PartKind::Subtree;
        let first_id = directory_id(branch.first_line, branch.depth) - u64::from(is_group);
        Subtree {
            path: &branch.path,
            siblings: is_group.then(|| branch.names()),
            depth: branch.depth,
            ids: first_id..directory_id(branch.first_line + branch.lines, 0) - 1,
            digest: &branch.digest,
            is_whole: self.is_whole(branch),
            bound,
        }
    }
}

impl Driver<'_, '_> {
    /// Deals with a part, or gives true to get its parts.
    fn visit(&mut self, branch: &Branch) -> Result<bool> {
        let (packed, options) = (self.packed, self.packed.options);
        self.starts.truncate(branch.depth);
        self.starts.extend((branch.kind == PartKind::Subtree).then_some(branch.first_line));
        match packed.reach(branch) {
            Reach::Nothing => return Ok(false),
            Reach::Some => return self.enter(branch),
            Reach::All => {}
        }
        let is_touched = packed.exclusion(branch) != (false, false);
        // A summary lacks the names of files. Those at the very depth keep theirs.
        let needs_names = branch.digest.names_files && options.keeps_tag("file");
        let top_depth = branch.depth - usize::from(branch.kind != PartKind::Subtree);
        let names_at_top = needs_names && matches!(branch.kind, PartKind::Own | PartKind::Subtree);
        if options.depth.is_some_and(|depth| top_depth >= depth.saturating_add(names_at_top.into())) {
            return self.sum_up(branch, None).map(|()| false);
        } else if is_touched && options.keeps_left_out_lines {
            // What is excluded leaves guards, of which no digest knows. So the report is only told, and has no choice.
            if branch.kind == PartKind::Subtree {
                self.walk.plan(&packed.subtree(branch, &|| [i64::MAX; 3]))?;
            }
            return self.enter(branch);
        }
        if branch.kind == PartKind::Own {
            // A tool that writes dirs may keep the lines as they are.
            let may_merge = matches!(options.kept_tags, KeptTags::Only(_)) && !needs_names;
            let is_summed = may_merge && packed.has_summary(branch);
            return if is_summed { self.sum_up(branch, None).map(|()| false) } else { self.enter(branch) };
        }
        let known_bound = std::cell::OnceCell::new();
        let bound = || *known_bound.get_or_init(|| packed.bound(branch));
        let subtree = packed.subtree(branch, &bound);
        match self.walk.plan(&subtree)? {
            Plan::Enter => {
                let may_be_empty = !subtree.is_whole && !options.keeps_left_out_lines;
                let is_empty = may_be_empty && packed.has_summary(branch) && packed.total(branch)?.is_none();
                if is_empty { Ok(false) } else { self.enter(branch) }
            }
            plan => self.sum_up(branch, Some((plan, subtree.ids.start))).map(|()| false),
        }
    }

    fn enter(&mut self, branch: &Branch) -> Result<bool> {
        if branch.kind.is_text() {
            for (position, line) in
                self.packed.checked(self.text.lines(&TextRun::of(branch))).into_iter().flatten()
            {
                let place =
                    LinePlace { line: branch.first_line + position, starts: &self.starts, digest: None };
                self.walk.line_at(line.path, None, &place, &line.sums, line.tags)?;
            }
        }
        Ok(true)
    }

    /// Gives the lines that stand for a part. If that is the report's own plan, it comes with the part's first id.
    fn sum_up(&mut self, branch: &Branch, planned: Option<(Plan, u64)>) -> Result<()> {
        let digest = planned.map(|_| &branch.digest);
        let place = LinePlace { line: branch.first_line, starts: &self.starts, digest };
        let (directory, mut path) = (self.packed.shortened(&branch.path), Vec::new());
        let mut put = |line: SumsLine| {
            path.clear();
            path.extend_from_slice(line.path);
            path.extend_from_slice(directory);
            let group = planned.filter(|_| branch.kind != PartKind::Subtree).map(|(_, id)| id);
            self.walk.line_at(&path, group, &place, &line.sums, line.tags)
        };
        match planned {
            Some((Plan::Total, _)) => self
                .packed
                .total(branch)?
                .map_or(Ok(()), |sums| put(SumsLine { sums, ..SumsLine::default() })),
            _ => self.packed.summarise(branch, true, put).map(drop),
        }
    }
}
