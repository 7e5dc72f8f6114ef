//! Tables with one image in each row: CSV and its kin, and ARFF.
//!
//! `records` cuts the text into rows, and `header` finds the names above them. `columns` says what
//! each name stands for. Where names leave the label open, both end columns are kept aside until
//! `ends` has seen every row. `values` then turns the pixels' cells into images.

mod cell;
mod columns;
mod ends;
mod fault;
mod header;
mod list;
mod records;
mod texts;
mod values;
mod write;

use csv::ByteRecord;

pub use columns::{Hints, LabelColumn};
pub use list::{List, read_list};
pub use write::write;

use super::Source;
use crate::images::Images;
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::limits::check_size;
use crate::runtime::memory;
use columns::{Columns, Label, is_square, is_whole_image, starts_with_ids};
use ends::End;
use fault::TableFault;
use header::Header;
use records::Records;
use texts::Texts;
use values::Values;

pub struct Table {
    pub images: Images<'static>,
    pub labels: Option<Vec<String>>,
    /// What the table itself calls its rows.
    pub ids: Option<Vec<String>>,
}

pub fn read(source: Source, hints: Hints) -> Result<Table> {
    let job = source.job();
    let mut records = Records::new(source);
    let header = Header::read(&mut records)?;
    let mut body = Body::new(&header, hints)?;
    let mut record = ByteRecord::new();
    while records.next(&mut record)? {
        if !header.is_repeated_by(&record) {
            body.push(&record, records.row)?;
        }
    }
    if body.rows.is_empty() {
        return Err(TableFault::NoImages.into());
    }
    if header.lacks_row_names && body.ids.as_ref().is_some_and(Texts::has_repeats) {
        return Err(TableFault::ShortHeader.into());
    }
    if starts_with_ids(&header, hints) && !body.ids.as_ref().is_some_and(Texts::is_numbering) {
        return Err(TableFault::NoImageShape(header.width).into());
    }
    // A frame may have its labels for an index.
    let is_label = |ids: &mut Texts| {
        hints.label.is_none() && header.is_unnamed(ids.column) && ids.is_classes()
    };
    let label = body.take_label(&header, hints)?.or_else(|| body.ids.take_if(is_label));
    let Body { values, ids, rows, .. } = body;
    Ok(Table {
        images: values.into_images(job, &rows)?,
        labels: label.map_or(Ok(None), |texts| texts.labels(&rows))?,
        ids: ids.and_then(|ids| ids.ids(header.is_unnamed(ids.column))),
    })
}

/// The rows below the header, column by column.
struct Body {
    width: usize,
    values: Values,
    label: Label<Texts>,
    ids: Option<Texts>,
    /// Each image's row in the file.
    rows: Vec<u64>,
}

impl Body {
    fn new(header: &Header, hints: Hints) -> Result<Self> {
        let Columns { pixels, label, id } =
            Columns::find(header, hints).map_err(|fault| fault.at(Place::Row(header.row)))?;
        Ok(Self {
            width: header.width,
            values: Values::new(pixels),
            label: label.map(Texts::new),
            ids: id.map(Texts::new),
            rows: Vec::new(),
        })
    }

    fn push(&mut self, record: &ByteRecord, row: u64) -> Result<()> {
        let (width, found) = (self.width, record.len());
        if found < width {
            return Err(TableFault::ShortRow { found, width }.in_cell(row, found));
        }
        if let Some(extra) = (width..found).find(|&column| !cell::is_blank(&record[column])) {
            return Err(TableFault::LongRow(width).in_cell(row, extra));
        }
        check_size(self.rows.len() + 1, self.values.width().max(1))
            .map_err(|error| error.at(Place::Row(row)))?;
        memory::reserve(&mut self.rows, 1)?;
        self.rows.push(row);
        self.values.push(record, row)?;
        self.label
            .columns()
            .iter_mut()
            .chain(&mut self.ids)
            .try_for_each(|texts| texts.push(record))
    }

    /// The column of labels. What was kept aside and is not that goes to the pixels or the ids.
    fn take_label(&mut self, header: &Header, hints: Hints) -> Result<Option<Texts>> {
        let likely = match std::mem::replace(&mut self.label, Label::Absent) {
            Label::Absent => return Ok(None),
            Label::Sure(texts) => return Ok(Some(texts)),
            Label::Likely(texts) => texts,
            Label::AtAnEnd(both) => {
                let end = ends::labelled(&self.values, &both, header.has_words(), hints.pixels)?;
                for side in [End::First, End::Last].into_iter().filter(|&side| Some(side) != end) {
                    self.values.add_column(side, &both[side as usize], &self.rows)?;
                }
                let Some(end) = end else { return Ok(None) };
                let [first, last] = both;
                if end == End::First { first } else { last }
            }
        };
        if !likely.names_rows() {
            return Ok(Some(likely));
        }
        let pixels = self.values.width();
        let may_hide_label = !header.has_words() || is_square(pixels - 1);
        if may_hide_label && !is_whole_image(pixels, hints.pixels) {
            return Err(TableFault::NoImageShape(self.width).into());
        }
        self.ids.get_or_insert(likely);
        Ok(None)
    }
}
