//! Random file systems with awkward names, and their sums worked out in the plainest way.

use std::collections::BTreeMap;

use super::Rng;

pub type Sums = [i64; 3];
/// Spelled paths and their own sums, in the order of a dirs file.
pub type Dirs = BTreeMap<String, Sums>;

/// Pieces that have broken other tools, and that sort on either side of `/`.
pub const PIECES: [&[u8]; 32] = [
    b"a",
    b"b",
    b"a-old",
    b"a.",
    b"a0",
    b" ",
    b"Run 2",
    b" -- ",
    b";",
    b"\\",
    b"\\n",
    b"\\x41",
    b"\n",
    b"\t",
    b"\r",
    b"%",
    b"%2F",
    b"'",
    b"\"",
    b"<&>",
    b"]]>",
    b":",
    b"#",
    b"=",
    b",",
    b"..",
    b"\x7f",
    b"\xe9",
    b"\xc3\xa5",
    b"\xef\xbf\xbf",
    b"\xed\xa0\x80",
    b"a-name-that-is-longer-than-thirty-two-bytes",
];

pub struct File {
    /// Raw, from the root to the closing slash.
    pub dir: Vec<u8>,
    pub name: Vec<u8>,
    pub size: i64,
    pub kb: i64,
}

pub fn name(rng: &mut Rng) -> Vec<u8> {
    let mut name = Vec::new();
    while name.is_empty() || name == b"." || name == b".." || rng.below(3) == 0 {
        match rng.below(40) {
            0 => name.extend([b'n'; 130]),
            1..8 => name.extend(Some(1 + rng.below(255) as u8).filter(|&byte| byte != b'/')),
            _ => name.extend(*rng.pick(&PIECES)),
        }
    }
    name
}

pub fn files(rng: &mut Rng, count: usize) -> Vec<File> {
    let mut dirs = vec![b"/".to_vec()];
    for _ in 0..count / 3 {
        dirs.push([rng.pick(&dirs).clone(), name(rng), b"/".to_vec()].concat());
    }
    let mut current = 0;
    let file = |_| {
        if rng.below(2) == 0 {
            current = rng.below(dirs.len());
        }
        let bits = rng.below(36);
        let size = rng.below(1 << bits) as i64;
        File { dir: dirs[current].clone(), name: name(rng), size, kb: size / 4096 * 4 }
    };
    (0..count).map(file).collect()
}

/// The record that mmapplypolicy writes without ESCAPE, for scale-flame-dir's SHOW.
pub fn record(inode: usize, file: &File) -> Vec<u8> {
    let mut line = format!("{inode} 1741777000 0  {} -rw-r--r-- {} -- ", file.size, file.kb).into_bytes();
    for &byte in file.dir.iter().chain(&file.name) {
        match byte {
            b'\\' => line.extend(b"\\\\"),
            b'\n' => line.extend(b"\\n"),
            _ => line.push(byte),
        }
    }
    line.push(b'\n');
    line
}

pub fn list(files: &[File]) -> Vec<u8> {
    // A first line that ends in CR would make the list look like CRLF.
    let first = File { dir: b"/".into(), name: b"first".into(), size: 0, kb: 0 };
    [&first].into_iter().chain(files).enumerate().flat_map(|(at, file)| record(at, file)).collect()
}

/// The sums of [`list`].
pub fn sums(files: &[File]) -> Dirs {
    let mut dirs = Dirs::from([("/".into(), [0, 1, 0])]);
    files.iter().for_each(|file| credit(&mut dirs, &spell(&file.dir), [file.kb, 1, file.size]));
    dirs
}

pub fn spell(raw: &[u8]) -> String {
    let mut text = String::new();
    for chunk in raw.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter {
                '\\' | '\0'..='\x1f' | '\x7f' => text += &format!("\\x{:02x}", letter as u8),
                _ => text.push(letter),
            }
        }
        chunk.invalid().iter().for_each(|byte| text += &format!("\\x{byte:02x}"));
    }
    text
}

pub fn credit(dirs: &mut Dirs, path: &str, sums: Sums) {
    let total = dirs.entry(path.into()).or_default();
    (0..3).for_each(|column| total[column] += sums[column]);
}

/// From the root down to `path` itself.
pub fn ancestors(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..=slash])
}

pub fn subtree_totals(dirs: &Dirs) -> Dirs {
    let mut totals = Dirs::new();
    for (path, &sums) in dirs {
        ancestors(path).for_each(|ancestor| credit(&mut totals, ancestor, sums));
    }
    totals
}

/// Each directory credited to its deepest ancestor whose subtree has `least_kb`, or to the root.
pub fn pruned(dirs: &Dirs, least_kb: i64) -> Dirs {
    let weights =
        subtree_totals(&dirs.iter().map(|(path, sums)| (path.clone(), sums.map(i64::abs))).collect());
    let mut kept = Dirs::new();
    for (path, &sums) in dirs {
        let large = ancestors(path).rfind(|&ancestor| weights[ancestor][0] >= least_kb);
        credit(&mut kept, large.or(ancestors(path).next()).unwrap(), sums);
    }
    kept
}

pub fn lines(dirs: &Dirs) -> Vec<String> {
    dirs.iter().map(|(path, [kb, files, bytes])| format!("{kb}\t{files}\t{bytes}\t{path}\n")).collect()
}

pub fn text(dirs: &Dirs) -> String {
    lines(dirs).concat()
}

pub fn shuffled_text(dirs: &Dirs, rng: &mut Rng) -> String {
    let mut lines = lines(dirs);
    rng.shuffle(&mut lines);
    lines.concat()
}

pub fn parse(text: &str) -> Dirs {
    let mut dirs = Dirs::new();
    for line in text.split_terminator('\n').filter(|line| !line.starts_with('#')) {
        let cells: Vec<&str> = line.split('\t').collect();
        credit(&mut dirs, cells[3], [0, 1, 2].map(|column| cells[column].parse().unwrap()));
    }
    dirs
}

pub fn random_dirs(rng: &mut Rng, file_count: usize) -> Dirs {
    sums(&files(rng, file_count))
}
