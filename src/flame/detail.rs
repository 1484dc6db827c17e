//! Every frame of the scene as compact text, from which `flame.js` draws any zoom.
//!
//! Three tables, a row a line. `names` and `fills` hold each name and colour once, in order of first use.
//! A row of `frames` is `DEPTH FILL COUNT LEFT_OUT NAME OLD GAP`, in base 64 with the digits `?` to `~`,
//! which XML leaves alone; a zero is written as nothing. FILL and NAME are row numbers, from 1; 0 means
//! the first row that has not been used yet. The rest are multiples of ten to the minus `data-decimals`.

use std::hash::Hash;

use hashbrown::hash_map::{Entry, HashMap};

use super::count::ONE;
use super::palette::{Rgb, split_annotation};
use super::scene::Frame;
use super::tree::Tree;
use crate::filter::markup::{Xml, legible};
use crate::filter::{Output, Result};

pub fn write(out: &mut Output, tree: &Tree, frames: &[Frame], fills: &[Rgb]) -> Result<()> {
    let counts_of = |frame: &Frame| {
        [tree.count(frame.node), frame.left_out, tree.old_count(frame.node).unwrap_or(0), frame.gap]
    };
    let (mut decimals, mut step) = (0, ONE);
    for count in frames.iter().flat_map(counts_of) {
        while count % step != 0 {
            (decimals, step) = (decimals + 1, step / 10);
        }
    }

    let (mut name_table, mut fill_table) = (Table::new(), Table::new());
    write!(out, r#"<metadata id="frames" data-decimals="{decimals}">"#)?;
    for (frame, &fill) in frames.iter().zip(fills) {
        let name = name_table.reference_to(split_annotation(tree.name(frame.node)).0);
        let [depth, fill, name] =
            [frame.depth, fill_table.reference_to(fill), name].map(|number| number as u128);
        let [count, left_out, old_count, gap] = counts_of(frame).map(|count| count / step);
        let row = out.buffer();
        // Those that are mostly zero come last, where they cost no space.
        for number in [depth, fill, count, left_out, name, old_count, gap] {
            push_base_64(row, number);
            row.push(b' ');
        }
        while row.pop_if(|last| *last == b' ').is_some() {}
        out.end_line()?;
    }
    write!(out, "</metadata>\n<metadata id=\"names\">")?;
    for name in name_table.rows {
        writeln!(out, "{}", Xml(&legible(name)))?;
    }
    write!(out, "</metadata>\n<metadata id=\"fills\">")?;
    for fill in fill_table.rows {
        writeln!(out, "{fill}")?;
    }
    writeln!(out, "</metadata>")
}

fn push_base_64(out: &mut Vec<u8>, mut number: u128) {
    let start = out.len();
    while number > 0 {
        out.push(b'?' + (number % 64) as u8);
        number /= 64;
    }
    out[start..].reverse();
}

struct Table<T> {
    rows: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T: Copy + Eq + Hash> Table<T> {
    fn new() -> Self {
        Table { rows: Vec::new(), numbers: HashMap::new() }
    }

    fn reference_to(&mut self, value: T) -> usize {
        match self.numbers.entry(value) {
            Entry::Occupied(number) => *number.get(),
            Entry::Vacant(number) => {
                self.rows.push(value);
                number.insert(self.rows.len());
                0
            }
        }
    }
}
