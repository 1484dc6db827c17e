//! What makes a command: options, messages, the mark, its output and its exit status.
//!
//! A tool describes itself in a [`Tool`], and hands its `run` function to [`main`]. That function reads its
//! flags from [`Args`], writes to the [`Output`], and tells the [`Report`] of anything that is wrong.

mod args;
mod damage;
pub mod mark;
pub mod memory;
mod messages;
mod output;
mod report;
mod system;

use std::process::ExitCode;

pub use args::Args;
pub use output::Output;
pub use report::Report;
pub use system::{clean_up_on_death, is_ignored, out_of_threads, usable_threads, widen_pipe};

/// The longest line that any tool reads, without its terminator.
pub const MAX_LINE: usize = 1 << 20;
/// The deepest nesting that any tool reads. The first frame has depth 0.
pub const MAX_DEPTH: usize = 4096;

/// What the shared code needs to know of a command.
pub struct Tool {
    pub name: &'static str,
    /// The text of `--help`, up to the options that every tool has.
    pub usage: &'static str,
    /// The command line that ends `--help`.
    pub example: &'static str,
    pub reads: InputFormat,
    /// Whether its output is always of a format that carries the `# incomplete` mark.
    pub writes_mark: bool,
    /// What the user can do when it runs out of memory.
    pub memory_advice: &'static str,
}

/// What a tool reads, and how to tell the user what else they have given it.
#[derive(Clone, Copy)]
pub struct InputFormat {
    /// The format, as messages name it.
    pub name: &'static str,
    /// From a file's first bytes and its lines' terminator: why it cannot be split into lines, and the remedy.
    pub not_text: fn(&[u8], u8) -> Option<&'static str>,
    /// From a damaged line and the `name` above: the other format that it looks like, and the remedy.
    pub other_format: fn(&[u8], &str) -> Option<String>,
}

/// Why a run ends early.
#[derive(Debug)]
pub enum Error {
    /// The command line is wrong. The exit status is 2, and the message points to `--help`.
    Usage(String),
    /// The input is unusable, or a write failed. The exit status is 2.
    Failed(String),
    /// The same, but the message has been printed already.
    Reported,
    /// Nothing is left to do, because help was printed or the next stage closed the pipe. It is no failure.
    Done,
}

/// The outcome of anything that can end a run.
pub type Result<T> = std::result::Result<T, Error>;

/// Runs a tool, and turns its outcome into the last messages, the mark and the exit code.
pub fn main(tool: &'static Tool, run: fn(&mut Args, &Report, &mut Output) -> Result<()>) -> ExitCode {
    system::prepare(tool);
    let report = Report::new(tool);
    let mut out = Output::stdout();
    if tool.writes_mark {
        out.carry_mark();
    }
    let outcome =
        run(&mut Args::new(std::env::args_os().skip(1), &report), &report, &mut out).and_then(|()| {
            report.summarise();
            out.finish(report.incomplete_reason().as_deref())
        });
    match outcome {
        Ok(()) | Err(Error::Done) => return ExitCode::from(u8::from(report.incomplete_reason().is_some())),
        Err(Error::Usage(what)) => report.error(format_args!("{what}; see {} --help", tool.name)),
        Err(Error::Failed(what)) => report.error(what),
        Err(Error::Reported) => {}
    }
    out.abandon(&format!("{} failed", tool.name));
    ExitCode::from(2)
}

/// An I/O error's text, without its number.
pub fn describe(error: &std::io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_owned()
}
