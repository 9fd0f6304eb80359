//! Gets SSH's public keys and signatures from `signer` in a locked core.

use super::image::SignerImage;
use super::seed::Seed;
use crate::cli::arguments::Hardware;
use crate::cli::connection::Connection;
use crate::client::description::{SignerEntries, Slots};
use crate::client::loading::ImageRefused;
use crate::client::monitor::KeysLost;
use crate::model::Model;
use crate::spec::bytes;
use crate::spec::isa::{self, constant};
use crate::spec::job::{Job, Operand, Outcome, Runner};
use crate::support::failure::wrong_call;
use crate::support::say::say;
use anyhow::{Context, Result, anyhow, bail, ensure};
use num_bigint::{BigInt, BigUint};
use sha2::{Digest, Sha256};
use ssh_agent_lib::proto::{Signature, to_bytes};
use ssh_key::PublicKey;
use ssh_key::public::{EcdsaPublicKey, Ed25519PublicKey, KeyData};

const DEFAULT_CORE: &str = "swift";

/// Ed25519 hashes the message twice, so the core must hold it whole.
const LONGEST_ED25519_MESSAGE: usize = 2560;

/// Far more than a signature takes on any core that `signer` fits.
const MAX_CYCLES: u64 = 1 << 28;

const SEC1_UNCOMPRESSED: u8 = 4;

const LOCKED_BY_OTHERS: &str = "the board is locked, with another image or seed; reset it";
const OTHER_KEYS: &str = "the board now has other keys; start the agent again";

fn operand(slot: u32, string: &[u8]) -> Operand {
    Operand { slot, bits: 8 * string.len() as u32, value: BigUint::from_bytes_be(string) }
}

fn call<const OUTPUTS: usize>(
    runner: &mut dyn Runner,
    slots: &Slots,
    inputs: &[&[u8]],
) -> Result<[BigUint; OUTPUTS]> {
    let job = Job {
        entry: slots.entry,
        inputs: slots
            .inputs
            .iter()
            .zip(inputs)
            .map(|(&slot, input)| operand(slot, input))
            .collect(),
        output_slots: slots.outputs.clone(),
        max_cycles: MAX_CYCLES,
    };
    match runner.run(&job, &mut |_| {})? {
        Outcome::Done { outputs, .. } => {
            outputs.try_into().map_err(|_| anyhow!("the board's `signer` has other outputs"))
        }
        Outcome::Failed { code } if code >= constant::FIRST_PROGRAM_ERROR => {
            bail!("the core's check of its own result failed; try `limber selftest`")
        }
        Outcome::Failed { code } => {
            bail!(isa::known_error(code).map_or("the core failed", |error| error.meaning))
        }
        other => bail!("the run ended as {other:?}"),
    }
}

fn edwards_key(public: &BigUint) -> Result<KeyData> {
    Ok(Ed25519PublicKey::try_from(&bytes::of_number(public, 32, false)[..])?.into())
}

fn public_keys(
    runner: &mut dyn Runner,
    entries: &SignerEntries,
    label: &str,
) -> Result<[KeyData; 2]> {
    let [edwards] = call(runner, &entries.ed25519_public, &[label.as_bytes()])?;
    let point: [_; 2] = call(runner, &entries.ecdsa_p256_public, &[label.as_bytes()])?;
    let [x, y] = point.map(|coordinate| bytes::of_number(&coordinate, 32, false));
    Ok([
        edwards_key(&edwards)?,
        EcdsaPublicKey::from_sec1_bytes(&[vec![SEC1_UNCOMPRESSED], x, y].concat())?.into(),
    ])
}

/// A core that is seeded and locked.
struct Locked {
    connection: Connection,
    entries: SignerEntries,
    keys: [KeyData; 2],
}

impl Locked {
    fn open(hardware: &Hardware, seed: Option<&Seed>, label: &str) -> Result<Locked> {
        // A core that will not do is refused before its simulator is built.
        if hardware.port.is_none() {
            SignerImage::for_core(&hardware.core.load_or(DEFAULT_CORE)?)?;
        }
        let connection = Connection::open(hardware, DEFAULT_CORE)?;
        match (connection.description.signer.clone(), seed) {
            (None, Some(seed)) => Locked::seed(connection, seed, label),
            (Some(entries), None) => Locked::join(connection, entries, label).map_err(|error| {
                match error.is::<KeysLost>() {
                    true => anyhow!(
                        "the board has been reset, and its firmware has no copy of the seed left; \
                         switch it off and on, or load its bitstream again"
                    ),
                    false => error,
                }
            }),
            (Some(_), Some(_)) => {
                Err(wrong_call("the board's firmware has a seed of its own; leave out --secret"))
            }
            (None, None) => Err(wrong_call(
                "the board's firmware holds no seed; give --secret FILE here, or to `limber boot`",
            )),
        }
    }

