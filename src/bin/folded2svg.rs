//! Folded stacks → a flame graph.

use std::ops::RangeInclusive;
use std::process::ExitCode;

use dirflame::filter::markup::legible;
use dirflame::filter::units::Decimal;
use dirflame::filter::{self, Args, Error, Input, Output, Report, Result, Tool, sniff};
use dirflame::flame::count::{self, Count, Exact};
use dirflame::flame::palette::{Background, ChangeColours, GREY_PAPER, PALETTES};
use dirflame::flame::reader;
use dirflame::flame::scene::Order;
use dirflame::flame::svg::{self, Look, MinWidth};
use dirflame::flame::tree::{ROOT, Tree};
use dirflame::flame::unit::Unit;

static TOOL: Tool = Tool {
    name: "folded2svg",
    usage: "\
Usage: folded2svg [OPTION]... [FILE]... > graph.svg
Draw folded stacks as a flame graph: one SVG file, with zoom and search.

      --countname NAME   what the counts are (samples); kb, kbytes and bytes read as 1.4 TiB
      --title TEXT       the heading (Flame Graph)
      --subtitle TEXT    a line under it
      --nametype TEXT    what a frame is, in the tooltip (Function:)
      --notes TEXT       kept in the file, and not drawn
      --width PIXELS     of the picture (1200)
      --height PIXELS    of each row (16)
      --minwidth PIXELS  narrower frames show only on zooming in (0.1); or PERCENT%
      --detail N         how many of those the file carries, largest first (100000)
      --fonttype FONT    the font family (Verdana)
      --fontsize PIXELS  its size (12)
      --colors PALETTE   hot, mem, io, wakeup, chain, java, js, perl, red, green, blue,
                         aqua, yellow, purple or orange (hot); also --color
      --bgcolors COLOR   yellow, blue, green, grey or #rrggbb
      --hash             changes nothing: a colour always comes from the name
      --sort name|size   the order of frames, from the left (name)
      --inverted         the root at the top
      --reverse          merge stacks from their last frame
      --flamechart       keep the order of the lines, and merge only neighbours
      --diff, --no-diff  whether lines have two counts, old and new (if all seem to)
      --negate           blue for growth, and red for shrinkage
      --total COUNT      the count that the full width stands for
      --factor NUMBER    multiplies every count",
    example: "dir2folded fs0.dirs | folded2svg --countname kb --title fs0 > fs0.svg",
    reads: sniff::FOLDED,
    writes_mark: false,
    memory_advice: "make the input smaller, as dir2folded --min-share does",
};

