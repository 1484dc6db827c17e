//! Whose a row mainly is.

use std::cmp::Reverse;

use crate::dirs::Census;

/// Whether any line of a scan names its owner.
pub fn is_known(census: &Census) -> bool {
    census.has_tag("user") || census.has_tag("uid")
}

/// The owner with the largest share above zero, counting entries of every type. On a tie it is the owner
/// that sorts first, so `Owner` should sort by name.
pub fn main_owner<Owner: Ord, Share: Ord + Default>(
    shares: impl IntoIterator<Item = (Owner, Share)>,
) -> Option<Owner> {
    let holders = shares.into_iter().filter(|(_, share)| *share > Share::default());
    holders.map(|(owner, share)| (Reverse(share), owner)).min().map(|(_, owner)| owner)
}
