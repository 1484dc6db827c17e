//! Guesses what unusable input is, so that the message can name the remedy. No data is read this way.

use bstr::ByteSlice;

const MAGIC_NUMBERS: [(&[u8], &str); 9] = [
    (b"\x1f\x8b", "this is gzip data; unpack it: zcat FILE | ..."),
    (b"\x28\xb5\x2f\xfd", "this is zstd data; unpack it: zstdcat FILE | ..."),
    (b"\xfd7zXZ", "this is xz data; unpack it: xzcat FILE | ..."),
    (b"BZh91AY", "this is bzip2 data; unpack it: bzcat FILE | ..."),
    (b"\xff\xfe", "this is UTF-16 text; convert it: iconv -f UTF-16 -t UTF-8 FILE | ..."),
    (b"\xfe\xff", "this is UTF-16 text; convert it: iconv -f UTF-16 -t UTF-8 FILE | ..."),
    (b"PERFILE2", "this is perf.data; print it: perf script -i FILE | ..."),
    (b"2ELIFREP", "this is perf.data; print it: perf script -i FILE | ..."),
    (b"\x17\x08\x44tracing", "this is a trace.dat; print it: trace-cmd report -i FILE | ..."),
];

/// What a file is, if its first lines show that it is not text that we can split.
pub fn not_text(start: &[u8], terminator: u8) -> Option<&'static str> {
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

pub struct Format {
    /// The tool that reads it, if only one does.
    pub reader: &'static str,
    /// Ends the sentence "it looks like ...".
    pub advice: &'static str,
}

pub fn format_of(line: &[u8]) -> Option<Format> {
    let line = &line[..line.len().min(4096)];
    let cells = |separator: &'static str| line.splitn_str(4, separator).collect::<Vec<_>>();
    let is_dirs_row = |cells: &[&[u8]]| cells.len() == 4 && cells[..3].iter().all(|cell| is_number(cell));
    let has = |text: &str| line.contains_str(text);
    let (reader, advice) = if is_prepare_record(line) {
        ("", "the output of mmapplypolicy -I prepare, which has no SHOW; scan with -I defer instead")
    } else if is_list_record(line) || line.starts_with(b"[I] ") {
        ("gpfs-list2dir", "a list or other output of mmapplypolicy; pass it through gpfs-list2dir")
    } else if is_dirs_row(&cells("\t")) {
        ("", "dirs, which dirsum, dirtop and dir2folded read")
    } else if matches!(cells("\t")[..], [value, [b'/' | b'.', ..] | [.., b'/']] if is_number(value)) {
        ("", "recursive totals (dirsum -r, or du), which would count twice; use dirsum without -r")
    } else if [",", ";", " ", "|"].into_iter().any(|separator| is_dirs_row(&cells(separator)) && has("/")) {
        ("gpfs-list2dir", "dirs whose TABs were replaced; the four columns must be separated by TABs")
    } else if has("block_rq_") {
        ("iohist", "a block I/O trace, which iohist reads (and perf2folded, if perf script printed it)")
    } else if has(" dlm_") || has(" dlm:dlm_") {
        ("dlm2timeline", "a DLM trace, which dlm2timeline reads")
    } else if is_perf_frame(line) {
        ("perf2folded", "the output of perf script; pass it through perf2folded")
    } else if line.starts_with(b"<?xml") || line.starts_with(b"<svg") {
        ("", "an SVG picture; open it in a browser")
    } else if is_folded(line) {
        ("folded2svg", "folded stacks, which folded2svg and flamegraph.pl read")
    } else {
        return None;
    };
    Some(Format { reader, advice })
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

/// `ADDRESS SYMBOL (MODULE)`
fn is_perf_frame(line: &[u8]) -> bool {
    line.trim_ascii_start().split_once_str(" ").is_some_and(|(address, rest)| {
        address.iter().all(u8::is_ascii_hexdigit) && rest.contains_str(" (") && rest.ends_with(b")")
    })
}

fn is_folded(line: &[u8]) -> bool {
    line.rsplit_once_str(" ")
        .is_some_and(|(stack, count)| is_number(count) && (stack.contains(&b';') || stack.ends_with(b"/")))
}
