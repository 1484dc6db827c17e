//! The examples in dirquota(1) run as they stand, on the sample.

use crate::common::{ROOT, Ran, need, sh_with};

/// The two commands that need a cluster and a mail server are stood in for.
const SETTING: &str = r"
    set -e; cd $TMP; export TMPDIR=$TMP
    mmrepquota() { cat $ROOT/tests/data/sample.quotas; }
    sendmail() { cat > $(mktemp sent.XXXXXX); }
    mmrepquota > quotas.txt; cp $ROOT/tests/data/contacts.csv .
    gpfs-list2dir -q --tag all --now 2026-12-25 $ROOT/tests/data/sample.list | dirsum | dirpack > scan.dirs.zst";

fn recipes() -> Vec<(String, String)> {
    let page = std::fs::read_to_string(format!("{ROOT}/man/dirquota.1")).unwrap();
    let page = page.replace("\\-", "-").replace("\\(aq", "'").replace("\\e", "\\");
    let recipe = |section: &str| {
        let example =
            section.split_once(".Bd -literal -offset indent\n").unwrap().1.split("\n.Ed").next().unwrap();
        (section.lines().next().unwrap().to_owned(), example.to_owned())
    };
    page.split_once(".Sh EXAMPLES").unwrap().1.split("\n.Ss ").skip(1).map(recipe).collect()
}

/// Runs the recipe whose title starts so, and then a command that looks at its result.
fn run(title: &str, check: &str) -> Ran {
    let (_, recipe) = recipes().into_iter().find(|recipe| recipe.0.starts_with(title)).unwrap();
    let ran =
        sh_with(tempfile::tempdir().unwrap().path(), &format!("{SETTING}\n{recipe}\n{check}"), "").exits(0);
    assert!(!ran.stderr.contains("warning"), "{ran:#?}");
    ran
}

#[test]
fn each_recipe_has_a_test_here() {
    assert_eq!(recipes().len(), 5);
}

#[test]
fn who_is_over_90_percent() {
    let ran = run("Who is over", "");
    let rows = ran.text().lines().skip(1).filter(|line| !line.starts_with('#'));
    let owners = Vec::from_iter(rows.map(|line| line.rsplit("  ").next().unwrap()));
    assert_eq!(owners, ["fileset genomics", "fileset home", "user 20004", "fileset climate"]);
}

#[test]
fn what_one_project_can_free() {
    let ran = run("What one project", "");
    assert!(
        ran.text().starts_with("Project climate is at 94%") && !ran.text().contains("genomics"),
        "{ran:#?}"
    );
    assert_eq!(ran.text().matches("/gpfs/fs0/projects/climate/wrf/run-2024/\n").count(), 2);
}

#[test]
fn a_mail_to_each_project() {
    run("A mail", "cat sent.* | grep -oE '^To: .*|filename=.*' | LC_ALL=C sort").prints(
        "To: <climate@example.org>\nTo: <genomics@example.org>\nTo: <helpdesk@example.org>\n\
         filename=\"climate.html\"\nfilename=\"genomics.html\"\nfilename=\"home.html\"\n",
    );
}

#[test]
fn the_alert_fires_for_those_over_90_percent() {
    let Some(_) = need("promtool") else { return };
    // promtool evaluates the rules on two hours of the series that dirquota wrote.
    let check = r#"promtool check metrics < quotas.prom
        {
            echo "{rule_files: [quotas.rules.yml], tests: [{interval: 1m, input_series: ["
            sed -nE "s/^(dirflame.*) (.*)/{series: '\1', values: \2+0x120},/p" quotas.prom
            echo "], alert_rule_test: [{eval_time: 2h, alertname: QuotaNearlyFull, exp_alerts: ["
            for owner in 'fileset genomics' 'fileset home' 'fileset climate' 'user 20004'; do
                echo "{exp_labels: {fs: fs0, type: ${owner% *}, name: '${owner#* }'},"
                echo " exp_annotations: {summary: $owner is nearly full}},"
            done
            echo "]}]}]}"
        } > test.yml
        promtool test rules test.yml"#;
    assert!(run("An alert", check).text().contains("SUCCESS"));
}

#[test]
fn the_months_sheet() {
    run("The month's sheet", "cut -d, -f1,2,4,5 usage-*.csv | sed -n '1,2p; $='")
        .prints("fileset,pool,kb,files\nclimate,data,36494993184,130\n16\n");
}
