//! The head of the index: all that a reader would have learned of the text by reading it, but its sums.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;

use bstr::ByteSlice;

use crate::dirs::{Census, tags};
use crate::text::digits;

#[derive(Default)]
pub struct Head {
    /// The blocks of text that hold the lines of sums, and nothing else. Those before and after hold the comments.
    pub blocks_of_sums: Range<u64>,
    /// The listing whose parts are the roots.
    pub listing: u64,
    /// Where the dictionaries of the coarse sets of tags and of the fine ones start.
    pub first_blocks_of_sets: [u64; 2],
    /// The block with the [`outline`](super::outline), if there is one.
    pub outline: Option<u64>,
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
        let _ = writeln!(text, "sets\t{}\t{}", self.first_blocks_of_sets[0], self.first_blocks_of_sets[1]);
        if let Some(block) = self.outline {
            let _ = writeln!(text, "outline\t{block}");
        }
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
            let block = self.values_by_tag.get(name).map_or("-".into(), u64::to_string);
            let _ = writeln!(text, "tag\t{name}\t{lines}\t{block}");
        }
        text
    }

    /// Gives `None` if the block is damaged.
    pub fn parse(block: &[u8]) -> Option<Head> {
        let mut head = Head::default();
        let census = &mut head.census;
        for line in block.lines() {
            let fields = Vec::from_iter(line.split_str("\t"));
            let number = |at: usize| digits::parse(fields.get(at)?);
            match fields[0] {
                b"lines" => {
                    census.lines = number(1).filter(|&lines| lines < 1 << 49)?;
                    (head.blocks_of_sums, head.listing) = (number(2)?..number(3)?, number(4)?);
                }
                b"sets" => head.first_blocks_of_sets = [number(1)?, number(2)?],
                b"outline" => head.outline = Some(number(1)?),
                b"negative" => head.has_negative_sums = true,
                b"absolute" => census.has_absolute_path = true,
                b"directories" => census.has_directory_entries = true,
                b"top" => census.top_of_files = Some(fields.get(1)?.to_vec()),
                b"keys" => {
                    census.lines_with_keys = number(1)?;
                    census.key_counts.extend((2..).map_while(number).map(|count| count as usize));
                }
                b"tag" => {
                    let name = tags::valid_name(fields.get(1)?)?;
                    census.lines_by_tag.insert(name.into(), number(2)?);
                    head.values_by_tag.extend(number(3).map(|block| (name.into(), block)));
                }
                _ => return None,
            }
        }
        let is_counted = |&lines: &u64| lines <= census.lines;
        (census.lines > 0 && census.lines_by_tag.values().chain([&census.lines_with_keys]).all(is_counted))
            .then_some(head)
    }
}
