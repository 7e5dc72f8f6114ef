//! Files to images, and images to files.

mod bitmap;
pub mod idx;
mod source;
mod strays;
pub mod table;
#[cfg(test)]
mod tests;
pub mod text;

pub use source::Source;

use crate::images::Images;
use crate::runtime::error::{Fault, Result};

/// What can be wrong with a file in any format.
#[derive(Debug, thiserror::Error)]
pub enum FileFault {
    #[error("the file is empty")]
    Empty,
    #[error("the file is cut short")]
    CutShort,
    #[error("the file is damaged: {0}")]
    Damaged(std::io::Error),
}

impl Fault for FileFault {}

/// What a file of images holds.
pub enum Contents {
    /// The labels are in another file.
    Idx(Images<'static>),
    /// One set of samples, or a training and a test set.
    Text(Vec<text::Samples>),
    Table(table::Table),
    Bitmap(Images<'static>),
}

/// Reads idx, course text, a text bitmap or a table, whichever the source holds.
pub fn read(source: Source, hints: table::Hints) -> Result<Contents> {
    let source = source.refuse_strays()?;
    if idx::is_idx(source.head()) {
        return idx::read_images(source).map(Contents::Idx);
    }
    let source = source.decoded()?;
    if text::is_text(source.head()) {
        let mut reader = text::Reader::default();
        reader.read(source)?;
        return reader.finish(1).map(Contents::Text);
    }
    if bitmap::is_bitmap(source.head()) {
        return bitmap::read(source).map(Contents::Bitmap);
    }
    table::read(source, hints).map(Contents::Table)
}

/// What a file of a single image is.
pub enum Single {
    Picture,
    Bitmap,
}

/// Looks only at the start of the source.
pub fn single_image(source: Source) -> Result<Option<Single>> {
    if strays::is_picture(source.head()) {
        return Ok(Some(Single::Picture));
    }
    Ok(bitmap::is_bitmap(source.decoded()?.head()).then_some(Single::Bitmap))
}

/// A piece of a user's file, short and with nothing in it that a terminal would obey.
fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 40;
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
    format!("{shown:?}{}", if bytes.len() > SHOWN { "..." } else { "" })
}
