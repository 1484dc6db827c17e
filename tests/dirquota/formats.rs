//! The formats, with names that try to be more than text.

use serde_json::{Value, json};

use super::{FREE, OLD, report, row, scan, with_files, within};
use crate::common::{Ran, need};

fn print(format: &str, more: &str) -> Ran {
    let rows = [
        row("FILESET:1:=a,\"b\"%0A%5C%1B", "2048:1024:0:0:1 minute", FREE),
        within("lab", row("USR:7:ann", "8:0:16:0:none", "1:4:0:0:none")),
    ];
    let files = [
        ("quotas", &(report(&rows) + more)[..]),
        ("scan", &scan(&[(8, 1, "a/", &format!("fileset=lab user=ann {OLD}"))])),
    ];
    with_files(&files, &format!("dirquota -q quotas scan --format {format}"))
}

#[test]
fn the_table_has_only_columns_with_values() {
    print("table", "").exits(0).prints(concat!(
        "   USED     LIMIT  FULL  FILES  LIMIT  FULL  GRACE     SCANNED  RECLAIM  QUOTA\n",
        "2.0 MiB   1.0 MiB  200%      0      -     -  1 minute        -        -  fileset =a,\"b\"\\x0a\\x5c\\x1b\n",
        "8.0 KiB  16.0 KiB   50%      1      4   25%  -         8.0 KiB  8.0 KiB  user ann in lab\n",
        "# RECLAIM could be deleted; --format advice tells what. Cold is unused since before 2025-12.\n",
        "# Scan of 2026-12-10 00:00:00 UTC.\n"
    ));
}

#[test]
fn csv_and_json_leave_the_unknown_empty() {
    print("csv", "").exits(0).prints(
        "type,name,fileset,used_kb,limit_kb,percent,files,files_limit,files_percent,grace,full_at,scanned_kb,reclaim_kb\n\
         fileset,\"\\x3da,\"\"b\"\"\\x0a\\x5c\\x1b\",,2048,1024,200,0,,,1 minute,,,\nuser,ann,lab,8,16,50,1,4,25,,,8,8\n",
    );
    let all: Value = serde_json::from_str(print("json", "").exits(0).text()).unwrap();
    assert_eq!((&all["complete"], &all["time"]), (&json!(true), &json!("2026-12-10T00:00:00Z")));
    assert_eq!(all["rows"][0]["name"], "=a,\"b\"\\x0a\\x5c\\x1b");
    let expected = json!({
        "type": "user", "name": "ann", "fileset": "lab", "used_kb": 8, "limit_kb": 16, "percent": 50, "files": 1,
        "files_limit": 4, "files_percent": 25, "grace": null, "full_at": null, "scanned_kb": 8, "reclaim_kb": 8
    });
    assert_eq!(all["rows"][1], expected);
}

#[test]
fn prometheus_gets_no_series_for_the_unknown() {
    let ran = print("prometheus --label fs=fs0", "").exits(0);
    let samples =
        |metric: &str| Vec::from_iter(ran.text().lines().filter_map(|line| line.strip_prefix(metric)));
    assert_eq!(
        samples("dirflame_quota_reclaimable_bytes"),
        [r#"{fs="fs0",type="user",name="ann",fileset="lab"} 8192"#]
    );
    assert_eq!(
        samples("dirflame_quota_grace_seconds"),
        [r#"{fs="fs0",type="fileset",name="=a,\"b\"\\x0a\\x5c\\x1b"} 60"#]
    );
    assert_eq!(samples("dirflame_quota_complete"), [r#"{fs="fs0"} 1"#]);
    print("prometheus --label name=x", "").exits(2).says("already have a label of that name");
    if need("promtool").is_some() {
        print("prometheus 2> /dev/null | promtool check metrics", "").ok();
    }
}

#[test]
fn every_format_shows_that_the_input_was_incomplete() {
    for format in ["table", "csv", "prometheus", "advice"] {
        let ran = print(format, "mmrepquota::0:1:::fs0:USR").exits(1);
        assert!(
            ran.text().lines().last().unwrap().starts_with("# incomplete: the quota report is cut"),
            "{ran:#?}"
        );
    }
    let all: Value =
        serde_json::from_str(print("json", "mmrepquota::0:1:::fs0:USR").exits(1).text()).unwrap();
    assert_eq!(all["complete"], false);
}
