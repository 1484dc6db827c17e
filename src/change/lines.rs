//! A walk for work that needs all the lines of one directory together.

use crate::cli::Result;
use crate::dirs::path::Trail;
use crate::visit::walk::{self, Directory, Visitor, Walkable};

/// The tags and the sums of each line.
pub type OwnLines<const N: usize> = Vec<(Vec<u8>, [i64; N])>;

/// Gives `take` the path and the lines of each directory that has any, in order.
pub fn for_each_directory<const N: usize>(
    scan: &impl Walkable<N>,
    mut take: impl FnMut(&[u8], &mut OwnLines<N>) -> Result<()>,
) -> Result<()> {
    walk::run(
        Grouper { trail: Trail::default(), lines: Vec::new(), take: &mut take },
        |sums| *sums,
        |walk| scan.drive(walk),
    )?
    .hand_on()
}

type Taker<'t, const N: usize> = &'t mut dyn FnMut(&[u8], &mut OwnLines<N>) -> Result<()>;

struct Grouper<'t, const N: usize> {
    trail: Trail,
    lines: OwnLines<N>,
    take: Taker<'t, N>,
}

impl<const N: usize> Grouper<'_, N> {
    fn hand_on(&mut self) -> Result<()> {
        if !self.lines.is_empty() {
            (self.take)(self.trail.text(), &mut self.lines)?;
            self.lines.clear();
        }
        Ok(())
    }
}

impl<const N: usize> Visitor<N> for Grouper<'_, N> {
    type State = ();

    fn enter(&mut self, directory: &Directory, _: Option<&mut ()>) -> Result<()> {
        self.hand_on()?;
        self.trail.path(directory.depth, directory.name);
        Ok(())
    }

    fn line(&mut self, _: &mut (), sums: &[i64; N], line_tags: &[u8]) -> Result<()> {
        self.lines.push((line_tags.into(), *sums));
        Ok(())
    }
}
