//! A pass for a tool that keeps the text as it is. It runs in one thread, since the tool needs every line in order.

use std::ffi::OsString;

use super::Pass;
use crate::cli::Result;
use crate::dirs::{SumsLine, format};
use crate::io::{Input, Lines};
use crate::pack::container::SEAL;
use crate::scan::Reading;
use crate::text::Line;

type Keeper<'k> = &'k mut dyn FnMut(Line, Reading) -> Result<bool>;

impl Pass<'_, '_> {
    pub fn run_verbatim(mut self, files: Vec<OsString>, keep: Keeper) -> Result<()> {
        let mut input = Input::open(files, self.report)?.checking(&SEAL);
        while input.next_file()? {
            while let Some(mut lines) = input.next_lines()? {
                self.show_lines(&mut lines, keep)?;
            }
            self.check_blocks();
        }
        self.end_scan()
    }

    fn show_lines(&mut self, lines: &mut Lines, keep: Keeper) -> Result<()> {
        while !lines.are_done() {
            if let Some((fields, length)) = format::parse_plain_line(lines.ahead()) {
                let entry = SumsLine { sums: fields.sums, path: &fields.path, tags: fields.tags };
                let line = lines.next_ending_at(length);
                if !keep(line, Reading::Unchecked(entry))? {
                    self.check_and_show(line, keep)?;
                }
            } else if let Some(line) = lines.next() {
                self.check_and_show(line, keep)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn check_and_show(&mut self, line: Line, keep: Keeper) -> Result<()> {
        self.take_line(line)?;
        let reading = match self.store.lines(b"").iter().next() {
            None => Reading::NoSums,
            Some(entry) if line.terminated && self.bare_name.is_none() => Reading::Sums(entry),
            Some(_) => Reading::DoubtfulSums,
        };
        keep(line, reading)?;
        self.store.clear();
        Ok(())
    }
}
