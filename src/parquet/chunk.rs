//! Reads one column of one row group. A page is unpacked only when one of its rows is asked for.

use std::ops::{Range, RangeInclusive};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::Page;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::properties::ReaderProperties;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::file::statistics::Statistics;
use zstd::zstd_safe::{self, DCtx};

use super::encoding::{self, LARGEST_PAGE, NULL};
use super::list::{Fault, List, Storage};
use crate::cli::describe;

/// Writers put at most about a million values in a page. A few damaged bytes could claim billions.
const MOST_VALUES: u32 = 4 << 20;
const DAMAGED: &str = "a page is damaged";

/// The values of a page or a dictionary.
#[derive(Default)]
pub struct Cells {
    pub cells: Vec<i64>,
    /// The unpacked page, in which texts lie.
    pub bytes: Vec<u8>,
}

impl Cells {
    #[inline]
    pub fn text(&self, cell: i64) -> &[u8] {
        self.bytes.get(encoding::range_of(cell)).unwrap_or_default()
    }
}

/// One thread's reader of a column. It keeps its buffers from one row group to the next.
#[derive(Default)]
pub struct Chunk {
    /// The row group that is loaded, and how it is stored.
    loaded: Option<(usize, Storage, Compression)>,
    stored: Bytes,
    /// The data pages, still packed, each with its rows.
    pages: Vec<(Range<u32>, Page)>,
    dictionary: Cells,
    /// The rows of the page that is unpacked.
    pub rows: Range<u32>,
    pub page: Cells,
    pub uses_dictionary: bool,
    levels: Vec<i64>,
}

impl Chunk {
    /// Reads and checks the chunk of a row group, unless that has been done.
    pub fn load(
        &mut self,
        list: &List,
        group: usize,
        storage: Storage,
        zstd: &mut DCtx,
    ) -> Result<(), Fault> {
        if self.loaded.is_some_and(|(loaded, ..)| loaded == group) {
            return Ok(());
        }
        (self.loaded, self.rows) = (None, 0..0);
        self.pages.clear();
        self.dictionary.cells.clear();
        let about = list.chunk(group, storage);
        let start =
            about.dictionary_page_offset().filter(|&at| at > 0).unwrap_or(about.data_page_offset()) as u64;
        let (length, codec) = (about.compressed_size() as usize, about.compression());
        if start.saturating_add(length as u64) > list.length {
            return Err("a column lies outside the file".into());
        }
        let mut buffer = std::mem::take(&mut self.stored).try_into_mut().unwrap_or_default();
        buffer.resize(buffer.len().max(length), 0);
        list.file.read_exact_at(&mut buffer[..length], start).map_err(|error| describe(&error))?;
        self.stored = buffer.freeze();
        if !list.is_intact(group, storage, &self.stored[..length]) {
            return Err("a checksum does not match".into());
        }
        // The crate is told of no compression, since it would allocate whatever size a header claims.
        let packed =
            ColumnChunkMetaData::builder(about.column_descr_ptr()).set_total_compressed_size(length as i64);
        let properties = ReaderProperties::builder().set_read_page_statistics(list.is_ours).build().into();
        let source = Arc::new(self.stored.clone());
        let pages = packed
            .build()
            .and_then(|it| SerializedPageReader::new_with_properties(source, &it, 0, None, properties));
        let mut end = 0u32;
        for page in pages.map_err(|_| DAMAGED)? {
            let page = page.ok().filter(|page| page.num_values() <= MOST_VALUES).ok_or(DAMAGED)?;
            if page.is_dictionary_page() {
                let Cells { cells, bytes } = &mut self.dictionary;
                cells.clear();
                unpack(codec, page.buffer(), bytes, zstd)?;
                encoding::decode(Encoding::PLAIN, storage.width, bytes, 0, page.num_values() as usize, cells)
                    .ok_or(DAMAGED)?;
                storage.unit.convert(cells);
            } else {
                let start = end;
                end = end.checked_add(page.num_values()).ok_or(DAMAGED)?;
                self.pages.push((start..end, page));
            }
        }
        if u64::from(end) != list.group_starts[group + 1] - list.group_starts[group] {
            return Err(DAMAGED.into());
        }
        self.loaded = Some((group, storage, codec));
        Ok(())
    }

    /// All the values that the chunk has, if its dictionary tells.
    pub fn distinct(&self) -> Option<&Cells> {
        let has_no_nulls = self.loaded.is_some_and(|(_, storage, _)| !storage.is_optional);
        (has_no_nulls && self.pages.iter().all(|(_, page)| is_of_indexes(page))).then_some(&self.dictionary)
    }

