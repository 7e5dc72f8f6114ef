//! The CS1010 course's text: a count, then that many samples, each a digit and 28 rows of 28 `.`
//! or `#`. Any white space separates these words. Samples go straight into bits as they stream by.

use std::borrow::Cow;
use std::io::{Read, Write};

use super::{Source, quote};
use crate::images::features::check_threshold;
use crate::images::shape::{DIGIT_PIXELS, SIDE};
use crate::images::{Images, Scale, Shape};
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::limits::check_size;
use crate::runtime::memory;
use crate::search::Rows;

const WORDS: usize = 13;
const BUFFER: usize = 1 << 16;
/// No valid word is nearly this long, so one that is need not be read to its end.
const MAX_WORD: usize = 256;
/// A byte-order mark, which `cat` leaves where it joins files, and a no-break space.
const WIDE_SPACES: [&[u8]; 2] = ["\u{FEFF}".as_bytes(), "\u{A0}".as_bytes()];

pub struct Samples {
    pub images: Images<'static>,
    pub labels: Vec<u8>,
}

pub(super) fn is_text(head: &[u8]) -> bool {
    let mut words = head.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_row = |word: &[u8]| 2 * word.iter().filter(|c| b".#".contains(c)).count() > SIDE;
    words.next().and_then(number).is_some() && words.take(3).any(is_row)
}

#[derive(Debug, thiserror::Error)]
enum TextFault {
    #[error("the input is empty")]
    Empty,
    #[error("the input ends after {read} of the {promised} samples that its count promises")]
    TooFew { read: usize, promised: usize },
    #[error("found {found} after the {promised} test samples that the count promises")]
    TooMany { found: String, promised: usize },
    #[error(
        "the input ends after the training samples; the test samples are missing (try: cat \
         train.in test.in | digits-knn)"
    )]
    NoTestSet,
    #[error("expected a positive count of samples, found {found}{}", surplus_hint(*.before))]
    NoCount { found: String, before: Option<usize> },
    #[error(
        "expected a label from 0 to 9 for sample {sample} of {promised}, found {found}{}",
        surplus_hint(*.before)
    )]
    NoLabel { found: String, sample: usize, promised: usize, before: Option<usize> },
    #[error(
        "expected row {row} of sample {sample}, found the number {found}; is a row missing, or are \
         there fewer samples than their count, {promised}?"
    )]
    NoRow { found: String, row: usize, sample: usize, promised: usize },
    #[error("row {row} of sample {sample} has {found:?} in column {column}, not '.' or '#'")]
    OtherCharacter { found: char, row: usize, sample: usize, column: usize },
    #[error("row {row} of sample {sample} has {found} characters, not {SIDE}")]
    RowLength { found: usize, row: usize, sample: usize },
    #[error("course text holds only 28x28 images, not {0}")]
    OtherShape(Shape),
}

impl Fault for TextFault {}

/// `before` is the count of the set that came before.
fn surplus_hint(before: Option<usize>) -> String {
    let hint = |count| format!("; are there more training samples than their count, {count}?");
    before.map(hint).unwrap_or_default()
}

/// Reads sources as if they were joined. An error is about the latest one.
#[derive(Default)]
pub struct Reader {
    sets: Vec<Samples>,
    /// The count of the set being read; 0 between sets.
    promised: usize,
    labels: Vec<u8>,
    bits: Vec<u64>,
    /// Rows still to come in the sample being read.
    rows_left: usize,
    line: u64,
    /// The line of the latest word.
    word_line: u64,
}

impl Reader {
    /// The sets that were read: at least `least_sets`, and at most two.
    pub fn finish(self, least_sets: usize) -> Result<Vec<Samples>> {
        let (read, promised) = (self.labels.len() - usize::from(self.rows_left > 0), self.promised);
        let fault = match self.sets.len() {
            _ if promised > 0 => TextFault::TooFew { read, promised },
            0 => TextFault::Empty,
            sets if sets < least_sets => TextFault::NoTestSet,
            _ => return Ok(self.sets),
        };
        Err(fault.at(Place::Line(self.word_line)))
    }

