//! A list that states its own layout. `gpfs-list2files --records` makes one of Parquet, which may have any columns.
//!
//! ```text
//! # layout: size inode generation user
//! 12 7 0  size=6546 user=ann -- /data/100%25
//! ```
//!
//! The SHOW text has a word for each field but the three with which every record starts. The escapes are `%XX`.

use bstr::ByteSlice;

use super::template::Template;
use crate::files::{Entry, Field, Fields, FileColumn, UNKNOWN_TIME};

const PREFIX: &str = "# layout:";

pub fn layout_line(fields: Fields) -> String {
    fields.iter().fold(PREFIX.to_owned(), |line, field| line + " " + field.name()) + "\n"
}

/// The fields that a line states, if it is a layout line. They are `None` if it names one that we do not know.
pub(super) fn fields_in(line: &[u8]) -> Option<Option<Fields>> {
    let names = line.strip_prefix(PREFIX.as_bytes())?.split_str(" ").filter(|name| !name.is_empty());
    let field = |name: &[u8]| {
        FileColumn::stored().filter_map(FileColumn::field).find(|it| it.name().as_bytes() == name)
    };
    Some(names.map(field).try_fold(Fields::NONE, |all, field| Some(all.with(Fields::of(&[field?])))))
}

/// The columns of the SHOW text, each with its field.
pub fn shown(fields: Fields) -> Vec<(FileColumn, Field)> {
    let columns = FileColumn::stored().filter_map(|column| Some((column, column.field()?)));
    columns.filter(|&(_, field)| fields.without(Fields::IDENTITY).has(field)).collect()
}

pub(super) fn template(fields: Fields) -> Template {
    let words = shown(fields).into_iter().map(|(_, field)| format!("{0}={{{0}}}", field.name()));
    Template::known(&Vec::from_iter(words).join(" "))
}

/// Appends an entry's record, without its newline.
pub fn push_record(out: &mut Vec<u8>, entry: &Entry, shown: &[(FileColumn, Field)]) {
    let (of, mut number) = (&entry.attributes, itoa::Buffer::new());
    for id in [of.inode, of.generation, of.snapshot] {
        out.extend_from_slice(number.format(id).as_bytes());
        out.push(b' ');
    }
    for &(column, field) in shown {
        [b" ", field.name().as_bytes(), b"="].iter().for_each(|part| out.extend_from_slice(part));
        match (field, column.number(of)) {
            (Field::Perm, _) => out.extend([9, 6, 3, 0].map(|shift| b'0' + (of.perm >> shift & 7) as u8)),
            (Field::Atime | Field::Mtime | Field::Btime, Some(time)) => {
                out.extend_from_slice(if time == UNKNOWN_TIME { "?" } else { number.format(time) }.as_bytes())
            }
            (_, Some(value)) => out.extend_from_slice(number.format(value as u64).as_bytes()),
            (Field::Type, _) => out.push(if b"fdlbcpsDU".contains(&of.kind) { of.kind } else { b'?' }),
            (Field::User, _) => push_encoded(out, of.user),
            (Field::Group, _) => push_encoded(out, of.group),
            (Field::Pool, _) => push_encoded(out, of.pool),
            (Field::Fileset, _) => push_encoded(out, of.fileset),
            _ => out.extend_from_slice(of.misc),
        }
    }
    out.extend_from_slice(b" -- ");
    push_encoded(out, entry.path);
}

fn push_encoded(out: &mut Vec<u8>, mut raw: &[u8]) {
    while let Some(at) = raw.iter().position(|&byte| byte <= b' ' || byte == b'%') {
        out.extend_from_slice(&raw[..at]);
        out.extend(format!("%{:02X}", raw[at]).bytes());
        raw = &raw[at + 1..];
    }
    out.extend_from_slice(raw);
}
