//! The plots of a comparison, as panels of one SVG file.

use std::ops::Range;

use knightwork::search::trials::{Event, Experiment, Heuristic};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::Strategy;
use super::entry::Entry;
use crate::cli::Error;

const PANEL: (u32, u32) = (460, 440);
const FONT: &str = "sans-serif";
const GREY: RGBColor = RGBColor(110, 110, 110);

/// Okabe and Ito's colours, which stay apart for the colour-blind, in the order of [`Strategy`].
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(0, 158, 115),
];

/// The trials among which a typical one is chosen for the plot of fitness.
const CANDIDATES: u64 = 9;

/// The most generations that are drawn. Those of a longer trial are thinned.
const MOST_POINTS: u64 = 1000;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

struct Series {
    label: String,
    colour: RGBColor,
    points: Vec<(f64, f64)>,
    /// An x, and the ends of the interval there.
    intervals: Vec<(f64, f64, f64)>,
}

struct Panel {
    title: String,
    x_label: &'static str,
    y_label: &'static str,
    x: Range<f64>,
    y: Range<f64>,
    /// The y are exponents of 10.
    is_logarithmic: bool,
    has_markers: bool,
    series: Vec<Series>,
}

pub fn draw(entries: &[Entry]) -> Result<String, Error> {
    let panels: Vec<Panel> =
        [Some(work(entries)), success(entries), fitness(entries)?].into_iter().flatten().collect();
    let mut svg = String::new();
    render(&panels, &mut svg).map_err(|error| Error::Failed(format!("cannot draw the plots: {error}")))?;
    Ok(svg)
}

fn by_method(entries: &[Entry], label: fn(&Entry) -> String, y: fn(&Entry) -> Option<f64>) -> Vec<Series> {
    let first_board = entries.iter().take_while(|entry| entry.n == entries[0].n);
    let series = first_board.map(|first| {
        let own = entries.iter().filter(|entry| entry.strategy == first.strategy);
        let points = own.filter_map(|entry| Some((entry.n.into(), y(entry)?))).collect();
        Series {
            label: label(first),
            colour: COLOURS[first.strategy as usize],
            points,
            intervals: Vec::new(),
        }
    });
    series.filter(|series| !series.points.is_empty()).collect()
}

fn sizes(entries: &[Entry]) -> Range<f64> {
    let n = |entry: Option<&Entry>| entry.map_or(0.0, |entry| entry.n.into());
    n(entries.first()) - 0.4..n(entries.last()) + 0.4
}

/// The whole numbers on either side of all the series' y.
fn span(series: &[Series]) -> Range<f64> {
    let ys = || series.iter().flat_map(|series| &series.points).map(|point| point.1);
    let low = ys().reduce(f64::min).unwrap_or(0.0).floor();
    low..ys().fold(low + 1.0, f64::max).ceil()
}

fn work(entries: &[Entry]) -> Panel {
    let exponent = |entry: &Entry| Some(entry.approximate_work().log10()).filter(|y| y.is_finite());
    let series = by_method(entries, |entry| format!("{}: {}", entry.method, entry.measure), exponent);
    Panel {
        title: "Work, each in its own measure".into(),
        x_label: "queens",
        y_label: "in the whole search, or the mean trial",
        x: sizes(entries),
        y: span(&series),
        is_logarithmic: true,
        has_markers: true,
        series,
    }
}

fn success(entries: &[Entry]) -> Option<Panel> {
    let mut series =
        by_method(entries, |entry| entry.method.clone(), |entry| Some(100.0 * entry.success_rate?));
    for series in &mut series {
        let own = entries.iter().filter(|entry| entry.method == series.label);
        let interval =
            |entry: &Entry| Some((entry.n.into(), 100.0 * entry.success_low?, 100.0 * entry.success_high?));
        series.intervals = own.filter_map(interval).collect();
    }
    (!series.is_empty()).then(|| Panel {
        title: "Success rate, with 95% intervals".into(),
        x_label: "queens",
        y_label: "trials solved, %",
        x: sizes(entries),
        y: 0.0..102.0,
        is_logarithmic: false,
        has_markers: true,
        series,
    })
}

