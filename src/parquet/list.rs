//! A Parquet file that is open for reading: which of our columns it has, and where their chunks are.

use std::fs::File;
use std::ops::RangeInclusive;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::time::SystemTime;

use parquet::basic::{Compression, ConvertedType, LogicalType, TimeUnit, Type};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::statistics::Statistics;
use parquet::schema::types::ColumnDescriptor;

use super::encoding::{LARGEST_PAGE, NULL};
use super::footer::{self, ListHead, SEAL_BYTES};
use crate::cli::{Error, Result, describe};
use crate::dirs::scan_line::{SELECT, ScanLine};
use crate::files::{Fields, FileColumn, Need};
use crate::sniff::PARQUET_MAGIC;
use crate::text::escape::printable;

/// Why a file, or a part of it, cannot be read.
pub type Fault = String;

/// What must be done to a stored number.
#[derive(Clone, Copy, PartialEq)]
pub enum ColumnUnit {
    Plain,
    Signed32,
    Unsigned32,
    Days,
    /// So many of them make a second.
    Ticks(i64),
}

/// How a file keeps one of our columns.
#[derive(Clone, Copy)]
pub struct Storage {
    pub position: usize,
    /// The bytes of a number. It is `None` for text.
    pub width: Option<usize>,
    pub unit: ColumnUnit,
    pub is_optional: bool,
}

/// An open list. Threads can share it.
pub struct List {
    pub(super) name: String,
    pub(super) file: File,
    pub(super) length: u64,
    pub(super) modified: Option<SystemTime>,
    metadata: ParquetMetaData,
    /// By the number of each column.
    storage: Vec<Option<Storage>>,
    /// The number of each row group's first row, and then the count of all rows.
    pub(super) group_starts: Vec<u64>,
    /// Whether we wrote it. Only then is it sorted and spelled as we do, and its statistics are trusted.
    pub(super) is_ours: bool,
    checksums: Vec<u32>,
    pub(super) head: ListHead,
}

impl List {
    /// Reads the footer, and nothing else.
    pub fn open(path: &Path) -> Result<List> {
        let name = printable(path.as_os_str().as_encoded_bytes());
        let file =
            File::open(path).map_err(|error| Error::Failed(format!("{name}: {}", describe(&error))))?;
        List::read(file, &name)
    }

    pub fn read(file: File, name: &str) -> Result<List> {
        List::read_footer(file, name).map_err(|fault| Error::Failed(format!("{name}: {fault}")))
    }

