//! An assessment as text. Each format shows that its input was incomplete in a way that keeps it valid.

use super::{Advice, Assessment, Grace, Standing};
use crate::cli::{Output, Result};
use crate::dirs::Column;
use crate::dirs::scan_line::PART;
use crate::rank::formats::{Labels, introduce_gauge};
use crate::render::rows::{self, Cell, Members};
use crate::render::table;
use crate::text::calendar::{Date, format_iso, format_time};
use crate::text::units::{human_size, with_commas};

/// What `--format` chooses.
#[derive(Clone, Copy, PartialEq)]
pub enum QuotaFormat {
    Table,
    Csv,
    Json,
    Prometheus,
    Advice,
}

impl QuotaFormat {
    pub const CHOICES: [(&str, QuotaFormat); 5] = [
        ("table", QuotaFormat::Table),
        ("csv", QuotaFormat::Csv),
        ("json", QuotaFormat::Json),
        ("prometheus", QuotaFormat::Prometheus),
        ("advice", QuotaFormat::Advice),
    ];
}

/// The labels that tell the series of one quota from another's.
pub const LABELS: [&str; 3] = ["type", "name", "fileset"];

/// An assessment, with all that a format says about it.
pub struct QuotaDocument<'a> {
    pub assessment: &'a Assessment,
    /// The text of the mark, if the result is incomplete.
    pub incomplete: Option<&'a str>,
    pub labels: &'a Labels,
    /// The site's own text for the end of each advice.
    pub footer: Option<&'a str>,
}

fn text(text: impl Into<Vec<u8>>) -> Option<Cell<'static>> {
    Some(text.into()).filter(|text| !text.is_empty()).map(Cell::from)
}

fn number(number: Option<impl TryInto<i128>>) -> Option<Cell<'static>> {
    number?.try_into().ok().map(Cell::Integer)
}

