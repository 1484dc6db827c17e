//! A template that has been fitted to a run: it has what the options need, and parses only what they use.

use super::escapes::Escape;
use super::fast_path::FastPath;
use super::options::LinkCounting;
use super::policy::{OWN_LAYOUT, OWN_LAYOUT_WITH_BTIME, SCALE_FLAME_DIR_LAYOUT};
use super::record::{Record, Shape};
use super::template::{Template, quote_whole};
use super::{joined, stated, walk_list};
use crate::cli::{Error, Report, Result};
use crate::files::{Action, Attributes, Field, Fields, FileQuery, Need};

/// How the records of one list are read.
#[derive(Clone)]
pub struct Layout {
    pub template: Template,
    /// Only the known layouts have one.
    pub fast_path: Option<FastPath>,
    /// Whether a file with several names counts only once.
    pub counts_links_once: bool,
    /// Whether the three numbers that start a record are used, other than to count links.
    pub reads_identity: bool,
    /// The fields that the list's own layout line names, if it has one.
    pub stated: Option<Fields>,
}

impl Layout {
    /// All that a record of this shape gives.
    pub fn fields(&self, shape: Shape) -> Fields {
        let identity: &[Field] = match shape {
            Shape::Listed if self.is_of_walk() => &[Field::Inode, Field::Device],
            Shape::Listed => &[Field::Inode, Field::Generation, Field::Snapshot],
            Shape::Chosen | Shape::WholeLine => &[],
        };
        self.stated.unwrap_or(self.template.fields().with(Fields::of(identity)))
    }

    /// Whether another record has run into this SHOW text of a listed record.
    #[inline]
    pub fn show_holds_record(&self, show: &[u8]) -> bool {
        match self.fast_path {
            Some(_) => joined::known_show_holds_record(show),
            None => joined::given_show_holds_record(show, &self.template),
        }
    }

    /// Whether it is the layout of `dirwalk`.
    pub fn is_of_walk(&self) -> bool {
        matches!(self.fast_path, Some(FastPath::Walk))
    }

    /// Whether it is the layout of records that have no SHOW.
    pub fn is_without_show(&self) -> bool {
        self.template.is_empty()
    }
}

/// Whether another record has run into the SHOW text of this one. The list's layout need not be settled.
pub fn is_joined_in_show(record: &Record, escape: Escape, given_layout: Option<&Layout>) -> bool {
    let mut buffer = Vec::new();
    let show = escape.decode_show(record, &mut buffer);
    record.shape == Shape::Listed
        && match given_layout {
            Some(layout) => layout.show_holds_record(show),
            None => joined::unsettled_show_holds_record(show),
        }
}

/// What a run asks of every layout.
pub struct Demands {
    needs: Vec<Need>,
    used: Fields,
    links: Option<LinkCounting>,
    /// Whether the run adds up sizes, so that one which is missing makes a total misleading.
    pub makes_sums: bool,
}

impl Demands {
    pub fn new(query: &FileQuery, links: Option<LinkCounting>) -> Demands {
        let makes_sums = matches!(query.action, Action::Sum(_));
        let (mut needs, links) = (query.needs(), if makes_sums { links } else { Some(LinkCounting::Each) });
        if links == Some(LinkCounting::Once) {
            needs.push(Need::new("--links once", Fields::of(&[Field::Nlink])));
        }
        Demands { needs, used: query.used_fields(), links, makes_sums }
    }

    /// The layout of records that have no SHOW, if the options can work without any field.
    pub fn fit_no_show(&self) -> Result<Layout> {
        self.fit(Template::known(""))
    }

    /// Says what it means for the result that `count` of all the `records` had no SHOW.
    pub fn judge_records_without_show(&self, count: u64, records: u64, report: &Report) -> Result<()> {
        if count == records {
            self.fit_no_show()?;
            if self.makes_sums {
                report.warn(
                    "the list has no SHOW: files are counted, and sizes are 0; \
                     for sizes, scan with the policy that --print-policy prints",
                );
            }
        } else if count > 0 {
            let warning = format_args!("records without a SHOW, and so without sizes: {count}");
            report.incomplete("some records have no sizes", warning);
        }
        Ok(())
    }

    /// The known layout that a record has. `place` is where the record is, for the error if it has none.
    pub fn recognise(&self, record: &Record, escape: Escape, place: &str) -> Result<Layout> {
        let mut buffer = Vec::new();
        let show = escape.decode_show(record, &mut buffer);
        let reads_times = self.used.has_any(Fields::USES);
        for (text, fast_path) in [
            (SCALE_FLAME_DIR_LAYOUT, FastPath::SizeModeKb),
            // It comes first, since the other one would take `btime=` for a part of an mtime that is not used.
            (OWN_LAYOUT_WITH_BTIME, FastPath::OwnPolicy { has_btime: true, reads_times }),
            (OWN_LAYOUT, FastPath::OwnPolicy { has_btime: false, reads_times }),
            (walk_list::LAYOUT, FastPath::Walk),
        ] {
            let (template, mut attributes) = (Template::known(text), Attributes::UNKNOWN);
            if template.read(show, 0, &mut attributes).is_ok() {
                return Ok(Layout { fast_path: Some(fast_path), ..self.fit(template)? });
            }
        }
        Err(Error::Failed(format!(
            "{place}: the SHOW text {} has no layout that is known, and columns are never guessed; \
             describe it with --show, as in --show '{{uid}}:{{size}}:{{kb}}'",
            quote_whole(show)
        )))
    }

