use super::{Core, Error, Image};
use crate::client::{monitor, port};
use crate::spec::call::{Callee, Finished};
use crate::spec::image::{Description, InputDescription};
use crate::spec::job::{Runner, USUAL_MAX_CYCLES, refusal};
use crate::spec::{bytes, sizes};
use crate::{assembler, model};
use num_bigint::BigUint;
use std::collections::BTreeMap;
use std::path::Path;

/// What one run is given. It has no `Debug`, so that no log shows a secret.
#[derive(Clone, Default)]
#[must_use]
pub struct Call {
    entry: Option<String>,
    inputs: BTreeMap<String, BigUint>,
    strings: BTreeMap<String, Vec<u8>>,
    sizes: BTreeMap<String, u32>,
    max_cycles: Option<u64>,
}

impl Call {
    /// A call of an image's only entry.
    pub fn new() -> Call {
        Call::default()
    }

    /// Picks one of several entries.
    pub fn entry(self, name: &str) -> Call {
        Call { entry: Some(name.into()), ..self }
    }

    /// Gives an input its value.
    pub fn input(mut self, name: &str, value: impl Into<BigUint>) -> Call {
        self.inputs.insert(name.into(), value.into());
        self
    }

    /// Gives an input as bytes, in the order that the program declares. Their count is its size.
    pub fn bytes(mut self, name: &str, bytes: &[u8]) -> Call {
        self.strings.insert(name.into(), bytes.into());
        self.bits(name, u32::try_from(8 * bytes.len()).unwrap_or(u32::MAX))
    }

    /// Declares an input's public size, as `--bits` does.
    pub fn bits(mut self, name: &str, bits: u32) -> Call {
        self.sizes.insert(name.into(), bits);
        self
    }

    /// Ends the run with `cycle-limit` after this many cycles, in place of 2³¹.
    pub fn max_cycles(self, cycles: u64) -> Call {
        Call { max_cycles: Some(cycles), ..self }
    }

    fn run(&self, description: &Description, runner: &mut impl Runner) -> Result<Outputs, Error> {
        let callee = Callee::find(description, self.entry.as_deref())
            .map_err(|names| Error::Argument(format!("pick an entry, one of {names}")))?;
        let names: Vec<&String> = callee.entry().inputs.iter().map(|input| &input.name).collect();
        if let Some(unknown) =
            self.inputs.keys().chain(self.sizes.keys()).find(|name| !names.contains(name))
        {
            return Err(Error::Argument(format!("there is no input `{unknown}`")));
        }
        let value =
            |InputDescription { name, little_endian, is_bytes, .. }: &InputDescription| match (
                self.strings.get(name),
                self.inputs.get(name),
            ) {
                (Some(string), _) => Ok(bytes::to_number(string, *little_endian)),
                (None, Some(_)) if *is_bytes => Err(refusal(
                    "bad-value",
                    format!("`{name}` is a string of bytes, and no number"),
                )),
                (None, number) => number.cloned().ok_or_else(|| {
                    refusal("missing-input", format!("the input `{name}` is missing"))
                }),
            };
        let values = callee.entry().inputs.iter().map(value).collect::<Result<_, _>>()?;
        let sizes: Vec<(String, u32)> = self.sizes.clone().into_iter().collect();
        let job = callee.job(values, &sizes, self.max_cycles.unwrap_or(USUAL_MAX_CYCLES))?;
        let outcome = runner.run(&job, &mut |_| {}).map_err(Error::runner)?;
        let warnings = sizes::warnings(&callee.entry().inputs, &job.inputs, &sizes);
        Ok(Outputs { finished: callee.result(&job, outcome)?, warnings })
    }
}

/// What one run gives.
#[derive(Clone, Debug)]
pub struct Outputs {
    finished: Finished,
    warnings: Vec<String>,
}

