//! The README and the manual: their examples run and give the right answers, and they know every flag.

use std::fs;
use std::path::Path;

use crate::common::{ROOT, Ran, need, sh, sh_with, tools};
use crate::gpfs_list2dir::recipes::is_root;
use crate::gpfs_list2files::parquet::peers::has_peers;

/// A checkout to work in, and a small tree for the stand-in to list when an example scans.
const SETTING: &str = r"
    cd $TMP; mkdir -p tree/projects/climate work scratch
    head -c 300K /dev/urandom > tree/projects/climate/data; sync -f tree
    ln -s $ROOT/tests $ROOT/scripts work";

/// Makes the sample campus the saved scan. Last week, its huge log was not there yet.
const SAVE_THE_SAMPLE: &str = r"
    cp tests/data/sample.list scan.list; touch -d 2026-12-25 scan.list; zstd -qf scan.list
    gpfs-list2dir -q --tag all scan.list | dirsum | dirpack > scan.dirs.zst
    gpfs-list2dir -q --tag all --now 2026-12-25 <(grep -v rsl.error.log scan.list) |
        sed 's/time=2026-12-25/time=2026-12-18/' | dirsum | dirpack | tee old.dirs.zst > last-week.dirs.zst
    grep -v rsl.error.log scan.list | gpfs-list2files --format parquet --now 2026-12-18 > old.parquet
    cp tests/data/sample.quotas quotas.txt";

/// The sample's files. This week, one was deleted, and there is one of each kind that an admin should find.
const SAVE_ITS_FILES: &str = r#"
    add() { echo "$1 1 0  $2 $3 8 nlink=1 uid=20001 gid=$4 atime=1798000000 mtime=1798000000 misc=F pool=data fileset=climate -- /gpfs/fs0/projects/climate/$5"; }
    { cat scan.list; add 1 1 -rw-r----- 30001 draft.tex; } | gpfs-list2files --format parquet --now 2026-12-18 > last-week.parquet
    { grep -v rsl.error.log scan.list; add 2 1 drwxrwxrwx 30001 open; add 3 1 -rwsr-xr-x 30001 tool; add 4 1 -rw-r--r-- 30001 id_rsa
      add 5 1 -rw-r--r-- 30001 id_rsa.pub; add 6 1 -rw-r----- 77777 stray; add 7 7777777777777777 -rw-r----- 30001 a/twin
      add 8 7777777777777777 -rw-r----- 30001 b/twin; } | gpfs-list2files --format parquet --now 2026-12-25 > scan.parquet
    echo 'inode,parent-inode,directory-depth,"filename","fileExtension",UID,GID,st_size,st_dev,st_blocks,st_nlink,"st_mode",st_atime,st_mtime,st_ctime,pw_fcount,pw_dirsum
2,1,0,"/data/a, b","",0,0,4096,64,8,2,"0040755",1798000000,1798000000,1798000000,1,9
3,2,1,"/data/a, b/c.nc","nc",0,0,3145728,64,6144,1,"0100644",1798000000,1798000000,1798000000,-1,0' > pwalk.csv"#;

fn read(file: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(file)).unwrap()
}

/// A man page, with the escapes that its examples use undone.
fn read_page(name: &str) -> String {
    read(&format!("man/{name}")).replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\")
}

fn first_example(section: &str) -> &str {
    section.split_once(".Bd -literal -offset indent\n").unwrap().1.split("\n.Ed").next().unwrap()
}

/// Runs examples in order, as a reader would. It gives `None` if an outside program is missing.
fn reader() -> Option<impl Fn(&str) -> Ran> {
    let [flamegraph, _] = [need("flamegraph.pl")?, need("zstd")?];
    let folder = tempfile::tempdir().unwrap();
    sh_with(folder.path(), SETTING, "").ok();
    // scripts/check-install covers cargo's part, and tests/dirbrowse/ has a terminal for the browser.
    let prelude = format!(
        r#"set -e; cd $TMP/work; export HOME=$TMP STAND_IN_TREE=$TMP/tree
        duckdb() {{ python3 -c 'import duckdb, sys; print(duckdb.execute(sys.argv[2]).fetchall())' "$@"; }}
        cargo() {{ :; }}; dirbrowse() {{ dirtop "$@"; }}; flamegraph.pl() {{ perl {} "$@"; }}"#,
        flamegraph.display()
    );
    Some(move |example: &str| {
        let example = example
            .replace("/gpfs/fs0/tmp", "$TMP/scratch")
            .replace("/srv/data", "$TMP/tree")
            .replace(" ~ ", " $TMP/tree ");
        sh_with(folder.path(), &format!("{prelude}\n{example}"), "")
    })
}

