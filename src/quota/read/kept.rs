//! A table of limits that a person keeps. A cell that could be read in two ways stops the run.

use bstr::ByteSlice;

use super::ReportRows;
use super::sheet::{Sheet, SheetRow};
use crate::cli::{Report, Result};
use crate::dirs::path;
use crate::quota::{Kind, Quota};
use crate::text::escape::quote;
use crate::text::units::Decimal;
use crate::text::{digits, units};

const LIMIT: &[&str] = &["limit"];
const FILES_LIMIT: &[&str] = &["fileslimit", "filelimit"];

pub fn is_header(row: &SheetRow) -> bool {
    row.position(&Kind::CHOICES.map(|choice| choice.0)).is_some()
        && row.position(LIMIT).or(row.position(FILES_LIMIT)).is_some()
}

pub fn rows(sheet: &Sheet, report: &Report) -> Result<ReportRows> {
    let mut owner_columns = [None; 4];
    for (name, kind) in Kind::CHOICES {
        owner_columns[kind as usize] = sheet.column(&[name])?;
    }
    let (limit_column, files_column) = (sheet.column(LIMIT)?, sheet.column(FILES_LIMIT)?);
    // A column such as `inode limit` must not go unread without a word.
    let headings = sheet
        .header
        .cells
        .iter()
        .enumerate()
        .filter(|&(at, _)| ![limit_column, files_column].contains(&Some(at)));
    for (_, heading) in headings.filter(|_| limit_column.and(files_column).is_none()) {
        if ["limit", "quota"].iter().any(|word| heading.to_ascii_lowercase().contains_str(word)) {
            let (file, heading) = (&sheet.text.name, quote(heading));
            report.warn(format_args!(
                "{file}: the column {heading} is not read; call it limit or files_limit if it is one"
            ));
        }
    }
    let quota = |row: &SheetRow| {
        let mut quota = owner(owner_columns.map(|column| row.cell(column)))?;
        let wrong = |heading, column, why| format!("the {heading} {} {why}", quote(row.cell(column)));
        let space = parse_limit(row.cell(limit_column), |text| parse_kib(text, sheet.separator));
        quota.space.soft = space.map_err(|why| wrong("limit", limit_column, why))?;
        let files = parse_limit(row.cell(files_column), parse_count);
        quota.files.soft = files.map_err(|why| wrong("files_limit", files_column, why))?;
        Ok::<_, String>((row.line, quota))
    };
    sheet
        .typed_rows()?
        .into_iter()
        .map(|row| sheet.fitting(row).and_then(quota).map_err(|why| sheet.fault(row, why)))
        .collect()
}

/// Whose quota a row is. The cells are in the order of [`Kind`].
fn owner(cells: [&[u8]; 4]) -> std::result::Result<Quota, String> {
    let (kind, name, fileset) = match cells {
        [b"", b"", b"", b""] => return Err("the row names no fileset, user, group or path".into()),
        [name, b"", b"", b""] => (Kind::Fileset, name, &b""[..]),
        [fileset, name, b"", b""] => (Kind::User, name, fileset),
        [fileset, b"", name, b""] => (Kind::Group, name, fileset),
        [b"", b"", b"", typed] => {
            let mut name = Vec::new();
            path::push_respelled(&mut name, typed);
            return Ok(Quota { name, ..Quota::new(Kind::Path, b"", b"") });
        }
        _ => {
            return Err(
                "the row has more than one of user, group and path, or a path and a fileset, so it is \
                        unclear whose limit it is; rename the column that is only a remark"
                    .into(),
            );
        }
    };
    let (name, id) = name_and_id(name, kind);
    Ok(Quota { id, ..Quota::new(kind, name, fileset) })
}

/// `20417` and `#20417` are ids.
pub fn name_and_id(text: &[u8], kind: Kind) -> (&[u8], Option<u64>) {
    let number = text.strip_prefix(b"#").unwrap_or(text);
    digits::parse(number).map_or((text, None), |id| (number, Some(id).filter(|_| kind != Kind::Fileset)))
}

/// An amount, or the end of a sentence that says what is wrong with it.
type ParsedReport = std::result::Result<u64, &'static str>;

fn parse_limit(text: &[u8], parse: impl Fn(&[u8]) -> ParsedReport) -> ParsedReport {
    match &text.to_ascii_lowercase()[..] {
        b"" | b"-" | b"none" | b"unlimited" => Ok(0),
        text => parse(text),
    }
}

fn parse_kib(text: &[u8], separator: u8) -> ParsedReport {
    let text = String::from_iter(text.chars().filter(|character| !character.is_whitespace()));
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    if unit.is_empty() && !number.bytes().all(|byte| matches!(byte, b'0' | b'.' | b',')) {
        return Err("has no unit; write it as in 10T or 500G");
    }
    // Where semicolons part the cells, a dot may be what groups the thousands.
    let marks: &[char] = if separator == b';' { &[',', '.'] } else { &[','] };
    if number.split_once(marks).is_some_and(|(whole, rest)| rest.len() == 3 && !matches!(whole, "" | "0")) {
        return Err("could have decimals or thousands; write it as in 1.5T or 1500G");
    }
    let bytes = units::parse_size(&format!("{}{unit}", number.replace(',', ".")));
    bytes.map(|bytes| bytes.div_ceil(1024)).ok_or("is no size such as 10T, 10 TiB or 1.5t")
}

/// Reads a number of files: `1000000`, `1,000,000`, `1.000.000`, `1 000 000`, `1E+06`, `500k` or `1.5M`.
pub fn parse_count(text: &[u8]) -> ParsedReport {
    const WRONG: &str = "is no whole number such as 1000000";
    let text = text.to_str_lossy().to_lowercase();
    let groups = Vec::from_iter(text.split(|mark: char| mark.is_whitespace() || ",.'_’".contains(mark)));
    // A count has no decimals, so three digits after any mark are thousands.
    let is_grouped = groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    if let Some(count) = digits::parse(groups.concat().as_bytes()).filter(|_| is_grouped) {
        return Ok(count);
    }
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let zeros = match suffix {
        "" => 0,
        "k" => 3,
        "m" => 6,
        "g" => 9,
        "t" => 12,
        _ => suffix.strip_prefix('e').and_then(|exponent| exponent.parse().ok()).ok_or(WRONG)?,
    };
    if number.split_once(',').is_some_and(|(_, rest)| rest.len() == 3) {
        return Err("could have decimals or thousands; write it in digits alone");
    }
    let Decimal { units, scale } = Decimal::parse(number.trim_end().replace(',', ".")).ok_or(WRONG)?;
    let scaled = 10u128.checked_pow(zeros).and_then(|factor| factor.checked_mul(units));
    scaled
        .filter(|scaled| scaled % scale == 0)
        .and_then(|scaled| (scaled / scale).try_into().ok())
        .ok_or(WRONG)
}
