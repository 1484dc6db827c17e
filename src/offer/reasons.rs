//! Why something could be deleted. A reason must be true of everything in its row, and a wrong row costs someone
//! their work, so every rule errs toward keeping.

use bstr::ByteSlice;

use crate::dirs::path;
use crate::text::units::DAY;

/// One row of [`REASONS`].
pub struct Reason {
    /// The word in tables, CSV and JSON.
    pub name: &'static str,
    /// What such a thing is and what deleting it costs, for a reader who is not an admin. It is true of a scan
    /// without access times too.
    pub explanation: &'static str,
    /// Whether its files often have hard links elsewhere, so that deleting it frees less than its size.
    pub is_often_linked: bool,
}

/// The safest comes first.
pub static REASONS: [Reason; 5] = [
    Reason {
        name: "trash",
        explanation: "Trash: files that were deleted in a file manager. They take up space until it is emptied.",
        is_often_linked: false,
    },
    Reason {
        name: "cache",
        explanation: "Caches: copies that programs fetch or build again when they need them. \
                      Clear them while none of your jobs is running.",
        is_often_linked: true,
    },
    Reason {
        name: "environment",
        explanation: "Installed software (conda or Node.js) that nobody has used for 90 days. \
                      Save its list of packages, and it can be installed again.",
        is_often_linked: true,
    },
    Reason {
        name: "core",
        explanation: "Core dumps, over 30 days old: what a program leaves when it crashes. \
                      The name is the only evidence; the command \"file\" tells for sure.",
        is_often_linked: false,
    },
    Reason {
        name: "cold",
        explanation: "Old data: folders in which every file is old. \
                      This may be the only copy, so archive what you still need.",
        is_often_linked: false,
    },
];

static TRASH: &Reason = &REASONS[0];
pub(super) static CACHE: &Reason = &REASONS[1];
pub static ENVIRONMENT: &Reason = &REASONS[2];
pub static CORE: &Reason = &REASONS[3];
pub static COLD: &Reason = &REASONS[4];

/// For how long software, and a cache that it may run from, must have been unused.
pub(super) const SOFTWARE_AGE: u64 = 90 * DAY;
pub(super) const CORE_AGE: u64 = 30 * DAY;

pub const CONDA_META: &[u8] = b"conda-meta/";
pub const NODE_MODULES: &[u8] = b"node_modules/";

/// The caches that no program runs from, as the ends of their paths.
const DISPOSABLE_CACHES: [&[u8]; 8] = [
    b"/__pycache__/",
    b"/.apptainer/cache/",
    b"/.cache/ccache/",
    b"/.cache/pip/",
    b"/.cache/thumbnails/",
    b"/.ccache/",
    b"/.npm/_cacache/",
    b"/.singularity/cache/",
];

/// The caches that programs may run from, or link to.
const LIVE_CACHES: [&[u8]; 4] =
    [b"/.cache/huggingface/hub/", b"/.cache/torch/", b"/.cache/uv/", b"/.conda/pkgs/"];

#[rustfmt::skip]
const ENVIRONMENT_PARTS: [&str; 25] = [
    "bin/", "cmake/", "compiler_compat/", "conda-meta/", "condabin/", "doc/", "etc/", "fonts/", "include/",
    "lib/", "lib64/", "libexec/", "man/", "mkspecs/", "phrasebooks/", "pkgs/", "plugins/", "qml/",
    "resources/", "sbin/", "share/", "shell/", "ssl/", "translations/", "var/",
];

impl Reason {
    /// Its place in [`REASONS`], which is lower for a safer reason.
    pub fn rank(&self) -> usize {
        REASONS.iter().position(|other| std::ptr::eq(self, other)).expect("every reason is in the table")
    }
}

/// The reason that a directory has however recently it was used, if it has one.
#[inline]
pub fn by_name(path: &[u8]) -> Option<&'static Reason> {
    let uid = path[path::parent(path).len()..].strip_prefix(b".Trash-");
    let is_users_trash =
        matches!(uid, Some([uid @ .., b'/']) if !uid.is_empty() && uid.iter().all(u8::is_ascii_digit));
    if is_users_trash || path.ends_with(b"/.local/share/Trash/") {
        return Some(TRASH);
    }
    DISPOSABLE_CACHES.iter().any(|ending| path.ends_with(ending)).then_some(CACHE)
}

/// Whether a directory is a cache that programs may run from, wherever it is.
#[inline]
pub(super) fn is_live_cache(path: &[u8]) -> bool {
    LIVE_CACHES.iter().any(|ending| path.ends_with(ending))
}

/// Whether a directory is a project's [`NODE_MODULES`]. One in `lib/` is part of an installed program, and one inside
/// another stands or falls with that.
#[inline]
pub fn are_project_modules(path: &[u8]) -> bool {
    path.strip_suffix(NODE_MODULES).is_some_and(|parent| {
        parent.ends_with(b"/") && !parent.ends_with(b"/lib/") && !parent.contains_str("/node_modules/")
    })
}

/// Whether conda's packages make a subdirectory of this name. `envs/` does not count, so each environment in it is
/// judged alone.
#[inline]
pub(super) fn is_usual_in_environment(name: &[u8]) -> bool {
    let is_toolchain = name.ends_with(b"-linux-gnu/") && name.contains_str("-conda");
    is_toolchain || ENVIRONMENT_PARTS.iter().any(|usual| usual.as_bytes() == name)
}