    fn join(mut connection: Connection, entries: SignerEntries, label: &str) -> Result<Locked> {
        connection.device.count_on_keys();
        let keys = public_keys(&mut *connection.device, &entries, label)?;
        Ok(Locked { connection, entries, keys })
    }

    fn seed(mut connection: Connection, seed: &Seed, label: &str) -> Result<Locked> {
        let signer = SignerImage::for_core(&connection.core)?;
        let seed = [operand(signer.seed_slot, seed)];
        match connection.load(&signer.image) {
            Ok(()) => {
                connection.device.keep_keys(&seed)?;
                connection.device.lock()?;
                Locked::join(connection, signer.entries, label)
            }
            // An earlier agent may have locked it. The model tells which public keys this seed gives.
            Err(error) if error.downcast_ref().is_some_and(ImageRefused::is_locked) => {
                let crc = connection.description.image_crc.to_le_bytes();
                // A ROM core with another image has refused it for that reason.
                let is_in_rom = connection.description.rom.is_some();
                ensure!(
                    is_in_rom || signer.image.to_bare_bytes().ends_with(&crc),
                    LOCKED_BY_OTHERS
                );
                let mut model = Model::new(&connection.core, &signer.image)?;
                model.keep_keys(&seed)?;
                let expected = public_keys(&mut model, &signer.entries, label)?;
                let locked = Locked::join(connection, signer.entries, label)?;
                ensure!(locked.keys == expected, LOCKED_BY_OTHERS);
                Ok(locked)
            }
            Err(error) => Err(error),
        }
    }

    /// The signature without its algorithm's name, as RFC 8709 and RFC 5656 encode it.
    fn sign(&mut self, key: &KeyData, label: &str, message: &[u8]) -> Result<Vec<u8>> {
        let (device, label) = (&mut *self.connection.device, label.as_bytes());
        let (edwards, signature) = if key.is_ed25519() {
            let [edwards, signature] = call(device, &self.entries.ed25519_sign, &[label, message])?;
            (edwards, bytes::of_number(&signature, 64, false))
        } else {
            let hash = Sha256::digest(message);
            let halves: [_; 2] = call(device, &self.entries.ecdsa_p256_sign, &[label, &hash])?;
            let [edwards] = call(device, &self.entries.ed25519_public, &[label])?;
            (edwards, to_bytes(&halves.map(|half| BigInt::from(half).to_signed_bytes_be()))?)
        };
        // A board that has restarted with another seed in its firmware answers without an error.
        ensure!(self.keys.contains(&edwards_key(&edwards)?), OTHER_KEYS);
        Ok(signature)
    }
}

/// Outlasts a board that is reset or unplugged.
pub struct Signer {
    hardware: Hardware,
    seed: Option<Seed>,
    label: String,
    keys: [PublicKey; 2],
    core: Option<Locked>,
}

impl Signer {
    pub fn start(hardware: Hardware, seed: Option<Seed>, label: String) -> Result<Signer> {
        let core = Locked::open(&hardware, seed.as_ref(), &label)?;
        // A comment must stay on its line of `authorized_keys`.
        let comment = format!("limber:{}", label.escape_debug());
        let keys = core.keys.clone().map(|key| PublicKey::new(key, comment.as_str()));
        Ok(Signer { hardware, seed, label, keys, core: Some(core) })
    }

    pub fn public_keys(&self) -> &[PublicKey] {
        &self.keys
    }

    /// A core that has failed is let go, so that the next attempt starts afresh.
    fn attempt(&mut self, key: &KeyData, message: &[u8]) -> Result<Vec<u8>> {
        let open = || Locked::open(&self.hardware, self.seed.as_ref(), &self.label);
        let mut core = self.core.take().map_or_else(open, Ok)?;
        ensure!(core.keys.contains(key), OTHER_KEYS);
        let signature = core.sign(key, &self.label, message)?;
        self.core = Some(core);
        Ok(signature)
    }

    /// The key and the signature are in SSH's encoding.
    pub fn sign(&mut self, key: &[u8], message: &[u8]) -> Result<Vec<u8>> {
        let is_asked_for = |own: &&PublicKey| own.to_bytes().is_ok_and(|own| own == key);
        let key =
            self.keys.iter().find(is_asked_for).context("the agent does not have that key")?;
        let key = key.key_data().clone();
        ensure!(
            !key.is_ed25519() || message.len() <= LONGEST_ED25519_MESSAGE,
            "the message has {} bytes, and the core signs at most {LONGEST_ED25519_MESSAGE} with \
             Ed25519; the ECDSA key has no such limit",
            message.len()
        );
        let was_open = self.core.is_some();
        let blob = match self.attempt(&key, message) {
            Err(error) if was_open => {
                say(format!("warning: {error:#}. The agent starts the core afresh."));
                self.attempt(&key, message)?
            }
            attempt => attempt?,
        };
        Ok(to_bytes(&Signature { algorithm: key.algorithm().to_string(), blob })?)
    }
}
