//! Encodes sorted rows as one row group.

use std::hash::Hash;

use hashbrown::HashMap;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::data_type::ByteArray;
use parquet::errors::Result;
use parquet::file::metadata::{ColumnChunkMetaData, ColumnChunkMetaDataBuilder};
use parquet::file::statistics::{Statistics, ValueStatistics};
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::SchemaDescPtr;
use zstd::bulk::Compressor;
use zstd::zstd_safe::CParameter;

use super::encoding::{NULL, push_deltas, push_plain_text, push_run};
use super::footer;
use crate::files::row::{self, Batch, OWN_NUMBERS};
use crate::files::{Attributes, FileColumn, state};
use crate::text::escape::push_escaped;

/// A search that finds a few rows unpacks only their pages.
const PAGES_PER_GROUP: usize = 16;
/// Every reader loads all statistics, so a longer text is cut there.
const LONGEST_BOUND: usize = 200;

/// One column of a row group. The offsets in `about` count from its first byte.
pub struct EncodedChunk {
    pub bytes: Vec<u8>,
    pub checksum: u32,
    pub about: ColumnChunkMetaData,
}

/// Distinct values in the order of their coming, and the rows as runs of their numbers.
struct Dictionary<T> {
    values: Vec<T>,
    numbers: HashMap<T, u32>,
    runs: Vec<(u32, usize)>,
}

impl<T: Copy + Eq + Hash> Dictionary<T> {
    fn new() -> Self {
        Dictionary { values: Vec::new(), numbers: HashMap::new(), runs: Vec::new() }
    }

    fn number(&mut self, value: T) -> u32 {
        *self.numbers.entry(value).or_insert_with(|| {
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }

    #[inline]
    fn push_run(&mut self, number: u32, count: usize) {
        match self.runs.last_mut() {
            Some(run) if run.0 == number => run.1 += count,
            _ => self.runs.push((number, count)),
        }
    }

    /// The dictionary of what `part` makes of each value.
    fn map<'a, U: Copy + Eq + Hash>(&'a self, part: impl FnMut(&'a T) -> U) -> Dictionary<U> {
        let mut mapped = Dictionary::new();
        let numbers = Vec::from_iter(self.values.iter().map(part).map(|value| mapped.number(value)));
        self.runs.iter().for_each(|&(number, count)| mapped.push_run(numbers[number as usize], count));
        mapped
    }
}

/// One thread's encoder.
pub struct GroupEncoder<'a> {
    columns: &'a [FileColumn],
    schema: &'a SchemaDescPtr,
    page_rows: usize,
    zstd: Compressor<'static>,
    /// The page that is being built, and the chunk so far.
    page: Vec<u8>,
    page_statistics: Option<Statistics>,
    chunk: TrackedWrite<Vec<u8>>,
    unpacked_size: usize,
    own_numbers: [Vec<i64>; 7],
}

impl<'a> GroupEncoder<'a> {
    pub fn new(columns: &'a [FileColumn], schema: &'a SchemaDescPtr, group_rows: usize) -> Self {
        let ((page, unpacked_size, own_numbers), chunk) = (Default::default(), TrackedWrite::new(Vec::new()));
        let mut zstd = Compressor::default();
        // Shorter matches save next to nothing, and each takes time to unpack.
        zstd.set_parameter(CParameter::MinMatch(6)).expect("zstd allows it");
        let page_rows = group_rows.div_ceil(PAGES_PER_GROUP).max(3);
        GroupEncoder {
            columns,
            schema,
            page_rows,
            zstd,
            page,
            page_statistics: None,
            chunk,
            unpacked_size,
            own_numbers,
        }
    }

