//! Xilinx's 7 series. It is only synthesized, to compare with the papers' areas.

use super::{Family, Primitives};

pub const FAMILY: Family = Family {
    chips: &["xc7"],
    primitives: Primitives::None,
    cell_models: &[],
    nextpnr: "",
    pins_extension: "",
    placed_lut: "",
    routes_core_alone: false,
};
