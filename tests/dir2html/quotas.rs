//! `dir2html --quota`: each page opens with what dirquota would tell its owner.

use super::report::{Reader, tagged_scan};
use crate::common::sh;

/// `sea` is the largest project, but `lab` is nearer to its limit. `free` has none.
const LINES: &str = "\
0→3→0→/fs/→ext= fileset=free state=resident type=d used=2026-12 user=root
100→1→100→/fs/free/→ext=nc fileset=free state=resident type=f used=2026-12 user=cy
800→1→800→/fs/lab/→ext=nc fileset=lab state=resident type=f used=2026-12 user=ann
60→1→60→/fs/lab/.ccache/→ext= fileset=lab state=resident type=f used=2026-12 user=ann
140→1→140→/fs/lab/<i>old/→ext=nc fileset=lab state=resident type=f used=2020-01 user=ann
5120→1→5120→/fs/sea/secret/→ext=nc fileset=sea state=resident type=f used=2020-01 user=bob
";
const LIMITS: &str = "fileset,limit\nsea,10M\nlab,1M\n";

fn words(text: &str) -> String {
    text.chars().filter(|character| character.is_alphanumeric()).collect()
}

#[test]
fn each_page_opens_with_dirquotas_advice_and_the_index_has_the_fullest_first() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(LINES));
    reader.save("old", &tagged_scan(&LINES.replace("800→", "70000→").replace(".ccache", "__pycache__")));
    reader.save("limits", LIMITS);
    reader.run("sed -i s/2026-12-25/2026-12-18/ old").ok();
    for (options, scans, has_scripts) in [("", "scan", false), ("--before old", "old scan", true)] {
        let advice = reader.run(&format!("dirquota -q --format advice --name lab limits {scans}")).exits(0);
        reader.run(&format!("dir2html -q {options} --quota limits --split fileset -o out scan")).ok();
        reader.browser.allow_scripts(has_scripts);
        reader.open("cat out/lab.html");
        reader.sees(".card h2", "lab is at 97%");
        assert_eq!(reader.browser.texts("#quotas code"), ["/fs/lab/.ccache/", "/fs/lab/<i>old/"]);
        assert_eq!(words(&reader.browser.text("#quotas")), words(advice.text()));
        reader.run("grep -c secret out/lab.html").prints("0\n");
    }
    reader.open("cat out/free.html");
    reader.sees("#quotas", "No quota with a limit");

    reader.open("cat out/index.html");
    assert_eq!(reader.browser.texts("td.name, td.quota"), ["lab", "97%", "sea", "50%", "free", ""]);
    reader.browser.click_on("th.size button");
    assert_eq!(reader.browser.text("td.name"), "sea");

    reader.open("dir2html --quota limits scan");
    assert_eq!(reader.browser.texts("#quotas h2").len(), 2);
    reader.sees("#quotas details[open]", "lab is at 97%");
    reader.open("dir2html --quota limits --where fileset=sea scan");
    assert_eq!(reader.browser.texts("#quotas h2").len(), 1);
    reader.sees("#quotas h2", "sea is at 50%");
    reader.browser.assert_no_errors();
}

#[test]
fn quotas_that_fit_no_page_are_refused() {
    let refusals = [
        ("--quota limits --split ext -o out", "fileset, user"),
        ("--quota limits --split user -o out", "no limit on a user"),
        ("--quota -", "stdin"),
        ("--device fs0", "--quota"),
        ("--quota missing", "missing"),
    ];
    for (options, cause) in refusals {
        let script =
            format!("cd $TMP; printf '{LIMITS}' > limits; dir2html {options}; status=$?; ls; exit $status");
        sh(&script, tagged_scan(LINES)).exits(2).says(cause).prints("limits\n");
    }
}
