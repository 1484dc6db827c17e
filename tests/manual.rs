//! The README and the manual: their examples run, and they know every flag.

mod common;

use std::fs;
use std::path::Path;

use common::tools::TOOLS;
use common::{ROOT, Ran, need, sh, sh_with};

/// A file system for the stand-in to list, last week's scan of it, and a checkout to work in.
const SETTING: &str = r"
    cd $TMP; mkdir -p tree/projects/climate tree/scratch/many work
    head -c 300K /dev/urandom > tree/projects/climate/cold; touch -d '2 years ago' tree/projects/climate/cold
    head -c 100K /dev/urandom > tree/scratch/new; touch tree/scratch/many/{1..50}; sync -f tree
    printf '9000\t1\t9216000\t/gpfs/fs0/gone/\n' > work/last-week.dirs
    ln -s $ROOT/tests $ROOT/scripts work";

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(file)).unwrap()
}

/// Runs examples in order, as a reader would; `None` if an outside program is missing.
fn session() -> Option<impl Fn(&str) -> Ran> {
    let [flamegraph, ..] = [need("flamegraph.pl")?, need("ncdu")?, need("parallel")?];
    let folder = tempfile::tempdir().unwrap();
    sh_with(folder.path(), SETTING, "").ok();
    // scripts/check-install covers cargo's part, and ncdu has no terminal to draw on.
    let prelude = format!(
        r#"set -e; cd $TMP/work; export HOME=$TMP STAND_IN_TREE=$TMP/tree
        cargo() {{ :; }}; ncdu() {{ command ncdu -0 "$@" -o-; }}; flamegraph.pl() {{ perl {} "$@"; }}"#,
        flamegraph.display()
    );
    Some(move |example: &str| sh_with(folder.path(), &format!("{prelude}\n{example}"), ""))
}

/// Runs an example, and checks that each picture that it names is one.
fn run_example(run: &impl Fn(&str) -> Ran, example: &str) -> Ran {
    let ran = run(example).exits(0);
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    for picture in example.split_whitespace().filter(|word| word.ends_with(".svg")) {
        let svg = run(&format!("cat {picture}")).ok();
        assert!(
            svg.text().contains("<title>fs0/ (") && svg.text().trim_end().ends_with("</svg>"),
            "{picture}"
        );
    }
    ran
}

#[test]
fn the_readmes_examples_run() {
    let Some(run) = session() else { return };
    let readme = read("README.md");
    let examples: Vec<&str> =
        readme.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    assert_eq!(examples.len(), 5);
    examples.iter().for_each(|example| drop(run_example(&run, example)));
    run("cmp usage.svg $ROOT/man/sample.svg").ok();
}

#[test]
fn the_recipes_answer_their_questions() {
    let Some(run) = session() else { return };
    let page = read("man/dirflame.7").replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\");
    let recipes = page.split_once(".Sh EXAMPLES").unwrap().1.split("\n.Ss ").skip(1);
    let user = format!("{}:/", sh("id -un", "").ok().text().trim());
    // What the first row of each recipe's report ends in.
    let climate = "/gpfs/fs0/projects/climate/";
    let answers = [
        climate,
        "",
        climate,
        climate,
        &user,
        "/gpfs/fs0/gone/",
        climate,
        "/gpfs/fs0/scratch/many/",
        climate,
        "",
        "",
        "",
    ];
    assert_eq!(recipes.clone().count(), answers.len());
    let mut example = "";
    for (recipe, answer) in recipes.zip(answers) {
        example =
            recipe.split_once(".Bd -literal -offset indent\n").unwrap().1.split("\n.Ed").next().unwrap();
        let ran = run_example(&run, example);
        assert!(ran.text().lines().nth(1).unwrap_or_default().ends_with(answer), "{ran:#?}");
    }
    run("cmp scan.dirs nodes.dirs; cmp scan.dirs cores.dirs; ! grep climate shared.svg").ok();

    let nightly = example;
    run("cmp scan.dirs 2*.dirs; grep -qx 'dirflame_scan_complete 1' dirflame.prom; rm 2*.dirs dirflame.prom")
        .ok();
    run(&format!("export STAND_IN_SKIPPED=1\n{nightly}")).exits(1);
    run("shopt -s nullglob; echo 2*.dirs *.prom").ok().prints("\n");
}

#[test]
fn each_flag_in_help_is_in_the_man_page_and_is_completed() {
    let overview = read("man/dirflame.7");
    for name in TOOLS.map(|tool| tool.name()) {
        let page = read(&format!("man/{name}.1"));
        let help = sh(&format!("{name} --help"), "").ok();
        let completed = sh(
            &format!("source scripts/completion.bash; _dirflame {name} - ''; echo : ${{COMPREPLY[*]}}"),
            "",
        )
        .ok();
        let option_lines =
            help.text().lines().filter(|line| line.starts_with("  -") || line.starts_with("      -"));
        let flags: Vec<&str> = option_lines
            .flat_map(|line| {
                line.split([' ', ','])
                    .filter(|word| !word.is_empty())
                    .take_while(|word| word.starts_with('-'))
            })
            .collect();
        assert!(flags.len() > 6, "{name}");
        for flag in flags {
            let is_in = |page: &str| {
                page.split_whitespace()
                    .collect::<Vec<_>>()
                    .windows(2)
                    .any(|pair| pair == ["Fl", &flag[1..]] || pair == [".Fl", &flag[1..]])
            };
            assert!(is_in(&page), "{name} {flag}");
            assert!(completed.text().split_whitespace().any(|word| word == flag), "{name} {flag}");
        }
        assert!(
            overview.contains(&format!("Xr {name} 1"))
                && read("README.md").contains(&format!("(man/{name}.1)"))
        );
    }
}

#[test]
fn install_puts_everything_under_the_prefix() {
    let script = format!(
        "BIN_DIR={} DESTDIR=$TMP PREFIX=/opt scripts/install > /dev/null && cd $TMP/opt &&
         PATH=$PWD/bin:/usr/bin:/bin && gpfs-list2dir $ROOT/tests/data/sample.list | dirsum -d 0 | cut -f2 &&
         for folder in bin share/man/man{{1,5,7}} share/bash-completion/completions share/dirflame; do
             find -L $folder -type f | wc -l
         done",
        common::bin_dir().display()
    );
    sh(&script, "").ok().prints("1000\n14\n14\n1\n2\n11\n1\n");
}
