//! Tells the user where a text stopped fitting a template.

use super::{Cause, Mismatch, Template};
use crate::gpfs::field_text;
use crate::text::escape::{excerpt, quote};

/// A message shows this much of a SHOW text, which is all of any real one.
const SHOWN_CHARS: usize = 2000;

impl Template {
    /// Says how far `text` fitted, and what was wanted there.
    pub fn explain(&self, text: &[u8], Mismatch { offset, cause }: Mismatch) -> String {
        let (fitted, rest) = text.split_at(offset);
        let what = match cause {
            Cause::Prefix => format!("wanted {}", quote(&self.prefix)),
            Cause::Literal(at) => {
                format!(
                    "wanted {{{}}} and then {}",
                    self.steps[at].field.name(),
                    quote(&self.steps[at].until)
                )
            }
            Cause::Value { field, length } => {
                format!(
                    "{{{}}} is not {}, but {}",
                    field.name(),
                    field_text::wanted(field),
                    quote(&rest[..length])
                )
            }
            Cause::Surplus => "there is more text than the layout has fields for".into(),
        };
        let place =
            if fitted.is_empty() { "at its start".into() } else { format!("after {}", quote_whole(fitted)) };
        let (subject, flag) =
            if self.is_whole_line() { ("line", "--record") } else { ("SHOW text", "--show") };
        format!("the {subject} {} does not fit the layout (see {flag}): {place}, {what}", quote_whole(text))
    }
}

/// A SHOW text as a message shows it. The user needs all of it to write a template.
pub fn quote_whole(text: &[u8]) -> String {
    format!("\"{}\"", excerpt(text, SHOWN_CHARS))
}
