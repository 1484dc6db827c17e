//! The dirs format and the tree that sums it.
