//! The rules on the rows of users' instructions. They keep a routine within its operands' memory, and
//! its time to their public lengths.

use super::parameter::{OperandKind, Parameter};
use crate::spec::isa::{Field, control_field as field, is_hash_row};

/// The unit ignores lengths, so only the built-in instructions can keep it within its operands.
pub const HASH_IS_BUILT_IN: &str = "only `compress256`, `compress512` and `reverse` can use the hash unit, and only as they are built in";

/// What a row names on one of its ports.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Nothing,
    Result,
    /// The instruction's a or b, if its heading has that.
    Operand(Option<OperandKind>),
    Literal,
    RSquared,
    Shape,
    /// A number of the context that lies in the modulus memory.
    ModulusPart,
    Other,
}

pub struct CheckedRow<'a> {
    pub word: u64,
    pub heading: &'a [Parameter],
    /// Whether an earlier row has written d.
    pub result_written: bool,
}

impl CheckedRow<'_> {
    /// The first rule that it breaks.
    pub fn check(&self) -> Result<(), String> {
        rule(!is_hash_row(self.word), HASH_IS_BUILT_IN)?;
        self.check_ports()?;
        let shaped =
            if self.on_residues() { self.check_residue_row() } else { self.check_integer_row() };
        shaped?;
        let has_small = self.source(field::E) == Source::Operand(Some(OperandKind::Small));
        Ok(rule(
            self.source(field::A) != Source::Literal || has_small,
            "a literal needs a `small` in e",
        )?)
    }

    fn on_residues(&self) -> bool {
        self.heading[0].kind == OperandKind::Residue
    }

    fn source(&self, port: Field) -> Source {
        let operand = |position: usize| Source::Operand(self.heading.get(position).map(|p| p.kind));
        match port.get(self.word) {
            field::A_NONE => Source::Nothing,
            field::A_D => Source::Result,
            field::A_A => operand(1),
            field::A_B => operand(2),
            field::A_LITERAL => Source::Literal,
            field::A_R_SQUARED => Source::RSquared,
            field::A_SHAPE => Source::Shape,
            field::A_REDUCER | field::A_BOUND | field::A_MODULUS | field::A_QUOTIENT => {
                Source::ModulusPart
            }
            _ => Source::Other,
        }
    }

    /// `takes` says which sources suit the port, and `meant_for` says so in words.
    fn check_port(
        &self,
        port: Field,
        takes: impl Fn(Source) -> bool,
        meant_for: &str,
    ) -> Result<(), String> {
        let name = port.values[port.get(self.word) as usize];
        match self.source(port) {
            Source::Operand(None) => Err(format!("the heading has no operand `{name}`")),
            source if source == Source::Nothing || takes(source) => Ok(()),
            _ => Err(format!("`{}={name}` cannot work: {meant_for}", port.name)),
        }
    }

    fn check_ports(&self) -> Result<(), String> {
        use OperandKind::{Integer, Place, Residue, Small};
        let in_context = |source, wanted| source == wanted && self.on_residues();
        for port in [field::A, field::B] {
            rule(
                self.source(port) != Source::Result || self.result_written,
                "this row reads d before any row has written it",
            )?;
            // Reading the row has already refused a literal on port B.
            let is_number = |source| {
                matches!(
                    source,
                    Source::Result | Source::Literal | Source::Operand(Some(Integer | Residue))
                ) || in_context(source, Source::RSquared)
            };
            self.check_port(port, is_number, "ports A and B take integers or residues")?;
        }
        self.check_port(
            field::M,
            |source| in_context(source, Source::ModulusPart),
            "port M takes `bound`, `modulus`, `reducer` or `quotient`, with residues",
        )?;
        self.check_port(
            field::D,
            |source| source == Source::Result,
            "an instruction writes only d",
        )?;
        self.check_port(
            field::E,
            |source| {
                matches!(source, Source::Operand(Some(Small | Place)))
                    || in_context(source, Source::Shape)
            },
            "e takes a small or place operand or, with residues, `shape`",
        )
    }

    fn shifts_by_e(&self) -> bool {
        field::SKIP.get(self.word) == 1 || field::SHIFT.get(self.word) == field::SHIFT_E
    }

    fn check_residue_row(&self) -> Result<(), &'static str> {
        let (unit, repeat) = (field::UNIT.get(self.word), field::REPEAT.get(self.word));
        if unit == field::UNIT_QUOTIENT {
            return rule(repeat == field::REPEAT_SMALL, "this row needs `repeat=small`");
        }
        rule(
            repeat == field::REPEAT_E && self.source(field::E) == Source::Shape,
            "a row on residues needs `e=shape, repeat=e`, for their length",
        )?;
        rule(
            unit == field::UNIT_ENGINE || !self.shifts_by_e(),
            "a residue can only be shifted by `one`",
        )
    }

    fn check_integer_row(&self) -> Result<(), &'static str> {
        rule(field::UNIT.get(self.word) == field::UNIT_LINEAR, "only residues can use the engine")?;
        rule(
            field::REPEAT.get(self.word) == field::REPEAT_D
                && self.source(field::D) == Source::Result,
            "a row on integers needs `d=d`, for its length, and no `repeat`",
        )?;
        let has_place = self.source(field::E) == Source::Operand(Some(OperandKind::Place));
        rule(has_place || !self.shifts_by_e(), "`skip` and `shift=e` need a `place` in e")
    }
}

pub fn rule(holds: bool, broken: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(broken) }
}
