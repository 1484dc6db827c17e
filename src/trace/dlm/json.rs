//! Names as JSON, for use in format strings.

use crate::filter::escape::push_json_string;

pub fn string(name: &str) -> String {
    let mut json = Vec::new();
    push_json_string(&mut json, name.as_bytes());
    String::from_utf8(json).expect("escaping keeps UTF-8 valid")
}

pub fn strings<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", Vec::from_iter(names.into_iter().map(string)).join(","))
}