impl Outputs {
    /// None if the entry has no such output.
    pub fn get(&self, name: &str) -> Option<&BigUint> {
        self.finished.outputs.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    /// None if the entry has no such output of `bytes=`.
    pub fn bytes(&self, name: &str) -> Option<&[u8]> {
        self.finished
            .strings
            .iter()
            .find(|(known, _)| known == name)
            .map(|(_, bytes)| bytes.as_slice())
    }

    /// One for each secret whose own length set the time. [`Call::bits`] gives it a fixed size.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The core's clock cycles from start to done.
    pub fn cycles(&self) -> u64 {
        self.finished.timing.cycles
    }
}

/// Runs an image without any hardware, with the hardware's results and cycle counts.
///
/// ```
/// use limber_asm::{Assembler, Call, Core, Error, Model};
///
/// let assembly = Assembler::new(&Core::preset("tiny")?).built_in("modmul")?;
/// let mut model = Model::new(assembly.image())?;
/// let call = Call::new().input("a", 6u8).input("b", 7u8);
/// assert_eq!(model.run(&call.clone().input("modulus", 11u8))?.get("result"), Some(&9u8.into()));
/// match model.run(&call.input("modulus", 10u8)) {
///     Err(Error::Refused(refusal)) => assert_eq!(refusal.code, "even-modulus"),
///     _ => panic!("a modulus must be odd"),
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct Model {
    model: model::Model,
    description: Description,
}

impl Model {
    /// A model of the core that the image was assembled for.
    pub fn new(image: &Image) -> Result<Model, Error> {
        let description = image.0.description.clone();
        assembler::check_suits(&image.0, &description.core, true).map_err(Error::argument)?;
        let model = model::Model::new(&description.core, &image.0).map_err(Error::runner)?;
        Ok(Model { model, description })
    }

    /// Makes a run end with `secret-leak` where a secret decides a branch, a length or a wait, as
    /// `--check-secrets` does.
    #[must_use]
    pub fn check_secrets(mut self) -> Model {
        self.model.check_secrets();
        self
    }

    /// Runs to the end.
    pub fn run(&mut self, call: &Call) -> Result<Outputs, Error> {
        call.run(&self.description, &mut self.model)
    }
}

/// The monitor on a booted board, reached through its serial port.
///
/// ```no_run
/// use limber_asm::{Assembler, Call, Core, Monitor};
///
/// let mut monitor = Monitor::open("/dev/ttyUSB0", 115_200)?;
/// let core = monitor.core()?.unwrap_or(Core::preset("fast")?);
/// let assembly = Assembler::new(&core).built_in("modmul")?;
/// monitor.load(assembly.image())?;
/// let outputs = monitor.run(&Call::new().input("a", 6u8).input("b", 7u8).input("modulus", 11u8))?;
/// println!("{:?} after {} cycles", outputs.get("result"), outputs.cycles());
/// # Ok::<(), limber_asm::Error>(())
/// ```
pub struct Monitor {
    monitor: monitor::Monitor<port::Port>,
    loaded: Option<Description>,
}

impl Monitor {
    /// Opens the port, and waits for the monitor to answer.
    pub fn open(port: impl AsRef<Path>, baud: u32) -> Result<Monitor, Error> {
        Ok(Monitor {
            monitor: port::open(port.as_ref(), baud).map_err(Error::runner)?,
            loaded: None,
        })
    }

    /// The board's core, or None if its firmware has no description of it.
    pub fn core(&mut self) -> Result<Option<Core>, Error> {
        let core = self.monitor.describe().and_then(|description| description.core());
        Ok(core.map_err(Error::runner)?.map(Core))
    }

    /// Sends an image, which the board refuses if it is for another core.
    pub fn load(&mut self, image: &Image) -> Result<(), Error> {
        self.loaded = None;
        self.monitor.load(&image.0).map_err(Error::runner)?;
        self.loaded = Some(image.0.description.clone());
        Ok(())
    }

    /// Runs the image that was loaded last.
    pub fn run(&mut self, call: &Call) -> Result<Outputs, Error> {
        let loaded = self.loaded.as_ref().ok_or(Error::Argument("no image is loaded".into()))?;
        call.run(loaded, &mut self.monitor)
    }
}
