//! What the machine runs, with registers and labels that have no numbers yet.

use super::register::RegisterId;
use crate::assembler::syntax::diagnostic::Site;
use crate::spec::isa::op;

pub type LabelId = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    None,
    Value(u32),
    Register(RegisterId),
    /// A register of the current context, or the indexed register.
    Window(u32),
    /// The number of a register, as a value.
    NumberOf(RegisterId),
    /// The address of a table's last entry.
    LastEntry(RegisterId),
    Label(LabelId),
    /// 1 if the instruction's step can read a secret, else 0.
    Secrecy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Scalar(u32),
    /// An index into `Program::routines`.
    Routine(usize),
}

/// How an instruction depends on what is known only once the whole program is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Guard {
    #[default]
    None,
    /// A `require` that ends the run at once if its step never reads a secret.
    AtOnceIfPublic,
    /// It is left out unless its step reads a secret at some calls of its procedure and none at others.
    OnlyIfMixed,
    /// It is left out unless its entry may read this key before keeping it.
    OnlyIfRead(RegisterId),
    /// It is left out unless another entry has a longer input in this one's slot.
    OnlyIfSlotIsLonger(RegisterId),
}

#[derive(Clone)]
pub struct Instruction {
    pub action: Action,
    pub d: Operand,
    pub a: Operand,
    /// Also the wide field.
    pub b: Operand,
    pub site: Site,
    /// The item that holds the step which this instruction carries out.
    pub step: Option<usize>,
    pub guard: Guard,
}

impl Instruction {
    pub fn operands(&self) -> [Operand; 3] {
        [self.d, self.a, self.b]
    }

    pub fn is(&self, opcodes: &[u32]) -> bool {
        matches!(self.action, Action::Scalar(opcode) if opcodes.contains(&opcode))
    }

    pub fn target(&self) -> Option<LabelId> {
        if let Operand::Label(label) = self.b { Some(label) } else { None }
    }

    /// Whether the next one can run after it.
    pub fn falls_through(&self) -> bool {
        !self.is(&[op::JMP, op::RET, op::HALT])
    }
}
