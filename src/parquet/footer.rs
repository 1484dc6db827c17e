//! The end of a file: its schema, what it says of the scan, and the checksums.
//!
//! The metadata has a checksum of each column chunk. The *seal* has that of the footer, and stands just before it. Other
//! programs do not see the seal, so a file that one of them has rewritten has none, even if it has kept our metadata.

use std::sync::Arc;

use bstr::ByteSlice;
use parquet::basic::{LogicalType, Repetition, TimeUnit, Type};
use parquet::errors::ParquetError;
use parquet::file::metadata::{
    FileMetaData, KeyValue, ParquetMetaData, ParquetMetaDataWriter, RowGroupMetaData,
};
use parquet::schema::types::{self, SchemaDescPtr, SchemaDescriptor};

use crate::cli::mark;
use crate::dirs::comment::Comment;
use crate::dirs::path;
use crate::dirs::scan_line::ScanLine;
use crate::files::{FileColumn, Lookups};
use crate::text::escape::printable;

pub const WRITER: &str = "dirflame";
pub const VERSION_KEY: &str = "dirflame.version";
pub const VERSION: &str = "1";
pub const HEAD_KEY: &str = "dirflame.head";
pub const CHECKSUMS_KEY: &str = "dirflame.checksums";
pub const SEAL_BYTES: usize = WRITER.len() + 4;
const NAMES_FAILED: &str = "# names: failed: ";
const NO_USERS: &str = "# names: no users";

pub fn checksum(bytes: &[u8]) -> u32 {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum()
}

/// The seal for the thrift of a footer.
pub fn seal(footer: &[u8]) -> Vec<u8> {
    [WRITER.as_bytes(), &checksum(footer).to_le_bytes()].concat()
}

pub fn schema(columns: &[FileColumn]) -> Result<SchemaDescPtr, ParquetError> {
    let fields = columns.iter().map(|&column| {
        let (physical, logical, repetition) = match column {
            FileColumn::Perm => (Type::INT32, None, Repetition::REQUIRED),
            _ if FileColumn::TIMES.contains(&column) => {
                (Type::INT64, Some(LogicalType::timestamp(true, TimeUnit::MILLIS)), Repetition::OPTIONAL)
            }
            _ if column.holds_numbers() => (Type::INT64, None, Repetition::REQUIRED),
            _ => (Type::BYTE_ARRAY, Some(LogicalType::String), Repetition::REQUIRED),
        };
        let field = types::Type::primitive_type_builder(column.name(), physical);
        field.with_logical_type(logical).with_repetition(repetition).build().map(Arc::new)
    });
    let root =
        types::Type::group_type_builder("files").with_fields(fields.collect::<Result<_, _>>()?).build()?;
    Ok(Arc::new(SchemaDescriptor::new(Arc::new(root))))
}

/// All that follows the last row group. `head` is comment lines, and `checksums` has one for each chunk.
pub fn encode(
    schema: SchemaDescPtr,
    groups: Vec<RowGroupMetaData>,
    checksums: &[u32],
    head: &[u8],
) -> Result<Vec<u8>, ParquetError> {
    let pairs = [
        (VERSION_KEY, VERSION.into()),
        (HEAD_KEY, head.to_str_lossy().into_owned()),
        (CHECKSUMS_KEY, checksums.iter().map(|sum| format!("{sum:08x}")).collect()),
    ];
    let pairs = pairs.map(|(key, value)| KeyValue::new(key.into(), value)).into();
    let rows = groups.iter().map(RowGroupMetaData::num_rows).sum();
    let writer = format!("{WRITER} version {}", env!("CARGO_PKG_VERSION"));
    let (file, mut footer) =
        (FileMetaData::new(2, rows, Some(writer), Some(pairs), schema, None), Vec::new());
    ParquetMetaDataWriter::new(&mut footer, &ParquetMetaData::new(file, groups)).finish()?;
    Ok([seal(&footer[..footer.len() - 8]), footer].concat())
}

/// What a file says of its scan.
pub struct ListHead {
    pub scan_lines: Vec<ScanLine>,
    pub left_out: Vec<Vec<u8>>,
    pub incomplete_reason: Option<String>,
    /// How it went when the owners' names were looked up.
    pub lookups: Lookups,
}

impl ListHead {
    pub fn parse(text: &[u8]) -> Result<ListHead, &'static str> {
        let (scan_lines, left_out) = Default::default();
        let mut head = ListHead { scan_lines, left_out, incomplete_reason: None, lookups: Lookups::Sound };
        for line in text.lines() {
            if let Some(reasons) = mark::reasons_in(line) {
                head.incomplete_reason = Some(printable(reasons.trim_ascii()));
            } else if let Some(dir) = line.strip_prefix(b"# left out: ") {
                let mut spelled = Vec::new();
                path::push_respelled(&mut spelled, dir);
                head.left_out.push(spelled);
            } else if let Some(cause) = line.strip_prefix(NAMES_FAILED.as_bytes()) {
                head.lookups = Lookups::Failed(printable(cause));
            } else if line == NO_USERS.as_bytes() {
                head.lookups = Lookups::FoundNoUsers;
            } else if let Some(Comment::Scan(words)) = Comment::parse(line) {
                head.scan_lines.push(ScanLine::parse(words)?);
            }
        }
        Ok(head)
    }
}

/// The line of a head that says how the look-ups went, unless they went well.
pub fn lookups_line(lookups: &Lookups) -> String {
    match lookups {
        Lookups::Sound => String::new(),
        Lookups::Failed(cause) => format!("{NAMES_FAILED}{}\n", printable(cause.as_bytes())),
        Lookups::FoundNoUsers => format!("{NO_USERS}\n"),
    }
}
