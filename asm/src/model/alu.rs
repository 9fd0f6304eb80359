//! The scalar operations that give a value from two values.

use crate::spec::isa::op;

pub fn operation(opcode: u32) -> Option<fn(u16, u16) -> u16> {
    Some(match opcode {
        op::ADD => u16::wrapping_add,
        op::SUB => u16::wrapping_sub,
        op::AND => |a, b| a & b,
        op::OR => |a, b| a | b,
        op::XOR => |a, b| a ^ b,
        op::LT => |a, b| (a < b).into(),
        op::EQ => |a, b| (a == b).into(),
        op::MIN => u16::min,
        _ => return None,
    })
}

pub fn quotient(a: u16, b: u16) -> u16 {
    a / b.max(1)
}

pub fn remainder(a: u16, b: u16) -> u16 {
    a % b.max(1)
}
