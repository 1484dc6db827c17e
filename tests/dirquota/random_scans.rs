//! One pass for all owners gives what a question for each gives, from text and from a packed scan.

use serde_json::Value;

use super::with_files;
use crate::common::Rng;
use crate::dirpack::random_scans;

#[test]
fn each_owners_sums_are_those_of_dirtop() {
    let mut rows_with_reclaim = 0;
    for seed in 0..8 {
        let rng = &mut Rng::new(seed);
        let scan = random_scans::whole(rng, 700);
        let mut owners = Vec::from(
            ["ann", "bob", "cy d", "7"].map(|user| (format!("{user},"), format!("--where 'user={user}'"))),
        );
        for _ in 0..3 {
            let path = rng.pick(&scan.directories);
            owners.push((format!(",{path}"), format!("--under '{path}'")));
        }
        let table = String::from_iter(owners.iter().map(|(cells, _)| format!("{cells},100K,20\n")));
        let files = [
            ("text", str::from_utf8(&scan.text).unwrap()),
            ("quotas", &format!("user,path,limit,files_limit\n{table}")),
        ];
        let pack = format!("dirpack -q --frame-size {} text > packed", rng.pick(&[1, 1000]));
        let same = r#"same() { dirquota "$@" quotas text > one 2>&1; dirquota "$@" quotas packed 2>&1 | cmp - one; }"#;
        let choices = "for only in '' '--name ann' '--name 7 --name bob' '--type path'; do same --format advice $only; same $only; done";
        with_files(&files, &format!("set -e; {pack}; {same}; {choices}")).ok();

        let json =
            |script: &str| serde_json::from_str::<Value>(with_files(&files, script).exits(0).text()).unwrap();
        let all = json("dirquota -q --format json quotas text");
        for (cells, selection) in &owners {
            let row = all["rows"]
                .as_array()
                .unwrap()
                .iter()
                .find(|row| row["name"] == cells.trim_matches(','))
                .unwrap();
            if row["scanned_kb"].is_null() {
                with_files(&files, &format!("dirsum -q {selection} text | grep -c '^[0-9]'")).prints("0\n");
                continue;
            }
            let top = json(&format!("dirtop -q --reclaim 1y -n all --format json {selection} text"));
            let found = top["rows"].as_array().unwrap().iter().filter(|row| !row["reason"].is_null());
            let reclaimable: u64 = found.map(|row| row["kb"].as_u64().unwrap()).sum();
            assert_eq!(
                (&row["scanned_kb"], row["reclaim_kb"].as_u64()),
                (&top["total"]["kb"], Some(reclaimable)),
                "seed {seed}: {selection}"
            );
            rows_with_reclaim += usize::from(reclaimable > 0);
        }
    }
    assert!(rows_with_reclaim > 30, "{rows_with_reclaim}");
}
