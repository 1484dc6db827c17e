//! `dir2html --split`: above all, a page holds nothing of anyone else.

use std::fs;

use super::report::{Reader, SAMPLE, columns, random_lines, tagged_scan};
use crate::common::{Ran, sh, sh_with};

/// The page of the user u7. The scans are given by their lines.
fn page_of_u7(old: &str, new: &str, options: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("old"), tagged_scan(old)).unwrap();
    let script =
        format!("cd $TMP; dir2html -q --split user -o out --before old {options} && cat out/u7.html");
    sh_with(folder.path(), &script, tagged_scan(new)).ok()
}

/// Changes all that can be changed of the other users' lines, but for where and when they were used.
fn disguise_others(lines: &str) -> String {
    let disguise = |(number, line): (usize, &str)| {
        if line.ends_with("user=u7") {
            return format!("{line}\n");
        }
        let [.., path, tags] = line.split('→').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let kept = Vec::from_iter(
            tags.split(' ').filter(|tag| tag.starts_with("type=") || tag.starts_with("used=")),
        );
        let tags = format!(
            "ext=s{number} file=secret{number} state=migrated {} user=a{}",
            kept.join(" "),
            number % 40
        );
        format!("{}→{number}→77→{path}secret{}/→{tags}\n", number << 33, number % 3)
    };
    lines.lines().enumerate().map(|(number, line)| disguise((number + 1, line))).collect()
}

/// If not one byte of the page depends on the others' names and figures, the packed data cannot hold them.
#[test]
fn a_page_is_the_same_whatever_the_others_have() {
    for seed in 0..8 {
        let (old, new) = (random_lines(seed + 100, 70), random_lines(seed, 70));
        // What others have just brought is not cold. With other months in the old scan, all is new in both guises.
        let century = |line: &str| if line.ends_with("user=u7\n") { "used=20" } else { "used=19" };
        let old =
            String::from_iter(old.split_inclusive('\n').map(|line| line.replace("used=20", century(line))));
        for options in ["", "--detail 5", "--older 90d"] {
            let page = page_of_u7(&old, &new, options);
            let disguised = page_of_u7(&disguise_others(&old), &disguise_others(&new), options);
            assert!(page.stdout == disguised.stdout, "seed {seed} {options}");
            assert!(!disguised.text().contains("secret"));
        }
        // The comparison can fail: the page does depend on its own lines.
        let more = new.clone() + "1→1→1→/fs/→ext= state=resident type=f used=2026-12 user=u7\n";
        assert!(page_of_u7(&old, &new, "").stdout != page_of_u7(&old, &more, "").stdout);
    }
}

#[test]
fn of_the_others_times_a_page_learns_only_whether_its_directories_are_cold() {
    let page = |others_month: &str| {
        let lines = format!(
            "8→1→8→/fs/shared/→type=f used=2020-01 user=u7\n8→1→8→/fs/mine/→type=f used=2020-01 user=u7\n\
             9→1→9→/fs/shared/theirs/→type=f used={others_month} user=u8\n"
        );
        page_of_u7(&lines, &lines, "").stdout
    };
    assert!(page("2026-12") == page("2026-11") && page("2019-01") == page("2021-06"));
    assert!(page("2026-12") != page("2019-01"));
}

#[test]
fn options_and_reasons_that_could_name_others_are_only_in_the_index() {
    let scan = "# dirs 2 begin\n# scan: pruned=secret0 select=secret1 time=2026-12-25T02:00:00Z\n\
                1\t1\t1\t/fs/a/\ttype=f used=2020-01 user=u7\n1\t1\t1\t/fs/secret2/\ttype=f used=2020-01 user=secret3\n\
                1\t1\t1\t/fs/secret4/\tuser=secret5\nsecret6 is damaged\n# incomplete: secret7 failed\n# dirs 2 end\n";
    let script = "cd $TMP; printf '# dirs 2 begin\\n# scan: select=secret8\\n1\\t1\\t1\\t/fs/secret2/\\tsecret=1 user=secret9\\n# dirs 2 end\\n' > old
        dir2html --split user -o out --before old --where user!=secret3 --under /fs/a --under /fs/secret2 --under /fs/secret4
        echo $?; grep -c secret out/u7.html; grep -o 'id=\"[a-z]*\" [cr]' out/u7.html | head -n 4 | cut -d'\"' -f2
        grep -o 'secret[137]' out/index.html | sort -u";
    sh(script, scan).prints("1\n0\nincomplete\nselection\npruning\nunlike\nsecret1\nsecret3\nsecret7\n");
}

