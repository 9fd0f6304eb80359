//! What an FPGA is made of, as far as a core's area depends on it.

use serde::Serialize;

/// What a design takes of a chip, or what a chip has.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Area {
    #[serde(rename = "estimated_luts")]
    pub luts: u32,
    pub multipliers: u32,
    /// Xilinx's come in halves.
    pub block_rams: f64,
}

impl Area {
    pub const UNLIMITED: Area = Area::new(u32::MAX, u32::MAX, u32::MAX);

    pub const fn new(luts: u32, multipliers: u32, block_rams: u32) -> Area {
        Area { luts, multipliers, block_rams: block_rams as f64 }
    }

    pub fn fits_in(self, room: Area) -> bool {
        self.luts <= room.luts
            && self.multipliers <= room.multipliers
            && self.block_rams <= room.block_rams
    }
}

pub struct Chip {
    /// As `--device` and the table of boards name it.
    pub name: &'static str,
    pub capacity: Area,
}

/// What Limber's SoC takes beside its core.
pub struct SocArea {
    pub luts: u32,
    pub block_rams: f64,
    /// Those that are freed where a board leaves the BIOS out.
    pub bios_rams: f64,
}

/// A DSP block, with unsigned inputs.
pub struct MultiplierBlock {
    pub bits: u32,
    /// Of its other input.
    pub wider_bits: u32,
}

/// A kind of block RAM, as yosys's library describes it.
pub struct RamBlock {
    /// Words, and bits in each.
    pub shapes: &'static [(u32, u32)],
    /// The fewest bits that can be written apart.
    pub lane_bits: u32,
    pub cost: u32,
    /// In `limber synth`'s block RAMs.
    pub counts_as: f64,
}

/// LUTs for each part of a core, fitted to what `limber synth` gives.
pub struct LutCosts {
    pub control: f64,
    pub plain_control: f64,
    pub vault: f64,
    pub hardwired: f64,
    /// For each LUT4 that an optional unit takes on the ECP5.
    pub unit_lut4: f64,
    /// The next ones are for each bit of a digit.
    pub datapath_bit: f64,
    pub stage_bit: f64,
    /// For a stage of a longer lag than the least, where shift registers are made of LUTs.
    pub delay_line_bit: f64,
    /// For each adder that joins the parts of a stage's products.
    pub joint_bit: f64,
    pub karatsuba_bit: f64,
    pub element_bit: f64,
    pub shared_element_bit: f64,
    /// For each pair of bits of a multiplier in LUTs.
    pub multiplier_cell: f64,
    /// For each bit of the csd engine's modulus, and each input that it chooses from.
    pub carry_save_bit: f64,
}
