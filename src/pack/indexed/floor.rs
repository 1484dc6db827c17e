//! Finds from the digests alone how large a directory or file must be to have a chance in a ranking.

use std::collections::BinaryHeap;

use super::Indexed;
use crate::pack::container::Kind;
use crate::select::under::Reach;
use crate::visit::walk::Subtree;

/// What one subtree holds of the candidates for a ranking, for [`Indexed::floor`].
pub enum Largest {
    /// The subtree is itself a candidate, of this size, and holds no other.
    Itself(i64),
    /// The largest candidate in the subtree has this size.
    Within(i64),
    /// Only the subtree's large children can tell.
    Unknown,
}

impl Indexed<'_> {
    /// A size that at least `count` candidates reach, found from the digests alone. It is 0 if they cannot tell.
    pub fn floor(&self, count: usize, largest: &dyn Fn(&Subtree) -> Largest) -> i64 {
        if self.options.has_filter() || count as u64 > self.blocks.count(Kind::Index) {
            return 0;
        }
        // Each entry has the size of a subtree's largest candidate, whether that candidate has been counted already,
        // and the subtree's position in `nodes`.
        let (mut queue, mut nodes) = (BinaryHeap::from([(i64::MAX, true, 0)]), vec![Some(self.top())]);
        let mut missing = count;
        while let Some((size, is_counted, at)) = queue.pop() {
            missing = missing.saturating_sub(usize::from(!is_counted));
            if missing == 0 {
                return size;
            }
            let Some(node) = nodes[at].take() else { continue };
            let (mut may_be_same, parts) = (true, self.parts(&node));
            for child in parts.iter().filter_map(|part| node.child(part, 0)) {
                let found = match self.options.under.reach(&child.path) {
                    Reach::Nothing => continue,
                    Reach::Some => Largest::Unknown,
                    Reach::All => largest(&self.subtree(&child, &|| child.digest.total)),
                };
                let (child_size, is_counted) = match found {
                    Largest::Unknown => (i64::MAX, true),
                    Largest::Itself(own) | Largest::Within(own) => {
                        (own, own == size && std::mem::take(&mut may_be_same))
                    }
                };
                queue.push((child_size, is_counted, nodes.len()));
                nodes.push(Some(child).filter(|_| !matches!(found, Largest::Itself(_))));
            }
        }
        0
    }
}
