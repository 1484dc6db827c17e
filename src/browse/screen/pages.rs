//! The help and the list of marks, which take the place of the table.

use ratatui_core::style::{Color, Stylize};
use ratatui_core::text::Line;

use super::rows::number;
use super::text::{Look, wrapped};
use crate::browse::keys::HELP;
use crate::browse::state::Browser;
use crate::dirs::Column;
use crate::rank::formats::{Meaning, counted};

fn plain(text: &str, width: usize) -> impl Iterator<Item = Line<'static>> + use<> {
    wrapped(text, width).into_iter().map(Line::from)
}

pub fn help(browser: &Browser, look: Look, width: usize) -> Vec<Line<'static>> {
    let command = browser.question().command(&browser.selection, &browser.scan_name, width);
    let mut lines = vec![Line::from("The same figures as text:").bold()];
    lines.extend(command.lines().map(|line| Line::from(line.to_owned())));
    lines.extend(HELP.map(|(keys, meaning)| Line::from(vec![format!("{keys:<17}").bold(), meaning.into()])));
    lines.push(Line::default());
    let legend = "OWNER is who has most of a row, and USED the last month in which any of its files was read or written.";
    lines.extend(plain(legend, width));
    if browser.old_scan.is_some() {
        lines
            .extend(plain("CHANGE is what the same command gives for the output of dirdiff --moves.", width));
    }
    for message in super::bottom::messages(browser) {
        lines.extend(plain(&look.safe(message), width));
    }
    lines
}

/// `is_quitting` leaves only the marks that hold more than they seemed to.
pub fn marks(browser: &Browser, is_quitting: bool, look: Look, width: usize) -> Vec<Line<'static>> {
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
        let surprise = mark.extent.as_ref().and_then(|extent| extent.surprise.as_ref());
        if is_quitting && surprise.is_none() {
            continue;
        }
        let mut size =
            mark.extent.as_ref().map_or("...".into(), |extent| number(&extent.sums, browser.size, meaning));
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
