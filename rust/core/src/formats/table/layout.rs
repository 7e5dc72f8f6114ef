//! Works out from a table's first rows which columns are pixels and which is the label.

use csv::ByteRecord;

use super::TableFault;
use crate::runtime::error::Result;

const LABEL_NAMES: [&str; 7] = ["label", "labels", "class", "target", "digit", "category", "y"];
/// Row numbers, which pandas writes under no name and reads back as "Unnamed: 0".
const INDEX_NAMES: [&str; 6] = ["", "unnamed: 0", "unnamed: 0.1", "id", "imageid", "index"];
/// A row this long that only counts up is pandas' default header, not an image.
const MIN_COUNTING_HEADER: usize = 16;

pub struct Layout {
    pub header: Option<ByteRecord>,
    pub width: usize,
    pub pixels: Vec<usize>,
    pub label: Option<usize>,
    /// Nothing but convention says that the label comes first.
    pub label_is_assumed: bool,
}

impl Layout {
    /// `known` is the number of pixels, if the caller knows it.
    pub fn find(preamble: &[ByteRecord], first: &ByteRecord, known: Option<usize>) -> Result<Self> {
        let fullest = preamble.iter().max_by_key(|record| filled(record).count());
        let header = fullest.filter(|record| 2 * filled(record).count() > filled(first).count());
        let width = filled(header.unwrap_or(first)).last().map_or(0, |(column, _)| column + 1);
        let names: Vec<_> = header.into_iter().flatten().take(width).map(name).collect();
        let named = |column: usize, among: &[&str]| {
            names.get(column).is_some_and(|n| among.contains(&&**n))
        };
        let mut pixels: Vec<_> =
            (0..width).skip_while(|&column| named(column, &INDEX_NAMES)).collect();

        let labels: Vec<_> = pixels.iter().copied().filter(|&c| named(c, &LABEL_NAMES)).collect();
        let names_pixels =
            names.iter().any(|name| !name.is_empty() && number(name.as_bytes()).is_none());
        let is_word = |column: &&usize| match names.get(**column) {
            Some(name) if names_pixels => !name.contains(|c: char| c.is_ascii_digit()),
            _ => first.get(**column).is_some_and(|cell| !cell.is_empty() && number(cell).is_none()),
        };
        // One word at an edge, among numbers or numbered names, marks the label.
        let word = match pixels.iter().filter(is_word).collect::<Vec<_>>()[..] {
            [only] if Some(only) == pixels.first() || Some(only) == pixels.last() => Some(*only),
            _ => None,
        };
        let (count, fewer) = (pixels.len(), pixels.len().saturating_sub(1));
        let (label, label_is_assumed) = match (&labels[..], word) {
            ([one, other, ..], _) => {
                return Err(TableFault::TwoLabels(one + 1, other + 1).into());
            }
            ([label], _) => (Some(*label), false),
            _ if known == Some(count) || known != Some(fewer) && is_square(count) => (None, false),
            (_, Some(label)) => (Some(label), false),
            _ if known == Some(fewer) || is_square(fewer) || is_colour(fewer) => {
                (pixels.first().copied(), true)
            }
            _ if names_pixels || is_colour(count) => (None, false),
            _ => return Err(TableFault::NoImageShape(count).into()),
        };
        pixels.retain(|&column| Some(column) != label);
        let whole_image = |count| known == Some(count) || is_square(count) || is_colour(count);
        if let Some(numbered) = numbered_columns(&names, &pixels)
            && (numbered.len() == pixels.len()
                || label.is_some() && whole_image(numbered.len()) && !whole_image(pixels.len()))
        {
            pixels = numbered;
        }
        // Rows are told from titles by having more numbers than words.
        if pixels.len() < 2 {
            return Err(TableFault::TooNarrow.into());
        }
        Ok(Self { header: header.cloned(), width, pixels, label, label_is_assumed })
    }
}

/// The columns named like the middle one, as in "pixel7" or "1x7", in the order of their numbers.
/// The others hold notes.
fn numbered_columns(names: &[String], columns: &[usize]) -> Option<Vec<usize>> {
    let pattern = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let numbers = |name: &str| -> Vec<u64> {
        name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    let middle = names.get(*columns.get(columns.len() / 2)?)?;
    let (usual, count) = (pattern(middle), numbers(middle).len());
    let alike = |&column: &usize| {
        pattern(&names[column]) == usual && numbers(&names[column]).len() == count
    };
    let mut numbered: Vec<_> = columns.iter().copied().filter(alike).collect();
    numbered.sort_by_cached_key(|&column| numbers(&names[column]));
    (count == 1 || count == 2 && usual == "x").then_some(numbered)
}

fn is_square(pixels: usize) -> bool {
    pixels.isqrt().pow(2) == pixels
}

fn is_colour(pixels: usize) -> bool {
    pixels.is_multiple_of(3) && is_square(pixels / 3)
}

/// The commonest separator. Commas come after the others, as they may be decimal commas.
pub fn delimiter(head: &[u8]) -> u8 {
    let count = |separator: u8| head.iter().filter(|&&byte| byte == separator).count();
    let separators = [b'\t', b';', b'|', b',', b' '];
    let most = separators.map(count).into_iter().max().unwrap_or(0);
    // Cells may be padded with many spaces, so spaces only separate where next to nothing else does.
    let common =
        |&separator: &u8| count(separator) * if most == count(b' ') { 32 } else { 3 } >= most;
    separators.into_iter().find(common).unwrap_or(b',')
}

/// Whether this is a row of pixels, and not a title or a header.
pub fn is_data(record: &ByteRecord) -> bool {
    let cells = filled(record).count();
    let numbers: Vec<_> = filled(record).filter_map(|(_, cell)| number(cell)).collect();
    let counts_up = numbers.len() >= MIN_COUNTING_HEADER
        && numbers[0] <= 1.0
        && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0);
    cells > 1 && 2 * numbers.len() > cells && !counts_up
}

/// The cells that are not blank, with their columns.
pub fn filled(record: &ByteRecord) -> impl Iterator<Item = (usize, &[u8])> {
    record.iter().enumerate().filter(|(_, cell)| !cell.trim_ascii().is_empty())
}

pub fn number(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?.trim();
    // "12,0" has a decimal comma; "1,000" could be a thousand, and is left unread.
    let whole = [",0", ",00"].iter().find_map(|decimals| text.strip_suffix(decimals));
    whole.unwrap_or(text).parse().ok().filter(|x: &f64| x.is_finite())
}

fn name(cell: &[u8]) -> String {
    // numpy's `savetxt` puts "# " before a header.
    String::from_utf8_lossy(cell).trim_start_matches('#').trim().to_lowercase()
}
