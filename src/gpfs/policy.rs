//! Our LIST-only policy, and the SHOW layouts that are recognised without `--show`.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::filter::escape::quote;
use crate::filter::{Error, Report, Result, describe};

const POLICY: &str = include_str!("../../scripts/dirflame.policy");

pub const OWN_LAYOUT: &str = "{size} {mode} {kb} nlink={nlink} uid={uid} gid={gid} \
                              atime={atime} mtime={mtime} misc={misc} pool={pool} fileset={fileset}";
pub const SCALE_FLAME_DIR_LAYOUT: &str = "{size} {mode} {kb}";

/// The policy for `-I defer`, or with an EXEC script for `-I yes`.
pub fn text(exec: Option<&OsStr>, report: &Report) -> Result<String> {
    let Some(exec) = exec else { return Ok(POLICY.into()) };
    // mmapplypolicy starts the script from a folder of its own.
    let path =
        std::path::absolute(exec).map_err(|error| Error::Usage(format!("EXEC: {}", describe(&error))))?;
    // An absolute path may be meant for other nodes.
    if Path::new(exec).is_relative()
        && !path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    {
        report.warn(format_args!(
            "{} is not a program; give EXEC's whole path",
            quote(path.as_os_str().as_encoded_bytes())
        ));
    }
    match path.to_str() {
        Some(path) if !path.contains(|c: char| c.is_control() || "'`".contains(c)) => {
            Ok(POLICY.replace("EXEC ''", &format!("EXEC '{path}'")))
        }
        _ => Err(Error::Usage(format!(
            "a policy cannot quote the path {}",
            quote(path.as_os_str().as_encoded_bytes())
        ))),
    }
}
