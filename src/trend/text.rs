//! A trend as a table, CSV or JSON. `incomplete` is the text of the mark, if the result has one.

use super::growth::Outlook;
use super::rows::{Row, Trend};
use crate::cli::{Output, Result, mark};
use crate::dirs::Column;
use crate::render::{csv, table};
use crate::text::calendar::format_iso;
use crate::text::escape::{printable, push_json_string};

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
    let cells = |text: &dyn Fn(&Row) -> String| Vec::from_iter(trend.all_rows().map(text));
    let sparklines = cells(&|row| {
        let values = row.values();
        sparkline(scans.iter().map(|&scan| values[scan]))
    });
    let columns = vec![
        table::Column::right(size_heading, cells(&|row| trend.amount(row.now() as f64))),
        table::Column::right("CHANGE", cells(&|row| trend.signed_amount(row.change() as f64))),
        table::Column::right("PER DAY", cells(&|row| trend.signed_amount(row.rate_per_day))),
        table::Column::left("TREND", sparklines).dispensable(0),
    ];
    table::write(columns, table::Column::left("PATH", cells(&|row| printable(&row.path))), None, out)?;
    writeln!(out, "\n{}.", trend.describe_period())?;
    if let Some(selection) = &trend.selection {
        writeln!(out, "Selected by {selection}.")?;
    }
    writeln!(out, "PER DAY is {}.", trend.describe_method())?;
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
    let times = joined(trend.times.iter().map(|&time| format_iso(time)));
    writeln!(out, "path,{unit}_change,{unit}_per_day,{times}", unit = trend.column.name())?;
    for row in trend.all_rows() {
        csv::push_cell(out.buffer(), &row.path);
        writeln!(out, ",{},{},{}", row.change(), rounded(row.rate_per_day), joined(row.values()))?;
    }
    if let Some(reason) = incomplete {
        csv::push_cell(out.buffer(), format!("{}: {reason}", mark::PREFIX).as_bytes());
        writeln!(out, "{}", ",".repeat(2 + trend.times.len()))?;
    }
    Ok(())
}

/// One object, with each row on a line of its own.
pub fn write_json(trend: &Trend, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    write!(out, r#"{{"value":"{}","complete":{}"#, trend.column.name(), incomplete.is_none())?;
    let method = trend.describe_method();
    for (name, text) in
        [("incomplete", incomplete), ("select", trend.selection.as_deref()), ("method", Some(&method))]
    {
        if let Some(text) = text {
            write!(out, r#","{name}":"#)?;
            push_json_string(out.buffer(), text.as_bytes());
        }
    }
    let times = joined(trend.times.iter().map(|&time| json_time(Some(time))));
    write!(out, r#","left_out":{},"times":[{times}]"#, trend.left_out)?;
    if let Some(forecast) = &trend.forecast {
        let (outlook, full_at) = match forecast.outlook {
            Outlook::AlreadyFull => ("full", None),
            Outlook::FullAt(time) => ("filling", Some(time)),
            Outlook::Distant => ("distant", None),
            Outlook::NotGrowing => ("not_growing", None),
        };
        write!(
            out,
            r#","forecast":{{"capacity":{},"outlook":"{outlook}","full_at":{},"full_at_mean_rate":{}"#,
            rounded(forecast.capacity),
            json_time(full_at),
            json_time(forecast.full_at_mean_rate)
        )?;
        if let Some(regrowth) = &forecast.since_clean_up {
            let [since, full_at] = [regrowth.since, regrowth.full_at].map(|time| json_time(Some(time)));
            let rate = rounded(regrowth.rate_per_day);
            write!(out, r#","since_clean_up":{{"from":{since},"per_day":{rate},"full_at":{full_at}}}"#)?;
        }
        out.put(b"}");
    }
    write!(out, r#","total":{{{}}},"rows":["#, json_numbers(&trend.total))?;
    for (at, row) in trend.rows.iter().chain(&trend.other).enumerate() {
        out.put(if at == 0 { b"\n{\"path\":" } else { b",\n{\"path\":" });
        push_json_string(out.buffer(), &row.path);
        write!(out, ",{}}}", json_numbers(row))?;
    }
    writeln!(out, "\n]}}")
}

fn json_numbers(row: &Row) -> String {
    let (change, rate, values) = (row.change(), rounded(row.rate_per_day), joined(row.values()));
    format!(r#""change":{change},"per_day":{rate},"values":[{values}]"#)
}

fn json_time(time: Option<i64>) -> String {
    time.map_or("null".into(), |time| format!("\"{}\"", format_iso(time)))
}

/// To three decimals. Adding 0 turns -0 into 0.
fn rounded(number: f64) -> f64 {
    (number * 1000.0).round() / 1000.0 + 0.0
}

fn joined(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(",")
}
