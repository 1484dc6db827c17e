//! The options of every tool that reads dirs.

use super::criteria;
use super::criteria::{Criteria, InputKind, TagChoice};
use super::paths::Exclusions;
use super::under::Under;
use crate::cli::{Args, Result};
use crate::dirs::scan_line::{PRUNED, SELECT, ScanLines};
use crate::dirs::tags::LEFT_OUT;
use crate::io::threads;
use crate::text::calendar::format_iso;

/// The lines of `--help` for the flags that [`ReadOptions::take_flag`] takes, to go in a `concat!`.
#[macro_export]
macro_rules! read_options_help {
    () => {
        "
      --under DIR        keep only this subtree, under any group key; repeatable
      --where TAG=VALUE  keep only lines with this tag, or with != all others; repeatable
      --exclude GLOB     leave out directories and named files that match; repeatable
      --exclude-from FILE
                         the same, with one GLOB a line
      --older AGE        keep only months of last use that are wholly AGE old (90d, 8w, 1y)
      --newer AGE        keep only the other months
      --now DATE         what ages count from, in UTC (default: the time of the scan)
      --by TAG[,TAG]     put these tags, or age, as keys before the paths
  -j, --threads N        read with N threads (default: one for each core, up to 8)"
    };
}

/// What the reader selects, and what it makes of each line. The user sets some of it, and the tool the rest.
/// Start from [`ReadOptions::keeping`], which sets the threads.
#[derive(Default)]
pub struct ReadOptions {
    pub criteria: Criteria,
    pub under: Under,
    pub exclusions: Exclusions,
    /// The tags that `--by` turns into keys.
    pub keys: Vec<String>,
    /// What `--tag` asked for. Only the tools that write dirs have that flag.
    pub tag_choice: Option<TagChoice>,
    pub kept_tags: KeptTags,
    /// Deeper directories are credited to their ancestor at this depth.
    pub depth: Option<usize>,
    /// A line that `--where`, `--older` or `--newer` leaves out still arrives, with sums of 0 and the tag
    /// [`LEFT_OUT`] after its others. So a report can tell what else a directory holds. A line that `--exclude`
    /// leaves out arrives as a guard without other tags, so nothing that holds it counts as cold.
    pub keeps_left_out_lines: bool,
    /// Of lines that differ only in `used`, the report needs only their sums and their latest month. A packed
    /// scan can give that much sooner.
    pub needs_only_last_use: bool,
    /// The report can do with a walk in which the paths that [`ReadOptions::keys`] stand before are not in order. A
    /// packed scan then need not be summed anew.
    pub takes_keys_unsorted: bool,
    /// Tags that stay on a line, and that the scan must have. Each comes after the option that needs it.
    pub required_tags: Vec<(&'static str, String)>,
    pub threads: usize,
}

/// Which tags stay on a line. The others are merged away.
#[derive(Clone, Copy, Default)]
pub enum KeptTags {
    /// For a tool that writes dirs: those that `--tag` names, else none after `--by`, else all.
    #[default]
    AsChosen,
    /// The tags of this list that a line has. It is no error if a line has none of them.
    Only(&'static [&'static str]),
}

impl ReadOptions {
    pub fn keeping(kept_tags: KeptTags) -> Self {
        ReadOptions { kept_tags, threads: threads::default_threads(), ..ReadOptions::default() }
    }

