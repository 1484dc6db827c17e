//! CONTACTS: who gets the mail about a quota.

use std::collections::BTreeSet;
use std::ffi::OsStr;

use bstr::ByteSlice;
use hashbrown::{HashMap, HashSet};

use super::Text;
use super::sheet::{Sheet, SheetRow};
use crate::cli::{Error, Report, Result};
use crate::dirs::path;
use crate::quota::model::spelled;
use crate::quota::{Kind, Quota, Quotas};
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
    kind: Option<Kind>,
    line: u64,
    mailboxes: Vec<Mailbox>,
}

/// The rows of CONTACTS, by their names in lower case.
pub struct Contacts {
    pub file_name: String,
    /// What is wrong with the rows that could not be read. Each costs only its own mail.
    pub faults: Vec<String>,
    by_name: HashMap<Vec<u8>, Vec<Contact>>,
    /// The names of all quotas, as they are spelled.
    spellings: HashSet<Vec<u8>>,
    /// Whom each name or number in lower case may mean.
    meanings: HashMap<Vec<u8>, BTreeSet<Kind>>,
}

impl Contacts {
    pub fn read(file: &OsStr, quotas: &Quotas, report: &Report) -> Result<Contacts> {
        let text = Text::read(file, report)?;
        let is_header = |row: &SheetRow| row.position(NAME).and(row.position(MAIL)).is_some();
        let sheet = Sheet::find(&text, is_header).ok_or_else(|| {
            Error::Failed(format!("{}: wanted a table whose header has the columns name and mail", text.name))
        })?;
        let columns = [sheet.column(NAME)?, sheet.column(MAIL)?, sheet.column(&["type"])?];
        let (mut by_name, mut faults) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for row in sheet.typed_rows()? {
            match sheet
                .fitting(row)
                .and_then(|row| Contact::parse(columns.map(|column| row.cell(column)), row.line))
            {
                Ok(contact) => by_name.entry(contact.name.to_ascii_lowercase()).or_default().push(contact),
                Err(why) => faults.push(format!("{}:{}: {why}", text.name, row.line)),
            }
        }
        let mut meanings = HashMap::<_, BTreeSet<_>>::new();
        // Most users have a group of their own name, which nobody means unless it has a limit.
        for quota in quotas.all().filter(|quota| quota.kind != Kind::Group || quota.has_limit()) {
            for name in names_of(quota) {
                meanings.entry(name.to_ascii_lowercase()).or_default().insert(quota.kind);
            }
        }
        let spellings = quotas.all().map(|quota| quota.name.clone()).collect();
        Ok(Contacts { file_name: text.name.clone(), faults, by_name, spellings, meanings })
    }

    /// Everyone who is listed under a quota's name, or else under its number. It fails if one of them may be meant
    /// for another quota, since advice names private paths.
    pub fn of(&self, quota: &Quota) -> std::result::Result<Vec<Mailbox>, String> {
        let mut mailboxes = Vec::<Mailbox>::new();
        for name in names_of(quota) {
            let lower_case = name.to_ascii_lowercase();
            // A contact in another letter case is someone else's only if both spellings are names of quotas.
            let is_taken = |other| self.spellings.contains(other) && self.spellings.contains(&quota.name);
            let rival =
                self.meanings.get(&lower_case).into_iter().flatten().find(|&&kind| kind != quota.kind);
            for contact in self.by_name.get(&lower_case).into_iter().flatten() {
                if contact.kind.is_some_and(|kind| kind != quota.kind)
                    || (contact.name != name && is_taken(&contact.name))
                {
                    continue;
                } else if let (None, Some(rival)) = (contact.kind, rival) {
                    let [one, other] = [quota.kind.min(*rival), quota.kind.max(*rival)].map(Kind::name);
                    let (file, line, name) = (&self.file_name, contact.line, quote(&contact.name));
                    return Err(format!(
                        "{file}:{line}: {name} is both a {one} and a {other}; say which in a column type"
                    ));
                }
                for mailbox in &contact.mailboxes {
                    if !mailboxes.iter().any(|other| other.address.eq_ignore_ascii_case(&mailbox.address)) {
                        mailboxes.push(mailbox.clone());
                    }
                }
            }
            if !mailboxes.is_empty() {
                break;
            }
        }
        Ok(mailboxes)
    }
}

/// A quota's name and its number, as a contact has them.
fn names_of(quota: &Quota) -> impl Iterator<Item = Vec<u8>> {
    [quota.name.clone()].into_iter().chain(quota.id.map(|id| id.to_string().into_bytes()))
}

impl Contact {
    fn parse([typed_name, mail, kind]: [&[u8]; 3], line: u64) -> std::result::Result<Contact, String> {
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
        Ok(Contact { name, kind: known.map(|choice| choice.1), line, mailboxes })
    }
}
