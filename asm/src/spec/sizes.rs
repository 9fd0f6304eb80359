//! Gives each input its public size. `docs/constant-time.md` states the rule.

use crate::spec::image::{InputDescription, SizeRule};
use crate::spec::isa::constant;
use crate::spec::job::{Operand, Refusal, refusal};
use num_bigint::BigUint;

/// The inputs of one call.
struct Sizes<'a> {
    inputs: &'a [InputDescription],
    /// The bits of each value.
    lengths: Vec<u32>,
    declared: &'a [(String, u32)],
}

impl Sizes<'_> {
    fn declared(&self, at: usize) -> Option<u32> {
        self.declared.iter().find(|(name, _)| *name == self.inputs[at].name).map(|(_, bits)| *bits)
    }

    /// The input whose size it takes.
    fn followed(&self, at: usize) -> Option<usize> {
        match &self.inputs[at].size {
            SizeRule::Like(name) if self.declared(at).is_none() => {
                self.inputs.iter().position(|input| input.name == *name)
            }
            _ => None,
        }
    }

    /// What its rule gives, or None for its own length.
    fn usual(&self, at: usize) -> Option<u32> {
        match (&self.inputs[at].size, self.followed(at)) {
            (SizeRule::Bits(bits), _) => Some(*bits),
            // A circle of rules has to start from some input's own length.
            (_, Some(later)) if later >= at && self.is_in_circle(at) => Some(self.lengths[later]),
            (_, other) => other.map(|other| self.settled(other)),
        }
    }

    fn settled(&self, at: usize) -> u32 {
        let own = self.lengths[at];
        self.declared(at).unwrap_or_else(|| {
            let usual = self.usual(at).unwrap_or(own);
            let inferred =
                if own <= usual { usual } else { own.next_multiple_of(constant::SECRET_GRAIN) };
            inferred.min(self.inputs[at].bits).max(own)
        })
    }

    fn is_in_circle(&self, at: usize) -> bool {
        let next = |&at: &usize| self.followed(at);
        std::iter::successors(next(&at), next).take(self.inputs.len()).any(|other| other == at)
    }

    /// Why a secret's own length sets its size, if it does. The primes of a key have one length in every
    /// run, which is as public as the key's.
    fn why_length_shows(&self, at: usize) -> Option<&'static str> {
        let input = &self.inputs[at];
        if !input.secret
            || input.is_bytes
            || self.declared(at).is_some()
            || self.lengths[at] > input.bits
        {
            return None;
        }
        match self.usual(at) {
            _ if self.is_in_circle(at) => Some("has no fixed size"),
            Some(usual) => (self.lengths[at] > usual).then_some("is longer than its usual size"),
            None => (input.slot < constant::KEPT_SLOTS_FROM).then_some("has no fixed size"),
        }
    }
}

pub fn operands(
    inputs: &[InputDescription],
    values: Vec<BigUint>,
    declared: &[(String, u32)],
) -> Result<Vec<Operand>, Refusal> {
    let sizes = Sizes {
        inputs,
        lengths: values.iter().map(|value| value.bits() as u32).collect(),
        declared,
    };
    let operand = |(at, value): (usize, BigUint)| {
        let (InputDescription { name, slot, .. }, bits) = (&inputs[at], sizes.settled(at));
        if value.bits() > bits.into() {
            return Err(refusal(
                "too-long",
                format!("`{name}` is longer than its declared {bits} bits"),
            ));
        }
        Ok(Operand { slot: *slot, bits, value })
    };
    values.into_iter().enumerate().map(operand).collect()
}

/// One for each secret whose own length sets the time. None says how long the secret is.
pub fn warnings(
    inputs: &[InputDescription],
    operands: &[Operand],
    declared: &[(String, u32)],
) -> Vec<String> {
    let sizes = Sizes {
        inputs,
        lengths: operands.iter().map(|operand| operand.value.bits() as u32).collect(),
        declared,
    };
    let warning = |(at, InputDescription { name, .. }): (usize, &InputDescription)| {
        Some(format!(
            "the secret `{name}` {}, so its size shows in the time; fix its size with --bits {name}=N, or with `like=N` in the source",
            sizes.why_length_shows(at)?
        ))
    };
    inputs.iter().enumerate().filter_map(warning).collect()
}

/// Names the input that the core must have refused as too long.
pub fn explain_too_long(inputs: &[InputDescription], operands: &[Operand]) -> Option<String> {
    let (input, operand) =
        inputs.iter().zip(operands).find(|(input, operand)| operand.bits > input.bits)?;
    let whose = if operand.value.bits() > input.bits.into() { "" } else { "the declared size of " };
    Some(format!(
        "{whose}`{}` is longer than the {} bits that this program and core allow",
        input.name, input.bits
    ))
}
