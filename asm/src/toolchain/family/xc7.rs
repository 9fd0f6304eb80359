//! Xilinx's 7 series. It is only synthesized, to compare with the papers' areas.

use super::Family;
use super::Primitives;
use super::fabric::{Area, Chip, LutCosts, MultiplierBlock, RamBlock};

pub const FAMILY: Family = Family {
    chips: &[Chip { name: "xc7", capacity: Area::UNLIMITED }],
    primitives: Primitives::None,
    cell_models: &[],
    nextpnr: "",
    pins_extension: "",
    placed_lut: "",
    routes_core_alone: false,
    multiplier: MultiplierBlock { bits: 17, wider_bits: 24 },
    rams: &[
        RamBlock {
            shapes: &[(16384, 1), (8192, 2), (4096, 4), (2048, 9), (1024, 18), (512, 36)],
            lane_bits: 9,
            cost: 129,
            counts_as: 0.5,
        },
        RamBlock {
            shapes: &[
                (32768, 1),
                (16384, 2),
                (8192, 4),
                (4096, 9),
                (2048, 18),
                (1024, 36),
                (512, 72),
            ],
            lane_bits: 9,
            cost: 257,
            counts_as: 1.0,
        },
    ],
    has_lut_ram: true,
    lut_name: "LUT6",
    luts: LutCosts {
        control: 1380.0,
        plain_control: 500.0,
        vault: 150.0,
        hardwired: 110.0,
        unit_lut4: 0.67,
        datapath_bit: 15.0,
        stage_bit: 2.2,
        delay_line_bit: 2.7,
        joint_bit: 3.0,
        karatsuba_bit: 4.0,
        element_bit: 1.6,
        shared_element_bit: 2.0,
        multiplier_cell: 1.55,
        carry_save_bit: 2.9,
    },
    soc: None,
};
