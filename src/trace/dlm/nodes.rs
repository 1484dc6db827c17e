//! Which node an event is from, and what the nodes are called. Lock events do not say.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::replay::Replay;
use crate::cli::{Error, Result};
use crate::render::markup::legible;

/// This is many times the size of the largest clusters. There is a limit because the time to align the clocks
/// grows with the cube of the number of nodes.
const MOST_NODES: usize = 256;

/// A file that was named: one node's trace, or a merged report.
pub struct TraceFile {
    pub path: OsString,
    name: Option<Vec<u8>>,
}

impl TraceFile {
    /// Reads `FILE` and `NAME=FILE` arguments. With none, the source is stdin.
    pub fn from_arguments(mut arguments: Vec<OsString>) -> Vec<TraceFile> {
        if arguments.is_empty() {
            arguments.push("-".into());
        }
        let source = |argument: OsString| match argument.as_bytes().split_once_str("=") {
            Some((name, path))
                if !name.is_empty() && !name.contains(&b'/') && !Path::new(&argument).exists() =>
            {
                TraceFile { path: OsStr::from_bytes(path).into(), name: Some(name.to_vec()) }
            }
            _ => TraceFile { path: argument, name: None },
        };
        arguments.into_iter().map(source).collect()
    }
}

/// A node whose events are being read.
pub struct TrackedNode {
    source: usize,
    /// Its name in a merged report.
    recording: Option<Vec<u8>>,
    /// The DLM's own id of it, once it has sent a message.
    pub dlm_id: Option<u32>,
    pub replay: Replay,
}

/// The nodes that the input has shown so far, in the order of their first events.
pub struct Nodes<'a> {
    sources: &'a [TraceFile],
    current_source: usize,
    pub tracked: Vec<TrackedNode>,
}

impl<'a> Nodes<'a> {
    pub fn new(sources: &'a [TraceFile]) -> Self {
        Nodes { sources, current_source: 0, tracked: Vec::new() }
    }

    /// Moves on to the file with this index. Files that are given the same NAME are parts of one node's
    /// trace.
    pub fn begin_source(&mut self, index: usize) {
        let name = &self.sources[index].name;
        let namesake = self.sources.iter().position(|source| name.is_some() && source.name == *name);
        self.current_source = namesake.unwrap_or(index);
    }

    /// The nodes of the file that is being read.
    pub fn of_source(&mut self) -> impl Iterator<Item = &mut TrackedNode> {
        self.tracked.iter_mut().filter(|node| node.source == self.current_source)
    }

    /// The index of a node of the current file. In a merged report, `recording` tells them apart.
    pub fn find(&self, recording: Option<&[u8]>) -> Option<u16> {
        let is_it =
            |node: &TrackedNode| node.source == self.current_source && node.recording.as_deref() == recording;
        self.tracked.iter().position(is_it).map(|index| index as u16)
    }

    pub fn find_or_add(&mut self, recording: Option<&[u8]>) -> Result<u16> {
        if let Some(index) = self.find(recording) {
            return Ok(index);
        }
        if self.tracked.len() == MOST_NODES {
            return Err(Error::Failed(format!(
                "the input names more than {MOST_NODES} nodes, which is the limit"
            )));
        }
        let (source, recording) = (self.current_source, recording.map(<[u8]>::to_vec));
        self.tracked.push(TrackedNode { source, recording, dlm_id: None, replay: Replay::default() });
        Ok(self.tracked.len() as u16 - 1)
    }

    /// The shortest kind of name that tells all nodes apart.
    pub fn names(&self) -> Vec<String> {
        let choices = Vec::from_iter(
            self.tracked.iter().enumerate().map(|(index, node)| self.name_choices(index, node)),
        );
        let are_distinct = |&kind: &usize| {
            HashSet::<_>::from_iter(choices.iter().map(|names| &names[kind])).len() == choices.len()
        };
        let kind = (0..3).find(are_distinct).unwrap_or(3);
        choices.iter().map(|names| names[kind].clone()).collect()
    }

    /// Four names for a node, from short to unique: `node1`, `node1.ftrace`, `a/node1.ftrace.txt` and
    /// `node1#3`.
    fn name_choices(&self, index: usize, node: &TrackedNode) -> [String; 4] {
        let source = &self.sources[node.source];
        // A lone prefix in a node's own file is the name of a trace buffer, not of a recording.
        let is_merged = self.tracked.iter().filter(|other| other.source == node.source).count() > 1;
        let path = match (&node.recording, &source.name) {
            (_, Some(name)) if !is_merged => return [name; 4].map(|name| legible(name)),
            (Some(recording), _) if is_merged || source.path == "-" => recording,
            _ if source.path == "-" => &b"stdin"[..],
            _ => source.path.as_bytes(),
        };
        let stem = Path::new(OsStr::from_bytes(path)).file_stem().map_or(path, OsStr::as_bytes);
        let host = stem.split_once_str(".").map_or(stem, |(host, _)| host);
        let host = if host.iter().all(u8::is_ascii_digit) { stem } else { host };
        [legible(host), legible(stem), legible(path), format!("{}#{}", legible(host), index + 1)]
    }
}
