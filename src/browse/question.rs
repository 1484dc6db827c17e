//! What the browser asks of a scan, and the command that asks the same.

use bstr::ByteSlice;

use super::view::View;
use crate::dirs::attribute::{Attribute, Role};
use crate::dirs::{Column, path};
use crate::text::units::format_age;

/// `--where TAG=VALUE`, as Enter on a row of a grouping adds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    pub tag: String,
    /// The raw bytes, without escapes.
    pub value: Vec<u8>,
}

/// All that decides the rows of a screen, apart from their order.
#[derive(Clone, PartialEq)]
pub struct Question {
    /// The directory that is shown. The empty path stands above the roots.
    pub directory: Vec<u8>,
    pub filters: Vec<Filter>,
    pub view: View,
    /// The key of `--by`, in the views that group by a tag.
    pub key: Option<String>,
    /// The age of `--cold` or `--reclaim`, in seconds, in a view that has one.
    pub age: Option<u64>,
    /// The column that rows are ranked by. It also decides who the main owner of a row is.
    pub value: Column,
    /// How many rows of a ranking are wanted.
    pub limit: usize,
    /// The pattern of `--iname`, in the view that has one.
    pub pattern: String,
    /// Whether the view draws on the comparison with the old scan, and that has been made.
    pub is_compared: bool,
    /// Whether the rows are ranked by their change, and not by their size.
    pub ranks_change: bool,
}

/// A flag of the command line that selects lines, and its value.
pub type SelectionFlag = (String, Vec<u8>);

/// What the command line said, to which each question adds.
#[derive(Clone, Default)]
pub struct GivenSelection {
    /// The directories of `--under`, in the spelling of dirs.
    pub under: Vec<Vec<u8>>,
    /// The other flags that select lines.
    pub flags: Vec<SelectionFlag>,
}

impl GivenSelection {
    /// What `--under` must name to give the selected part of a directory. It gives `None` if there is no such part.
    pub fn under_in(&self, directory: &[u8]) -> Option<Vec<Vec<u8>>> {
        if directory.is_empty() {
            return Some(self.under.clone());
        }
        // A directory without keys matches under any keys.
        let with_keys = |dir: &Vec<u8>| match path::split_keys(dir).0 {
            [] => [path::split_keys(directory).0, dir].concat(),
            _ => dir.clone(),
        };
        let mut under = Vec::from_iter(self.under.iter().map(with_keys));
        if under.is_empty() || under.iter().any(|dir| directory.starts_with(dir)) {
            return Some(vec![directory.into()]);
        }
        under.retain(|dir| dir.starts_with(directory));
        (!under.is_empty()).then_some(under)
    }

    /// The flags, with a `--where` for each filter. Several values for one tag would mean any of them, so a
    /// filter takes the place of those that the command line has for its tag.
    pub fn flags_with(&self, filters: &[Filter]) -> Vec<SelectionFlag> {
        let is_replaced = |(flag, value): &&SelectionFlag| {
            flag == "--where"
                && filters.iter().any(|filter| value.starts_with_str(format!("{}=", filter.tag)))
        };
        let added = filters
            .iter()
            .map(|filter| ("--where".into(), [filter.tag.as_bytes(), b"=", &filter.value].concat()));
        self.flags.iter().filter(|flag| !is_replaced(flag)).cloned().chain(added).collect()
    }
}

impl Question {
    /// The command that gives the same figures from the file `input`, as lines for bash that are at most `width` long.
    /// That for found names reads the list, and so lacks the filters that only a scan takes.
    pub fn command(&self, selection: &GivenSelection, input: &[u8], width: usize) -> String {
        let depth = path::frames(&self.directory).count().to_string();
        let (age, limit) = (self.age.map(format_age).unwrap_or_default(), self.limit.to_string());
        let rows: &[&str] = match self.view {
            View::Directories => &["-d", &depth, "-n", "all"],
            View::Owners | View::Ages | View::Kinds => {
                &["--by", self.key.as_deref().unwrap_or_default(), "-d", "0", "-n", "all"]
            }
            View::Found => &["--all", "--iname", &self.pattern],
            View::Places => &["-n", &limit],
            View::Files => &["--files", "-n", &limit],
            View::Cold => &["--cold", &age, "-n", &limit],
            View::Reclaim => &["--reclaim", &age, "-n", &limit],
        };
        let is_of_list = self.view == View::Found;
        let value =
            if self.value == Column::Kb || is_of_list { &[][..] } else { &["--value", self.value.name()] };
        let tool = if is_of_list { "gpfs-list2files" } else { "dirtop" };
        let mut words = Vec::from_iter([&[tool], rows, value].concat().into_iter().map(Vec::from));
        let under = selection.under_in(&self.directory).unwrap_or_default();
        let under = under.into_iter().map(|dir| (String::from("--under"), dir));
        let flags = selection.flags_with(&self.filters).into_iter();
        for (flag, value) in under.chain(flags.filter(|flag| !is_of_list || suits_list(flag))) {
            words.extend([flag.into(), value]);
        }
        words.push(input.into());
        shell_lines(&words, width)
    }
}

/// Whether a flag means the same to a list as to a scan.
pub fn suits_list((flag, value): &SelectionFlag) -> bool {
    let tag = value.split(|byte| b"!=".contains(byte)).next().and_then(Attribute::named);
    flag.starts_with("--exclude") || (flag == "--where" && tag.is_some_and(|it| it.has_role(Role::Condition)))
}

/// The bytes as one word of bash, all in printable ASCII, so that it can be copied from any screen.
fn shell_word(raw: &[u8]) -> String {
    if !raw.is_empty() && raw.iter().all(|byte| byte.is_ascii_alphanumeric() || b"/._-=:,+@%".contains(byte))
    {
        raw.to_str_lossy().into()
    } else if raw.iter().all(|byte| matches!(byte, b' '..=b'~') && *byte != b'\'') {
        format!("'{}'", raw.to_str_lossy())
    } else {
        format!("$'{}'", raw.escape_ascii())
    }
}

/// Each line but the last ends in a backslash. A word that is too long for a line is quoted in pieces.
fn shell_lines(words: &[Vec<u8>], width: usize) -> String {
    let (mut text, mut line_start, room) = (String::new(), 0, width.saturating_sub(2));
    for word in words {
        let (mut rest, mut gap) = (&word[..], if text.is_empty() { "" } else { " " });
        loop {
            let fits = |&length: &usize| shell_word(&rest[..length]).len() <= room;
            let length = (1..=rest.len().min(room)).rfind(fits).unwrap_or(rest.len());
            let piece = shell_word(rest.split_off(..length).unwrap_or_default());
            text += std::mem::take(&mut gap);
            if text.len() - line_start + piece.len() > room {
                text += "\\\n";
                line_start = text.len();
            }
            text += &piece;
            if rest.is_empty() {
                break;
            }
        }
    }
    text
}
