//! Gives each input its public size.

use crate::spec::image::{InputDescription, SizeRule};
use crate::spec::job::{Operand, Refusal, refusal};
use num_bigint::BigUint;

/// A secret that outgrows its usual size shows its length only to this many bits.
const SECRET_GRAIN: u32 = 32;

pub fn operands(
    inputs: &[InputDescription],
    values: Vec<BigUint>,
    declared: &[(String, u32)],
) -> Result<Vec<Operand>, Refusal> {
    let mut operands: Vec<Operand> = Vec::new();
    let declared_for =
        |name: &str| declared.iter().find(|(key, _)| key == name).map(|(_, bits)| *bits);
    // `like=` names an earlier input; only a modulus, which has its own length, can come later.
    let size_of = |name: &str, settled: &[Operand]| {
        let at = inputs.iter().position(|input| input.name == name)?;
        let own = || declared_for(name).unwrap_or(values[at].bits() as u32);
        Some(settled.get(at).map_or_else(own, |operand| operand.bits))
    };
    for (input, value) in inputs.iter().zip(&values) {
        let (name, own) = (&input.name, value.bits() as u32);
        let usual = match &input.size {
            SizeRule::Own => own,
            SizeRule::Like(other) => size_of(other, &operands).unwrap_or(0),
            SizeRule::Bits(bits) => *bits,
        };
        let inferred = if own <= usual { usual } else { own.next_multiple_of(SECRET_GRAIN) };
        let bits = declared_for(name).unwrap_or(inferred.min(input.bits).max(own));
        if own > bits {
            return Err(refusal(
                "too-long",
                format!("`{name}` is longer than its declared {bits} bits"),
            ));
        }
        operands.push(Operand { slot: input.slot, bits, value: value.clone() });
    }
    Ok(operands)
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
