//! The reports that programs write.

use super::{FREE, HEADER, columns, report, row, with_files, within};
use crate::common::{Ran, sh};

fn figures(options: &str, quotas: &str) -> Ran {
    columns("1-10", options, quotas, None)
}

#[test]
fn the_fullest_comes_first_by_the_soft_limit_or_else_the_hard_one() {
    let rows = [
        row("FILESET:1:hard", "10:0:100:-16:none", FREE),
        row("FILESET:2:sea%5Fice+%3A", "1:100:0:0:none", "999:1000:1100:0:none"),
        within("hard", row("USR:7:ann", "1200:1000:2000:9:6 days", "5:4:9:0:2hours")),
        row("GRP:8:free", "50:0:0:0:none", FREE),
        row("GRP:9:-", "3:2:4:0:expired", FREE),
    ];
    figures("", &report(&rows)).ok().prints(
        "group,9,,3,2,150,0,,,expired\nuser,ann,hard,1200,1000,120,5,4,125,2 hours\n\
         fileset,sea_ice+:,,1,100,1,999,1000,99,\nfileset,hard,,10,100,10,0,,,\n",
    );
    let names = |options| columns("2", options, &report(&rows), None).ok();
    names("--over 99.9%").prints("9\nann\nsea_ice+:\n");
    names("--over 99.91").prints("9\nann\n");
    names("--over 10 --type fileset").prints("sea_ice+:\nhard\n");
    names("--name 7 --name hard").prints("ann\nhard\n");
    figures("--name free", &report(&rows)).exits(2).says("has no quota called \"free\" with a limit");
}

#[test]
fn columns_are_found_by_the_header_and_rows_may_be_short_or_joined() {
    let (a, b) = (row("FILESET:1:a", "2:4:0:0:none", FREE), row("FILESET:2:b", "1:4:0:0:none", FREE));
    let clean = report(&[a.clone(), b.clone()]);
    for text in [
        format!("*** Report for FILESET quotas on fs0\n{clean}"),
        clean.replace(":id:", ":later:id:").replace("FILESET:", "FILESET:x:"),
        clean.replace("e:on:off:::", "e:"),
        report(&[a.trim_end().into(), b.clone()]),
        format!("{HEADER}{a}{HEADER}{b}{a}"),
        format!("\u{feff}Tuesday's\n\n{clean}\n").replace('\n', "\r\n"),
        clean.trim_end().into(),
    ] {
        columns("2,4,5", "", &text, None).ok().prints("a,2,4\nb,1,4\n");
    }
    sh("gzip | dirquota --format csv - | cut -d, -f2", &clean).ok().prints("name\na\nb\n");
    figures("", &format!("{clean}{}", a.replace(":2:4:", ":3:4:")))
        .exits(2)
        .says("quotas:4: fileset a has other figures on line 2");
    figures("", &a).exits(2).says("quotas:1: no HEADER line");
}

#[test]
fn mmlsquota_has_a_header_for_each_section() {
    let header = |section| {
        HEADER.replace("mmrepquota::", &format!("mmlsquota:{section}:")).replace("quota:defQuota:", "")
    };
    let user = "mmlsquota:user:0:1:::fs0:USR:20417:-:5:10:20:0:none:1:0:0:0:none::3:lab:\n";
    figures("", &format!("{}{}{user}", header("user"), header("fileset")))
        .ok()
        .prints("user,20417,lab,5,10,50,1,,,\n");
    figures("", &header("user")).exits(0).says("has no quota with a limit").prints("");
}

#[test]
fn several_file_systems_need_a_choice() {
    let one = report(&[row("FILESET:1:a", "2:4:0:0:none", FREE)]);
    let both = format!("{one}{}", one.replace("fs0", "fs1").replace(":2:4:", ":1:4:"));
    figures("", &both).exits(2).says("several file systems (fs0, fs1), so pick one with --device");
    columns("4", "--device fs1", &both, None).ok().prints("1\n");
    figures("--device fs2", &both).exits(2).says("has no file system \"fs2\", only fs0, fs1");
}

#[test]
fn a_cut_within_a_line_is_never_taken_for_whole() {
    let first = report(&[row("FILESET:1:a", "2:4:0:0:none", FREE)]);
    let last = within("lab", row("USR:7:ann", "1200:1000:2000:9:6 days", "5:40:90:0:none"));
    let every_cut = format!(
        "for ((n = {}; n < {}; n++)); do head -c $n whole | dirquota --format csv - 2> /dev/null | cut -d, -f1,2 | sed 1d
         echo ${{PIPESTATUS[1]}}; done | sort | uniq -c | tr -s ' '",
        first.len() + 1,
        first.len() + last.len() - 1
    );
    let count = last.len() - 2;
    with_files(&[("whole", &(first.clone() + &last))], &format!("export LC_ALL=C; {every_cut}")).ok().prints(
        &format!(
            " {count} # incomplete: the quota report is cut or damaged,\n {count} 1\n {count} fileset,a\n"
        ),
    );
    for ending in ["*** Report for USR quotas on fs0\n", &HEADER[..40], "mmrepquota: Command failed.\n"] {
        figures("", &format!("{first}{ending}")).exits(1).says("quotas:3: ");
    }
    figures("", "").exits(2).says("the file is empty");
}

