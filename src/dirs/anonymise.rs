//! Replaces the names in a line of dirs by keyed hashes.
//!
//! A name is hashed together with the path above it. Otherwise the commonest hash would be `src`, and
//! one guessed name would be known everywhere.

use std::hash::Hasher;

use bstr::ByteSlice;
use siphasher::sip128::{Hasher128, SipHasher24};

use super::attribute::{Attribute, Role};
use super::moved::Move;
use super::scan_line::ScanLines;
use super::{path, protected, tags};

const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";
/// This many letters hold 65 bits. Among ten million siblings, the chance that any two merge is one in 700,000.
const NAME_LENGTH: usize = 13;
/// Takes the place of a parent's hash when a key is hashed, so that a key and a directory of one name get unrelated
/// hashes. The values of tags use it too, so that a user has one hash as a key and as a tag.
const KEY_CONTEXT: u128 = 1;
const OPTIONS_CONTEXT: u128 = 2;

/// Hides lines one after another. The same secret always gives the same hashes.
pub struct Anonymiser {
    keyed: SipHasher24,
    keep_depth: usize,
    keep_keys: bool,
    /// The last path, without its keys. Neighbouring lines share most of their frames, and so their hashes.
    last: Vec<u8>,
    /// The same path, hidden.
    hidden: Vec<u8>,
    levels: Vec<HiddenFrame>,
}

/// One frame of the last path: where it ends in `last` and in `hidden`, and its hash.
#[derive(Clone, Copy, Default)]
struct HiddenFrame {
    end: usize,
    hidden_end: usize,
    hash: u128,
}

impl Anonymiser {
    /// The secret may have any length. Frames down to `keep_depth` stay readable.
    pub fn new(secret: &[u8], keep_depth: usize, keep_keys: bool) -> Self {
        let keyed = SipHasher24::new_with_key(&SipHasher24::new().hash(secret).as_bytes());
        Anonymiser { keyed, keep_depth, keep_keys, last: Vec::new(), hidden: Vec::new(), levels: Vec::new() }
    }

    fn hash(&self, context: u128, name: &[u8]) -> u128 {
        let mut hasher = self.keyed;
        hasher.write(&context.to_le_bytes());
        hasher.write(name);
        u128::from_le_bytes(hasher.finish128().as_bytes())
    }

    /// A line's path and tags, hidden.
    pub fn hide(&mut self, path: &[u8], tags: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let (path, mut hidden) = (self.hide_path(path), Vec::with_capacity(tags.len()));
        let directory_hash = self.levels.last().map_or(0, |level| level.hash);
        for (name, value) in tags::words(tags) {
            let attribute = Attribute::named(name);
            let is_readable = value.is_empty()
                || is_our_own_word(name, value)
                || attribute.is_some_and(|known| known.has_role(Role::Impersonal));
            tags::push_spelled_word(&mut hidden, name, if is_readable { value } else { b"" });
            if !is_readable {
                let context = if attribute == Some(Attribute::File) { directory_hash } else { KEY_CONTEXT };
                push_name(&mut hidden, self.hash(context, value));
            }
        }
        (path, hidden)
    }

    /// Hides the tops as their paths are hidden, and the options of a selection, and drops other personal words.
    pub fn hide_scan_lines(&mut self, lines: &mut ScanLines) {
        lines.replace_tops(|top| Some(self.hide_path(top)));
        // The hash lets a later tool tell whether two scans were selected alike.
        let hide = |options: &[u8]| {
            let mut hidden = b"withheld-".to_vec();
            push_name(&mut hidden, self.hash(OPTIONS_CONTEXT, options));
            hidden
        };
        lines.update(|line| line.keep_impersonal_words(hide));
    }

    /// Hides the paths of moves as those of the lines are hidden, and sorts them anew.
    pub fn hide_moves(&mut self, moves: &mut [Move]) {
        for path in moves.iter_mut().flat_map(|moved| [&mut moved.from, &mut moved.to]) {
            let (directory, name) = path.split_at(path.rfind_byte(b'/').map_or(0, |slash| slash + 1));
            let mut file = Vec::new();
            tags::push_word(&mut file, b"file", &tags::unescaped(name));
            let (directory, file) = self.hide(directory, &file);
            *path = [&directory, &file["file=".len()..]].concat();
        }
        moves.sort_unstable();
    }

    fn hide_path(&mut self, path: &[u8]) -> Vec<u8> {
        let (keys, path) = path::split_keys(path);
        let shared = path::shared_length(&self.last, path);
        while self.levels.pop_if(|level| level.end > shared).is_some() {}
        let mut level = self.levels.last().copied().unwrap_or_default();
        self.last.truncate(level.end);
        self.hidden.truncate(level.hidden_end);
        for frame in path::frames(&path[level.end..]) {
            let hash = self.hash(level.hash, frame);
            self.last.extend_from_slice(frame);
            if self.levels.len() <= self.keep_depth {
                self.hidden.extend_from_slice(frame);
            } else {
                // What makes a directory protected names nobody, and advice on the output depends on it.
                let telling = protected::telling_part(frame).unwrap_or_default();
                self.hidden.extend_from_slice(telling);
                if !telling.ends_with(b"/") {
                    push_name(&mut self.hidden, hash);
                    self.hidden.push(b'/');
                }
            }
            level = HiddenFrame { end: self.last.len(), hidden_end: self.hidden.len(), hash };
            self.levels.push(level);
        }
        let mut whole = Vec::with_capacity(self.hidden.len());
        if self.keep_keys {
            whole.extend_from_slice(keys);
        } else {
            for key in path::keys_in(keys) {
                push_name(&mut whole, self.hash(KEY_CONTEXT, key));
                whole.push(b':');
            }
        }
        whole.extend_from_slice(&self.hidden);
        whole
    }
}

/// Whether the tools wrote a tag for each other. A site's own tag of the same name could name someone.
fn is_our_own_word(name: &[u8], value: &[u8]) -> bool {
    (name == tags::LEFT_OUT.as_bytes() && [tags::GUARD, tags::STAND_IN].map(str::as_bytes).contains(&value))
        || (name == tags::CHANGE.as_bytes() && [tags::RECALLED, tags::MIGRATED, tags::GONE].contains(&value))
}

/// Whether a text could be one of the hashes that stand for a name.
pub fn looks_hidden(text: &[u8]) -> bool {
    text.len() == NAME_LENGTH && text.iter().all(|letter| ALPHABET.contains(letter))
}

fn push_name(out: &mut Vec<u8>, hash: u128) {
    out.extend((0..NAME_LENGTH).map(|place| ALPHABET[(hash >> (5 * place)) as usize % 32]));
}