    /// Takes `flag` and its value. A tool passes here every flag that is not its own.
    #[cold]
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        match flag {
            "--under" => self.under.add(&args.bytes()?)?,
            "--by" => criteria::add_keys(&mut self.keys, &args.bytes()?, InputKind::Dirs)?,
            "--tag" if matches!(self.kept_tags, KeptTags::AsChosen) => {
                TagChoice::add_to(&mut self.tag_choice, &args.bytes()?, InputKind::Dirs)?
            }
            "-j" | "--threads" => self.threads = args.threads()?,
            _ if self.exclusions.take_flag(flag, args)? => self.exclusions.read_files(args.report)?,
            _ if self.criteria.take_flag(flag, args, InputKind::Dirs)? => {}
            _ => return Err(args.unknown()),
        }
        Ok(())
    }

    /// Whether `--tag none` has asked for format 1.
    pub fn forces_format_1(&self) -> bool {
        self.tag_choice.as_ref().is_some_and(TagChoice::is_none)
    }

    /// Whether every tag stays, whatever its name.
    pub(crate) fn keeps_every_tag(&self) -> bool {
        matches!(self.kept_tags, KeptTags::AsChosen)
            && self.tag_choice.as_ref().map_or(self.keys.is_empty(), |choice| choice.has_all)
    }

    pub(crate) fn keeps_tag(&self, name: &str) -> bool {
        self.keeps_every_tag()
            || self.tag_choice.iter().flat_map(|choice| &choice.names).any(|chosen| chosen == name)
            || self.required_tags.iter().any(|(_, required)| required == name)
            // Whatever keeps the months allows advice, and so must keep the safeguards too.
            || (name == LEFT_OUT && (self.keeps_left_out_lines || self.keeps_tag("used")))
            || matches!(self.kept_tags, KeptTags::Only(names) if names.contains(&name))
    }

    /// Whether a line that [`ReadOptions::depth`] moves out of a protected directory must leave a guard.
    pub(crate) fn guards_what_it_prunes(&self) -> bool {
        let allows_advice = self.keeps_left_out_lines || matches!(self.kept_tags, KeptTags::AsChosen);
        self.depth.is_some() && allows_advice && self.keys.is_empty() && self.keeps_tag("used")
    }

    /// The tags that the options are about: each as the option, and the tag that it reads.
    pub(crate) fn needed_tags(&self) -> Vec<(String, &str)> {
        let conditions = self.criteria.conditions.iter().map(|condition| ("--where", &condition.name));
        let keys = self.keys.iter().map(|key| ("--by", key));
        let chosen = self.tag_choice.iter().flat_map(|choice| &choice.names).map(|name| ("--tag", name));
        let chosen = chosen.chain(self.required_tags.iter().map(|(flag, name)| (*flag, name)));
        let named = conditions.chain(keys).map(|(flag, name)| (flag, name, source_tag(name)));
        let named = named.chain(chosen.map(|(flag, name)| (flag, name, name.as_str())));
        let bounds = [("--older", self.criteria.older), ("--newer", self.criteria.newer)];
        let bounds = bounds.into_iter().filter_map(|(flag, age)| age.map(|_| (flag.to_owned(), "used")));
        named.map(|(flag, name, tag)| (format!("{flag} {name}"), tag)).chain(bounds).collect()
    }

    /// Whether lines are selected by their tags.
    pub fn has_filter(&self) -> bool {
        !self.criteria.conditions.is_empty() || self.criteria.has_age_bound()
    }

    /// Whether `age` is a key or the subject of a condition.
    pub(crate) fn needs_age_classes(&self) -> bool {
        self.keys
            .iter()
            .chain(self.criteria.conditions.iter().map(|condition| &condition.name))
            .any(|name| name == "age")
    }

    pub(crate) fn needs_ages(&self) -> bool {
        self.criteria.has_age_bound() || self.needs_age_classes()
    }

    /// Brings scan lines up to date with what these options do.
    pub(crate) fn record_in(&self, scan_lines: &mut ScanLines) {
        let mut selection = self.criteria.as_options();
        selection.extend(self.under.as_options());
        selection.extend(self.exclusions.as_options());
        let pruning = Vec::from_iter(self.depth.map(|depth| format!("--depth {depth}").into_bytes()));
        scan_lines.update(|line| {
            line.record_keys(&self.keys);
            line.record_options(SELECT, &selection);
            // The same age selects other lines when it counts from another time than the scan's.
            if let Some(now) =
                self.criteria.now.filter(|&now| self.criteria.has_age_bound() && line.time != Some(now))
            {
                line.record_options(SELECT, &[format!("--now {}", format_iso(now)).into_bytes()]);
            }
            line.record_options(PRUNED, &pruning);
        });
    }
}

/// The tag that a key or a condition reads. `age` is worked out from `used`, and any other is its own tag.
pub(crate) fn source_tag(name: &str) -> &str {
    if name == "age" { "used" } else { name }
}
