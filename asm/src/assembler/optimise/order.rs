//! Searches for a quick order of a block's operations.

use super::estimate::{Estimator, Operation};

struct Search<'a> {
    operations: &'a [Operation],
    residues: usize,
    estimator: &'a Estimator,
}

type Cost = (u64, u64);

impl Search<'_> {
    fn cost(&self, order: &[usize]) -> Cost {
        let operations: Vec<Operation> =
            order.iter().map(|&index| self.operations[index]).collect();
        self.estimator.cost(&operations, self.residues)
    }

    fn depends(&self, later: usize, earlier: usize) -> bool {
        earlier < later && self.operations[earlier].must_precede(&self.operations[later])
    }

    /// Always takes, of the operations that can go, the one with the longest chain still behind it.
    fn by_longest_chain(&self, product_weight: u32) -> Vec<usize> {
        let count = self.operations.len();
        let mut chains = vec![0; count];
        for index in (0..count).rev() {
            let after = (index..count)
                .filter(|&later| self.depends(later, index))
                .map(|later| chains[later]);
            let own = if self.operations[index].is_product { product_weight } else { 1 };
            chains[index] = own + after.max().unwrap_or(0);
        }
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(chains[index]));
        order
    }

    /// The order with one operation moved to another place, and with it those in between that must stay
    /// on its side.
    fn moved(&self, order: &[usize], from: usize, to: usize) -> Vec<usize> {
        let (mut order, span) = (order.to_vec(), from.min(to)..=from.max(to));
        let passed = &mut order[span];
        if to < from {
            passed.reverse();
        }
        let (mut carried, mut left) = (vec![passed[0]], Vec::new());
        for &other in &passed[1..] {
            let is_tied = carried.iter().any(|&own| self.depends(own.max(other), own.min(other)));
            if is_tied { carried.push(other) } else { left.push(other) }
        }
        passed.copy_from_slice(&[left, carried].concat());
        if to < from {
            passed.reverse();
        }
        order
    }

    /// Moves operations for as long as that helps, but tries no more than so many `moves`.
    fn improved(&self, mut order: Vec<usize>, mut moves: usize) -> (Cost, Vec<usize>) {
        let (mut cost, count) = (self.cost(&order), order.len());
        loop {
            let before = cost;
            let all = (0..count).flat_map(|from| (0..count).map(move |to| (from, to)));
            for (from, to) in all.take(moves) {
                let tried = self.moved(&order, from, to);
                let tried_cost = self.cost(&tried);
                if tried_cost < cost {
                    (cost, order) = (tried_cost, tried);
                }
            }
            moves = moves.saturating_sub(count * count);
            if cost == before {
                return (cost, order);
            }
        }
    }
}

/// The quickest order that was found, and its cycles.
pub fn quickest(
    operations: &[Operation],
    residues: usize,
    estimator: &Estimator,
    moves: usize,
) -> (u64, Vec<usize>) {
    let search = Search { operations, residues, estimator };
    let starts =
        [(0..operations.len()).collect(), search.by_longest_chain(1), search.by_longest_chain(4)];
    let ((cycles, _), order) =
        starts.map(|start| search.improved(start, moves)).into_iter().min().expect("three");
    (cycles, order)
}
