//! Applies the options to one line after another. Each thread has a selector of its own.

use super::ages::Ages;
use super::options::ReadOptions;
use super::paths::LastVerdict;
use super::shape::{SplitTags, TagShapes};
use crate::dirs::format::LineFields;
use crate::dirs::{Census, Sums, SumsLine, path, protected, tags};
use crate::text::calendar::Month;

/// Selects lines, gives them their keys, and drops the tags that are not wanted.
pub struct Selector<'o> {
    options: &'o ReadOptions,
    pub ages: Ages,
    needs_ages: bool,
    /// Whether an option reads tags, so that even a line without any needs the whole treatment.
    reads_tags: bool,
    /// Whether no option reads a tag or changes a path, so that tags need only be checked.
    only_checks_tags: bool,
    guards_what_it_prunes: bool,
    census: Census,
    shapes: TagShapes,
    cursor: LastVerdict,
    /// Room for a path with new keys, and for a set of tags from which some were dropped.
    keyed_path: Vec<u8>,
    kept_tags: Vec<u8>,
}

impl<'o> Selector<'o> {
    pub fn new(options: &'o ReadOptions, ages: Ages) -> Self {
        let reads_tags = !options.needed_tags().is_empty() || !options.exclusions.is_empty();
        Selector {
            options,
            ages,
            needs_ages: options.needs_ages(),
            reads_tags,
            only_checks_tags: !reads_tags
                && !options.needs_ages()
                && !options.keeps_left_out_lines
                && options.depth.is_none(),
            guards_what_it_prunes: options.guards_what_it_prunes(),
            census: Census::default(),
            shapes: TagShapes::default(),
            cursor: LastVerdict::default(),
            keyed_path: Vec::new(),
            kept_tags: Vec::new(),
        }
    }

