//! `--under`: the subtrees to keep.

use super::path;
use crate::filter::escape::quote;
use crate::filter::{Error, Report, Result};

#[derive(Default)]
pub struct Under(Vec<Subtree>);

struct Subtree {
    path: Vec<u8>,
    has_keys: bool,
    matched: bool,
}

impl Under {
    pub fn add(&mut self, dir: &[u8]) -> Result<()> {
        if dir.is_empty() {
            return Err(Error::Usage("--under needs a directory".into()));
        }
        let mut path = Vec::new();
        path::push_respelled(&mut path, dir);
        self.0.push(Subtree { has_keys: !path::split_keys(&path).0.is_empty(), path, matched: false });
        Ok(())
    }

    #[inline]
    pub fn keeps(&mut self, path: &[u8]) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let after_keys = path::split_keys(path).1;
        let mut is_kept = false;
        for subtree in &mut self.0 {
            if (if subtree.has_keys { path } else { after_keys }).starts_with(&subtree.path) {
                (subtree.matched, is_kept) = (true, true);
            }
        }
        is_kept
    }

    /// A mistyped directory must not look like an empty one.
    pub fn check_matched(&self, report: &Report) -> Result<()> {
        let missed: Vec<String> =
            self.0.iter().filter(|dir| !dir.matched).map(|dir| quote(&dir.path)).collect();
        if missed.is_empty() {
            return Ok(());
        }
        let message = format!(
            "no directory is under {}; give --under a whole path, as the input spells it (a directory that holds nothing has no line)",
            missed.join(" or ")
        );
        if missed.len() == self.0.len() {
            return Err(Error::Failed(message));
        }
        report.warn(message);
        Ok(())
    }
}
