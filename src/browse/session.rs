//! The loop that joins the terminal, the state and the thread that answers.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use libc::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, c_int};
use ratatui_crossterm::crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};
use signal_hook::iterator::Signals;

use super::answers::{Answerer, Reply, ScanRequest};
use super::keys::Keyboard;
use super::screen::{self, TerminalStyle};
use super::state::Browser;
use super::terminal::{Terminal, failure};
use crate::change::Comparison;
use crate::cli::Result;
use crate::io::threads::spawn;

/// An answer that comes this soon is drawn in place of the empty screen before it, which would only flicker.
const TIME_TO_FIRST_DRAWING: Duration = Duration::from_millis(40);
/// How long a key waits for the rows that it is meant for. After that, keys act on whatever is shown.
const PATIENCE: Duration = Duration::from_millis(600);
/// The screen is drawn this often even without an event: it counts the seconds of slow work, and a hang-up
/// may come without a signal.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_secs(1);

enum Wakeup {
    Terminal(std::io::Result<event::Event>),
    Signal(c_int),
    Reply(Reply),
    /// The answering thread is ready for another request.
    Idle,
}

/// The main thread's end of the thread that answers.
struct AnsweringThread {
    requests: Sender<ScanRequest>,
    cancel: Arc<AtomicBool>,
    current: Option<ScanRequest>,
    started: Instant,
}

impl AnsweringThread {
    fn start(mut answerer: Answerer, events: Sender<Wakeup>) -> AnsweringThread {
        let ((requests, inbox), cancel) = (mpsc::channel(), answerer.scans.cancel.clone());
        spawn(move || {
            for request in inbox {
                answerer.answer(request, &mut |reply| drop(events.send(Wakeup::Reply(reply))));
                drop(events.send(Wakeup::Idle));
            }
        });
        AnsweringThread { requests, cancel, current: None, started: Instant::now() }
    }

    /// Starts on a request, or first ends the one that is no longer wanted.
    fn pursue(&mut self, wanted: Option<ScanRequest>) {
        match (&self.current, wanted) {
            (None, Some(request)) => {
                self.cancel.store(false, Relaxed);
                drop(self.requests.send(request.clone()));
                (self.current, self.started) = (Some(request), Instant::now());
            }
            // The same rows in another order need the same reading.
            (Some(ScanRequest::List(current, _)), Some(ScanRequest::List(wanted, _)))
                if *current == wanted => {}
            (Some(current), wanted) if Some(current) != wanted.as_ref() => self.cancel.store(true, Relaxed),
            _ => {}
        }
    }
}

/// Runs until the user quits with `q`. A signal or Ctrl-C ends the process from in here.
pub fn run(
    browser: &mut Browser,
    answerer: Answerer,
    comparison: Comparison,
    mut terminal: Terminal,
) -> Result<()> {
    let (sender, events) = mpsc::channel();
    if let Some(compare) = answerer.scans.comparing(comparison) {
        let sender = sender.clone();
        spawn(move || {
            // On Linux this lowers only this thread and those that it starts, so the questions of the screen come first.
            let _ = rustix::process::nice(10);
            compare().into_iter().for_each(|reply| drop(sender.send(Wakeup::Reply(reply))));
        });
    }
    let mut worker = AnsweringThread::start(answerer, sender.clone());
    let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGTSTP, SIGCONT]).map_err(failure)?;
    let (signal_handle, from_signals) = (signals.handle(), sender.clone());
    spawn(move || signals.forever().for_each(|signal| drop(from_signals.send(Wakeup::Signal(signal)))));
    terminal.take()?;
    spawn(move || while sender.send(Wakeup::Terminal(event::read())).is_ok() {});
    let outcome = serve(browser, &mut worker, &mut terminal, &events);
    worker.pursue(None);
    terminal.release();
    signal_handle.close();
    // Printing the marks may wait for a pipe, and a signal must be able to end that.
    for signal in [SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGTSTP] {
        // SAFETY: the call installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    outcome
}

fn serve(
    browser: &mut Browser,
    worker: &mut AnsweringThread,
    terminal: &mut Terminal,
    events: &Receiver<Wakeup>,
) -> Result<()> {
    let (mut keyboard, look) = (Keyboard::default(), TerminalStyle::from_environment());
    let (mut waiting_since, mut undrawn_since) = (Instant::now(), None);
    loop {
        keyboard.apply_to(browser, waiting_since.elapsed() < PATIENCE);
        if browser.is_done {
            return Ok(());
        }
        let request = browser.request();
        let is_waiting = request.is_some() || keyboard.has_waiting_keys();
        worker.pursue(request);
        let is_wanted = worker.current.is_some() && !worker.cancel.load(Relaxed);
        browser.seconds_of_work = if is_wanted { worker.started.elapsed().as_secs() } else { 0 };
        let is_early =
            is_waiting && undrawn_since.get_or_insert_with(Instant::now).elapsed() < TIME_TO_FIRST_DRAWING;
        if !is_early {
            terminal.draw(|buffer| screen::draw(browser, look, buffer))?;
            undrawn_since = None;
        }
        let timeout =
            if is_early || keyboard.has_waiting_keys() { TIME_TO_FIRST_DRAWING } else { TIME_BETWEEN_LOOKS };
        // Keys that have piled up over a slow line are all taken before the next drawing.
        for event in events.recv_timeout(timeout).into_iter().chain(events.try_iter()) {
            match event {
                Wakeup::Terminal(Err(error)) => return Err(failure(error)),
                Wakeup::Terminal(Ok(event::Event::Key(key))) => match control_letter(key) {
                    Some('c') => terminal.yield_to(SIGINT, false),
                    Some('z') => {
                        terminal.yield_to(SIGTSTP, true);
                        terminal.take()?;
                    }
                    Some('l') => terminal.take()?,
                    _ => {
                        if !keyboard.has_waiting_keys() && !browser.awaits_rows() {
                            waiting_since = Instant::now();
                        }
                        keyboard.press(key);
                    }
                },
                Wakeup::Terminal(Ok(_)) => {}
                Wakeup::Signal(SIGCONT) => terminal.take()?,
                Wakeup::Signal(signal) => {
                    terminal.yield_to(signal, false);
                    terminal.take()?;
                }
                Wakeup::Reply(reply) => {
                    browser.take(reply);
                    if keyboard.has_waiting_keys() {
                        waiting_since = Instant::now();
                    }
                }
                Wakeup::Idle => worker.current = None,
            }
        }
    }
}

fn control_letter(key: KeyEvent) -> Option<char> {
    let KeyCode::Char(letter) = key.code else { return None };
    key.modifiers.contains(KeyModifiers::CONTROL).then_some(letter)
}
