//! The format of packed scans, written and read. dirs(5) describes every byte.
//!
//! A packed scan is the text of sorted dirs in small zstd frames, with an index in frames that zstd skips.
//! Sorted paths make each subtree one run of lines. The index is a tree of such runs.
//!
//! | file | job |
//! |---|---|
//! | `container` | numbered blocks, their checksums, and the table that finds them |
//! | `head` | what a reader must know of the whole text |
//! | `listing` | the parts of one large directory, each with a digest |
//! | `summaries`, `tag_sets` | the sums of a part for each set of tags, and the dictionaries of those sets |
//! | `outline` | the directories that a picture of the whole scan shows |
//! | `packer`, `indexer`, `parts` | take lines, and write the file |
//! | `indexed` | answers questions from the index, and from the text that it points to |

pub mod container;
mod head;
pub mod indexed;
mod indexer;
mod listing;
mod outline;
mod packer;
mod parts;
mod summaries;
mod tag_sets;

pub use indexed::LargestCandidate;
pub use packer::{DEFAULT_FRAME_SIZE, Packer, check_order};
