//! The bytes of one input file. A compressed file is unpacked by starting the program for its format.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};

use super::escape::excerpt;
use super::splitter::read_patiently;
use super::{describe, system};

/// How each format starts, and its program. A `?` stands for any byte.
const MAGIC_NUMBERS: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    // pzstd starts its files with a frame that other readers skip.
    (b"?\x2a\x4d\x18", "zstd"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh?1AY&SY", "bzip2"),
    // A bzip2 file with no data has only the mark of its end.
    (b"BZh?\x17rE8P", "bzip2"),
];
/// The head is shorter than this, so that it fits in any empty pipe.
const HEAD_SIZE: usize = 4096;

/// A file, a pipe, or the output of a program that unpacks one.
pub struct Source {
    /// What was read to tell the format, and has not been handed out yet.
    head: io::Cursor<Vec<u8>>,
    file: File,
    /// Whether the head is all there is. A terminal says so only once, and would wait if it were asked again.
    is_all_in_head: bool,
    /// The programs that write to `file`, the nearest first. They are waited for when it ends.
    programs: Vec<(&'static str, Child)>,
}

impl Source {
    /// Fails, with a message for the user, only if the file is compressed and its program cannot be started.
    pub fn open(mut file: File) -> Result<Source, String> {
        system::widen_pipe(&file);
        let (head, is_all_in_head) = read_head(&mut file);
        let is_format = |magic: &[u8]| head.len() >= magic.len() && agree(&head, magic);
        let Some(&(_, program)) = MAGIC_NUMBERS.iter().find(|(magic, _)| is_format(magic)) else {
            return Ok(Source { head: io::Cursor::new(head), file, is_all_in_head, programs: Vec::new() });
        };
        let source = Source::unpacked(program, &head, file);
        source.map_err(|why| format!("this is {program} data, and {why}"))
    }

    fn unpacked(program: &'static str, head: &[u8], mut file: File) -> Result<Source, String> {
        let is_rewound = file.metadata().is_ok_and(|about| about.is_file())
            && file.seek_relative(-(head.len() as i64)).is_ok();
        let (stdin, rest_of_pipe) =
            if is_rewound { (file.into(), None) } else { (Stdio::piped(), Some(file)) };
        let mut unpacker = start(program, &["-d", "-c"], stdin, Stdio::piped())?;
        let output = File::from(OwnedFd::from(unpacker.stdout.take().expect("stdout was piped")));
        system::widen_pipe(&output);
        let feed = unpacker.stdin.take().zip(rest_of_pipe);
        let mut source = Source {
            head: io::Cursor::default(),
            file: output,
            is_all_in_head: false,
            programs: vec![(program, unpacker)],
        };
        if let Some((mut feed, rest)) = feed {
            // What was read from a pipe cannot be put back, so it is sent ahead and cat passes on the rest.
            // If this write fails, the program has ended, and its exit status will say why.
            let _ = feed.write_all(head);
            source.programs.push(("cat", start("cat", &[], rest.into(), feed.into())?));
        }
        Ok(source)
    }

    /// The file, if it is a regular one, and its position is that of the next byte to be handed out.
    pub fn regular_file(&self) -> Option<&File> {
        let is_past_head = self.head.position() == self.head.get_ref().len() as u64;
        (is_past_head && self.file.metadata().is_ok_and(|about| about.is_file())).then_some(&self.file)
    }

    /// A program that fails part-way just closes its output. Only its exit status tells that from the end.
    fn check_programs(&mut self) -> io::Result<()> {
        while !self.programs.is_empty() {
            let (name, child) = self.programs.remove(0);
            let ended = child.wait_with_output()?;
            // bzip2 exits 0 when it ignores what follows its data, and only says so on stderr.
            if !ended.status.success() || (name == "bzip2" && !ended.stderr.is_empty()) {
                let said = excerpt(ended.stderr.trim_ascii(), 200);
                let why = if said.is_empty() { ended.status.to_string() } else { said };
                return Err(io::Error::other(format!("{name} failed ({why})")));
            }
        }
        Ok(())
    }
}

impl Read for Source {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.head.read(into)? {
            0 if !self.is_all_in_head => match self.file.read(into)? {
                0 => self.check_programs().map(|()| 0),
                count => Ok(count),
            },
            count => Ok(count),
        }
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        // Nobody wants the rest, and a cat that waits on a slow pipe would outlive us.
        for (_, child) in &mut self.programs {
            let _ = child.kill().and_then(|()| child.wait());
        }
    }
}

/// Reads until it is clear whether the file is compressed, and says whether it ended before that.
/// An error is left for the next read to meet.
fn read_head(file: &mut File) -> (Vec<u8>, bool) {
    let (mut head, mut chunk) = (Vec::new(), [0; HEAD_SIZE / 2]);
    while MAGIC_NUMBERS.iter().any(|(magic, _)| head.len() < magic.len() && agree(&head, magic)) {
        match read_patiently(file, &mut chunk) {
            Ok(count @ 1..) => head.extend_from_slice(&chunk[..count]),
            outcome => return (head, outcome.is_ok()),
        }
    }
    (head, false)
}

/// Whether the two are the same for as far as both go.
fn agree(head: &[u8], magic: &[u8]) -> bool {
    head.iter().zip(magic).all(|(byte, wanted)| byte == wanted || *wanted == b'?')
}

fn start(program: &str, options: &[&str], stdin: Stdio, stdout: Stdio) -> Result<Child, String> {
    let started =
        Command::new(program).args(options).stdin(stdin).stdout(stdout).stderr(Stdio::piped()).spawn();
    started.map_err(|error| match error.kind() {
        ErrorKind::NotFound => format!("the program {program} is not on PATH; install it"),
        _ => format!("the program {program} cannot be started: {}", describe(&error)),
    })
}
