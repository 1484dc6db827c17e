//! `--publish` and `--readers`. They need root.

use super::in_setting;
use crate::common::{Ran, skip};

/// Two users with a file each. `as UID GID COMMAND...` runs a command as someone else, and `reads UID GID FILE...`
/// prints a digit for each file: 1 if they can read it.
const USERS: &str = r#"
    chmod 755 .; mkdir tree/{ann,bob}; echo 1 > tree/ann/mine; echo 2 > tree/bob/theirs
    chown -R 40001 tree/ann; chown -R 40002 tree/bob
    as() { setpriv --reuid $1 --regid $2 --clear-groups "${@:3}" 2> /dev/null; }
    reads() { for file in "${@:3}"; do [[ -f $file ]] || echo missing; as $1 $2 cat $file > /dev/null; echo -n $((!$?)); done; echo; }
"#;

fn as_root(script: &str) -> Option<Ran> {
    if !rustix::process::geteuid().is_root() {
        skip("root");
        return None;
    }
    Some(in_setting(&format!("{USERS}\n{script}")))
}

#[test]
fn each_user_reads_their_own_parts_and_can_neither_read_nor_replace_anothers() {
    for options in ["", "--work work -L 0", "--file-days 0"] {
        let Some(ran) = as_root(&format!(
            r#"umask 077; night 2026-03-01 --publish site/pub {options}; cd site/pub; cp $(type -P gpfs-list2files dirsum) ..; chmod 755 ../[dg]*
            reads 40001 40001 user/4000{{1,2}}.{{dirs.zst,parquet}} user/root.parquet
            as 40001 40001 ../gpfs-list2files -q --columns name user/40001.parquet
            as 40001 40001 ../dirsum user/40001.dirs.zst | grep -cE 'bob|40002'
            for attempt in 'rm -f user/40002.parquet' 'mv user/40001.parquet user/40002.parquet' 'touch user/new' \
                'chmod 666 user/40002.parquet' 'ln -sfn /tmp user' 'mv user old' 'ls user/' 'ls .dirflame-nightly'; do
                as 40001 40001 $attempt && echo "$attempt"
            done; true"#
        )) else {
            return;
        };
        ran.ok().prints("11000\nmine\n0\n");
    }
}

#[test]
fn the_parts_of_a_user_who_has_left_go_even_if_the_scan_covers_them() {
    for folder in ["pub", "tree/pub"] {
        let Some(ran) = as_root(&format!(
            "night 2026-03-01 --publish {folder}; rm -r tree/bob; night 2026-03-02 --publish {folder}
            echo $(ls {folder}/user/); find {folder} -name '40002*'"
        )) else {
            return;
        };
        ran.ok().prints("40001.dirs.zst 40001.parquet root.dirs.zst root.parquet\n");
    }
}

#[test]
fn a_part_has_the_name_that_its_user_types() {
    let script = r#"echo 'ann@example.org:x:40001:1:::' > passwd; echo 'exec unshare -m sh -c "mount --bind passwd /etc/passwd && exec \"\$@\"" sh "$@"' > named
        WRAPPER='sh named' night 2026-03-01 --publish pub; reads 40001 1 pub/user/ann@example.org.{dirs.zst,parquet}"#;
    as_root(script).map(|ran| ran.ok().prints("11\n"));
}

#[test]
fn a_failure_to_publish_keeps_last_nights_parts_and_tonights_scan() {
    let script = r#"night 2026-03-01 --publish pub; touch tree/b
        fake dirpack "case \"\$*\" in *--split*) exit 2; esac; exec $(type -P dirpack)"; night 2026-03-02 --publish pub
        echo $? $(gauge exit_status) $(files) $(files ../pub/user/root) $(ls -d pub/.dirflame-nightly/*/ | wc -l)"#;
    as_root(script).map(|ran| ran.prints("2 2 4 1 1\n").says("the scan is in the archive"));
}

#[test]
fn a_folder_that_is_not_the_tools_own_is_refused_and_left_as_it_is() {
    for (setting, cause) in [
        ("mkdir -m 700 site/pub; touch site/pub/notes", "holds other files"),
        ("dirflame-nightly --publish site/pub other tree/ann", "holds the parts of the archive"),
        ("mkdir site/pub; chown 40001 site/pub", "others than root can write"),
        ("mkdir site/pub; chmod 777 site", "others than root can write"),
    ] {
        let Some(ran) = as_root(&format!(
            "mkdir site; {setting}; ls -lRA site > before; night 2026-03-01 --publish site/pub; echo $?; ls -lRA site | diff before -"
        )) else {
            return;
        };
        ran.prints("2\n").says(cause);
    }
}

#[test]
fn a_filesets_part_goes_to_those_whom_the_table_names_tonight() {
    for (table, readable) in [
        (r"fileset,user\nroot,40001", "11\n00\n00\n"),
        (r"\xef\xbb\xbfGroup;Fileset\r\n50002;root\r", "00\n11\n00\n"),
        (r"fileset,user,group\nroot,40001,\nroot,,50002", "11\n11\n00\n"),
    ] {
        let Some(ran) = as_root(&format!(
            r"printf 'fileset,user\nroot,40003\n' > table; options='--publish pub --work work -L 0'
            night 2026-03-01 $options --readers table; printf '{table}\n' > table; night 2026-03-02 $options --readers table
            for n in 1 2 3; do reads 4000$n 5000$n pub/fileset/root.{{dirs.zst,parquet}}; done; night 2026-03-03 $options; ls pub"
        )) else {
            return;
        };
        ran.ok().prints(&format!("{readable}user\n"));
    }
}

#[test]
fn a_stale_row_costs_only_itself_and_a_wrong_table_is_refused() {
    let night = "night 2026-03-01 --publish pub --readers table --work work -L 0";
    let stale =
        format!(r"printf 'fileset,user\nroot,no-such-user\ngone,40001\n' > table; {night}; ls pub/fileset/");
    as_root(&stale).map(|ran| {
        ran.exits(0).prints("").says("table:2: this host knows no user").says("no fileset \"gone\"")
    });
    for (table, cause) in
        [(r"name,user\nroot,root", "wanted a table"), (r"fileset,user\nroot,a,b", "table:2:")]
    {
        as_root(&format!(r"printf '{table}\n' > table; {night}")).map(|ran| ran.exits(2).says(cause));
    }
}
