//! What the tests of dir2html share: made-up scans, and a reader who opens their pages in Chromium.

use std::collections::BTreeMap;

use crate::browser::Browser;
use crate::common::{Ran, Rng, sh_with};

/// Tags the sample list. The date is fixed, so that the ages are.
pub const SAMPLE: &str = "gpfs-list2dir -q --tag all --now 2026-12-25 $ROOT/tests/data/sample.list | dirsum";

/// Names as dirs spell them. Each could be taken for markup, a formula, a number or a part of a URL.
pub const AWKWARD_NAMES: [&str; 14] = [
    "plain",
    "two words",
    "<img src=x onerror=alert(1)>",
    "<!--<script>",
    "=SUM(A1)",
    "a,b;\"c\"",
    "100%25&x=#+",
    "å日本語",
    "\\xff\\x0a",
    "back\\x5cslash",
    "__proto__",
    "007",
    "..",
    " lead",
];
pub const OWNERS: [&str; 6] = ["u1042", "u7", "20001", "<b>x", "=cmd", "core\\x20lab"];
const EXTENSIONS: [&str; 5] = ["nc", "fastq.gz", "", "core", "1e5"];
const MONTHS: [&str; 9] =
    ["2026-12", "2026-11", "2026-10", "2026-08", "2026-03", "2025-12", "2025-11", "2024-02", "2019-05"];

/// Wraps lines of sums as a whole scan of format 2. `→` stands for TAB.
pub fn tagged_scan(lines: &str) -> String {
    format!("# dirs 2 begin\n# scan: time=2026-12-25T02:00:00Z\n{}# dirs 2 end\n", lines.replace('→', "\t"))
}

/// The lines of a random tree under /fs/, with awkward names and every kind of tag.
pub fn random_lines(seed: u64, directories: usize) -> String {
    let rng = &mut Rng::new(seed);
    // Each directory has the newest month that it may hold, so that whole subtrees are cold.
    let mut tree = vec![("/fs/".to_owned(), 0)];
    while tree.len() < directories {
        let (parent, newest) = rng.pick(&tree).clone();
        let path = format!("{parent}{}/", rng.pick(&AWKWARD_NAMES));
        if tree.iter().all(|known| known.0 != path) {
            tree.push((path, (newest + rng.below(5)).min(MONTHS.len() - 1)));
        }
    }
    let mut lines = String::new();
    for (path, newest) in tree {
        lines +=
            &format!("0→1→4096→{path}→ext= state=resident type=d used=2026-12 user={}\n", rng.pick(&OWNERS));
        for number in 0..rng.below(5) {
            let name = rng.pick(&AWKWARD_NAMES).replace(' ', "\\x20");
            let (file, count) = if rng.below(3) == 0 {
                (format!(" file={name}{number}"), 1)
            } else {
                (String::new(), 1 + rng.below(5000))
            };
            let state = *rng.pick(&["resident", "resident", "premigrated", "migrated"]);
            let bytes = 1 + rng.below(1 << 40);
            let kb = if state == "migrated" { 0 } else { bytes.div_ceil(16384) * 16 };
            let (ext, used, user) = (rng.pick(&EXTENSIONS), rng.pick(&MONTHS[newest..]), rng.pick(&OWNERS));
            lines += &format!(
                "{kb}→{count}→{bytes}→{path}→ext={ext}{file} state={state} type=f used={used} user={user}\n"
            );
        }
    }
    lines
}

/// A line of CSV, by the names of its columns.
pub type Record = BTreeMap<String, String>;

