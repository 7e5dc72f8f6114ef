//! What one cell says.

use csv::ByteRecord;

use crate::formats::quote;

/// The usual ways to write a byte, which need no general parser.
#[inline(always)]
pub fn byte(cell: &[u8]) -> Option<u8> {
    let digit = |byte: u8| u16::from(byte - b'0');
    match *cell {
        [a @ b'0'..=b'9'] | [a @ b'0'..=b'9', b'.', b'0'] => Some(a - b'0'),
        [a @ b'0'..=b'9', b @ b'0'..=b'9'] => (digit(a) * 10 + digit(b)).try_into().ok(),
        [a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9'] => {
            (digit(a) * 100 + digit(b) * 10 + digit(c)).try_into().ok()
        }
        _ => None,
    }
}

/// True and False are 1 and 0.
pub fn number(cell: &[u8]) -> Option<f64> {
    let text = text(cell)?;
    let spelled_otherwise = || match text.split_once(',') {
        // "1,000" could be a thousand, and is left unread.
        Some((whole, decimals)) if decimals.len() == 3 && whole != "0" => None,
        Some((whole, decimals)) => format!("{whole}.{decimals}").parse().ok(),
        None if text.eq_ignore_ascii_case("true") => Some(1.0),
        None => text.eq_ignore_ascii_case("false").then_some(0.0),
    };
    text.parse().ok().or_else(spelled_otherwise).filter(|x: &f64| x.is_finite())
}

/// Without padding, or the byte-order mark that joining files leaves.
pub fn text(cell: &[u8]) -> Option<&str> {
    Some(str::from_utf8(cell).ok()?.trim_matches(|c: char| c.is_whitespace() || c == '\u{FEFF}'))
}

pub fn unquoted(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner,
        _ => cell,
    }
}

pub fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

/// The cells that are not blank.
pub fn filled(record: &ByteRecord) -> impl Iterator<Item = &[u8]> {
    record.iter().filter(|cell| !is_blank(cell))
}

/// Blank cells at the end do not count.
pub fn width(record: &ByteRecord) -> usize {
    record.len() - record.iter().rev().take_while(|cell| is_blank(cell)).count()
}

/// A cell of a header, in lower case and without numpy's "#".
pub fn name(cell: &[u8]) -> String {
    String::from_utf8_lossy(cell).trim_start_matches('#').trim().to_lowercase()
}

pub fn describe(cell: &[u8]) -> String {
    if is_blank(cell) { "an empty cell".into() } else { quote(cell.trim_ascii()) }
}
