//! The terminal browser, `dirbrowse`.
//!
//! ```text
//! key ─ keys ─ state ─ request ─ answers (a thread of its own) ─ reply ─ state ─ screen
//! ```
//!
//! Each screen is one question to a packed scan, which [`crate::rank`] answers as it would for `dirtop`.
//! Only `session` and `terminal` know of a terminal, so all the rest can be tested without one.
//!
//! | file | job |
//! |---|---|
//! | `session` | the loop that passes on keys, requests and replies |
//! | `terminal` | takes the terminal, and gives it back however the run ends |
//! | `screen/` | draws the state |
//! | `keys`, `search` | how each key changes the state, and keys that are typed ahead |
//! | `state`, `marks` | where the user is, and what is needed next |
//! | `answers/` | puts questions to the scans, their diff, and the list of files |
//! | `table`, `shelf`, `remarks` | the rows of an answer, their order, and what is said of them |
//! | `view`, `question` | what can be asked, and the `dirtop` command that asks the same |
//! | `scan_file` | opens a scan, and packs it if it is not packed |

pub mod answers;
pub mod keys;
pub mod marks;
pub mod question;
mod remarks;
pub mod scan_file;
pub mod screen;
mod search;
pub mod session;
pub mod shelf;
pub mod state;
pub mod table;
pub mod terminal;
pub mod view;
