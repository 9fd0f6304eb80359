//! Finds the errors that a line's constants, and the counters of the loops around it, make certain.

use super::Expander;
use super::environment::Environment;
use super::value::Value;
use crate::assembler::arithmetic::fold;
use crate::assembler::program::{RegisterId, Role, Step};
use crate::assembler::syntax::diagnostic::Result;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use std::collections::HashMap;
use std::ops::Range;

/// The most passes of the loops around a line that are tried.
const MOST_PASSES: usize = 1024;

#[derive(Default)]
pub struct Loops {
    /// The counters of the loops that run the current line for each of these values.
    counters: HashMap<RegisterId, Range<u32>>,
    /// How many jumps and halts the user has written so far, and procedures, which might change a counter.
    pub exits: usize,
}

/// As the core works it out, in 16 bits.
fn evaluate(value: &Value, counters: &[(RegisterId, u32)]) -> Option<BigInt> {
    match value {
        Value::Number(number) => Some(number.clone()),
        Value::Register(id) => Some(counters.iter().find(|(counter, _)| counter == id)?.1.into()),
        Value::Formula(operator, operands) => {
            let operands: Vec<BigInt> =
                operands.iter().map(|value| evaluate(value, counters)).collect::<Option<_>>()?;
            Some(
                fold(operator, &operands.iter().collect::<Vec<_>>()).ok()? & BigInt::from(u16::MAX),
            )
        }
        _ => None,
    }
}

impl Expander<'_> {
    pub(super) fn maybe_run(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outer = std::mem::take(&mut self.loops.counters);
        let expanded = body(self);
        self.loops.counters = outer;
        expanded
    }

    /// The body of a `.for`, with both ends if they are constants.
    pub(super) fn run_for_each(
        &mut self,
        counter: &Value,
        ends: Option<(u32, u32)>,
        body: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (&Value::Register(counter), Some((first, end))) =
            (counter, ends.filter(|(first, end)| first < end))
        else {
            return self.maybe_run(body);
        };
        let (start, exits) = (self.emitter.checkpoint(), self.loops.exits);
        self.loops.counters.insert(counter, first..end);
        let expanded = body(self);
        self.loops.counters.remove(&counter);

        // A loop that is left early, or whose counter is changed, may never reach the bad index.
        let changes_counter =
            self.emitter.steps_since(&start).any(|step| step.writes.contains(&counter));
        if self.loops.exits != exits || changes_counter {
            let readers =
                self.emitter.steps_since(&start).filter(|step| step.reads.contains(&counter));
            readers.for_each(|step| step.doomed = None);
        }
        expanded
    }

    /// The image holds residues that were worked out for a modulus's `value=`, so it can have no other.
    pub(super) fn check_modulus_value(&self, step: &Step, env: &Environment) -> Result<()> {
        let declared = step.binds.and_then(|_| self.registers.modulus_value(step.writes[0]));
        match step.binds.zip(declared) {
            Some((given, value))
                if self.registers[given].role != Role::Constant(value.magnitude().clone()) =>
            {
                Err(env.error("this modulus has a `value=`, and can be set only to that constant"))
            }
            _ => Ok(()),
        }
    }

    fn bad_modulus(&self, step: &Step) -> Option<String> {
        let Role::Constant(number) = &self.registers[step.binds?].role else { return None };
        let (modulus, bits) = (&self.registers[step.writes[0]], number.bits());
        if bits > modulus.bits.into() {
            return Some(format!(
                "this modulus has {bits} bits, but `{}` has room for {}, so this line fails with `too-long`",
                modulus.name, modulus.bits
            ));
        }
        let fault = if bits == 0 { "zero" } else { "even" };
        (!number.bit(0))
            .then(|| format!("this modulus is {fault}, so this line fails with `{fault}-modulus`"))
    }

    fn bad_index(&self, step: &Step, operand: &Value) -> Option<String> {
        let Value::Element(table, index) = operand else { return None };
        let table = &self.registers[*table];
        let entries = table.entries();
        let mut passes: Vec<Vec<(RegisterId, u32)>> = vec![Vec::new()];
        for (&id, range) in self.loops.counters.iter().filter(|(id, _)| step.reads.contains(id)) {
            if passes.len() * range.len() > MOST_PASSES {
                return None;
            }
            let extended = |pass: &Vec<_>| {
                range.clone().map(|value| [&pass[..], &[(id, value)]].concat()).collect::<Vec<_>>()
            };
            passes = passes.iter().flat_map(extended).collect();
        }
        self.budget.spend_work(passes.len() as u64 * index.weight() / 16);
        let largest = passes.iter().filter_map(|pass| evaluate(index, pass)?.to_u32()).max()?;
        (largest >= entries).then(|| format!("the loop takes this index to {largest}, but `{}` has {entries} entries, so this line fails with `bad-index`", table.name))
    }

    pub(super) fn certain_error(&self, step: &Step, operands: &[Value]) -> Option<String> {
        self.bad_modulus(step)
            .or_else(|| operands.iter().find_map(|operand| self.bad_index(step, operand)))
    }
}