    pub fn read(&mut self, source: Source) -> Result<()> {
        let mut source = source.decoded()?;
        (self.line, self.word_line) = (1, 1);
        let mut buffer = vec![0; BUFFER];
        let mut len = 0;
        loop {
            let added = source.read(&mut buffer[len..]).map_err(|error| source.explain(error))?;
            len += added;
            // The last word may go on in the next read.
            let whole = match buffer[..len].iter().rposition(|&byte| is_space(byte)) {
                _ if added == 0 => len,
                Some(space) if len - space <= MAX_WORD => space + 1,
                None if len <= MAX_WORD => 0,
                _ => len,
            };
            self.take_words(&buffer[..whole])?;
            if added == 0 {
                return Ok(());
            }
            buffer.copy_within(whole..len, 0);
            len -= whole;
        }
    }

    fn take_words(&mut self, mut text: &[u8]) -> Result<()> {
        while let Some(&first) = text.first() {
            if self.rows_left > 0
                && let Some((row, [after, ..])) = text.split_first_chunk()
                && is_space(*after)
                && let Some(ink) = ink_of(row)
            {
                self.word_line = self.line;
                self.take_row(ink);
                self.line += u64::from(*after == b'\n');
                text = &text[SIDE + 1..];
            } else if let Some(len) = space_at(text) {
                self.line += u64::from(
                    first == b'\n' || first == b'\r' && text.get(1).is_some_and(|c| !is_space(*c)),
                );
                text = &text[len..];
            } else {
                let end = (0..text.len()).find(|&i| space_at(&text[i..]).is_some());
                let word;
                (word, text) = text.split_at(end.unwrap_or(text.len()));
                self.word_line = self.line;
                self.take_word(word).map_err(|error| error.at(Place::Line(self.line)))?;
            }
        }
        Ok(())
    }

    fn take_word(&mut self, word: &[u8]) -> Result<()> {
        if self.promised == 0 {
            return self.take_count(word);
        }
        if self.rows_left == 0 {
            return self.take_label(word);
        }
        let ends_set = self.rows_left == 1 && self.labels.len() == self.promised;
        match word.split_first_chunk().and_then(|(row, rest)| Some((ink_of(row)?, rest))) {
            Some((ink, [])) => self.take_row(ink),
            // `cat` joins the next count to the last row of a file without a final newline.
            Some((ink, rest)) if ends_set && self.sets.is_empty() && number(rest).is_some() => {
                self.take_row(ink);
                self.take_count(rest)?;
            }
            _ => return Err(self.row_fault(word).into()),
        }
        Ok(())
    }

    fn take_count(&mut self, word: &[u8]) -> Result<()> {
        let found = quote(word);
        match (number(word), &self.sets[..]) {
            (_, [_, test]) => Err(TextFault::TooMany { found, promised: test.labels.len() }.into()),
            (Some(count @ 1..), _) => {
                check_size(count, DIGIT_PIXELS).map(|()| self.promised = count)
            }
            _ => Err(TextFault::NoCount { found, before: self.count_before() }.into()),
        }
    }

    fn take_label(&mut self, word: &[u8]) -> Result<()> {
        let Some(label @ 0..=9) = number(word) else {
            let (sample, promised) = (self.labels.len() + 1, self.promised);
            let before = self.count_before().filter(|_| sample == 1 && number(word).is_none());
            return Err(TextFault::NoLabel { found: quote(word), sample, promised, before }.into());
        };
        // Room is made as samples come, because the count may lie.
        memory::reserve(&mut self.bits, WORDS)?;
        memory::reserve(&mut self.labels, 1)?;
        self.bits.extend([0; WORDS]);
        self.labels.push(label as u8);
        self.rows_left = SIDE;
        Ok(())
    }

