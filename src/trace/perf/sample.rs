//! Builds the stack of one sample after another, and adds each to the sums.

use std::ops::Range;

use hashbrown::HashMap;

use super::Options;
use super::frame::PerfFrame;
use super::header::SampleHeader;
use super::stacks::{NameId, Stacks};
use super::symbol;
use crate::cli::Report;

/// The stack of the sample that is being read, and the sums of those before it.
pub struct SampleStack<'a> {
    options: &'a Options,
    pub sums: Stacks,
    /// The sample's command, and then its frames, leaf first.
    stack: Vec<NameId>,
    /// Where in `stack` the last frame's innermost name is, until a source line has been added to it.
    last_frame: Option<usize>,
    /// For each symbol and module, its part of `known_names`. A symbol is thus tidied only once.
    known_symbols: HashMap<Box<[u8]>, Range<usize>>,
    known_names: Vec<NameId>,
    scratch: Vec<u8>,
}

impl<'a> SampleStack<'a> {
    pub fn new(options: &'a Options) -> Self {
        SampleStack {
            options,
            sums: Stacks::default(),
            stack: Vec::new(),
            last_frame: None,
            known_symbols: HashMap::new(),
            known_names: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Starts a new stack, with the header's command at its root.
    pub fn begin(&mut self, header: &SampleHeader) {
        self.scratch.clear();
        header.push_root(&mut self.scratch, self.options);
        self.stack.clear();
        self.stack.push(self.sums.id_of(&self.scratch));
        self.last_frame = None;
    }

    pub fn clear_frames(&mut self) {
        self.stack.truncate(1);
        self.last_frame = None;
    }

    /// The number of frames, without the command.
    pub fn depth(&self) -> usize {
        self.stack.len() - 1
    }

    /// Adds the caller of the frames so far.
    pub fn push_frame(&mut self, frame: &PerfFrame) {
        frame.write_identity(&mut self.scratch, self.options);
        let names = self.known_symbols.get(&*self.scratch).cloned().unwrap_or_else(|| {
            let (identity, first) = (Box::from(&*self.scratch), self.known_names.len());
            frame.for_each_name(self.options, &mut self.scratch, |name| {
                self.known_names.push(self.sums.id_of(name))
            });
            self.known_symbols.insert(identity, first..self.known_names.len());
            first..self.known_names.len()
        });
        self.last_frame = Some(self.stack.len());
        self.stack.extend_from_slice(&self.known_names[names]);
    }

    /// Turns the last frame from `read_[k]` into `read:file.c:77_[k]`. The mark stays at the end,
    /// because renderers choose a frame's colour by it.
    pub fn add_source_line(&mut self, place: &[u8]) {
        let Some(index) = self.last_frame.take() else { return };
        let name = self.sums.name(self.stack[index]);
        let mark_length = if matches!(name, [.., b'_', b'[', b'i' | b'j' | b'k', b']']) { 4 } else { 0 };
        let (function, mark) = name.split_at(name.len() - mark_length);
        self.scratch.clear();
        self.scratch.extend_from_slice(function);
        self.scratch.push(b':');
        symbol::push_text(&mut self.scratch, place);
        self.scratch.extend_from_slice(mark);
        self.stack[index] = self.sums.id_of(&self.scratch);
    }

    /// Adds the finished stack to the sums.
    pub fn end(&mut self, weight: u64, report: &Report) {
        self.sums.add(&self.stack, weight, report);
    }
}
