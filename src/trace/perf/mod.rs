//! The samples that `perf script` prints, summed by stack.

mod event_name;
mod fold;
mod frame;
mod header;
mod options;
mod rust_name;
mod sample;
mod stacks;
mod symbol;

pub use fold::fold;
pub use options::Options;
