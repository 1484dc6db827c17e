//! dirflame-scan and its EXEC programs, against the stand-in for mmapplypolicy.

mod deferred;
mod exec_scripts;
mod nodes;
mod saved;
mod walk;

use crate::common::{sh, skip};

/// `fake PROGRAM BODY` puts a script first on PATH. Our programs look beside themselves first, so they go there too.
/// `on TYPE COMMAND...` runs a command to which the table of mounts gives `$TMP` that type.
pub const FUNCTIONS: &str = r#"
    fake() {
        mkdir -p $TMP/bin; printf '#!/bin/sh\n%s\n' "$2" > $TMP/bin/$1; chmod +x $TMP/bin/$1
        for own in dirflame-{scan,shard,nightly}; do [[ -e $TMP/bin/$own ]] || cp $(type -P $own) $TMP/bin; done
        PATH=$TMP/bin:$PATH
    }
    on() {
        echo "1 0 0:1 / / rw - $1 none rw" > $TMP/mounts
        unshare -rm sh -c 'mount --bind $TMP/mounts /proc/$$/mountinfo && exec "$@"' sh "${@:2}"
    }
"#;

pub fn can_mount() -> bool {
    let can = sh("unshare -rm mount -t tmpfs none $TMP", "").code == Some(0);
    if !can {
        skip("the right to mount in a user namespace");
    }
    can
}
