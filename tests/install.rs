//! The systemd units and the completion, as scripts/install leaves them.

use crate::common::{Ran, bin_dir, need, sh, tools};

fn after_installing(script: &str) -> Ran {
    let install = format!(
        r#"export PREFIX="$TMP/R&D 100%"; BIN_DIR={} scripts/install > /dev/null; cd "$PREFIX/lib/systemd/system""#,
        bin_dir().display()
    );
    sh(&format!("{install}\n{script}"), "")
}

#[test]
fn systemd_accepts_the_units_and_finds_the_program_under_any_prefix() {
    if need("systemd-analyze").is_none() {
        return;
    }
    let verify = "systemd-analyze verify --man=no ./dirflame-nightly@gpfs-fs0.{service,timer}";
    after_installing(verify).ok();
    after_installing(&format!(r#"rm "$PREFIX/bin/dirflame-nightly"; {verify}"#))
        .exits(1)
        .says("is not executable");
}

#[test]
fn installing_enables_nothing_and_the_service_has_low_priority() {
    after_installing("ls -A; grep -hE '^(Nice|IOSchedulingClass)=' *.service")
        .ok()
        .prints("dirflame-nightly@.service\ndirflame-nightly@.timer\nNice=19\nIOSchedulingClass=idle\n");
}

#[test]
fn any_one_completion_file_serves_every_tool() {
    let names = Vec::from_iter(tools::names()).join(" ");
    after_installing(&format!(
        r#"cd "$PREFIX"; source share/bash-completion/completions/dirsum
        for name in {names}; do
            complete -p $name > /dev/null; ls share/bash-completion/completions/$name > /dev/null
            _dirflame "$PREFIX/bin/$name" --vers ''; [[ $COMPREPLY == --version ]] || echo $name
        done
        _dirflame dirflame-nightly --mo ''; echo $COMPREPLY"#
    ))
    .ok()
    .prints("--months\n");
}
