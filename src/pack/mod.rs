//! The format of packed scans, written and read. dirs(5) describes every byte.
//!
//! A packed scan is the text of sorted dirs in small zstd frames, with an index in frames that zstd skips.
//! Sorted paths make each subtree one run of lines. The index is a tree of the large ones.
//!
//! | file | job |
//! |---|---|
//! | `container` | numbered blocks, their checksums, and the table that finds them |
//! | `head` | what a reader must know of the whole text |
//! | `listing` | the parts of one large directory: runs of lines, and large subdirectories |
//! | `summaries` | the sums of a subtree for each set of tags |
//! | `tag_sets` | what is known of each distinct set of tags |
//! | `indexer` | the walk that makes the listings |
//! | `packer` | takes lines, and writes the file |
//! | `indexed`, `text_cache` | answer questions from the index, and from the text that it points to |

pub mod container;
pub mod head;
pub mod indexed;
mod indexer;
pub mod listing;
mod packer;
pub mod summaries;
mod tag_sets;
mod text_cache;

pub use indexed::Largest;
pub use packer::{DEFAULT_FRAME_SIZE, Packer, check_order};
