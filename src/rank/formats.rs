//! A ranking as a table, CSV, JSON or Prometheus text. Each shows the mark in a way that keeps it valid.

use bstr::ByteSlice;

use super::csv;
use super::places::{Place, Ranking, Totals};
use crate::dirs::Column;
use crate::filter::escape::push_json_string;
use crate::filter::units::{human_size, with_commas};
use crate::filter::{Output, Result, mark};

const BAR_WIDTH: usize = 20;

#[derive(Clone, Copy)]
pub enum Format {
    Table,
    Csv,
    Json,
    Prometheus,
}

impl Format {
    pub const CHOICES: [(&str, Format); 4] = [
        ("table", Format::Table),
        ("csv", Format::Csv),
        ("json", Format::Json),
        ("prometheus", Format::Prometheus),
    ];
}

/// `incomplete` is the mark's reason. With no rows and no mark, it writes nothing.
pub fn write(
    ranking: Ranking,
    value: Column,
    format: Format,
    incomplete: Option<&str>,
    out: &mut Output,
) -> Result<()> {
    let mut rows = ranking.places;
    if ranking.other != [0; 3] {
        rows.push(Place {
            path: b"(other)".to_vec(),
            sums: ranking.other,
            subtree_kb: Column::Kb.of(&ranking.other),
        });
    }
    match format {
        _ if rows.is_empty() && incomplete.is_none() => Ok(()),
        Format::Table => write_table(&rows, value, incomplete, out),
        Format::Csv => write_csv(&rows, incomplete, out),
        Format::Json => write_json(&rows, value, incomplete, out),
        Format::Prometheus => write_prometheus(&rows, incomplete, out),
    }
}

fn total(rows: &[Place]) -> Totals {
    std::array::from_fn(|column| rows.iter().map(|row| row.sums[column]).sum())
}

fn write_table(rows: &[Place], value: Column, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    // In a diff, the total may be 0: shares are of all the change, whatever its sign.
    let weights = || rows.iter().map(|row| value.of(&row.sums).abs() as f64);
    let (whole, largest) = (weights().sum::<f64>().max(1.0), weights().fold(1.0, f64::max));
    let is_change = rows.iter().any(|row| row.sums.iter().any(|&sum| sum < 0));
    let sign = |number: i128| if is_change && number > 0 { "+" } else { "" };
    let size = |[kb, _, bytes]: Totals| {
        let bytes = if value == Column::Bytes { bytes } else { kb * 1024 };
        format!("{}{}", sign(bytes), human_size(bytes as f64))
    };
    let count = |[_, files, _]: Totals| format!("{}{}", sign(files), with_commas(files));
    let files_width = rows.iter().map(|row| count(row.sums).len()).fold("FILES".len(), usize::max);
    let mut write_row = |size: &str, share: &str, bar: &str, files: &str, mean: &str, path: &str| {
        writeln!(out, "{size:>11} {share:>6}  {bar:<BAR_WIDTH$} {files:>files_width$} {mean:>10}  {path}")
    };
    let heading = if value == Column::Bytes { "APPARENT" } else { "SIZE" };
    let (total_size, total_files) = (size(total(rows)), count(total(rows)));
    write_row(
        heading,
        "SHARE",
        "",
        "FILES",
        "MEAN",
        &format!("PATH (in all: {total_size}, {total_files} files)"),
    )?;
    let mut sorted_paths: Vec<&[u8]> = rows.iter().map(|row| &row.path[..]).collect();
    sorted_paths.sort_unstable();
    let has_rows_beneath = |path: &[u8]| {
        let next = sorted_paths.get(sorted_paths.partition_point(|other| *other <= path));
        path.ends_with(b"/") && next.is_some_and(|next| next.starts_with(path))
    };
    for (row, weight) in rows.iter().zip(weights()) {
        let stroke = if value.of(&row.sums) < 0 { "-" } else { "#" };
        let bar = stroke.repeat((weight / largest * BAR_WIDTH as f64).round() as usize);
        let [_, files, bytes] = row.sums;
        let has_mean = files != 0 && (bytes == 0 || (files < 0) == (bytes < 0));
        let mean = if has_mean { human_size((bytes as f64 / files as f64).abs()) } else { "-".into() };
        let share = format!("{:.1}%", 100.0 * weight / whole);
        let place =
            format!("{}{}", if has_rows_beneath(&row.path) { "rest of " } else { "" }, row.path.as_bstr());
        write_row(&size(row.sums), &share, &bar, &count(row.sums), &mean, &place)?;
    }
    incomplete.map_or(Ok(()), |reason| mark::write(out, reason))
}

fn write_csv(rows: &[Place], incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let mark = incomplete.map(|reason| Place {
        path: format!("{}: {reason}", mark::PREFIX).into(),
        sums: [0; 3],
        subtree_kb: 0,
    });
    writeln!(out, "path,kb,files,bytes,subtree_kb")?;
    for Place { path, sums: [kb, files, bytes], subtree_kb } in rows.iter().chain(&mark) {
        csv::push_cell(out.buffer(), path);
        writeln!(out, ",{kb},{files},{bytes},{subtree_kb}")?;
    }
    Ok(())
}

fn write_json(rows: &[Place], value: Column, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let members = |[kb, files, bytes]: Totals| format!(r#""kb":{kb},"files":{files},"bytes":{bytes}"#);
    write!(out, r#"{{"value":"{}","complete":{},"#, value.name(), incomplete.is_none())?;
    if let Some(reason) = incomplete {
        out.put(br#""incomplete":"#);
        push_json_string(out.buffer(), reason.as_bytes());
        out.put(b",");
    }
    write!(out, r#""total":{{{}}},"rows":["#, members(total(rows)))?;
    for (at, row) in rows.iter().enumerate() {
        out.put(if at == 0 { b"\n{\"path\":" } else { b",\n{\"path\":" });
        push_json_string(out.buffer(), &row.path);
        write!(out, r#",{},"subtree_kb":{}}}"#, members(row.sums), row.subtree_kb)?;
    }
    writeln!(out, "\n]}}")
}

fn write_prometheus(rows: &[Place], incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    type Gauge = (&'static str, &'static str, fn(&Place) -> i128);
    const GAUGES: [Gauge; 4] = [
        ("allocated_bytes", "Space allocated under the path, less the paths listed beneath it.", |row| {
            Column::Kb.of(&row.sums) * 1024
        }),
        ("files", "Entries under the path, less the paths listed beneath it.", |row| {
            Column::Files.of(&row.sums)
        }),
        ("apparent_bytes", "Apparent size under the path, less the paths listed beneath it.", |row| {
            Column::Bytes.of(&row.sums)
        }),
        ("subtree_allocated_bytes", "Space allocated in the whole subtree.", |row| row.subtree_kb * 1024),
    ];
    let introduce = |out: &mut Output, name, help| {
        writeln!(out, "# HELP dirflame_{name} {help}\n# TYPE dirflame_{name} gauge")
    };
    for (name, help, measure) in GAUGES {
        introduce(out, name, help)?;
        for row in rows {
            write!(out, "dirflame_{name}{{path=")?;
            // A path has no control bytes, and without them a label is quoted as JSON is.
            push_json_string(out.buffer(), &row.path);
            writeln!(out, "}} {}", measure(row))?;
        }
    }
    introduce(out, "scan_complete", "1 if the scan is whole, 0 if data is missing from it.")?;
    writeln!(out, "dirflame_scan_complete {}", u8::from(incomplete.is_none()))?;
    incomplete.map_or(Ok(()), |reason| mark::write(out, reason))
}