const REPQUOTA: &str = "\
User,BlockStatus,FileStatus,BlockUsed,BlockSoftLimit,BlockHardLimit,BlockGrace,FileUsed,FileSoftLimit,FileHardLimit,FileGrace
root,ok,ok,20,0,0,,2,0,0,
#20417,soft,ok,1200000,1048576,2097152,6days,900,0,0,
bob,ok,soft,1024,0,4096,,1100,1000,2000,13:20
cy,soft,ok,2048,1024,0,none,1,0,0,
";

#[test]
fn repquota() {
    let expected = "user,cy,,2048,1024,200,1,,,expired\nuser,20417,,1200000,1048576,114,900,,,6 days\n\
                    user,bob,,1024,4096,25,1100,1000,110,13 hours\n";
    figures("", REPQUOTA).ok().prints(expected);
    let human = REPQUOTA
        .replace("Block", "Space")
        .replace("1048576", "1024M")
        .replace("4096", "4096K")
        .replace(",1000,", ",1k,");
    figures("", &human).ok().prints(expected);
    figures("", &REPQUOTA.replace(',', ";").replace("1200000", "1.200.000")).ok().prints(expected);
    let all_types = ["User", "Group", "Project"].map(|kind| REPQUOTA.replace("User", kind)).concat();
    columns("1", "--over 200", &all_types, None).ok().prints("fileset\nuser\ngroup\n");
    figures("", &REPQUOTA.repeat(2)).exits(2).says("quotas:6: the header comes again");
    figures("", &REPQUOTA[..REPQUOTA.len() - 2]).exits(1).says("quotas:5: the report ends in the middle");
    figures("--device fs0", REPQUOTA).exits(2).says("--device is for a report from GPFS");
}

#[test]
fn other_input_is_named() {
    figures("", &super::scan(&[])).exits(2).says("this is a scan");
    sh("dirquota tests/data/sample.list", "").exits(2).says("looks like a list from mmapplypolicy");
    sh("dirquota", "").exits(2).says("name the file of quotas");
    sh("dirquota - -", "").exits(2).says("only one of the files can be stdin");
    // Without a scan, stdin is left for the next command.
    sh("dirquota tests/data/sample.quotas > /dev/null; cat", "left").ok().prints("left");
}

#[test]
fn a_quota_with_the_fid_0_and_no_fileset_is_on_the_whole_file_system() {
    let with_fid = |fid| row("USR:7:ann", "2:4:0:0:none", FREE).replace("off:::", fid);
    columns("2,3", "", &report(&["off:0::", "off:0:root:", "off:3::"].map(with_fid)), None)
        .ok()
        .prints("ann,\nann,3\nann,root\n");
}

#[test]
fn what_is_in_doubt_counts_against_the_hard_limit_alone() {
    let rows = [
        row("FILESET:1:hard", "70:0:100:30:none", FREE),
        row("FILESET:2:both", "70:90:100:25:none", FREE),
        row("FILESET:3:soft", "70:100:200:30:none", FREE),
        row("FILESET:4:files", FREE, "5:0:10:4:none"),
    ];
    columns("2,4,6,9", "--over 90", &report(&rows), None)
        .ok()
        .prints("hard,70,100,\nboth,70,95,\nfiles,0,,90\n");
    sh("dirquota --name both --name soft -", report(&rows)).ok().prints(concat!(
        "    USED      LIMIT  IN DOUBT  FULL  FILES  QUOTA\n",
        "70.0 KiB   90.0 KiB  25.0 KiB   95%      0  fileset both\n",
        "70.0 KiB  100.0 KiB         -   70%      0  fileset soft\n",
        "# Where IN DOUBT is shown, FULL counts it too, against the hard limit.\n"
    ));
}

#[test]
fn repquota_p_gives_the_time_at_which_a_grace_ends() {
    let in_three_days = (dirflame::text::calendar::clock() + 3 * 86_400 + 3600).to_string();
    let raw =
        REPQUOTA.replace("6days", &in_three_days).replace("13:20", "1500000000").replace(",none,", ",0,");
    columns("2,10", "", &raw, None).ok().prints("cy,\n20417,3 days\nbob,expired\n");
    figures("", &REPQUOTA.replace("6days", "6")).exits(1).says("blockgrace cannot be \"6\"");
}

#[test]
fn repquota_in_another_language_is_named() {
    let german = REPQUOTA.replace("User", "Benutzer");
    for text in [german.clone(), format!("{REPQUOTA}{german}"), german.replace("Block", "Блок")] {
        figures("", &text).exits(2).says("LC_ALL=C");
    }
    figures("", &REPQUOTA.replace("none", "keine")).exits(1).says("LC_ALL=C");
}

#[test]
fn two_rows_of_repquota_with_one_name_both_count() {
    columns("2,4", "", &REPQUOTA.replace("cy,", "bob,"), None)
        .ok()
        .prints("bob (2),2048\n20417,1200000\nbob (1),1024\n");
}
