//! The bytes of one input file, unpacked if it is compressed.

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};

use bzip2::bufread::MultiBzDecoder;
use flate2::bufread::MultiGzDecoder;
use liblzma::bufread::XzDecoder;

use super::splitter::read_patiently;
use super::zstd_frames::{Seal, ZstdFrames};
use crate::cli::{describe, widen_pipe};

/// How each format starts. A `?` stands for any byte.
const MAGIC_NUMBERS: [(&[u8], &str); 6] = [
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    // A sealed file, or one from pzstd, starts with a frame that other readers skip.
    (b"?\x2a\x4d\x18", "zstd"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh?1AY&SY", "bzip2"),
    // A bzip2 file with no data has only the mark of its end.
    (b"BZh?\x17rE8P", "bzip2"),
];
const HEAD_SIZE: usize = 2048;
const COMPRESSED_READ_SIZE: usize = 128 << 10;

/// A file or a pipe, as text.
pub enum ByteSource {
    Plain(RawFile),
    Unpacked { format: &'static str, decoder: Box<dyn Read + Send> },
}

/// A file whose first bytes have been looked at.
pub struct RawFile {
    /// What was read to tell the format, and has not been handed out yet.
    head: Cursor<Vec<u8>>,
    file: File,
    /// Whether the head is all there is. A terminal says so only once, and would wait if it were asked again.
    is_all_in_head: bool,
}

impl ByteSource {
    pub fn open(mut file: File, seal: Option<&'static Seal>) -> ByteSource {
        widen_pipe(&file);
        let (head, is_all_in_head) = read_head(&mut file);
        let known = MAGIC_NUMBERS.iter().find(|(magic, _)| head.len() >= magic.len() && agree(&head, magic));
        let raw = RawFile { head: Cursor::new(head), file, is_all_in_head };
        let Some(&(_, format)) = known else { return ByteSource::Plain(raw) };
        let packed = BufReader::with_capacity(COMPRESSED_READ_SIZE, raw);
        let decoder: Box<dyn Read + Send> = match format {
            "gzip" => Box::new(MultiGzDecoder::new(packed)),
            "zstd" => Box::new(ZstdFrames::new(packed, seal)),
            "xz" => Box::new(XzDecoder::new_multi_decoder(packed)),
            _ => Box::new(MultiBzDecoder::new(packed)),
        };
        ByteSource::Unpacked { format, decoder }
    }

    /// The file, if it is a regular one that is not compressed, and its position is that of the next byte to
    /// be handed out.
    pub fn regular_file(&self) -> Option<&File> {
        let ByteSource::Plain(RawFile { head, file, .. }) = self else { return None };
        let is_past_head = head.position() == head.get_ref().len() as u64;
        (is_past_head && file.metadata().is_ok_and(|about| about.is_file())).then_some(file)
    }
}

impl Read for ByteSource {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self {
            ByteSource::Plain(raw) => raw.read(into),
            ByteSource::Unpacked { format, decoder } => decoder.read(into).map_err(|error| {
                let why = match error.kind() {
                    ErrorKind::UnexpectedEof => "the file is cut short".into(),
                    _ => describe(&error),
                };
                io::Error::other(format!("{format} failed ({why})"))
            }),
        }
    }
}

impl Read for RawFile {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.head.read(into)? {
            0 if !self.is_all_in_head => read_patiently(&mut self.file, into),
            count => Ok(count),
        }
    }
}

/// Reads until it is clear whether the file is compressed, and says whether it ended before that.
/// An error is left for the next read to meet.
fn read_head(file: &mut File) -> (Vec<u8>, bool) {
    let (mut head, mut chunk) = (Vec::new(), [0; HEAD_SIZE]);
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
