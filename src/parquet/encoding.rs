//! Parquet's encodings of the values in a page. A decoder takes any bytes, and gives `None` if they are damaged.
//!
//! Every value becomes a *cell* of 64 bits: a number, or the [`span`] of a text among the page's bytes.

use std::ops::Range;

use parquet::basic::Encoding;

use crate::text::varint;

/// The cell of a missing value. As a span it is empty.
pub const NULL: i64 = i64::MIN;
/// No page may grow past this when it is unpacked, so that a damaged length cannot take all memory.
pub const LARGEST_PAGE: usize = 256 << 20;
const BLOCK: usize = 128;
const MINIBLOCK: usize = 32;

#[inline]
fn span(start: usize, end: usize) -> i64 {
    (start << 32 | end) as i64
}

#[inline]
pub fn range_of(span: i64) -> Range<usize> {
    (span >> 32) as u32 as usize..span as u32 as usize
}

/// Appends `count` cells for the values that `page` has from `start` on. `width` is the bytes of a number, or `None`
/// for texts. Texts that the page does not hold whole are appended to it.
pub fn decode(
    encoding: Encoding,
    width: Option<usize>,
    page: &mut Vec<u8>,
    start: usize,
    count: usize,
    cells: &mut Vec<i64>,
) -> Option<()> {
    let (mut rest, end) = (page.get(start..)?, page.len());
    match (encoding, width) {
        (Encoding::PLAIN, Some(4)) => {
            cells.extend(rest.as_chunks().0.get(..count)?.iter().map(|&it| i64::from(i32::from_le_bytes(it))))
        }
        (Encoding::PLAIN, Some(_)) => {
            cells.extend(rest.as_chunks().0.get(..count)?.iter().map(|&it| i64::from_le_bytes(it)))
        }
        (Encoding::PLAIN, None) => {
            for _ in 0..count {
                let length = take_length(&mut rest)?;
                cells.push(span(end - rest.len(), end - rest.len() + length));
                rest = rest.get(length..)?;
            }
        }
        (Encoding::BYTE_STREAM_SPLIT, Some(width)) => {
            let streams = rest.get(..count * width)?;
            let number = |at| {
                (0..width).fold(0, |all, byte| all | i64::from(streams[byte * count + at]) << (8 * byte))
            };
            cells.extend((0..count).map(number));
        }
        (Encoding::DELTA_BINARY_PACKED, Some(_)) => take_deltas(&mut rest, count, cells)?,
        (Encoding::DELTA_LENGTH_BYTE_ARRAY, None) => take_texts(rest, end, count, cells)?,
        (Encoding::DELTA_BYTE_ARRAY, None) => {
            let (mut shared_lengths, mut before) = (Vec::new(), 0..0);
            take_deltas(&mut rest, count, &mut shared_lengths)?;
            take_texts(rest, end, count, cells)?;
            for (cell, shared) in cells.iter_mut().zip(shared_lengths) {
                let (start, shared) = (page.len(), shared as u32 as usize);
                (shared <= before.len() && start < LARGEST_PAGE).then_some(())?;
                page.extend_from_within(before.start..before.start + shared);
                page.extend_from_within(range_of(*cell));
                (*cell, before) = (span(start, page.len()), start..page.len());
            }
        }
        _ => return None,
    }
    Some(())
}

/// Takes a length of four bytes.
pub fn take_length(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.split_off(..4)?.first_chunk()?) as usize)
}

pub fn push_plain_text(out: &mut Vec<u8>, text: &[u8]) {
    out.extend((text.len() as u32).to_le_bytes());
    out.extend_from_slice(text);
}

/// Reads the lengths of texts, and then the texts, which are the last of a page of `page_length` bytes.
fn take_texts(mut rest: &[u8], page_length: usize, count: usize, cells: &mut Vec<i64>) -> Option<()> {
    take_deltas(&mut rest, count, cells)?;
    let mut end = page_length - rest.len();
    for cell in cells {
        let start = end;
        end += *cell as u32 as usize;
        *cell = span(start, end);
    }
    (end <= page_length).then_some(())
}

/// Appends `count` numbers of `width` bits each. The first has the lowest bits of `bytes`.
#[inline(always)]
fn unpack(bytes: &[u8], width: usize, count: usize, cells: &mut Vec<i64>) -> Option<()> {
    (width <= 64 && count * width <= bytes.len() * 8).then_some(())?;
    let mask = ((1u128 << width) - 1) as i64;
    cells.extend((0..count).map(|at| {
        let (rest, shift) = (&bytes[at * width / 8..], at * width % 8);
        mask & match rest.first_chunk() {
            Some(&word) if width + shift <= 64 => i64::from_le_bytes(word) >> shift,
            _ => (rest.iter().take(9).rfold(0, |all, &byte| all << 8 | u128::from(byte)) >> shift) as i64,
        }
    }));
    Some(())
}

