//! A row as the sequencer stages it: with its registers looked up.

use crate::spec::core::Core;
use crate::spec::isa::constant;
use crate::spec::row::{Ports, Repeat, Row, Source};
use std::ops::Deref;

/// A sequencer register: a small value, or a number's address and digits.
#[derive(Clone, Copy, Default)]
pub struct Register {
    pub value: u16,
    pub length: u16,
}

pub struct StagedRow {
    row: Row,
    /// A port that names no register has zeros.
    pub ports: Ports<Register>,
    /// The digits in the row.
    pub count: u32,
}

impl StagedRow {
    pub fn new(row: Row, core: &Core, look_up: impl Fn(Source) -> Option<Register>) -> StagedRow {
        let mut named = row.sources.map(look_up);
        let length = |port: Option<Register>| port.unwrap_or_default().length;
        let count = match row.repeat {
            Repeat::D => length(named.d).into(),
            Repeat::Small => core.digits(constant::SMALL_BITS),
            Repeat::E => {
                let shared = length(named.e);
                named.a.iter_mut().chain(&mut named.b).for_each(|port| port.length = shared);
                shared.into()
            }
        };
        StagedRow { row, ports: named.map(Option::unwrap_or_default), count }
    }

    /// The digit at which port B starts. Before digit 0 it streams zeros.
    pub fn b_start(&self) -> i32 {
        if self.skip { self.ports.e.value.cast_signed().into() } else { 0 }
    }
}

impl Deref for StagedRow {
    type Target = Row;

    fn deref(&self) -> &Row {
        &self.row
    }
}
