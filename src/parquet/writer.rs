//! Writes the rows of a run as one Parquet file, or as one for each value of `--split`.

use std::thread;

use bstr::ByteSlice;
use parquet::errors::ParquetError;
use parquet::file::metadata::{RowGroupMetaData, SortingColumn};
use parquet::schema::types::SchemaDescPtr;

use super::footer;
use super::group::{EncodedChunk, GroupEncoder};
use super::sorter::{SortOptions, Sorter};
use crate::cli::{Error, Output, Report, Result, mark};
use crate::dirs::tags;
use crate::files::row::{self, Batch, FileRow};
use crate::files::{Fields, FileColumn, Lookups, Split, Style};
use crate::gpfs::{ListStore, comments_of_part};
use crate::io::folder::{self, Folder};
use crate::io::threads::OrderedMap;
use crate::sniff::PARQUET_MAGIC;

/// Smaller row groups would make the footer of 200 million rows slow to read.
pub const GROUP_ROWS: usize = 128 << 10;
/// A row group ends early if its paths are very long.
const MOST_GROUP_BYTES: usize = 32 << 20;

/// Takes the output of [`Style::Rows`].
pub struct Writer<'a> {
    sorter: Sorter,
    threads: usize,
    group_rows: usize,
    parts: Option<(&'a Split, Folder)>,
    columns: Vec<FileColumn>,
    comments: Vec<u8>,
}

impl<'a> Writer<'a> {
    pub fn new(
        split: Option<&'a Split>,
        sort: SortOptions,
        group_rows: usize,
        threads: usize,
        report: &Report,
    ) -> Result<Self> {
        let parts =
            split.map(|split| Ok((split, split.create_folder(Style::Rows.suffix(), report)?))).transpose()?;
        let (columns, comments) = (vec![FileColumn::Dir, FileColumn::Name], Vec::new());
        Ok(Writer { sorter: Sorter::new(sort, threads), threads, group_rows, parts, columns, comments })
    }
}

impl ListStore for Writer<'_> {
    fn begin_list(&mut self, fields: Fields, report: &Report) -> Result<()> {
        let columns = Vec::from_iter(FileColumn::stored().filter(|column| column.is_given_by(fields)));
        // Records without a SHOW may come before the others.
        let has_show =
            self.columns.iter().any(|column| column.sources().without(Fields::IDENTITY) != Fields::NONE);
        if has_show && columns != self.columns {
            return Err(Error::Failed(format!(
                "{}: this list has other columns than the one before; write a Parquet file for each",
                report.file_name()
            )));
        }
        self.columns = columns;
        Ok(())
    }

    fn put(&mut self, rows: &[u8]) -> Result<()> {
        row::rows_in(rows).try_for_each(|row| self.sorter.push(row))
    }

    fn put_comments(&mut self, lines: &[u8]) {
        self.comments.extend_from_slice(lines);
    }

    fn finish(self: Box<Self>, _: bool, report: &Report, out: &mut Output) -> Result<()> {
        let Writer { sorter, threads, group_rows, parts, columns, mut comments } = *self;
        comments.extend(footer::lookups_line(&Lookups::so_far()).bytes());
        // The reason may name someone's directory.
        let reason =
            report.incomplete_reason().map(|it| if parts.is_some() { "reason withheld".into() } else { it });
        comments
            .extend(reason.iter().flat_map(|reason| format!("{}: {reason}\n", mark::PREFIX).into_bytes()));
        let schema = footer::schema(&columns).map_err(internal)?;
        let mut files = PartFiles { out, parts, schema: &schema, comments, current: None };
        let new_encoder = || {
            let mut encoder = GroupEncoder::new(&columns, &schema, group_rows);
            move |(value, batch): (Vec<u8>, Batch)| (value, encoder.encode(&batch), batch)
        };
        thread::scope(|scope| {
            let mut groups = OrderedMap::in_scope(scope, threads, &new_encoder);
            let (mut value, mut batch) = (Vec::new(), Batch::default());
            sorter.for_each(|row| {
                let (own_value, dir) = row.key.split_once_str(b"\0").expect("a key has a NUL");
                let is_full = batch.count == group_rows || batch.bytes.len() > MOST_GROUP_BYTES;
                if is_full || !own_value.iter().eq(&value) {
                    let group = (std::mem::replace(&mut value, own_value.into()), std::mem::take(&mut batch));
                    if group.1.count > 0 {
                        groups.push(group);
                    }
                    if let Some((value, chunks, spent)) =
                        (groups.pending() > threads).then(|| groups.pop()).flatten()
                    {
                        files.add(value, chunks.map_err(internal)?)?;
                        batch = spent;
                        batch.clear();
                    }
                }
                batch.push(FileRow { key: dir, ..row });
                Ok(())
            })?;
            if batch.count > 0 {
                groups.push((value, batch));
            }
            std::iter::from_fn(|| groups.pop())
                .try_for_each(|(value, chunks, _)| files.add(value, chunks.map_err(internal)?))
        })?;
        files.finish(report)
    }
}

