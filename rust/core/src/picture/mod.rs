//! From a grey picture to the numbers written in it. A single digit is the simplest case.
//!
//! ```text
//! writing:    take the paper away, erase rules, keep the pieces of ink, sort them into lines
//! sheet:      cut each line into parts; render every few neighbouring parts as a candidate
//! evidence:   find each candidate's nearest digits and non-digits, all in one batch
//! choice:     take the cheapest run of candidates through the parts, by `costs`
//! numbers:    name the small marks, and group the marks by their spacing
//! ```

mod candidates;
mod choice;
mod costs;
mod cuts;
mod desk;
mod evidence;
mod fitting;
mod lines;
mod mend;
mod numbers;
mod paper;
mod pieces;
mod plane;
mod ready;
mod rect;
mod render;
mod rim;
mod rules;
mod seams;
mod sheet;
mod signs;
mod straight;
mod strokes;
#[cfg(test)]
mod tests;
mod writing;

pub use costs::Term;
pub use evidence::Judges;
pub use fitting::{ItemisedStep, itemised_steps};
pub use numbers::{Glyph, Judged, Mark, Number};
pub use ready::is_on_black;
pub use rect::Rect;
pub use sheet::Sheet;

use crate::runtime::error::Fault;

/// The most marks in a picture, once touching ones have been cut apart.
pub const MAX_MARKS: usize = 30_000;

#[derive(Debug, thiserror::Error)]
enum PictureFault {
    #[error("blank picture, but for specks, lines or marks too small to read")]
    OnlySpecks,
    #[error("no writing: the picture is all texture, with no plain ground")]
    NoPaper,
    #[error("too many marks: over {MAX_MARKS}; crop the picture to the writing")]
    TooManyMarks,
}

impl Fault for PictureFault {}
