//! The boards that `limber boot` knows. Their SoCs are in `soc/litex_limber/targets`.

use crate::failure::wrong_call;
use anyhow::Result;

pub struct Board {
    name: &'static str,
    /// The end of the FPGA's part name. A board's first is its default.
    device: &'static str,
    /// The preset that fills it.
    pub core: &'static str,
}

const BOARDS: [Board; 2] = [
    Board { name: "ulx3s", device: "25f", core: "fast" },
    Board { name: "ulx3s", device: "85f", core: "max" },
];

impl Board {
    /// `device` may be the whole part name, as LiteX's own targets take it.
    pub fn find(name: &str, device: Option<&str>) -> Result<&'static Board> {
        let fitted: Vec<&Board> =
            BOARDS.iter().filter(|board| board.name.eq_ignore_ascii_case(name)).collect();
        if fitted.is_empty() {
            let mut names: Vec<&str> = BOARDS.iter().map(|board| board.name).collect();
            names.dedup();
            return Err(wrong_call(format!(
                "no board `{name}`: give sim or one of {}",
                names.join(", ")
            )));
        }
        let Some(device) = device else { return Ok(fitted[0]) };
        let size = device.rsplit('-').next().unwrap_or(device);
        fitted.iter().copied().find(|board| board.device.eq_ignore_ascii_case(size)).ok_or_else(
            || {
                let devices: Vec<String> =
                    fitted.iter().map(|board| board.device.to_uppercase()).collect();
                wrong_call(format!(
                    "no device `{device}` for {name}: give {}",
                    devices.join(" or ")
                ))
            },
        )
    }

    /// Its name in `litex_limber.targets`.
    pub fn target(&self) -> String {
        format!("{}-{}", self.name, self.device)
    }
}
