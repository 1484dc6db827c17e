//! A quota report, and scans → who is near a limit, and what would help.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::change::Comparison;
use dirflame::cli;
use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::dirs::{self, path};
use dirflame::io::threads;
use dirflame::quota::formats::{self, QuotaDocument, QuotaFormat};
use dirflame::quota::mail::{self, Contacts, Mailbox, Mailing};
use dirflame::quota::{self, Inquiry, Kind, Quota, Quotas};
use dirflame::rank::formats::Labels;
use dirflame::text::escape::quote;
use dirflame::text::units::Decimal;

static TOOL: Tool = Tool {
    name: "dirquota",
    usage: "\
Usage: dirquota [OPTION]... QUOTAS [SCAN]...
       dirquota --mail CONTACTS --from ADDRESS -o DIR [OPTION]... QUOTAS SCAN...
List who is near a quota, the fullest first, and from a scan, what they could free.
QUOTAS is from mmrepquota -Y, mmlsquota -Y or repquota -O csv, or a table of limits.

      --over PERCENT     keep the quotas that are this full or more, in space or in files
      --type TYPE        keep only fileset, user, group or path
      --name NAME        keep only this owner; repeatable
      --device NAME      the file system, in a report that has several
      --reclaim AGE      count what is unused for AGE as cold (default 1y)
      --no-moves         count renames, recalls and migrations as growth and loss
      --format FORMAT    table (default), csv, json, prometheus or advice
      --label NAME=VALUE add a label to every Prometheus series; repeatable
      --footer FILE      end each advice with this text
      --mail CONTACTS    write the advice as messages, to the addresses in this table
      --from ADDRESS     their sender
  -o, --output DIR       the folder for them
      --attach PAGES     add each owner's page from this folder of dir2html --split
  -j, --threads N        read with N threads (default: one for each core, up to 8)",
    example: "mmrepquota -Y fs0 | dirquota --over 90 - scan.dirs.zst",
    reads: dirflame::sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

#[derive(Default)]
struct Options {
    over: Option<Decimal>,
    kind: Option<Kind>,
    names: Vec<Vec<u8>>,
    device: Option<Vec<u8>>,
    age: Option<u64>,
    comparison: Comparison,
    format: Option<QuotaFormat>,
    labels: Labels,
    footer: Option<OsString>,
    contacts: Option<OsString>,
    from: Option<Mailbox>,
    folder: Option<PathBuf>,
    pages: Option<PathBuf>,
    threads: Option<usize>,
}

fn main() -> ExitCode {
    cli::main(&TOOL, run)
}

fn parse_options(args: &mut Args) -> Result<Options> {
    let mut options = Options::default();
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--over" => {
                let parse = |text: &str| Decimal::parse(text.strip_suffix('%').unwrap_or(text));
                options.over = Some(args.parsed("a percentage such as 90", parse)?)
            }
            "--type" => options.kind = Some(args.choice(&Kind::CHOICES)?),
            "--name" => options.names.push(args.bytes()?),
            "--device" => options.device = Some(args.bytes()?),
            "--reclaim" => options.age = options.age.max(Some(args.age()?)),
            "--format" => options.format = Some(args.choice(&QuotaFormat::CHOICES)?),
            "--label" => options.labels.add_fixed(&args.bytes()?)?,
            "--footer" => options.footer = Some(args.value()?),
            "--mail" => options.contacts = Some(args.value()?),
            "--from" => {
                options.from = Some(args.parsed("an address such as storage@example.org", Mailbox::parse)?)
            }
            "-o" | "--output" => options.folder = Some(args.value()?.into()),
            "--attach" => options.pages = Some(args.value()?.into()),
            "-j" | "--threads" => options.threads = Some(args.threads()?),
            _ if options.comparison.take_flag(&flag) => {}
            _ => return Err(args.unknown()),
        }
    }
    formats::LABELS.iter().try_for_each(|name| options.labels.check_name("--label", name))?;
    Ok(options)
}

