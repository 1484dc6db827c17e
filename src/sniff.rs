//! Guesses what unusable input is, so that the message can name the remedy. No data is read this way.

use bstr::ByteSlice;

use crate::cli::InputFormat;

pub const PARQUET_MAGIC: &[u8] = b"PAR1";
const MAGIC_NUMBERS: [(&[u8], &str); 6] = [
    (
        PARQUET_MAGIC,
        "this is Parquet, which only gpfs-list2files reads, and not from a pipe or beside text; \
         for its sums, run: gpfs-list2files --all --records FILE | gpfs-list2dir --tag all | ...",
    ),
    (b"\xff\xfe", "this is UTF-16 text; convert it: iconv -f UTF-16 -t UTF-8 FILE | ..."),
    (b"\xfe\xff", "this is UTF-16 text; convert it: iconv -f UTF-16 -t UTF-8 FILE | ..."),
    (b"PERFILE2", "this is perf.data; print it: perf script -i FILE | ..."),
    (b"2ELIFREP", "this is perf.data; print it: perf script -i FILE | ..."),
    (b"\x17\x08\x44tracing", "this is a trace.dat; print it: trace-cmd report -i FILE | ..."),
];

/// If a file's first bytes show that it cannot be split into lines, this says what it is and what to do.
fn not_text(start: &[u8], terminator: u8) -> Option<&'static str> {
    if let Some((_, what)) = MAGIC_NUMBERS.iter().find(|(magic, _)| start.starts_with(magic)) {
        return Some(what);
    }
    let is_one_line = !start.contains(&terminator);
    match start {
        [1..=127, 0, 1..=127, 0, 1..=127, 0, ..] => {
            Some("this is UTF-16 text; convert it: iconv -f UTF-16LE -t UTF-8 FILE | ...")
        }
        [0, 1..=127, 0, 1..=127, 0, 1..=127, ..] => {
            Some("this is UTF-16 text; convert it: iconv -f UTF-16BE -t UTF-8 FILE | ...")
        }
        _ if terminator == 0 => (is_one_line && start.contains(&b'\n'))
            .then_some("its records end in newlines, not in NUL; leave out -0"),
        _ if is_list_record(start) && start.lines().next().is_some_and(|first| first.contains(&0)) => {
            Some("its records end in NUL; read it with gpfs-list2dir -0")
        }
        _ if is_one_line && start.trim_ascii_end().contains(&b'\r') && !start.contains(&0) => {
            Some("its lines end in CR alone; convert it: tr '\\r' '\\n' < FILE | ...")
        }
        _ => None,
    }
}

const fn named(name: &'static str) -> InputFormat {
    InputFormat { name, not_text, other_format }
}

pub const LIST: InputFormat = named("a list from mmapplypolicy");
pub const DIRS: InputFormat = named("dirs");
pub const FOLDED: InputFormat = named("folded stacks");
pub const PERF_SCRIPT: InputFormat = named("the output of perf script");
pub const BLOCK_TRACE: InputFormat = named("a block I/O trace");
pub const DLM_TRACE: InputFormat = named("a DLM trace");

/// Names the format that `line` looks like, and what to do with that. It gives `None` if the line looks like
/// nothing, or like the `wanted` format; then it is merely damaged.
pub fn other_format(line: &[u8], wanted: &str) -> Option<String> {
    let line = &line[..line.len().min(4096)];
    let cells = |separator: &'static str| line.splitn_str(4, separator).collect::<Vec<_>>();
    let is_dirs_row = |cells: &[&[u8]]| cells.len() == 4 && cells[..3].iter().all(|cell| is_number(cell));
    let has = |text: &str| line.contains_str(text);
    let (format, remedy) = if is_prepare_record(line) {
        ("the output of mmapplypolicy -I prepare", "scan with -I defer instead")
    } else if is_list_record(line) || line.starts_with(b"[I] ") {
        (LIST.name, "pass it through gpfs-list2dir")
    } else if is_dirs_row(&cells("\t")) {
        (DIRS.name, "read it with dirsum, dirtop or dir2folded")
    } else if matches!(cells("\t")[..], [value, path] if is_number(value) && (path.starts_with(b".") || path.contains(&b'/')))
    {
        (
            "recursive totals from dirsum -r or du",
            "they would count twice: use dirsum without -r, gpfs-list2dir --du for the output of du -k, \
             or a list from dirwalk or find",
        )
    } else if wanted == DIRS.name
        && has("/")
        && [",", ";", " "].into_iter().any(|separator| is_dirs_row(&cells(separator)))
    {
        ("dirs whose TABs were replaced", "separate the four columns by TABs")
    } else if has("block_rq_") {
        (BLOCK_TRACE.name, "read it with iohist, or with perf2folded if perf script printed it")
    } else if has(" dlm_") || has(" dlm:dlm_") {
        (DLM_TRACE.name, "read it with dlm2timeline")
    } else if is_perf_frame(line) {
        (PERF_SCRIPT.name, "pass it through perf2folded")
    } else if line.starts_with(b"<?xml") || line.starts_with(b"<svg") {
        ("an SVG picture", "open it in a browser")
    } else if is_folded(line) {
        (FOLDED.name, "draw them with folded2svg or flamegraph.pl")
    } else {
        return None;
    };
    (format != wanted).then(|| format!("{format}; {remedy}"))
}

fn is_number(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

fn is_list_record(line: &[u8]) -> bool {
    let words = line.split_str(" ").skip_while(|word| word.starts_with(b"<"));
    words.take(3).filter(|word| is_number(word)).count() == 3 && line.contains_str(" -- ")
}

fn is_prepare_record(line: &[u8]) -> bool {
    let is_hex = |field: &&[u8]| !field.is_empty() && field.iter().all(u8::is_ascii_hexdigit);
    line.split_str(":").take_while(is_hex).count() >= 4 && line.contains(&b'!')
}

/// Whether the line has the shape `ADDRESS SYMBOL (MODULE)`.
fn is_perf_frame(line: &[u8]) -> bool {
    line.trim_ascii_start().split_once_str(" ").is_some_and(|(address, rest)| {
        address.iter().all(u8::is_ascii_hexdigit) && rest.contains_str(" (") && rest.ends_with(b")")
    })
}

fn is_folded(line: &[u8]) -> bool {
    line.rsplit_once_str(" ")
        .is_some_and(|(stack, count)| is_number(count) && (stack.contains(&b';') || stack.ends_with(b"/")))
}
