//! The code behind the dirflame commands.
//!
//! **This library is internal.** The commands, as `man/` describes them, are the interface, and anything
//! here may change in any release. `man/dirflame-hacking.7` is the guide to working on it.
//!
//! | folder | job |
//! |---|---|
//! | `bin/` | one file for each tool: its usage, options and run |
//! | [`browse`] | the terminal browser, `dirbrowse` |
//! | [`walker`] | the walk of a file system, for `dirwalk` |
//! | [`gpfs`] | list records, templates, and mmapplypolicy's log and policy |
//! | [`html`] | the disk report of `dir2html` |
//! | [`quota`] | quota reports, the advice to their owners, and its mail |
//! | [`trend`] | many scans as growth, a forecast and a chart |
//! | [`trace`] | trace text, perf stacks, block requests and DLM locks |
//! | [`files`] | a listed file: selection, keys, tags, hard links, and its line of output |
//! | [`rank`] | dirtop's rows and formats, and the rules of coldness, main owner and last use |
//! | [`flame`] | the folded format, and the flame graph |
//! | [`page`] | what the interactive pages share: scripts, and a way to pass data to them |
//! | [`dirs`] | the dirs format, its reader, and the tree that sums it |
//! | [`filter`] | what makes a filter: input, threads, output, messages, exit codes and option values |
//!
//! Imports point one way: a folder uses only those that are below it in this table.

pub mod browse;
pub mod dirs;
pub mod files;
pub mod filter;
pub mod flame;
pub mod gpfs;
pub mod html;
pub mod page;
pub mod quota;
pub mod rank;
pub mod trace;
pub mod trend;
pub mod walker;
