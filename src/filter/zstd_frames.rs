//! Reads a zstd stream frame by frame, and checks that each packed scan in it is whole.
//!
//! A zstd file that is cut between two frames is still valid, and dirs of format 1 have no end line. So
//! `dirpack` starts and ends its files with frames that other readers skip. dirs(5) describes them.

use std::io::{self, BufRead, ErrorKind, Read};

use zstd::zstd_safe::{DCtx, DParameter, InBuffer, OutBuffer, get_error_name};

/// The first four bytes of the frames that `dirpack` adds. zstd skips any whose first byte is 0x50 to 0x5F.
const SKIPPABLE_MAGIC: [u8; 4] = *b"\x5d\x2a\x4d\x18";
/// The magic number and the length of a skippable frame. No frame of any kind is shorter.
pub const HEADER_SIZE: usize = 8;
/// How the first frame of a packed scan starts.
pub const PACKED_BEGIN: &[u8] = b"dirpack begin\n";
/// How its last frame starts. The length of its text follows, in eight bytes.
pub const PACKED_END: &[u8] = b"dirpack end\n";
/// What `zstd --long=31` needs. Only as much of the window is touched as the text fills.
const LARGEST_WINDOW_LOG: u32 = 31;

/// Appends a frame that `zstd -d` skips.
pub fn push_skippable(out: &mut Vec<u8>, content: &[u8]) {
    out.extend(SKIPPABLE_MAGIC);
    out.extend(u32::try_from(content.len()).expect("a frame is under 4 GiB").to_le_bytes());
    out.extend(content);
}

/// The text of a zstd stream. It ends in an error if the stream, or a packed scan in it, was cut.
pub struct ZstdFrames<R> {
    packed: R,
    decoder: DCtx<'static>,
    is_in_frame: bool,
    /// How much text the packed scan that has begun has had so far.
    packed_text: Option<u64>,
    /// It is reported at the end, so that the scans after a cut one are still read.
    has_cut_scan: bool,
}

impl<R: BufRead> ZstdFrames<R> {
    pub fn new(packed: R) -> Self {
        let mut decoder = DCtx::create();
        decoder.set_parameter(DParameter::WindowLogMax(LARGEST_WINDOW_LOG)).expect("zstd allows this window");
        ZstdFrames { packed, decoder, is_in_frame: false, packed_text: None, has_cut_scan: false }
    }

    /// Starts a frame of text, or passes over a whole skippable one.
    fn start_frame(&mut self) -> io::Result<()> {
        let mut header = [0; HEADER_SIZE];
        self.packed.read_exact(&mut header)?;
        let [0x50..=0x5f, 0x2a, 0x4d, 0x18, length @ ..] = header else {
            self.is_in_frame = true;
            let mut no_room = OutBuffer::around(&mut [0; 0][..]);
            let taken = self.decoder.decompress_stream(&mut no_room, &mut InBuffer::around(&header));
            return taken.map(drop).map_err(failure);
        };
        let (mut content, mut start) =
            ((&mut self.packed).take(u32::from_le_bytes(length).into()), Vec::new());
        (&mut content).take(32).read_to_end(&mut start)?;
        io::copy(&mut content, &mut io::sink())?;
        if content.limit() > 0 {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        if start.starts_with(PACKED_BEGIN) {
            self.has_cut_scan |= self.packed_text.replace(0).is_some();
        } else if let Some(length) = start.strip_prefix(PACKED_END).and_then(<[u8]>::first_chunk) {
            self.has_cut_scan |= self.packed_text.take() != Some(u64::from_le_bytes(*length));
        }
        Ok(())
    }
}

impl<R: BufRead> Read for ZstdFrames<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut text = OutBuffer::around(into);
        while text.pos() == 0 && text.capacity() > 0 {
            let mut packed = InBuffer::around(self.packed.fill_buf()?);
            let has_ended = packed.src.is_empty();
            if self.is_in_frame {
                self.is_in_frame =
                    self.decoder.decompress_stream(&mut text, &mut packed).map_err(failure)? > 0;
                let count = packed.pos();
                self.packed.consume(count);
                if has_ended && self.is_in_frame && text.pos() == 0 {
                    return Err(ErrorKind::UnexpectedEof.into());
                }
            } else if !has_ended {
                self.start_frame()?;
            } else if self.has_cut_scan || self.packed_text.is_some() {
                return Err(io::Error::other("a part of the packed scan is missing"));
            } else {
                break;
            }
        }
        self.packed_text = self.packed_text.map(|length| length + text.pos() as u64);
        Ok(text.pos())
    }
}

fn failure(code: usize) -> io::Error {
    io::Error::other(get_error_name(code))
}