/// What shows that an example did its job.
enum Answer {
    /// The first row of its first table has this text.
    FirstRow(&'static str),
    /// Its output has this text.
    Prints(&'static str),
    /// This command succeeds afterwards.
    Check(&'static str),
}

#[track_caller]
fn assert_answers(run: &impl Fn(&str) -> Ran, example: &str, answer: &Answer) {
    let ran = run(example).exits(0);
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    match answer {
        Answer::FirstRow(text) => {
            let mut rows = ran.text().lines().skip_while(|line| !line.contains("PATH")).skip(1);
            assert!(rows.next().is_some_and(|row| row.contains(text)), "wanted {text:?} in {ran:#?}");
        }
        Answer::Prints(text) => assert!(ran.text().contains(text), "wanted {text:?} in {ran:#?}"),
        Answer::Check(command) => drop(run(command).exits(0)),
    }
}

#[test]
fn the_readmes_examples_run_and_answer_their_questions() {
    use Answer::*;
    let Some(run) = reader() else { return };
    let readme = read("README.md");
    let blocks: Vec<&str> =
        readme.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap()).collect();
    let [first_steps, scan, sample, migration] = blocks[..] else { panic!("{blocks:#?}") };
    assert_answers(
        &run,
        first_steps,
        &Check(
            "dirtop home.dirs.zst | grep -q /projects/climate/; gpfs-list2files home.parquet | grep -q /climate/data",
        ),
    );
    assert_answers(
        &run,
        scan,
        &Check(
            "gpfs-list2files --all --records scan.parquet | gpfs-list2dir | dirsum --tag none | cmp - <(dirsum --tag none scan.dirs.zst)",
        ),
    );
    assert_answers(
        &run,
        sample,
        &Check(
            "cmp usage.svg $ROOT/man/sample.svg; dirtop --files scan.dirs.zst | grep -q rsl.error.log
             dirquota --over 90 quotas.txt scan.dirs.zst | grep -q genomics",
        ),
    );

    run(SAVE_THE_SAMPLE).ok();
    let answers = [
        FirstRow("/gpfs/fs0/projects/climate/wrf/run-2026/"),
        FirstRow(" 20001:/"),
        FirstRow("/wrf/run-2026/rsl.error.log"),
        FirstRow("/gpfs/fs0/projects/seismic/"),
        FirstRow("/gpfs/fs0/projects/seismic/"),
        FirstRow("+8.9 TiB"),
        Prints("2026-12-28"),
        Prints("genomics"),
        Prints("/gpfs/fs0/projects/genomics/"),
        Check("grep -q seismic reports/index.html; [[ $(< reports/seismic.html) != *rsl.error.log* ]]"),
        Prints("/wrf/run-2026/rsl.error.log\n"),
        Prints("/wrf/run-2026/rsl.error.log\tnew\t-\n"),
        Check(
            r"cmp <(tr '\0' '\n' < old-files | sort) <(grep -oP ' -rw.* -- \K.*/seismic/.*' scan.list | sort)",
        ),
    ];
    let cells = readme.lines().filter_map(|row| row.split_once("? | `")?.1.strip_suffix("` |"));
    let commands = Vec::from_iter(cells.map(|command| command.replace("\\|", "|")));
    assert_eq!(commands.len(), answers.len());
    commands.iter().zip(&answers).for_each(|(command, answer)| assert_answers(&run, command, answer));
    let drawn = "grep -q '<title>fs0/ (' capacity.svg; grep -q '(1,000 files' files.svg; [[ $(< shared.dirs) != *gpfs* ]]";
    assert_answers(&run, migration, &Check(drawn));
}

#[test]
fn the_recipes_answer_their_questions() {
    use Answer::*;
    let Some(run) = reader() else { return };
    if !has_peers() {
        return;
    }
    let page = read_page("dirflame-recipes.7");
    let sections = page.split("\n.Ss ").skip(1);
    let recipes: Vec<(&str, &str)> =
        sections.map(|section| (section.lines().next().unwrap(), first_example(section))).collect();
    let answers = [
        ("A scan to keep", Check("dirtop today.dirs.zst | grep -q /projects/climate/; gpfs-list2files today.parquet | grep -q /climate/data")),
        ("Any other file system", Check("dirtop data.dirs.zst | grep -q /projects/climate/")),
        ("Scan through a pipe", Check("grep -q '<title>climate/ (' piped.svg; grep -q /climate/data scan.txt")),
        (
            "Every night",
            Check(
                "gpfs-list2dir archive/latest.list.zst | dirsum | cmp - <(dirsum --tag none archive/2*.dirs.zst)
                grep -q '^dirflame_scan_complete{.*} 1$' archive/*.prom",
            ),
        ),
        ("Who fills it, and where", FirstRow("20001:/gpfs/fs0/projects/climate/wrf/run-2026/")),
        ("Where the inodes are", FirstRow("/.conda/envs/torch/")),
        ("What kinds of file", FirstRow(" nc:/")),
        (
            "A picture of one project",
            Check("grep -q '<title>rsl.error.log' climate.svg; [[ $(< climate.svg) != *genomics* ]]"),
        ),
        ("Who made it grow", FirstRow(" 20001:/")),
        ("Where it grew", FirstRow("/wrf/run-2026/")),
        ("Which files grew", FirstRow("/rsl.error.log")),
        ("A picture of what changed", Check("grep -q '<title>run-2026/ (.*+' change.svg")),
        ("A lost file, and the last night on which it was there", Prints("2026-12-18T00:00:00Z\t20001\t/gpfs/fs0/")),
        ("What was deleted from a project this week", Prints("/climate/draft.tex\tgone\t-\n")),
        (
            "World-writable directories, setuid files and readable keys",
            Prints("/open\n4755\t20001\t/gpfs/fs0/projects/climate/tool\n644\t20001\t/gpfs/fs0/projects/climate/id_rsa\n"),
        ),
        ("Files of the wrong group", Prints("77777\t20001\t/gpfs/fs0/projects/climate/stray\n")),
        ("All that a leaver owned", Check("(($(grep -c ,20009, leaver.csv) == $(grep -c uid=20009 scan.list)))")),
        ("Likely duplicates", Prints("[('twin', 7777777777777777, 2, [")),
        ("Reading pwalk's CSV", FirstRow("/data/a, b/")),
        ("What is safest to delete", FirstRow(" cold ")),
        ("What is wholly cold and still on disk", FirstRow("/gpfs/fs0/projects/seismic/")),
        ("Disk against tape, for each fileset", FirstRow(" climate:resident:/")),
        ("Owners who have left", FirstRow(" 20001:/")),
        ("A page for each project", Check("grep -q seismic pages/index.html; grep -q rsl.error.log pages/climate.html")),
        ("A scan for each user", FirstRow("/gpfs/fs0/projects/climate/wrf/run-2026/")),
    ];
    assert_eq!(
        Vec::from_iter(recipes.iter().map(|recipe| recipe.0)),
        answers.each_ref().map(|answer| answer.0)
    );
    run(SAVE_THE_SAMPLE).ok();
    run(SAVE_ITS_FILES).ok();
    recipes
        .iter()
        .zip(&answers)
        .for_each(|((_, example), (_, answer))| assert_answers(&run, example, answer));

    let nightly = recipes.iter().find(|recipe| recipe.0 == "Every night").unwrap().1;
    run("rm -r archive").ok();
    run(&format!("export STAND_IN_SKIPPED=101\n{nightly}")).exits(1);
    run("shopt -s nullglob; echo archive/*.zst").ok().prints("\n");
}

#[test]
fn the_archive_recipe_takes_the_cold_files_and_keeps_their_holes() {
    let Some(run) = reader().filter(|_| is_root()) else { return };
    let page = read_page("gpfs-list2files.1");
    let recipe = first_example(page.split_once(".Ss Archive what is wholly cold").unwrap().1);
    run(r#"mkdir -p fs/cold fs/warm; truncate -s 100M fs/cold/sparse; echo old | tee fs/warm/old > 'fs/cold/a -- b'
        touch -d '4 years ago' fs/*/*; touch fs/warm/new
        show='%s %M %k nlink=%n uid=%U gid=%G atime=%A@ mtime=%T@ misc=F pool=data fileset=root'
        find $PWD/fs -printf "%i 1 0  $show -- %p\n" | zstd > scan.list.zst
        gpfs-list2dir --tag all scan.list.zst | dirsum > scan.dirs"#)
    .exits(0);
    run(recipe).exits(0);
    run("tar -tf cold/0.tar | sed 's,.*/fs/,,' | sort").ok().prints("cold/a -- b\ncold/sparse\n");
    run("(($(stat -c %s cold/0.tar) < 1 << 20))").ok();
}

#[test]
fn each_flag_in_help_is_in_the_man_page_and_is_completed() {
    let overview = read("man/dirflame.7");
    for name in tools::names() {
        let page = read(&format!("man/{name}.1"));
        let page_words: Vec<&str> = page.split_whitespace().collect();
        let help = sh(&format!("{name} --help"), "").ok();
        let complete = format!("source scripts/completion.bash; complete -p {name}; _dirflame {name} - ''");
        let completed = sh(&format!("{complete}; echo : ${{COMPREPLY[*]}}"), "").ok();
        let option_lines =
            help.text().lines().filter(|line| line.starts_with("  -") || line.starts_with("      -"));
        let flags: Vec<&str> = option_lines
            .flat_map(|line| {
                line.split([' ', ','])
                    .filter(|word| !word.is_empty())
                    .take_while(|word| word.starts_with('-'))
            })
            .collect();
        assert!(flags.len() > 5, "{name}");
        for flag in flags {
            let is_described = |pair: &[&str]| pair == ["Fl", &flag[1..]] || pair == [".Fl", &flag[1..]];
            assert!(page_words.windows(2).any(is_described), "{name} {flag}");
            assert!(completed.text().split_whitespace().any(|word| word == flag), "{name} {flag}");
        }
        assert!(overview.contains(&format!("Xr {name} 1")), "{name}");
        assert!(read("README.md").contains(&format!("(man/{name}.1)")), "{name}");
    }
}

#[test]
fn no_page_is_longer_than_2000_words() {
    let Some(_) = need("mandoc") else { return };
    let count = r#"for page in man/*.[157]; do echo "$(mandoc -T ascii $page | wc -w) $page"; done"#;
    for line in sh(count, "").ok().text().lines() {
        assert!((100..=2000).contains(&line.split(' ').next().unwrap().parse::<u32>().unwrap()), "{line}");
    }
}

#[test]
fn install_puts_everything_under_the_prefix() {
    let folder = tempfile::tempdir().unwrap();
    let install =
        format!("BIN_DIR={} DESTDIR=$TMP PREFIX=/opt scripts/install", crate::common::bin_dir().display());
    sh_with(folder.path(), &install, "").ok();
    let mut files = Vec::from(
        ["man/man5/dirs.5", "man/man7/dirflame.7", "man/man7/dirflame-hacking.7", "dirflame/dirflame.policy"]
            .map(|file| format!("share/{file}")),
    );
    let (tools, scripts) =
        (Vec::from_iter(tools::names()), ["dirflame-scan", "dirflame-shard", "dirflame-print"]);
    files.extend(
        tools
            .iter()
            .chain(&scripts)
            .flat_map(|name| [format!("bin/{name}"), format!("share/man/man1/{name}.1")]),
    );
    files.extend(tools.iter().map(|name| format!("share/bash-completion/completions/{name}")));
    files.iter().for_each(|file| assert!(folder.path().join("opt").join(file).is_file(), "{file}"));
    let count_files =
        "PATH=$TMP/opt/bin:/usr/bin:/bin; gpfs-list2dir tests/data/sample.list | dirsum -d 0 | cut -f2";
    sh_with(folder.path(), count_files, "").ok().prints("1000\n");
}
