//! A table of limits, as people save it.

use super::{NEW, columns, scan};
use crate::common::Ran;

fn limits(table: &str) -> Ran {
    let owners =
        ["cryo user=ann", "wrf user=20002", "wrf user=ann"].map(|owner| format!("fileset={owner} {NEW}"));
    let scan = scan(&[
        (1 << 30, 900, "cryo/", &owners[0]),
        (1 << 20, 5, "wrf/a\\x5cb/", &owners[1]),
        (1 << 20, 5, "wrf/", &owners[2]),
    ]);
    columns("1-9", "-q", table, Some(&scan))
}

const CLEAN: &str = "fileset,limit,files_limit\ncryo,1.5T,1000000\nwrf,10T,\n";
const RESULT: &str =
    "fileset,cryo,,1073741824,1610612736,66,900,1000000,0\nfileset,wrf,,2097152,10737418240,0,10,,\n";

#[test]
fn every_spelling_gives_the_clean_files_result() {
    for table in [
        CLEAN,
        &CLEAN.replace(',', ";").replace("1.5", "1,5").replace("1000000", "1.000.000"),
        &CLEAN.replace(',', "\t").replace("1000000", "1\u{a0}000\u{a0}000"),
        &format!("\u{feff}{CLEAN}").replace('\n', "\r\n"),
        &CLEAN.to_uppercase(),
        &format!("sep=,\nLimits, 2026; by fileset\n\n,,\n{}", CLEAN.replace('\n', "\n\n,,\n")),
        &CLEAN
            .replace(',', " , ")
            .replace("1.5T", "1.5t")
            .replace("10T", "10 TiB")
            .replace("files_limit", "Files limit"),
        &CLEAN.replace("1000000", "\"1,000,000\"").replace("10T,", "10240 gb,unlimited"),
        &CLEAN.replace("1000000", "1.00E+06").replace("10T,", "10T,0"),
        &format!("{CLEAN}# old,5T\n{CLEAN}").replace("1000000", "1M"),
        "PI,Files-Limit,Limit,Fileset\n\"Lee,\nAnn\",1000k,1536G,cryo\n,,10T,wrf",
    ] {
        limits(table).ok().prints(RESULT);
    }
}

#[test]
fn what_could_be_read_in_two_ways_is_refused_with_its_line() {
    for (row, cause) in [
        ("a,10", "the limit \"10\" has no unit"),
        ("a,\"1,500G\"", "could have decimals or thousands"),
        ("a,1,5T", "has no unit"),
        ("a,10X", "is no size"),
        ("a,-1T", "is no size"),
        ("a,1T,1,000", "\"000\" has no heading"),
        ("a,1T,1.5", "the files_limit \"1.5\" is no whole number"),
        (",1T", "names no fileset"),
        ("cryo,2T", "fileset cryo has other figures on line 2"),
        ("a,1T,\"5\nb,2T", "a quote opens a cell here"),
    ] {
        limits(&format!("{CLEAN}\n{row}\n")).exits(2).prints("").says("dirquota: quotas:5: ").says(cause);
    }
    limits("fileset;limit\ncryo;1.500G\n").exits(2).says("could have decimals or thousands");
    limits("user,group,limit\nann,lab,1T\n").exits(2).says("unclear whose limit it is");
    limits("user,limit,Limit\nann,1T,2T\n").exits(2).says("two columns are called limit");
    limits("fileset,limit,Inode limit\ncryo,1T,5\n").exits(0).says("the column \"Inode limit\" is not read");
    limits("project,quota\ncryo,1T\n").exits(2).says("a column limit");
    columns("1", "", CLEAN, None).exits(2).says("name a scan");
}

#[test]
fn a_row_may_be_a_path_a_number_or_a_user_within_a_fileset() {
    let table = "path,user,fileset,limit\n/g/wrf,,,4G\n/g//wrf/a\\b/,,,4G\n,#20002,,8G\n,ann,wrf,16G\n";
    limits(table).ok().prints(
        "path,/g/wrf/,,2097152,4194304,50,10,,\npath,/g/wrf/a\\x5cb/,,1048576,4194304,25,5,,\n\
         user,20002,,1048576,8388608,12,5,,\nuser,ann,wrf,1048576,16777216,6,5,,\n",
    );
}

#[test]
fn names_that_differ_only_in_case_are_never_added_up() {
    let owners = ["bio", "Bio"].map(|name| format!("fileset={name} {NEW}"));
    let scan = scan(&[(1, 1, "a/", &owners[0]), (2, 1, "b/", &owners[1])]);
    let usage = |name| columns("2,4", "", &format!("fileset,limit\n{name},1T\n"), Some(&scan)).exits(0);
    usage("bio").prints("bio,1\n").says("no row for these owners in the scan: fileset Bio");
    usage("BIO")
        .prints("BIO,\n")
        .says("warning: the scan has nothing of fileset BIO")
        .says("fileset Bio, fileset bio");
}
