//! The advice as messages in a folder, ready for `sendmail -t`. Nothing is sent.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use mail_builder::MessageBuilder;
use mail_builder::headers::address::Address;
use mail_builder::headers::raw::Raw;
use siphasher::sip128::SipHasher;

pub use super::read::contacts::{Contacts, Mailbox};
use super::{Advice, Assessment, Kind, Quota, Standing, some_names};
use crate::cli::{Error, Report, Result, describe};
use crate::dirs::tags;
use crate::io::folder::{self, Access, Folder};
use crate::rank::formats::counted;
use crate::text::calendar::clock;
use crate::text::escape::printable;

const SUFFIX: &str = ".eml";

/// All that a run needs to write mail. It is made before the scan is read, so that a slip costs no time.
pub struct Mailing {
    contacts: Contacts,
    from: Mailbox,
    path: PathBuf,
    folder: Folder,
    /// A folder of `dir2html --split`.
    pages: Option<PathBuf>,
}

impl Mailing {
    pub fn new(
        contacts: Contacts,
        from: Mailbox,
        path: PathBuf,
        pages: Option<PathBuf>,
        report: &Report,
    ) -> Result<Mailing> {
        if let Some(pages) = &pages {
            std::fs::read_dir(pages).map_err(|error| cannot_read(pages, &error))?;
        }
        Ok(Mailing {
            contacts,
            from,
            folder: Folder::create(&path, &[SUFFIX], Access::Private, report)?,
            path,
            pages,
        })
    }

    /// Writes one message for each owner. A user's quotas in several filesets share one.
    /// A faulty contact fails the run, but only after the others' messages are written.
    pub fn write(mut self, assessment: &Assessment, footer: Option<&str>, report: &Report) -> Result<()> {
        refuse_incomplete(report)?;
        let mut by_owner = BTreeMap::<_, Vec<&Standing>>::new();
        for standing in &assessment.standings {
            by_owner.entry((standing.quota.kind, &standing.quota.name)).or_default().push(standing);
        }
        let mut faults = std::mem::take(&mut self.contacts.faults);
        let (mut written, mut without_address, mut without_page) = (0, Vec::new(), Vec::new());
        for standings in by_owner.values() {
            let quota = &standings[0].quota;
            // Usage is unknown only for an owner that the scan lacks, and a warning has said so already.
            if quota.percent().is_none() {
                continue;
            }
            let recipients = match self.contacts.of(quota) {
                Ok(recipients) => recipients,
                Err(fault) => {
                    faults.extend((!faults.contains(&fault)).then_some(fault));
                    continue;
                }
            };
            if recipients.is_empty() {
                without_address.push(quota.label());
                continue;
            }
            let page = self.page_of(quota)?;
            without_page.extend((self.pages.is_some() && page.is_none()).then(|| quota.label()));
            let advice = Vec::from_iter(standings.iter().map(|standing| Advice::new(standing, assessment)));
            let name =
                format!("{}-{}", quota.kind.name(), folder::file_name(&tags::unescaped(&quota.name), SUFFIX));
            self.folder.add(name, &self.message(&advice, footer, &recipients, page)?)?;
            written += 1;
        }
        self.folder.publish_beside_earlier(report)?;
        // Each is named, however many there are, since each is someone who will not be told.
        if !without_address.is_empty() {
            let (file, names) = (&self.contacts.file_name, without_address.join(", "));
            report.warn(format_args!("no mail was written for {names}; add an address to {file}"));
        }
        if let Some(names) = some_names(without_page.into_iter()) {
            report.warn(format_args!(
                "no page is attached for {names}; make the pages with dir2html --split and that type"
            ));
        }
        report.note(format_args!(
            "{} in {}; none has been sent",
            counted(written, "message"),
            shown(&self.path)
        ));
        let Some(last) = faults.pop() else { return Ok(()) };
        faults.iter().for_each(|fault| report.warn(fault));
        Err(Error::Failed(format!("{last}; only the other contacts have their mail")))
    }

    /// The file name and the text of the page of an owner's name or number, if there is one.
    fn page_of(&self, quota: &Quota) -> Result<Option<(String, Vec<u8>)>> {
        let Some(pages) = &self.pages else { return Ok(None) };
        for file_name in quota.raw_names().map(|name| folder::file_name(&name, ".html")) {
            match std::fs::read(pages.join(&file_name)) {
                Ok(html) if kind_of_page(&html).is_none_or(|kind| kind == quota.kind) => {
                    return Ok(Some((file_name, html)));
                }
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    return Err(cannot_read(&pages.join(file_name), &error));
                }
                _ => {}
            }
        }
        Ok(None)
    }

    fn message(
        &self,
        advice: &[Advice],
        footer: Option<&str>,
        recipients: &[Mailbox],
        page: Option<(String, Vec<u8>)>,
    ) -> Result<Vec<u8>> {
        let mut text = Vec::from_iter(advice.iter().map(Advice::text)).join("\n\n");
        if page.is_some() {
            text += "\nThe attached page shows where all your data is. Open it in a web browser.\n";
        }
        text.extend(footer.map(|footer| format!("\n{footer}\n")));
        let as_address =
            |mailbox: &Mailbox| Address::new_address(mailbox.person.clone(), mailbox.address.clone());
        let (time, domain) = (clock(), self.from.address.rsplit('@').next().unwrap_or_default());
        let id = SipHasher::new().hash(format!("{}{text}", recipients[0].address).as_bytes()).as_u128();
        let mut message = MessageBuilder::new()
            .from(as_address(&self.from))
            .to(Address::new_list(recipients.iter().map(as_address).collect()))
            // A mail program would decode what follows `=?`, so a name could smuggle other text in.
            .subject(advice[0].headline.replace("=?", "=\\x3f"))
            .date(time)
            .message_id(format!("{time}.{id:032x}@{domain}"))
            // It keeps out-of-office replies from coming back.
            .header("Auto-Submitted", Raw::new("auto-generated"))
            .text_body(text);
        if let Some((file_name, html)) = page {
            message = message.attachment("text/html", file_name, html);
        }
        let bytes = message
            .write_to_vec()
            .map_err(|error| Error::Failed(format!("cannot make a message: {error}")))?;
        // sendmail takes the line ends of the local system.
        Ok(bytes.replace("\r\n", "\n"))
    }
}

/// People act on a mail, and cannot see the warnings that came with it.
pub fn refuse_incomplete(report: &Report) -> Result<()> {
    match report.incomplete_reason() {
        Some(reason) => Err(Error::Failed(format!("no mail is written from incomplete input ({reason})"))),
        None => Ok(()),
    }
}

/// A user and a fileset may have one name, and the page of one must not go to the other. The title of a page
/// from `dir2html --split` ends with its tag.
fn kind_of_page(html: &[u8]) -> Option<Kind> {
    let (_, tag) = html.split_once_str("</title>")?.0.rsplit_once_str(" · ")?;
    Kind::of_tag(str::from_utf8(tag).ok()?)
}

fn shown(path: &Path) -> String {
    printable(path.as_os_str().as_encoded_bytes())
}

fn cannot_read(path: &Path, error: &std::io::Error) -> Error {
    Error::Failed(format!("{}: {}", shown(path), describe(error)))
}
