//! CSV and TSV tables with one image in each row.

mod layout;

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::{Source, quote};
use crate::images::{Images, Shape};
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::job::Job;
use crate::runtime::limits::check_size;
use crate::runtime::memory;
use layout::Layout;

/// Room for the widest image with every pixel written out as a long float.
const MAX_ROW_BYTES: u64 = 4 << 20;
/// Titles, notes and the header come to no more rows than this.
const MAX_PREAMBLE: usize = 100;

#[derive(Debug, thiserror::Error)]
enum TableFault {
    #[error(
        "found no images: expected idx, course text, or a table with a row of pixels for each image"
    )]
    NoImages,
    #[error("columns {0} and {1} are both named as the label")]
    TwoLabels(usize, usize),
    #[error(
        "{0} columns are neither a square image nor a label and one; add a header that names the \
         columns, with \"label\" for the label"
    )]
    NoImageShape(usize),
    #[error("the table needs at least two columns of pixels")]
    TooNarrow,
    #[error(
        "the first column is all 0 but the last is not, so which holds the labels? Add a header \
         that names it \"label\""
    )]
    LabelsSeemLast,
    #[error("the row is too long; is a quote left open?")]
    EndlessRow,
    #[error("{0:?}")]
    Malformed(csv::ErrorKind),
    #[error("the row ends after {found} of {width} columns")]
    ShortRow { found: usize, width: usize },
    #[error("the row goes on past the table's {0} columns")]
    LongRow(usize),
    #[error("expected a whole number from 0 to 255, found {0}")]
    NoPixel(String),
    #[error("expected a label, found an empty cell")]
    NoLabel,
    #[error("the labels are numbers, but this one is {0}")]
    BotchedLabel(String),
    #[error("the label runs over several lines; is a quote left open?")]
    EndlessLabel,
    #[error("the label is not UTF-8; save the file as UTF-8")]
    LabelEncoding,
}

impl Fault for TableFault {}

pub struct Table {
    pub images: Images<'static>,
    pub labels: Option<Vec<String>>,
}

pub fn read(source: Source, pixels: Option<usize>) -> Result<Table> {
    let mut records = Records::new(source);
    let mut record = ByteRecord::new();
    let mut preamble = Vec::new();
    loop {
        if !records.next(&mut record)? || preamble.len() == MAX_PREAMBLE {
            return Err(TableFault::NoImages.into());
        }
        if layout::is_data(&record) {
            break;
        }
        preamble.push(record.clone());
    }
    let layout =
        Layout::find(&preamble, &record, pixels).map_err(|e| e.at(Place::Row(records.row)))?;
    let mut body = Body { layout, bytes: Vec::new(), labels: Vec::new(), count: 0 };
    let mut botched = None;
    loop {
        // Joining files repeats the header.
        if body.layout.header.as_ref() != Some(&record) {
            body.push(&record, records.row)?;
            if body.labels.last().is_some_and(|label| is_botched_number(label)) {
                botched.get_or_insert((records.row, body.count - 1));
            }
        }
        if !records.next(&mut record)? {
            break;
        }
    }
    if let (Some((row, number)), Some(column)) = (botched, body.layout.label)
        && 2 * body.labels.iter().filter(|label| layout::number(label.as_bytes()).is_some()).count()
            > body.count
    {
        let fault = TableFault::BotchedLabel(quote(body.labels[number].as_bytes()));
        return Err(fault.at(Place::Cell { row, column: column + 1 }));
    }
    if body.labels_seem_last() {
        return Err(TableFault::LabelsSeemLast.into());
    }
    Ok(Table {
        images: Images::from_bytes(Shape::from_sizes(&[body.layout.pixels.len()]), body.bytes)?,
        labels: body.layout.label.map(|_| body.labels),
    })
}

/// The rows of a table that are not empty.
struct Records<'a> {
    reader: csv::Reader<io::Chain<io::Take<Source<'a>>, &'static [u8]>>,
    /// The number of the latest row, as an editor counts them.
    row: u64,
}

impl<'a> Records<'a> {
    fn new(source: Source<'a>) -> Self {
        let head = source.head();
        let first_end = head.windows(2).find(|pair| b"\r\n".contains(&pair[0]));
        let only_returns = matches!(first_end, Some([b'\r', _])) && !head.contains(&b'\n');
        let end: &[u8] = if only_returns { b"\r" } else { b"\n" };
        let reader = ReaderBuilder::new()
            .delimiter(layout::delimiter(head))
            .terminator(Terminator::Any(end[0]))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            // With every row ended by one newline, the reader's count of lines can be trusted.
            .from_reader(source.take(0).chain(end));
        Self { reader, row: 0 }
    }

    fn next(&mut self, record: &mut ByteRecord) -> Result<bool> {
        loop {
            self.reader.get_mut().get_mut().0.set_limit(MAX_ROW_BYTES);
            let outcome = self.reader.read_byte_record(record);
            self.row = (self.reader.position().line() - 1).max(self.row + 1);
            let (limited, _) = self.reader.get_ref().get_ref();
            let source = limited.get_ref();
            match outcome.map_err(csv::Error::into_kind) {
                _ if limited.limit() == 0 => {
                    return Err(TableFault::EndlessRow.at(Place::Row(self.row)));
                }
                Ok(true) if layout::filled(record).next().is_none() => {}
                Ok(found) => return Ok(found),
                Err(csv::ErrorKind::Io(error)) => return Err(source.explain(error)),
                Err(other) => return Err(TableFault::Malformed(other).at(Place::Row(self.row))),
            }
        }
    }
}

