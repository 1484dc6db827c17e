//! The head of the index: all that a reader would have learned of the text by reading it, but its sums.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;

use bstr::ByteSlice;

use super::listing::{Fields, push_block_number};
use crate::dirs::{Census, tags};

#[derive(Default)]
pub struct Head {
    /// The blocks of text that hold the lines of sums, and nothing else. Those before and after hold the comments.
    pub blocks_of_sums: Range<u64>,
    /// The listing whose parts are the roots.
    pub listing: u64,
    pub has_negative_sums: bool,
    pub census: Census,
    /// For each tag that has few enough values, the block that lists them, one to a line.
    pub values_by_tag: BTreeMap<String, u64>,
}

impl Head {
    pub fn to_block(&self) -> Vec<u8> {
        let (mut text, census) = (Vec::new(), &self.census);
        let Range { start, end } = self.blocks_of_sums;
        let _ = writeln!(text, "lines\t{}\t{start}\t{end}\t{}", census.lines, self.listing);
        let flags = [
            ("negative", self.has_negative_sums),
            ("absolute", census.has_absolute_path),
            ("directories", census.has_directory_entries),
        ];
        for (name, _) in flags.iter().filter(|flag| flag.1) {
            let _ = writeln!(text, "{name}");
        }
        if let Some(top) = &census.top_of_files {
            text.extend([b"top\t", &top[..], b"\n"].concat());
        }
        if census.has_keys() {
            let counts = String::from_iter(census.key_counts.iter().map(|count| format!("\t{count}")));
            let _ = writeln!(text, "keys\t{}{counts}", census.lines_with_keys);
        }
        for (name, lines) in &census.lines_by_tag {
            let _ = write!(text, "tag\t{name}\t{lines}");
            push_block_number(&mut text, self.values_by_tag.get(name).copied());
            text.push(b'\n');
        }
        text
    }

    /// Gives `None` if the block is damaged.
    pub fn parse(block: &[u8]) -> Option<Head> {
        let mut head = Head::default();
        let census = &mut head.census;
        for mut fields in block.lines().map(|line| Fields::of(line, b'\t')) {
            match fields.next()? {
                b"lines" => {
                    census.lines = fields.number().filter(|&lines| lines < 1 << 50)?;
                    (head.blocks_of_sums, head.listing) =
                        (fields.number()?..fields.number()?, fields.number()?);
                }
                b"negative" => head.has_negative_sums = true,
                b"absolute" => census.has_absolute_path = true,
                b"directories" => census.has_directory_entries = true,
                b"top" => census.top_of_files = Some(fields.next()?.to_vec()),
                b"keys" => {
                    census.lines_with_keys = fields.number().filter(|&lines| lines <= census.lines)?;
                    census.key_counts.extend(std::iter::from_fn(|| fields.number::<usize>()));
                }
                b"tag" => {
                    let name = tags::valid_name(fields.next()?)?;
                    census
                        .lines_by_tag
                        .insert(name.into(), fields.number().filter(|&lines| lines <= census.lines)?);
                    head.values_by_tag.extend(fields.block_number()?.map(|block| (name.into(), block)));
                }
                _ => return None,
            }
        }
        let is_counted = |&lines: &u64| lines <= census.lines;
        (census.lines > 0 && census.lines_by_tag.values().all(is_counted)).then_some(head)
    }
}
