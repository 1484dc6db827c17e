//! A template fitted to a run: checked against what the options need, and with missing sizes derived.

use super::attributes::{Attributes, Field, Need, TIMES, needs_times};
use super::links::LinkCounting;
use super::policy::{OWN_LAYOUT, SCALE_FLAME_DIR_LAYOUT};
use super::short_cut::ShortCut;
use super::template::Template;
use crate::dirs::{Sums, clamp_to_i64};
use crate::filter::{Error, Report, Result};

pub struct Layout {
    pub template: Template,
    /// Only the known layouts have one.
    pub short_cut: Option<ShortCut>,
    pub counts_links_once: bool,
    has_size: bool,
    has_kb: bool,
}

impl Layout {
    /// The known layout that `show` has, if any.
    pub fn recognise(show: &[u8], needs: &[Need], links: Option<LinkCounting>) -> Option<Result<Layout>> {
        let known = [
            (SCALE_FLAME_DIR_LAYOUT, ShortCut::SizeModeKb),
            (OWN_LAYOUT, ShortCut::OwnPolicy { needs_times: needs_times(needs) }),
        ];
        known.into_iter().find_map(|(text, short_cut)| {
            let (template, mut attributes) = (Template::known(text), Attributes::NONE);
            template.read(show, &mut attributes).ok()?;
            Some(
                Layout::fit(template, needs, links)
                    .map(|layout| Layout { short_cut: Some(short_cut), ..layout }),
            )
        })
    }

    /// The layout that `--show` gave.
    pub fn given(
        template: Template,
        needs: &[Need],
        links: Option<LinkCounting>,
        report: &Report,
    ) -> Result<Layout> {
        let layout = Layout::fit(template, needs, links)?;
        match (layout.has_size, layout.has_kb) {
            (true, true) => {}
            (true, false) => {
                report.warn("the layout has no {kb}: KB is each size rounded up, not the space allocated")
            }
            (false, true) => {
                report.warn("the layout has no {size}: BYTES is the space allocated, not the apparent size")
            }
            (false, false) => {
                report.warn("the layout has neither {size} nor {kb}: files are counted, and sizes are 0")
            }
        }
        if needs_times(needs)
            && let Some(missing) = TIMES.iter().find(|&&field| !layout.template.has(field))
        {
            report.warn(format_args!(
                "the layout has no {{{}}}: ages go by the other time alone",
                missing.name()
            ));
        }
        Ok(layout)
    }

    fn fit(mut template: Template, needs: &[Need], links: Option<LinkCounting>) -> Result<Layout> {
        for need in needs {
            if !need.any_of.iter().any(|&field| template.has(field)) {
                return Err(unmet(need));
            }
            need.any_of.iter().for_each(|&field| template.use_field(field));
        }
        let counts_links_once = links != Some(LinkCounting::Each)
            && LinkCounting::FIELDS.iter().all(|&field| template.has(field));
        if counts_links_once {
            LinkCounting::FIELDS.iter().for_each(|&field| template.use_field(field));
        }
        let (has_size, has_kb) = (template.has(Field::Size), template.has(Field::Kb));
        Ok(Layout { template, short_cut: None, counts_links_once, has_size, has_kb })
    }

    #[inline]
    pub fn sums(&self, Attributes { size, kb, .. }: &Attributes, report: &Report) -> Sums {
        match (self.has_size, self.has_kb) {
            (true, false) => [size.unsigned_abs().div_ceil(1024) as i64, 1, *size],
            (false, true) => [*kb, 1, clamp_to_i64(i128::from(*kb) * 1024, report)],
            _ => [*kb, 1, *size],
        }
    }
}

pub fn unmet(need: &Need) -> Error {
    let fields: Vec<String> = need.any_of.iter().map(|field| format!("{{{}}}", field.name())).collect();
    Error::Failed(format!(
        "{} needs {}, which the SHOW layout lacks; scan with the policy that --print-policy prints, \
         or name the field in --show",
        need.option,
        fields.join(" or ")
    ))
}
