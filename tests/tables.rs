//! On a terminal, every table fits the width and lines up. In a pipe, nothing is cut.

use unicode_width::UnicodeWidthStr;

use crate::common::{need, sh};

const SCANS: &str = r#"s() { printf '# dirs 2 begin\n# scan: btime=yes time=2026-12-%sT00:00:00Z\n' $1
    printf '%s\t1\t9\t/gpfs/fs0/projects/%s/\tfileset=climate type=f used=2020-01 user=%s\n' \
        $2 a-project-with-a-long-name/and-a-run-with-a-longer-one/output 山田 900000 short ann
    printf '0\t1\t0\t/gpfs/\tfileset=root type=d used=2026-01 user=root\n# dirs 2 end\n'; }
    s 01 5000000 > $TMP/old; s 08 7000000 > $TMP/new"#;

fn table_on(columns: usize, command: &str) -> Vec<String> {
    let ran =
        sh(&format!("{SCANS}; script -qec 'stty cols {columns}; {command} 2> /dev/null' /dev/null"), "").ok();
    let rows = ran.text().lines().take_while(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(String::from).collect()
}

#[test]
fn tables_fit_the_terminal() {
    let Some(_) = need("script") else { return };
    for command in [
        "dirtop $TMP/new",
        "dirtop --reclaim 1y $TMP/new",
        "dirtrend -d 6 $TMP/old $TMP/new",
        "dirquota tests/data/sample.quotas $TMP/old $TMP/new",
    ] {
        for columns in [80, 100, 200] {
            let rows = table_on(columns, command);
            assert!(rows.len() > 1 && rows.iter().all(|row| row.width() <= columns), "{columns}: {rows:#?}");
        }
    }
}

#[test]
fn a_wide_name_lines_up_and_only_a_narrow_terminal_cuts_a_path() {
    let Some(_) = need("script") else { return };
    let rows = table_on(80, "dirtop $TMP/new");
    let path_column = |row: &String| row[..row.find(['/', 'P']).unwrap()].width();
    assert!(rows[..3].iter().all(|row| path_column(row) == path_column(&rows[0])), "{rows:#?}");
    assert!(
        rows[1].contains("山田") && rows[1].contains("...") && rows[1].ends_with("/output/"),
        "{rows:#?}"
    );
    for whole in [table_on(200, "dirtop $TMP/new"), table_on(80, "dirtop $TMP/new | cat")] {
        assert!(
            whole[0].contains("MEAN") && whole[1].contains("/a-project-with-a-long-name/and-a-run"),
            "{whole:#?}"
        );
    }
}
