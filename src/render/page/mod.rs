//! What the interactive pages share: the flame graph and the lock timeline (SVG), and the disk report (HTML).
//!
//! A page is one file that holds its own style, data and script. Rust passes the data as JSON with
//! [`write_data`], and the script fetches it with `readData`. The script is the shared files of this
//! folder followed by the page's own, joined at compile time by [`page_script!`](crate::page_script).
//! The joined files have one global scope, so a top-level `const` must come before the code that uses it
//! at load time. `scripts/lint-js` checks each page's files together with the shared ones.
//!
//! | file | job |
//! |---|---|
//! | `dom.js` | finding and making elements, and reading the data |
//! | `numbers.js` | sizes, counts, percentages and durations, spelled as the tools spell them |
//! | `packed.js` | reading what [`PackedNumbers`] wrote |
//! | `url_state.js` | the state of the view, kept in the URL so that links and Back work |
//! | `tooltip.js`, `tooltip.css` | the tooltip |

use serde::Serialize;

use super::json;
use crate::cli::{Output, Result};

/// The style that the shared scripts need. A page puts it before its own.
pub const STYLE: &str = include_str!("tooltip.css");

/// A page's whole script as a `&'static str`: the shared files, then the given ones in that order.
/// Paths are relative to the calling file. It does not compile if the text could end its element early.
#[macro_export]
macro_rules! page_script {
    ($($file:literal),* $(,)?) => {{
        const SCRIPT: &str = concat!(
            "\"use strict\";\n",
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/render/page/dom.js")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/render/page/numbers.js")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/render/page/packed.js")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/render/page/url_state.js")),
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/render/page/tooltip.js")),
            $(include_str!($file),)*
        );
        const _: () = assert!($crate::render::page::can_be_embedded(SCRIPT), "a script holds ]]>, </s or <!-");
        SCRIPT
    }};
}

/// Whether a script can stand unescaped both in an XML CDATA section and in an HTML `<script>` element.
pub const fn can_be_embedded(script: &str) -> bool {
    let mut rest = script.as_bytes();
    while let [_, after @ ..] = rest {
        if matches!(rest, [b']', b']', b'>', ..] | [b'<', b'/', b's' | b'S', ..] | [b'<', b'!', b'-', ..]) {
            return false;
        }
        rest = after;
    }
    true
}

/// Writes a value for the script to fetch with `readData(id)`. The element is the same in SVG and in HTML.
/// It is never executed, so a Content-Security-Policy need not allow it. It must come before the script.
/// Long lists should stay out of `json!`, whose tree takes many times the memory of their text.
pub fn write_data(out: &mut Output, id: &str, value: &(impl Serialize + ?Sized)) -> Result<()> {
    push_data(out.buffer(), id, value);
    out.end_line()
}

/// [`write_data`], for a page that is built in memory.
pub fn push_data(out: &mut Vec<u8>, id: &str, value: &(impl Serialize + ?Sized)) {
    debug_assert!(id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'));
    out.extend_from_slice(format!(r#"<script type="application/json" id="{id}">"#).as_bytes());
    json::push_for_page(out, value);
    out.extend_from_slice(b"</script>");
}

/// Many numbers as one short text, which `packed.js` reads. A number is written in base 32, lowest digit first,
/// with the letters of Base64. The upper 32 letters say that more digits follow.
#[derive(Default)]
pub struct PackedNumbers(pub String);

impl PackedNumbers {
    pub fn push(&mut self, number: impl Into<u128>) {
        const LETTERS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
        let mut rest = number.into();
        while rest >= 32 {
            self.0.push(LETTERS[32 + (rest % 32) as usize].into());
            rest /= 32;
        }
        self.0.push(LETTERS[rest as usize].into());
    }

    /// For a number that is usually close to another. The differences 0, -1, 1, -2 are written as 0, 1, 2, 3.
    pub fn push_difference(&mut self, number: i128, base: i128) {
        self.push(2 * number.abs_diff(base) - u128::from(number < base));
    }
}

#[cfg(test)]
mod tests {
    use super::can_be_embedded;

    #[test]
    fn a_script_may_not_end_its_own_element() {
        assert!(can_be_embedded("if (a[b[0]] > c && d < e) {}"));
        for script in ["a[b[0]]>c", "'</script>'", "'</SCRIPT>'", "'<!--'"] {
            assert!(!can_be_embedded(script), "{script}");
        }
    }
}
