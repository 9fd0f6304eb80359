//! Draws cycles against size: every core that fits as a dot, and the unbeaten ones as a staircase.

use super::arguments::Measure;
use super::front::Found;
use anyhow::Result;
use indicatif::HumanCount;
use plotters::prelude::*;

const BEATEN: RGBColor = RGBColor(170, 176, 184);
const UNBEATEN: RGBColor = RGBColor(9, 105, 218);
const FONT: &str = "sans-serif";

pub struct Plot<'a> {
    pub title: &'a str,
    pub measure: Measure,
    pub lut_name: &'a str,
    /// Both with the quickest first.
    pub found: &'a [Found],
    pub front: &'a [Found],
}

impl Plot<'_> {
    fn size_name(&self) -> String {
        match self.measure {
            Measure::Multipliers => "multipliers".into(),
            Measure::Luts => format!("{}s (estimate)", self.lut_name),
            Measure::BlockRams => "block RAMs".into(),
        }
    }

    pub fn svg(&self) -> Result<String> {
        let point = |found: &Found| (self.measure.of(found.area), found.cycles as f64);
        let points: Vec<(f64, f64)> = self.found.iter().map(point).collect();
        let largest = points.iter().map(|(size, _)| *size).fold(1.0, f64::max);
        let (quickest, slowest) = (points[0].1, points[points.len() - 1].1);

        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, (880, 540)).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .caption(self.title, (FONT, 20))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(110)
            .build_cartesian_2d(
                0.0..1.05 * largest,
                (0.8 * quickest..1.25 * slowest).log_scale(),
            )?;
        chart
            .configure_mesh()
            .label_style((FONT, 15))
            .light_line_style(TRANSPARENT)
            .bold_line_style(BEATEN.mix(0.3))
            .x_desc(self.size_name())
            .y_desc("cycles")
            .y_labels(30)
            .x_label_formatter(&|size| size.to_string())
            .y_label_formatter(&|cycles| HumanCount(cycles.round() as u64).to_string())
            .draw()?;

        let dot =
            |colour: RGBColor, radius: u32| move |at| Circle::new(at, radius, colour.filled());
        let key = |colour: RGBColor| move |(x, y)| Circle::new((x + 10, y), 4, colour.filled());
        chart
            .draw_series(points.into_iter().map(dot(BEATEN, 3)))?
            .label("fits")
            .legend(key(BEATEN));
        let front: Vec<(f64, f64)> = self.front.iter().map(point).collect();
        let stairs = front.windows(2).flat_map(|two| [two[0], (two[0].0, two[1].1), two[1]]);
        chart.draw_series(LineSeries::new(stairs, UNBEATEN))?;
        let unbeaten = front.into_iter().map(dot(UNBEATEN, 4));
        chart.draw_series(unbeaten)?.label("unbeaten").legend(key(UNBEATEN));
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperRight)
            .label_font((FONT, 15))
            .background_style(WHITE)
            .draw()?;
        page.present()?;
        drop((chart, page));
        Ok(svg)
    }
}