impl Options {
    /// Why the options and the files cannot go together, if they cannot.
    fn conflict(&self, files: &[OsString]) -> Option<&'static str> {
        let writes_mail = self.contacts.is_some();
        Some(if files.is_empty() {
            "name the file of quotas, or - for stdin"
        } else if files.iter().chain(&self.contacts).chain(&self.footer).filter(|file| *file == "-").count()
            > 1
        {
            "only one of the files can be stdin"
        } else if writes_mail && (self.from.is_none() || self.folder.is_none() || files.len() < 2) {
            "--mail needs --from ADDRESS, -o DIR, and a scan after the file of quotas"
        } else if writes_mail && self.format.is_some() {
            "--mail writes the advice, so it takes no --format"
        } else if !writes_mail && (self.from.is_some() || self.folder.is_some() || self.pages.is_some()) {
            "--from, -o and --attach go with --mail"
        } else if self.footer.is_some() && !writes_mail && self.format != Some(QuotaFormat::Advice) {
            "--footer goes with --format advice or --mail"
        } else if self.labels.has_fixed() && self.format != Some(QuotaFormat::Prometheus) {
            "--label goes with --format prometheus"
        } else {
            return None;
        })
    }

    /// Whether a quota is full enough. One whose usage is unknown is not.
    fn is_over(&self, quota: &Quota) -> bool {
        let Some(percent) = self.over else { return true };
        quota.allowances().into_iter().any(|(_, allowance)| {
            allowance.load().is_some_and(|(amount, limit)| {
                percent.times(limit).is_some_and(|least| amount * 100 >= least)
            })
        })
    }

    /// Drops the quotas that are not asked for, as far as that is known before the scan is read.
    fn narrow(&self, quotas: &mut Quotas, report: &Report) -> Result<()> {
        self.kind.inspect(|&kind| quotas.keep_kind(kind));
        let sort = self.kind.map_or("quota", Kind::name);
        if let Some(name) =
            self.names.iter().find(|name| !quotas.wanted.iter().any(|quota| is_called(quota, name)))
        {
            return Err(Error::Failed(format!(
                "{} has no {sort} called {} with a limit",
                quotas.file_name,
                quote(name)
            )));
        } else if quotas.wanted.is_empty() {
            report.note(format_args!("{} has no {sort} with a limit", quotas.file_name));
        }
        let is_kept_table = quotas.is_kept_table;
        quotas.keep(|quota| {
            (self.names.is_empty() || self.names.iter().any(|name| is_called(quota, name)))
                && (is_kept_table || self.is_over(quota))
        });
        Ok(())
    }
}

fn is_called(quota: &Quota, name: &[u8]) -> bool {
    if quota.kind != Kind::Path {
        let numbered = quota.id.map(|id| [name, format!("#{id}").as_bytes()].concat());
        return quota.raw_names().any(|own| own == name || Some(own) == numbered);
    }
    let mut spelled = Vec::new();
    path::push_respelled(&mut spelled, name);
    quota.name == spelled
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = parse_options(args)?;
    let mut files = args.files();
    if let Some(conflict) = options.conflict(&files) {
        return Err(Error::Usage(conflict.into()));
    }
    let mut quotas = quota::read(&files.remove(0), options.device.as_deref(), report)?;
    options.narrow(&mut quotas, report)?;
    let footer = options.footer.as_ref().map(|file| quota::read_footer(file, report)).transpose()?;
    let footer = footer.as_deref().filter(|footer| !footer.is_empty());
    let mailing = match (&options.contacts, options.from.take(), options.folder.take()) {
        (Some(contacts), Some(from), Some(folder)) => {
            mail::refuse_incomplete(report)?;
            Some(Mailing::new(
                Contacts::read(contacts, &quotas, report)?,
                from,
                folder,
                options.pages.take(),
                report,
            )?)
        }
        _ => None,
    };
    let (age, threads) =
        (options.age.unwrap_or(quota::DEFAULT_AGE), options.threads.unwrap_or_else(threads::default_threads));
    let mut assessment = Inquiry { quotas: &quotas, age, comparison: options.comparison.clone(), threads }
        .assess(files, report)?;
    assessment.standings.retain(|standing| options.is_over(&standing.quota));
    if let Some(reason) = assessment.refusal {
        let message = format!("the scan cannot tell what could be freed: {reason}");
        if mailing.is_some() || options.format == Some(QuotaFormat::Advice) {
            return Err(Error::Failed(message));
        }
        report.warn(message);
    }
    if let Some(mailing) = mailing {
        return mailing.write(&assessment, footer, report);
    }
    let incomplete = report.incomplete_reason();
    QuotaDocument {
        assessment: &assessment,
        incomplete: incomplete.as_deref(),
        labels: &options.labels,
        footer,
    }
    .write(options.format.unwrap_or(QuotaFormat::Table), out)
}
