//! Tests on one column or a few, which find the rows that a selection cannot keep before the others are read.
//!
//! A sieve may pass a row that is not selected, but never holds back one that is. It first judges a row group by its
//! statistics, then by its dictionaries, then each page by its bounds, and only then row by row.

use std::ops::RangeInclusive;

use memchr::memmem;

use super::chunk::{Cells, Chunk};
use super::encoding::range_of;
use super::list::List;
use crate::dirs::attribute::Attribute;
use crate::dirs::{path, tags};
use crate::files::{Attributes, Fields, FileColumn, Glob, Selection, Values};
use crate::select::condition::Condition;

/// No text in a file has this byte, so a directory and it sort after all that is below that directory.
const PAST_ALL: u8 = 0xff;

pub struct Sieve<'a> {
    /// The list has each of them.
    pub columns: Vec<FileColumn>,
    test: Test<'a>,
}

enum Test<'a> {
    /// The number in any of the columns is in this range.
    Within(RangeInclusive<i64>),
    Number(Box<dyn Fn(i64) -> bool + Sync + 'a>),
    /// The directory is in one of these ranges, which are sorted and do not overlap.
    Directories(Vec<[Vec<u8>; 2]>),
    Names(&'a [Glob]),
    Condition(Attribute, &'a Condition),
    NoUser,
}

impl<'a> Sieve<'a> {
    fn new(list: &List, columns: &[FileColumn], test: Test<'a>) -> Option<Self> {
        let columns = Vec::from_iter(columns.iter().copied().filter(|&column| list.has(column)));
        // In someone else's file, a name may hold a slash, and a directory may be spelled in any way.
        let is_of_path = columns.contains(&FileColumn::Dir) || columns.contains(&FileColumn::Name);
        (!columns.is_empty() && (list.is_ours || !is_of_path)).then_some(Sieve { columns, test })
    }

    /// The sieves for a selection whose ages count from `now`, the cheapest first.
    pub fn all_for(list: &List, selection: &'a Selection, now: i64) -> Vec<Self> {
        let within = |columns: &[FileColumn], range| Sieve::new(list, columns, Test::Within(range));
        let signed = |amount: u64| i64::try_from(amount).unwrap_or(i64::MAX);
        let mut sieves = vec![Sieve::of_subtrees(list, selection)];
        let conditions = |is_ext| selection.conditions().filter(move |it| (it.0 == Attribute::Ext) == is_ext);
        sieves.extend(conditions(false).map(|(attribute, it)| Sieve::of_condition(list, attribute, it)));
        for test in &selection.permissions {
            sieves.push(Sieve::of_number(list, FileColumn::Perm, |perm| test.holds(perm as u16 & 0o7777)));
        }
        sieves.extend(selection.wants_no_user.then(|| Sieve::new(list, &[FileColumn::User], Test::NoUser)));
        sieves.extend(selection.larger.map(|least| within(&[FileColumn::Bytes], signed(least)..=i64::MAX)));
        sieves.extend(selection.smaller.map(|limit| within(&[FileColumn::Bytes], i64::MIN..=signed(limit))));
        if let Some(latest) = selection.criteria.older.map(|age| now.saturating_sub(signed(age))) {
            sieves.extend(FileColumn::TIMES.map(|time| within(&[time], i64::MIN..=latest)));
        }
        sieves.extend(
            selection.criteria.newer.map(|age| Sieve::of_use(list, now.saturating_sub_unsigned(age))),
        );
        if !selection.names.is_empty() {
            sieves.push(Sieve::new(list, &[FileColumn::Name], Test::Names(&selection.names)));
        }
        sieves.extend(conditions(true).map(|(attribute, it)| Sieve::of_condition(list, attribute, it)));
        sieves.into_iter().flatten().collect()
    }

    /// Passes what was used at `earliest` or later.
    pub fn of_use(list: &List, earliest: i64) -> Option<Self> {
        Sieve::new(list, &FileColumn::TIMES, Test::Within(earliest..=i64::MAX))
    }

    pub fn of_number(
        list: &List,
        column: FileColumn,
        holds: impl Fn(i64) -> bool + Sync + 'a,
    ) -> Option<Self> {
        Sieve::new(list, &[column], Test::Number(Box::new(holds)))
    }

    pub fn of_condition(list: &List, attribute: Attribute, condition: &'a Condition) -> Option<Self> {
        let mut columns = list.columns_for(Fields::read_for(attribute));
        columns.retain(|column| column.field().is_some());
        columns.extend((attribute == Attribute::Ext).then_some(FileColumn::Name));
        Sieve::new(list, &columns, Test::Condition(attribute, condition)).filter(|_| list.is_ours)
    }

    /// Passes what is in the subtrees of `--under`, and the directories that hold their own entries.
    pub fn of_subtrees(list: &List, selection: &Selection) -> Option<Self> {
        let subtrees = Some(&selection.location.subtrees).filter(|subtrees| subtrees.is_given())?;
        let dirs =
            subtrees.paths().flat_map(|dir| [(path::parent(dir).to_vec(), false), (dir.to_vec(), true)]);
        Sieve::of_directories(list, dirs)
    }

    /// Passes what is in these directories, and all that is below those that have the flag.
    pub fn of_directories(list: &List, dirs: impl IntoIterator<Item = (Vec<u8>, bool)>) -> Option<Self> {
        let range = |(dir, is_deep): (Vec<u8>, bool)| {
            let last = if is_deep { [&dir[..], &[PAST_ALL]].concat() } else { dir.clone() };
            [dir, last]
        };
        let mut ranges = Vec::from_iter(dirs.into_iter().map(range));
        ranges.sort_unstable_by(|a, b| a[0].cmp(&b[0]).then(b[1].cmp(&a[1])));
        ranges.dedup_by(|inner, outer| inner[1] <= outer[1]);
        Sieve::new(list, &[FileColumn::Dir], Test::Directories(ranges))
    }

    /// Whether any row of a group can pass, by the statistics in the footer.
    pub fn may_pass_group(&self, list: &List, group: usize) -> bool {
        self.columns.iter().any(|&column| match &self.test {
            Test::Within(_) => self.may_pass_bounds(list.bounds(group, column)),
            Test::Directories(ranges) => {
                let ends =
                    list.statistics(group, column).and_then(|it| it.min_bytes_opt().zip(it.max_bytes_opt()));
                ends.is_none_or(|(least, greatest)| overlaps(ranges, least, greatest))
            }
            _ => true,
        })
    }

    /// Whether any row can pass by a column whose numbers have these bounds.
    pub fn may_pass_bounds(&self, bounds: Option<RangeInclusive<i64>>) -> bool {
        let (Test::Within(wanted), Some(bounds)) = (&self.test, bounds) else { return true };
        bounds.start() <= wanted.end() && wanted.start() <= bounds.end()
    }

    /// Whether it is worth loading the columns for [`Sieve::may_pass_values`].
    pub fn asks_dictionaries(&self) -> bool {
        match self.test {
            Test::Condition(attribute, condition) => attribute != Attribute::Ext && !condition.is_negated,
            _ => matches!(self.test, Test::Number(_)),
        }
    }

    /// Whether a row can pass by any of a column's values.
    pub fn may_pass_values(&self, column: FileColumn, values: &Cells) -> bool {
        values.cells.iter().any(|&cell| match &self.test {
            Test::Number(holds) => holds(cell),
            Test::Condition(_, condition) if column.holds_numbers() => {
                condition.holds(b"", Some(cell as u64))
            }
            Test::Condition(_, condition) => condition.holds(&tags::unescaped(values.text(cell)), None),
            _ => true,
        })
    }

    /// Appends to `passed` those of `rows` that pass. `chunks` are by the number of each column, and those of the
    /// sieve have all the rows in their unpacked pages.
    pub fn sift(&self, chunks: &[Chunk], rows: &[u32], tools: &mut Tools, passed: &mut Vec<u32>) {
        let (chunk, last) =
            (&chunks[self.columns[0] as usize], &chunks[self.columns[self.columns.len() - 1] as usize]);
        let middle = &chunks[self.columns[self.columns.len() / 2] as usize];
        match &self.test {
            Test::Within(range) if self.columns.len() == 1 => {
                keep(rows, passed, |row| range.contains(&chunk.cell(row)))
            }
            Test::Within(range) => {
                keep(rows, passed, |row| [chunk, middle, last].iter().any(|it| range.contains(&it.cell(row))))
            }
            Test::Number(holds) => keep(rows, passed, |row| holds(chunk.cell(row))),
            Test::Names(globs) => sift_names(globs, chunk, rows, &mut tools.lower_case, passed),
            _ => {
                // A page has few distinct values, so each is judged about once.
                let mut verdicts = [None; 64];
                keep(rows, passed, |row| {
                    let cells = [chunk.cell(row), last.cell(row)];
                    match &mut verdicts
                        [((cells[1] as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58) as usize]
                    {
                        Some((judged, verdict)) if *judged == cells => *verdict,
                        slot => slot.insert((cells, self.passes([chunk, last], cells, &mut tools.values))).1,
                    }
                })
            }
        }
    }

    #[inline(never)]
    fn passes(&self, chunks: [&Chunk; 2], cells: [i64; 2], values: &mut Values) -> bool {
        if let Test::Directories(ranges) = &self.test {
            return overlaps(ranges, chunks[0].text(cells[0]), chunks[0].text(cells[0]));
        }
        // A text comes after a number among the columns, and the name after the type.
        let (mut of, column) = (Attributes::UNKNOWN, self.columns[self.columns.len() - 1]);
        let text = if column.holds_numbers() {
            Default::default()
        } else {
            tags::unescaped(chunks[1].text(cells[1]))
        };
        match self.columns[0] {
            FileColumn::Type => FileColumn::Type.set_text(chunks[0].text(cells[0]), &mut of),
            first => first.set_number(cells[0], &mut of),
        }
        column.set_text(&text, &mut of);
        let Test::Condition(attribute, condition) = self.test else { return values.has_no_user(&of) };
        let id = values.id(attribute, &of);
        condition.holds(values.text(attribute, &of, &text), id)
    }
}

/// What one thread needs in order to sift.
pub struct Tools {
    values: Values,
    lower_case: Vec<u8>,
}

impl Tools {
    pub fn new(list: &List) -> Tools {
        Tools { values: Values::new(list.fields(), 0), lower_case: Vec::new() }
    }
}

/// It has no branch on the verdict, which is often hard to predict.
#[inline(always)]
fn keep(rows: &[u32], passed: &mut Vec<u32>, mut passes: impl FnMut(u32) -> bool) {
    let mut end = passed.len();
    passed.resize(end + rows.len(), 0);
    let room = &mut passed[..];
    for &row in rows {
        room[end] = row;
        end += usize::from(passes(row));
    }
    passed.truncate(end);
}

fn overlaps(ranges: &[[Vec<u8>; 2]], least: &[u8], greatest: &[u8]) -> bool {
    ranges
        .get(ranges.partition_point(|[_, last]| &last[..] < least))
        .is_some_and(|[first, _]| &first[..] <= greatest)
}

/// Searches the whole page for a text that each match must have, and tries a pattern only on the names with a hit.
fn sift_names(globs: &[Glob], chunk: &Chunk, rows: &[u32], lower_case: &mut Vec<u8>, passed: &mut Vec<u32>) {
    let is_match = |glob: &Glob, row| glob.matches(&tags::unescaped(chunk.text(chunk.cell(row))));
    let is_verbatim = |literal: &[u8]| !literal.is_empty() && path::needs_no_respelling(literal);
    let can_search = !chunk.uses_dictionary && globs.iter().all(|glob| is_verbatim(glob.longest_literal()));
    if !can_search || rows.len() < chunk.rows.len() / 16 {
        return keep(rows, passed, |row| globs.iter().any(|glob| is_match(glob, row)));
    }
    let (Cells { cells, bytes }, mut matches) = (&chunk.page, Vec::new());
    let mut try_hits = |glob: &Glob, find: &dyn Fn(usize) -> Option<usize>| {
        let (mut at, mut from) = (0, range_of(cells[0]).start);
        while let Some(hit) = find(from) {
            at += cells[at..].iter().take_while(|&&cell| range_of(cell).end <= from + hit).count();
            let Some(&cell) = cells.get(at) else { break };
            matches.extend(Some(chunk.rows.start + at as u32).filter(|&row| is_match(glob, row)));
            from = range_of(cell).end;
        }
    };
    if globs.iter().any(Glob::ignores_case) {
        lower_case.clear();
        lower_case.extend(
            bytes.iter().map(|&byte| if byte.is_ascii() { byte.to_ascii_lowercase() } else { PAST_ALL }),
        );
    }
    for glob in globs {
        let (finder, page) = (
            memmem::Finder::new(glob.longest_literal()),
            if glob.ignores_case() { &*lower_case } else { bytes },
        );
        try_hits(glob, &|from| finder.find(page.get(from..)?));
        if glob.ignores_case() {
            // Any name that is not ASCII may fold to a match.
            try_hits(glob, &|from| memchr::memchr(PAST_ALL, page.get(from..)?));
        }
    }
    matches.sort_unstable();
    matches.dedup();
    passed.extend(matches.into_iter().filter(|row| rows.binary_search(row).is_ok()));
}
