//! Files to images, and images to files.

pub mod idx;
mod source;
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
    #[error("the file is an HTML page, not the data; download it again")]
    Html,
    #[error("the file is a Git LFS pointer; run `git lfs pull`")]
    GitLfs,
    #[error("the file is a zip archive or a workbook; unpack it, or save it as CSV")]
    Zip,
    #[error("the file is a picture, not a set of images")]
    Picture,
}

impl Fault for FileFault {}

/// What a file of images holds.
pub enum Contents {
    /// The labels are in another file.
    Idx(Images<'static>),
    /// One set of samples, or a training and a test set.
    Text(Vec<text::Samples>),
    Table(table::Table),
}

/// Reads idx, course text or a table, whichever the source holds. `pixels`, if the size of the
/// images is known, tells whether a table without a header has labels.
pub fn read(source: Source, pixels: Option<usize>) -> Result<Contents> {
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
    table::read(source, pixels).map(Contents::Table)
}

/// A piece of a user's file, short and with nothing in it that a terminal would obey.
fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 40;
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
    format!("{shown:?}{}", if bytes.len() > SHOWN { "..." } else { "" })
}
