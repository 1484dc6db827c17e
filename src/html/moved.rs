//! Two scans as one, in which what has moved has its new path in both.
//!
//! A page of `--split` must not depend on anyone else's files. So each page's moves are found among its own
//! lines, in a tree whose paths have the page's subject for a key.

use bstr::ByteSlice;

use crate::change::moves::{Move, Moves};
use crate::cli::Result;
use crate::dirs::{Entry, Sums, tags};
use crate::scan::Scan;
use crate::sum::Builder;
use crate::visit::walk::{Directory, Visitor};

/// A line has the new scan's sums, the old one's, and a count of the new scan's lines.
pub const COLUMNS: usize = 7;

/// The moves between the scans, in the order of their new paths. With `--split`, both paths have a key.
#[derive(Default)]
pub struct OldPaths(Vec<Move>);

impl OldPaths {
    /// The old path of a subtree that has moved. `key` is from [`key_of`].
    pub fn get(&self, key: &[u8], new_path: &[u8]) -> Option<&[u8]> {
        let found = self.0.binary_search_by(|moved| moved.to.iter().cmp(key.iter().chain(new_path))).ok()?;
        Some(&self.0[found].from[key.len()..])
    }
}

/// What stands before the paths of one page. It has no slash, so it is a part of the root's name.
pub fn key_of(subject: Option<&[u8]>) -> Vec<u8> {
    subject.map_or(Vec::new(), |subject| [&subject.replace("/", "\\x2f")[..], b" :"].concat())
}

/// If anything has moved, the scan is summed anew.
pub fn follow<'r>(
    both: Scan<'r, COLUMNS>,
    split_tag: Option<&str>,
    new_builder: impl Fn() -> Result<Builder<'r, COLUMNS>>,
) -> Result<(Scan<'r, COLUMNS>, OldPaths)> {
    let key =
        |line_tags: &[u8]| key_of(split_tag.map(|tag| tags::value_of(line_tags, tag).unwrap_or_default()));
    let mut moves = match split_tag {
        None => Moves::find(&both, &sides)?,
        Some(_) => {
            let keyed =
                refile(&both, new_builder()?, false, |path, line_tags| [&key(line_tags), path].concat())?;
            Moves::find(&keyed, &sides)?
        }
    };
    if moves.0.is_empty() {
        return Ok((both, OldPaths::default()));
    }
    // A page has only lines of the old scan in a subtree that has moved away.
    let moved = refile(&both, new_builder()?, true, |path, line_tags| {
        let key = key(line_tags);
        moves.new_path(&[&key, path].concat()).map_or_else(|| path.into(), |new| new[key.len()..].into())
    })?;
    moves.0.sort_unstable_by(|a, b| a.to.cmp(&b.to));
    Ok((moved, OldPaths(moves.0)))
}

/// A line that the selection left out shows only that its directory is there. So it gets 1 KB, which has no
/// part in matching.
fn sides(&[kb, files, bytes, old_kb, old_files, old_bytes, new_lines]: &[i64; COLUMNS]) -> [Sums; 2] {
    match [[old_kb, old_files, old_bytes], [kb, files, bytes]] {
        [[0, 0, 0], [0, 0, 0]] => [[i64::from(new_lines == 0), 0, 0], [new_lines.min(1), 0, 0]],
        both => both,
    }
}

/// Sums the lines again, each under the path that `path_for` makes of its own path and its tags.
fn refile<'r>(
    scan: &Scan<COLUMNS>,
    builder: Builder<'r, COLUMNS>,
    keeps_tags: bool,
    path_for: impl Fn(&[u8], &[u8]) -> Vec<u8>,
) -> Result<Scan<'r, COLUMNS>> {
    let refiler = Refiler { builder, keeps_tags, path_for, path: Vec::new() };
    scan.walk(refiler)?.builder.finish().map(Scan::Tree)
}

struct Refiler<'r, PathFor> {
    builder: Builder<'r, COLUMNS>,
    keeps_tags: bool,
    path_for: PathFor,
    /// Of the directory that was entered last.
    path: Vec<u8>,
}

impl<PathFor: Fn(&[u8], &[u8]) -> Vec<u8>> Visitor<COLUMNS> for Refiler<'_, PathFor> {
    type State = ();

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        directory.path.clone_into(&mut self.path);
        Ok(())
    }

    fn line(&mut self, _: &mut (), sums: &[i64; COLUMNS], line_tags: &[u8]) -> Result<()> {
        let (path, tags) =
            ((self.path_for)(&self.path, line_tags), if self.keeps_tags { line_tags } else { b"" });
        let line = Entry { sums: [0; 3], path: &path, tags };
        self.builder.add([line].into_iter(), &|_: &Sums| sums.map(i128::from))
    }

    fn leave(&mut self, _: &Directory, _: (), _: Option<&mut ()>) -> Result<()> {
        Ok(())
    }
}