    /// The layout of a list whose layout line names these fields.
    pub fn fit_stated(&self, fields: Fields, report: &Report) -> Result<Layout> {
        let mut layout = Layout { stated: Some(fields), ..self.fit_given(stated::template(fields), report)? };
        if layout.counts_links_once && !fields.has(Field::Inode) {
            // Every record starts with zeros, so all hard-linked files would pass for one.
            if self.links.is_some() {
                return Err(Error::Failed(
                    "--links once needs the column inode, which the list lacks".into(),
                ));
            }
            layout.counts_links_once = false;
            report.warn("the list has no inodes, so a hard-linked file counts once for each name");
        }
        Ok(layout)
    }

    /// The layout that `--show` or `--record` gave. What it lacks is warned of.
    pub fn fit_given(&self, template: Template, report: &Report) -> Result<Layout> {
        let (fields, layout) = (template.fields(), self.fit(template)?);
        if self.makes_sums {
            warn_of_derived_sizes(fields, report);
        }
        // A table shows whichever times there are, and draws no conclusion from them.
        let judges_use = self.needs.iter().any(|need| need.any_of == Fields::USES)
            || (self.makes_sums && self.used.has_any(Fields::ACCESSED) && fields.has_any(Fields::USES));
        if judges_use {
            warn_of_missing_times(fields, report);
        }
        if self.links.is_none() && fields.has(Field::Nlink) && !layout.counts_links_once {
            let (lack, cure) = match lacks_inode(&layout.template) {
                true => ("{inode}", "add {inode}"),
                false => ("{mode}", "pass --links once, which holds directories in memory too"),
            };
            report.warn(format_args!(
                "the layout has {{nlink}} but no {lack}, so a hard-linked file counts once for each name; \
                 {cure}, or accept it with --links each"
            ));
        }
        Ok(layout)
    }

    fn fit(&self, mut template: Template) -> Result<Layout> {
        let fields = template.fields();
        let given = fields.with(if template.is_whole_line() { Fields::NONE } else { Fields::IDENTITY });
        if let Some(need) = self.needs.iter().find(|need| !given.has_any(need.any_of)) {
            return Err(unmet(need, &template));
        }
        let counts_links_once = match self.links {
            Some(LinkCounting::Once) if lacks_inode(&template) => {
                return Err(unmet(&Need::new("--links once", Fields::of(&[Field::Inode])), &template));
            }
            Some(choice) => choice == LinkCounting::Once,
            // A directory's link count is above 1 too. Without a type, every directory would be held in memory.
            None => fields.has(Field::Nlink) && fields.has_any(Fields::TYPE) && !lacks_inode(&template),
        };
        let mut used = self.used;
        if counts_links_once {
            used = used.with(Fields::TYPE).with(Fields::of(&[Field::Nlink, Field::Inode]));
        }
        if template.is_whole_line() {
            // Only its fields tell such a record from the rest of a name that has a newline in it.
            used = used.with(Fields::SIZES).with(Fields::TYPE);
        }
        template.use_fields(used);
        Ok(Layout {
            template,
            fast_path: None,
            counts_links_once,
            reads_identity: self.used.has_any(Fields::IDENTITY),
            stated: None,
        })
    }
}

fn lacks_inode(template: &Template) -> bool {
    template.is_whole_line() && !template.fields().has(Field::Inode)
}

pub fn warn_of_missing_times(fields: Fields, report: &Report) {
    for (times, name) in [(Fields::ACCESSED, "atime"), (Fields::MODIFIED, "mtime")] {
        if !fields.has_any(times) {
            report.warn(format_args!(
                "the layout has no {{{name}}}: the last use goes by the other times alone"
            ));
        }
    }
}

fn warn_of_derived_sizes(fields: Fields, report: &Report) {
    report.warn(match (fields.has(Field::Size), fields.has_any(Fields::ALLOCATED)) {
        (true, true) => return,
        (true, false) => "the layout has no {kb}: KB is each size rounded up, not the space allocated",
        (false, true) => "the layout has no {size}: BYTES is the space allocated, not the apparent size",
        (false, false) => "the layout has neither {size} nor {kb}: files are counted, and sizes are 0",
    })
}

fn unmet(need: &Need, template: &Template) -> Error {
    let fields: Vec<String> = need.any_of.iter().map(|field| format!("{{{}}}", field.name())).collect();
    let rest = match template.is_whole_line() {
        true => "the layout of --record lacks",
        false => {
            "the SHOW layout lacks; scan with the policy that gpfs-list2dir --print-policy prints, \
             or name the field in --show"
        }
    };
    Error::Failed(format!("{} needs {}, which {rest}", need.option, fields.join(" or ")))
}
