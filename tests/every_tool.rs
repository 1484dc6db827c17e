//! What dirflame(7) promises of every tool.

use crate::common::tools::{self, EXEC_PROGRAMS, TOOLS, Tool};
use crate::common::{need, sh, sh_with, skip};

#[test]
fn the_table_of_tools_is_whole() {
    let mut names: Vec<String> =
        tools::names().chain(EXEC_PROGRAMS).map(|name| format!("{name}.rs\n")).collect();
    names.sort();
    sh("LC_ALL=C ls src/bin", "").ok().prints(&names.concat());
}

#[test]
fn help_version_and_wrong_usage() {
    for name in tools::names().chain(EXEC_PROGRAMS) {
        let help = sh(&format!("{name} --help"), "").ok();
        assert!(
            help.text().starts_with(&format!("Usage: {name}")) && help.text().contains("\nExample:\n"),
            "{help:#?}"
        );
        sh(&format!("{name} -h"), "").ok().prints(help.text());
        sh(&format!("{name} -V"), "").ok().prints(&format!("{name} {}\n", env!("CARGO_PKG_VERSION")));
        sh(&format!("{name} --no-such"), "")
            .exits(2)
            .says(&format!("{name}: unknown option \"--no-such\"; see {name} --help"));
    }
}

fn assert_refuses(tool: &Tool, script: &str, input: &[u8], cause: &str) {
    let ran = sh(script, input).says(&format!("{}: ", tool.name()));
    if tool.writes_mark {
        ran.refuses(cause)
    } else {
        ran.exits(2).prints("").says(cause)
    };
}

#[test]
fn unusable_input_is_named() {
    for tool in &TOOLS {
        let (command, sample) = (tool.command, tool.sample);
        assert_refuses(tool, &format!("{command} /no/such/file"), b"", "/no/such/file: No such file");
        assert_refuses(tool, &format!("{command} /"), b"", "is a directory");
        for encoding in ["UTF-16", "UTF-16LE", "UTF-16BE"] {
            assert_refuses(
                tool,
                &format!("iconv -f UTF-8 -t {encoding} | {command}"),
                sample.as_bytes(),
                "iconv",
            );
        }
        assert_refuses(tool, &format!(r"tr '\n' '\r' | {command}"), sample.as_bytes(), "CR alone");
        assert_refuses(tool, command, b"PERFILE2\0", "perf script");
    }
}

#[test]
fn another_tools_input_names_that_tool() {
    for tool in &TOOLS {
        for reader in ["gpfs-list2dir", "dirsum", "folded2svg", "perf2folded"] {
            let sample = TOOLS.iter().find(|other| other.name() == reader).unwrap().sample;
            if !tool.reads(sample) {
                assert_refuses(tool, tool.command, sample.as_bytes(), reader);
            }
        }
    }
    sh("yes 'some words' | dirsum", "").says("no line is valid as dirs");
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    for Tool { command, sample, .. } in TOOLS {
        let clean = sh(command, sample).exits(0);
        let saved = format!("\u{feff}\n{sample}\n\n").replace('\n', "\r\n");
        sh(command, saved).exits(0).prints(clean.text());
    }
}

#[test]
fn the_locale_and_the_time_zone_change_nothing() {
    // The locale is compiled here, since naming one that is not installed would test nothing.
    let folder = tempfile::tempdir().unwrap();
    if sh_with(folder.path(), "localedef -i de_DE -f UTF-8 $TMP/de_DE.UTF-8", "").code != Some(0) {
        return skip("localedef and the sources of the locales");
    }
    let abroad = |command: &str, input: &str| {
        sh_with(folder.path(), &format!("LOCPATH=$TMP LC_ALL=de_DE.UTF-8 TZ=IST-5:30 {command}"), input)
            .exits(0)
    };
    abroad("env printf %.1f 1", "").prints("1,0");
    abroad("date -d @0 +%R", "").prints("05:30\n");
    for Tool { command, sample, .. } in TOOLS {
        abroad(&format!("{command} -"), sample).prints(sh(command, sample).text());
    }
}

#[test]
fn the_mark_is_passed_on_or_shown() {
    for Tool { command, sample, .. } in TOOLS {
        let ran =
            sh(&format!("{command} -q"), format!("# incomplete: a test\n{sample}")).exits(1).says("a test");
        // To tar or rm, a mark in a list of files would be a file's name.
        assert_eq!(
            ran.text().to_lowercase().contains("incomplete"),
            command != "gpfs-list2files",
            "{ran:#?}"
        );
    }
}

#[test]
fn ten_damaged_lines_are_shown_and_the_rest_counted() {
    let damage = format!("\x1b[2J{}\n", "x".repeat(5000)).repeat(25);
    let ran = sh("dirsum", format!("A title\n1\t1\t1\t/g/\n{damage}")).prints_marked("1→1→1→/g/\n");
    let ran = ran.says("dirsum: stdin:1: ").says("stdin:3: ").says("\"\\x1b[2Jxx").says("26 damaged lines");
    assert_eq!(ran.stderr.lines().count(), 11);
    assert!(ran.stderr.len() < 3000);
}

#[test]
fn a_full_disk_is_an_error_and_a_closed_pipe_is_not() {
    for tool @ Tool { command, sample, .. } in &TOOLS {
        sh(&format!("{command} > /dev/full"), sample)
            .exits(2)
            .says(&format!("{}: cannot write", tool.name()));
        // The only reader of the FIFO is gone before the tool starts.
        sh(&format!("mkfifo $TMP/p; exec 3<> $TMP/p 4> $TMP/p 3<&-; {command} -q >&4"), sample)
            .exits(0)
            .prints("");
        let clean = sh(command, sample);
        sh(&format!("{command} 2> /dev/full"), sample).exits(0).prints(clean.text());
    }
    sh(r"seq 300000 | sed 's,.*,1\t1\t1\t/&/,' | dirsum | head -n 1", "").ok().prints("1→1→1→/1/\n");
}

#[test]
fn on_a_terminal_a_tool_says_what_it_waits_for_and_only_list2dir_draws_progress() {
    if need("script").is_none() {
        return;
    }
    let on_terminal = |command: &str| {
        sh(&format!("SHELL=/bin/bash script -qec '{command}' /dev/null"), "").text().to_owned()
    };
    for name in ["gpfs-list2dir", "dirsum", "folded2svg"] {
        assert!(on_terminal(name).contains(&format!("{name}: note: waiting for ")));
    }
    let slow = "(cat tests/data/sample.list; sleep 3; head -n 1 tests/data/sample.list)";
    assert!(
        on_terminal(&format!("{slow} | gpfs-list2dir > /dev/null"))
            .ends_with("gpfs-list2dir: 1,001 records\r\x1b[K")
    );
    assert_eq!(on_terminal(&format!("{slow} | gpfs-list2dir -q | dirsum > /dev/null")), "");
}
