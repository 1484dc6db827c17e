//! Dirs → dirs, one sorted line for each directory.

use std::path::PathBuf;
use std::process::ExitCode;

use dirflame::dirs::{Builder, Column, Reader};
use dirflame::filter::{self, Args, Error, Output, Report, Result, Tool, sniff};

static TOOL: Tool = Tool {
    name: "dirsum",
    usage: "\
Usage: dirsum [OPTION]... [FILE]...
Sum dirs lines into one line per directory, sorted by path.

      --under DIR        keep only this subtree, under any group key; repeatable
  -d, --depth N          credit deeper directories to their ancestor at depth N
      --min SIZE         credit subtrees with less allocated than SIZE to their parent
  -r, --recursive        print subtree totals as du -k does; this is not dirs
      --value COLUMN     what -r prints: kb (default), files or bytes
  -S, --memory SIZE      past this (default 2G), spill sorted runs to disk
  -T, --temp-dir DIR     where to spill (default $TMPDIR, else /tmp)",
    example: "gpfs-list2dir scan.list.dirflame | dirsum > scan.dirs",
    reads: sniff::DIRS,
    writes_mark: true,
    memory_advice: "give -S a size well below the memory at hand, such as -S 256M, and dirsum spills to disk",
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut reader = Reader::new(report);
    let (mut min_bytes, mut recursive, mut value) = (0, false, None);
    let (mut memory, mut temp_dir) = (2 << 30, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--under" => reader.keep_under(&args.bytes()?)?,
            "-d" | "--depth" => reader.limit_depth(args.whole_number()?),
            "--min" => min_bytes = args.size()?,
            "-r" | "--recursive" => recursive = true,
            "--value" => value = Some(args.choice(&Column::CHOICES)?),
            "-S" | "--memory" => memory = args.size()?,
            "-T" | "--temp-dir" => temp_dir = Some(PathBuf::from(args.value()?)),
            _ => return Err(args.unknown()),
        }
    }
    if value.is_some() && !recursive {
        return Err(Error::Usage("--value goes with -r; without it, every column is summed".into()));
    }
    let value = value.unwrap_or_default();

    let builder = Builder::with_limit(memory, temp_dir, report)?;
    // Under -r, a column that is not printed must not make the result incomplete by overflowing.
    let mut tree = reader.read_tree(args.files(), builder, |sums| {
        if recursive { [Column::Kb.of(sums), value.of(sums), 0] } else { *sums }
    })?;
    if min_bytes > 0 {
        tree.prune(|[kb, ..]| *kb < min_bytes.div_ceil(1024).into())?;
    }
    if !recursive {
        return tree.write(out);
    }
    tree.total_subtrees()?;
    tree.walk_paths(|path, subtree| {
        if !subtree.listed {
            return Ok(());
        }
        out.number(subtree.values[1]);
        out.put(b"\t");
        out.put(path);
        out.end_line()
    })
}
