//! The sum unit, and the rows that its queue can take.

use super::linear::{Added, add};
use crate::model::memory::{Memory, low_bits};
use crate::spec::core::Core;
use crate::spec::isa::constant::MODULUS_BANK;
use crate::spec::row::Ports;
use crate::spec::staged::{Register, StagedRow};
use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Sum {
    flag: bool,
}

impl Sum {
    /// Unlike the linear unit's, its shift draws on no digit past the row's last.
    pub fn run(&mut self, row: &StagedRow, memory: &mut Memory, core: &Core) -> Result<()> {
        let Added { total, shift, flag } = add(row, self.flag, memory, core)?;
        self.flag = flag;
        let result = low_bits(total, row.count * core.digit_bits) >> shift;
        memory.write(row.ports.d.value, row.count, &result)
    }
}

pub fn check_queued(row: &StagedRow, core: &Core) -> Result<()> {
    if !row.waits.queued {
        return Ok(());
    }
    let (Ports { a, b, m, d, .. }, (digits, modulus_digits)) = (row.ports, core.shared_digits());
    let ends_by = |number: Register, length: u32, end: u32| {
        length == 0 || u32::from(number.value) + length <= end
    };
    let is_shared = [a, b].iter().all(|&port| ends_by(port, port.length.into(), digits))
        && ends_by(d, row.count, digits)
        && ends_by(m, m.length.into(), MODULUS_BANK + modulus_digits);
    ensure!(
        row.suits_queue()
            && row.count > 0
            && ends_by(d, row.count, MODULUS_BANK)
            && (if row.is_product() { row.b_start() <= 0 } else { is_shared }),
        "the queue or the sum unit cannot run this row, so the model cannot follow it; try --on rtl"
    );
    Ok(())
}