    fn page_of(&self, row: u32) -> &(Range<u32>, Page) {
        &self.pages[self.pages.partition_point(|(rows, _)| rows.end <= row)]
    }

    /// Where the page that has a row ends, and the bounds of its numbers if its header has them.
    pub fn peek(&self, row: u32) -> (u32, Option<RangeInclusive<i64>>) {
        let (rows, page) = self.page_of(row);
        (rows.end, self.loaded.and_then(|(_, storage, _)| storage.bounds(page.statistics()?)))
    }

    /// Unpacks the page that has a row of the loaded group, unless that has been done.
    pub fn seek(&mut self, row: u32, zstd: &mut DCtx) -> Result<(), Fault> {
        if self.rows.contains(&row) {
            return Ok(());
        }
        self.rows = 0..0;
        let (_, storage, codec) = self.loaded.expect("the chunk is loaded");
        let (rows, page) = self.page_of(row).clone();
        let (mut packed, mut codec, mut own_levels) = (&page.buffer()[..], codec, None);
        if let Page::DataPageV2 { def_levels_byte_len, is_compressed, .. } = page {
            own_levels = Some(packed.split_off(..def_levels_byte_len as usize).ok_or(DAMAGED)?);
            codec = if is_compressed && !packed.is_empty() { codec } else { Compression::UNCOMPRESSED };
        }
        unpack(codec, packed, &mut self.page.bytes, zstd)?;
        self.decode(&page, storage, own_levels).ok_or(DAMAGED)?;
        self.rows = rows;
        Ok(())
    }

    /// `own_levels` are those of a page that keeps them outside its packed bytes.
    fn decode(&mut self, page: &Page, storage: Storage, own_levels: Option<&[u8]>) -> Option<()> {
        let Chunk { page: Cells { cells, bytes }, levels, dictionary, .. } = self;
        let (count, mut rest) = (page.num_values() as usize, &bytes[..]);
        let mut present = count;
        if storage.is_optional {
            let coded = own_levels
                .or_else(|| encoding::take_length(&mut rest).and_then(|it| rest.split_off(..it)))?;
            if page.statistics().and_then(Statistics::null_count_opt) != Some(0) {
                levels.clear();
                encoding::decode_runs(coded, 1, count, levels, |level| (level <= 1).then_some(level))?;
                present = levels.iter().sum::<i64>() as usize;
            }
        }
        cells.clear();
        self.uses_dictionary = is_of_indexes(page);
        if present > 0 && self.uses_dictionary {
            let (&width, runs) = rest.split_first()?;
            encoding::decode_runs(runs, width.into(), present, cells, |at| {
                dictionary.cells.get(at as usize).copied()
            })?;
        } else if present > 0 {
            let start = bytes.len() - rest.len();
            encoding::decode(page.encoding(), storage.width, bytes, start, present, cells)?;
            storage.unit.convert(cells);
        }
        if present < count {
            cells.resize(count, NULL);
            for at in (0..count).rev() {
                present -= levels[at] as usize;
                cells[at] = if levels[at] == 1 { cells[present] } else { NULL };
            }
        }
        Some(())
    }

    /// The cell of a row of the unpacked page.
    #[inline]
    pub fn cell(&self, row: u32) -> i64 {
        self.page.cells[(row - self.rows.start) as usize]
    }

    #[inline]
    pub fn text(&self, cell: i64) -> &[u8] {
        if self.uses_dictionary { &self.dictionary } else { &self.page }.text(cell)
    }
}

fn is_of_indexes(page: &Page) -> bool {
    matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
}

fn unpack(codec: Compression, packed: &[u8], into: &mut Vec<u8>, zstd: &mut DCtx) -> Result<(), Fault> {
    into.clear();
    match codec {
        Compression::UNCOMPRESSED => into.extend_from_slice(packed),
        Compression::ZSTD(_) => {
            // A frame need not state its size. Room that is not written to costs no memory.
            let size = zstd_safe::get_frame_content_size(packed).map_err(|_| DAMAGED)?;
            into.reserve(size.map_or(LARGEST_PAGE, |size| LARGEST_PAGE.min(size as usize)));
            zstd.decompress(into, packed).map_err(|_| DAMAGED)?;
        }
        Compression::SNAPPY => {
            // Snappy packs by 22 to 1 at most.
            let most = LARGEST_PAGE.min(packed.len() * 32);
            into.resize(
                snap::raw::decompress_len(packed).ok().filter(|&size| size <= most).ok_or(DAMAGED)?,
                0,
            );
            snap::raw::Decoder::new().decompress(packed, into).map_err(|_| DAMAGED)?;
        }
        _ => return Err("a column is packed with neither zstd nor snappy".into()),
    }
    Ok(())
}
