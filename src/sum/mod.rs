//! Sums and sorts lines. A [`Builder`] adds them to tables, which it spills to disk when they are full, and
//! gives a [`Tree`].

mod builder;
mod levels;
mod rollup;
pub mod table;
mod tree;
mod write;

pub use builder::{Batcher, Builder};
pub use levels::Levels;
pub use table::{Interner, SummedNode};
pub use tree::Tree;
