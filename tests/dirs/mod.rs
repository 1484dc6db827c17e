//! What all the tools that read dirs have in common.

mod format_2;
mod tags;
mod threads;
