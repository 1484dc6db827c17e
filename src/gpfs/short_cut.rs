//! Reads a record of a known layout, in its usual spacing, several times as fast as a template does.
//! Any other line is left to the template, which is the definition: where both read a line, they agree.

use super::attributes::{Attributes, Field, is_mode};
use super::record::SEPARATOR;
use super::template::find_near;
use crate::filter::digits;
use crate::filter::time::UsualStamp;

#[derive(Clone, Copy)]
pub enum ShortCut {
    SizeModeKb,
    OwnPolicy { needs_times: bool },
}

impl ShortCut {
    /// Fills in `attributes`, and gives the path. A file with several links is left to the template.
    #[inline(always)]
    pub fn read<'a>(self, line: &'a [u8], attributes: &mut Attributes<'a>) -> Option<&'a [u8]> {
        let rest = read_size_mode_kb(line, attributes)?;
        match self {
            ShortCut::SizeModeKb => rest,
            ShortCut::OwnPolicy { needs_times } => read_named_fields(rest, needs_times, attributes)?,
        }
        .strip_prefix(SEPARATOR)
    }
}

/// Both layouts start with these. It finds them all at once, from where the digits are.
#[inline(always)]
fn read_size_mode_kb<'a>(line: &'a [u8], attributes: &mut Attributes) -> Option<&'a [u8]> {
    let mut ends = digits::non_digits(line.first_chunk()?);
    let mut next_end = || {
        let end = ends.trailing_zeros() as usize;
        ends &= ends.wrapping_sub(1);
        end
    };
    let [inode, generation, snapshot, gap] = [next_end(), next_end(), next_end(), next_end()];
    let (size_start, size_end) =
        if gap == snapshot + 1 { (gap + 1, next_end()) } else { (snapshot + 1, gap) };
    let has_numbers = (inode > 0) & (generation > inode + 1) & (snapshot > generation + 1);
    let has_spaces =
        [inode, generation, snapshot, gap].iter().fold(true, |all, &at| all & (line.get(at) == Some(&b' ')));
    let (size, _) = digits::split_number(line.get(size_start..).filter(|_| has_numbers & has_spaces)?)?;
    let ([b' ', mode @ .., b' '], rest) = line.get(size_end..)?.split_first_chunk::<12>()? else {
        return None;
    };
    let (kb, rest) = digits::split_number(rest)?;
    (attributes.size, attributes.kb, attributes.kind) = (size.try_into().ok()?, kb.try_into().ok()?, mode[0]);
    is_mode(mode).then_some(rest)
}

#[inline(never)]
fn read_named_fields<'a>(
    rest: &'a [u8],
    needs_times: bool,
    attributes: &mut Attributes<'a>,
) -> Option<&'a [u8]> {
    let (nlink, rest) = digits::split_number(rest.strip_prefix(b" nlink=")?)?;
    let (uid, rest) = digits::split_number(rest.strip_prefix(b" uid=")?)?;
    let (gid, rest) = digits::split_number(rest.strip_prefix(b" gid=")?)?;
    let (atime, rest) = UsualStamp::split(rest.strip_prefix(b" atime=")?)?;
    let (mtime, rest) = UsualStamp::split(rest.strip_prefix(b" mtime=")?)?;
    let (misc, rest) = split_word(rest.strip_prefix(b" misc=")?)?;
    let (pool, rest) = split_word(rest.strip_prefix(b" pool=")?)?;
    let (fileset, rest) = split_word(rest.strip_prefix(b" fileset=")?)?;
    (attributes.uid, attributes.gid, attributes.misc, attributes.pool) = (uid, gid, misc, pool);
    attributes.set(Field::Fileset, fileset)?;
    if needs_times {
        attributes.last_use = atime.seconds()?.max(mtime.seconds()?);
    }
    (nlink <= 1 || attributes.kind == b'd').then_some(rest)
}

#[inline(always)]
fn split_word(text: &[u8]) -> Option<(&[u8], &[u8])> {
    Some(text.split_at(find_near(text, b' ')?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpfs::Template;
    use crate::gpfs::policy::{OWN_LAYOUT, SCALE_FLAME_DIR_LAYOUT};
    use crate::gpfs::record::Record;

    /// The line with one piece put in, or in place of a byte, at each place.
    fn variants(line: &str) -> impl Iterator<Item = Vec<u8>> {
        let pieces =
            ["", " ", "\t", "0", "2", "6", "9", ":", "/", "-", "x", " -- ", " pool=", "9999999999999999999"];
        let spans = (0..line.len()).flat_map(|at| [(at, at), (at, at + 1)]);
        spans.flat_map(move |(from, to)| {
            pieces.map(|piece| [&line[..from], piece, &line[to..]].concat().into())
        })
    }

    #[test]
    fn the_template_reads_the_same_from_every_line_that_a_short_cut_takes() {
        let named = " nlink=1 uid=20 gid=30 atime=2022-02-28 09:30:00.000000 mtime=2021-11-30 23:59:59.000001 \
                     misc=FAu pool=data fileset=root";
        for (short_cut, layout, named) in [
            (ShortCut::SizeModeKb, SCALE_FLAME_DIR_LAYOUT, ""),
            (ShortCut::OwnPolicy { needs_times: true }, OWN_LAYOUT, named),
        ] {
            let mut template = Template::known(layout);
            Field::NAMED.iter().for_each(|&(_, field)| template.use_field(field));
            let usual =
                format!("7 81 0  578 -rw-rw---- 16{named} -- /gpfs/fs0/projects/a -- b/some long name");
            let mut plain = Attributes::NONE;
            assert!(
                short_cut.read(usual.as_bytes(), &mut plain).is_some_and(|path| path.starts_with(b"/gpfs"))
            );
            for line in variants(&usual) {
                let (mut fast, mut slow) = (Attributes::NONE, Attributes::NONE);
                let Some(path) = short_cut.read(&line, &mut fast) else { continue };
                let (record, shown) = (Record::listed(&line).unwrap(), String::from_utf8_lossy(&line));
                assert!(template.read(record.show, &mut slow).is_ok(), "{shown}");
                slow.nlink = slow.nlink.max(1);
                assert!(path == record.path && fast == slow, "{shown}");
            }
        }
    }
}