/// Follows a trial of middling length on the largest board.
fn fitness(entries: &[Entry]) -> Result<Option<Panel>, Error> {
    let last = entries.iter().rev().find(|entry| entry.strategy == Strategy::Genetic);
    let Some((experiment @ Experiment { n, heuristic: Heuristic::Genetic(settings), seed }, trials)) =
        last.and_then(|entry| entry.experiment.zip(entry.trials))
    else {
        return Ok(None);
    };
    let length = |trial| Ok((experiment.run(trial, |_| {})?.ending.work, trial));
    let mut lengths = (0..CANDIDATES.min(trials)).map(length).collect::<Result<Vec<_>, Error>>()?;
    lengths.sort_unstable();
    let (generations, trial) = lengths[lengths.len() / 2];
    let (mut fittest, mut means, stride) = (Vec::new(), Vec::new(), generations / MOST_POINTS + 1);
    experiment.run(trial, |step| match step.event {
        Event::Generation { number, best, mean } if number % stride == 0 || number == generations => {
            fittest.push((number as f64, best));
            means.push((number as f64, mean));
        }
        _ => {}
    })?;
    let (end, goal) = (generations.max(1) as f64, settings.fitness.of_solution(n));
    let lines = [
        ("a solution", GREY, vec![(0.0, goal), (end, goal)]),
        ("the fittest board", COLOURS[Strategy::Genetic as usize], fittest),
        ("the population's mean", BLACK, means),
    ];
    let series = lines.map(|(label, colour, points)| Series {
        label: label.into(),
        colour,
        points,
        intervals: Vec::new(),
    });
    let y = span(&series);
    Ok(Some(Panel {
        title: format!("Fitness: {n} queens, seed {seed}, trial {trial}"),
        x_label: "generation",
        y_label: settings.fitness.name(),
        x: 0.0..end * 1.02,
        y: y.start..y.end + 0.04 * (y.end - y.start),
        is_logarithmic: false,
        has_markers: generations < 30,
        series: series.into(),
    }))
}

fn render(panels: &[Panel], svg: &mut String) -> Drawn {
    let page = SVGBackend::with_string(svg, (PANEL.0 * panels.len() as u32, PANEL.1)).into_drawing_area();
    page.fill(&WHITE)?;
    for (panel, area) in panels.iter().zip(page.split_evenly((1, panels.len()))) {
        // The legend has a place of its own, where it covers no line.
        let (chart, legend) = area.split_vertically(PANEL.1 - 70);
        panel.draw_chart(&chart)?;
        panel.draw_legend(&legend)?;
    }
    page.present()
}

/// As many labels as keep an axis to whole numbers.
fn labels(range: &Range<f64>) -> usize {
    ((range.end.floor() - range.start.ceil()) as usize + 1).min(11)
}

impl Panel {
    fn draw_chart(&self, area: &Area) -> Drawn {
        let mut chart = ChartBuilder::on(area)
            .caption(&self.title, (FONT, 19))
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(66)
            .build_cartesian_2d(self.x.clone(), self.y.clone())?;
        let whole =
            |value: &f64| if value.fract() == 0.0 { format!("{}", *value as i64) } else { String::new() };
        let power = |y: &f64| match y.round() as i32 {
            _ if y.fract() != 0.0 => String::new(),
            exponent @ -3..=5 => 10f64.powi(exponent).to_string(),
            exponent => format!("1e{exponent}"),
        };
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.1))
            .label_style((FONT, 15))
            .x_labels(labels(&self.x))
            .y_labels(labels(&self.y))
            .x_label_formatter(&whole)
            .y_label_formatter(if self.is_logarithmic { &power } else { &whole })
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .draw()?;
        for Series { colour, points, intervals, .. } in &self.series {
            chart.draw_series(LineSeries::new(points.iter().copied(), colour.stroke_width(2)))?;
            let markers = points.iter().filter(|_| self.has_markers && *colour != GREY);
            chart.draw_series(markers.map(|&point| Circle::new(point, 3, colour.filled())))?;
            let bar = |&(x, low, high)| PathElement::new([(x, low), (x, high)], colour.stroke_width(2));
            chart.draw_series(intervals.iter().map(bar))?;
        }
        Ok(())
    }

    fn draw_legend(&self, area: &Area) -> Drawn {
        for (index, series) in (0..).zip(&self.series) {
            let (x, y) = (78 + index / 3 * 190, 8 + index % 3 * 19);
            area.draw(&PathElement::new([(x, y), (x + 18, y)], series.colour.stroke_width(3)))?;
            area.draw(&Text::new(series.label.as_str(), (x + 24, y - 5), (FONT, 15)))?;
        }
        Ok(())
    }
}