#[test]
fn each_page_has_dirtops_figures_with_coldness_judged_on_everyone() {
    let Some(mut reader) = Reader::start() else { return };
    reader.save("scan", &tagged_scan(&random_lines(11, 150)));
    reader.run("dir2html -q --split user -o out scan").ok().prints("");
    let index = reader.folder.path().join("out/index.html");
    reader.browser.open(&index);
    let ranking = reader.run("dirtop scan --by user --depth 0 | awk 'NR > 1 && !/^#/ { print $1, $2 }'").ok();
    assert_eq!(reader.browser.texts("#pages td.size"), Vec::from_iter(ranking.text().lines()));

    for user in ["u7", "<b>x", "core lab"] {
        reader.browser.open(&index);
        let link =
            reader.browser.eval(&format!("[...document.links].find((link) => link.text === {user:?}).href"));
        reader.browser.open_url(link.as_str().unwrap());
        assert_eq!(reader.browser.text("h1"), user);
        assert_eq!(reader.browser.texts("#by-owner td.value"), [user]);
        // The last use is left out: dirtop gives everyone's, which the page must not know.
        let place = "path,kb,files,bytes";
        let mut cold = reader.dirtop(&format!("dirtop scan --cold 1y --where 'user={user}'"));
        cold.retain(|row| row["files"] != "0");
        assert_eq!(columns(&reader.list("cold"), place), columns(&cold, place));
        let alone = reader.dirtop(&format!(
            "dirsum --where 'user={user}' scan | sed 's/select=[^ ]* //' | dirtop --cold 1y"
        ));
        assert_ne!(
            columns(&cold, place),
            columns(&alone, place),
            "the others' files make no difference here"
        );
    }
    reader.browser.assert_no_errors();
}

#[test]
fn file_names_are_safe_and_distinct() {
    let long = "x".repeat(300);
    let values = [
        "",
        "index",
        "..",
        "..\\x2fup",
        "-rf",
        "a\\x20b",
        "a%20b",
        "\\xff",
        "å",
        "Lab.2",
        &format!("{long}1"),
        &format!("{long}2"),
    ];
    let scan = tagged_scan(&String::from_iter(values.map(|value| format!("1→1→1→/fs/→pi={value}\n"))));
    let script = "cd $TMP; dir2html --split pi -o out && ls -A . && stat -c %a out &&
        LC_ALL=C ls -A out | sed -E 's/x{200}@[0-9a-f]{32}/LONG/' | paste -s -d' '";
    sh(script, scan).ok().prints(
        "out\n700\n%2Drf.html %2E.%2Fup.html %2E..html %69ndex.html %C3%A5.html %FF.html @none.html Lab.2.html \
         a%20b.html a%2520b.html index.html LONG.html LONG.html\n",
    );
}

#[test]
fn a_failed_run_leaves_no_page_and_spoils_no_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let run = |script: &str| sh_with(folder.path(), &format!("cd $TMP; {script}"), "");
    run(&format!("{SAMPLE} > scan; mkdir -m 755 kept; echo old > kept/root.html")).ok();
    for target in ["new", "kept"] {
        // No file may pass 20 KiB, which is less than any page.
        run(&format!("trap '' XFSZ; ulimit -f 20; dir2html --split fileset -o {target} scan"))
            .exits(2)
            .says("cannot write");
        run(&format!("dir2html --split cost -o {target} scan")).exits(2).says("cost");
    }
    run("ls -A . kept | xargs; cat kept/root.html").ok().prints(".: kept scan kept: root.html\nold\n");
    run("dir2html --split fileset -o scan/pages scan").exits(2).says("cannot create");

    run("dir2html -q --split fileset -o kept scan; stat -c %a kept; ls -A kept | xargs; head -n 1 kept/root.html").ok().prints(
        "755\nastro.html climate.html cryo-em.html genomics.html home.html index.html root.html scratch.html \
         seismic.html\n<!DOCTYPE html>\n",
    );
}

#[test]
fn a_signal_leaves_no_hidden_folder_unless_it_is_ignored() {
    let run = |signal: &str, handling: &str, target: &str| {
        // The folder is made before the input is read, so the FIFO keeps the run waiting for its signal.
        let script = format!(
            "cd $TMP; mkdir kept; mkfifo input
            env --{handling}-signal={signal} dir2html -q --split user -o {target} < input & exec 3> input
            for _ in {{1..600}}; do compgen -G '{target}/.dir2html-*' > /dev/null && break; sleep 0.1; done
            kill -{signal} $!
            if [[ {handling} == ignore ]]; then printf '1\\t1\\t1\\t/fs/\\tuser=u7\\n' >&3; exec 3>&-; fi
            wait $!; echo $?; find . -mindepth 1 ! -name input | LC_ALL=C sort | xargs"
        );
        sh(&script, "")
    };
    for (signal, status) in [("TERM", 143), ("INT", 130), ("HUP", 129)] {
        for target in ["new", "kept"] {
            run(signal, "default", target).prints(&format!("{status}\n./kept\n"));
        }
    }
    run("HUP", "ignore", "new").prints("0\n./kept ./new ./new/index.html ./new/u7.html\n");
}