    /// The keys of the rows are their directories.
    pub fn encode(&mut self, batch: &Batch) -> Result<Vec<EncodedChunk>> {
        let (mut dirs, mut traits, mut names) =
            (Dictionary::<&[u8]>::new(), Dictionary::new(), Vec::with_capacity(batch.count));
        let (mut own_numbers, mut last_traits) = (std::mem::take(&mut self.own_numbers), (&[][..], 0));
        own_numbers.iter_mut().for_each(Vec::clear);
        for row in row::rows_in(&batch.bytes) {
            // In a batch, what repeats has the same address.
            if !dirs.values.last().is_some_and(|&last| std::ptr::eq(last, row.key)) {
                dirs.values.push(row.key);
            }
            dirs.push_run(dirs.values.len() as u32 - 1, 1);
            if !std::ptr::eq(last_traits.0, row.traits) {
                last_traits = (row.traits, traits.number(row.traits));
            }
            traits.push_run(last_traits.1, 1);
            names.push(row.name);
            own_numbers
                .iter_mut()
                .zip(row::own_numbers(row.numbers))
                .for_each(|(all, number)| all.push(number));
        }
        let shared = Vec::from_iter(traits.values.iter().map(|traits| row::attributes_of(traits, [0; 7])));
        let chunks = self.columns.iter().enumerate().map(|(position, &column)| {
            let about = ColumnChunkMetaData::builder(self.schema.column(position));
            let stored_as = if column == FileColumn::Device { FileColumn::Generation } else { column };
            let mut shared = shared.iter();
            let mut next_traits = || shared.next().expect("there is one for each value");
            let about = match OWN_NUMBERS.iter().position(|&own| own == stored_as) {
                Some(at) => self.put_numbers(about, column, &mut own_numbers[at])?,
                None if column == FileColumn::Dir => self.put_texts(about, &dirs.values, &dirs.runs)?,
                None if column == FileColumn::Name => self.put_names(about, &names)?,
                None if column.holds_numbers() => {
                    let numbers = traits.map(|_| column.number(next_traits()).unwrap_or_default());
                    self.put_shared_numbers(about, column, &numbers)?
                }
                None => {
                    let texts = traits.map(|_| text_of(column, next_traits()));
                    self.put_texts(
                        about,
                        &Vec::from_iter(texts.values.into_iter().map(spelled)),
                        &texts.runs,
                    )?
                }
            };
            let bytes = std::mem::replace(&mut self.chunk, TrackedWrite::new(Vec::new())).into_inner()?;
            let about = about
                .set_compression(Compression::ZSTD(Default::default()))
                .set_num_values(batch.count as i64)
                .set_total_compressed_size(bytes.len() as i64)
                .set_total_uncompressed_size(std::mem::take(&mut self.unpacked_size) as i64);
            Ok(EncodedChunk { checksum: footer::checksum(&bytes), bytes, about: about.build()? })
        });
        let chunks = chunks.collect();
        self.own_numbers = own_numbers;
        chunks
    }

    fn put_names(
        &mut self,
        about: ColumnChunkMetaDataBuilder,
        names: &[&[u8]],
    ) -> Result<ColumnChunkMetaDataBuilder> {
        for names in names.chunks(self.page_rows) {
            push_deltas(&mut self.page, &Vec::from_iter(names.iter().map(|name| name.len() as i64)));
            names.iter().for_each(|name| self.page.extend_from_slice(name));
            self.end_page(Some(Encoding::DELTA_LENGTH_BYTE_ARRAY), names.len())?;
        }
        Ok(about.set_encodings(vec![Encoding::DELTA_LENGTH_BYTE_ARRAY]))
    }

    fn put_numbers(
        &mut self,
        about: ColumnChunkMetaDataBuilder,
        column: FileColumn,
        numbers: &mut [i64],
    ) -> Result<ColumnChunkMetaDataBuilder> {
        const MOST_SECONDS: i64 = i64::MAX / 1_000_000;
        let (is_time, mut nulls) = (FileColumn::TIMES.contains(&column), 0);
        // Plain numbers would cost zstd a match for each, which takes two or three times as long to unpack.
        let encoding = Encoding::DELTA_BINARY_PACKED;
        let (mut present, mut least, mut greatest) = (Vec::new(), None, None);
        for numbers in numbers.chunks(self.page_rows) {
            present.clear();
            if is_time {
                let mut levels = Vec::new();
                for run in numbers.chunk_by(|a, b| (*a == NULL) == (*b == NULL)) {
                    push_run(&mut levels, 1, u32::from(run[0] != NULL), run.len());
                }
                push_plain_text(&mut self.page, &levels);
                // Parquet has no unit of seconds, and most readers turn times into microseconds.
                let known = numbers.iter().filter(|&&time| time != NULL);
                present.extend(known.map(|time| time.clamp(&-MOST_SECONDS, &MOST_SECONDS) * 1000));
            } else {
                present.extend_from_slice(numbers);
            }
            let (lower, upper) = (present.iter().copied().min(), present.iter().copied().max());
            let missing = (numbers.len() - present.len()) as u64;
            self.page_statistics = Some(Statistics::int64(lower, upper, None, Some(missing), false));
            (least, greatest, nulls) =
                (least.into_iter().chain(lower).min(), greatest.max(upper), nulls + missing);
            push_deltas(&mut self.page, &present);
            self.end_page(Some(encoding), numbers.len())?;
        }
        let statistics = Statistics::int64(least, greatest, None, Some(nulls), false);
        Ok(about.set_encodings(vec![encoding, Encoding::RLE]).set_statistics(statistics))
    }