    #[inline(always)]
    fn take_row(&mut self, ink: u32) {
        let offset = (SIDE - self.rows_left) * SIDE;
        let sample = self.bits.last_chunk_mut::<WORDS>().expect("made with the label");
        let placed = u128::from(ink) << (offset % 64);
        sample[offset / 64] |= (placed as u64).to_le();
        sample[offset / 64 + 1] |= ((placed >> 64) as u64).to_le();
        self.rows_left -= 1;
        if self.rows_left == 0 && self.labels.len() == self.promised {
            self.end_set();
        }
    }

    fn end_set(&mut self) {
        let bits = Rows::from_padded(std::mem::take(&mut self.bits), DIGIT_PIXELS / 8);
        self.sets.push(Samples {
            images: Images::packed(Shape::DIGIT, Scale::Ink, Cow::Owned(bits)),
            labels: std::mem::take(&mut self.labels),
        });
        self.promised = 0;
    }

    fn count_before(&self) -> Option<usize> {
        self.sets.first().map(|set| set.labels.len())
    }

    fn row_fault(&self, word: &[u8]) -> TextFault {
        let (row, sample) = (SIDE - self.rows_left + 1, self.labels.len());
        match (1..).zip(String::from_utf8_lossy(word).chars()).find(|(_, c)| !".#".contains(*c)) {
            _ if number(word).is_some() => {
                TextFault::NoRow { found: quote(word), row, sample, promised: self.promised }
            }
            Some((column, found)) => TextFault::OtherCharacter { found, row, sample, column },
            None => TextFault::RowLength { found: word.len(), row, sample },
        }
    }
}

#[inline(always)]
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// The length of the space that `text` starts with.
#[inline(always)]
fn space_at(text: &[u8]) -> Option<usize> {
    match text[0] {
        byte if byte.is_ascii() => is_space(byte).then_some(1),
        _ => WIDE_SPACES.iter().find(|space| text.starts_with(space)).map(|space| space.len()),
    }
}

/// A whole number without a minus; one too large to hold counts as the largest.
fn number(word: &[u8]) -> Option<usize> {
    match str::from_utf8(word).ok()?.parse() {
        Ok(number) => Some(number),
        Err(error) => (*std::num::ParseIntError::kind(&error)
            == std::num::IntErrorKind::PosOverflow)
            .then_some(usize::MAX),
    }
}

/// A bit for each `#`, or `None` if there is any character but `.` and `#`.
#[inline(always)]
fn ink_of(row: &[u8; SIDE]) -> Option<u32> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    /// Multiplying by this gathers the lowest bit of each byte into the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let (mut ink, mut wrong) = (0, 0);
    for start in [0, 8, 16, SIDE - 8] {
        let eight = u64::from_le_bytes(*row[start..].first_chunk()?);
        // Of the two characters only '#' is odd.
        let odd = eight & ONES;
        wrong |= eight ^ (ONES * u64::from(b'.')) ^ (odd * u64::from(b'.' ^ b'#'));
        ink |= (odd.wrapping_mul(GATHER) >> 56) << start;
    }
    (wrong == 0).then_some(ink as u32)
}

pub fn write(images: &Images, labels: &[u8], threshold: u8) -> Result<Vec<u8>> {
    if images.shape() != Shape::DIGIT {
        return Err(TextFault::OtherShape(images.shape()).into());
    }
    images.need_pixels(|| "course text".into())?;
    check_threshold(images, threshold)?;
    let mut text = memory::with_capacity(20 + images.len() * (2 + SIDE * (SIDE + 1)))?;
    let mut scratch = Vec::new();
    writeln!(text, "{}", images.len()).expect("a Vec takes every write");
    for (number, label) in (0..images.len()).zip(labels) {
        writeln!(text, "{label}").expect("a Vec takes every write");
        for row in images.image(number, &mut scratch).as_chunks::<SIDE>().0 {
            text.extend(row.map(|pixel| if pixel >= threshold { b'#' } else { b'.' }));
            text.push(b'\n');
        }
    }
    Ok(text)
}
