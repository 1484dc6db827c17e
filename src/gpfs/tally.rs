//! Turns records into dirs: their escapes, layout, selection, keys and hard links.

use super::attributes::{Attributes, Need, needs_times};
use super::credit::{Credits, Turn};
use super::layout::{self, Layout};
use super::links::{LinkCounting, Links};
use super::names::Names;
use super::record::{self, Escape, Record, Shape};
use super::short_cut::ShortCut;
use super::template::{Mismatch, skip_spaces};
use super::{Grouping, Selection, Template};
use crate::dirs::Sums;
use crate::filter::escape::quote;
use crate::filter::{Error, Line, Output, Report, Result};

/// After this many records without a SHOW, an option that needs one stops waiting for it.
const MOST_RECORDS_BEFORE_SHOW: u64 = 10_000;

/// `None` leaves the choice to the input.
#[derive(Default)]
pub struct Options {
    pub template: Option<Template>,
    pub escape: Option<Escape>,
    pub links: Option<LinkCounting>,
    pub now: Option<i64>,
    pub selection: Selection,
    pub grouping: Grouping,
}

pub struct Tally<'r> {
    report: &'r Report,
    pub options: Options,
    needs: Vec<Need>,
    /// The layout and the escapes of the current file.
    layout: Option<Layout>,
    escape: Option<Escape>,
    /// Of the current file's records, selected or not. It wraps: it only tells files apart.
    pub bytes_in_file: i64,
    records_without_show: u64,
    has_show: bool,
    has_selected: bool,
    has_warned_of_links: bool,
    has_warned_of_joins: bool,
    names: Names<'r>,
    keys: Vec<u8>,
    decoded: Vec<u8>,
    credits: Credits,
    links: Links,
}

impl<'r> Tally<'r> {
    pub fn new(options: Options, report: &'r Report) -> Result<Self> {
        let of_links = options.links.into_iter().flat_map(LinkCounting::needs);
        let needs: Vec<Need> =
            options.selection.needs().chain(options.grouping.needs()).chain(of_links).collect();
        let given =
            options.template.clone().map(|template| Layout::given(template, &needs, options.links, report));
        Ok(Tally {
            report,
            layout: given.transpose()?,
            escape: options.escape,
            options,
            needs,
            bytes_in_file: 0,
            records_without_show: 0,
            has_show: false,
            has_selected: false,
            has_warned_of_links: false,
            has_warned_of_joins: false,
            names: Names::new(report),
            keys: Vec::new(),
            decoded: Vec::new(),
            credits: Credits::default(),
            links: Links::default(),
        })
    }

    /// Whether ages are needed, and nothing has said yet what they count from.
    pub fn lacks_now(&self) -> bool {
        self.options.now.is_none() && needs_times(&self.needs)
    }

    /// What it reads can go straight to [`Tally::credit`].
    #[inline]
    pub fn short_cut(&self) -> Option<ShortCut> {
        self.layout.as_ref()?.short_cut.filter(|_| self.escape != Some(Escape::Percent))
    }

    pub fn take(&mut self, record: &Record, line: Line, out: &mut Output) -> Result<()> {
        if *self.escape.get_or_insert_with(|| Escape::of_first(record)) != Escape::Percent {
            return self.take_decoded(record, line, out);
        }
        let mut decoded = std::mem::take(&mut self.decoded);
        decoded.clear();
        Escape::Percent.push_decoded(&mut decoded, record.show);
        let show_length = decoded.len();
        Escape::Percent.push_decoded(&mut decoded, record.path);
        let (show, path) = decoded.split_at(show_length);
        let outcome = self.take_decoded(&Record { show: skip_spaces(show), path, ..*record }, line, out);
        self.decoded = decoded;
        outcome
    }

    #[inline]
    fn take_decoded(&mut self, record: &Record, line: Line, out: &mut Output) -> Result<()> {
        let layout = match &self.layout {
            Some(layout) => layout,
            None if record.show.is_empty() => return self.take_without_show(record, line, out),
            None => self.layout.insert(self.recognise(record.show, line)?),
        };
        let mut attributes = Attributes::NONE;
        match layout.template.read(record.show, &mut attributes) {
            Ok(()) => self.has_show = true,
            Err(Mismatch::Shape) => {
                return self.report.damaged(line, "the SHOW text does not fit the layout (see --show)");
            }
            Err(Mismatch::Value(field)) => {
                return self
                    .report
                    .damaged(line, format_args!("{{{}}} is not {}", field.name(), field.wanted()));
            }
        }
        let sums = layout.sums(&attributes, self.report);
        let mut link = None;
        if layout.counts_links_once && attributes.nlink > 1 && attributes.kind != b'd' {
            match (record.shape, record.identity()) {
                (Shape::Chosen, _) => self.lack_inode()?,
                (Shape::Listed, None) => {
                    return self.report.damaged(line, "the inode number is past 64 bits");
                }
                (Shape::Listed, identity) => link = identity,
            }
        }
        self.credit(&attributes, sums, link, record.path, line, out)
    }

