//! Estimates LUTs as a sum over the core's parts. `bench.explore` compares it with synthesis.

use super::multipliers;
use crate::spec::core::{Control, Core, Engine};
use crate::toolchain::family::Family;

pub fn estimate(core: &Core, family: &Family) -> u32 {
    let costs = &family.luts;
    let optional = [
        (core.vault, costs.vault),
        (core.has_sum_unit(), costs.sum_unit),
        (core.has_hash_unit(), costs.hash_unit),
        (core.control == Control::Hardwired, costs.hardwired),
    ];
    let parts: f64 = optional.iter().filter(|(has, _)| *has).map(|(_, luts)| luts).sum();
    let control = if core.control == Control::Plain { costs.plain_control } else { costs.control };
    let total = control + parts + costs.datapath_bit * f64::from(core.digit_bits);
    (total + engine(core, family)).round() as u32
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
            f64::from(core.stages) * bits * (costs.stage_bit + joints * joint_bit)
                + f64::from(core.multipliers_in_logic()) * bits * bits * costs.multiplier_cell
        }
        Engine::Systolic => {
            let each = if core.share > 1 { costs.shared_element_bit } else { costs.element_bit };
            let elements = f64::from(core.residue_digits(core.max_bits));
            elements * bits * each
                + f64::from(core.digit_multipliers()) * bits * costs.stage_bit / 2.0
        }
        Engine::Csd => f64::from(core.max_bits * (core.longest_shift + 3)) * costs.carry_save_bit,
    }
}