struct Body {
    layout: Layout,
    bytes: Vec<u8>,
    labels: Vec<String>,
    count: usize,
}

impl Body {
    fn push(&mut self, record: &ByteRecord, row: u64) -> Result<()> {
        let (&Layout { ref pixels, label, width, .. }, found) = (&self.layout, record.len());
        let refuse = |fault: TableFault, column: usize| {
            Err(fault.at(Place::Cell { row, column: column + 1 }))
        };
        if found < width {
            return refuse(TableFault::ShortRow { found, width }, found);
        }
        if let Some(extra) = (width..found).find(|&column| !record[column].trim_ascii().is_empty())
        {
            return refuse(TableFault::LongRow(width), extra);
        }
        self.count += 1;
        check_size(self.count, pixels.len()).map_err(|error| error.at(Place::Row(row)))?;
        memory::reserve(&mut self.bytes, pixels.len())?;
        for &column in pixels {
            match pixel(&record[column]) {
                Some(pixel) => self.bytes.push(pixel),
                None => return refuse(TableFault::NoPixel(describe(&record[column])), column),
            }
        }
        let Some(column) = label else { return Ok(()) };
        match str::from_utf8(&record[column]).map(str::trim) {
            Ok("") => refuse(TableFault::NoLabel, column),
            Ok(label) if label.contains(['\n', '\r']) => refuse(TableFault::EndlessLabel, column),
            Ok(label) => {
                memory::reserve(&mut self.labels, 1).map(|()| self.labels.push(label.into()))
            }
            Err(_) => refuse(TableFault::LabelEncoding, column),
        }
    }

    /// Whether a label column that was only assumed to be first looks like a corner pixel.
    fn labels_seem_last(&self) -> bool {
        let lasts = self.bytes.chunks(self.layout.pixels.len()).filter_map(<[u8]>::last);
        self.layout.label_is_assumed
            && self.labels.iter().all(|label| pixel(label.as_bytes()) == Some(0))
            && 2 * lasts.filter(|&&last| last != 0).count() > self.count
    }
}

#[inline(always)]
fn pixel(cell: &[u8]) -> Option<u8> {
    let digit = |byte: u8| u16::from(byte - b'0');
    match *cell {
        [a @ b'0'..=b'9'] | [a @ b'0'..=b'9', b'.', b'0'] => Some(a - b'0'),
        [a @ b'0'..=b'9', b @ b'0'..=b'9'] => (digit(a) * 10 + digit(b)).try_into().ok(),
        [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] => {
            (digit(a) * 100 + digit(b) * 10 + digit(c)).try_into().ok()
        }
        _ => layout::number(cell)
            .filter(|x| x.fract() == 0.0 && (0.0..=255.0).contains(x))
            .map(|x| x as u8),
    }
}

/// Whether a label is likelier a missing or mistyped number than a class of its own, such as "A".
fn is_botched_number(label: &str) -> bool {
    const MISSING: [&str; 8] = ["nan", "na", "n/a", "<na>", "null", "none", "inf", "-inf"];
    layout::number(label.as_bytes()).is_none()
        && (label.contains(char::is_numeric)
            || label.len() > 1 && label.starts_with('#')
            || MISSING.iter().any(|missing| label.eq_ignore_ascii_case(missing)))
}

fn describe(cell: &[u8]) -> String {
    match cell.trim_ascii() {
        [] => "an empty cell".into(),
        text => quote(text),
    }
}

/// Writes Kaggle's layout: a header, and the label, if there is one, before the pixels.
pub fn write(
    job: &Job,
    images: &Images,
    labels: Option<&[String]>,
    delimiter: u8,
) -> Result<Vec<u8>> {
    let pixels = images.shape().pixels();
    let label_bytes =
        labels.iter().copied().flatten().map(|label| 2 * label.len() + 3).sum::<usize>();
    let room = memory::with_capacity((images.len() + 3) * 4 * (pixels + 1) + label_bytes)?;
    let mut writer = csv::WriterBuilder::new().delimiter(delimiter).from_writer(room);
    let numerals: Vec<_> = (0..=255).map(|value: u8| value.to_string()).collect();
    let (mut record, mut scratch) = (ByteRecord::new(), Vec::new());
    record.extend(labels.map(|_| "label"));
    record.extend((0..pixels).map(|pixel| format!("pixel{pixel}")));
    writer.write_byte_record(&record).expect("a Vec takes every write");
    for number in 0..images.len() {
        job.check()?;
        record.clear();
        record.extend(labels.map(|labels| &labels[number]));
        record
            .extend(images.bytes(number, &mut scratch).iter().map(|&x| &numerals[usize::from(x)]));
        writer.write_byte_record(&record).expect("a Vec takes every write");
    }
    Ok(writer.into_inner().expect("a Vec takes every write"))
}
