//! Tells a file with some damaged lines from a file of another format.
//!
//! The two look the same until a valid line comes. So until then the messages about damage are held back:
//! a file of the wrong format deserves one message that names the remedy, not ten about its lines.

use super::InputFormat;

/// Past this many, damaged lines are only counted.
pub const DAMAGED_LINES_SHOWN: u64 = 10;
/// A file that starts with this many damaged lines is refused without reading on.
const LINES_TO_JUDGE_FORMAT: u64 = 10_000;

/// The damaged lines of a whole input, and the verdict on the current file.
#[derive(Default)]
pub struct DamagedLines {
    /// How many lines have been damaged, in all files.
    pub count: u64,
    pub file_has_valid_line: bool,
    pub input_has_valid_line: bool,
    /// How many damaged lines have come before the current file's first valid one.
    leading_count: u64,
    held_messages: Vec<String>,
    /// The place of the first of those lines that looks like another format, and the remedy for that.
    other_format: Option<(String, String)>,
}

impl DamagedLines {
    /// Takes a damaged line. `wanted` is the format that the tool reads. The closures give the line's place
    /// and the whole message, and are called only when those are needed.
    pub fn add(
        &mut self,
        line: &[u8],
        wanted: InputFormat,
        place: impl Fn() -> String,
        message: impl Fn() -> String,
    ) {
        self.count += 1;
        // A refusal quotes the file's first damaged line, however many the earlier files had.
        if self.count <= DAMAGED_LINES_SHOWN || (!self.file_has_valid_line && self.leading_count == 0) {
            self.held_messages.push(message());
        }
        if !self.file_has_valid_line {
            self.leading_count += 1;
            if self.other_format.is_none() {
                self.other_format = (wanted.other_format)(line, wanted.name).map(|remedy| (place(), remedy));
            }
        }
    }

    /// Whether so many damaged lines have come first that the file must be of another format.
    pub fn is_hopeless(&self) -> bool {
        self.leading_count >= LINES_TO_JUDGE_FORMAT
    }

    /// Whether a file that has ended was of another format. One that has only a few damaged lines, such as a
    /// shard that was cut short, is not, unless no other file had a valid line either.
    pub fn ends_as_wrong_format(&self, is_last_file: bool) -> bool {
        self.leading_count > 0
            && (self.other_format.is_some() || (is_last_file && !self.input_has_valid_line))
    }

    /// The message that refuses the current file.
    pub fn refusal(&self, wanted: &str) -> String {
        match &self.other_format {
            Some((place, remedy)) => format!("{place}: this is not {wanted}: it looks like {remedy}"),
            None => format!("{}; no line is valid as {wanted}", self.held_messages[0]),
        }
    }

    /// Accepts the current file's format, and gives the messages that were held back.
    pub fn release(&mut self) -> Vec<String> {
        (self.leading_count, self.other_format) = (0, None);
        std::mem::take(&mut self.held_messages)
    }
}
