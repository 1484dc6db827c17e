//! What a row's own numbers do not show, and someone who acts on the row must know.

use super::{Query, Row, Rows};
use crate::dirs::Column;
use crate::render::rows::Cell;
use crate::scan::Summary;
use crate::select::ReadOptions;
use crate::text::units::human_size;

/// The size from which a scan that does not say has most likely named its files.
const USUAL_NAMING_SIZE: u64 = 1 << 30;

/// Finds the caveats of the rows of one report.
pub struct Caveats {
    /// Whether the rows are offered to be archived or deleted whole.
    lists_cold: bool,
    /// What a row also holds, if some of its files are left out.
    left_out: &'static str,
    /// If the rows are the named files of a diff, the largest size from which its scans name files.
    naming_size: Option<u64>,
}

/// A clause about one row.
pub struct Caveat {
    /// The name of the caveat's member in JSON.
    pub name: &'static str,
    pub value: Cell<'static>,
    pub text: String,
    /// Whether acting on the row without knowing this is likely to do harm.
    pub is_grave: bool,
}

impl Caveats {
    pub fn of(query: &Query, summary: &Summary, options: &ReadOptions) -> Caveats {
        let (criteria, lines) = (&options.criteria, &summary.input_scan_lines);
        let is_owner = |name: &str| ["user", "uid", "group", "gid"].contains(&name);
        let selects_owners = criteria.conditions.iter().all(|condition| is_owner(&condition.name));
        let lists_changed_files = matches!(query.rows, Rows::Files) && lines.is_diff();
        Caveats {
            lists_cold: options.keeps_left_out_lines,
            left_out: if selects_owners && !criteria.has_age_bound() && options.exclusions.is_empty() {
                "others' data"
            } else {
                "data that is not selected"
            },
            naming_size: lists_changed_files
                .then(|| lines.naming_sizes().pop_last().unwrap_or(USUAL_NAMING_SIZE)),
        }
    }

    pub fn about(&self, row: &Row) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        let mut add =
            |name, value: Cell<'static>, text, is_grave| caveats.push(Caveat { name, value, text, is_grave });
        if self.lists_cold && row.has_left_out_data {
            add("holds_unselected", true.into(), format!("also holds {}", self.left_out), true);
        }
        if self.lists_cold && row.bytes_on_tape > 0 {
            add(
                "tape_bytes",
                row.bytes_on_tape.into(),
                format!("has {} on tape", human_size(row.bytes_on_tape as f64)),
                false,
            );
        }
        let [kb, files, bytes] =
            [Column::Kb, Column::Files, Column::Bytes].map(|column| column.of(&row.sums));
        if let Some(size) = self.naming_size.filter(|_| files != 0) {
            let shown = human_size(size as f64);
            let text = format!("is named in only one scan, and may be a file of up to {shown} in the other");
            // A file near the size from which files are named may only have crossed it, and changed by little.
            let is_near = (kb * 1024).abs().max(bytes.abs()) < 2 * i128::from(size);
            add("may_have_crossed_bytes", size.into(), text, is_near);
        }
        caveats
    }
}
