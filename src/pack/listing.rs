//! A listing: the parts of one large directory's subtree, or of one group of its children, in order.

use std::rc::Rc;

use bstr::ByteSlice;

use super::summaries::ByView;
use crate::dirs::last_use::LastUse;
use crate::text::calendar::Month;
use crate::text::varint;
use crate::visit::digest::Digest;
use crate::visit::steps::{Steps, push_sums, take_sums};

/// Lines of sums that follow each other in the text.
pub struct Part {
    pub kind: PartKind,
    /// The child that the first line is in, with its slash. It is empty for the directory's own lines.
    pub name: Box<[u8]>,
    pub lines: u64,
    /// The block of text that has the lines, or else the block of the index that lists their parts.
    pub block: u64,
    /// How many lines come before these in their block of text.
    pub skip: u64,
    /// For each [view](super::summaries::View), the block with a summary that has at least its tags.
    pub summaries: ByView<Option<u64>>,
    pub digest: Rc<Digest>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PartKind {
    /// Lines of the directory itself.
    Own,
    /// The subtrees of some small children.
    Run,
    /// Some parts that are no lines of the directory itself. Groups keep the listing of a wide directory short.
    Group,
    /// The subtree of a large child.
    Subtree,
}

const KINDS: [PartKind; 4] = [PartKind::Own, PartKind::Run, PartKind::Group, PartKind::Subtree];

impl PartKind {
    pub fn is_text(self) -> bool {
        matches!(self, PartKind::Own | PartKind::Run)
    }
}

pub fn push_bytes(block: &mut Vec<u8>, bytes: &[u8]) {
    varint::push(block, bytes.len() as u64);
    block.extend_from_slice(bytes);
}

pub fn take_bytes<'b>(block: &mut &'b [u8]) -> Option<&'b [u8]> {
    let length: usize = varint::take(block)?.try_into().ok()?;
    block.split_off(..length)
}

impl Part {
    /// `listing` is the number of the block. Those of the summaries count back from it.
    fn push_to(&self, block: &mut Vec<u8>, listing: u64) {
        let Part { kind, lines, skip, digest, .. } = self;
        let last_use = match digest.last_use {
            LastUse::NoFiles => 0,
            LastUse::Unknown => 1,
            LastUse::In(month) => month.0 as u64 + 2,
        };
        let flags = *kind as u64 | u64::from(digest.is_guarded) << 2 | u64::from(digest.names_files) << 3;
        let numbers = [flags, *lines, self.block, *skip, digest.directories, last_use];
        let summaries = self.summaries.map(|summary| summary.map_or(0, |summary| listing - summary));
        numbers.into_iter().chain(summaries).for_each(|number| varint::push(block, number));
        for sums in [digest.total, digest.largest_subtree, digest.largest_own, digest.largest_file] {
            push_sums(block, &sums);
        }
        push_bytes(block, &self.name);
        push_bytes(block, digest.steps.as_ref().map_or(&[], |steps| &steps.0));
    }

    fn take(block: &mut &[u8], listing: u64) -> Option<Part> {
        let mut numbers = [0; 10];
        for number in &mut numbers {
            *number = varint::take(block)?;
        }
        let [flags, lines, its_block, skip, directories, last_use, summaries @ ..] = numbers;
        let last_use = match last_use {
            0 => LastUse::NoFiles,
            1 => LastUse::Unknown,
            month => LastUse::In(Month((month - 2).try_into().ok()?)),
        };
        let [total, largest_subtree, largest_own, largest_file] = [(); 4].map(|()| take_sums(block));
        let (kind, name, steps) = (KINDS[flags as usize & 3], take_bytes(block)?, take_bytes(block)?);
        let digest = Digest {
            total: total?,
            directories,
            largest_subtree: largest_subtree?,
            largest_own: largest_own?,
            largest_file: largest_file?,
            last_use,
            is_guarded: flags & 4 != 0,
            names_files: flags & 8 != 0,
            steps: (!steps.is_empty()).then(|| Steps(steps.into())),
        };
        let is_frame = name.find_byte(b'/').is_some_and(|slash| slash + 1 == name.len());
        // A listing is written after those beneath it, so no walk can go round in a circle.
        let is_valid = lines > 0
            && skip <= u32::MAX.into()
            && (kind.is_text() || its_block < listing)
            && (kind == PartKind::Own || is_frame);
        let summaries = summaries.map(|back| listing.checked_sub(back).filter(|_| back > 0));
        is_valid.then(|| Part {
            kind,
            name: name.into(),
            lines,
            block: its_block,
            skip,
            summaries,
            digest: digest.into(),
        })
    }
}

/// The content of the block with this number.
pub fn encode<'p>(parts: impl IntoIterator<Item = &'p Part>, number: u64) -> Vec<u8> {
    let mut block = Vec::new();
    parts.into_iter().for_each(|part| part.push_to(&mut block, number));
    block
}

/// Reads the listing in block `number`, whose parts must have `lines` in all. It gives `None` if it is damaged.
pub fn decode(mut block: &[u8], number: u64, lines: u64) -> Option<Vec<Part>> {
    let mut parts = Vec::new();
    while !block.is_empty() && parts.len() < MOST_PARTS {
        parts.push(Part::take(&mut block, number)?);
    }
    (parts.iter().try_fold(0u64, |sum, part| sum.checked_add(part.lines)) == Some(lines)).then_some(parts)
}

/// Only a directory's own lines can make a listing long. The limit keeps a damaged one from taking gigabytes.
pub const MOST_PARTS: usize = 1 << 20;
