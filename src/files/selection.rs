//! Which entries count. This is the one parser of the selecting options of the tools that read lists.

use std::ffi::OsString;

use super::entry::Attributes;
use super::field::{Field, Fields, Need};
use super::location::{LastDirectory, Location};
use super::permissions::PermissionTest;
use super::values::Values;
use crate::cli::{Args, Error, Report, Result};
use crate::dirs::attribute::Attribute;
use crate::select::condition::Condition;
use crate::select::criteria::{Criteria, InputKind};
use crate::select::paths::Glob;
use crate::text::escape::quote;
use crate::text::units::format_size;

/// The selecting options. An entry counts if it meets all of them.
#[derive(Default)]
pub struct Selection {
    pub criteria: Criteria,
    /// The least apparent size, in bytes.
    pub larger: Option<u64>,
    /// The apparent size from which an entry is left out.
    pub smaller: Option<u64>,
    pub permissions: Vec<PermissionTest>,
    pub wants_no_user: bool,
    /// If there are any, an entry's name must match one of them.
    pub names: Vec<Glob>,
    pub location: Location,
    /// The files of `--under-from`, until they are read.
    subtree_files: Vec<OsString>,
    /// The `--name` and `--iname` options as they were typed, for the scan line.
    name_options: Vec<Vec<u8>>,
}

impl Selection {
    /// Takes `flag` and its value if it is a selecting option, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args) -> Result<bool> {
        match flag {
            // A bound that is given twice keeps the stricter value.
            "--larger" => self.larger = self.larger.max(Some(args.size()?)),
            "--smaller" => self.smaller = Some(args.size()?.min(self.smaller.unwrap_or(u64::MAX))),
            "--nouser" => self.wants_no_user = true,
            "--under" => self.location.subtrees.add_for_list(&args.bytes()?)?,
            "--under-from" => self.subtree_files.push(args.value()?),
            "--name" => self.add_name(flag, &args.bytes()?, Glob::parse)?,
            "--iname" => self.add_name(flag, &args.bytes()?, Glob::parse_ignoring_case)?,
            "--perm" => self
                .permissions
                .push(args.parsed("a mode such as 644, -4000 or /o+w", PermissionTest::parse)?),
            _ if self.location.exclusions.take_flag(flag, args)? => {}
            _ => return self.criteria.take_flag(flag, args, InputKind::List),
        }
        Ok(true)
    }

    fn add_name(
        &mut self,
        flag: &str,
        pattern: &[u8],
        parse: fn(&[u8]) -> std::result::Result<Glob, &'static str>,
    ) -> Result<()> {
        let glob = match pattern {
            [] => Err("the pattern is empty"),
            _ if pattern.contains(&b'/') => Err("a name has no slash; --under selects by directory"),
            _ => parse(pattern),
        };
        self.names.push(glob.map_err(|why| Error::Usage(format!("{flag} {}: {why}", quote(pattern))))?);
        self.name_options.push([flag.as_bytes(), b" ", pattern].concat());
        Ok(())
    }

    /// Reads the files that the options name. Call it after the last flag.
    pub fn read_files(&mut self, report: &Report) -> Result<()> {
        self.subtree_files.drain(..).try_for_each(|file| self.location.subtrees.add_from(file, report))?;
        self.location.exclusions.read_files(report)
    }

    pub fn conditions(&self) -> impl Iterator<Item = (Attribute, &Condition)> {
        self.criteria.conditions.iter().filter_map(|condition| Some((condition.attribute?, condition)))
    }

    pub fn needs(&self) -> impl Iterator<Item = Need> {
        let size = Fields::of(&[Field::Size]);
        let options = [
            (self.criteria.older.is_some(), "--older", Fields::USES),
            (self.criteria.newer.is_some(), "--newer", Fields::USES),
            (self.larger.is_some(), "--larger", size),
            (self.smaller.is_some(), "--smaller", size),
            (!self.permissions.is_empty(), "--perm", Fields::PERMISSIONS),
            (self.wants_no_user, "--nouser", Fields::OWNER),
        ];
        let given =
            options.into_iter().filter(|option| option.0).map(|(_, flag, fields)| Need::new(flag, fields));
        given.chain(self.conditions().filter_map(|(attribute, _)| Need::for_attribute("--where", attribute)))
    }

    /// The fields that must be read, if the list has them.
    pub fn used_fields(&self) -> Fields {
        let Location { subtrees, exclusions } = &self.location;
        let of_location =
            if subtrees.is_given() || exclusions.expects_matches() { Fields::TYPE } else { Fields::NONE };
        let needed = self.needs().fold(of_location, |all, need| all.with(need.any_of));
        self.conditions().fold(needed, |all, (attribute, _)| all.with(Fields::read_for(attribute)))
    }

    /// Whether `--where type=d` was given.
    pub(super) fn asks_for_directories(&self) -> bool {
        let mut types = self.conditions().filter(|(attribute, _)| *attribute == Attribute::Type);
        types.any(|(_, condition)| !condition.is_negated && condition.holds(b"d", None))
    }

    /// The options, each in one spelling. There are none if every entry counts.
    pub(super) fn as_options(&self) -> Vec<Vec<u8>> {
        let sizes = [("--larger", self.larger), ("--smaller", self.smaller)].into_iter();
        let sizes =
            sizes.filter_map(|(flag, size)| Some(format!("{flag} {}", format_size(size?)).into_bytes()));
        let mut options = self.criteria.as_options();
        options.extend(sizes.chain(self.location.subtrees.as_options()).chain(self.name_options.clone()));
        options.extend(self.location.exclusions.as_options());
        options.extend(self.permissions.iter().map(|test| test.as_option()));
        options.extend(self.wants_no_user.then(|| b"--nouser".to_vec()));
        options
    }

    /// Whether the entry `name` in the directory `parent` counts.
    #[inline]
    pub fn keeps(
        &self,
        attributes: &Attributes,
        (parent, name): (&[u8], &[u8]),
        values: &mut Values,
        last_directory: &mut LastDirectory,
    ) -> bool {
        // The location and the conditions see every entry, so that they can tell what never occurs.
        let mut is_kept = self.location.is_everywhere()
            || self.location.keeps(parent, name, attributes.kind, last_directory);
        for (attribute, condition) in self.conditions() {
            let id = values.id(attribute, attributes);
            is_kept &= condition.holds(values.text(attribute, attributes, name), id);
        }
        is_kept
            && is_within(attributes.age_at(values.now), self.criteria.older, self.criteria.newer)
            && is_within(attributes.size, self.larger, self.smaller)
            && self.permissions.iter().all(|test| test.holds(attributes.perm))
            && (self.names.is_empty() || self.names.iter().any(|glob| glob.matches(name)))
            && (!self.wants_no_user || values.has_no_user(attributes))
    }

    /// Names the values of `--where` that no record had. After `!=`, or beside a right value, a misspelt one
    /// would otherwise pass unnoticed.
    pub(super) fn note_unseen_values(&self, report: &Report) {
        for (attribute, condition) in self.conditions() {
            for value in condition.unseen_values() {
                report.note(format_args!("no record has the {} {}", attribute.name(), quote(value)));
            }
        }
    }
}

/// Whether `amount` is at least `least` and below `limit`.
#[inline]
fn is_within(amount: i64, least: Option<u64>, limit: Option<u64>) -> bool {
    let amount = i128::from(amount);
    least.is_none_or(|least| amount >= least.into()) && limit.is_none_or(|limit| amount < limit.into())
}
