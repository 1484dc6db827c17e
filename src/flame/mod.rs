//! The folded format, and flame graphs drawn from it.
//!
//! [`from_dirs`] turns dirs into the [`folded`] format.
//!
//! [`reader`] merges lines into a [`tree`], [`scene`] picks and places the frames that the file has room
//! for, and [`svg`] writes them twice: the top level as plain SVG, and all of them as data for the script.
//! In a browser, the script replaces the plain picture with a page that zooms and searches. `main.js`
//! lists the script's files.

mod changes;
pub mod count;
pub mod folded;
pub mod from_dirs;
mod header;
pub mod look;
pub mod merged;
mod name;
pub mod palette;
pub mod reader;
pub mod scene;
mod script_data;
pub mod svg;
pub mod tree;
