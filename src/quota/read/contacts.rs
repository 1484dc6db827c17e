//! CONTACTS: who gets the mail about a quota.

use std::ffi::OsStr;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::Text;
use super::sheet::{Row, Sheet};
use crate::cli::{Error, Report, Result};
use crate::dirs::path;
use crate::quota::model::spelled;
use crate::quota::{Kind, Quota};
use crate::text::escape::quote;

const NAME: &[&str] = &["name"];
const MAIL: &[&str] = &["mail", "email"];

/// An address that is safe to put in a header.
#[derive(Clone, PartialEq)]
pub struct Mailbox {
    pub person: Option<String>,
    pub address: String,
}

impl Mailbox {
    /// Reads `ann@example.org` or `Ann <ann@example.org>`.
    pub fn parse(text: &str) -> Option<Mailbox> {
        let (person, address) = match text.trim().strip_suffix('>') {
            Some(rest) => rest.split_once('<')?,
            None => ("", text.trim()),
        };
        let person = person.trim().trim_matches('"');
        let is_plain = |part: &str, marks: &str| {
            part.split('.').all(|word| {
                !word.is_empty()
                    && word.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
            })
        };
        let (local, domain) = address.split_once('@')?;
        // A leading hyphen would pass for an option of sendmail.
        let is_valid =
            is_plain(local, "#$&'*+-=?^_`{}~") && !local.starts_with('-') && is_plain(domain, "-_");
        (is_valid && !person.contains(|letter: char| letter.is_control() || letter == '@')).then(|| Mailbox {
            person: Some(person.into()).filter(|_| !person.is_empty()),
            address: address.into(),
        })
    }
}

struct Contact {
    /// The owner's name, in the spelling of a quota's name.
    name: Vec<u8>,
    /// Without a kind, the row is for every quota of that name.
    kind: Option<Kind>,
    mailboxes: Vec<Mailbox>,
}

/// The rows of CONTACTS, by their names in lower case.
pub struct Contacts {
    pub file_name: String,
    by_name: HashMap<Vec<u8>, Vec<Contact>>,
}

impl Contacts {
    pub fn read(file: &OsStr, report: &Report) -> Result<Contacts> {
        let text = Text::read(file, report)?;
        let is_header = |row: &Row| row.position(NAME).and(row.position(MAIL)).is_some();
        let sheet = Sheet::find(&text, is_header).ok_or_else(|| {
            Error::Failed(format!("{}: wanted a table whose header has the columns name and mail", text.name))
        })?;
        let columns = [sheet.column(NAME)?, sheet.column(MAIL)?, sheet.column(&["type"])?];
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for row in sheet.typed_rows()? {
            let contact = Contact::parse(columns.map(|column| row.cell(column)))
                .map_err(|why| sheet.fault(row, why))?;
            by_name.entry(contact.name.to_ascii_lowercase()).or_default().push(contact);
        }
        Ok(Contacts { file_name: text.name.clone(), by_name })
    }

    /// Everyone who is listed under a quota's name, or else under its number. A name in another letter case
    /// counts unless `is_taken` says that it is some other quota's own.
    pub fn of(&self, quota: &Quota, is_taken: impl Fn(&[u8]) -> bool) -> Vec<Mailbox> {
        let mut mailboxes = Vec::<Mailbox>::new();
        for name in quota
            .raw_names()
            .map(|raw| if quota.kind == Kind::Path { quota.name.clone() } else { spelled(&raw) })
        {
            let fits = |contact: &&Contact| {
                contact.kind.is_none_or(|kind| kind == quota.kind)
                    && (contact.name == name || !is_taken(&contact.name))
            };
            let contacts = self.by_name.get(&name.to_ascii_lowercase()).into_iter().flatten().filter(fits);
            for mailbox in contacts.flat_map(|contact| &contact.mailboxes) {
                if !mailboxes.iter().any(|other| other.address.eq_ignore_ascii_case(&mailbox.address)) {
                    mailboxes.push(mailbox.clone());
                }
            }
            if !mailboxes.is_empty() {
                break;
            }
        }
        mailboxes
    }
}

impl Contact {
    fn parse([typed_name, mail, kind]: [&[u8]; 3]) -> std::result::Result<Contact, String> {
        let mut name = Vec::new();
        match typed_name {
            [] => return Err("the row has no name".into()),
            [b'/', ..] | [b'.', b'/', ..] => path::push_respelled(&mut name, typed_name),
            _ => name = spelled(super::kept::name_and_id(typed_name, Kind::User).0),
        }
        let known = Kind::CHOICES.into_iter().find(|choice| choice.0.as_bytes().eq_ignore_ascii_case(kind));
        if known.is_none() && !kind.is_empty() {
            return Err(format!("the type {} is none of fileset, user, group and path", quote(kind)));
        }
        let pieces = mail.split(|byte| b",;".contains(byte)).filter(|piece| !piece.trim_ascii().is_empty());
        let mailbox = |piece: &[u8]| {
            Mailbox::parse(&piece.to_str_lossy()).ok_or_else(|| {
                format!(
                    "{} is no address such as ann@example.org; part several with commas",
                    quote(piece.trim_ascii())
                )
            })
        };
        let mailboxes = pieces.map(mailbox).collect::<std::result::Result<_, _>>()?;
        Ok(Contact { name, kind: known.map(|choice| choice.1), mailboxes })
    }
}
