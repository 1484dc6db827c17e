//! `--before`, against a plain model.

use std::collections::BTreeMap;

use super::{Listed, list2files, random_entry, random_tree, sorted_lines, write_parquet};
use crate::common::{Rng, sh};
use bstr::ByteSlice;

/// The tree a week on. Files go, grow, move, get and lose names, and their inodes are used again.
fn week_later(rng: &mut Rng, old: &[Listed]) -> Vec<Listed> {
    let dirs = Vec::from_iter(old.iter().filter(|entry| entry.mode.starts_with('d')));
    let (renamed, mut new) = ([&rng.pick(&dirs).path[..], b"/"].concat(), Vec::new());
    for (at, mut entry) in old.iter().cloned().enumerate() {
        let elsewhere = [&rng.pick(&dirs).path[..], format!("/new{at}").as_bytes()].concat();
        match rng.below(16) {
            0 => continue,
            1 => entry.size += 1,
            2 => entry.times[1] += 1,
            3 => entry.misc = if entry.misc == "FMVu" { "FMu" } else { "FMVu" },
            4 => entry.path = elsewhere,
            5 => new.push(Listed { path: elsewhere, ..entry.clone() }),
            6 => entry = random_entry(rng, elsewhere, entry.inode),
            7 => entry = Listed { path: elsewhere, times: entry.times.map(|time| time + 1), ..entry },
            8 => (entry.inode, entry.times[0]) = (5000 + at, entry.times[0] + 1),
            _ => {}
        }
        new.push(entry);
    }
    for entry in new.iter_mut().filter(|entry| entry.path.starts_with(&renamed)) {
        entry.path.splice(..renamed.len(), *b"/g/renamed/");
    }
    new
}

/// Each change, and its old and new sides.
fn changes<'a>(old: &'a [Listed], new: &'a [Listed]) -> Vec<(&'static str, [Option<&'a Listed>; 2])> {
    let by_path = |entries: &'a [Listed]| {
        let key =
            |path: &[u8]| path.rsplit_once_str("/").map(|(dir, name)| [[dir, b"/"].concat(), name.into()]);
        BTreeMap::from_iter(entries.iter().map(|entry| (key(&super::spelled(&entry.path)), entry)))
    };
    let (old, new, mut all) = (by_path(old), by_path(new), Vec::new());
    let mut fresh =
        Vec::from_iter(new.iter().filter(|(path, _)| !old.contains_key(*path)).map(|(_, &entry)| entry));
    let identity = |entry: &Listed| (entry.inode, entry.generation, entry.times[2]);
    for (path, &before) in &old {
        if let Some(&after) = new.get(path) {
            let change = match [before, after].map(|side| side.misc == "FMVu") {
                [true, false] => "recalled",
                [false, true] => "migrated",
                _ if (before.size, before.times[1]) != (after.size, after.times[1]) => "changed",
                _ => continue,
            };
            all.push((change, [Some(before), Some(after)]));
        } else {
            let after =
                fresh.iter().position(|it| identity(it) == identity(before)).map(|at| fresh.remove(at));
            all.push((if after.is_some() { "moved" } else { "gone" }, [Some(before), after]));
        }
    }
    all.extend(fresh.into_iter().map(|after| ("new", [None, Some(after)])));
    all
}

#[test]
fn random_weeks_with_hard_links_reused_inodes_and_renamed_directories() {
    let (folder, mut seen) = (tempfile::tempdir().unwrap(), std::collections::BTreeSet::new());
    for seed in 0..12 {
        let rng = &mut Rng::new(seed);
        let mut old = random_tree(rng, 250);
        for at in 0..40 {
            let link = Listed { path: [&old[at].path[..], b"-link"].concat(), ..rng.pick(&old).clone() };
            old.extend(Some(link).filter(|link| !link.mode.starts_with('d')));
        }
        let new = week_later(rng, &old);
        write_parquet(rng, folder.path(), "old", &old);
        write_parquet(rng, folder.path(), "new", &new);
        let dirs = Vec::from_iter(old.iter().filter(|entry| entry.mode.starts_with('d')));
        for round in 0..6 {
            let top = [if round == 0 { &b"/g"[..] } else { &rng.pick(&dirs).path }, b"/"].concat();
            let (least, memory) = (*rng.pick(&[0, 0, 1025]), rng.pick(&["-S4K", "-S1G"]));
            let is_selected =
                |it: &&Listed| it.path.starts_with(&top) && it.size >= least && !it.mode.starts_with('d');
            let selected =
                changes(&old, &new).into_iter().filter(|it| it.1.iter().flatten().any(is_selected));
            let mut expected = Vec::from_iter(selected.map(|(change, [before, after])| {
                seen.insert(change);
                let old_path = before.filter(|_| change == "moved").map_or(&b"-"[..], |it| &it.path);
                [change.as_bytes(), &after.or(before).unwrap().path, old_path].map(Vec::from)
            }));
            let (under, larger) =
                ([&b"--under="[..], &super::spelled(&top)].concat(), format!("--larger={least}"));
            let options = ["-q", "--before=old", "--columns=change,path,old_path", memory, &larger, "new"]
                .map(Vec::from);
            let ran = list2files(folder.path(), &[&options[..], &[under][..round.min(1)]].concat(), b"").ok();
            let raw = |cell| dirflame::dirs::tags::unescaped(cell).into_owned();
            let mut found = Vec::from_iter(
                sorted_lines(&ran).into_iter().map(|it| Vec::from_iter(it.split_str("\t").map(raw))),
            );
            expected.sort();
            found.sort();
            assert_eq!(found, expected, "seed {seed}: {}", ran.command);
        }
    }
    assert_eq!(seen.len(), 6);
}

#[test]
fn lists_that_are_not_alike_get_a_warning_and_damage_stops_the_comparison() {
    let lists = format!(
        "{}; gpfs-list2files --format parquet --larger 1M p > large; gpfs-list2files --format parquet --now 2027-01-01 p > later",
        super::WRITE_SAMPLE
    );
    let with = |command: &str| sh(&format!("{lists}; {command}"), "");
    with("gpfs-list2files --before p later").ok().prints("");
    with("gpfs-list2files --format parquet --group-rows 7 p p > twice; gpfs-list2files --before twice later")
        .ok()
        .prints("");
    with("gpfs-list2files --before later p").exits(0).says("later is the later list");
    with("gpfs-list2files --before p large").exits(0).says("may only be unlisted");
    with("printf X | dd of=later bs=1 seek=40 conv=notrunc status=none; gpfs-list2files --before p later")
        .exits(2)
        .prints("")
        .says("later: cannot read all of rows 1 to 1000: a checksum does not match");
}
