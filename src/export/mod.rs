//! A scan in a form for someone else: ncdu's, or a part for each owner.

pub mod ncdu;
pub mod split;
