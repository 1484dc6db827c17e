//! The options that mean the same on a list and on dirs: `--where`, `--older`, `--newer`, `--now`,
//! `--by` and `--tag`. This is their one parser; applying them is up to each reader.

use bstr::ByteSlice;

use super::condition::Condition;
use crate::cli::{Args, Error, Result};
pub use crate::dirs::attribute::InputKind;
use crate::dirs::attribute::{Attribute, Role};
use crate::dirs::{insert_in_order, tags};
use crate::text::escape::quote;
use crate::text::units::format_age;

/// Which files count. All of the criteria must hold.
#[derive(Default)]
pub struct Criteria {
    pub conditions: Vec<Condition>,
    /// The least age, in seconds.
    pub older: Option<u64>,
    /// The age, in seconds, from which a file is left out.
    pub newer: Option<u64>,
    /// What ages count from, if the user said.
    pub now: Option<i64>,
}

impl Criteria {
    /// Takes `flag` and its value if it is one of ours, and says whether it was.
    pub fn take_flag(&mut self, flag: &str, args: &mut Args, input: InputKind) -> Result<bool> {
        match flag {
            "--where" => Condition::add_to(&mut self.conditions, &args.bytes()?, input)?,
            // A bound that is given twice keeps the stricter value.
            "--older" => self.older = self.older.max(Some(args.age()?)),
            "--newer" => self.newer = Some(args.age()?.min(self.newer.unwrap_or(u64::MAX))),
            "--now" => self.now = Some(args.date()?),
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn has_age_bound(&self) -> bool {
        self.older.is_some() || self.newer.is_some()
    }

    /// The options that select, each in one spelling, for the scan line.
    pub fn as_options(&self) -> Vec<Vec<u8>> {
        let bounds = [("--older", self.older), ("--newer", self.newer)].into_iter();
        let bounds =
            bounds.filter_map(|(flag, age)| Some(format!("{flag} {}", format_age(age?)).into_bytes()));
        bounds.chain(self.conditions.iter().flat_map(Condition::as_options)).collect()
    }
}

/// Reads the value of `--by`, and appends its names to `keys`.
pub fn add_keys(keys: &mut Vec<String>, option: &[u8], input: InputKind) -> Result<()> {
    for name in option.split_str(",") {
        let name = checked_name("--by", name, Role::Key, input)?;
        if keys.contains(&name) {
            return Err(Error::Usage(format!("--by has {name} twice")));
        }
        keys.push(name);
    }
    Ok(())
}

/// What `--tag` asked for. If it was `none`, both fields are empty.
#[derive(Clone, Default)]
pub struct TagChoice {
    /// Whether `all` was among its values.
    pub has_all: bool,
    /// The tags that were named, sorted, each once.
    pub names: Vec<String>,
}

impl TagChoice {
    /// Reads the value of `--tag`, and adds it to what an earlier `--tag` asked for.
    pub fn add_to(choice: &mut Option<TagChoice>, option: &[u8], input: InputKind) -> Result<()> {
        let names: Vec<&[u8]> = option.split_str(",").collect();
        let says_none = names.contains(&&b"none"[..]);
        if (says_none && names.len() > 1)
            || choice.as_ref().is_some_and(|earlier| earlier.is_none() != says_none)
        {
            return Err(Error::Usage("--tag none cannot go with other tags".into()));
        }
        let choice = choice.get_or_insert_default();
        for name in names {
            match name {
                b"none" => {}
                b"all" => choice.has_all = true,
                _ => insert_in_order(&mut choice.names, checked_name("--tag", name, Role::Tag, input)?),
            }
        }
        Ok(())
    }

    /// Whether it was `--tag none`, which asks for format 1.
    pub fn is_none(&self) -> bool {
        !self.has_all && self.names.is_empty()
    }
}

fn checked_name(flag: &str, name: &[u8], role: Role, input: InputKind) -> Result<String> {
    if input == InputKind::List && !Attribute::named(name).is_some_and(|known| known.has_role(role)) {
        let known = Attribute::names_with_role(role);
        return Err(Error::Usage(format!("{flag} takes {known}, not {}", quote(name))));
    }
    let wrong = || Error::Usage(format!("{flag} {}: {}", quote(name), tags::NAME_RULE));
    tags::valid_name(name).map(String::from).ok_or_else(wrong)
}
