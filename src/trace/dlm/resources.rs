//! The resources that lock events name, and those names as text.

use hashbrown::HashMap;

use super::event::LockEvent;
use super::timeline::Resource;
use crate::render::markup::legible;
use crate::trace::words::hexadecimal;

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
    pub fn index_of(&mut self, event: &LockEvent, node: u16) -> usize {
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
