//! Whose a row mainly is.

use std::cmp::Reverse;

use crate::dirs::{Census, tags};

/// The tags that can name an owner, the better one first.
const OWNER_TAGS: [&str; 2] = ["user", "uid"];

/// Whether any line of a scan names its owner.
pub fn is_known(census: &Census) -> bool {
    OWNER_TAGS.iter().any(|name| census.has_tag(name))
}

/// The owner of a line's entries, with the escapes of a tag. It is empty if the line does not say.
pub fn of_line(line_tags: &[u8]) -> &[u8] {
    OWNER_TAGS.iter().find_map(|name| tags::value_of(line_tags, name)).unwrap_or_default()
}

/// The owner with the largest share above zero, counting entries of every type. On a tie it is the owner
/// that sorts first, so `Owner` should sort by name.
pub fn main_owner<Owner: Ord, Share: Ord + Default>(
    shares: impl IntoIterator<Item = (Owner, Share)>,
) -> Option<Owner> {
    let holders = shares.into_iter().filter(|(_, share)| *share > Share::default());
    holders.map(|(owner, share)| (Reverse(share), owner)).min().map(|(_, owner)| owner)
}
