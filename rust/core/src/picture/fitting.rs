//! Every way to read a picture, with its cost taken apart: what the weights are fitted to.

use std::ops::Range;

use super::choice::{Reading, steps};
use super::costs::{self, Term};
use super::evidence::Judges;
use super::sheet::Sheet;
use crate::runtime::error::Result;
use crate::runtime::job::Job;

pub struct ItemisedStep {
    /// Counted through all the lines.
    pub parts: Range<usize>,
    pub digit: Option<usize>,
    pub terms: Vec<Term>,
}

pub fn itemised_steps(job: &Job, sheet: &Sheet, judges: Judges) -> Result<Vec<ItemisedStep>> {
    let (mut all, mut before) = (Vec::new(), 0);
    for row in &sheet.rows {
        let evidence = judges.judge(job, &[row])?;
        all.extend(steps(row, &evidence).into_iter().map(|step| {
            let terms = match step.reading {
                Reading::Digit { candidate, digit } => {
                    costs::of_digit(&row.candidates[candidate], &evidence[candidate], digit).into()
                }
                Reading::Other { candidate } => {
                    costs::of_other(&row.candidates[candidate], &evidence[candidate]).into()
                }
                Reading::Scrap => costs::of_scrap(&row.parts[step.parts.start].0).into(),
            };
            let parts = before + step.parts.start..before + step.parts.end;
            ItemisedStep { parts, digit: step.digit(), terms }
        }));
        before += row.parts.len();
    }
    Ok(all)
}
