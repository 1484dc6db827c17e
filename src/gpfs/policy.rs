//! Our LIST-only policy, and the SHOW layouts that are recognised without `--show`.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::cli::{Error, Report, Result, describe};
use crate::text::escape::quote;

const POLICY: &str = include_str!("../../scripts/dirflame.policy");

/// The words that m4 acts on even without arguments, and the starts of such words.
const M4_WORDS: [&str; 12] = [
    "__", "change", "debug", "divert", "divnum", "dnl", "dumpdef", "m4", "sysval", "trace", "unix", "windows",
];

/// What the policy of earlier releases shows.
pub const OWN_LAYOUT: &str = "{size} {mode} {kb} nlink={nlink} uid={uid} gid={gid} \
                              atime={atime} mtime={mtime} misc={misc} pool={pool} fileset={fileset}";
/// What our policy shows.
pub const OWN_LAYOUT_WITH_BTIME: &str = "{size} {mode} {kb} nlink={nlink} uid={uid} gid={gid} \
     atime={atime} mtime={mtime} btime={btime} misc={misc} pool={pool} fileset={fileset}";
/// What the policy of scale-flame-dir shows.
pub const SCALE_FLAME_DIR_LAYOUT: &str = "{size} {mode} {kb}";

/// The policy. `exec` is the script that gets each batch under `-I yes`, and a policy for `-I defer` has none.
/// `opts` is the text that mmapplypolicy passes to that script after the batch's name.
pub fn text(exec: Option<&OsStr>, opts: Option<&OsStr>, report: &Report) -> Result<String> {
    let Some(exec) = exec else { return Ok(POLICY.into()) };
    let mut clause = format!("EXEC {}", string_literal(script_path(exec, report)?.as_os_str())?);
    if let Some(opts) = opts {
        clause += &format!(" OPTS {}", string_literal(opts)?);
    }
    Ok(POLICY.replace("EXEC ''", &clause))
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The script's absolute path, since mmapplypolicy starts it from a folder of its own.
fn script_path(exec: &OsStr, report: &Report) -> Result<PathBuf> {
    let path =
        std::path::absolute(exec).map_err(|error| Error::Usage(format!("EXEC: {}", describe(&error))))?;
    // A path that was given as absolute may be meant for other nodes, so it need not exist here.
    if Path::new(exec).is_relative() && !is_program(&path) {
        report.warn(format_args!(
            "{} is not a program; give EXEC's whole path",
            quote(path.as_os_str().as_encoded_bytes())
        ));
    }
    Ok(path)
}

/// `text` as a string of the policy language.
///
/// mmapplypolicy first runs a policy through m4, with `[` and `]` as the quotes. m4 knows nothing of SQL's
/// strings, so text that it would change is put inside its quotes too. They nest, but have no escape.
fn string_literal(text: &OsStr) -> Result<String> {
    let is_quotable = |text: &&str| {
        !text.contains(|c: char| c.is_control() || "'`".contains(c)) && has_paired_brackets(text)
    };
    let Some(text) = text.to_str().filter(is_quotable) else {
        return Err(Error::Usage(format!(
            "a policy cannot quote {}; choose a path in UTF-8 without quotes, control characters or unpaired brackets",
            quote(text.as_encoded_bytes())
        )));
    };
    // `(` could start the arguments of any macro, and `#` starts a comment.
    let m4_may_change = text.contains(['[', '(', '#']) || M4_WORDS.iter().any(|word| text.contains(word));
    Ok(if m4_may_change { format!("'[{text}]'") } else { format!("'{text}'") })
}

fn has_paired_brackets(text: &str) -> bool {
    let depth_at_end = text.chars().try_fold(0_usize, |depth, c| match c {
        '[' => Some(depth + 1),
        ']' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth_at_end == Some(0)
}