fn internal(error: ParquetError) -> Error {
    Error::Failed(format!("cannot write Parquet: {error}"))
}

/// Puts encoded row groups in their files.
struct PartFiles<'a> {
    out: &'a mut Output,
    parts: Option<(&'a Split, Folder)>,
    schema: &'a SchemaDescPtr,
    comments: Vec<u8>,
    current: Option<CurrentFile>,
}

#[derive(Default)]
struct CurrentFile {
    /// The value of `--split`, with escapes.
    value: Vec<u8>,
    /// It is set for a part.
    out: Option<Output>,
    length: i64,
    groups: Vec<RowGroupMetaData>,
    checksums: Vec<u32>,
}

impl PartFiles<'_> {
    fn begin(&mut self, value: Vec<u8>) -> Result<()> {
        self.end()?;
        let name = folder::file_name(&tags::unescaped(&value), Style::Rows.suffix());
        let mut out =
            self.parts.as_mut().map(|(_, folder)| folder.new_file(name).map(Output::to_file)).transpose()?;
        out.as_mut().unwrap_or(self.out).put(PARQUET_MAGIC);
        self.current =
            Some(CurrentFile { value, out, length: PARQUET_MAGIC.len() as i64, ..CurrentFile::default() });
        Ok(())
    }

    fn add(&mut self, value: Vec<u8>, chunks: Vec<EncodedChunk>) -> Result<()> {
        if self.current.as_ref().is_none_or(|file| file.value != value) {
            self.begin(value)?;
        }
        let file = self.current.as_mut().expect("it was begun");
        let sorting =
            [0, 1].map(|column_idx| SortingColumn { column_idx, descending: false, nulls_first: false });
        let mut group = RowGroupMetaData::builder(self.schema.clone())
            .set_num_rows(chunks[0].about.num_values())
            .set_total_byte_size(chunks.iter().map(|chunk| chunk.about.uncompressed_size()).sum())
            .set_sorting_columns(Some(sorting.into()))
            .set_file_offset(file.length);
        for EncodedChunk { bytes, checksum, about } in chunks {
            let (dictionary, data) =
                (about.dictionary_page_offset().map(|_| file.length), about.data_page_offset());
            let about = about
                .into_builder()
                .set_dictionary_page_offset(dictionary)
                .set_data_page_offset(file.length + data);
            group = group.add_column_metadata(about.build().map_err(internal)?);
            file.out.as_mut().unwrap_or(self.out).put_lines(&bytes)?;
            file.length += bytes.len() as i64;
            file.checksums.push(checksum);
        }
        file.groups.push(group.build().map_err(internal)?);
        Ok(())
    }

    fn end(&mut self) -> Result<()> {
        let Some(CurrentFile { value, mut out, groups, checksums, .. }) = self.current.take() else {
            return Ok(());
        };
        let (value, out) = (tags::unescaped(&value), out.as_mut().unwrap_or(self.out));
        let own_head = self.parts.as_ref().map(|(split, _)| comments_of_part(&self.comments, split, &value));
        let head = own_head.as_ref().unwrap_or(&self.comments);
        out.put(&footer::encode(self.schema.clone(), groups, &checksums, head).map_err(internal)?);
        out.flush()?;
        self.parts
            .iter_mut()
            .try_for_each(|(split, folder)| split.hand_over(folder, &value, Style::Rows.suffix()))
    }

    fn finish(mut self, report: &Report) -> Result<()> {
        if self.current.is_none() && self.parts.is_none() {
            self.begin(Vec::new())?;
        }
        self.end()?;
        self.parts.map_or(Ok(()), |(_, folder)| folder.publish_beside_earlier(report))
    }
}
