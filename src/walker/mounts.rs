//! The kernel's table of mounts. It tells what is mounted where without asking the file system, which may refuse
//! even root, as a user's FUSE mount does, or never answer, as a dead server does.

use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::text::escape::push_decoded;

#[derive(Clone, PartialEq)]
pub struct Mount {
    pub point: Vec<u8>,
    /// The type of the file system, such as `gpfs` or `nfs4`.
    pub kind: Vec<u8>,
    /// The same for all mounts of one file system. It need not be the device that `stat` gives.
    pub(super) device: Vec<u8>,
    /// The directory of the file system that shows at `point`.
    root: Vec<u8>,
    pub(super) is_noatime: bool,
}

/// The mounts that no other mount hides, by their mount points.
#[derive(Default)]
pub struct Mounts(HashMap<Vec<u8>, Mount>);

impl Mounts {
    /// Without `/proc`, no mount is known.
    pub fn read() -> Mounts {
        Mounts::parse(&std::fs::read("/proc/self/mountinfo").unwrap_or_default())
    }

    fn parse(table: &[u8]) -> Mounts {
        let rows = Vec::from_iter(table.lines().filter_map(parse_row));
        let points = HashMap::<_, _>::from_iter(rows.iter().map(|(id, _, mount)| (*id, &mount.point)));
        // The first mount has a parent that the table lacks, or is its own.
        let by_place = HashMap::<_, _>::from_iter(rows.iter().map(|(id, parent, mount)| {
            (
                (
                    Some(*parent).filter(|parent| parent != id && points.contains_key(parent)),
                    &mount.point[..],
                ),
                *id,
            )
        }));
        let mount_reached_at = |path| {
            lineage(path).fold(None, |mut reached, step| {
                while let Some(&upper) = by_place.get(&(reached, step)) {
                    reached = Some(upper);
                }
                reached
            })
        };
        let visible = rows.iter().filter(|(id, _, mount)| mount_reached_at(&mount.point) == Some(*id));
        Mounts(visible.map(|(_, _, mount)| (mount.point.clone(), mount.clone())).collect())
    }

    #[inline]
    pub(super) fn at(&self, path: &[u8]) -> Option<&Mount> {
        self.0.get(path)
    }

    /// The mount in which an absolute path without symlinks lies.
    pub fn holding(&self, path: &[u8]) -> Option<&Mount> {
        lineage(path).rev().find_map(|step| self.at(step))
    }

    pub(super) fn within(&self, top: &[u8]) -> impl Iterator<Item = &Mount> {
        self.0.values().filter(move |mount| below(top, &mount.point).is_some())
    }

    /// The other paths at which the directory of a bind mount may show. Of two mounts of one directory, only the
    /// later in the alphabet names the other. NFS gives `/` as the root of every mount, so these are only guesses.
    pub(super) fn originals<'m>(&'m self, bound: &'m Mount) -> impl Iterator<Item = Vec<u8>> {
        let others = self.0.values().filter(|other| {
            other.device == bound.device && (other.root != bound.root || other.point < bound.point)
        });
        others.filter_map(|other| {
            let path = match below(&other.root, &bound.root)? {
                [] => other.point.clone(),
                rest => [other.point.strip_suffix(b"/").unwrap_or(&other.point), b"/", rest].concat(),
            };
            (self.holding(&path) == Some(other)).then_some(path)
        })
    }
}

/// The rest of `path`, without a leading slash, if it is `top` or lies in it.
pub(super) fn below<'p>(top: &[u8], path: &'p [u8]) -> Option<&'p [u8]> {
    let rest = path.strip_prefix(top)?;
    if rest.is_empty() || top == b"/" { Some(rest) } else { rest.strip_prefix(b"/") }
}

/// `/`, `/a` and `/a/b`, for `/a/b`.
fn lineage(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    memchr::memchr_iter(b'/', path).map(|slash| &path[..slash.max(1)]).chain([path])
}

/// A row's id, its parent's id, and the mount; see proc_pid_mountinfo(5).
fn parse_row(row: &[u8]) -> Option<(&[u8], &[u8], Mount)> {
    let (of_mount, of_file_system) = row.split_once_str(" - ")?;
    let [id, parent, device, root, point, options, ..] = Vec::from_iter(of_mount.split_str(" "))[..] else {
        return None;
    };
    let unescaped = |text| {
        let octal = |after: &[u8]| Some((u8::from_str_radix(after.get(..3)?.to_str().ok()?, 8).ok()?, 3));
        let mut raw = Vec::new();
        push_decoded(&mut raw, text, b'\\', octal);
        raw
    };
    let mount = Mount {
        point: unescaped(point),
        kind: of_file_system.split_str(" ").next()?.to_vec(),
        device: device.to_vec(),
        root: unescaped(root),
        is_noatime: options.split_str(",").any(|option| option == b"noatime"),
    };
    Some((id, parent, mount))
}
