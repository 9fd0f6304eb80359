//! What the rows that may still be at work read and write, and whether a new row leaves that alone.
//!
//! Products begin and end in order. A result that has begun comes out a digit a cycle, so a later row can follow
//! behind it, as long as both start from the same digit.

use super::Doubt;
use super::numbers::{Number, Numbers, Relation};
use super::pointers::Choice;
use crate::spec::row::{Row, Unit, Wait};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Worker {
    /// With how many products have been issued since.
    Product(u32),
    /// The sum unit's newest row. Those before it are out of any later row's way.
    Sum,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Use {
    worker: Worker,
    number: Number,
    writes: bool,
    has_begun: bool,
}

/// What a row may read, and what it may write.
pub struct Touched {
    pub reads: Choice,
    pub writes: Choice,
}

#[derive(Clone, Default)]
pub struct Unfinished(Vec<Use>);

impl Unfinished {
    pub fn finish_all(&mut self) {
        self.0.clear();
    }

    fn await_product(&mut self, passed: u32) {
        self.0.retain(|it| !matches!(it.worker, Worker::Product(age) if age > passed));
        self.await_beginning(Worker::Product(passed));
    }

    fn await_beginning(&mut self, worker: Worker) {
        self.0.iter_mut().for_each(|it| it.has_begun |= it.worker == worker);
    }

    /// Takes account of all that the core waits for before it issues a row.
    pub fn wait_for(&mut self, row: &Row) {
        if row.waits.queued {
            self.await_product(row.waits.passes_products.into());
            if !row.waits.passes_sum {
                self.await_beginning(Worker::Sum);
            }
            return;
        }
        self.0.retain(|it| it.worker != Worker::Sum);
        match row.waits.products {
            // It needs the engine's write port.
            _ if row.is_linear() && row.write => self.finish_all(),
            Wait::Done => self.finish_all(),
            Wait::Begun => self.await_product(0),
            wait if wait == Wait::Older || row.is_product() => self.await_product(1),
            _ => {}
        }
    }

    pub fn check(&self, row: &Row, touched: &Touched, numbers: &Numbers) -> Result<(), Doubt> {
        let is_product = row.is_product();
        for earlier in &self.0 {
            let by_product = earlier.worker != Worker::Sum;
            let relation = |&number: &Number| numbers.relation(number, earlier.number);
            // The sum unit runs one row after another.
            let is_written = earlier.has_begun || !(is_product || by_product);
            if earlier.writes
                && !is_written
                && touched.reads.iter().map(relation).any(|it| it != Relation::Apart)
            {
                return Err("it may read a residue before an earlier line has written it");
            }
            // Each unit keeps its own order, and a product writes too late to overtake an aligned sum.
            let overtakes = |relation| match relation {
                Relation::Apart => false,
                Relation::Aligned => by_product && !earlier.has_begun,
                Relation::Overlapping => true,
            };
            if is_product != by_product && touched.writes.iter().map(relation).any(overtakes) {
                return Err("it may overwrite digits that an earlier line is still working on");
            }
        }
        Ok(())
    }

    pub fn issue(&mut self, row: &Row, touched: &Touched) {
        let worker = if row.is_product() {
            for earlier in &mut self.0 {
                if let Worker::Product(age) = &mut earlier.worker {
                    *age += 1;
                }
            }
            Worker::Product(0)
        } else if row.unit == Unit::Sum {
            self.0.retain(|it| it.worker != Worker::Sum);
            Worker::Sum
        } else {
            return;
        };
        for (choice, writes) in [(&touched.reads, false), (&touched.writes, true)] {
            self.0.extend(choice.iter().map(|&number| Use {
                worker,
                number,
                writes,
                has_begun: false,
            }));
        }
    }

    /// `to` may now point at the number of `from`.
    pub fn rename(&mut self, from: Number, to: Number) {
        let of_from = self.0.iter().filter(|it| it.number.register == from.register);
        let renamed = of_from.map(|it| Use { number: to, ..*it }).collect();
        self.merge(&Unfinished(renamed));
    }

    /// Says whether that changed anything.
    pub fn merge(&mut self, other: &Unfinished) -> bool {
        let mut count_with = |more: &[Use]| {
            self.0.extend(more);
            self.0.sort();
            self.0.dedup();
            self.0.len()
        };
        count_with(&[]) < count_with(&other.0)
    }
}
