//! Kernel trace text: perf stacks, block requests and DLM locks.

pub mod block;
pub mod dlm;
mod event;
pub mod perf;
pub mod reader;
pub mod time;
mod words;