/// Appends `count` numbers of the hybrid of runs and packed bits, in which dictionary indexes and levels are kept.
/// Each is first given to `look_up`.
pub fn decode_runs(
    mut bytes: &[u8],
    width: usize,
    count: usize,
    cells: &mut Vec<i64>,
    look_up: impl Fn(i64) -> Option<i64>,
) -> Option<()> {
    (width <= 32).then_some(())?;
    while cells.len() < count {
        let (header, start) = (u32::try_from(varint::take(&mut bytes)?).ok()? as usize, cells.len());
        if header % 2 == 0 {
            let number =
                bytes.split_off(..width.div_ceil(8))?.iter().rfold(0, |all, &it| all << 8 | i64::from(it));
            cells.resize(count.min(start + header / 2), look_up(number)?);
        } else {
            unpack(bytes, width, (count - start).min(header / 2 * 8), cells)?;
            cells[start..].iter_mut().try_for_each(|cell| look_up(*cell).map(|found| *cell = found))?;
            bytes = bytes.get(header / 2 * width..).unwrap_or_default();
        }
    }
    Some(())
}

/// Appends one run of that hybrid. We write only runs, and leave the rest to zstd.
#[inline]
pub fn push_run(out: &mut Vec<u8>, width: usize, number: u32, count: usize) {
    varint::push(out, count as u64 * 2);
    out.extend(number.to_le_bytes().into_iter().take(width.div_ceil(8)));
}

/// Reads DELTA_BINARY_PACKED into `cells`, which must be empty.
fn take_deltas(bytes: &mut &[u8], count: usize, cells: &mut Vec<i64>) -> Option<()> {
    let mut size = || u32::try_from(varint::take(bytes)?).ok().map(|size| size as usize);
    let (block, miniblocks, stated_count) = (size()?, size()?, size()?);
    let miniblock =
        block.checked_div(miniblocks).filter(|&it| it > 0 && it % 8 == 0 && stated_count == count)?;
    let mut value = varint::take_signed(bytes)?;
    cells.extend((count > 0).then_some(value));
    while cells.len() < count {
        let (least, start) = (varint::take_signed(bytes)?, cells.len());
        for &width in bytes.split_off(..miniblocks)? {
            if cells.len() < count {
                unpack(bytes, width.into(), miniblock.min(count - cells.len()), cells)?;
                *bytes = bytes.get(miniblock / 8 * usize::from(width)..).unwrap_or_default();
            }
        }
        for cell in &mut cells[start..] {
            value = value.wrapping_add(least).wrapping_add(*cell);
            *cell = value;
        }
    }
    Some(())
}

/// Appends DELTA_BINARY_PACKED. Widths are whole bytes, since zstd finds no repeats in packed bits.
pub fn push_deltas(out: &mut Vec<u8>, numbers: &[i64]) {
    [BLOCK, BLOCK / MINIBLOCK, numbers.len()].iter().for_each(|&size| varint::push(out, size as u64));
    varint::push_signed(out, numbers.first().copied().unwrap_or_default());
    for start in (1..numbers.len()).step_by(BLOCK) {
        let pairs = numbers[start - 1..].windows(2).take(BLOCK).map(|pair| pair[1].wrapping_sub(pair[0]));
        let least = pairs.clone().min().unwrap_or_default();
        let mut deltas = [0; BLOCK];
        deltas.iter_mut().zip(pairs).for_each(|(to, delta)| *to = delta.wrapping_sub(least) as u64);
        varint::push_signed(out, least);
        let width =
            |deltas: &[u64]| 8 - deltas.iter().fold(0, |all, it| all | it).leading_zeros() as usize / 8;
        out.extend(deltas.chunks(MINIBLOCK).map(|deltas| 8 * width(deltas) as u8));
        for deltas in deltas.chunks(MINIBLOCK) {
            let surplus = 8 - width(deltas);
            for delta in deltas {
                out.extend_from_slice(&delta.to_le_bytes());
                out.truncate(out.len() - surplus);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deltas_of_any_size_and_count_come_back() {
        for (count, bits) in
            [0, 1, 2, 33, 129, 130, 700].into_iter().flat_map(|it| [0, 7, 33, 63].map(|bits| (it, bits)))
        {
            let numbers =
                Vec::from_iter((0..count).map(|at: i64| at.wrapping_mul(0x7e37_79b9_7f4a_7c15) >> bits));
            let (mut bytes, mut cells) = (Vec::new(), Vec::new());
            push_deltas(&mut bytes, &numbers);
            let rest = &mut &bytes[..];
            assert_eq!(take_deltas(rest, numbers.len(), &mut cells), Some(()));
            assert_eq!((cells, rest.len()), (numbers, 0));
        }
    }
}
