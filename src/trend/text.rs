//! A trend as a table, CSV or JSON. `incomplete` is the text of the mark, if the result has one.

use super::growth::Outlook;
use super::rows::{Forecast, Trend, TrendRow};
use crate::change::tape::TapeChange;
use crate::cli::{Output, Result};
use crate::dirs::Column;
use crate::dirs::scan_line::{PART, SELECT};
use crate::rank::formats::list_of_moves;
use crate::render::rows::{self, Cell, Members};
use crate::render::table;
use crate::text::calendar::format_iso;
use crate::text::escape::printable;

const SPARK_LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
/// With this many bars in its trend, a row with a path of 20 characters fits in 80 columns.
const MOST_SPARKS: usize = 20;

/// Aligned columns for people, and then the period, the method and the forecast.
pub fn write_table(trend: &Trend, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let size_heading = match trend.column {
        Column::Kb => "SIZE",
        Column::Files => "FILES",
        Column::Bytes => "APPARENT",
    };
    let scans = scans_in_sparkline(&trend.times);
    let cells = |text: &dyn Fn(&TrendRow) -> String| Vec::from_iter(trend.all_rows().map(text));
    let sparklines = cells(&|row| {
        let values = row.values();
        sparkline(scans.iter().map(|&scan| values[scan]))
    });
    let mut columns = vec![
        table::Column::right(size_heading, cells(&|row| trend.amount(row.now() as f64))),
        table::Column::right("CHANGE", cells(&|row| trend.signed_amount(row.change() as f64))),
    ];
    for (heading, at) in [("RECALLED", 0), ("MIGRATED", 1)] {
        let kb = |row: &TrendRow| [row.tape().recalled_kb, row.tape().migrated_kb][at];
        let cell = |row: &TrendRow| if kb(row) == 0 { "-".into() } else { trend.amount(kb(row) as f64) };
        columns.extend((kb(&trend.total) != 0).then(|| table::Column::right(heading, cells(&cell))));
    }
    columns.push(table::Column::right("PER DAY", cells(&|row| trend.signed_amount(row.rate_per_day))));
    columns.push(table::Column::left("TREND", sparklines).dispensable(0));
    table::write(columns, table::Column::left("PATH", cells(&|row| printable(&row.path))), None, out)?;
    writeln!(out, "\n{}.", trend.describe_period())?;
    trend.describe_scope().iter().try_for_each(|words| writeln!(out, "{words}."))?;
    trend.describe_non_growth().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    writeln!(out, "PER DAY is {}.", trend.describe_method())?;
    if let Some([least, greatest]) = trend.unsteady_rates() {
        writeln!(out, "The total has no usual rate: it changed by between {least} and {greatest} a day.")?;
    }
    trend.describe_forecast().iter().try_for_each(|sentence| writeln!(out, "{sentence}"))?;
    out.write_mark(incomplete)
}

/// All scans if they fit. Otherwise the latest scan at each of some evenly spaced times.
fn scans_in_sparkline(times: &[i64]) -> Vec<usize> {
    if times.len() <= MOST_SPARKS {
        return (0..times.len()).collect();
    }
    let (first, steps) = (times[0], MOST_SPARKS as i64 - 1);
    let time_at = |step| first + (times[times.len() - 1] - first) * step / steps;
    (0..=steps).map(|step| times.partition_point(|&time| time <= time_at(step)) - 1).collect()
}

/// The lowest bar stands for the least value and the highest for the greatest, so it shows shape, not size.
fn sparkline(values: impl Iterator<Item = i128> + Clone) -> String {
    let (least, greatest) = (values.clone().min().unwrap_or(0), values.clone().max().unwrap_or(0));
    let level = |value: i128| (value - least) as f64 / (greatest - least).max(1) as f64 * 7.0;
    values.map(|value| SPARK_LEVELS[level(value).round() as usize]).collect()
}

/// One line for each row, with one column for each scan, which is the shape that a spreadsheet charts.
pub fn write_csv(trend: &Trend, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let unit = trend.column.name();
    let mut headings = vec!["path".into(), format!("{unit}_change"), format!("{unit}_per_day")];
    headings.extend(trend.times.iter().map(|&time| format_iso(time)));
    // They come last, so that the other columns are where they are without them.
    headings.extend(tape_members(trend, &trend.total).iter().map(|member| member.0.into()));
    rows::write_csv(out, &headings, trend.all_rows().map(|row| members(trend, row)), incomplete)
}

pub fn write_json(trend: &Trend, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let head = vec![
        ("value", trend.column.name().into()),
        ("select", trend.scan_lines.describe(SELECT).into()),
        ("part", trend.scan_lines.describe(PART).into()),
        ("method", trend.describe_method().into()),
        ("rough", trend.is_rough().into()),
        ("left_out", trend.left_out.into()),
        ("times", trend.times.iter().map(|&time| format_iso(time)).collect()),
        ("forecast", trend.forecast.as_ref().map(forecast_members).into()),
        ("moves", list_of_moves(&trend.moves)),
        ("total", members(trend, &trend.total).split_off(1).into()),
    ];
    rows::write_json(
        out,
        head,
        trend.rows.iter().chain(&trend.other).map(|row| members(trend, row)),
        incomplete,
    )
}

fn members<'a>(trend: &Trend, row: &'a TrendRow) -> Members<'a> {
    let mut members = vec![
        ("path", row.path[..].into()),
        ("change", row.change().into()),
        ("per_day", rounded(row.rate_per_day).into()),
        ("values", Cell::from_iter(row.values())),
    ];
    members.extend(tape_members(trend, row));
    members
}

/// A trend in which nothing was recalled or migrated has none.
fn tape_members(trend: &Trend, row: &TrendRow) -> Members<'static> {
    if trend.total.tape() == TapeChange::default() {
        return Vec::new();
    }
    vec![("recalled_kb", row.tape().recalled_kb.into()), ("migrated_kb", row.tape().migrated_kb.into())]
}

fn forecast_members(forecast: &Forecast) -> Members<'static> {
    let outlook = match forecast.outlook {
        Outlook::AlreadyFull => "full",
        Outlook::FullAt(_) => "filling",
        Outlook::Distant => "distant",
        Outlook::NotGrowing => "not_growing",
    };
    let mut members = vec![
        ("capacity", rounded(forecast.capacity).into()),
        ("outlook", outlook.into()),
        ("full_at", forecast.outlook.full_at().map(format_iso).into()),
        ("full_at_mean_rate", forecast.full_at_mean_rate.map(format_iso).into()),
    ];
    if let Some(regrowth) = &forecast.since_clean_up {
        let since = vec![
            ("from", format_iso(regrowth.since).into()),
            ("per_day", rounded(regrowth.rate_per_day).into()),
            ("full_at", format_iso(regrowth.full_at).into()),
        ];
        members.push(("since_clean_up", Cell::Object(since)));
    }
    members
}

/// To three decimals. Adding 0 turns -0 into 0.
fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0 + 0.0
}
