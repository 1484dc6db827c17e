//! Runs the built tools as a user would. It is one program, since linking dozens took most of a rebuild.

mod browser;
mod common;
mod compressed_input;
mod dir2folded;
mod dir2html;
mod dir2ncdu;
mod diranon;
mod dirdiff;
mod dirflame_scan;
mod dirpack;
mod dirs;
mod dirsum;
mod dirtop;
mod dirtrend;
mod dirwalk;
mod dlm2timeline;
mod every_tool;
mod faults;
mod folded2svg;
mod gpfs_list2dir;
mod gpfs_list2files;
mod iohist;
mod manual;
mod page;
mod perf2folded;
mod pipeline;
