//! The top lists as plain HTML, for a mail program or browser that runs no scripts. The script replaces them.

use std::cmp::Reverse;

use super::changes::{PlaceRow, changed_places, own_files, subtree};
use super::facts::Facts;
use super::figures::{self, FigureColumn, badge, short};
use super::wording;
use crate::breakdown::extract::{OLD, PairTotals};
use crate::breakdown::fate::{self, Fate};
use crate::breakdown::model::{Model, NodeRole, PageNode};
use crate::breakdown::vocabulary::{COLD_AGES, Facet, USUAL_COLD_AGE};
use crate::text::calendar::Month;
use crate::text::units::with_commas;

const MOST_ROWS: usize = 12;

/// Writes the lists of the directory at which the page starts.
struct Lists<'a> {
    model: &'a Model,
    facts: &'a Facts,
    start: usize,
}

pub fn all(model: &Model, facts: &Facts) -> String {
    let lists = Lists { model, facts, start: model.start() };
    let mut places = match (facts.judges_cold(), facts.facets.is_empty()) {
        (true, _) => lists.cold() + &lists.contents() + &lists.changes(),
        (false, false) => lists.contents() + &lists.changes() + &lists.cold(),
        (false, true) => lists.contents() + &lists.changes(),
    };
    if facts.names_files {
        places += &lists.largest_files();
    }
    let facets =
        [Facet::Age, Facet::Owner, Facet::Kind, Facet::State].into_iter().filter(|&facet| facts.has(facet));
    let facets = String::from_iter(facets.map(|facet| lists.facet(facet)));
    format!(
        "<p class=\"hint\">These are the top lists. For the graph, filters and search, open this file in a \
         browser that runs scripts.</p>\n\
         <div id=\"lists\"><div id=\"places\">{places}</div><div id=\"facets\">{facets}</div></div>\n"
    )
}

fn card(id: &str, title: &str, body: &str) -> String {
    format!("<section id=\"{id}\" class=\"card\"><header><h2>{title}</h2></header>\n{body}</section>\n")
}

fn paragraph(class: &str, html: &str) -> String {
    format!("<p class=\"{class}\">{html}</p>\n")
}

/// The first rows, and how many more there are.
fn table<Row>(columns: &[FigureColumn<Row>], rows: &[Row]) -> String {
    if rows.is_empty() {
        return paragraph("empty", "There are none.");
    }
    let (html, shown) = figures::table(columns, &rows[..rows.len().min(MOST_ROWS)], usize::MAX);
    match rows.len() - shown {
        0 => html,
        more => html + &paragraph("note", &format!("And {} more.", with_commas(more))),
    }
}

