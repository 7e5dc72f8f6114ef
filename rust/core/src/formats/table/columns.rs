//! What a table's columns are, as far as their names and the user say.

use std::collections::HashMap;

use super::{Header, TableFault};
use crate::formats::quote;

const LABEL_NAMES: [&str; 7] = ["label", "labels", "class", "target", "digit", "category", "y"];
/// The likeliest to be a row's own name come first.
const ID_NAMES: [&str; 8] = ["id", "imageid", "rowid", "filename", "file", "path", "index", "idx"];
const NOTE_NAMES: [&str; 14] = [
    "note", "notes", "comment", "comments", "fold", "kfold", "split", "set", "istrain", "istest",
    "usage", "source", "writer", "date",
];
const MEASURES: [&str; 3] = ["weight", "width", "height"];
/// Fewer names than this that differ only in a number, as "note1" and "note2" do, are not pixels.
const MIN_SERIES: usize = 4;

/// What the caller knows of a table.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// The size of the training images, where these are to be compared with them.
    pub pixels: Option<usize>,
    pub label: Option<LabelColumn<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LabelColumn<'a> {
    First,
    Last,
    None,
    Named(&'a str),
}

impl<'a> From<&'a str> for LabelColumn<'a> {
    fn from(word: &'a str) -> Self {
        match word.to_lowercase().as_str() {
            "first" => Self::First,
            "last" => Self::Last,
            "none" => Self::None,
            _ => Self::Named(word),
        }
    }
}

pub enum Label<Column> {
    Absent,
    Sure(Column),
    /// The one word among numbered names. It may still turn out to hold ids.
    Likely(Column),
    /// The first of these, the last or neither; only the values can tell.
    AtAnEnd([Column; 2]),
}

impl<Column> Label<Column> {
    pub fn map<T>(self, change: impl Fn(Column) -> T) -> Label<T> {
        match self {
            Self::Absent => Label::Absent,
            Self::Sure(column) => Label::Sure(change(column)),
            Self::Likely(column) => Label::Likely(change(column)),
            Self::AtAnEnd(both) => Label::AtAnEnd(both.map(change)),
        }
    }

