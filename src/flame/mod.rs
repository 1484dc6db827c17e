//! The folded format, and flame graphs drawn from it.
//!
//! [`reader`] merges lines into a [`tree`], [`scene`] picks and places the frames that the picture
//! has room for, and [`svg`] writes them, with the script that zooms and searches.

pub mod count;
mod detail;
pub mod folded;
pub mod palette;
pub mod reader;
pub mod scene;
pub mod svg;
pub mod tree;
pub mod unit;
