//! What has changed since an earlier scan. A job that has run away is the first thing to stop.

use super::{Group, Item, Section, amount_in_words, position};
use crate::dirs::Column;
use crate::quota::Standing;
use crate::quota::growth::{Gain, Growth};
use crate::text::calendar::Date;
use crate::text::escape::printable;

/// A change of less than one part in this many of the limit is not worth a list.
const LEAST_PARTS: u128 = 100;

/// It is about the fuller of space and files. `since` is the time of the earlier scan.
pub fn section(standing: &Standing, since: Option<i64>) -> Option<Section> {
    let growth = standing.growth.as_ref()?;
    let &(column, allowance) = position::fullest_first(&standing.quota).first()?;
    let least = (allowance.load()?.1 / LEAST_PARTS).max(1);
    let show = |amount: i128| amount_in_words(column, amount.unsigned_abs());
    let is_notable = |amount: i128| amount.unsigned_abs() >= least;
    let since = since.map_or("the earlier scan".into(), |time| Date::of(time).to_string());
    let (gain, is_space) = (Gain::of(column), column != Column::Files);
    let (added, recalled, migrated) = (growth.amount(gain), growth.tape.recalled_kb, growth.tape.migrated_kb);

    let mut changes = Vec::new();
    changes.extend(
        (is_space && is_notable(recalled)).then(|| format!("{} came back from tape", show(recalled))),
    );
    changes.extend((is_space && is_notable(migrated)).then(|| format!("{} went to tape", show(migrated))));
    let way = if growth.moved_kb > 0 { "here from elsewhere" } else { "elsewhere" };
    let moved = || format!("{} probably moved {way}", show(growth.moved_kb));
    changes.extend((is_space && is_notable(growth.moved_kb)).then(moved));
    let otherwise = if changes.is_empty() { "" } else { "apart from that " };
    changes.push(match added {
        1.. => format!("{otherwise}your data has grown by {}", show(added)),
        0 => format!("{otherwise}your data has not grown"),
        _ => format!("{otherwise}your data has shrunk by {}", show(added)),
    });

    let mut lists = Vec::new();
    lists.extend((added > 0 && is_notable(added)).then_some((
        gain,
        "New data: it grew most here. If you did not expect that, look for a job that is still writing.",
    )));
    lists.extend((is_space && is_notable(recalled)).then_some((
        Gain::Recalled,
        "Back from tape: when you are done with it, have it migrated again. That frees the disk and loses nothing.",
    )));
    lists.sort_by_key(|list| -growth.amount(list.0));
    let groups = lists
        .into_iter()
        .map(|(gain, text)| Group { explanation: text.into(), items: items(growth, gain, column) });
    Some(Section {
        opening: format!("Since {since}, {}.", changes.join(", and ")),
        groups: groups.filter(|group| !group.items.is_empty()).collect(),
        closing: Vec::new(),
    })
}

fn items(growth: &Growth, gain: Gain, column: Column) -> Vec<Item> {
    let places = &growth.places[gain as usize];
    let items = places.iter().map(|(amount, path)| {
        let holds_other =
            path.ends_with(b"/") && places.iter().any(|(_, other)| other != path && other.starts_with(path));
        Item {
            amount: format!("+{}", amount_in_words(column, amount.0.unsigned_abs())),
            path: printable(path),
            remarks: Vec::from_iter(holds_other.then(|| "besides what is listed inside it".into())),
        }
    });
    items.collect()
}
