//! Chooses among a line's candidates, and says how likely the choice is to be right.
//!
//! A *step* reads some neighbouring parts in one way, and a reading is a path of steps from the
//! first part to the last. The cheapest path is chosen. Its chance is the weight of all the paths
//! that spell the same digits over the weight of all paths, where a path weighs e^-cost.

use std::ops::Range;

use super::candidates::Row;
use super::costs::{self, total};
use super::evidence::{DIGITS, Evidence};

#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    Digit { candidate: usize, digit: usize },
    Other { candidate: usize },
    Scrap,
}

#[derive(Clone)]
pub struct Step {
    pub parts: Range<usize>,
    pub reading: Reading,
    pub cost: f32,
}

/// The steps chosen for a stretch of a line: parts that share no candidate with any others.
pub struct Choice {
    pub steps: Vec<Step>,
    pub chance: f32,
}

pub fn choose(row: &Row, evidence: &[Evidence]) -> Vec<Choice> {
    let steps = steps(row, evidence);
    let mut reach = 0;
    let stretches = steps.chunk_by(|step, next| {
        reach = reach.max(step.parts.end);
        next.parts.start < reach
    });
    let choice = |stretch: &[Step]| {
        let steps = cheapest(stretch);
        let digits = Vec::from_iter(steps.iter().filter_map(Step::digit));
        Choice { steps, chance: chance(stretch, &digits) }
    };
    stretches.map(choice).collect()
}

/// The chance of each digit, if a candidate is rightly cut. What they leave is that of no digit.
pub fn chances(row: &Row, evidence: &[Evidence], candidate: usize) -> [f32; DIGITS] {
    let steps = Vec::from_iter(steps_of(row, evidence, candidate));
    let all = steps.iter().map(|step| step.cost).fold(f32::INFINITY, either);
    std::array::from_fn(|digit| {
        let own = steps.iter().find(|step| step.digit() == Some(digit));
        own.map_or(0.0, |step| (all - step.cost).exp())
    })
}

impl Step {
    pub fn digit(&self) -> Option<usize> {
        if let Reading::Digit { digit, .. } = self.reading { Some(digit) } else { None }
    }
}

/// In the order of their first parts. Each part is a step by itself, so there is always a path.
pub fn steps(row: &Row, evidence: &[Evidence]) -> Vec<Step> {
    let shapes = row.parts.iter().map(|(shape, _)| shape).enumerate();
    let scraps = shapes.filter(|(_, shape)| costs::may_be_scrap(shape)).map(|(part, shape)| Step {
        parts: part..part + 1,
        reading: Reading::Scrap,
        cost: total(&costs::of_scrap(shape)),
    });
    let wholes = (0..row.candidates.len()).flat_map(|number| steps_of(row, evidence, number));
    let mut steps = Vec::from_iter(scraps.chain(wholes));
    steps.sort_by_key(|step| step.parts.start);
    steps
}

fn steps_of(row: &Row, evidence: &[Evidence], candidate: usize) -> impl Iterator<Item = Step> {
    let (own, evidence) = (&row.candidates[candidate], &evidence[candidate]);
    let near = (0..DIGITS).filter(|&digit| evidence.digits[digit].is_finite());
    near.map(move |digit| {
        (Reading::Digit { candidate, digit }, total(&costs::of_digit(own, evidence, digit)))
    })
    .chain([(Reading::Other { candidate }, total(&costs::of_other(own, evidence)))])
    .map(|(reading, cost)| Step { parts: own.parts.clone(), reading, cost })
}

/// A stretch's first part, and its number of parts.
fn extent(steps: &[Step]) -> (usize, usize) {
    let first = steps[0].parts.start;
    (first, steps[steps.len() - 1].parts.start + 1 - first)
}

fn cheapest(steps: &[Step]) -> Vec<Step> {
    let (first, length) = extent(steps);
    let mut best = vec![(f32::INFINITY, None); length + 1];
    best[0].0 = 0.0;
    for step in steps {
        let cost = best[step.parts.start - first].0 + step.cost;
        if cost < best[step.parts.end - first].0 {
            best[step.parts.end - first] = (cost, Some(step));
        }
    }
    let back = std::iter::successors(best[length].1, |step| best[step.parts.start - first].1);
    let mut path = Vec::from_iter(back.cloned());
    path.reverse();
    path
}

fn chance(steps: &[Step], digits: &[usize]) -> f32 {
    let (first, length) = extent(steps);
    let mut all = vec![f32::INFINITY; length + 1];
    // For the paths up to each part: those that have spelt each number of the digits.
    let mut spelling: Vec<Vec<(usize, f32)>> = vec![Vec::new(); length + 1];
    (all[0], spelling[0]) = (0.0, vec![(0, 0.0)]);
    for step in steps {
        let (from, to) = (step.parts.start - first, step.parts.end - first);
        all[to] = either(all[to], all[from] + step.cost);
        let [before, after] = spelling.get_disjoint_mut([from, to]).expect("a step has a part");
        for &(spelt, cost) in &*before {
            let spelt = match step.digit() {
                _ if cost > all[from] + NEGLIGIBLE => continue,
                Some(digit) if digits.get(spelt) != Some(&digit) => continue,
                digit => spelt + usize::from(digit.is_some()),
            };
            match after.iter_mut().find(|path| path.0 == spelt) {
                Some(path) => path.1 = either(path.1, cost + step.cost),
                None => after.push((spelt, cost + step.cost)),
            }
        }
    }
    let whole = spelling[length].iter().find(|path| path.0 == digits.len());
    whole.map_or(0.0, |path| (all[length] - path.1).exp().min(1.0))
}

/// Paths that cost this much more than the rest are not followed, which keeps the work linear.
const NEGLIGIBLE: f32 = 40.0;

/// The cost whose weight is the sum of the weights of two.
fn either(a: f32, b: f32) -> f32 {
    a.min(b) - (-(a - b).abs()).exp().ln_1p()
}
