//! Builds the stack of one sample after another, and sums the weights of each distinct stack. Each name is
//! stored once, and a stack is a row of numbers.

use std::ops::Range;
use std::rc::Rc;

use hashbrown::HashMap;

use super::Options;
use super::frame::PerfFrame;
use super::header::SampleHeader;
use super::symbol;
use crate::cli::{Output, Report, Result};
use crate::dirs::clamp_to_i64;
use crate::flame::folded;

/// Stands for one frame's name.
type NameId = u32;

/// The names of frames, escaped.
#[derive(Default)]
struct FrameNames {
    ids: HashMap<Rc<[u8]>, NameId>,
    by_id: Vec<Rc<[u8]>>,
}

impl FrameNames {
    /// A new name gets the next id.
    fn id_of(&mut self, name: &[u8]) -> NameId {
        self.ids.get(name).copied().unwrap_or_else(|| {
            let (id, name) = (self.by_id.len() as NameId, Rc::<[u8]>::from(name));
            self.by_id.push(name.clone());
            self.ids.insert(name, id);
            id
        })
    }
}

/// The stack of the sample that is being read, and the sums of those before it.
#[derive(Default)]
pub struct SampleStack {
    names: FrameNames,
    pub weights: HashMap<Box<[NameId]>, i64>,
    /// The sample's command, and then its frames, leaf first.
    stack: Vec<NameId>,
    /// Where in `stack` the last frame's innermost name is, until a source line has been added to it.
    last_frame: Option<usize>,
    /// For each symbol and module, its part of `known_names`. A symbol is thus tidied only once.
    known_symbols: HashMap<Box<[u8]>, Range<usize>>,
    known_names: Vec<NameId>,
    scratch: Vec<u8>,
}

impl SampleStack {
    /// Starts a new stack, with the header's command at its root.
    pub fn begin(&mut self, header: &SampleHeader, options: &Options) {
        self.scratch.clear();
        header.push_root(&mut self.scratch, options);
        self.stack.clear();
        self.stack.push(self.names.id_of(&self.scratch));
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
    pub fn push_frame(&mut self, frame: &PerfFrame, options: &Options) {
        frame.write_identity(&mut self.scratch, options);
        let names = self.known_symbols.get(&*self.scratch).cloned().unwrap_or_else(|| {
            let (identity, first) = (Box::from(&*self.scratch), self.known_names.len());
            frame.for_each_name(options, &mut self.scratch, |name| {
                self.known_names.push(self.names.id_of(name))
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
        let name = &*self.names.by_id[self.stack[index] as usize];
        let mark_length = if matches!(name, [.., b'_', b'[', b'i' | b'j' | b'k', b']']) { 4 } else { 0 };
        let (function, mark) = name.split_at(name.len() - mark_length);
        self.scratch.clear();
        self.scratch.extend_from_slice(function);
        self.scratch.push(b':');
        symbol::push_text(&mut self.scratch, place);
        self.scratch.extend_from_slice(mark);
        self.stack[index] = self.names.id_of(&self.scratch);
    }

    /// Adds the finished stack to the sums.
    pub fn end(&mut self, weight: u64, report: &Report) {
        if weight > 0 {
            let sum = self.weights.entry_ref(&self.stack[..]).or_insert(0);
            *sum = clamp_to_i64(i128::from(*sum) + i128::from(weight), report);
        }
    }

    /// Writes the sums as folded stacks, in byte order.
    pub fn write(&self, out: &mut Output) -> Result<()> {
        let names = &self.names.by_id;
        let mut sorted = Vec::from_iter(self.weights.iter().map(|(stack, &weight)| (&**stack, weight)));
        sorted.sort_unstable_by(|(left, _), (right, _)| {
            let shared = root_first(left).zip(root_first(right)).take_while(|(a, b)| a == b).count();
            // Names hold no `;`, so the first pair that differs decides, with the `;` that may follow each.
            let deciding_text = |stack| {
                let name = root_first(stack).nth(shared)?;
                Some(names[name].iter().chain((shared + 1 < stack.len()).then_some(&b';')))
            };
            match (deciding_text(left), deciding_text(right)) {
                (Some(left), Some(right)) => left.cmp(right),
                _ => left.len().cmp(&right.len()),
            }
        });

        let mut text = Vec::new();
        sorted.into_iter().try_for_each(|(stack, weight)| {
            text.clear();
            for name in root_first(stack) {
                text.extend_from_slice(&names[name]);
                text.push(b';');
            }
            folded::write_line(out, &text[..text.len() - 1], &[weight])
        })
    }
}

fn root_first(stack: &[NameId]) -> impl Iterator<Item = usize> {
    stack[..1].iter().chain(stack[1..].iter().rev()).map(|&id| id as usize)
}
