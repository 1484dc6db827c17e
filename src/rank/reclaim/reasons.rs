//! Why something could be deleted. A wrong row costs someone their work, so every rule errs toward keeping.
//!
//! To add a reason, add a row to [`REASONS`] and a test to `tests/dirtop/reclaim.rs`.

use bstr::ByteSlice;

use crate::dirs::path;
pub use crate::dirs::protected::is_protected;
use crate::text::units::DAY;

/// One row of [`REASONS`].
pub struct Reason {
    /// The word in tables, CSV and JSON.
    pub name: &'static str,
    /// What such a thing is and what deleting it costs, for a reader who is not an admin.
    pub explanation: &'static str,
    /// Whether its files often have hard links elsewhere, so that deleting it frees less than its size.
    pub is_often_linked: bool,
    pub(super) idle: Idle,
    /// Any one of these is enough.
    signs: &'static [Sign],
}

/// For how long all files in a directory must have been unused.
#[derive(Clone, Copy)]
pub(super) enum Idle {
    NotAtAll,
    Seconds(u64),
    /// The age that the user gave.
    AsAsked,
}

enum Sign {
    /// A directory whose path ends with this.
    Ending(&'static str),
    /// A directory whose name starts with this.
    NameStart(&'static str),
    /// A directory with the first name, beside one with the second. The walk must have met the second by
    /// then, so it must sort first.
    Beside(&'static str, &'static str),
    /// A directory that has a subdirectory of this name.
    Holding(&'static str),
    AnyDirectory,
    /// A named file whose name passes this test.
    File(fn(&[u8]) -> bool),
}

/// The safest comes first, and the first that applies counts.
pub static REASONS: [Reason; 5] = [
    Reason {
        name: "trash",
        explanation: "Trash: files that were deleted in a file manager. They take up space until it is emptied.",
        is_often_linked: false,
        idle: Idle::NotAtAll,
        signs: &[Sign::Ending("/.local/share/Trash/"), Sign::NameStart(".Trash-")],
    },
    Reason {
        name: "cache",
        explanation: "Caches: copies that programs fetch or build again when they need them. \
                      Clear them while none of your jobs is running.",
        is_often_linked: true,
        idle: Idle::NotAtAll,
        signs: &[
            Sign::Ending("/.cache/"),
            Sign::Ending("/__pycache__/"),
            Sign::Ending("/.ccache/"),
            Sign::Ending("/.npm/"),
            Sign::Ending("/.apptainer/cache/"),
            Sign::Ending("/.singularity/cache/"),
            Sign::Ending("/.conda/pkgs/"),
            Sign::Beside("pkgs/", "conda-meta/"),
        ],
    },
    Reason {
        name: "environment",
        explanation: "Installed software (conda or Node.js) that nobody has used for 90 days. \
                      Save its list of packages, and it can be installed again.",
        is_often_linked: true,
        idle: Idle::Seconds(90 * DAY),
        signs: &[Sign::Ending("/node_modules/"), Sign::Holding("conda-meta/")],
    },
    Reason {
        name: "core",
        explanation: "Core dumps: what a program leaves when it crashes. They serve only to debug that crash.",
        is_often_linked: false,
        idle: Idle::NotAtAll,
        signs: &[Sign::File(is_core_dump)],
    },
    Reason {
        name: "cold",
        explanation: "Old data: folders in which no file has been read or changed for a long time. \
                      This may be the only copy, so archive what you still need.",
        is_often_linked: false,
        idle: Idle::AsAsked,
        signs: &[Sign::AnyDirectory],
    },
];

/// `core`, `core.DIGITS` or `core.TEXT.DIGITS`.
fn is_core_dump(name: &[u8]) -> bool {
    let is_number = |text: &[u8]| !text.is_empty() && text.iter().all(u8::is_ascii_digit);
    match name.strip_prefix(b"core.").map(|rest| (rest, rest.rsplit_once_str("."))) {
        None => name == b"core",
        Some((rest, None)) => is_number(rest),
        Some((_, Some((text, last)))) => !text.is_empty() && is_number(last),
    }
}

/// The name of a directory, if it tells something about its parent or its siblings.
pub(super) fn as_marker(name: &[u8]) -> Option<&'static str> {
    REASONS.iter().flat_map(|reason| reason.signs).find_map(|sign| match *sign {
        Sign::Beside(_, marker) | Sign::Holding(marker) if marker.as_bytes() == name => Some(marker),
        _ => None,
    })
}

/// A directory, as far as the signs look at it.
pub(super) struct Candidate<'a> {
    pub path: &'a [u8],
    pub name: &'a [u8],
    /// The markers among its earlier siblings, or `None` if those are unknown and any of them may be there.
    pub siblings: Option<&'a [&'static str]>,
    /// The markers among its subdirectories.
    pub children: &'a [&'static str],
}

impl Reason {
    /// Its place in [`REASONS`], which is lower for a safer reason.
    pub fn rank(&self) -> usize {
        REASONS.iter().position(|other| std::ptr::eq(self, other)).expect("every reason is in the table")
    }

    /// Whether a directory has one of the signs, however recently it was used.
    pub(super) fn fits_directory(&self, directory: &Candidate) -> bool {
        self.signs.iter().any(|sign| match *sign {
            Sign::Ending(ending) => directory.path.ends_with(ending.as_bytes()),
            Sign::NameStart(start) => directory.name.starts_with(start.as_bytes()),
            Sign::Beside(name, marker) => {
                directory.name == name.as_bytes()
                    && directory.siblings.is_none_or(|seen| seen.contains(&marker))
            }
            Sign::Holding(marker) => directory.children.contains(&marker),
            Sign::AnyDirectory => true,
            Sign::File(_) => false,
        })
    }
}

/// The reason for a named file, if it has one.
pub(super) fn of_file(name: &[u8]) -> Option<&'static Reason> {
    REASONS
        .iter()
        .find(|reason| reason.signs.iter().any(|sign| matches!(sign, Sign::File(fits) if fits(name))))
}

/// Whether a directory may be a row even while it is in use, as a cache is.
pub(super) fn may_fit_in_use(directory: &Candidate) -> bool {
    REASONS.iter().any(|reason| matches!(reason.idle, Idle::NotAtAll) && reason.fits_directory(directory))
}

/// Whether that holds for the directory at `path` or one above it, as far as the path alone can tell.
pub(super) fn may_be_within_row_in_use(whole_path: &[u8]) -> bool {
    let mut end = 0;
    path::frames(whole_path).any(|name| {
        end += name.len();
        may_fit_in_use(&Candidate { path: &whole_path[..end], name, siblings: None, children: &[] })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_walk_meets_a_marker_before_the_sibling_that_needs_it() {
        for sign in REASONS.iter().flat_map(|reason| reason.signs) {
            if let Sign::Beside(name, marker) = sign {
                assert!(marker < name, "{marker} sorts after {name}");
            }
        }
    }
}
