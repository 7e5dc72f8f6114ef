//! Images as a table.

use csv::{ByteRecord, QuoteStyle, WriterBuilder};

use super::records::SEPARATORS;
use crate::images::Images;
use crate::runtime::error::Result;
use crate::runtime::job::Job;
use crate::runtime::memory;
use crate::with_values;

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
    // With its separator: a byte, or a float such as -1.2345678901234567e-100.
    let longest = if images.reals().is_some() { 25 } else { 4 };
    let room = memory::with_capacity((images.len() + 4) * longest * (pixels + 1) + label_bytes)?;
    // Unquoted, the separators in a label could pass for the table's own.
    let has_separator = |label: &String| label.bytes().any(|byte| SEPARATORS.contains(&byte));
    let style = match labels.is_some_and(|labels| labels.iter().any(has_separator)) {
        true => QuoteStyle::NonNumeric,
        false => QuoteStyle::Necessary,
    };
    let mut writer = WriterBuilder::new().delimiter(delimiter).quote_style(style).from_writer(room);
    let numerals: Vec<_> = (0..=255).map(|value: u8| value.to_string()).collect();
    let (mut record, mut scratch) = (ByteRecord::new(), Vec::new());
    record.extend(labels.map(|_| "label"));
    record.extend((0..pixels).map(|pixel| format!("pixel{pixel}")));
    writer.write_byte_record(&record).expect("a Vec takes every write");
    for number in 0..images.len() {
        job.check()?;
        record.clear();
        record.extend(labels.map(|labels| &labels[number]));
        match images.reals().map(|rows| rows.slice(number..number + 1)) {
            Some(row) => with_values!(row.values(), |row| record
                .extend(row.iter().map(|x| format!("{x:?}")))),
            None => record.extend(
                images.bytes(number, &mut scratch).iter().map(|&x| &numerals[usize::from(x)]),
            ),
        }
        writer.write_byte_record(&record).expect("a Vec takes every write");
    }
    Ok(writer.into_inner().expect("a Vec takes every write"))
}
