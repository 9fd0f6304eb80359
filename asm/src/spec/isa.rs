//! The machine's numbers, generated from `hw/isa.toml`.

// The definition also serves Scala and C, so Rust leaves some of it unused.
#![allow(dead_code)]

/// What a core must have to run something.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Needs {
    /// The least instruction set.
    pub version: u32,
    /// Bits of the `features` register.
    pub features: u32,
}

impl Needs {
    /// What every core has.
    pub const NOTHING: Needs = Needs { version: 1, features: 0 };

    /// The least that runs a program and its control store.
    pub fn of(program: &[u32], control: &[u64]) -> Needs {
        Needs::under(OPCODES, control_field::ALL, program, control)
    }

    fn under(opcodes: &[Opcode], fields: &[Field], program: &[u32], control: &[u64]) -> Needs {
        let runs =
            |opcode: &&Opcode| program.iter().any(|&word| opcode_of(word) == Some(opcode.code));
        let is_set =
            |field: &&Field| control.iter().skip(DIRECTORY_WORDS).any(|&row| field.get(row) != 0);
        let of_opcodes = opcodes.iter().filter(runs).map(|opcode| opcode.needs);
        let of_fields = fields.iter().filter(is_set).map(|field| field.needs);
        let entries =
            || control.iter().take(DIRECTORY_WORDS).skip(constant::OPERAND_SLOTS as usize);
        let keeps = entries().any(|&entry| kept_slots(entry) != 0);
        let of_entries = keeps.then_some(entry_field::KEEPS.needs);
        of_opcodes.chain(of_fields).chain(of_entries).fold(Needs::NOTHING, |so_far, next| Needs {
            version: so_far.version.max(next.version),
            features: so_far.features | next.features,
        })
    }
}

/// A scalar instruction.
#[derive(Clone, Copy)]
pub struct Opcode {
    pub name: &'static str,
    pub code: u32,
    /// Its operands, as in `d, a, b`.
    pub form: &'static str,
    pub needs: Needs,
}

/// An error that the core, the driver or the built-in instructions raise.
pub struct KnownError {
    pub name: &'static str,
    pub code: u32,
    pub meaning: &'static str,
}

/// A bit field of an instruction, control word or register.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: &'static str,
    pub at: u32,
    pub bits: u32,
    /// Names of its values, in order; an empty name is a spare value.
    pub values: &'static [&'static str],
    pub needs: Needs,
}

impl Field {
    pub fn get(self, word: impl Into<u64>) -> u32 {
        ((word.into() >> self.at) & ((1 << self.bits) - 1)) as u32
    }

    pub fn put(self, value: u32) -> u64 {
        assert!(u64::from(value) >> self.bits == 0, "{} overflows", self.name);
        u64::from(value) << self.at
    }

    pub fn code_of(self, name: &str) -> Option<u32> {
        let position = self.values.iter().position(|value| *value == name);
        position.map(|code| code as u32)
    }
}

/// One way of finding Montgomery's quotient digit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Quotient {
    pub code: u32,
    /// How far each stage runs behind the one before.
    pub stage_cycles: u64,
    /// Digits by which Orup's scaling lengthens a residue, and iterations that it adds to a product.
    pub extra_digits: u32,
    /// From the end of the ring to a product's first digit.
    pub exit_cycles: u64,
}

pub const C_HEADER: &str = include_str!(concat!(env!("OUT_DIR"), "/limber_isa.h"));
pub const SVD: &str = include_str!(concat!(env!("OUT_DIR"), "/limber.svd"));

include!(concat!(env!("OUT_DIR"), "/isa.rs"));

pub fn opcode(code: u32) -> Option<&'static Opcode> {
    OPCODES.iter().find(|opcode| opcode.code == code)
}

pub fn opcode_named(name: &str) -> Option<&'static Opcode> {
    OPCODES.iter().find(|opcode| opcode.name == name)
}

pub fn known_error(code: u32) -> Option<&'static KnownError> {
    ERRORS.iter().find(|error| error.code == code)
}

/// None for a word that runs a routine.
pub fn opcode_of(word: u32) -> Option<u32> {
    (instruction_field::ROWS.get(word) == 0).then(|| instruction_field::OPCODE.get(word))
}

/// The control-store address of the routine that a word runs.
pub fn routine_of(word: u32) -> Option<u32> {
    let address = instruction_field::ROUTINE.get(word) * constant::ROUTINE_ALIGNMENT;
    (instruction_field::ROWS.get(word) == 1).then_some(address)
}

/// The register that holds the size of the operand in a slot.
pub fn size_register(slot: u32) -> u32 {
    constant::REGISTERS - 1 - slot
}

/// Whether a slot can hold a key, which outlasts a run.
pub fn is_key_slot(slot: u32) -> bool {
    (constant::KEPT_SLOTS_FROM..constant::CONSTANTS_SLOT).contains(&slot)
}

const JUMPS: [u32; 4] = [op::JMP, op::JZ, op::JNZ, op::CALL];

/// Where a program word may jump to.
pub fn jump_target(word: u32) -> Option<u32> {
    let jumps = opcode_of(word).is_some_and(|opcode| JUMPS.contains(&opcode));
    jumps.then(|| instruction_field::WIDE.get(word))
}

/// The control store begins with this many words, which describe the operands and the entries.
pub const DIRECTORY_WORDS: usize = (constant::OPERAND_SLOTS + constant::ENTRY_SLOTS) as usize;

pub fn operand_word(pointer: u32, bits: u32, kind: u32) -> u64 {
    operand_field::POINTER.put(pointer)
        | operand_field::CAPACITY.put(bits)
        | operand_field::KIND.put(kind)
}

pub fn entry_word(address: u32) -> u64 {
    entry_field::ADDRESS.put(address) | entry_field::USED.put(1)
}

/// What an entry's word has if it keeps the key in this slot.
pub fn keeps_bit(slot: u32) -> u64 {
    entry_field::KEEPS.put(1 << (slot - constant::KEPT_SLOTS_FROM))
}

/// A bit for each slot whose key the entry keeps.
pub fn kept_slots(entry_word: u64) -> u32 {
    entry_field::KEEPS.get(entry_word) << constant::KEPT_SLOTS_FROM
}

/// In an image with written keys, this entry only fails. A driver runs it for the wipe that follows an
/// error, where another entry might lose its keys.
pub const FAILING_ENTRY: u32 = constant::ENTRY_SLOTS - 1;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_used_raises_the_needs() {
        let later = |version, features| Needs { version, features };
        let opcodes = [Opcode { needs: later(3, 0), ..*opcode(op::DIV).unwrap() }];
        let fields = [Field { needs: later(2, 0b100), ..control_field::CARRY }];
        let needs = |opcode, row| {
            // The directory's words are no rows, though they have the same bits.
            let control =
                [vec![!entry_field::KEEPS.put(0x7fff); DIRECTORY_WORDS], vec![row]].concat();
            Needs::under(
                &opcodes,
                &fields,
                &[instruction_field::OPCODE.put(opcode) as u32],
                &control,
            )
        };
        let carry = control_field::CARRY.put(1);
        assert_eq!(needs(op::ADD, !carry), Needs::NOTHING);
        assert_eq!(needs(op::DIV, 0), later(3, 0));
        assert_eq!(needs(op::ADD, carry), later(2, 0b100));
        assert_eq!(needs(op::DIV, carry), later(3, 0b100));
    }
}
