//! The directories that belong to the file system or its tape software, and that nobody should be told to delete.

/// The value of `left_out` on a line that stands for such a directory somewhere in its own directory's subtree.
pub const STAND_IN: &str = "protected";

/// `name` ends with its slash.
pub fn is_protected(name: &[u8]) -> bool {
    matches!(name, b".snapshots/" | b".snapshot/" | b".SpaceMan/" | b".ltfsee/") || name.starts_with(b".mm")
}
