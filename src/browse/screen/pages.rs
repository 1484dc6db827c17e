//! The help and the list of marks, which take the place of the table.

use ratatui_core::style::{Color, Stylize};
use ratatui_core::text::Line;

use super::rows::number;
use super::text::{TerminalStyle, wrapped};
use crate::browse::keys::HELP;
use crate::browse::question::suits_list;
use crate::browse::state::Browser;
use crate::browse::view::View;
use crate::dirs::Column;
use crate::rank::formats::{Meaning, counted};

fn plain(text: &str, width: usize) -> impl Iterator<Item = Line<'static>> + use<> {
    wrapped(text, width).into_iter().map(Line::from)
}

pub fn help(browser: &Browser, look: TerminalStyle, width: usize) -> Vec<Line<'static>> {
    let (question, selection) = (browser.question(), &browser.selection);
    let is_exact = selection.flags_with(&question.filters).iter().all(suits_list);
    let (title, input) = match browser.list_name.as_ref().filter(|_| question.view == View::Found) {
        Some(list) if is_exact => ("The same names as text:", list),
        Some(list) => ("These names as text, without the filters that only a scan takes:", list),
        None if question.ranks_change => ("The same change as text, given --before OLD:", &browser.scan_name),
        None => ("The same figures as text:", &browser.scan_name),
    };
    let (command, mut lines) = (question.command(selection, input, width), vec![Line::from(title).bold()]);
    lines.extend(command.lines().map(|line| Line::from(line.to_owned())));
    lines.extend(HELP.map(|(keys, meaning)| Line::from(vec![format!("{keys:<17}").bold(), meaning.into()])));
    lines.push(Line::default());
    let used = match browser.scan.input_scan_lines.lacks_access_times() {
        true => "MODIFIED when any of its files was last written. This file system does not record reads",
        false => "USED when any of its files was last read or written",
    };
    lines.extend(plain(&format!("OWNER is who has most of a row, and {used}."), width));
    if browser.old_scan.is_some() {
        let legend = "CHANGE is what the same command gives for the output of dirdiff; a small file has none of \
                      its own. Cold and Reclaim leave out what is new or recalled since the old scan.";
        lines.extend(plain(legend, width));
    }
    for message in super::bottom::messages(browser) {
        lines.extend(plain(&look.safe(message), width));
    }
    lines
}

/// `is_quitting` leaves only the marks that hold more than they seemed to.
pub fn marks(browser: &Browser, is_quitting: bool, look: TerminalStyle, width: usize) -> Vec<Line<'static>> {
    let (marks, meaning) = (&browser.marks, Meaning::of(&browser.scan));
    let count = marks.outermost().count() as i128;
    let title = if is_quitting {
        let surprises = marks.surprises().count();
        format!(
            "A path stands for all that is in it. Take care with {surprises} of {}:",
            counted(count, "marked path")
        )
    } else if count == 0 {
        "Nothing is marked. Space marks a row, and q prints the marked paths.".into()
    } else {
        let [size, files] =
            [browser.size, Column::Files].map(|column| number(&marks.total(), column, meaning));
        format!("{}, with all that is inside: {size}, {files} files", counted(count, "marked path"))
    };
    let mut lines = Vec::from_iter(plain(&title, width).map(Line::bold));
    for (path, mark) in marks.outermost() {
        let surprise = mark.contents.as_ref().and_then(|contents| contents.surprise.as_ref());
        if is_quitting && surprise.is_none() {
            continue;
        }
        let mut size = mark
            .contents
            .as_ref()
            .map_or("...".into(), |contents| number(&contents.sums, browser.size, meaning));
        let room = width.saturating_sub(13);
        for part in wrapped(&look.safe(path), room) {
            lines.push(format!("{:>11}  {part}", std::mem::take(&mut size)).into());
        }
        for part in surprise.into_iter().flat_map(|clause| wrapped(&look.safe(clause), room)) {
            lines.push(Line::styled(format!("{:13}{part}", ""), look.coloured(Color::Red)));
        }
    }
    lines
}
