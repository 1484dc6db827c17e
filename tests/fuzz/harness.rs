//! Runs a filter's code on bytes, as its binary would on files.
//! `man/dirflame-hacking.7` says how to start the fuzzer.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use dirflame::cli::{Args, Output, Report, Result, Tool};
use dirflame::dirs::format::parse_line;
use dirflame::dirs::tags;
use dirflame::files::{Action, FileQuery, Selection, SumOptions};
use dirflame::gpfs::{ListOptions, ListScan};
use dirflame::scan::Reader;
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sum::Builder;
use tempfile::NamedTempFile;

static TOOL: Tool = Tool {
    name: "fuzz",
    usage: "",
    example: "",
    reads: dirflame::sniff::DIRS,
    writes_mark: false,
    memory_advice: "",
};

/// What `job` wrote, if it did not refuse the input.
pub fn filter(
    input: &[u8],
    job: impl FnOnce(Vec<OsString>, &Report, &mut Output) -> Result<()>,
) -> Option<Vec<u8>> {
    let [source, sink] = [(); 2].map(|()| NamedTempFile::new().unwrap());
    std::fs::write(&source, input).unwrap();
    let mut out = Output::to_file(sink.reopen().unwrap());
    job(vec![source.path().into()], &Report::new(&TOOL), &mut out).ok()?;
    out.finish(None).unwrap();
    Some(std::fs::read(sink).unwrap())
}

fn args<'r>(words: &[&[u8]], report: &'r Report) -> Args<'r> {
    Args::new(words.iter().map(|word| OsString::from_vec(word.to_vec())), report)
}

/// Checks that every line is spelled as a reader would spell it, and gives the sum of FILES.
pub fn check_dirs(dirs: &[u8]) -> i128 {
    let lines = str::from_utf8(dirs).expect("dirs are UTF-8").split_terminator('\n');
    let files = lines.filter(|line| !line.starts_with('#')).map(|line| {
        let fields = parse_line(line.as_bytes(), true).unwrap();
        assert_eq!(Some(&*fields.path), line.split('\t').nth(3).map(str::as_bytes));
        assert!(fields.tags.is_empty() || tags::respell(fields.tags).unwrap() == fields.tags);
        i128::from(fields.sums[1])
    });
    files.sum()
}

/// What `dirsum` writes with these options and this limit on memory.
pub fn dirsum(dirs: &[u8], options: &[&[u8]], memory: u64) -> Option<Vec<u8>> {
    filter(dirs, |files, report, out| {
        let mut read = ReadOptions::keeping(KeptTags::AsChosen);
        args(options, report).read_flags(|flag, args| read.take_flag(flag, args))?;
        let new_builder = || Builder::with_limit(memory, None, report);
        let (scan, summary) = Reader::new(&read, report).writing_to(out).open_scan(files, new_builder()?)?;
        summary.write_head(out)?;
        scan.into_tree(new_builder()?)?.write(1, out)
    })
}

/// Reads a list as `gpfs-list2dir` does with these options, and checks that its dirs are well spelled and
/// count no line twice.
pub fn check_list(list: &[u8], options: &[&[u8]]) {
    let dirs = filter(list, |files, report, out| {
        let (mut reading, mut selection, mut sums) = <(ListOptions, Selection, SumOptions)>::default();
        args(options, report).read_flags(|flag, args| {
            assert!(
                reading.take_flag(flag, args)?
                    || selection.take_flag(flag, args)?
                    || sums.take_flag(flag, args)?
            );
            Ok(())
        })?;
        ListScan::run(files, &reading, &FileQuery::new(selection, Action::Sum(sums), report)?, report, out)
    });
    let most_records = list.split(|byte| matches!(byte, b'\n' | b'\r' | 0)).count();
    assert!(check_dirs(&dirs.unwrap_or_default()) <= most_records as i128);
}
