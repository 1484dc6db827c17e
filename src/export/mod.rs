//! A scan in a form for someone else: ncdu's, packed, or a part for each owner.

pub mod ncdu;
pub mod packed;
pub mod split;
pub mod spool;