    fn read_footer(file: File, name: &str) -> std::result::Result<List, Fault> {
        const DAMAGED: &str = "its Parquet footer is damaged; copy or write the file again";
        let about = file.metadata().map_err(|error| describe(&error))?;
        let read_last = |count: usize| {
            let start =
                about.len().checked_sub(count as u64).filter(|_| count < LARGEST_PAGE).ok_or(DAMAGED)?;
            let mut bytes = vec![0; count];
            file.read_exact_at(&mut bytes, start).map(|()| bytes).map_err(|error| describe(&error))
        };
        let tail = read_last(8).ok().filter(|tail| tail.ends_with(PARQUET_MAGIC));
        let tail =
            tail.ok_or("it lacks the end of a Parquet file, so it was cut short or is still being written")?;
        let footer_length = u32::from_le_bytes([tail[0], tail[1], tail[2], tail[3]]) as usize;
        let end = read_last((footer_length + 8 + SEAL_BYTES).min(about.len() as usize))?;
        let footer_start = end.len().checked_sub(footer_length + 8).ok_or(DAMAGED)?;
        let (seal, footer) = end[..end.len() - 8].split_at(footer_start);
        let is_ours = seal.starts_with(footer::WRITER.as_bytes());
        if is_ours && seal != footer::seal(footer) {
            return Err(DAMAGED.into());
        }
        let metadata = ParquetMetaDataReader::decode_metadata(footer).map_err(|_| DAMAGED)?;
        let of_file = metadata.file_metadata();
        if !is_ours && of_file.created_by().is_some_and(|writer| writer.starts_with(footer::WRITER)) {
            return Err(DAMAGED.into());
        }
        let value = |key: &str| {
            let pair = of_file.key_value_metadata().into_iter().flatten().find(|pair| pair.key == key);
            pair.and_then(|pair| pair.value.as_deref()).unwrap_or_default()
        };
        if is_ours && value(footer::VERSION_KEY) != footer::VERSION {
            return Err("a later release of dirflame wrote it; read it with that one".into());
        }
        let mut head = ListHead::parse(value(footer::HEAD_KEY).as_bytes())?;
        for line in head.scan_lines.iter_mut().filter(|_| !is_ours) {
            // The program that kept our metadata may not have kept all rows.
            line.record_options(SELECT, &[b"rewritten".into()]);
        }
        let checksums = value(footer::CHECKSUMS_KEY).as_bytes().chunks(8);
        let checksums =
            checksums.map_while(|hex| u32::from_str_radix(str::from_utf8(hex).ok()?, 16).ok()).collect();
        let (stored, mut group_starts) = (of_file.schema_descr().columns(), vec![0]);
        for group in metadata.row_groups() {
            let rows = u32::try_from(group.num_rows()).ok().filter(|_| group.num_columns() == stored.len());
            group_starts.push(group_starts[group_starts.len() - 1] + u64::from(rows.ok_or(DAMAGED)?));
        }
        if group_starts.last() != Some(&(of_file.num_rows() as u64)) {
            return Err(DAMAGED.into());
        }
        let find = |column: FileColumn| {
            let is_it = |it: &ColumnDescriptor| it.path().string().trim().eq_ignore_ascii_case(column.name());
            let position = stored.iter().position(|it| is_it(it));
            position.map(|position| Storage::of(column, position, &stored[position])).transpose()
        };
        let storage = FileColumn::stored().chain([FileColumn::Path]).map(find);
        let mut storage = storage.collect::<std::result::Result<Vec<_>, _>>()?;
        if storage[FileColumn::Generation as usize].is_some() {
            // An entry has one place for the two.
            storage[FileColumn::Device as usize] = None;
        }
        let (name, length, modified) = (name.into(), about.len(), about.modified().ok());
        let list =
            List { name, file, length, modified, metadata, storage, group_starts, is_ours, checksums, head };
        if !list.path_columns().iter().all(|&it| list.has(it)) || !(is_ours || list.has(FileColumn::Bytes)) {
            return Err("as a list of files, it needs the column bytes, and either path or dir and name; \
                        dirflame-list(5) has the columns"
                .into());
        }
        let mut chunks = list.metadata.row_groups().iter().take(1).flat_map(|group| group.columns());
        if chunks.any(|it| {
            !matches!(
                it.compression(),
                Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::ZSTD(_)
            )
        }) {
            return Err("its compression is neither zstd nor snappy; write it again with one of those".into());
        }
        Ok(list)
    }

    /// When the scan was taken, if the file says.
    pub fn time(&self) -> Option<i64> {
        self.head.scan_lines.iter().filter_map(|line| line.time).min()
    }

    pub fn scan_lines(&self) -> &[ScanLine] {
        &self.head.scan_lines
    }

    pub fn incomplete_reason(&self) -> Option<&str> {
        self.head.incomplete_reason.as_deref()
    }

    pub fn fields(&self) -> Fields {
        Fields::of(&Vec::from_iter(
            FileColumn::stored().filter(|&it| self.has(it)).filter_map(FileColumn::field),
        ))
    }

    /// Refuses the list unless it has what the options need.
    pub(super) fn check(&self, needs: impl IntoIterator<Item = Need>) -> Result<()> {
        let Some(need) = needs.into_iter().find(|need| !self.fields().has_any(need.any_of)) else {
            return Ok(());
        };
        let columns =
            FileColumn::stored().filter(|it| it.field().is_some_and(|field| need.any_of.has(field)));
        let columns = Vec::from_iter(columns.map(FileColumn::name)).join(" or ");
        Err(Error::Failed(format!("{} needs the column {columns}, which {} lacks", need.option, self.name)))
    }

    pub(super) fn storage(&self, column: FileColumn) -> Option<Storage> {
        *self.storage.get(column as usize)?
    }

    pub(super) fn has(&self, column: FileColumn) -> bool {
        self.storage(column).is_some()
    }

