//! `limber boot --secret`: firmware that seeds and locks `signer` by itself.

use super::image::SignerImage;
use super::seed::{self, Seed};
use crate::client::description::Description;
use crate::client::message::Message;
use crate::spec::blueprint::Blueprint;
use crate::spec::core::Core;
use crate::support::output::{Output, refuse_inputs};
use crate::support::private::Folder;
use crate::toolchain::cache;
use crate::toolchain::firmware::Firmware;
use anyhow::Result;
use std::fs::File;
use std::path::{Path, PathBuf};

/// LiteX's BIOS would let the computer on the UART stop the boot, and read the seed from RAM.
pub const WITHOUT_BIOS: &str = "--integrated-rom-size=0";

pub struct BuiltInSeed {
    seed: Seed,
    signer: SignerImage,
    description: Description,
    /// Every file that holds the seed is made in here.
    folder: Folder,
    output: Option<(PathBuf, Output)>,
}

impl BuiltInSeed {
    pub fn read(path: &Path, core: &Core, bitstream: Option<&Path>) -> Result<BuiltInSeed> {
        let (seed, signer) = (seed::read(path)?, SignerImage::for_core(core)?);
        let description =
            Description::new(&Blueprint::loadable(core), Some(signer.entries.clone()));
        let output = bitstream.map(|output| {
            refuse_inputs(output, [path])?;
            anyhow::Ok((output.into(), Output::to(output)?.private()))
        });
        let output = output.transpose()?;
        let folder = Folder::new()?;
        tempfile::env::override_temp_dir(folder.path()).expect("a command has one seed");
        Ok(BuiltInSeed { seed, signer, description, folder, output })
    }

    /// Its data is what `firmware/monitor/riscv/signer.c` reads.
    fn firmware_with(&self, seed: &[u8]) -> Firmware {
        let SignerImage { seed_slot, image, .. } = &self.signer;
        let mut data = Message::default();
        data.word(*seed_slot).bytes(seed).bytes(&image.to_bare_bytes());
        Firmware::locked_monitor(&self.description, &data)
    }

    /// The same firmware with a seed of zeros, for the builds that may stay in the cache.
    pub fn stand_in(&self) -> Firmware {
        self.firmware_with(&[0; seed::BYTES])
    }

    pub fn for_simulation(&self) -> Firmware {
        self.firmware_with(&self.seed)
    }

    /// No build after this call is stored in the cache.
    pub fn for_bitstream(&self) -> Firmware {
        cache::divert_to(self.folder.path());
        self.firmware_with(&self.seed)
    }

    /// Copies the bitstream to the user's file, if there is one, and gives that file's name.
    pub fn keep(&self, bitstream: &Path) -> Result<Option<PathBuf>> {
        let Some((path, output)) = &self.output else { return Ok(None) };
        output.write(File::open(bitstream)?)?;
        Ok(Some(path.clone()))
    }
}
