//! One image as lines of 0 and 1, as in textbooks' `trainingDigits/7_12.txt`.

use std::io::Read;

use super::Source;
use crate::images::{Images, Scale, Shape};
use crate::runtime::error::{Fault, Kind, Place, Result};
use crate::runtime::limits::MAX_PIXELS;

/// A shorter line of 0 and 1 may be a count, or a title.
const MIN_TELLING_WIDTH: usize = 5;
/// Room for the largest image, with its line ends.
const MAX_BYTES: usize = 4 * MAX_PIXELS;

#[derive(Debug, thiserror::Error)]
enum BitmapFault {
    #[error("a text bitmap holds only 0 and 1, but here is {0:?}")]
    OtherCharacter(char),
    #[error("the line has {found} characters, but the first has {width}")]
    LineLength { found: usize, width: usize },
}

impl Fault for BitmapFault {}

pub(super) fn is_bitmap(head: &[u8]) -> bool {
    let lines = head.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
    let is_row =
        |line: &&[u8]| line.len() >= MIN_TELLING_WIDTH && line.iter().all(|c| b"01".contains(c));
    // One of the first lines may be the damaged one.
    lines.filter(|line| !line.is_empty()).take(3).filter(is_row).count() >= 2
}

pub fn read(mut source: Source) -> Result<Images<'static>> {
    let mut bytes = Vec::new();
    let outcome = source.by_ref().take(MAX_BYTES as u64).read_to_end(&mut bytes);
    if outcome.map_err(|error| source.explain(error))? == MAX_BYTES {
        return Err(Kind::TooWide(MAX_BYTES).into());
    }
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\r', '\n']).map(str::trim));
    let (mut pixels, mut width, mut height) = (Vec::new(), None, 0);
    for (number, line) in lines.filter(|(_, line)| !line.is_empty()) {
        let (found, width) = (line.len(), *width.get_or_insert(line.len()));
        if let Some(other) = line.chars().find(|c| !"01".contains(*c)) {
            return Err(BitmapFault::OtherCharacter(other).at(Place::Line(number)));
        }
        if found != width {
            return Err(BitmapFault::LineLength { found, width }.at(Place::Line(number)));
        }
        pixels.extend(line.bytes().map(|digit| digit - b'0'));
        height += 1;
    }
    Images::new(Shape::Grey { height, width: width.unwrap_or(0) }, Scale::Bits, pixels)
}