    fn path_columns(&self) -> &'static [FileColumn] {
        if self.has(FileColumn::Dir) && self.has(FileColumn::Name) {
            &[FileColumn::Dir, FileColumn::Name]
        } else {
            &[FileColumn::Path]
        }
    }

    /// The columns that give an entry its path, and those of the fields that the list has.
    pub(super) fn columns_for(&self, fields: Fields) -> Vec<FileColumn> {
        let others =
            FileColumn::stored().filter(|&it| self.has(it) && it.field().is_some_and(|it| fields.has(it)));
        self.path_columns().iter().copied().chain(others).collect()
    }

    pub(super) fn chunk(&self, group: usize, storage: Storage) -> &ColumnChunkMetaData {
        self.metadata.row_group(group).column(storage.position)
    }

    pub(super) fn is_intact(&self, group: usize, storage: Storage, chunk: &[u8]) -> bool {
        let at = group * self.metadata.row_group(group).num_columns() + storage.position;
        !self.is_ours || self.checksums.get(at) == Some(&footer::checksum(chunk))
    }

    pub(super) fn statistics(&self, group: usize, column: FileColumn) -> Option<&Statistics> {
        self.chunk(group, self.storage(column).filter(|_| self.is_ours)?).statistics()
    }

    /// The least and the greatest of a column's numbers in a row group, if they are known.
    pub(super) fn bounds(&self, group: usize, column: FileColumn) -> Option<RangeInclusive<i64>> {
        self.storage(column)?.bounds(self.statistics(group, column)?)
    }
}

impl Storage {
    pub fn bounds(self, statistics: &Statistics) -> Option<RangeInclusive<i64>> {
        let Statistics::Int64(known) = statistics else { return None };
        let mut ends = [known.min_opt(), known.max_opt()].map(|end| end.copied().unwrap_or(NULL));
        self.unit.convert(&mut ends);
        Some(if known.null_count_opt() == Some(0) { ends[0] } else { NULL }..=ends[1])
    }

    fn of(
        column: FileColumn,
        position: usize,
        stored: &ColumnDescriptor,
    ) -> std::result::Result<Storage, Fault> {
        use ConvertedType as Old;
        let is_time = FileColumn::TIMES.contains(&column);
        let width = match stored.physical_type() {
            Type::INT32 => Some(4),
            Type::INT64 => Some(8),
            _ => None,
        };
        let unit = match (stored.converted_type(), stored.logical_type_ref()) {
            _ if stored.max_rep_level() > 0 || width.is_some() != column.holds_numbers() => None,
            _ if width.is_none() => (stored.physical_type() == Type::BYTE_ARRAY).then_some(ColumnUnit::Plain),
            (Old::TIMESTAMP_MILLIS, _) => is_time.then_some(ColumnUnit::Ticks(1000)),
            (Old::TIMESTAMP_MICROS, _) => is_time.then_some(ColumnUnit::Ticks(1_000_000)),
            (_, Some(LogicalType::Timestamp(time))) => {
                is_time.then_some(ColumnUnit::Ticks(match time.unit {
                    TimeUnit::MILLIS => 1000,
                    TimeUnit::MICROS => 1_000_000,
                    TimeUnit::NANOS => 1_000_000_000,
                }))
            }
            (Old::DATE, _) => is_time.then_some(ColumnUnit::Days),
            (Old::DECIMAL, _) if stored.type_scale() != 0 => None,
            (Old::UINT_32, _) => Some(ColumnUnit::Unsigned32),
            _ => Some(if width == Some(4) { ColumnUnit::Signed32 } else { ColumnUnit::Plain }),
        };
        let wanted = match () {
            _ if is_time => "a timestamp of 64 bits, or whole seconds since 1970",
            _ if column.holds_numbers() => "an integer",
            _ => "text",
        };
        let unit =
            unit.ok_or_else(|| format!("the column {} must be {wanted}; cast or rename it", column.name()))?;
        Ok(Storage { position, width, unit, is_optional: stored.max_def_level() > 0 })
    }
}

impl ColumnUnit {
    /// Gives the numbers their sign, and makes seconds of times.
    pub fn convert(self, cells: &mut [i64]) {
        #[inline(always)]
        fn map(cells: &mut [i64], convert: impl Fn(i64) -> i64) {
            cells.iter_mut().for_each(|cell| *cell = if *cell == NULL { NULL } else { convert(*cell) })
        }
        match self {
            ColumnUnit::Plain => {}
            ColumnUnit::Signed32 => map(cells, |it| (it as i32).into()),
            ColumnUnit::Unsigned32 => map(cells, |it| (it as u32).into()),
            ColumnUnit::Days => map(cells, |it| i64::from(it as i32) * 86_400),
            // A constant divisor, for our own files, is several times as quick.
            ColumnUnit::Ticks(1000) => map(cells, |it| it.div_euclid(1000)),
            ColumnUnit::Ticks(per_second) => map(cells, |it| it.div_euclid(per_second)),
        }
    }
}
