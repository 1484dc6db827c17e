//! Each tool, with a small input that it accepts.

/// A command, and what the tests that cover every tool need to know of it.
pub struct Tool {
    /// It gives the same output on every run, and takes one more argument as its input.
    pub command: &'static str,
    pub sample: &'static str,
    pub writes_mark: bool,
}

impl Tool {
    pub fn name(&self) -> &'static str {
        self.command.split(' ').next().unwrap()
    }

    /// Whether it reads the format that `sample` is in.
    pub fn reads(&self, sample: &str) -> bool {
        self.sample == sample || (self.sample == TWO_SCANS && sample == DIRS)
    }
}

pub const LIST: &str = "\
48901 1741777000 0  6546 -rw-r--r-- 16 -- /gpfs/fs1/projects/a -- b/c\\\\d/one
48902 963047000 0  4096 drwxr-xr-x 1 -- /gpfs/fs1/projects/with-a-longer-name
48903 963047000 0  123456789 -rw-r--r-- 120576 -- /gpfs/fs1/scratch/blå/two
";
pub const DIRS: &str =
    "16\t1\t6546\t/gpfs/fs1/a\\x5cb/\n1\t1\t4096\t/gpfs/\n120576\t3\t123456789\tu:/gpfs/blå/\n";
const TWO_SCANS: &str = "\
# dirs 2 begin\n# scan: time=2026-01-01T00:00:00Z\n16\t1\t6546\t/gpfs/a/\tuser=7\n# dirs 2 end
# dirs 2 begin\n# scan: time=2026-01-02T00:00:00Z\n32\t2\t9546\t/gpfs/blå/\tuser=7\n# dirs 2 end
";
const FOLDED: &str = "main;read 12\nmain;parse;Run 2 3.5\nmain 100\n";
const PERF: &str =
    "app 12 [000] 1.000001: 5 cycles: \n\t10 work+0x4 (/bin/app)\n\t20 main+0x1 (/bin/app)\n\n";
const BLOCK: &str = "\
dd-417 [000] ..... 123.345733: block_rq_issue: 259,0 RS 4096 () 4288 + 8 be,0,4 [dd]
<idle>-0 [000] d.h1. 123.345808: block_rq_complete: 259,0 RS () 4288 + 8 be,0,4 [0]
";
const DLM: &str = "\
work-472 [000] ..... 147.842960: dlm_lock_start: ls_id=7 lkb_id=1 mode=PR flags= res_name=616c706861
work-472 [000] ..... 147.843322: dlm_lock_end: ls_id=7 lkb_id=1 mode=PR flags= error=0 res_name=616c706861
work-472 [000] ..... 147.844998: dlm_ast: ls_id=7 lkb_id=1 sb_flags= sb_status=0 res_name=616c706861
";

pub const TOOLS: [Tool; 14] = [
    Tool { command: "gpfs-list2dir", sample: LIST, writes_mark: true },
    Tool { command: "gpfs-list2files", sample: LIST, writes_mark: false },
    Tool { command: "dirsum", sample: DIRS, writes_mark: true },
    Tool { command: "dir2folded", sample: DIRS, writes_mark: true },
    Tool { command: "dirdiff /dev/null", sample: DIRS, writes_mark: true },
    Tool { command: "diranon --key-file LICENSE", sample: DIRS, writes_mark: true },
    Tool { command: "dirtop", sample: DIRS, writes_mark: false },
    Tool { command: "dir2html", sample: DIRS, writes_mark: false },
    Tool { command: "dirtrend", sample: TWO_SCANS, writes_mark: false },
    Tool { command: "dir2ncdu", sample: DIRS, writes_mark: false },
    Tool { command: "folded2svg", sample: FOLDED, writes_mark: false },
    Tool { command: "perf2folded", sample: PERF, writes_mark: true },
    Tool { command: "iohist", sample: BLOCK, writes_mark: false },
    Tool { command: "dlm2timeline", sample: DLM, writes_mark: false },
];

/// The tools that do not turn one input into text, and so have tests of their own for most promises.
const OTHER_TOOLS: &[&str] =
    &["dirbrowse", "dirflame-nightly", "dirflame-scan", "dirpack", "dirquota", "dirwalk"];
/// The programs that only mmapplypolicy calls. The page of dirflame-scan describes them.
pub const EXEC_PROGRAMS: [&str; 2] = ["dirflame-print", "dirflame-shard"];

/// The name of every tool that people call.
pub fn names() -> impl Iterator<Item = &'static str> {
    TOOLS.iter().map(Tool::name).chain(OTHER_TOOLS.iter().copied())
}
