//! A tree in ncdu's export format: `[1,0,{meta},[{root},{file},[{subdirectory},...]]]`.

use crate::cli::{Error, Output, Result};
use crate::dirs::{clamp_to_i64, tags};
use crate::sum::{SummedNode, Tree};
use crate::text::escape::push_unescaped;

/// Writes a tree whose leaves, if it has any, have only the tag `file`. `part` says whose part of a split scan it is.
pub fn write(tree: &Tree<3>, part: Option<String>, out: &mut Output) -> Result<()> {
    let mut roots = 0;
    tree.walk(|SummedNode { depth, own, .. }| {
        roots += usize::from(depth == 0);
        if own.values.iter().any(|&value| value < 0) {
            return Err(Error::Failed(
                "ncdu cannot show a negative size; use dirdiff --grown or --shrunk".into(),
            ));
        }
        // A size that is held at its limit must be known now, because the mark goes at the start.
        clamp_to_i64(i128::from(own.values[0]) * 1024, tree.report);
        Ok(())
    })?;
    let incomplete = tree.report.incomplete_reason();
    if roots == 0 && incomplete.is_none() {
        return Ok(());
    }
    write!(out, r#"[1,0,{{"progname":"dir2ncdu","progver":"{}"}}"#, env!("CARGO_PKG_VERSION"))?;
    // ncdu takes one root, so several, as with group keys, go beneath one more.
    let added_levels = usize::from(roots != 1);
    let mut open_levels = 0;
    let mut enter = |depth: usize, name: &[u8], out: &mut Output| -> Result<()> {
        out.put(&b"]".repeat(open_levels - depth));
        open_levels = depth + 1;
        out.put(b",\n[{\"name\":");
        push_name(out.buffer(), name);
        // ncdu has no place for a remark, so each is a file in the root.
        let error = if depth == 0 && incomplete.is_some() { r#","read_error":true"# } else { "" };
        write!(out, "{error}}}")?;
        for (heading, text, flag) in [("incomplete", &incomplete, error), ("part", &part, "")] {
            let Some(text) = text.as_ref().filter(|_| depth == 0) else { continue };
            out.put(br#",{"name":"#);
            push_name(out.buffer(), format!("<{heading}: {}>", text.replace('/', "\\x2f")).as_bytes());
            write!(out, "{flag}}}")?;
        }
        Ok(())
    };
    if added_levels == 1 {
        enter(0, b"/", out)?;
    }
    tree.walk(|node| {
        let [kb, files, bytes] = node.own.values;
        let file_name = node.tags().and_then(|tags| tags::value_of(tags, "file"));
        if node.tags().is_none() {
            enter(node.depth + added_levels, &name_of(node.frame, node.depth, roots), out)?;
        }
        if node.own.values == [0; 3] {
            return Ok(());
        }
        // gdu ignores sizes on a directory itself, and ncdu cannot import a count. So the files that have
        // no name are shown as one.
        let name =
            file_name.filter(|name| !name.is_empty()).map_or(format!("<{files} files>").into(), raw_name);
        out.put(br#",{"name":"#);
        push_name(out.buffer(), &name);
        write!(out, r#","asize":{bytes},"dsize":{}}}"#, kb.saturating_mul(1024))
    })?;
    writeln!(out, "{}]", "]".repeat(open_levels))
}

/// A directory's name. Of all names, ncdu lets only that of the one root hold a slash.
fn name_of(frame: &[u8], depth: usize, roots: usize) -> Vec<u8> {
    let spelled = &frame[..frame.len() - 1];
    match (depth, spelled) {
        (0, b"") => if roots == 1 { &b"/"[..] } else { b"(absolute)" }.to_vec(),
        (0, b".") if roots > 1 => b"(relative)".to_vec(),
        (0, _) => spelled.to_vec(),
        _ => raw_name(spelled),
    }
}

/// A name without its escapes, unless they stand for a byte that ncdu refuses.
fn raw_name(spelled: &[u8]) -> Vec<u8> {
    let mut raw = Vec::new();
    push_unescaped(&mut raw, spelled);
    if raw.contains(&0) || raw.contains(&b'/') { spelled.to_vec() } else { raw }
}

/// Appends a name in quotes. This is not JSON's string: ncdu wants the bytes that are not UTF-8 as they are.
fn push_name(out: &mut Vec<u8>, name: &[u8]) {
    out.push(b'"');
    for &byte in name {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            _ if byte.is_ascii_control() => out.extend(format!("\\u{byte:04x}").bytes()),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}
