//! `--key-columns`: the sheet for chargeback.

use serde_json::{Value, json};

use crate::common::sh;

const SCAN: &str = "\
8\t1\t10\t/g/a/\tfileset=a,b pool=fast
4\t1\t20\t/g/b/\tfileset==sum() pool=
2\t1\t30\t/g/c/\tfileset=c:d pool=slow
";

#[test]
fn each_key_is_a_cell_that_stays_text() {
    sh("dirtop --by fileset,pool -d 0 --key-columns --format csv", SCAN).ok().prints(
        "fileset,pool,path,kb,files,bytes,subtree_kb,owner,last_used\n\
         \"a,b\",fast,/,8,1,10,8,,\n\\x3dsum(),,/,4,1,20,4,,\nc\\x3ad,slow,/,2,1,30,2,,\n",
    );
}

#[test]
fn the_rest_and_the_mark_have_no_keys() {
    let input = format!("{SCAN}# incomplete: lost:/g/x\n");
    let ran = sh("dirtop -q -n 1 --by pool -d 0 --key-columns --format csv | cut -d, -f1-3", &input);
    ran.exits(1).prints("pool,path,kb\nfast,/,8\n,(other),6\n,# incomplete: lost:/g/x,0\n");
    let ran = sh("dirtop -q -n 1 --by pool -d 1 --key-columns --format json", SCAN).ok();
    let rows = &serde_json::from_str::<Value>(ran.text()).unwrap()["rows"];
    let cells = [0, 1].map(|at| json!([rows[at]["pool"], rows[at]["path"]]));
    assert_eq!(cells, [json!(["fast", "/g/"]), json!([null, "(other)"])]);
}

#[test]
fn it_lists_every_row_unless_told_otherwise() {
    let scan = String::from_iter((0..30).map(|user| format!("1\t1\t1\t/g/\tuser={user}\n")));
    sh("dirtop --by user -d 0 --key-columns --format csv | wc -l", scan).ok().prints("31\n");
}

#[test]
fn it_needs_keys_and_a_format_with_columns() {
    for options in ["--format csv", "--by pool", "--by pool --format prometheus"] {
        sh(&format!("dirtop --key-columns {options}"), SCAN).exits(2).says("--key-columns goes with");
    }
    sh("dirtop --key-columns --by owner --format csv", SCAN).exits(2).says("a column owner already");
}
