//! From neighbours to a label: the heaviest wins, and among equals the one that comes first.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Weights {
    #[default]
    Uniform,
    /// One over the distance. If any neighbour is at distance zero, only those vote.
    Distance,
}

#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub distance: f64,
    pub label: u32,
    pub index: u32,
}

/// Counts one vote at a time, in a time that does not depend on the number of classes.
pub struct Tally {
    weights: Weights,
    totals: Vec<f64>,
    /// The labels that got votes, in the order in which they first did.
    labels: Vec<u32>,
}

impl Tally {
    pub fn new(classes: usize, weights: Weights) -> Self {
        Self { weights, totals: vec![0.0; classes], labels: Vec::new() }
    }

    /// Returns the winner among `neighbours`, which are in order and not empty.
    pub fn count(&mut self, neighbours: &[Neighbour]) -> u32 {
        for label in self.labels.drain(..) {
            self.totals[label as usize] = 0.0;
        }
        let exact_match = neighbours[0].distance == 0.0;
        for neighbour in neighbours {
            let weight = match self.weights {
                Weights::Uniform => 1.0,
                Weights::Distance if neighbour.distance == 0.0 => 1.0,
                Weights::Distance if exact_match => break,
                Weights::Distance => neighbour.distance.recip(),
            };
            let total = &mut self.totals[neighbour.label as usize];
            if *total == 0.0 {
                self.labels.push(neighbour.label);
            }
            *total += weight;
        }
        let total = |label: u32| self.totals[label as usize];
        let heavier = |best, label| if total(label) > total(best) { label } else { best };
        self.labels.iter().copied().fold(self.labels[0], heavier)
    }

    /// Gives a class's share of the last vote.
    pub fn shares(&self) -> impl Fn(u32) -> f64 {
        let all: f64 = self.labels.iter().map(|&label| self.totals[label as usize]).sum();
        move |label| self.totals[label as usize] / all
    }

    pub fn classes(&self) -> u32 {
        self.totals.len() as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn winner(weights: Weights, neighbours: &[(u32, f64)]) -> u32 {
        let neighbour = |&(label, distance)| Neighbour { distance, label, index: 0 };
        Tally::new(10, weights).count(&Vec::from_iter(neighbours.iter().map(neighbour)))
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