    fn recognise(&self, show: &[u8], line: Line) -> Result<Layout> {
        Layout::recognise(show, &self.needs, self.options.links).unwrap_or_else(|| {
            Err(Error::Failed(format!(
                "{}: the SHOW text {} has no layout that is known, and columns are never guessed; \
                 describe it with --show, as in --show '{{uid}}:{{size}}:{{kb}}'",
                self.report.place(line.number),
                quote(show)
            )))
        })
    }

    fn take_without_show(&mut self, record: &Record, line: Line, out: &mut Output) -> Result<()> {
        self.records_without_show += 1;
        match self.needs.first() {
            None => self.credit(&Attributes::NONE, [0, 1, 0], None, record.path, line, out),
            Some(need) if self.records_without_show == MOST_RECORDS_BEFORE_SHOW => Err(layout::unmet(need)),
            Some(_) => {
                self.report.valid_line();
                Ok(())
            }
        }
    }

    #[cold]
    fn lack_inode(&mut self) -> Result<()> {
        let cause = "the lines of -I test have no inode numbers";
        if self.options.links == Some(LinkCounting::Once) {
            return Err(Error::Failed(format!("--links once is impossible: {cause}; scan with -I defer")));
        }
        if !std::mem::replace(&mut self.has_warned_of_links, true) {
            self.report.warn(format_args!("{cause}, so a hard-linked file counts once for each name"));
        }
        Ok(())
    }

    /// Only a warning: any user can give a directory such a name, and must not spoil the scan with it.
    #[cold]
    fn warn_of_joined_records(&mut self, line: Line) {
        if !std::mem::replace(&mut self.has_warned_of_joins, true) {
            self.report.warn(format_args!(
                "{}: the path looks as if it holds another record; if two lines have run together, a file is missing",
                self.report.place(line.number)
            ));
        }
    }

    /// Credits a record if it is selected. `link` is the identity of a file that is to count once.
    #[inline(always)]
    pub fn credit(
        &mut self,
        attributes: &Attributes,
        sums: Sums,
        link: Option<[u64; 3]>,
        path: &[u8],
        line: Line,
        out: &mut Output,
    ) -> Result<()> {
        if path.is_empty() {
            return self.report.damaged(line, "the path is missing");
        }
        self.report.valid_line();
        self.bytes_in_file = self.bytes_in_file.wrapping_add(attributes.size);
        if !self.needs.is_empty() {
            let now = self.options.now.unwrap_or_default();
            if !self.options.selection.keeps(attributes, now, &mut self.names) {
                return Ok(());
            }
            self.keys.clear();
            self.options.grouping.push_keys(&mut self.keys, attributes, now, &mut self.names);
        }
        self.has_selected = true;
        // Percent escapes can hide a slash, so they were decoded before the path was split.
        let escape = if self.escape == Some(Escape::Backslash) { Escape::Backslash } else { Escape::None };
        match self.credits.turn_to(&self.keys, record::holder(path), escape, out)? {
            Turn::Made => {}
            Turn::Suspect => self.warn_of_joined_records(line),
            Turn::Refused(why) => return self.report.damaged(line, why),
        }
        match link {
            None => self.credits.add(&sums, self.report),
            Some(identity) => self.links.add(identity, self.credits.path(), sums),
        }
        Ok(())
    }

    /// The next file decides its own layout and escapes.
    pub fn end_file(&mut self, out: &mut Output) -> Result<()> {
        (self.escape, self.bytes_in_file) = (self.options.escape, 0);
        if self.options.template.is_none() {
            self.layout = None;
        }
        self.credits.flush(out)
    }

    pub fn finish(self, out: &mut Output) -> Result<()> {
        match (self.records_without_show, self.has_show, self.needs.first()) {
            (0, ..) => {}
            (_, false, Some(need)) => return Err(layout::unmet(need)),
            (_, false, None) => self.report.warn(
                "the list has no SHOW: files are counted, and sizes are 0; \
                 for sizes, scan with the policy that --print-policy prints",
            ),
            (count, true, _) => {
                self.report.incomplete(
                    "some records have no sizes",
                    format_args!("records without a SHOW, and so without sizes: {count}"),
                );
            }
        }
        self.options.selection.note_unseen_values(self.report);
        if !self.has_selected && !self.needs.is_empty() {
            self.report.note("no record matches the selection");
        }
        self.links.write(self.report, out)
    }
}
