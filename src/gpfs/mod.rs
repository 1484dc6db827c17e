//! What mmapplypolicy writes.
