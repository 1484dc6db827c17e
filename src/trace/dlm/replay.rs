//! One node's lock events, replayed into spans on that node's own clock, and the resources that they name.

use hashbrown::HashMap;

use super::event::{LockAction, LockEvent, Request};
use super::lock::{Lock, LockUpdate};
use super::span::Outcome;
use super::timeline::Resource;
use crate::render::markup::legible;
use crate::trace::words::hexadecimal;

/// The state of one node's locks, as far as its trace has been read.
#[derive(Default)]
pub struct Replay {
    /// The locks by lockspace and id. An entry stays after its lock is released, so that a late event for it
    /// is not taken for a lock from before the trace.
    locks: HashMap<(u32, u32), Lock>,
    /// The times of the first and the last event since the last gap in the trace, or since its start.
    stretch: Option<(i64, i64)>,
    /// The times of the first and the last event of the whole trace.
    pub extent: Option<(i64, i64)>,
}

impl Replay {
    pub fn last_time(&self) -> Option<i64> {
        self.stretch.map(|(_, last)| last)
    }

    /// Records that the node's trace reaches this time.
    pub fn extend_to(&mut self, time: i64) {
        for range in [&mut self.stretch, &mut self.extent] {
            let (first, last) = range.unwrap_or((time, time));
            *range = Some((first.min(time), last.max(time)));
        }
    }

    /// Applies an event. [`Replay::extend_to`] must have been called with its time.
    pub fn apply(&mut self, event: &LockEvent, node: u16, time: i64, resources: &mut Resources) {
        let known = self.locks.get(&(event.lockspace, event.lock)).map(|lock| lock.resource);
        let is_new = matches!(event.action, LockAction::Request(Request { converts: false, .. }));
        let named = known.filter(|_| event.hex_name.is_empty() && !is_new);
        let resource = named.unwrap_or_else(|| resources.index_of(event, node));
        let lock =
            self.locks.entry((event.lockspace, event.lock)).or_insert(Lock::new(node, event.lock, resource));
        let since = self.stretch.map_or(time, |(first, _)| first);
        LockUpdate { lock, resources: &mut resources.all, since }.apply(event.action, resource, time);
    }

    /// Ends all spans at the last event, with `hold_outcome` for the holds, and forgets the locks.
    pub fn stop(&mut self, hold_outcome: Outcome, resources: &mut Resources) {
        let Some((since, last)) = self.stretch.take() else { return };
        // The table is replaced, not drained: draining a large one at each of many gaps would be quadratic.
        for mut lock in std::mem::take(&mut self.locks).into_values() {
            LockUpdate { lock: &mut lock, resources: &mut resources.all, since }.stop(last, hold_outcome);
        }
    }
}

/// The names of gfs2's lock types. The first has the number 1.
const GFS2_TYPES: [&str; 9] =
    ["nondisk", "inode", "rgrp", "meta", "iopen", "flock", "plock", "quota", "journal"];

/// The resources that the input has named so far.
#[derive(Default)]
pub struct Resources {
    pub all: Vec<Resource>,
    /// Maps a lockspace and a name to an index in `all`.
    indexes: HashMap<Box<[u8]>, usize>,
    /// A buffer for building a key of `indexes`.
    key: Vec<u8>,
}

impl Resources {
    /// The index in `all` of the event's resource, which is added if it is new.
    fn index_of(&mut self, event: &LockEvent, node: u16) -> usize {
        let is_nameless = event.hex_name.is_empty();
        self.key.clear();
        self.key.extend(event.lockspace.to_le_bytes());
        self.key.extend_from_slice(event.hex_name);
        if is_nameless {
            // A question mark keeps this key apart from those of named resources, which are in hex.
            self.key.push(b'?');
            self.key.extend(node.to_le_bytes().into_iter().chain(event.lock.to_le_bytes()));
        }
        *self.indexes.entry_ref(&self.key[..]).or_insert_with(|| {
            self.all.push(Resource {
                lockspace: event.lockspace,
                name: if is_nameless { "?".into() } else { name_text(&event.name()) },
                nameless_lock: is_nameless.then_some(event.lock),
                spans: Vec::new(),
                callbacks: Vec::new(),
            });
            self.all.len() - 1
        })
    }
}

fn name_text(name: &[u8]) -> String {
    gfs2_name(name).unwrap_or_else(|| match str::from_utf8(name) {
        Ok(_) => legible(name),
        Err(_) => name.iter().fold("0x".into(), |text, byte| format!("{text}{byte:02x}")),
    })
}

/// Decodes a name of gfs2's, which has the type in 8 columns of hex and the number in 16.
fn gfs2_name(name: &[u8]) -> Option<String> {
    let (kind, number) = name.split_at_checked(8).filter(|_| name.len() == 24 && name[0] == b' ')?;
    let kind = GFS2_TYPES.get(hexadecimal::<usize>(kind.trim_ascii_start())?.checked_sub(1)?)?;
    Some(format!("{kind} {}", hexadecimal::<u64>(number.trim_ascii_start())?))
}
