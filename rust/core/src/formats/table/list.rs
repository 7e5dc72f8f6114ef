//! A file of labels alone: one on each line, perhaps below a header and after its image's id.

use csv::ByteRecord;

use super::columns::{is_id_name, is_label_name};
use super::header::MAX_PREAMBLE;
use super::{Records, TableFault, Texts, cell};
use crate::formats::Source;
use crate::runtime::error::{Fault, Place, Result};
use crate::runtime::limits::check_size;
use crate::runtime::memory;

pub struct List {
    pub labels: Vec<String>,
    pub ids: Option<Vec<String>>,
}

/// Only the number of `images` can tell a header of unknown names from a label.
pub fn read_list(source: Source, images: usize) -> Result<List> {
    let mut records = Records::narrow(source.refuse_strays()?.decoded()?);
    let named = named_columns(&mut records)?;
    let (mut lines, mut record) = (Vec::new(), ByteRecord::new());
    while records.next(&mut record)? {
        let cells: ByteRecord = match named {
            Some(both) => both.iter().map(|&c| record.get(c).unwrap_or_default()).collect(),
            None => record.iter().take(cell::width(&record)).collect(),
        };
        if cells.len() > 2 {
            return Err(TableFault::NoList.at(Place::Row(records.row)));
        }
        check_size(lines.len() + 1, 1)?;
        memory::reserve(&mut lines, 1)?;
        lines.push((records.row, cells));
    }
    let width = lines.iter().map(|(_, line)| line.len()).max().ok_or(TableFault::NoList)?;
    let has_header = named.is_none() && lines.len() == images + 1 && may_be_header(&lines[0].1);
    let lines = &lines[usize::from(has_header)..];
    let (mut ids, mut labels) = (Texts::new(0), Texts::new(width - 1));
    for (row, line) in lines {
        if line.len() < width {
            return Err(TableFault::NoLabel.at(Place::Row(*row)));
        }
        ids.push(line)?;
        labels.push(line)?;
    }
    labels.column = named.map_or(labels.column, |[_, label]| label);
    let rows = memory::collect(lines.iter().map(|&(row, _)| row))?;
    let labels = labels.labels(&rows)?.ok_or(TableFault::NoList)?;
    Ok(List { labels, ids: ids.ids(false).filter(|_| width == 2) })
}

/// The columns of the ids and the labels, if a header names both. Reading goes on below it.
fn named_columns(records: &mut Records) -> Result<Option<[usize; 2]>> {
    let (mut passed, mut record) = (Vec::new(), ByteRecord::new());
    while passed.len() < MAX_PREAMBLE && records.next(&mut record)? {
        let names = Vec::from_iter(record.iter().map(cell::name));
        let id = names.iter().position(|name| is_id_name(name));
        let labels = Vec::from_iter((0..names.len()).filter(|&c| is_label_name(&names[c])));
        if let (Some(id), &[label]) = (id.or(names[0].is_empty().then_some(0)), &labels[..]) {
            return Ok(Some([id, label]));
        }
        passed.push((records.row, record.clone()));
    }
    records.put_back(passed);
    Ok(None)
}

/// pandas calls a column without a name 0. Ids alone are no labels.
fn may_be_header(line: &ByteRecord) -> bool {
    let name = line.iter().next_back().unwrap_or_default();
    name == b"0" || cell::number(name).is_none() && !is_id_name(&cell::name(name))
}
