//! `--exclude`.

use super::in_scratch;

const TREE: &str =
    "mkdir -p tmp/t/{a/tmp,b/a,.cache} ; touch tmp/t/{,a/,a/tmp/,b/a/,.cache/}{n.o,n.c}; cd tmp";

#[test]
fn it_leaves_out_what_du_does() {
    for (operands, patterns) in [
        ("t", "a tmp '*.o' 'n.[co]' '.c*' t/a a/tmp 't/*/a' 'b/*.c' '*/a/n.o'"),
        ("./t", "./t/a './t/*/n.c'"),
        (".", "./t/b tmp"),
        ("$PWD/t", "tmp $PWD/t/a \"$PWD/t/*/a\""),
        ("t/*", "a '*.o' t/b"),
    ] {
        in_scratch(&format!(
            r#"{TREE}; all=$(paths {operands})
            for pattern in {patterns}; do
                ours=$(dirwalk -q --exclude "$pattern" {operands} | entries --print0 | sort -z | tr '\0' ' ')
                theirs=$(du -a --exclude "$pattern" {operands} | cut -f2 | xargs realpath | sort | tr '\n' ' ')
                [[ $ours == "$theirs" && $(wc -w <<< $ours) -lt $(wc -w <<< $all) ]] || echo "$pattern: $ours"
            done"#
        ))
        .ok()
        .prints("");
    }
}

#[test]
fn a_path_may_be_spelled_in_any_way() {
    for arguments in ["$PWD/t/a t", "$PWD/t/a/ .", "t//a/ t", "$PWD/t/a link", "link/a link/"] {
        in_scratch(&format!(
            "mkdir -p t/a; touch t/a/n t/m; ln -s t link; paths --exclude {arguments} | grep -o 't t.*'"
        ))
        .ok()
        .prints("t t/m \n");
    }
}

#[test]
fn the_list_names_what_was_left_out_and_is_no_selection() {
    in_scratch(&format!(
        "{TREE}; left_out --exclude a t; echo; left_out --exclude 'n.*' --exclude tmp t/a
        dirwalk -q --exclude a t | gpfs-list2dir -q --tag all | dirsum > scan; ! grep select= scan"
    ))
    .ok()
    .prints("t/a/ t/b/a/ \nt/a/ t/a/tmp/ ");
}

#[test]
fn a_pattern_that_is_probably_mistaken_is_named() {
    in_scratch(&format!("{TREE}; dirwalk -q --exclude t/c t > list"))
        .exits(0)
        .says("\"t/c\" matches no record");
    in_scratch(&format!("{TREE}; dirwalk --exclude t t")).refuses("nothing to walk");
    in_scratch("dirwalk --exclude '' .").refuses("the pattern is empty");
}