fn main() -> ExitCode {
    filter::main(&TOOL, run)
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut reading = reader::Options::default();
    let (palette, mut usual_background) = PALETTES[0].1;
    let mut look = Look {
        title: String::new(),
        subtitle: String::new(),
        notes: String::new(),
        name_type: None,
        unit: Unit::named("samples".into()),
        width: 1200.0,
        row_height: 16.0,
        min_width: MinWidth::Pixels(0.1),
        font: "Verdana".into(),
        font_size: 12.0,
        palette,
        change_colours: ChangeColours::USUAL,
        background: usual_background,
        is_inverted: false,
        is_reversed: false,
        order: Order::Name,
        detail: 100_000,
    };
    let (mut title, mut unit, mut background, mut order) = (None, None, None, None);
    let (mut total, mut factor) = (None, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--countname" => unit = Some(Unit::named(text(args)?)),
            "--title" => title = Some(text(args)?),
            "--subtitle" => look.subtitle = text(args)?,
            "--nametype" => look.name_type = Some(text(args)?),
            "--notes" => look.notes = text(args)?,
            "--width" => look.width = pixels(args, 100.0..=1_000_000.0)?,
            "--height" => look.row_height = pixels(args, 1.0..=1000.0)?,
            "--minwidth" => {
                look.min_width = args.parsed("pixels, or a percentage such as 0.5%", min_width)?
            }
            "--detail" => look.detail = args.whole_number()?,
            "--fonttype" => look.font = text(args)?,
            "--fontsize" => look.font_size = pixels(args, 1.0..=1000.0)?,
            "--colors" | "--color" => (look.palette, usual_background) = args.choice(&PALETTES)?,
            "--bgcolors" => {
                background = Some(args.parsed("yellow, blue, green, grey or #rrggbb", Background::parse)?)
            }
            "--hash" => {}
            "--sort" => order = Some(args.choice(&[("name", Order::Name), ("size", Order::Size)])?),
            "--inverted" => look.is_inverted = true,
            "--reverse" => (reading.is_reversed, look.is_reversed) = (true, true),
            "--flamechart" => reading.is_chart = true,
            "--diff" | "--no-diff" => reading.is_differential = Some(flag == "--diff"),
            "--negate" => look.change_colours = ChangeColours::NEGATED,
            "--total" => total = Some(args.parsed("a count", |text| count::parse(text.as_bytes()))?),
            "--factor" => factor = Some(args.parsed("a number above 0, such as 512 or 0.001", positive)?),
            "--cp" | "--encoding" | "--fontwidth" | "--nameattr" | "--random" => {
                return Err(Error::Usage(format!("flamegraph.pl's {flag} is not supported; leave it out")));
            }
            _ => return Err(args.unknown()),
        }
    }
    look.order = match (reading.is_chart, order) {
        (true, Some(_)) => {
            return Err(Error::Usage("--flamechart keeps the input's order; drop --sort".into()));
        }
        (true, None) => Order::Time,
        (false, order) => order.unwrap_or(Order::Name),
    };
    look.title = title.unwrap_or_else(|| usual_title(&look).into());

    let mut tree = reader::read(Input::open(args.files(), report)?, reading, report)?;
    adjust_counts(&mut tree, total, factor, report)?;
    // A tinted background would pass for a small change.
    look.background = background.unwrap_or(tree.old_count(ROOT).map_or(usual_background, |_| GREY_PAPER));
    match unit {
        Some(unit) => look.unit = unit,
        None if holds_directories(&tree) => report.note("for sizes such as 1.4 TiB, pass --countname kb"),
        None => {}
    }
    svg::write(out, &tree, &look, report.incomplete_reason().as_deref())
}

fn text(args: &mut Args) -> Result<String> {
    Ok(legible(&args.bytes()?))
}

fn pixels(args: &mut Args, range: RangeInclusive<f64>) -> Result<f64> {
    let wanted = format!("a number of pixels from {} to {}", range.start(), range.end());
    args.parsed(&wanted, |text| text.parse().ok().filter(|number| range.contains(number)))
}

fn min_width(text: &str) -> Option<MinWidth> {
    let number = |text: &str| text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    match text.strip_suffix('%') {
        Some(percent) => number(percent).map(MinWidth::Percent),
        None => number(text).map(MinWidth::Pixels),
    }
}

/// Exactly as it is written, or else by way of a float, for `1e-6`.
fn positive(text: &str) -> Option<Decimal> {
    let number = Decimal::parse(text).or_else(|| Decimal::parse(&text.parse::<f64>().ok()?.to_string()));
    number.filter(|number| number.units > 0)
}

fn usual_title(look: &Look) -> &'static str {
    match (look.order, look.is_inverted) {
        (Order::Time, _) => "Flame Chart",
        (_, true) => "Icicle Graph",
        (_, false) => "Flame Graph",
    }
}

fn holds_directories(tree: &Tree) -> bool {
    let mut names = tree.nodes_above_root().map(|node| tree.name(node)).peekable();
    names.peek().is_some() && names.all(|name| name.ends_with(b"/"))
}

fn adjust_counts(
    tree: &mut Tree,
    total: Option<Count>,
    factor: Option<Decimal>,
    report: &Report,
) -> Result<()> {
    let nothing_to_draw = |cause| Err(Error::Failed(format!("nothing to draw: {cause}")));
    match (tree.count(ROOT), tree.old_count(ROOT)) {
        (0, Some(1..)) => return nothing_to_draw("every new count is 0; swap the counts and pass --negate"),
        (0, _) => return nothing_to_draw("every count is 0"),
        _ => {}
    }
    match total {
        Some(total) if total >= tree.count(ROOT) => tree.widen_to(total),
        Some(total) => report.warn(format_args!(
            "--total {} is ignored: the input adds up to more, {}",
            Exact(total),
            Exact(tree.count(ROOT))
        )),
        None => {}
    }
    if let Some(factor) = factor {
        tree.scale(factor)?;
    }
    if tree.count(ROOT) == 0 { nothing_to_draw("--factor makes every count 0") } else { Ok(()) }
}
