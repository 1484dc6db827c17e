//! Small scans for the tests of dirtrend.

use dirflame::text::calendar::Date;

use crate::common::sh;

/// A scan in format 2, on this day of 2026. Each line is its KB, and its path with any tags.
/// It gets a tenth as many files as KB, and a thousand times as many bytes.
pub fn block(day: u16, lines: &[(i64, impl AsRef<str>)]) -> String {
    let date = Date::of(Date { year: 2026, month: 1, day: day.into() }.midnight());
    let line =
        |(kb, path): &(i64, _)| format!("{kb}\t{}\t{}\t{}\n", kb / 10, kb * 1000, AsRef::<str>::as_ref(path));
    let lines: String = lines.iter().map(line).collect();
    format!("# dirs 2 begin\n# scan: time={date}T00:00:00Z\n{lines}# dirs 2 end\n")
}

/// Daily scans of one directory, from the first of January on.
pub fn series(sizes: impl IntoIterator<Item = i64>) -> String {
    sizes.into_iter().zip(1..).map(|(kb, day)| block(day, &[(kb, "/g/")])).collect()
}

/// The report on these scans, which must pass without a message.
pub fn json_of(options: &str, scans: &str) -> serde_json::Value {
    serde_json::from_str(sh(&format!("dirtrend --format json {options}"), scans).ok().text()).unwrap()
}
