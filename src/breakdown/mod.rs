//! A scan, cut down to the sums that one page can carry: its largest directories by owner, age, kind and state.
//!
//! | step | files |
//! |---|---|
//! | The lines of the scan are dealt out to one extract for each page. | `distribute`, `vocabulary`, `extract` |
//! | An extract is ranked, and what is too small for any page is summed. | `importance`, `tops`, `condense` |
//! | It is summed into a model, within the limits of one try at a page. | `gather`, `fate`, `model` |

pub mod condense;
pub mod distribute;
pub mod extract;
pub mod fate;
pub mod gather;
pub mod importance;
pub mod model;
mod tops;
pub mod vocabulary;
