//! Takes the terminal for the screen, and gives it back as it was, however the run ends.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use libc::{SIG_DFL, c_int};
use ratatui_core::buffer::Buffer;
use ratatui_crossterm::CrosstermBackend;
use ratatui_crossterm::crossterm::terminal;

use crate::cli;
use crate::cli::{Error, Result, describe};

/// `ENTER` switches to the alternate screen, hides the cursor and clears the screen. `LEAVE` undoes that.
const ENTER: &[u8] = b"\x1b[?1049h\x1b[?25l\x1b[2J";
const LEAVE: &[u8] = b"\x1b[0m\x1b[2J\x1b[H\x1b[?1049l\x1b[?25h";

/// `TTY` and `IS_TAKEN` are global because the panic hook calls [`give_back`] without arguments.
static TTY: OnceLock<File> = OnceLock::new();
static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// The terminal of the process. Stdin and stdout are left to the pipeline.
pub struct Terminal {
    tty: &'static File,
    /// `None` while the terminal is given back.
    screen: Option<ratatui_core::terminal::Terminal<CrosstermBackend<BufWriter<&'static File>>>>,
}

impl Terminal {
    /// Makes sure that there is a terminal to draw on, and leaves it as it is.
    pub fn find() -> Result<Terminal> {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        let tty = File::options().read(true).write(true).open("/dev/tty").ok().filter(|_| !is_dumb);
        let advice = "there is no terminal to draw on; dirtop gives the same figures as text (or try ssh -t)";
        let tty = tty.ok_or_else(|| Error::Failed(advice.into()))?;
        cli::clean_up_on_death(give_back);
        Ok(Terminal { tty: TTY.get_or_init(|| tty), screen: None })
    }

    /// Sets the terminal up afresh, since a shell may have had it meanwhile. The next drawing is of the whole screen.
    pub fn take(&mut self) -> Result<()> {
        self.release();
        terminal::enable_raw_mode().map_err(failure)?;
        IS_TAKEN.store(true, SeqCst);
        self.tty.write_all(ENTER).map_err(failure)?;
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, self.tty));
        let options = ratatui_core::terminal::TerminalOptions {
            viewport: ratatui_core::terminal::Viewport::Fixed(self.area()?),
        };
        self.screen =
            Some(ratatui_core::terminal::Terminal::with_options(backend, options).map_err(failure)?);
        Ok(())
    }

    pub fn release(&mut self) {
        self.screen = None;
        give_back();
    }

    /// The size of the screen, with a default for a serial line, which has none. Fails once the terminal has hung up.
    pub fn area(&self) -> Result<ratatui_core::layout::Rect> {
        let size = rustix::termios::tcgetwinsize(self.tty).map_err(|error| failure(error.into()))?;
        let (width, height) =
            if size.ws_col == 0 || size.ws_row == 0 { (80, 24) } else { (size.ws_col, size.ws_row) };
        Ok(ratatui_core::layout::Rect::new(0, 0, width, height))
    }

    /// Sends only what differs from the last drawing.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer)) -> Result<()> {
        let area = self.area()?;
        let Some(screen) = &mut self.screen else { return Ok(()) };
        if screen.get_frame().area() != area {
            screen.resize(area).map_err(failure)?;
        }
        screen.draw(|frame| paint(frame.buffer_mut())).map(drop).map_err(failure)
    }

    /// Gives the terminal back, and lets a signal do what it does by default. `to_job` sends it to the whole
    /// pipeline, as the terminal would have. This returns only if the signal was a stop, once that has ended.
    pub fn yield_to(&mut self, signal: c_int, to_job: bool) {
        self.release();
        // SAFETY: all zeros are a valid `sigaction`, and the handler that is put back was there before.
        unsafe {
            let (mut default, mut ours): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
            default.sa_sigaction = SIG_DFL;
            libc::sigaction(signal, &default, &mut ours);
            libc::kill(if to_job { 0 } else { libc::getpid() }, signal);
            libc::sigaction(signal, &ours, std::ptr::null_mut());
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.release();
    }
}

/// If the terminal is gone, there is nothing to restore and nobody to tell.
fn give_back() {
    if let Some(mut tty) = TTY.get().filter(|_| IS_TAKEN.swap(false, SeqCst)) {
        let _ = tty.write_all(LEAVE);
        let _ = terminal::disable_raw_mode();
    }
}

pub fn failure(error: io::Error) -> Error {
    Error::Failed(format!("cannot use the terminal: {}", describe(&error)))
}
