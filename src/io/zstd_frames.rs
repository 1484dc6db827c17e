//! Reads a zstd stream frame by frame, and checks that each sealed part of it is whole.

use std::io::{self, BufRead, ErrorKind, Read};

use zstd::zstd_safe::{DCtx, DParameter, InBuffer, OutBuffer, get_error_name};

/// The first four bytes of the frames that we add. zstd skips any whose first byte is 0x50 to 0x5F.
const SKIPPABLE_MAGIC: [u8; 4] = *b"\x5d\x2a\x4d\x18";
/// The magic number and the length of a skippable frame. No frame of any kind is shorter.
pub const HEADER_SIZE: usize = 8;
/// What `zstd --long=31` needs. Only as much of the window is touched as the text fills.
const LARGEST_WINDOW_LOG: u32 = 31;

/// A zstd file that is cut between two frames is still valid. So a format can start and end its files with frames
/// that other readers skip.
pub struct Seal {
    /// How the first frame starts.
    pub begin: &'static [u8],
    /// How the last frame starts. The length of the text between the two follows, in eight bytes.
    pub end: &'static [u8],
    /// What a message says of a file that lacks one of them, or some of that text.
    pub fault: &'static str,
}

/// Appends a frame that `zstd -d` skips.
pub fn push_skippable(out: &mut Vec<u8>, content: &[u8]) {
    out.extend(SKIPPABLE_MAGIC);
    out.extend(u32::try_from(content.len()).expect("a frame is under 4 GiB").to_le_bytes());
    out.extend(content);
}

/// The text of a zstd stream. It ends in an error if the stream, or a sealed part of it, was cut.
pub struct ZstdFrames<R> {
    packed: R,
    decoder: DCtx<'static>,
    seal: Option<&'static Seal>,
    is_in_frame: bool,
    /// How much text the sealed part that has begun has had so far.
    sealed_text: Option<u64>,
    /// It is reported at the end, so that the parts after a cut one are still read.
    has_cut_part: bool,
}

impl<R: BufRead> ZstdFrames<R> {
    pub fn new(packed: R, seal: Option<&'static Seal>) -> Self {
        let mut decoder = DCtx::create();
        decoder.set_parameter(DParameter::WindowLogMax(LARGEST_WINDOW_LOG)).expect("zstd allows this window");
        ZstdFrames { packed, decoder, seal, is_in_frame: false, sealed_text: None, has_cut_part: false }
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
        let Some(seal) = self.seal else { return Ok(()) };
        if start.starts_with(seal.begin) {
            self.has_cut_part |= self.sealed_text.replace(0).is_some();
        } else if let Some(length) = start.strip_prefix(seal.end).and_then(<[u8]>::first_chunk) {
            self.has_cut_part |= self.sealed_text.take() != Some(u64::from_le_bytes(*length));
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
            } else if let Some(seal) = self.seal.filter(|_| self.has_cut_part || self.sealed_text.is_some()) {
                return Err(io::Error::other(seal.fault));
            } else {
                break;
            }
        }
        self.sealed_text = self.sealed_text.map(|length| length + text.pos() as u64);
        Ok(text.pos())
    }
}

fn failure(code: usize) -> io::Error {
    io::Error::other(get_error_name(code))
}
