//! The warnings about records that are counted in spite of a doubt.

use super::decoder::Doubt;
use super::options::LinkCounting;
use crate::cli::{Error, Report, Result};
use crate::text::Line;

/// Remembers which doubts the user has been told of.
#[derive(Default)]
pub struct Doubts {
    warned: Vec<Doubt>,
}

impl Doubts {
    /// Tells the user of a doubt, the first time that it arises.
    pub fn warn_of(
        &mut self,
        doubt: Doubt,
        line: Line,
        links: Option<LinkCounting>,
        report: &Report,
    ) -> Result<()> {
        const NO_INODE: &str = "the lines of -I test have no inode numbers";
        if self.warned.contains(&doubt) {
            return Ok(());
        }
        self.warned.push(doubt);
        match doubt {
            Doubt::NoInode if links == Some(LinkCounting::Once) => {
                return Err(Error::Failed(format!("--links once is impossible: {NO_INODE}; scan with -I defer")));
            }
            Doubt::NoInode => report.warn(format_args!("{NO_INODE}, so a hard-linked file counts once for each name")),
            // It is only a warning, since any user can give a directory such a name, and must not spoil the scan.
            Doubt::Joined | Doubt::EndsLikeMessage => report.warn(format_args!(
                "{}: the path looks as if it holds another record; if two lines have run together, a file is missing",
                report.place(line.number)
            )),
        }
        Ok(())
    }
}
