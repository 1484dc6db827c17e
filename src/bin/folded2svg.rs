//! Folded stacks → a flame graph.

use std::ops::RangeInclusive;
use std::process::ExitCode;

use dirflame::cli::{Args, Error, Output, Report, Result, Tool};
use dirflame::flame::count::{self, Count, Unit};
use dirflame::flame::look::{Look, MinWidth};
use dirflame::flame::palette::{Background, ChangeColours, GREY_PAPER, PALETTES};
use dirflame::flame::scene::FrameOrder;
use dirflame::flame::tree::{FrameTree, ROOT};
use dirflame::flame::{reader, svg};
use dirflame::io::Input;
use dirflame::render::markup::legible;
use dirflame::text::units::Decimal;
use dirflame::{cli, sniff};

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
      --width PIXELS     of the picture (the browser's window, or 1200 as an image)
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
    cli::main(&TOOL, run)
}

/// The command line. What is `None` here gets a default that depends on other options or on the input.
#[derive(Default)]
struct Options {
    reading: reader::Options,
    look: Look,
    title: Option<String>,
    unit: Option<Unit>,
    background: Option<Background>,
    order: Option<FrameOrder>,
    total: Option<Count>,
    factor: Option<Decimal>,
}

impl Options {
    fn take(&mut self, flag: &str, args: &mut Args) -> Result<()> {
        let look = &mut self.look;
        match flag {
            "--countname" => self.unit = Some(Unit::named(text(args)?)),
            "--title" => self.title = Some(text(args)?),
            "--subtitle" => look.subtitle = text(args)?,
            "--nametype" => look.name_type = Some(text(args)?),
            "--notes" => look.notes = text(args)?,
            "--width" => (look.width, look.has_fixed_width) = (pixels(args, 100.0..=1_000_000.0)?, true),
            "--height" => (look.row_height, look.has_fixed_row_height) = (pixels(args, 1.0..=1000.0)?, true),
            "--minwidth" => {
                look.min_width = args.parsed("pixels, or a percentage such as 0.5%", min_width)?
            }
            "--detail" => look.detail = args.whole_number()?,
            "--fonttype" => look.font = text(args)?,
            "--fontsize" => look.font_size = pixels(args, 1.0..=1000.0)?,
            "--colors" | "--color" => (look.palette, look.background) = args.choice(&PALETTES)?,
            "--bgcolors" => {
                self.background =
                    Some(args.parsed("yellow, blue, green, grey or #rrggbb", Background::parse)?)
            }
            "--hash" => {}
            "--sort" => {
                self.order = Some(args.choice(&[("name", FrameOrder::Name), ("size", FrameOrder::Size)])?)
            }
            "--inverted" => look.is_inverted = true,
            "--reverse" => (self.reading.is_reversed, look.is_reversed) = (true, true),
            "--flamechart" => self.reading.is_chart = true,
            "--diff" | "--no-diff" => self.reading.is_differential = Some(flag == "--diff"),
            "--negate" => look.change_colours = ChangeColours::NEGATED,
            "--total" => self.total = Some(args.parsed("a count", |text| count::parse(text.as_bytes()))?),
            "--factor" => {
                self.factor = Some(args.parsed("a number above 0, such as 512 or 0.001", positive)?)
            }
            "--cp" | "--encoding" | "--fontwidth" | "--nameattr" | "--random" => {
                return Err(Error::Usage(format!("flamegraph.pl's {flag} is not supported; leave it out")));
            }
            _ => return Err(args.unknown()),
        }
        Ok(())
    }
}

fn run(args: &mut Args, report: &Report, out: &mut Output) -> Result<()> {
    let mut options = Options::default();
    args.read_flags(|flag, args| options.take(flag, args))?;
    let mut look = options.look;
    look.order = match (options.reading.is_chart, options.order) {
        (true, Some(_)) => {
            return Err(Error::Usage("--flamechart keeps the input's order; drop --sort".into()));
        }
        (true, None) => FrameOrder::Time,
        (false, order) => order.unwrap_or(FrameOrder::Name),
    };
    look.title = options.title.unwrap_or_else(|| default_title(&look).into());

    let mut tree = reader::read(Input::open(args.files(), report)?, options.reading, report)?;
    adjust_counts(&mut tree, options.total, options.factor, report)?;
    // In a differential graph, a tinted background could be taken for a small change.
    let default_background = if tree.old_count(ROOT).is_some() { GREY_PAPER } else { look.background };
    look.background = options.background.unwrap_or(default_background);
    match options.unit {
        Some(unit) => look.unit = unit,
        None if tree.holds_directories() => report.note("for sizes such as 1.4 TiB, pass --countname kb"),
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

/// A number above 0. A plain decimal is taken exactly, and a form such as `1e-6` by way of a float.
fn positive(text: &str) -> Option<Decimal> {
    let number = Decimal::parse(text).or_else(|| Decimal::parse(text.parse::<f64>().ok()?.to_string()));
    number.filter(|number| number.units > 0)
}

fn default_title(look: &Look) -> &'static str {
    match (look.order, look.is_inverted) {
        (FrameOrder::Time, _) => "Flame Chart",
        (_, true) => "Icicle Graph",
        (_, false) => "Flame Graph",
    }
}

/// Applies `--total` and `--factor`, and fails if there is nothing to draw.
fn adjust_counts(
    tree: &mut FrameTree,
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
            count::exact(total),
            count::exact(tree.count(ROOT))
        )),
        None => {}
    }
    if let Some(factor) = factor {
        tree.scale(factor)?;
    }
    if tree.count(ROOT) == 0 { nothing_to_draw("--factor makes every count 0") } else { Ok(()) }
}
