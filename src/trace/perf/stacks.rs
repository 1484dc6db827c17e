//! The distinct stacks and their weights. Each name is stored once, and a stack is a row of numbers.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::cli::Report;
use crate::dirs::clamp_to_i64;

/// Stands for one frame's name.
pub type NameId = u32;

/// The sum of the weights for each distinct stack.
#[derive(Default)]
pub struct Stacks {
    ids: HashMap<Rc<[u8]>, NameId>,
    /// The same names, indexed by id.
    names: Vec<Rc<[u8]>>,
    /// Keyed on the command and then the frames, leaf first, as perf prints them.
    weights: HashMap<Box<[NameId]>, i64>,
}

impl Stacks {
    /// The id of a name that has already been escaped. A new name gets the next id.
    pub fn id_of(&mut self, name: &[u8]) -> NameId {
        self.ids.get(name).copied().unwrap_or_else(|| {
            let (id, name) = (self.names.len() as NameId, Rc::<[u8]>::from(name));
            self.names.push(name.clone());
            self.ids.insert(name, id);
            id
        })
    }

    /// Adds a sample. `stack` is its command and then its frames, leaf first.
    pub fn add(&mut self, stack: &[NameId], weight: u64, report: &Report) {
        debug_assert!(!stack.is_empty(), "every stack has its command");
        if weight > 0 {
            let sum = self.weights.entry_ref(stack).or_insert(0);
            *sum = clamp_to_i64(i128::from(*sum) + i128::from(weight), report);
        }
    }

    pub fn name(&self, id: NameId) -> &[u8] {
        &self.names[id as usize]
    }

    pub fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// Gives each stack as text, root first, in byte order.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(&[u8], i64) -> Result<(), E>) -> Result<(), E> {
        let names = &self.names;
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
            visit(&text[..text.len() - 1], weight)
        })
    }
}

fn root_first(stack: &[NameId]) -> impl Iterator<Item = usize> {
    stack[..1].iter().chain(stack[1..].iter().rev()).map(|&id| id as usize)
}
