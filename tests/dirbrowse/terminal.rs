//! The state of the terminal after each way of leaving. `Pty::exits` checks that state.

use rustix::process::Signal;

use super::pty::Pty;
use super::{SITE, folder_with};
use crate::common::sh_with;

#[test]
fn only_q_prints_the_marks() {
    let folder = folder_with(SITE);
    type Ending = fn(&mut Pty) -> &mut Pty;
    let endings: [(Ending, i32, &str); 5] = [
        (|pty| pty.send("q"), 0, "/g/fs/bio/\n"),
        (|pty| pty.send("\x03"), 130, ""),
        (|pty| pty.send("/x\x03"), 130, ""),
        (|pty| pty.signal(Signal::TERM), 143, ""),
        (|pty| pty.signal(Signal::HUP), 129, ""),
    ];
    for (end, code, paths) in endings {
        let mut pty = Pty::start(folder.path(), "echo earlier text; exec dirbrowse scan > paths");
        assert!(pty.wait_for("bio/").send(" ").wait_for("1 mark").screen().alternate_screen());
        assert_eq!(end(&mut pty).exits(code).lines()[0], "earlier text");
        sh_with(folder.path(), "cat $TMP/paths", "").prints(paths);
    }
}

#[test]
fn ctrl_z_stops_the_whole_pipeline_and_fg_brings_the_screen_back() {
    let folder = folder_with(SITE);
    let script =
        "set -m; dirbrowse scan | cat > paths; echo stopped $?; read -r; fg; echo again $?; read -r; fg";
    let mut pty = Pty::start(folder.path(), script);
    pty.wait_for("bio/").send(" ").wait_for("1 mark");
    pty.send("\x1a").wait_for("stopped 148").is_restored().send("\n").wait_for("1 mark").wait_for("home/");
    pty.signal(Signal::TSTP).wait_for("again 148").is_restored().send("\n").wait_for("1 mark");
    pty.send(" ").wait_for("2 marks").send("q").exits(0);
    sh_with(folder.path(), "cat $TMP/paths", "").prints("/g/fs/bio/\n/g/fs/geo/\n");
}

#[test]
fn running_out_of_memory_restores_the_terminal_before_its_message() {
    let folder = folder_with(&format!(
        "{SITE}{}",
        String::from_iter((0..60_000).map(|name| format!("1 /g/fs/bio/{name}/ ann 2026-12\n")))
    ));
    let mut pty = Pty::start(folder.path(), "echo $$ > pid; exec dirbrowse -j 1 scan");
    pty.wait_for("home/");
    sh_with(folder.path(), "prlimit --pid $(< $TMP/pid) --as=1000000", "").ok();
    pty.send("\r").exits(2).wait_for("dirbrowse: out of memory");
}
