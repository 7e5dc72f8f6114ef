//! A picture's writing: the steps from grey pixels to lines, at a size that suits them.

use super::lines::{Line, lines};
use super::mend::mended;
use super::paper::{Survey, separate};
use super::pieces::{is_texture, pieces, threshold, usual_height};
use super::plane::Plane;
use super::rim::{is_cut_off, without_borders};
use super::rules::erase_rules;
use super::{MAX_MARKS, PictureFault};
use crate::runtime::error::Result;
use crate::runtime::job::Job;

/// The longest side of the first view. Most writing is clear in it, and needs no second.
const FIRST_SIZE: usize = 1024;
/// A picture with a shorter side is enlarged, so that its strokes' outlines are smooth.
const LEAST_SIDE: f32 = 80.0;
/// Writing of fewer rows is looked at again, more closely.
const CLEAR_HEIGHT: f32 = 34.0;
/// No view is enlarged to more pixels.
const MAX_PIXELS: usize = 20_000_000;
/// No digit can be read from fewer of the picture's rows, or of the pen's widths.
const LEAST_ROWS: f32 = 5.0;
const LEAST_PENS: f32 = 2.1;
/// Marks of fewer grey levels are the paper's own, unless they are this share of its height.
const FAINT_INK: f32 = 18.0;
const FAINT_HEIGHT: f32 = 0.1;

/// What the pen left, once paper and rules are gone.
pub struct Ink {
    pub plane: Plane,
    /// The usual darkness and width of a stroke.
    pub level: f32,
    pub pen: f32,
}

pub struct Writing {
    pub lines: Vec<Line>,
    pub ink: Ink,
    /// Its pixels for each of the picture's, along a side.
    pub zoom: f32,
    /// That of its pieces, legible or not; `None` if there are none.
    height: Option<f32>,
}

impl Writing {
    /// `None` if the picture is blank; otherwise it has a line.
    pub fn find(job: &Job, picture: &Plane) -> Result<Option<Self>> {
        let survey = Survey::of(picture);
        let mut step = picture.frame().size().div_ceil(FIRST_SIZE);
        let (mut view, mut zoom) = (picture.shrunk(step), 1.0 / step as f32);
        while (view.width.min(view.height) as f32) < LEAST_SIDE && step == 1 && zoom < 4.0 {
            (view, zoom) = (view.doubled(), 2.0 * zoom);
        }
        loop {
            let writing = Self::in_view(job, &view, survey, zoom)?;
            let is_clear = writing.height.map_or(step == 1, |height| height >= CLEAR_HEIGHT);
            if is_clear || zoom >= 2.0 || (step == 1 && 4 * view.pixels.len() > MAX_PIXELS) {
                return match writing.height {
                    _ if !writing.lines.is_empty() => Ok(Some(writing)),
                    Some(_) => Err(PictureFault::OnlySpecks.into()),
                    None => Ok(None),
                };
            }
            if step > 1 {
                step /= 2;
                (view, zoom) = (picture.shrunk(step), 1.0 / step as f32);
            } else {
                (view, zoom) = (view.doubled(), 2.0 * zoom);
            }
        }
    }

    fn in_view(job: &Job, view: &Plane, survey: Survey, zoom: f32) -> Result<Self> {
        let mut layers = separate(view, survey);
        job.check()?;
        if is_texture(&layers) {
            return Err(PictureFault::NoPaper.into());
        }
        let rules = erase_rules(job, &mut layers)?;
        let inked = threshold(&layers.ink, layers.grain);
        let pieces = without_borders(pieces(&layers, &inked), view.frame(), inked.pen);
        job.check()?;
        if pieces.len() > MAX_MARKS {
            return Err(PictureFault::TooManyMarks.into());
        }
        let pieces = mended(pieces, inked.pen);
        let height = usual_height(&pieces);
        let mut lines = lines(pieces, inked.pen);
        let faint = if inked.level < FAINT_INK { FAINT_HEIGHT * view.height as f32 } else { 0.0 };
        let least = (LEAST_ROWS * zoom.max(1.0)).max(LEAST_PENS * inked.pen).max(faint);
        lines.retain(|line| line.height >= least && height >= Some(least));
        if lines.len() > 1 {
            lines.retain(|line| !is_cut_off(line, view.frame(), height.unwrap_or(0.0)));
        }
        lines.iter_mut().for_each(|line| line.find_walls(&rules));
        let ink = Ink { plane: layers.ink, level: inked.level, pen: inked.pen };
        Ok(Self { lines, ink, zoom, height })
    }
}
