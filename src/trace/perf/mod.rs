//! The samples that `perf script` prints, summed by stack.

mod fold;
mod frame;
mod header;
mod stacks;
mod symbol;

pub use fold::fold;

#[derive(Default)]
pub struct Options {
    pub pid: bool,
    pub tid: bool,
    pub mark_kernel: bool,
    pub mark_jit: bool,
    pub addresses: bool,
    /// Without it, the first sample's event is folded.
    pub event: Option<Vec<u8>>,
    pub weigh_by_bytes: bool,
}
