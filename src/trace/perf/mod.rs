//! The samples that `perf script` prints, summed by stack.

mod event_name;
mod fold;
mod frame;
mod header;
mod sample;
mod symbol;

pub use fold::fold;

/// Which samples perf2folded folds, how it weighs them, and how it names their frames.
#[derive(Default)]
pub struct Options {
    /// Adds the process id to the command.
    pub pid: bool,
    /// Adds the process id and the thread id to the command.
    pub tid: bool,
    pub mark_kernel: bool,
    pub mark_jit: bool,
    /// Adds the address to frames that have no symbol.
    pub addresses: bool,
    /// Adds the file and line that `perf script -F +srcline` prints under a frame.
    pub source_lines: bool,
    /// Finishes the Rust names that perf leaves half demangled.
    pub demangle: bool,
    /// The event to fold. Without it, the first sample's event is folded.
    pub event: Option<Vec<u8>>,
    /// Weighs a block event by the size of its request, and not by its period.
    pub weigh_by_bytes: bool,
}
