//! What a board's monitor says of itself: JSON that `limber boot` has put into its firmware.

use crate::spec::blueprint::Blueprint;
use crate::spec::core::Core;
use crate::spec::image::Image;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

/// How to call one entry. The slots are in the order of the entry's declarations.
#[derive(Clone, Serialize, Deserialize)]
pub struct Slots {
    pub entry: u32,
    pub inputs: Vec<u32>,
    pub outputs: Vec<u32>,
}

/// The entries of `signer` that SSH needs, each without the seed's slot.
#[derive(Clone, Serialize, Deserialize)]
pub struct SignerEntries {
    pub ed25519_public: Slots,
    pub ed25519_sign: Slots,
    pub ecdsa_p256_public: Slots,
    pub ecdsa_p256_sign: Slots,
}

/// The image of a ROM core.
#[derive(Clone, Serialize, Deserialize)]
pub struct RomLabel {
    pub name: String,
    pub fingerprint: u32,
}

impl RomLabel {
    pub(super) fn check_is(&self, image: &Image) -> Result<()> {
        ensure!(
            image.fingerprint() == self.fingerprint,
            "the core has `{}` in ROM, and takes no other image (fixed-image); give that program \
             with the options that it was built in with",
            self.name
        );
        Ok(())
    }
}

/// Later releases may add keys.
#[derive(Default, Serialize, Deserialize)]
pub struct Description {
    /// Not yet a `Core`, since a later release's may have keys that this one refuses.
    #[serde(default)]
    core: Option<serde_json::Value>,
    /// Present if the firmware seeds and locks `signer` by itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signer: Option<SignerEntries>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rom: Option<RomLabel>,
    /// The last word of the image that the monitor loaded last, or 0.
    #[serde(skip)]
    pub image_crc: u32,
}

impl Description {
    pub fn new(blueprint: &Blueprint, signer: Option<SignerEntries>) -> Description {
        let rom = blueprint.rom.as_ref();
        let rom = rom
            .map(|rom| RomLabel { name: rom.name.clone(), fingerprint: rom.image.fingerprint() });
        Description { core: Some(serde_json::json!(blueprint.core)), signer, rom, image_crc: 0 }
    }

    pub(super) fn from_reply(image_crc: u32, json: &[u8]) -> Result<Description> {
        let json = if json.is_empty() { b"{}" } else { json };
        let read = serde_json::from_slice(json).context("cannot read the monitor's description")?;
        Ok(Description { image_crc, ..read })
    }

    /// A whole number of words, so that what follows in the firmware's data is aligned.
    pub fn to_json(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec(self).expect("plain data");
        json.resize(json.len().next_multiple_of(4), b' ');
        json
    }

    /// None if the monitor does not say.
    pub fn core(&self) -> Result<Option<Core>> {
        let read = |keys| Core::parse("the board's core", &toml::to_string(keys)?, &[]);
        self.core.as_ref().map(read).transpose().context(
            "this limber does not know the board's core; use a newer one, or name a core that it \
             suits with --core",
        )
    }
}
