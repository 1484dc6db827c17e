//! The code behind the dirflame commands.
//!
//! **This library is internal.** The commands, as `man/` describes them, are the interface;
//! anything here may change in any release.
//!
//! | folder | job |
//! |---|---|
//! | `bin/` | one file per tool: usage, options, run |
//! | [`gpfs`] | list records, templates, mmapplypolicy's log and policy |
//! | [`files`] | a listed file: selection, keys, tags, hard links, and its line of output |
//! | [`flame`] | the folded format, layout, SVG |
//! | [`trace`] | trace text, perf stacks, block requests, DLM locks |
//! | [`rank`] | dirtop's rows and formats; the rules of coldness, main owner and last use |
//! | [`dirs`] | the dirs format, the table, spilling, the walk in tree order |
//! | [`filter`] | what makes a filter: input lines, output, messages, exit codes, option values, escapes |
//!
//! Imports point one way: `bin` → `gpfs` → `files`, `flame`, `trace` → `dirs` → `filter`.

pub mod dirs;
pub mod files;
pub mod filter;
pub mod flame;
pub mod gpfs;
pub mod html;
pub mod page;
pub mod rank;
pub mod trace;
pub mod trend;
