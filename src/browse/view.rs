//! The views, and which of them a scan can give.

use crate::dirs::path;
use crate::rank::owner;
use crate::scan::Summary;

/// What the rows of a screen are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    #[default]
    Directories,
    /// The few subtrees that hold the data, at any depth. It shares the first tab with `Directories`.
    Places,
    /// The names that match a pattern, at any depth. It has the first tab too.
    Found,
    Owners,
    Ages,
    Kinds,
    Files,
    Cold,
    Reclaim,
}

impl View {
    pub const TABS: [View; 7] =
        [View::Directories, View::Owners, View::Ages, View::Kinds, View::Files, View::Cold, View::Reclaim];

    pub fn title(self) -> String {
        format!("{self:?}")
    }

    /// The tab under which the view is shown.
    pub fn tab(self) -> View {
        if matches!(self, View::Places | View::Found) { View::Directories } else { self }
    }

    /// Whether the rows are the largest of many paths at any depth. The other views have all of their rows.
    pub fn is_ranking(self) -> bool {
        matches!(self, View::Places | View::Files | View::Cold | View::Reclaim)
    }

    /// Whether the rows are paths at any depth.
    pub fn has_deep_rows(self) -> bool {
        self.is_ranking() || self == View::Found
    }

    /// Whether the rows are values of a tag.
    pub fn is_grouping(self) -> bool {
        matches!(self, View::Owners | View::Ages | View::Kinds)
    }

    pub fn has_age_limit(self) -> bool {
        matches!(self, View::Cold | View::Reclaim)
    }

    /// Whether the view's rows can be found again in an older scan.
    pub fn shows_change(self) -> bool {
        self != View::Found && !self.has_age_limit()
    }

    /// The keys of `--by` that a grouping can have in this scan, the usual one first.
    pub fn keys(self, scan: &Summary) -> Vec<String> {
        const OF_OWNERS: [&str; 5] = ["user", "uid", "group", "gid", "fileset"];
        const OF_AGES: [&str; 3] = ["age", "used", "modified"];
        const OF_KINDS: [&str; 4] = ["ext", "state", "pool", "type"];
        let is_placed = |tag: &&str| {
            [&OF_OWNERS[..], &OF_AGES, &OF_KINDS, &["file", "left_out"]].iter().any(|keys| keys.contains(tag))
        };
        let others = scan.census.lines_by_tag.keys().map(String::as_str).filter(|tag| !is_placed(tag));
        let keys = match self {
            View::Owners => OF_OWNERS.to_vec(),
            View::Ages => OF_AGES.to_vec(),
            View::Kinds => OF_KINDS.into_iter().chain(others).collect(),
            _ => Vec::new(),
        };
        let is_present = |key: &&str| scan.census.has_tag(if *key == "age" { "used" } else { key });
        keys.into_iter().filter(is_present).map(String::from).collect()
    }

    /// Whether the scan has the tags that the view needs.
    pub fn is_possible(self, scan: &Summary) -> bool {
        match self {
            View::Directories | View::Places | View::Found => true,
            View::Owners | View::Ages | View::Kinds => !self.keys(scan).is_empty(),
            View::Files => scan.census.has_tag("file") || !scan.input_scan_lines.naming_sizes().is_empty(),
            View::Cold | View::Reclaim => scan.census.has_tag("type") && scan.census.has_tag("used"),
        }
    }

    pub fn shows_owner(self, scan: &Summary) -> bool {
        !self.is_grouping() && owner::is_known(&scan.census)
    }

    pub fn shows_last_use(self, scan: &Summary) -> bool {
        !matches!(self, View::Ages | View::Kinds) && scan.census.has_tag("used")
    }
}

/// How to get the views that this scan cannot give, if there are any.
pub fn advice_on_missing(scan: &Summary) -> Option<String> {
    let missing = View::TABS.into_iter().filter(|view| !view.is_possible(scan));
    let titles = Vec::from_iter(missing.map(View::title));
    (!titles.is_empty()).then(|| format!("gpfs-list2dir --tag all adds {}", titles.join(", ")))
}

/// The value that a row of a grouping stands for, as its key spells it, and the root that it is under.
pub fn split_group(name: &[u8]) -> (&[u8], &[u8]) {
    let key = path::keys_in(path::split_keys(name).0).next().unwrap_or_default();
    (key, name.get(key.len() + 1..).unwrap_or_default())
}