    fn put_shared_numbers(
        &mut self,
        about: ColumnChunkMetaDataBuilder,
        column: FileColumn,
        Dictionary { values, runs, .. }: &Dictionary<i64>,
    ) -> Result<ColumnChunkMetaDataBuilder> {
        let (least, greatest) = (values.iter().copied().min(), values.iter().copied().max());
        let statistics = if column == FileColumn::Perm {
            self.page.extend(values.iter().flat_map(|&perm| (perm as i32).to_le_bytes()));
            Statistics::int32(least.map(|it| it as i32), greatest.map(|it| it as i32), None, Some(0), false)
        } else {
            self.page.extend(values.iter().flat_map(|number| number.to_le_bytes()));
            Statistics::int64(least, greatest, None, Some(0), false)
        };
        self.put_dictionary(about.set_statistics(statistics), values.len(), runs)
    }

    fn put_texts(
        &mut self,
        about: ColumnChunkMetaDataBuilder,
        texts: &[impl AsRef<[u8]>],
        runs: &[(u32, usize)],
    ) -> Result<ColumnChunkMetaDataBuilder> {
        let each = texts.iter().map(AsRef::as_ref);
        each.clone().for_each(|text| push_plain_text(&mut self.page, text));
        let statistics =
            text_statistics(each.clone().min().unwrap_or_default(), each.max().unwrap_or_default());
        self.put_dictionary(about.set_statistics(statistics), texts.len(), runs)
    }

    /// Ends the page, which holds a dictionary of `size` values, and adds the pages of the rows.
    fn put_dictionary(
        &mut self,
        about: ColumnChunkMetaDataBuilder,
        size: usize,
        runs: &[(u32, usize)],
    ) -> Result<ColumnChunkMetaDataBuilder> {
        self.end_page(None, size)?;
        let about =
            about.set_dictionary_page_offset(Some(0)).set_data_page_offset(self.chunk.bytes_written() as i64);
        let (width, mut rows) = (size.ilog2() as usize + 1, 0);
        for (at, &(number, mut count)) in runs.iter().enumerate() {
            while count > 0 {
                self.page.extend((rows == 0).then_some(width as u8));
                let taken = count.min(self.page_rows - rows);
                push_run(&mut self.page, width, number, taken);
                (rows, count) = (rows + taken, count - taken);
                if rows == self.page_rows || (count == 0 && at + 1 == runs.len()) {
                    self.end_page(Some(Encoding::RLE_DICTIONARY), std::mem::take(&mut rows))?;
                }
            }
        }
        Ok(about.set_encodings(vec![Encoding::PLAIN, Encoding::RLE_DICTIONARY]))
    }

    /// Packs the page, and adds it to the chunk. Without an encoding, it is a dictionary.
    fn end_page(&mut self, encoding: Option<Encoding>, count: usize) -> Result<()> {
        let (buf, num_values) = (self.zstd.compress(&self.page)?.into(), count as u32);
        let (def_level_encoding, rep_level_encoding, statistics) =
            (Encoding::RLE, Encoding::RLE, self.page_statistics.take());
        let page = match encoding {
            Some(encoding) => Page::DataPage {
                buf,
                num_values,
                encoding,
                def_level_encoding,
                rep_level_encoding,
                statistics,
            },
            None => Page::DictionaryPage { buf, num_values, encoding: Encoding::PLAIN, is_sorted: false },
        };
        let page = CompressedPage::new(page, self.page.len());
        self.unpacked_size += SerializedPageWriter::new(&mut self.chunk).write_page(page)?.uncompressed_size;
        self.page.clear();
        Ok(())
    }
}

fn text_of<'a>(column: FileColumn, of: &'a Attributes) -> &'a [u8] {
    match column {
        FileColumn::Type => std::slice::from_ref(&of.kind),
        FileColumn::User => of.user,
        FileColumn::Group => of.group,
        FileColumn::State => state(of.misc).as_bytes(),
        FileColumn::Pool => of.pool,
        _ => of.fileset,
    }
}

fn spelled(raw: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    push_escaped(&mut text, raw, b"\\");
    text
}

/// A bound that is cut must still be UTF-8, so it ends at an ASCII byte. In the upper one, that byte is then raised.
fn text_statistics(least: &[u8], greatest: &[u8]) -> Statistics {
    let bound = |text: &[u8], raise: u8| match text.get(..LONGEST_BOUND) {
        None => Some(ByteArray::from(text.to_vec())),
        Some(start) => {
            let last = start.iter().rposition(u8::is_ascii)?;
            Some([&start[..last], &[start[last] + raise]].concat().into())
        }
    };
    let (lower, upper) = bound(least, 0).zip(bound(greatest, 1)).unzip();
    let statistics = ValueStatistics::new(lower, upper, None, Some(0), false);
    let [is_min_exact, is_max_exact] = [least, greatest].map(|text| text.len() < LONGEST_BOUND);
    Statistics::ByteArray(statistics.with_min_is_exact(is_min_exact).with_max_is_exact(is_max_exact))
}