    /// Hands a line to `put` if it is selected, or says why it is damaged.
    pub fn take(&mut self, line: &LineFields, put: &mut dyn FnMut(SumsLine)) -> Result<(), &'static str> {
        if self.needs_tags_of(line) {
            return self.take_tagged(SumsLine { sums: line.sums, path: &line.path, tags: line.tags }, put);
        }
        self.take_plain(line, b"").into_iter().for_each(put);
        Ok(())
    }

    /// Whether the line has tags, or an option reads them.
    #[inline(always)]
    fn needs_tags_of(&self, line: &LineFields) -> bool {
        !line.tags.is_empty() || self.reads_tags
    }

    /// If a line needs only [`Selector::take_plain`], this counts its tags and gives those that it keeps.
    /// `from_tags` is the input from the line's tags on.
    #[inline(always)]
    pub fn plain_tags<'a>(&mut self, line: &LineFields<'a>, from_tags: &[u8]) -> Option<&'a [u8]> {
        if !self.needs_tags_of(line) {
            return Some(b"");
        } else if !self.only_checks_tags {
            return None;
        }
        let shape = self.shapes.repeated(from_tags, line.tags.len())?;
        let kept = if shape.keeps_all() { line.tags } else { shape.kept.is_empty().then_some(b"")? };
        self.shapes.count_line();
        Some(kept)
    }

    /// The fast path of [`Selector::take`]. It gives the line, with these tags, if it is selected.
    #[inline(always)]
    pub fn take_plain<'a>(&mut self, line: &'a LineFields, tags: &'a [u8]) -> Option<SumsLine<'a>> {
        self.census.count_line(&line.path);
        if !self.options.under.keeps(&line.path) {
            return None;
        }
        Some(SumsLine { sums: line.sums, path: shortened(&line.path, self.options), tags })
    }

    fn take_tagged(&mut self, line: SumsLine, put: &mut dyn FnMut(SumsLine)) -> Result<(), &'static str> {
        let (options, tags) = (self.options, self.shapes.split(line.tags, self.options)?);
        let shape = tags.shape;
        let used = month_of_last_use(&tags, self.needs_ages || options.keeps_left_out_lines)?;
        let value_of = |name: &str, position| match name {
            "age" => self.ages.class_of(used).into(),
            _ => tags::unescaped(tags.value(position)),
        };
        // Every condition sees every line, so that it can tell which of its values never occur.
        // A line that stands for what was left out must not make a key of its own.
        let mut is_selected = self.ages.keeps(used) && (shape.left_out.is_none() || options.keys.is_empty());
        for (condition, &position) in options.criteria.conditions.iter().zip(&shape.conditions) {
            is_selected &= condition.holds(&value_of(&condition.name, position), None);
        }
        let is_excluded = !options.exclusions.is_empty()
            && match tags.value(shape.file) {
                [] => options.exclusions.excludes_directory(line.path, &mut self.cursor),
                name => options.exclusions.excludes_file(line.path, name, &mut self.cursor),
            };
        let is_wanted =
            options.under.keeps(line.path) && (is_selected && !is_excluded || options.keeps_left_out_lines);
        if is_wanted && is_excluded {
            let path = shortened(line.path, options);
            options
                .keys
                .is_empty()
                .then(|| put(SumsLine { sums: Sums::default(), path, tags: tags::EXCLUDED }));
        } else if is_wanted {
            let mut path = shortened(line.path, options);
            if self.guards_what_it_prunes
                && shape.used.is_some()
                && protected::is_within(&line.path[path.len()..])
            {
                // A report has counted these files, so its guard must not pass for one more of unknown age.
                let kind = if options.keeps_left_out_lines { b"d" } else { b"f" };
                let names = shape.kept.iter().map(|&at| shape.name(at).as_bytes());
                let guard = tags::left_out_line(names, tags::GUARD, kind, b"");
                put(SumsLine { sums: Sums::default(), path, tags: &guard });
            }
            // The name of a file would be wrong in another directory.
            let dropped = shape.file.filter(|_| path.len() < line.path.len());
            let mut kept = &tags.text[..];
            let needs_mark = !is_selected && shape.left_out.is_none();
            if !shape.keeps_all() || dropped.is_some() || needs_mark {
                self.kept_tags.clear();
                for &at in shape.kept.iter().filter(|&&at| Some(at) != dropped) {
                    tags::push_spelled_word(
                        &mut self.kept_tags,
                        shape.name(at).as_bytes(),
                        tags.value(Some(at)),
                    );
                }
                if needs_mark {
                    tags::push_spelled_word(
                        &mut self.kept_tags,
                        tags::LEFT_OUT.as_bytes(),
                        tags::UNSELECTED.as_bytes(),
                    );
                }
                kept = &self.kept_tags;
            }
            if !options.keys.is_empty() {
                self.keyed_path.clear();
                for (name, &position) in options.keys.iter().zip(&shape.keys) {
                    path::push_key(&mut self.keyed_path, &value_of(name, position));
                }
                self.keyed_path.extend_from_slice(path);
                path = &self.keyed_path;
            }
            if path.len() + kept.len() > path::MAX_PATH {
                return Err("the path and its tags are too long for a line of 1 MiB");
            }
            put(SumsLine { sums: if is_selected { line.sums } else { Sums::default() }, path, tags: kept });
        }
        match tags.value(shape.kind.filter(|_| options.keeps_left_out_lines)) {
            b"f" => self.census.count_file_in(line.path),
            b"d" => self.census.has_directory_entries = true,
            _ => {}
        }
        self.census.count_line(line.path);
        self.shapes.count_line();
        Ok(())
    }

    /// Says why a line's tags are damaged, if they are, without taking the line.
    pub fn check(&mut self, line: &LineFields) -> Result<(), &'static str> {
        month_of_last_use(&self.shapes.split(line.tags, self.options)?, self.needs_ages).map(drop)
    }

    /// The census of the lines taken since the last call.
    pub fn take_census(&mut self) -> Census {
        self.shapes.move_counts_to(&mut self.census);
        std::mem::take(&mut self.census)
    }
}

#[inline(always)]
fn shortened<'a>(path: &'a [u8], options: &ReadOptions) -> &'a [u8] {
    let Some(depth) = options.depth else { return path };
    path::at_depth(path, depth)
}

/// `None` if `used` is empty or missing, or is not needed. Only a month that is needed must be well formed.
#[inline]
fn month_of_last_use(tags: &SplitTags, is_needed: bool) -> Result<Option<Month>, &'static str> {
    match tags.value(tags.shape.used) {
        text @ [_, ..] if is_needed => {
            Month::parse(text).map(Some).ok_or("used must be a month such as 2026-01")
        }
        _ => Ok(None),
    }
}