impl Lists<'_> {
    /// The largest first.
    fn places(&self, mut nodes: Vec<usize>) -> Vec<PlaceRow> {
        nodes.sort_by_key(|&id| Reverse(self.model.nodes[id].totals[0]));
        nodes.into_iter().map(|id| subtree(self.model, id)).collect()
    }

    /// The remarks that follow a node's name.
    fn badges(&self, id: usize, is_cold_row: bool) -> String {
        let node = &self.model.nodes[id];
        let colour = match node.fate {
            Fate::Moved => "plain",
            _ if node.exists() => "grew",
            _ => "shrank",
        };
        let is_shared = is_cold_row && node.verdict.shared_use.has_files();
        badge(colour, fate::WORDS[node.fate as usize])
            + &badge("shared", if is_shared { wording::shared(self.facts) } else { "" })
    }

    /// As `lastUseText` in `script/words.js`.
    fn last_use(&self, id: usize) -> String {
        let Some(month) = self.model.last_use(id).month() else { return String::new() };
        let is_blurred = self.facts.subject.is_some() && self.model.nodes[id].verdict.shared_use.has_files();
        let first_warm = COLD_AGES[0].first_warm(self.facts.now);
        match is_blurred {
            false => month.to_string(),
            true if month < first_warm => format!("before {}", Month(month.0 + 1)),
            true => format!("{first_warm} or later"),
        }
    }

    /// `left_out` names the columns that would say little in this list.
    fn place_table(&self, places: &[PlaceRow], left_out: &[&str]) -> String {
        let Lists { model, facts, start } = *self;
        let is_cold_list = !left_out.contains(&"tape");
        let node_of = |place: &PlaceRow| (!place.is_own_files).then_some(place.node);
        let name = |place: &PlaceRow| match node_of(place) {
            Some(id) => short(&model.label(id, start)) + &self.badges(id, is_cold_list),
            None => "<i>the rest</i>".into(),
        };
        let on_tape = |place: &PlaceRow| node_of(place).map_or(0, |id| model.nodes[id].on_tape);
        let tape = |place: &PlaceRow| {
            if on_tape(place) > 0 { figures::bytes(on_tape(place)) } else { String::new() }
        };
        let size = |place: &PlaceRow| figures::kb(place.totals[0]);
        let share = |place: &PlaceRow| figures::share_bar(place.totals[0], model.nodes[start].totals[0]);
        let files = |place: &PlaceRow| figures::files(place.totals[1]);
        let owner = |place: &PlaceRow| {
            let owners = node_of(place).map(|id| model.nodes[id].main_owners);
            let owner = owners.and_then(|[kb, files, bytes]| kb.or(bytes).or(files));
            owner.map_or(String::new(), |index| {
                format!("<span>{}</span>", short(&model.values[Facet::Owner as usize][index as usize].label))
            })
        };
        let used = |place: &PlaceRow| node_of(place).map_or(String::new(), |id| self.last_use(id));
        let change = |place: &PlaceRow| match node_of(place) {
            Some(id) if model.nodes[id].fate.hides_change() => "?".into(),
            _ => figures::change(&place.totals),
        };
        let mut columns: [FigureColumn<PlaceRow>; 8] = [
            (true, "name", "Name", &name),
            (true, "size", "Size on disk", &size),
            (places.iter().any(|place| on_tape(place) > 0), "tape", "On tape only", &tape),
            (true, "share", "Share", &share),
            (true, "files", "Files", &files),
            (facts.has(Facet::Owner), "owner", "Main owner", &owner),
            (facts.has(Facet::Age), "used", facts.words.last_use, &used),
            (facts.old.is_some(), "change", "Change", &change),
        ];
        columns.iter_mut().for_each(|(applies, class, ..)| *applies &= !left_out.contains(class));
        table(&columns, places)
    }

    fn contents(&self) -> String {
        let mut places = self.places(self.model.listed_children(self.start));
        if !self.model.nodes[self.start].cells.is_empty() {
            let own = own_files(self.model, self.start);
            places.insert(places.partition_point(|place| place.totals[0] >= own.totals[0]), own);
        }
        card("contents", "In this directory", &self.place_table(&places, &["tape"]))
    }

    fn cold(&self) -> String {
        if let Some(refusal) = &self.facts.cold_refusal {
            return card("cold", "Cold directories", &paragraph("empty", &short(refusal)));
        }
        let nodes = &self.model.nodes;
        let is_cold = |node: &PageNode| {
            node.verdict.cold_ages > USUAL_COLD_AGE && node.exists() && !self.model.opens(node)
        };
        let all = self.model.walk(self.start, |node| !is_cold(node)).map(|(id, _)| id);
        let (merged, found): (Vec<_>, Vec<_>) =
            all.filter(|&id| is_cold(&nodes[id])).partition(|&id| nodes[id].role == NodeRole::Merged);
        let age = &COLD_AGES[usize::from(USUAL_COLD_AGE)];
        let mut lead = format!(
            "No file in these has been {} for {} (last {} before {}). ",
            self.facts.words.read_or_written,
            age.label,
            self.facts.words.used,
            age.first_warm(self.facts.now)
        );
        if !found.is_empty() {
            let kb = figures::kb(found.iter().map(|&id| nodes[id].totals[0]).sum());
            let at_least = if merged.is_empty() { "" } else { "at least " };
            lead += &format!(
                r#"<span class="total">{at_least}{kb} in {}</span>"#,
                wording::directories(found.len())
            );
        }
        let notes = [
            (!found.is_empty()).then(|| wording::COLD_CAUTION.into()),
            (!merged.is_empty()).then(|| wording::cold_beyond_page(self.model)),
            wording::cold_explanation(self.model, self.facts),
            self.facts.cold_note.as_deref().map(short),
        ];
        let mut body =
            String::from_iter(self.facts.cold_warnings.iter().map(|text| paragraph("warning", &short(text))));
        body += &paragraph("lead", &lead);
        body += &self.place_table(&self.places(found), &["share", "change"]);
        body.extend(notes.iter().flatten().map(|note| paragraph("note", note)));
        card("cold", "Cold directories", &body)
    }

    fn changes(&self) -> String {
        let Lists { model, facts, start } = *self;
        if facts.old.is_none() {
            return String::new();
        }
        let places = changed_places(model, start);
        let name = |&&PlaceRow { node, is_own_files, .. }: &&PlaceRow| {
            let path = short(&model.path(node, start));
            match model.nodes[node].role {
                _ if is_own_files => format!("{path} <i>files here</i>"),
                NodeRole::Merged => {
                    format!("{path} <i>{}</i>{}", model.label(node, start), self.badges(node, false))
                }
                _ => short(&model.label(node, start)) + &self.badges(node, false),
            }
        };
        let change = |place: &&PlaceRow| figures::change(&place.totals);
        let columns: [FigureColumn<&PlaceRow>; 2] =
            [(true, "name", "Place", &name), (true, "change", "Change", &change)];
        let list = |id, title, amount: fn(&PlaceRow) -> f64| {
            let mut rows = Vec::from_iter(places.iter().filter(|place| amount(place) > 0.0));
            rows.sort_by(|a, b| amount(b).total_cmp(&amount(a)));
            card(id, title, &table(&columns, &rows))
        };
        list("grew", "What grew", PlaceRow::gain)
            + &list("shrank", "What shrank", PlaceRow::loss)
            + &self.moves()
    }

    fn moves(&self) -> String {
        let Lists { model, start, .. } = *self;
        let mut moved =
            Vec::from_iter((0..model.nodes.len()).filter(|&id| model.nodes[id].old_path.is_some()));
        moved.sort_by_key(|&id| Reverse(model.nodes[id].totals[0]));
        let name = |&id: &usize| {
            let old_path = short(model.nodes[id].old_path.as_deref().unwrap_or_default());
            format!(r#"{}<span class="old-path">was {old_path}</span>"#, short(&model.label(id, start)))
        };
        let size = |&id: &usize| figures::kb(model.nodes[id].totals[0]);
        let columns: [FigureColumn<usize>; 2] =
            [(true, "name", "Place", &name), (true, "size", "Size on disk", &size)];
        if moved.is_empty() {
            String::new()
        } else {
            card("moved", "What has probably moved", &table(&columns, &moved))
        }
    }

    fn largest_files(&self) -> String {
        let nodes = &self.model.nodes;
        let files = (0..nodes.len()).filter(|&id| nodes[id].role == NodeRole::File && nodes[id].exists());
        card(
            "largest-files",
            "Largest files",
            &self.place_table(&self.places(files.collect()), &["tape", "share", "files", "change"]),
        )
    }

    fn facet(&self, facet: Facet) -> String {
        type Share = (usize, PairTotals);
        // What is on tape takes no room on disk, so only its apparent size shows how much there is.
        let (column, heading) =
            if facet == Facet::State { (2, "Apparent size") } else { (0, "Size on disk") };
        let shares = self.model.shares(self.start, facet).into_iter().enumerate();
        let mut shares = Vec::from_iter(shares.filter(|(_, totals)| totals[..OLD] != [0; 3]));
        let is_ranked = matches!(facet, Facet::Owner | Facet::Kind);
        if is_ranked {
            shares.sort_by_key(|(_, totals)| Reverse(totals[0]));
        }
        let whole = self.model.nodes[self.start].totals[column];
        let largest = shares.iter().map(|(_, totals)| totals[column]).max().unwrap_or(0);
        let value = |(index, totals): &Share| {
            let label = short(&self.model.values[facet as usize][*index].label);
            let (colour, months) = match facet {
                Facet::Age => (format!("age{index}"), self.facts.age_starts().months_of(*index)),
                _ => Default::default(),
            };
            let bar = figures::bar(totals[column], largest, &colour);
            format!(
                r#"<span class="facet"><span class="label" data-months="{months}">{label}</span>{bar}</span>"#
            )
        };
        let size = |(_, totals): &Share| {
            if column == 0 { figures::kb(totals[0]) } else { figures::bytes(totals[2]) }
        };
        let share = |(_, totals): &Share| figures::share(totals[column], whole);
        let change = |(_, totals): &Share| figures::change(totals);
        let has_change = is_ranked && self.facts.old.as_ref().is_some_and(|old| old.facets.contains(&facet));
        let columns: [FigureColumn<Share>; 4] = [
            (true, "value", "", &value),
            (true, "size", heading, &size),
            (true, "percent", "Share", &share),
            (has_change, "change", "Change", &change),
        ];
        let title = ["Owners", self.facts.words.last_use, "Kinds of file", "Disk and tape"][facet as usize];
        let lead =
            wording::facet_lead(facet, self.model).map_or(String::new(), |lead| paragraph("lead", lead));
        card(&format!("by-{}", facet.name()), title, &(lead + &table(&columns, &shares)))
    }
}