/// The name of a column or a metric, and how to get its value.
type QuotaField<T> = (&'static str, fn(&Standing) -> Option<T>);

/// The columns of CSV, and the members of a row in JSON.
const COLUMNS: [QuotaField<Cell>; 16] = [
    ("type", |row| text(row.quota.kind.name())),
    ("name", |row| text(&row.quota.name[..])),
    ("fileset", |row| text(&row.quota.fileset[..])),
    ("used_kb", |row| number(row.quota.space.used)),
    ("limit_kb", |row| number(row.quota.space.limit())),
    ("percent", |row| number(row.quota.space.percent())),
    ("files", |row| number(row.quota.files.used)),
    ("files_limit", |row| number(row.quota.files.limit())),
    ("files_percent", |row| number(row.quota.files.percent())),
    ("grace", |row| text(row.quota.grace()?.to_string())),
    ("full_at", |row| text(format_iso(row.full_at?.0))),
    ("scanned_kb", |row| number(Some(Column::Kb.of(&row.scanned?)))),
    ("reclaim_kb", |row| number(Some(Column::Kb.of(&row.savings.as_ref()?.total)))),
    ("change_kb", |row| number(Some(row.growth.as_ref()?.change_kb()))),
    ("recalled_kb", |row| number(Some(row.growth.as_ref()?.tape.recalled_kb))),
    ("migrated_kb", |row| number(Some(row.growth.as_ref()?.tape.migrated_kb))),
];

fn size(kb: impl Into<i128>) -> Option<String> {
    Some(human_size(kb.into() as f64 * 1024.0))
}

fn signed_size(kb: i128) -> Option<String> {
    Some(format!("{}{}", if kb > 0 { "+" } else { "" }, size(kb)?))
}

/// The columns of the table before the name. Each has whether it is aligned to the right, and how soon it goes
/// on a narrow terminal. One without any value is left out.
const TABLE: [(QuotaField<String>, bool, Option<u8>); 15] = [
    (("USED", |row| size(row.quota.space.used?)), true, None),
    (("LIMIT", |row| size(row.quota.space.limit()?)), true, Some(4)),
    (("IN DOUBT", |row| size(row.quota.space.counted_in_doubt()?)), true, Some(4)),
    (("FULL", |row| Some(format!("{}%", row.quota.space.percent()?))), true, None),
    (("FILES", |row| row.quota.files.used.map(with_commas)), true, Some(2)),
    (("LIMIT", |row| row.quota.files.limit().map(with_commas)), true, Some(1)),
    (("IN DOUBT", |row| row.quota.files.counted_in_doubt().map(with_commas)), true, Some(1)),
    (("FULL", |row| Some(format!("{}%", row.quota.files.percent()?))), true, None),
    (("GRACE", |row| Some(row.quota.grace()?.to_string())), false, None),
    (("CHANGE", |row| signed_size(row.growth.as_ref()?.change_kb())), true, Some(3)),
    (
        ("RECALLED", |row| size(Some(row.growth.as_ref()?.tape.recalled_kb).filter(|&kb| kb != 0)?)),
        true,
        Some(3),
    ),
    (
        ("MIGRATED", |row| size(Some(row.growth.as_ref()?.tape.migrated_kb).filter(|&kb| kb != 0)?)),
        true,
        Some(3),
    ),
    (("FULL AT", |row| Some(Date::of(row.full_at?.0).to_string())), false, Some(5)),
    (("SCANNED", |row| size(Column::Kb.of(&row.scanned?))), true, Some(0)),
    (("RECLAIM", |row| size(Column::Kb.of(&row.savings.as_ref()?.total))), true, Some(3)),
];

fn bytes(kb: impl Into<i128>) -> Option<String> {
    Some((kb.into() * 1024).to_string())
}

/// The gauges that have a series for each quota, each with its help.
const GAUGES: [(QuotaField<String>, &str); 9] = [
    (
        ("quota_fullness_ratio", |row| Some(row.quota.fullness()?.to_string())),
        "Usage over limit, for the fuller of space and files.",
    ),
    (("quota_used_bytes", |row| bytes(row.quota.space.used?)), "Space that counts against the quota."),
    (
        ("quota_limit_bytes", |row| bytes(row.quota.space.limit()?)),
        "The soft limit on space, else the hard one.",
    ),
    (
        ("quota_used_files", |row| Some(row.quota.files.used?.to_string())),
        "Files that count against the quota.",
    ),
    (
        ("quota_limit_files", |row| Some(row.quota.files.limit()?.to_string())),
        "The soft limit on files, else the hard one.",
    ),
    (
        ("quota_grace_seconds", |row| match row.quota.grace()? {
            Grace::Expired => Some("0".into()),
            Grace::SecondsLeft(seconds) => Some(seconds.to_string()),
        }),
        "The grace period that was left when the report was made, or 0 if it has expired.",
    ),
    (
        ("quota_full_timestamp_seconds", |row| Some(row.full_at?.0.to_string())),
        "When a limit will be reached, in seconds since 1970.",
    ),
    (
        ("quota_scanned_bytes", |row| bytes(Column::Kb.of(&row.scanned?))),
        "The owner's space in the latest scan.",
    ),
    (
        ("quota_reclaimable_bytes", |row| bytes(Column::Kb.of(&row.savings.as_ref()?.total))),
        "Space that the owner could free.",
    ),
];

impl QuotaDocument<'_> {
    pub fn write(&self, format: QuotaFormat, out: &mut Output) -> Result<()> {
        match format {
            QuotaFormat::Table => self.write_table(out)?,
            QuotaFormat::Csv => {
                let names = Vec::from_iter(self.columns().iter().map(|column| column.0));
                return rows::write_csv(out, &names, self.rows(), self.incomplete);
            }
            QuotaFormat::Json => {
                let head = vec![
                    ("time", self.assessment.scan_time().map(format_iso).into()),
                    ("part", self.assessment.scan.as_ref().and_then(|scan| scan.lines.describe(PART)).into()),
                    ("before", self.assessment.before.map(format_iso).into()),
                    ("rough", self.assessment.is_rough.then_some(true).into()),
                ];
                return rows::write_json(out, head, self.rows(), self.incomplete);
            }
            QuotaFormat::Prometheus => self.write_prometheus(out)?,
            QuotaFormat::Advice => {
                let footer = self.footer.map_or(String::new(), |footer| format!("\n{footer}\n"));
                let texts = self
                    .assessment
                    .standings
                    .iter()
                    .map(|row| Advice::new(row, self.assessment).text() + &footer);
                write!(out, "{}", Vec::from_iter(texts).join(&format!("\n{}\n\n", "-".repeat(72))))?
            }
        }
        out.write_mark(self.incomplete)
    }

    fn write_table(&self, out: &mut Output) -> Result<()> {
        let rows = &self.assessment.standings;
        if rows.is_empty() {
            return Ok(());
        }
        let known = TABLE.into_iter().filter(|((_, value), ..)| rows.iter().any(|row| value(row).is_some()));
        let columns = known.map(|((heading, value), is_right, dispensable)| {
            let cells = rows.iter().map(|row| value(row).unwrap_or("-".into()));
            let column = if is_right {
                table::Column::right(heading, cells)
            } else {
                table::Column::left(heading, cells)
            };
            column.dispensable(dispensable)
        });
        let names = table::Column::left("QUOTA", rows.iter().map(|row| row.quota.label()));
        table::write(columns.collect(), names, None, out)?;
        let allowances = || rows.iter().flat_map(|row| row.quota.allowances());
        if allowances().any(|(_, allowance)| allowance.counted_in_doubt().is_some()) {
            writeln!(out, "# Where IN DOUBT is shown, FULL counts it too, against the hard limit.")?;
        }
        let Some(scan) = self.assessment.scan.as_ref() else { return Ok(()) };
        if rows.iter().any(|row| row.savings.is_some()) {
            writeln!(
                out,
                "# RECLAIM could be deleted; --format advice tells what. Cold is {} since before {}.",
                scan.lines.idle_word(),
                scan.first_newer
            )?;
        }
        if let Some(before) = self.assessment.before {
            writeln!(out, "# CHANGE is since {}.", Date::of(before))?;
        }
        if rows.iter().any(|row| row.full_at.is_some()) {
            let rough = if self.assessment.is_rough { " With so few scans it is rough." } else { "" };
            writeln!(out, "# FULL AT does not count recalls and migrations as growth.{rough}")?;
        }
        scan.lines.describe(PART).iter().try_for_each(|part| writeln!(out, "# Part: {part}."))?;
        scan.lines.earliest_time().map_or(Ok(()), |time| writeln!(out, "# Scan of {}.", format_time(time)))
    }

    /// The last three tell of a change, which takes two scans.
    fn columns(&self) -> &'static [QuotaField<Cell<'static>>] {
        &COLUMNS[..COLUMNS.len() - if self.assessment.before.is_some() { 0 } else { 3 }]
    }

    fn rows(&self) -> impl Iterator<Item = Members<'static>> {
        let members = |row| self.columns().iter().map(|(name, value)| (*name, value(row).into())).collect();
        self.assessment.standings.iter().map(members)
    }

    /// What is unknown has no series, since a zero would be taken for a measurement.
    fn write_prometheus(&self, out: &mut Output) -> Result<()> {
        for ((metric, value), help) in GAUGES {
            introduce_gauge(out, metric, help)?;
            for row in &self.assessment.standings {
                let Some(value) = value(row) else { continue };
                let values = [row.quota.kind.name().as_bytes(), &row.quota.name, &row.quota.fileset];
                let labels =
                    Vec::from_iter(LABELS.into_iter().zip(values).filter(|label| !label.1.is_empty()));
                self.labels.write_sample(metric, &labels, value, out)?;
            }
        }
        introduce_gauge(
            out,
            "quota_complete",
            "1 if the report and the scans are whole, 0 if data is missing.",
        )?;
        self.labels.write_sample("quota_complete", &[], u8::from(self.incomplete.is_none()), out)
    }
}
