//! A browser without a terminal, whose requests are answered before the next key.

use std::path::Path;

use dirflame::browse::answers::{Answerer, Scans};
use dirflame::browse::keys::Keyboard;
use dirflame::browse::question::GivenSelection;
use dirflame::browse::scan_file::HeldFile;
use dirflame::browse::screen::{self, TerminalStyle};
use dirflame::browse::state::Browser;
use dirflame::cli::{Report, Tool};
use dirflame::select::{KeptTags, ReadOptions};
use dirflame::sniff;
use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_crossterm::crossterm::event::KeyCode;

static TOOL: Tool = Tool {
    name: "dirbrowse",
    usage: "",
    example: "",
    reads: sniff::DIRS,
    writes_mark: false,
    memory_advice: "",
};

pub struct Driver {
    pub browser: Browser,
    pub keyboard: Keyboard,
    pub answerer: Answerer,
}

impl Driver {
    /// `names` has the scan, and then the old one if there is one.
    pub fn open(folder: &Path, names: &[&str]) -> Driver {
        let mut driver = Driver::open_uncompared(folder, names);
        driver.compare();
        driver
    }

    pub fn compare(&mut self) -> &mut Self {
        let replies = self.answerer.scans.comparing(Default::default()).into_iter().flat_map(|run| run());
        replies.for_each(|reply| self.browser.take(reply));
        self.settle()
    }

    pub fn open_uncompared(folder: &Path, names: &[&str]) -> Driver {
        let report = Report::in_background(&TOOL, Default::default());
        let sources =
            names.iter().map(|name| HeldFile::open_scan(folder.join(name).into(), 1, &report).unwrap());
        let options = ReadOptions::keeping(KeptTags::Only(&[]));
        let mut scans = Scans::open(sources.collect(), GivenSelection::default(), options, &report).unwrap();
        scans.open_list(None).unwrap();
        let browser = Browser::new(&mut scans);
        let mut driver = Driver { browser, keyboard: Keyboard::default(), answerer: Answerer::new(scans) };
        driver.settle();
        driver
    }

    /// Presses keys, and answers nothing. A word that is not the name of a key stands for its letters.
    pub fn press_only(&mut self, keys: &str) {
        for word in keys.split_whitespace() {
            use KeyCode::*;
            let named =
                [Enter, Esc, Tab, BackTab, Left, Right, Up, Down, Home, End, PageUp, PageDown, Backspace];
            let codes = match named.into_iter().find(|code| format!("{code:?}") == word) {
                Some(code) => vec![code],
                None if word == "Space" => vec![Char(' ')],
                None => word.chars().map(Char).collect(),
            };
            codes.into_iter().for_each(|code| self.keyboard.press(code.into()));
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.press_only(keys);
        self.settle()
    }

    pub fn settle(&mut self) -> &mut Self {
        loop {
            self.screen();
            self.keyboard.apply_to(&mut self.browser, true);
            let Some(request) = self.browser.request() else { return self };
            self.answerer.answer(request, &mut |reply| self.browser.take(reply));
        }
    }

    pub fn screen_of(&mut self, width: u16, height: u16) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        screen::draw(&mut self.browser, TerminalStyle { has_colour: true, is_utf8: true }, &mut buffer);
        let line = |y| String::from_iter((0..width).map(|x| buffer[(x, y)].symbol())).trim_end().to_owned();
        Vec::from_iter((0..height).map(line)).join("\n")
    }

    pub fn screen(&mut self) -> String {
        self.screen_of(80, 24)
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(single_spaced(&screen).contains(text), "wanted {text:?} in\n{screen}");
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(!single_spaced(&screen).contains(text), "did not want {text:?} in\n{screen}");
        self
    }

    /// Checks the directory, and the name of the row that the cursor is on.
    #[track_caller]
    pub fn is_at(&mut self, directory: &str, row: &str) -> &mut Self {
        let text = |bytes: &[u8]| String::from_utf8(bytes.into()).unwrap();
        let found =
            (text(&self.browser.viewpoint.directory), self.browser.chosen().map(|entry| text(entry.name)));
        assert_eq!(found, (directory.into(), Some(row.into())), "\n{}", self.screen());
        self
    }

    /// Checks the names of all the rows, in their order.
    #[track_caller]
    pub fn lists(&mut self, names: &[&str]) -> &mut Self {
        let listing = self.browser.listing().expect("there are rows");
        let found =
            Vec::from_iter((0..listing.row_count()).map(|row| String::from_utf8_lossy(listing.name(row))));
        assert_eq!(found, names);
        self
    }
}

pub fn single_spaced(text: &str) -> String {
    let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    Vec::from_iter(lines).join("\n")
}
