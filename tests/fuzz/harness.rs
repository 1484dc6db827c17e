//! Runs a filter's code on bytes, as its binary would on files.
//! `.crate/Cargo.toml` says how to start the fuzzer.

use std::ffi::OsString;

use dirflame::dirs::format::parse_line;
use dirflame::filter::{Input, Output, Report, Result, Tool};
use dirflame::gpfs::{Options, Scan};
use tempfile::NamedTempFile;

static TOOL: Tool =
    Tool { name: "fuzz", usage: "", example: "", reads: "", writes_mark: false, memory_advice: "" };

/// What `job` wrote, if it did not refuse the input.
pub fn filter(
    input: &[u8],
    job: impl FnOnce(Vec<OsString>, &Report, &mut Output) -> Result<()>,
) -> Option<Vec<u8>> {
    let [source, sink] = [(); 2].map(|()| NamedTempFile::new().unwrap());
    std::fs::write(&source, input).unwrap();
    let mut out = Output::to_file(sink.reopen().unwrap());
    job(vec![source.path().into()], &Report::new(&TOOL), &mut out).ok()?;
    out.flush().unwrap();
    Some(std::fs::read(sink).unwrap())
}

/// Checks that a dirs reader takes every line as it is spelled, and gives the sum of FILES.
pub fn check_dirs(dirs: &[u8]) -> i128 {
    let lines = str::from_utf8(dirs).expect("dirs are UTF-8").split_terminator('\n');
    let files = lines.map(|line| {
        let ([_, files, _], path) = parse_line(line.as_bytes(), true).unwrap();
        assert_eq!(Some(&*path), line.split('\t').nth(3).map(str::as_bytes));
        i128::from(files)
    });
    files.sum()
}

/// Reads a list, and checks that its dirs are well spelled and count no line twice.
pub fn check_list(list: &[u8], options: Options, terminator: u8) {
    let dirs = filter(list, |files, report, out| {
        Scan::new(options, terminator == 0, report)?
            .run(Input::with_terminator(files, terminator, report)?, out)
    });
    assert!(check_dirs(&dirs.unwrap_or_default()) <= list.split(|&byte| byte == terminator).count() as i128);
}
