//! What the first lines of a scan tell.

use std::path::Path;

use crate::cli::{Error, Report};
use crate::dirs::comment::Comment;
use crate::dirs::scan_line::ScanLine;
use crate::dirs::{Column, format};
use crate::io::Input;

#[derive(Default)]
pub struct Glance {
    /// Spelled as in dirs. It is empty if the scan does not say.
    pub top: Vec<u8>,
    /// The counting stops once this is 2 or more.
    pub entries: i128,
}

impl Glance {
    /// Entries in the directory `ignored` do not count. A file that cannot be read tells nothing.
    pub fn at(scan: &Path, ignored: Option<&[u8]>, report: &Report) -> Glance {
        let (mut glance, unheard) =
            (Glance::default(), Report::in_background(report.tool(), Default::default()));
        let _ = Input::open(vec![scan.into()], &unheard).and_then(|input| {
            input.for_each_line(|line| {
                if let Some(Comment::Scan(words)) = Comment::parse(line.text()) {
                    ScanLine::parse(words)
                        .ok()
                        .and_then(|line| line.top)
                        .into_iter()
                        .for_each(|top| glance.top = top);
                } else if let Ok(fields) = format::parse_line(line.text(), line.terminated)
                    && ignored.is_none_or(|ignored| !fields.path.starts_with(ignored))
                {
                    glance.entries += Column::Files.of(&crate::dirs::widened(&fields.sums));
                }
                if glance.entries < 2 { Ok(()) } else { Err(Error::Done) }
            })
        });
        glance
    }
}
