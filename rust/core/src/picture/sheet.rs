//! A picture, ready to be judged: its candidates, and their images.

use super::candidates::{Row, row};
use super::cuts::parts;
use super::desk::sheets;
use super::evidence::Judges;
use super::numbers::{Number, numbers};
use super::paper::undithered;
use super::plane::Plane;
use super::ready::already_normal;
use super::rect::Rect;
use super::render::{Image, render};
use super::strokes::Strokes;
use super::writing::Writing;
use super::{MAX_MARKS, PictureFault};
use crate::runtime::error::Result;
use crate::runtime::job::Job;

pub struct Sheet {
    pub(super) rows: Vec<Row>,
    /// All of the writing as one image, but for points and dashes.
    pub whole: Image,
    zoom: f32,
    /// The part of the picture that it shows.
    frame: Rect,
}

impl Sheet {
    /// `grey` is rows of `width` pixels; an incomplete last row is ignored. `None` if it is blank.
    pub fn find(job: &Job, grey: &[u8], width: usize) -> Result<Option<Self>> {
        let Some(height @ 1..) = grey.len().checked_div(width) else { return Ok(None) };
        let picture = Plane { width, height, pixels: grey[..width * height].to_vec() };
        let frame = picture.frame();
        if let Some((whole, bounds)) = already_normal(&picture) {
            return Ok(Some(Self {
                rows: vec![Row::of_one(whole, bounds)],
                whole,
                zoom: 1.0,
                frame,
            }));
        }
        let picture = undithered(picture);
        let (picture, frame) = sheets(&picture).unwrap_or((picture, frame));
        let Some(Writing { lines, ink, zoom, .. }) = Writing::find(job, &picture)? else {
            return Ok(None);
        };
        let cut = job.map(lines.iter(), |line| Ok(parts(line, &ink)))?;
        if cut.iter().map(|cut| cut.parts.len()).sum::<usize>() > MAX_MARKS {
            return Err(PictureFault::TooManyMarks.into());
        }
        let rows = job.map(lines.iter().zip(&cut), |(line, cut)| Ok(row(line, cut, &ink)))?;
        let all = cut.iter().flat_map(|cut| &cut.parts).map(|part| &part.strokes);
        let whole = render(&Strokes::joined(all).ok_or(PictureFault::OnlySpecks)?, None);
        Ok(Some(Self { rows, whole, zoom, frame }))
    }

    pub fn candidates(&self) -> usize {
        self.rows.iter().map(|row| row.candidates.len()).sum()
    }

    /// The numbers of each sheet in reading order, with their bounds in its picture's pixels.
    pub fn read(job: &Job, sheets: &[&Self], judges: Judges) -> Result<Vec<Vec<Number>>> {
        let evidence =
            judges.judge(job, &Vec::from_iter(sheets.iter().flat_map(|sheet| &sheet.rows)))?;
        let mut rest = &evidence[..];
        let read = |sheet: &&Self| {
            let mut found: Vec<Number> = Vec::new();
            for row in &sheet.rows {
                let own = rest.split_off(..row.images.len()).expect("every image was judged");
                let line = found.last().map_or(0, |number| number.line + 1);
                found.extend(numbers(row, own, line));
            }
            for mark in found.iter_mut().flat_map(|number| &mut number.marks) {
                mark.bounds = mark.bounds.placed(sheet.zoom, sheet.frame);
            }
            job.check().map(|()| found)
        };
        sheets.iter().map(read).collect()
    }
}