    pub fn columns(&mut self) -> &mut [Column] {
        match self {
            Self::Absent => &mut [],
            Self::Sure(column) | Self::Likely(column) => std::slice::from_mut(column),
            Self::AtAnEnd(both) => both,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Pixel,
    Label,
    Id,
    Note,
    /// Any other name that is not numbered as the pixels are.
    Word,
}

/// Columns that are in none of these are skipped.
pub struct Columns {
    /// In the image's order.
    pub pixels: Vec<usize>,
    pub label: Label<usize>,
    pub id: Option<usize>,
}

impl Columns {
    pub fn find(header: &Header, hints: Hints) -> Result<Self, TableFault> {
        let mut roles = roles(header);
        if starts_with_ids(header, hints) {
            roles[0] = Role::Id;
        }
        let with = |role| Vec::from_iter((0..header.width).filter(|&c| roles[c] == role));
        let name = |column: usize| header.names.get(column).map_or("", String::as_str);
        let quoted = |column| format!("the column {}", quote(name(column).as_bytes()));
        let mut pixels = with(Role::Pixel);
        let [first, .., last] = pixels[..] else { return Err(TableFault::TooNarrow) };

        let mut not_ids = (0..header.width).filter(|&column| roles[column] != Role::Id);
        let chosen = hints.label.and_then(|wanted| match wanted {
            LabelColumn::First => not_ids.next(),
            LabelColumn::Last => not_ids.next_back(),
            LabelColumn::None => None,
            LabelColumn::Named(word) => header.names.iter().position(|n| *n == word.to_lowercase()),
        });
        // One option serves a labelled training table and an unlabelled test table.
        let spares_none = hints.pixels == Some(pixels.len());
        let chosen = chosen.filter(|&column| !(spares_none && roles[column] == Role::Pixel));
        let mut label = match (chosen, hints.label, &with(Role::Label)[..], &with(Role::Word)[..]) {
            (Some(column), ..) if is_pixel_name(name(column)) => {
                return Err(TableFault::PixelAsLabel(quoted(column)));
            }
            (Some(column), ..) => Label::Sure(column),
            (_, Some(LabelColumn::None), ..) => Label::Absent,
            (_, Some(LabelColumn::Named(word)), ..) if !spares_none => {
                return Err(TableFault::NoSuchColumn(quote(word.as_bytes())));
            }
            (_, _, &[one, other, ..], _) | (_, _, [], &[one, other, ..]) => {
                return Err(TableFault::TwoLabels(quoted(one), quoted(other)));
            }
            (_, _, &[column], _) => Label::Sure(column),
            (_, _, _, &[column]) => Label::Likely(column),
            _ if is_pixel_name(name(first)) || pixels.len() == 2 => Label::Absent,
            _ => Label::AtAnEnd([first, last]),
        };
        let aside = label.columns().to_vec();
        if let Some(stray) = (first..last).find(|c| roles[*c] == Role::Word && !aside.contains(c)) {
            return Err(TableFault::AmongPixels(quoted(stray)));
        }
        pixels.retain(|column| !aside.contains(column));
        if pixels.len() < 2 && aside.len() < 2 {
            return Err(TableFault::TooNarrow);
        }
        sort_by_number(&mut pixels, &header.names);
        let rank = |&column: &usize| {
            let known = ID_NAMES.iter().position(|id| *id == letters(name(column)));
            known.unwrap_or(ID_NAMES.len() + usize::from(header.is_unnamed(column)))
        };
        let id = with(Role::Id).into_iter().filter(|c| !aside.contains(c)).min_by_key(rank);
        Ok(Self { pixels, label, id })
    }
}

/// Whether a table without a header is as wide as an id, a label and an image, and nothing else.
pub fn starts_with_ids(header: &Header, hints: Hints) -> bool {
    let spares = |others| is_whole_image(header.width.saturating_sub(others), hints.pixels);
    header.names.is_empty() && hints.label.is_none() && spares(2) && !spares(1) && !spares(0)
}

/// Where most names are numbered, only those are pixels. Otherwise all are that say nothing else.
fn roles(header: &Header) -> Vec<Role> {
    if header.names.is_empty() {
        return vec![Role::Pixel; header.width];
    }
    let leading = (0..header.width).take_while(|&column| header.is_unnamed(column)).count();
    let series =
        Vec::from_iter(header.names.iter().map(|name| is_numbered(name).then(|| letters(name))));
    let mut sizes = HashMap::new();
    series.iter().flatten().for_each(|stem| *sizes.entry(stem).or_insert(0) += 1);
    let least = sizes.values().max().map_or(0, |&most| MIN_SERIES.min(most)).max(2);
    // Beside columns that are called pixels, no other series is.
    let says_pixel = |column: usize| is_pixel_name(&header.names[column]);
    let most_say_pixel = 2 * (0..header.width).filter(|&c| says_pixel(c)).count() > header.width;
    // "y1" is a pen's position, but "label_1" and "fold1" are what they say.
    let is_other =
        |stem: &str| stem != "y" && LABEL_NAMES.contains(&stem) || NOTE_NAMES.contains(&stem);
    let in_series = |column: usize| {
        series[column].as_ref().is_some_and(|stem| sizes[stem] >= least && !is_other(stem))
            && (says_pixel(column) || !most_say_pixel)
    };
    let is_mostly_numbered = 2 * (0..header.width).filter(|&c| in_series(c)).count() > header.width;
    // Among a spreadsheet's own letters, "Y" is no label and "ID" no id.
    let alphabet = Vec::from_iter(('a'..='z').map(String::from));
    let is_lettered = header.names.windows(alphabet.len()).any(|run| run == alphabet);
    let role = |(column, name): (usize, &String)| match () {
        () if column < leading => Role::Id,
        () if in_series(column) || (is_lettered && name.len() <= 3) => Role::Pixel,
        () if is_label_name(name) => Role::Label,
        () if is_id_name(name) => Role::Id,
        // Among other measurements, a width or a weight is one too.
        () if !is_mostly_numbered && MEASURES.contains(&&**name) => Role::Pixel,
        () if NOTE_NAMES.iter().chain(&MEASURES).any(|note| *note == letters(name)) => Role::Note,
        () if is_mostly_numbered => Role::Word,
        () => Role::Pixel,
    };
    header.names.iter().enumerate().map(role).collect()
}

pub fn is_label_name(name: &str) -> bool {
    LABEL_NAMES.contains(&without_id(name).unwrap_or(name))
}

pub fn is_id_name(name: &str) -> bool {
    !is_label_name(name) && (ID_NAMES.contains(&&*letters(name)) || without_id(name).is_some())
}

/// "writer" for "writer_id".
fn without_id(name: &str) -> Option<&str> {
    name.strip_suffix("id")?.strip_suffix(['_', ' ', '.', '-'])
}

/// Unlike "V1" or "0", which programs give to any column.
fn is_pixel_name(name: &str) -> bool {
    let stem = letters(name);
    is_numbered(name) && (stem.starts_with("pix") || stem == "px" || is_row_and_column(name))
}

/// "1x7", which R reads as "X1x7".
fn is_row_and_column(name: &str) -> bool {
    matches!(&*letters(name), "x" | "xx") && name.trim_start_matches('x').contains('x')
}

fn is_numbered(name: &str) -> bool {
    name.contains(|c: char| c.is_ascii_digit())
}

fn letters(name: &str) -> String {
    name.replace(|c: char| !c.is_alphabetic(), "")
}

/// Columns of one series, such as "pixel7" or "1x7", go in the order of their numbers.
fn sort_by_number(columns: &mut [usize], names: &[String]) {
    let numbers = |name: &str| -> Vec<u64> {
        name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
    };
    let Some(stem) = columns.first().and_then(|&first| names.get(first)).map(|n| letters(n)) else {
        return;
    };
    let key = |&column: &usize| numbers(&names[column]);
    let count = key(&columns[0]).len();
    let is_alike = |column: &usize| letters(&names[*column]) == stem && key(column).len() == count;
    // "p_0_0, p_1_0" is in order too: its names give the column before the row.
    let backwards = |column| Vec::from_iter(key(column).into_iter().rev());
    let is_in_order =
        !is_row_and_column(&names[columns[0]]) && columns.iter().is_sorted_by_key(backwards);
    if columns.iter().all(is_alike) && !is_in_order {
        columns.sort_by_cached_key(key);
    }
}

/// Whether so many pixels are the `known` number, or a square in grey or in three colours.
pub fn is_whole_image(pixels: usize, known: Option<usize>) -> bool {
    known == Some(pixels) || is_square(pixels) || pixels.is_multiple_of(3) && is_square(pixels / 3)
}

pub fn is_square(pixels: usize) -> bool {
    pixels.isqrt().pow(2) == pixels
}
