//! The manual's recipe for a whole purge, run on a real tree.

use crate::common::{Ran, need, sh};
use crate::gpfs_list2dir::recipes::{is_root, recipe};

/// Every file but `new` is a year old. `keep` and the checkpoints are exempt, and `home` is outside the area.
const TREE: &str = r#"
    cd $TMP; export STAND_IN_OLD_TREE=1
    mkdir -p work tree/home tree/scratch/{keep,late,run/.SpaceMan}; cd tree/scratch
    for name in ../home/old keep/old late/old run/{old,new,reused,ripening,a.ckpt,.SpaceMan/db,-rf,'a b '} $'run/line\nend\r'; do
        echo data > "$name"; [[ $name == run/new || $name == run/ripening ]] || touch -d '1 year ago' "$name"
    done
    ln run/old run/link; sync -f .; cd $TMP
    printf '# agreed until March\r\n%s/ \r\n\r\n*.ckpt\r\n' $TMP/tree/scratch/keep > exempt.txt"#;

fn with_purge(steps: &str) -> Option<Ran> {
    need("zstd").filter(|_| is_root())?;
    let script = recipe("gpfs-list2files.1", "A whole purge").replace("$TMP/tree/tmp", "work");
    Some(sh(&format!("{TREE}\ncat > purge; chmod +x purge\n{steps}"), script))
}

#[test]
fn only_what_was_warned_of_and_is_still_unused_and_not_exempt_goes() {
    let steps = "set -e; ./purge warn; cut -f5 owners/$(id -un).tsv | sed 's,.*/scratch/,,' | LC_ALL=C sort
         touch tree/scratch/run/reused; touch -d '1 year ago' tree/scratch/run/ripening
         echo $TMP/tree/scratch/late >> exempt.txt
         ./purge list; ./purge remove; echo changes:; ./purge check
         echo left:; find tree -type f -printf '%P\\n' | LC_ALL=C sort";
    let Some(ran) = with_purge(steps) else { return };
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    ran.exits(0).prints(
        "late/old\nrun/-rf\nrun/a b \nrun/line\\x0aend\\x0d\nrun/link\nrun/old\nrun/reused\n\
         changes:\nleft:\nhome/old\nscratch/keep/old\nscratch/late/old\nscratch/run/.SpaceMan/db\n\
         scratch/run/a.ckpt\nscratch/run/new\nscratch/run/reused\nscratch/run/ripening\n",
    );
}

#[test]
fn the_check_shows_a_file_that_went_without_being_listed() {
    let steps = "set -e; ./purge warn; ./purge list; ./purge remove; rm tree/scratch/keep/old
         ./purge check | cut -f2- | sed s,$TMP/tree,,";
    let Some(ran) = with_purge(steps) else { return };
    ran.exits(0).prints("-1→-5→/scratch/keep/\n");
}

#[test]
fn a_stale_exemption_or_an_incomplete_scan_leaves_no_list() {
    for (fault, cause) in [
        ("mv tree/scratch/keep{,_v1}", "/scratch/keep/\" matches no record"),
        ("export STAND_IN_SKIPPED=1", "'skipped'"),
    ] {
        let steps = format!(
            "./purge warn && ./purge list || exit; rm -r owners; {fault}
             ./purge list; echo $?; ./purge warn; echo $?; ls -d purge* warned* owners doomed 2> /dev/null"
        );
        let Some(ran) = with_purge(&steps) else { return };
        ran.prints("1\n1\npurge\npurged.list\n").says(cause);
    }
}

#[test]
fn what_is_used_or_swapped_after_the_last_scan_stays() {
    let steps = "set -e; chmod 755 .; chown -R 4000001 tree; chown 4000002 tree/scratch/run/-rf; ./purge warn; ./purge list
         touch -a tree/scratch/run/reused; rm -r tree/scratch/late; ln -s ../home tree/scratch/late
         ./purge remove; find tree -type f \\( -name old -o -name reused -o -name -rf \\) -printf '%P\\n' | LC_ALL=C sort";
    let Some(ran) = with_purge(steps) else { return };
    // The owner of `-rf` may not write in its directory, and root does not do it for them.
    ran.exits(0)
        .prints("home/old\nscratch/keep/old\nscratch/run/-rf\nscratch/run/reused\n")
        .says("Permission denied");
}
