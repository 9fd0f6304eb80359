//! Estimates LUTs as a sum over the core's parts. `bench.explore` compares it with synthesis.

use super::multipliers;
use crate::spec::core::{Control, Core, Engine};
use crate::spec::{isa, units};
use crate::toolchain::family::Family;

pub fn estimate(core: &Core, family: &Family) -> u32 {
    let costs = &family.luts;
    let control = match core.control {
        Control::Ram => costs.control,
        Control::Hardwired => costs.control + costs.hardwired,
        Control::Plain => costs.plain_control,
    };
    let vault = if core.vault { costs.vault } else { 0.0 };
    let units = units::optional().filter(|unit| (unit.is_in)(core));
    let units = units.map(|unit| f64::from(unit.lut4s) * costs.unit_lut4).sum::<f64>();
    let datapath = costs.datapath_bit * f64::from(core.digit_bits);
    (control + vault + units + datapath + engine(core, family)).round() as u32
}

fn engine(core: &Core, family: &Family) -> f64 {
    let costs = &family.luts;
    let bits = f64::from(core.digit_bits);
    match core.engine {
        Engine::Serial => {
            // Each block of a product past the first brings an adder as wide as a digit.
            let joints = f64::from(multipliers::in_product(core, &family.multiplier) - 1)
                / f64::from(core.halvings().max(1));
            let joint_bit = if core.halvings() > 0 { costs.karatsuba_bit } else { costs.joint_bit };
            let delay_line_bit =
                if core.quotient() == isa::DELAY1 { 0.0 } else { costs.delay_line_bit };
            f64::from(core.stages) * bits * (costs.stage_bit + delay_line_bit + joints * joint_bit)
                + f64::from(core.multipliers_in_logic()) * bits * bits * costs.multiplier_cell
        }
        Engine::Systolic => {
            let each = if core.share > 1 { costs.shared_element_bit } else { costs.element_bit };
            let elements = f64::from(core.residue_digits(core.max_bits));
            elements * bits * each
        }
        Engine::Csd => f64::from(core.max_bits * (core.longest_shift + 3)) * costs.carry_save_bit,
    }
}
