//! The picture as a viewer without scripts shows it, and the captions that the script's page shares.

use super::{EDGE, picture, report, rows, sixty_resources, tsv};
use crate::common::sh;

fn texts_of_class(svg: &str, class: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let elements = document.descendants().filter(|node| node.attribute("class") == Some(class));
    elements.map(|element| element.text().unwrap_or_default().to_owned()).collect()
}

#[test]
fn ranks_resources_and_names_holders() {
    let svg = picture(EDGE);
    assert_eq!(texts_of_class(&svg, "name")[..5], ["held-at-end", "busy", "demote", "deadlock", "exiter"]);
    assert!(svg.contains("<title>waited 160 ms for EX; held by node3 (EX) until 153.857513</title>"));
    assert!(svg.contains("<title>DLM locks on node1, node2, node3</title>"));
    assert_eq!(svg, picture(EDGE));

    // Each is in the legend too.
    let lanes_with = |class| texts_of_class(&svg, class).len() - 1;
    assert_eq!(["refusal", "deadlock", "doubt", "mode-PW"].map(lanes_with), [1, 1, 2, 1]);
    assert_eq!(texts_of_class(&svg, "total")[3], "waited 348 ms, 1 deadlock");
    assert_eq!(texts_of_class(&picture(&format!("--resource nothing {EDGE}")), "name"), [""; 0]);
}

#[test]
fn totals_cover_the_resources_that_are_not_drawn() {
    let ran = sh("dlm2timeline", sixty_resources()).exits(0).says("50 most waited-for of 60");
    assert_eq!(texts_of_class(ran.text(), "name").len(), 50);
    let expected = [
        "60 requests for 60 resources waited 1.83 s in all, with 0 refusals and 1 deadlock. \
         Resources drawn: 50, the most waited-for first.",
        "a waited 1.83 s in 60 requests",
    ];
    assert_eq!(texts_of_class(ran.text(), "remark"), expected);
    let left_out = &texts_of_class(ran.text(), "left-out")[0];
    assert!(
        left_out.starts_with("Not drawn: 10 resources, with 10 requests that waited 55 ms, and 1 deadlock.")
    );

    let all = sh("dlm2timeline -n 60", sixty_resources()).ok();
    assert_eq!(texts_of_class(all.text(), "name").len(), 60);
    assert_eq!(texts_of_class(all.text(), "left-out"), [""]);
}

#[test]
fn each_nodes_total_is_the_sum_of_its_rows() {
    let (remarks, ran) = (texts_of_class(&picture(&format!("-n 1 {EDGE}")), "remark"), tsv(EDGE, ""));
    for (index, node) in (1..).zip(["node1", "node2", "node3"]) {
        let waits =
            Vec::from_iter(rows(&ran).into_iter().filter(|row| row.node == node && row.state == "wait"));
        let millis = waits.iter().map(|row| row.end - row.start).sum::<f64>() * 1000.0;
        let expected = format!("{node} waited {millis:.0} ms in {} requests;", waits.len());
        assert!(remarks[index].starts_with(&expected), "{remarks:?} lacks {expected}");
    }
}

#[test]
fn warns_of_gaps_and_of_unaligned_clocks() {
    let input = report("a 1 bast mode=EX @r\nb 1 bast mode=EX @r") + "a.dat: CPU:0 [LOST 3 EVENTS]\n";
    let warnings = texts_of_class(sh("dlm2timeline", input).exits(1).text(), "warning");
    assert_eq!(warnings[0], "Incomplete: events were lost");
    assert!(warnings[1].starts_with("Not all clocks could be aligned"));
}

#[test]
fn long_names_keep_both_ends() {
    let basts = [1, 2]
        .map(|id| format!("a 1 bast lkb_id={id} mode=EX @volume-group-of-the-climate-archive-part-{id}"));
    let names = texts_of_class(sh("dlm2timeline", report(&basts.join("\n"))).ok().text(), "name");
    assert_eq!(names.len(), 2);
    for (id, name) in (1..).zip(names) {
        assert!(
            name.starts_with("volume-") && name.contains('…') && name.ends_with(&format!("part-{id}")),
            "{name}"
        );
    }
}
