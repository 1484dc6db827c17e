//! The code behind the dirflame commands.
//!
//! **This library is internal.** The commands, as `man/` describes them, are the interface, and anything
//! here may change in any release. `man/dirflame-hacking.7` is the guide to working on it.
//!
//! | folder | job |
//! |---|---|
//! | `bin/` | one file for each tool: its usage, options and run |
//! | [`browse`] | the terminal browser, `dirbrowse` |
//! | [`job`] | running a scan, and the nightly archive |
//! | [`parquet`] | a list of files as Parquet, written and read |
//! | [`walker`] | the walk of a file system, for `dirwalk` |
//! | [`gpfs`] | list records, templates, and mmapplypolicy's log and policy |
//! | [`files`] | a listed file: selection, keys, tags, hard links, and its line of output |
//! | [`html`] | the disk report of `dir2html` |
//! | [`breakdown`] | a scan, cut down to the sums that one such page can carry |
//! | [`quota`] | quota reports, the advice to their owners, and its mail |
//! | [`trend`] | many scans as growth, a forecast and a chart |
//! | [`trace`] | trace text, perf stacks, block requests and DLM locks |
//! | [`flame`] | the folded format, and the flame graph |
//! | [`rank`] | dirtop's rows and formats |
//! | [`export`] | a scan for someone else: ncdu's format, or a part for each owner |
//! | [`change`] | what changed between two scans |
//! | [`scan`] | opening a scan, as text or packed |
//! | [`pack`] | the packed format, written and read |
//! | [`sum`] | the table that sums and sorts, and its spill |
//! | [`offer`] | the rules of what is cold, and of what may be offered for deletion |
//! | [`visit`] | the walk that every report is written against |
//! | [`select`] | conditions, ages and patterns of paths |
//! | [`dirs`] | the text format alone: line, path, tags, scan line |
//! | [`render`] | tables, CSV, JSON, and what the pages share |
//! | [`sniff`] | what each format looks like, for the message about a wrong input |
//! | [`io`] | input as lines, threads, temporary files and published folders |
//! | [`cli`] | options, messages, output, the mark and the exit status |
//! | [`text`] | lines, digits, escapes, units and the calendar |
//!
//! Imports point one way: a folder uses only those that are below it in this table.

pub mod breakdown;
pub mod browse;
pub mod change;
pub mod cli;
pub mod dirs;
pub mod export;
pub mod files;
pub mod flame;
pub mod gpfs;
pub mod html;
pub mod io;
pub mod job;
pub mod offer;
pub mod pack;
pub mod parquet;
pub mod quota;
pub mod rank;
pub mod render;
pub mod scan;
pub mod select;
pub mod sniff;
pub mod sum;
pub mod text;
pub mod trace;
pub mod trend;
pub mod visit;
pub mod walker;
