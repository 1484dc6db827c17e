//! Finds the top of a list that does not name it: the deepest directory that holds, or is, every entry.

use super::entry::Entry;
use crate::dirs::path;
use crate::select::paths::push_normalised;

/// The top so far, as a normalised raw path. Absolute and relative paths have one each.
#[derive(Default)]
pub struct Extent {
    tops: Vec<Vec<u8>>,
    directory: Vec<u8>,
}

impl Extent {
    #[inline(always)]
    pub fn observe(&mut self, entry: &Entry) {
        let holds = |top: &Vec<u8>| entry.path.get(..top.len()).is_some_and(|start| path::equal(start, top));
        if !self.tops.first().is_some_and(holds) {
            self.include(if entry.attributes.kind == b'd' { entry.path } else { entry.parent_and_name().0 });
        }
    }

    #[cold]
    fn include(&mut self, raw_directory: &[u8]) {
        let Extent { tops, directory } = self;
        directory.clear();
        push_normalised(directory, raw_directory);
        let Some(top) = tops.iter_mut().find(|top| top[0] == directory[0]) else {
            return tops.push(directory.clone());
        };
        let shared = &top[..path::shared_length(top, directory)];
        top.truncate(memchr::memrchr(b'/', shared).map_or(0, |slash| slash + 1));
    }

    /// Adds what another thread has seen.
    pub fn absorb(&mut self, other: &Extent) {
        other.tops.iter().for_each(|top| self.include(top));
    }

    /// The tops in the spelling of dirs, in byte order.
    pub fn spelled_tops(&self) -> Vec<Vec<u8>> {
        let spell = |top: &Vec<u8>| {
            let mut spelled = Vec::new();
            path::push_spelled(&mut spelled, top);
            spelled
        };
        std::collections::BTreeSet::from_iter(self.tops.iter().map(spell)).into_iter().collect()
    }
}
