use crate::common::{Rng, model, sh};

const KEYED: &str = "diranon --key-file <(echo 0123456789abcdef)";

/// Each directory's depth with its own and its subtree's sums: all that is left without names.
fn shape(dirs: &model::Dirs) -> Vec<(usize, Option<model::Sums>, model::Sums)> {
    let totals = model::subtree_totals(dirs);
    let mut shape: Vec<_> = totals
        .iter()
        .map(|(path, total)| (path.matches('/').count(), dirs.get(path).copied(), *total))
        .collect();
    shape.sort();
    shape
}

#[test]
fn names_go_and_the_shape_stays() {
    let mut rng = Rng::new(1);
    let dirs = model::random_dirs(&mut rng, 6000);
    let ran = sh(KEYED, model::text(&dirs)).ok();
    let hidden = model::parse(ran.text());
    assert_eq!(shape(&hidden), shape(&dirs));
    let is_hash =
        |name: &str| name.len() == 13 && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'2'..=b'7'));
    assert!(hidden.keys().flat_map(|path| path.split_terminator('/').skip(1)).all(is_hash));
    // Sorted by the new names, so the order says nothing of the old ones.
    sh(KEYED, model::shuffled_text(&dirs, &mut rng)).ok().prints(&model::text(&hidden));
}

#[test]
fn a_key_file_gives_the_same_names_in_every_release() {
    sh(KEYED, "1\t1\t1\tsrc:/src/src/\n").ok().prints("1→1→1→yzj6ueiygw3wy:/whfvb4sqgtmjl/m6zv2cilak2e4/\n");
}

#[test]
fn without_a_key_file_each_run_differs() {
    let run = |script| sh(script, "1\t1\t1\t/a/\n").ok().stdout;
    assert_ne!(run("diranon"), run("diranon"));
    assert_ne!(run(KEYED), run("diranon --key-file <(echo 0123456789abcdeF)"));
    sh("diranon --key-file /dev/null", "").refuses("empty");
    sh("diranon --key-file <(echo short)", "").exits(0).says("shorter than 16 bytes");
}

#[test]
fn kept_levels_leave_the_other_hashes_and_the_keys_as_they_were() {
    let path = |options: &str| {
        sh(&format!("{KEYED} {options} | cut -f4"), "1\t1\t1\tu:p:./g/fs/x/\n").ok().text().to_owned()
    };
    let hidden = path("");
    let [keys, _, _, deepest, _] = hidden.split('/').collect::<Vec<_>>()[..] else { panic!("{hidden}") };
    assert_eq!(keys.split(':').map(str::len).collect::<Vec<_>>(), [13, 13, 1]);
    assert_eq!(path("--keep-depth 2"), format!("{keys}/g/fs/{deepest}/\n"));
    assert_eq!(path("--keep-depth 2 --keep-keys"), format!("u:p:./g/fs/{deepest}/\n"));
}

#[test]
fn comments_and_the_marks_reason_are_dropped() {
    sh("diranon", "# scan of /secret\n1\t1\t1\t/\n# incomplete: cannot read secret\n")
        .exits(1)
        .prints("1→1→1→/\n# incomplete: reason withheld\n");
}

#[test]
fn tags_that_could_name_someone_are_hidden() {
    let script = format!("{KEYED} --where cost!=x -q tests/data/format-2.dirs 2> /dev/null");
    let ran = sh(&script, "").exits(0);
    let head = "# dirs 2 begin\n# scan: select=withheld-fhb2tfdyxxl34 time=2026-12-25T02:00:00Z\n";
    assert!(ran.text().starts_with(head), "{ran:#?}");
    let columns = ran.text().lines().filter_map(|line| line.split('\t').nth(4));
    let words: Vec<(&str, &str)> =
        columns.flat_map(|tags| tags.split(' ')).map(|word| word.split_once('=').unwrap()).collect();
    let saved = include_str!("data/format-2.dirs");
    assert_eq!(words.len(), saved.lines().skip(2).map(|line| line.matches('=').count()).sum::<usize>());
    for (name, value) in words.into_iter().filter(|word| !word.1.is_empty()) {
        let is_readable = ["type", "state", "used", "modified", "size"].contains(&name);
        assert_eq!(saved.contains(&format!("{name}={value}")), is_readable, "{name}={value}");
    }
}

#[test]
fn losses_are_still_known_for_losses() {
    let ran =
        sh("dirdiff -q --shrunk tests/data/format-2.dirs /dev/null 2> /dev/null | diranon | grep scan:", "");
    ran.ok().prints("# scan: before=2026-12-25T02:00:00Z negated=yes\n");
}

#[test]
fn an_owner_has_one_hash_everywhere_and_a_file_name_has_not() {
    let ran = sh(
        &format!("{KEYED} --keep-depth 1 | grep -v '^#' | cut -f5"),
        "1\t1\t1\t/a/\tfile=x user=u\n1\t1\t1\t/b/\tfile=x user=u\n",
    );
    let [file_a, user_a, file_b, user_b] = ran.text().split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("{ran:#?}")
    };
    assert!(user_a == user_b && file_a != file_b, "{ran:#?}");
}

#[test]
fn a_top_is_hidden_as_its_path_is() {
    let script =
        format!(r"gpfs-list2dir --tag type --now 2026-12-25 | {KEYED} --keep-depth 1 | sed 's,\\x2f,/,g'");
    let ran = sh(&script, "1 1 0  1 -rw-r--r-- 1 -- /g/secret/a\n").ok();
    let path = ran.text().lines().find_map(|line| line.split('\t').nth(3)).unwrap();
    assert!(path.starts_with("/g/") && !ran.text().contains("secret"), "{ran:#?}");
    assert!(
        ran.text().contains(&format!("# scan: btime=no time=2026-12-25T00:00:00Z top={path}\n")),
        "{ran:#?}"
    );
}

#[test]
fn a_diff_keeps_its_recalls_and_its_moves_under_the_new_names() {
    let diff = "# dirs 2 begin\n# scan: before=\n# moved:\t5\t/SECRET/a b\t/g/SECRET b\n# moved:\t7\t/SECRET/\t/g/\n\
                1\t0\t0\t/g/\tchange=recalled file=SECRET\\x20b\n1\t0\t0\t/SECRET/\tchange=SECRET\n# dirs 2 end\n";
    let ran = sh(KEYED, diff).ok();
    let recalled = ran.text().lines().find_map(|line| line.split_once("\tchange=recalled file=")).unwrap();
    let (directory, name) = (recalled.0.rsplit('\t').next().unwrap(), recalled.1);
    for (kb, to) in [(5, format!("{directory}{name}")), (7, directory.into())] {
        let is_move =
            |line: &str| line.starts_with(&format!("# moved:\t{kb}\t")) && line.ends_with(&format!("\t{to}"));
        assert!(ran.text().lines().any(is_move), "{ran:#?}");
    }
    assert!(!ran.text().contains("SECRET"), "{ran:#?}");
}
