//! What can be wrong with a table.

use crate::runtime::error::{Error, Fault, Place};

const OPTION: &str = "--label-column first, last, none or NAME (in Python, label_column)";

#[derive(Debug, thiserror::Error)]
pub enum TableFault {
    #[error(
        "found no images: expected idx, course text, or a table with a row for each image \
         and a cell for each pixel"
    )]
    NoImages,
    #[error("the file is sparse ARFF; save it with Weka's filter SparseToNonSparse, or as CSV")]
    SparseArff,
    #[error("the rows have one cell more than the header has names; name every column")]
    ShortHeader,
    #[error("{0} and {1} could both be the label; choose with {OPTION}")]
    TwoLabels(String, String),
    #[error("the first or the last column could hold the labels; say which with {OPTION}")]
    EitherEnd,
    #[error(
        "{0} columns are neither a square image nor a label and one; add a header that names the \
         columns, or give {OPTION}"
    )]
    NoImageShape(usize),
    #[error(
        "{0} rows of {0} columns look like one image, but a table has an image in each row; if \
         this one does, give {OPTION}"
    )]
    Grid(usize),
    #[error("no column has a label's name, but one at an end looks like labels; give {OPTION}")]
    LikeLabels,
    #[error("no column is named {0}; give {OPTION}")]
    NoSuchColumn(String),
    #[error("{0} is a pixel, so it cannot be the label; give {OPTION}")]
    PixelAsLabel(String),
    #[error("{0} stands among the pixels, but is not named like them; rename or move it")]
    AmongPixels(String),
    #[error("the table needs at least two columns of pixels")]
    TooNarrow,
    #[error("the row is too long; is a quote left open?")]
    EndlessRow,
    #[error("{0:?}")]
    Malformed(csv::ErrorKind),
    #[error("the row ends after {found} of {width} columns")]
    ShortRow { found: usize, width: usize },
    #[error("the row goes on past the table's {0} columns")]
    LongRow(usize),
    #[error("expected a number, found {0}")]
    NoNumber(String),
    #[error("expected a whole number from 0 to 255, as in every other row, found \"{0}\"")]
    Stray(f64),
    #[error("expected a label, found an empty cell")]
    NoLabel,
    #[error("the labels are numbers, but this one is {0}")]
    BotchedLabel(String),
    #[error("{0} stands for a missing label; drop the row, or rename the class")]
    MissingLabel(String),
    #[error("expected a label on each line, alone or after its image's id")]
    NoList,
    #[error("the label runs over several lines; is a quote left open?")]
    EndlessLabel,
    #[error("the label is not UTF-8; save the file as UTF-8")]
    LabelEncoding,
}

impl Fault for TableFault {}

impl TableFault {
    /// `column` counts from 0.
    pub fn in_cell(self, row: u64, column: usize) -> Error {
        self.at(Place::Cell { row, column: column + 1 })
    }
}
