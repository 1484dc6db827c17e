//! Results for people and for other programs: tables, CSV, JSON, and what the pages share.

pub mod json;
pub mod markup;
pub mod page;
pub mod rows;
pub mod table;
