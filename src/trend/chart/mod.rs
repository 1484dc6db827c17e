//! A trend as an SVG chart. It has no script, so that it can go into a report as it is.
//!
//! The total, the rows that gained most and the largest rows have a panel each, because on one axis the
//! larger would flatten the smaller. The file holds the chart twice, laid out for a page and for a phone.

mod axes;
mod plot;
mod sheet;
mod subtrees;
mod total;

use super::rows::Trend;
use crate::cli::{Output, Result};
use crate::dirs::Column;
use sheet::{ChartSheet, ChartStyle};

/// How many rows a panel has unless the user says: one for each colour.
pub const DEFAULT_ROWS: usize = subtrees::COLOURS.len();

const STYLE: &str = include_str!("chart.css");

/// `incomplete` is the text of the mark, if the result has one. It is shown under the title.
pub fn write(trend: &Trend, incomplete: Option<&str>, out: &mut Output) -> Result<()> {
    let title = match trend.column {
        Column::Kb => "Disk usage over time",
        Column::Files => "Number of files over time",
        Column::Bytes => "Apparent size over time",
    };
    let [wide, narrow] =
        [ChartSheet::wide(), ChartSheet::narrow()].map(|sheet| draw(trend, title, incomplete, sheet));
    let (width, height) = (wide.width, wide.bottom);
    // A style sheet cannot change the viewBox, so the narrow chart is enlarged to its width, and runs on below it.
    let (scale, narrow_shape) = (width / narrow.width, narrow.bottom / narrow.width);
    writeln!(
        out,
        r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" preserveAspectRatio="xMinYMin" role="img" style="--narrow-height-per-width: {narrow_shape:.4}">
<title>{title}</title>
<metadata><meta xmlns="http://www.w3.org/1999/xhtml" name="viewport" content="width=device-width, initial-scale=1"/></metadata>
<style>
{STYLE}</style>"#
    )?;
    write_sheet(&wide, r#"id="wide""#, out)?;
    write_sheet(&narrow, &format!(r#"id="narrow" display="none" transform="scale({scale:.4})""#), out)?;
    writeln!(out, "</svg>")
}

fn write_sheet(sheet: &ChartSheet, attributes: &str, out: &mut Output) -> Result<()> {
    let ChartSheet { width, bottom, elements, .. } = sheet;
    writeln!(
        out,
        "<g {attributes}><rect width=\"{width}\" height=\"{bottom}\" fill=\"#fff\"/>\n{elements}</g>"
    )
}

fn draw(trend: &Trend, title: &str, incomplete: Option<&str>, mut sheet: ChartSheet) -> ChartSheet {
    sheet.add_paragraph(ChartStyle::TITLE, title);
    sheet.add_paragraph(ChartStyle::MUTED_LEAD, &trend.describe_period());
    trend.describe_scope().iter().for_each(|words| sheet.add_paragraph(ChartStyle::MUTED_LEAD, words));
    trend.describe_forecast().iter().for_each(|sentence| sheet.add_paragraph(ChartStyle::LEAD, sentence));
    if let Some(reason) = incomplete {
        sheet.add_paragraph(ChartStyle::ALARM, &format!("Incomplete: {reason}"));
    }
    total::draw(trend, &mut sheet);
    subtrees::draw(trend, &mut sheet);
    sheet.bottom += 16.0;
    sheet.add_paragraph(ChartStyle::FOOTNOTE, &format!("A rate per day is {}.", trend.describe_method()));
    trend
        .describe_non_growth()
        .iter()
        .for_each(|sentence| sheet.add_paragraph(ChartStyle::FOOTNOTE, sentence));
    sheet.bottom = (sheet.bottom + sheet.margin).ceil();
    sheet
}
