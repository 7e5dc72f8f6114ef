//! Cuts text into rows of cells.

use std::collections::VecDeque;
use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder, Terminator};

use super::{TableFault, cell};
use crate::formats::Source;
use crate::runtime::error::{Fault, Place, Result};

/// Room for the widest image with every pixel written out as a long float.
const MAX_ROW_BYTES: u64 = 4 << 20;
/// Commas come after the others, as they may be decimal commas.
pub const SEPARATORS: [u8; 5] = *b"\t;|, ";

/// The rows of a table that are not empty.
pub struct Records<'a> {
    reader: csv::Reader<io::Chain<io::Take<Source<'a>>, &'static [u8]>>,
    /// Where spaces separate cells, a run of them counts as one. This holds the row before that.
    spaced: Option<ByteRecord>,
    put_back: VecDeque<(u64, ByteRecord)>,
    pub is_arff: bool,
    /// The number of the latest row, as an editor counts them.
    pub row: u64,
}

impl<'a> Records<'a> {
    pub fn new(source: Source<'a>) -> Self {
        Self::separated(source, commonest_separator)
    }

    /// For rows of one or two cells, where a label's own spaces and signs could be the commonest.
    pub fn narrow(source: Source<'a>) -> Self {
        Self::separated(source, |lines| {
            SEPARATORS.into_iter().find(|&separator| is_in_each(lines, separator)).unwrap_or(b'\t')
        })
    }

    fn separated(source: Source<'a>, find_separator: fn(&[&[u8]]) -> u8) -> Self {
        let head = source.head();
        let only_returns = head.contains(&b'\r') && !head.contains(&b'\n');
        let end: &[u8] = if only_returns { b"\r" } else { b"\n" };
        let lines = head.split(|&byte| byte == end[0]).map(<[u8]>::trim_ascii);
        let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
        let is_arff = (lines.iter().find(|line| !line.starts_with(b"%")))
            .is_some_and(|line| line.to_ascii_lowercase().starts_with(b"@relation"));
        let separator = if is_arff { b',' } else { find_separator(&lines) };
        let mut builder = ReaderBuilder::new();
        if is_arff {
            builder.quote(b'\'').escape(Some(b'\\'));
        }
        let reader = builder
            .delimiter(separator)
            .terminator(Terminator::Any(end[0]))
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .comment((is_arff && !only_returns).then_some(b'%'))
            // With every row ended by one newline, the reader's count of lines can be trusted.
            .from_reader(source.take(0).chain(end));
        let spaced = (separator == b' ').then(ByteRecord::new);
        Self { reader, spaced, put_back: VecDeque::new(), is_arff, row: 0 }
    }

    /// Has these rows, with their numbers, read again.
    pub fn put_back(&mut self, rows: impl IntoIterator<Item = (u64, ByteRecord)>) {
        self.put_back.extend(rows);
    }

    /// The row that [`Records::next`] will give.
    pub fn peek(&mut self) -> Result<Option<&ByteRecord>> {
        let mut record = ByteRecord::new();
        if self.next(&mut record)? {
            self.put_back.push_front((self.row, record));
        }
        Ok(self.put_back.front().map(|(_, record)| record))
    }

    pub fn next(&mut self, record: &mut ByteRecord) -> Result<bool> {
        if let Some(earlier) = self.put_back.pop_front() {
            (self.row, *record) = earlier;
            return Ok(true);
        }
        let found = self.next_filled(record)?;
        if let Some(spaced) = &mut self.spaced
            && record.iter().any(cell::is_blank)
        {
            std::mem::swap(spaced, record);
            record.clear();
            record.extend(cell::filled(spaced));
        }
        // The reader knows neither ARFF's second kind of quote, nor a quote after a space.
        if self.is_arff && record.as_slice().iter().any(|byte| b"'\"".contains(byte)) {
            *record = record.iter().map(cell::unquoted).collect();
        }
        Ok(found)
    }

    fn next_filled(&mut self, record: &mut ByteRecord) -> Result<bool> {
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
                Ok(true) if cell::filled(record).next().is_none() => {}
                Ok(found) => return Ok(found),
                Err(csv::ErrorKind::Io(error)) => return Err(source.explain(error)),
                Err(other) => return Err(TableFault::Malformed(other).at(Place::Row(self.row))),
            }
        }
    }
}

fn unquoted(line: &[u8]) -> impl Iterator<Item = u8> {
    line.split(|&byte| byte == b'"').step_by(2).flatten().copied()
}

/// Whether every row has it, but for titles above them and the last line, which may be cut short.
fn is_in_each(lines: &[&[u8]], separator: u8) -> bool {
    let has_it = |line: &&[u8]| unquoted(line).any(|byte| byte == separator);
    let whole = &lines[..lines.len() - usize::from(lines.len() > 2)];
    let titles = whole.iter().take_while(|line| !has_it(line)).count();
    2 * titles < whole.len() && whole[titles..].iter().all(has_it)
}

fn commonest_separator(lines: &[&[u8]]) -> u8 {
    let mut counts = [0_usize; 256];
    lines.iter().flat_map(|line| unquoted(line)).for_each(|byte| counts[usize::from(byte)] += 1);
    let count = |separator: u8| counts[usize::from(separator)];
    let most = SEPARATORS.map(count).into_iter().max().unwrap_or(0);
    // Cells may be padded with many spaces, so spaces only separate where next to nothing else does.
    let are_spaces = most == count(b' ');
    let margin = if are_spaces { 32 } else { 3 };
    // "7,0 0 0" is a label and a cell full of pixels, not 7.0 and two more.
    let ends_a_cell = |separator| are_spaces && separator == b',' && is_in_each(lines, separator);
    let separates = |&separator: &u8| count(separator) * margin >= most || ends_a_cell(separator);
    SEPARATORS.into_iter().find(separates).unwrap_or(b',')
}
