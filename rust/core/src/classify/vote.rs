//! From neighbours to a class: the heaviest wins, and among equals the one that comes first.

use super::ModelFault;
use crate::runtime::error::Result;
use crate::runtime::memory;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weights {
    #[default]
    Uniform,
    /// One over the distance. If any neighbour is at distance zero, only those vote.
    Distance,
}

impl Weights {
    pub fn named(name: &str) -> Result<Self> {
        match name {
            "uniform" => Ok(Self::Uniform),
            "distance" => Ok(Self::Distance),
            _ => Err(ModelFault::NoSuchWeights(name.into()).into()),
        }
    }
}

/// Counts one vote at a time, in a time that does not depend on the number of classes.
pub struct Tally {
    weights: Weights,
    totals: Vec<f64>,
    /// The classes that got votes, in the order in which they first did.
    voted_for: Vec<u32>,
}

impl Tally {
    pub fn new(classes: usize, weights: Weights) -> Result<Self> {
        let voted_for = memory::with_capacity(classes)?;
        Ok(Self { weights, totals: memory::zeroed(classes)?, voted_for })
    }

    /// Returns the winner among some (class, distance), which are in order and not none.
    #[inline(always)]
    pub fn count(&mut self, neighbours: impl Iterator<Item = (u32, f64)>) -> u32 {
        for class in self.voted_for.drain(..) {
            self.totals[class as usize] = 0.0;
        }
        let (mut exact_match, mut unit) = (false, None);
        for (class, distance) in neighbours {
            exact_match |= distance == 0.0;
            // The inverses of tiny distances would overflow, so they are in units of the nearest.
            let unit = *unit.get_or_insert(if distance < 1e-200 { distance } else { 1.0 });
            let weight = match self.weights {
                Weights::Uniform => 1.0,
                Weights::Distance if distance == 0.0 => 1.0,
                Weights::Distance if exact_match => break,
                Weights::Distance => (unit / distance).max(f64::MIN_POSITIVE),
            };
            let total = &mut self.totals[class as usize];
            if *total == 0.0 {
                self.voted_for.push(class);
            }
            *total += weight;
        }
        let total = |class: u32| self.totals[class as usize];
        let heavier = |best, class| if total(class) > total(best) { class } else { best };
        self.voted_for.iter().copied().fold(self.voted_for[0], heavier)
    }

    /// Gives a class's share of the last vote.
    pub fn shares(&self) -> impl Fn(u32) -> f64 {
        let all: f64 = self.voted_for.iter().map(|&class| self.totals[class as usize]).sum();
        move |class| self.totals[class as usize] / all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn winner(weights: Weights, neighbours: &[(u32, f64)]) -> u32 {
        Tally::new(10, weights).unwrap().count(neighbours.iter().copied())
    }

    #[test]
    fn equally_common_labels_go_to_the_first() {
        let rest = [(3, 131.0), (1, 140.0), (2, 140.0)];
        let vote = |first: [_; 2]| winner(Weights::Uniform, &[&first[..], &rest].concat());
        assert_eq!(vote([(3, 120.0), (2, 125.0)]), 3);
        assert_eq!(vote([(2, 120.0), (3, 120.0)]), 2);
    }

    #[test]
    fn distance_weights_favour_the_near() {
        assert_eq!(winner(Weights::Distance, &[(1, 1.0), (2, 3.0), (2, 3.0)]), 1);
        assert_eq!(winner(Weights::Distance, &[(1, 2.0), (2, 3.0), (2, 3.0)]), 2);
        assert_eq!(winner(Weights::Distance, &[(1, 0.0), (2, 0.1), (2, 0.1)]), 1);
    }
}
