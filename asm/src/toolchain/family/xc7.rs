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
        control: 1400.0,
        plain_control: 500.0,
        vault: 150.0,
        hardwired: 110.0,
        sum_unit: 600.0,
        hash_unit: 1000.0,
        datapath_bit: 15.0,
        stage_bit: 3.0,
        joint_bit: 1.0,
        karatsuba_bit: 5.0,
        element_bit: 1.0,
        shared_element_bit: 1.0,
        multiplier_cell: 1.0,
        carry_save_bit: 2.8,
    },
    soc: None,
};
