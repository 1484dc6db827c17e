//! Names as JSON.

/// A JSON string. Names hold no control characters, so two escapes are enough.
pub fn string(name: &str) -> String {
    format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\""))
}

pub fn strings<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", Vec::from_iter(names.into_iter().map(string)).join(","))
}
