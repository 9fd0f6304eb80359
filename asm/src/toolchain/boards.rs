//! The boards that `limber boot` knows. Their SoCs are in `soc/litex_limber/targets`.

use crate::spec::core::Core;
use crate::support::failure::wrong_call;
use anyhow::Result;

/// With more program words than `fast` has, a 25F has no block RAM left for the BIOS.
const WORDS_BESIDE_BIOS: u32 = 2048;

pub struct Board {
    name: &'static str,
    /// The end of the FPGA's part name. A board's first is its default.
    device: &'static str,
    /// The preset that fills it.
    pub core: &'static str,
    /// Its name in openFPGALoader.
    pub loader: &'static str,
    /// The size of the exponentiations at power-on, which should take less than a second.
    pub demo_bits: u32,
}

const fn ecp5(name: &'static str, device: &'static str, core: &'static str) -> Board {
    Board { name, device, core, loader: name, demo_bits: 2048 }
}

pub const SIM: Board = Board { name: "sim", device: "", core: "fast", loader: "", demo_bits: 2048 };

const BOARDS: [Board; 6] = [
    SIM,
    ecp5("ulx3s", "25f", "fast"),
    ecp5("ulx3s", "85f", "max"),
    ecp5("ecpix5", "85f", "max"),
    ecp5("colorlight-i5", "25f", "fast"),
    Board {
        name: "icebreaker",
        device: "up5k",
        core: "tiny",
        loader: "ice40_generic",
        demo_bits: 256,
    },
];

/// People write ECPIX-5 and `colorlight_i5` too.
fn plain(name: &str) -> String {
    name.replace(['-', '_', ' '], "").to_lowercase()
}

impl Board {
    /// `device` may be the whole part name, as LiteX's own targets take it.
    pub fn find(name: &str, device: Option<&str>) -> Result<&'static Board> {
        let fitted: Vec<&Board> =
            BOARDS.iter().filter(|board| plain(board.name) == plain(name)).collect();
        if fitted.is_empty() {
            let mut names: Vec<&str> = BOARDS.iter().map(|board| board.name).collect();
            names.dedup();
            return Err(wrong_call(format!("no board `{name}`: give one of {}", names.join(", "))));
        }
        let Some(device) = device else { return Ok(fitted[0]) };
        if !fitted[0].is_real() {
            return Err(wrong_call("--device goes with a board's --board"));
        }
        let fits = |board: &&Board| plain(device).ends_with(board.device);
        fitted.iter().copied().find(fits).ok_or_else(|| {
            let devices: Vec<String> =
                fitted.iter().map(|board| board.device.to_uppercase()).collect();
            wrong_call(format!("no device `{device}` for {name}: give {}", devices.join(" or ")))
        })
    }

    pub fn is_real(&self) -> bool {
        !self.device.is_empty()
    }

    pub fn is_ecp5(&self) -> bool {
        self.device.ends_with('f')
    }

    /// LiteX's flags for a core on this board. The user's come last, and so win.
    pub fn litex_flags(&self, core: &Core, given: &[String]) -> Vec<String> {
        let is_small = self.device == "25f";
        let defaults = [
            (core.program_words > WORDS_BESIDE_BIOS, "--integrated-rom-size=0"),
            // These fill more of the chip than `fast`, whose clock the board has, and so route slower.
            (core.has_deep_stages(), "--core-clk-freq=130e6"),
            (core.multipliers_in_logic() > 0, "--core-clk-freq=125e6"),
        ];
        let applying = defaults.into_iter().filter(|(applies, _)| is_small && *applies);
        applying.map(|(_, flag)| flag.into()).chain(given.iter().cloned()).collect()
    }

    /// Its name in `litex_limber.targets`.
    pub fn target(&self) -> String {
        if self.is_real() { format!("{}-{}", self.name, self.device) } else { self.name.into() }
    }
}
