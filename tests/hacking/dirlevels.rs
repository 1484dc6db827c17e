use dirflame::cli::{self, Args, Output, Report, Result, Tool};
use dirflame::dirs::{self, Column, Sums};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::visit::walk::{Directory, Visitor};
use dirflame::{scan::Reader, sniff, sum::Builder};

static TOOL: Tool = Tool {
    name: "dirlevels",
    usage: concat!("Usage: dirlevels [SCAN]", dirflame::read_options_help!()),
    example: "dirlevels scan.dirs.zst",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: dirs::MEMORY_ADVICE,
};

struct KbByDepth(Vec<i128>);

impl Visitor for KbByDepth {
    type State = usize;

    fn enter(&mut self, dir: &Directory, _: Option<&mut usize>) -> Result<usize> {
        self.0.resize(self.0.len().max(dir.depth + 1), 0);
        Ok(dir.depth)
    }

    fn line(&mut self, depth: &mut usize, sums: &Sums, _: &[u8]) -> Result<()> {
        self.0[*depth] += i128::from(Column::Kb.of(sums));
        Ok(())
    }
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = ReadOptions::keeping(KeptTags::Only(&[]));
    args.read_flags(|flag, args| options.take_flag(flag, args))?;
    let (reader, builder) = (Reader::new(&options, report), Builder::new(report));
    let (scan, _) = reader.open_scan(args.files(), builder)?;
    let levels = scan.walk(KbByDepth(Vec::new()))?.0;
    (0..).zip(levels).try_for_each(|(depth, kb)| writeln!(out, "{depth}\t{kb}"))
}

fn main() -> std::process::ExitCode {
    cli::main(&TOOL, run)
}