/// The comments below a list are left out.
pub fn parse_csv(text: &str) -> Vec<Record> {
    let mut lines = text.lines().filter(|line| !line.starts_with("# ")).map(|line| {
        let (mut fields, mut is_quoted, mut last) = (vec![String::new()], false, ',');
        for character in line.chars() {
            match character {
                ',' if !is_quoted => fields.push(String::new()),
                '"' if is_quoted || last != '"' => is_quoted = !is_quoted,
                _ => {
                    is_quoted |= character == '"';
                    fields.last_mut().unwrap().push(character);
                }
            }
            last = character;
        }
        fields
    });
    let names = lines.next().unwrap_or_default();
    lines.map(|fields| names.iter().cloned().zip(fields).collect()).collect()
}

/// The named columns of each record, sorted, for comparing two lists.
pub fn columns(records: &[Record], names: &str) -> Vec<String> {
    let line = |record: &Record| Vec::from_iter(names.split(',').map(|name| &*record[name])).join(" | ");
    let mut lines = Vec::from_iter(records.iter().map(line));
    lines.sort();
    lines
}

/// `text` as one word for bash.
pub fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// A CSS selector for the first box of the graph with this name.
pub fn graph_box(name: &str) -> String {
    format!(".box[aria-label^='{name},']")
}

/// A browser, and a folder to run commands in.
pub struct Reader {
    pub browser: Browser,
    pub folder: tempfile::TempDir,
}

impl Reader {
    /// None, and the test is skipped, if there is no Chromium.
    pub fn start() -> Option<Reader> {
        Some(Reader { browser: Browser::start()?, folder: tempfile::tempdir().unwrap() })
    }

    pub fn run(&self, script: &str) -> Ran {
        sh_with(self.folder.path(), &format!("cd $TMP; {script}"), "")
    }

    pub fn save(&self, name: &str, text: &str) {
        std::fs::write(self.folder.path().join(name), text).unwrap();
    }

    /// Opens the page that a command prints.
    pub fn open(&mut self, script: &str) {
        let page = self.run(script).exits(0);
        self.browser.show_html(&page.stdout);
    }

    /// The rows of a dirtop command, without the one for the rest.
    pub fn dirtop(&self, command: &str) -> Vec<Record> {
        let mut rows = parse_csv(self.run(&format!("{command} -q -n all --format csv")).exits(0).text());
        rows.retain(|row| row["path"] != "(other)");
        rows
    }

    /// Clicks the first element that matches a CSS selector and has exactly this text.
    #[track_caller]
    pub fn click_text(&mut self, selector: &str, text: &str) {
        let (selector, text) = (serde_json::json!(selector), serde_json::json!(text));
        let element =
            format!("[...document.querySelectorAll({selector})].find((e) => e.textContent === {text})");
        self.browser.eval(&format!("{element}.scrollIntoView({{block: 'center'}})"));
        let point = self.browser.middle_of(&element);
        self.browser.click(point);
    }

    /// What a click on a button puts on the clipboard.
    pub fn copied_by(&mut self, button: &str) -> String {
        self.browser.eval(
            "window.copied = null; navigator.clipboard.writeText = async (text) => { copied = text }; 0",
        );
        self.browser.click_on(button);
        self.browser.eval("copied").as_str().expect("something was copied").into()
    }

    /// A whole list, by its Copy button. An empty list has none.
    pub fn list(&mut self, id: &str) -> Vec<Record> {
        if self.browser.texts(&format!("#{id} > .empty")).is_empty() {
            parse_csv(&self.copied_by(&format!("#{id} .copy")))
        } else {
            Vec::new()
        }
    }

    /// A side or size of the first element that matches, in pixels.
    pub fn measure(&mut self, selector: &str, property: &str) -> f64 {
        let selector = serde_json::json!(selector);
        let code = format!("document.querySelector({selector}).getBoundingClientRect().{property}");
        self.browser.eval(&code).as_f64().unwrap()
    }

    /// Asserts that the first element that matches has these words in its text.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, words: &str) {
        let text = self.browser.text(selector);
        assert!(text.contains(words), "{selector} lacks {words:?}: {text}");
    }

    pub fn path(&mut self) -> String {
        self.browser.texts("#breadcrumb button:not(.top)").concat()
    }
}
