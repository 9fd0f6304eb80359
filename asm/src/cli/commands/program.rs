//! Finds what PROGRAM names.

use crate::assembler::syntax::rejection::warnings_text;
use crate::assembler::syntax::sources::{self, Origin, built_in_program};
use crate::assembler::{Assembly, Options, assemble, check_suits};
use crate::cli::arguments::ProgramArgs;
use crate::emit::c_header::DriverProgram;
use crate::spec::call::Callee;
use crate::spec::core::{Core, preset_source};
use crate::spec::image::{Image, ImageError};
use crate::spec::units;
use crate::support::failure::wrong_call;
use crate::support::say::say;
use crate::support::{suggest, text};
use anyhow::{Context, Result, anyhow};
use std::path::Path;

/// For listings and demonstrations, which have no real secrets.
pub fn built_in_image(name: &str, core: &Core) -> Result<Image> {
    let origin = built_in_program(name).with_context(|| format!("no built-in program `{name}`"))?;
    let options = Options { allow_variable_time: true, ..Options::default() };
    Ok(assemble(origin, core, &options)?.linked.image)
}

/// A core that every built-in program fits, as no preset does.
pub fn roomy_core() -> Result<Core> {
    let memories = ["memory_digits=12288", "modulus_digits=6144"].map(String::from);
    Core::load("swift", &[units::every_key(), memories.into()].concat())
}

/// The programs behind the driver's calls, which do not compile without them. A new one goes last,
/// so that the others keep their marks, and two firmwares on one core agree on them.
const DRIVER_PROGRAMS: [&str; 48] = [
    "ecdsa-p256-sign",
    "ecdsa-p256-verify",
    "ecdsa-p384-sign",
    "ecdsa-p384-verify",
    "ecdsa-p521-sign",
    "ecdsa-p521-verify",
    "ecdsa-secp256k1-sign",
    "ecdsa-secp256k1-verify",
    "ed25519-sign",
    "ed25519-verify",
    "fixed-window",
    "modexp",
    "modinv-secret",
    "p256",
    "p384",
    "p521",
    "rsa-crt",
    "rsa-encrypt",
    "rsa-generate",
    "rsa-public",
    "secp256k1",
    "sha256",
    "sha384",
    "sha512",
    "signer",
    "x25519",
    "x448",
    "rsa-crt-kept",
    "rsa-public-kept",
    "lms-verify",
    "lms192-verify",
    "sha3-256",
    "sha3-512",
    "shake128",
    "shake256",
    "mlkem512-keygen",
    "mlkem512-encaps",
    "mlkem512-decaps",
    "mlkem768-keygen",
    "mlkem768-encaps",
    "mlkem768-decaps",
    "mlkem1024-keygen",
    "mlkem1024-encaps",
    "mlkem1024-decaps",
    "x25519mlkem768",
    "mldsa44-verify",
    "mldsa65-verify",
    "mldsa87-verify",
];

/// None if it needs a sponge and the core has none, since `limber_post_quantum.c` compiles without those.
fn driver_program(name: &'static str, core: &Core) -> Result<Option<DriverProgram>> {
    // Secrets get no leave to run on an engine whose time follows them.
    let origin = built_in_program(name).expect("a built-in program");
    let image = assemble(origin, core, &Options::default()).ok().map(|it| it.linked.image);
    let roomy = Core { sponge_unit: core.sponge_unit, ..roomy_core()? };
    let description = match image.clone().map_or_else(|| built_in_image(name, &roomy), Ok) {
        Ok(described) => described.description,
        Err(_) if !roomy.sponge_unit => return Ok(None),
        Err(error) => return Err(error),
    };
    Ok(Some(DriverProgram { name, description, image, derives_keys: name.ends_with("-kept") }))
}

pub fn driver_programs(core: &Core) -> Result<Vec<DriverProgram>> {
    DRIVER_PROGRAMS.into_iter().filter_map(|name| driver_program(name, core).transpose()).collect()
}

/// A source may have lost its ending, or an image may have been written as text.
fn not_an_image(name: &str) -> anyhow::Error {
    anyhow!(
        "{name}: {}, which is the binary file that `limber asm` writes by default; \
         a source's name ends in .uasm",
        ImageError::NotAnImage
    )
}

impl ProgramArgs {
    /// The program, and the entry after its colon.
    pub fn parts(&self) -> (&str, Option<&str>) {
        match self.program.rsplit_once(':') {
            Some((program, entry)) if !Path::new(&self.program).exists() => (program, Some(entry)),
            _ => (&self.program, None),
        }
    }

    /// The files that it is read from, which no output may replace.
    pub fn files<'a>(&'a self, assembly: Option<&'a Assembly>) -> impl Iterator<Item = &'a Path> {
        let named = [Some(self.parts().0), self.core.core.as_deref()].into_iter().flatten();
        let named =
            named.filter(|name| built_in_program(name).is_none() && preset_source(name).is_none());
        named
            .map(Path::new)
            .chain(assembly.into_iter().flat_map(|assembly| assembly.sources.paths()))
    }

    /// The file's bytes, if PROGRAM is neither built in nor a source.
    fn image_bytes(&self) -> Result<Option<Vec<u8>>> {
        let name = self.parts().0;
        if built_in_program(name).is_some() || name.to_lowercase().ends_with(".uasm") {
            return Ok(None);
        }
        if !Path::new(name).exists() {
            let names = sources::built_in_names("programs");
            let source = format!("{name}.uasm");
            let guess = match Path::new(&source).is_file() {
                true => format!("; did you mean `{source}`?"),
                false => suggest::suffix(name, names.clone()),
            };
            let names = names.join(", ");
            return Err(wrong_call(format!(
                "no program `{name}`: give a .uasm file, an image, or one of {names}{guess}"
            )));
        }
        text::read_bytes(Path::new(name), text::USUAL_LIMIT).map(Some)
    }

    /// It prints no warning.
    pub fn assemble_source(&self, core: &Core) -> Result<Assembly> {
        let name = self.parts().0;
        let defines =
            self.defines.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect();
        let options = Options {
            defines,
            allow_variable_time: self.allow_variable_time,
            no_optimise: self.no_optimise,
            ..Options::default()
        };
        assemble(
            built_in_program(name).unwrap_or_else(|| Origin::Disk(name.into())),
            core,
            &options,
        )
    }

    /// None if PROGRAM is an image. It prints no warning.
    pub fn source(&self, core: &Core) -> Result<Option<Assembly>> {
        self.image_bytes()?.is_none().then(|| self.assemble_source(core)).transpose()
    }

    /// It also says if the optimiser had to hold back, which `limber check` puts in its report instead.
    pub fn assemble(&self, core: &Core) -> Result<Assembly> {
        let assembly = self.assemble_and_warn(core)?;
        if let Some(shortfall) = assembly.shortfall_text() {
            say(format!("warning: {shortfall}"));
        }
        Ok(assembly)
    }

    pub fn assemble_and_warn(&self, core: &Core) -> Result<Assembly> {
        let name = self.parts().0;
        if self.image_bytes()?.is_some() {
            return Err(wrong_call(format!(
                "{name} is not a source: a source's name ends in .uasm"
            )));
        }
        let assembly = self.assemble_source(core)?;
        if self.parts().1.is_some() {
            self.callee(&assembly.linked.image)?;
        }
        if !assembly.warnings.is_empty() {
            say(warnings_text(&assembly.warnings, &assembly.sources));
        }
        Ok(assembly)
    }

    /// An image from a file, or else a source's, with its assembly.
    pub fn load(&self, core: &Core) -> Result<(Image, Option<Assembly>)> {
        let Some(bytes) = self.image_bytes()? else {
            let assembly = self.assemble(core)?;
            return Ok((assembly.linked.image.clone(), Some(assembly)));
        };
        if !self.defines.is_empty() {
            return Err(wrong_call("-D cannot change an image; run its source"));
        }
        if self.no_optimise {
            return Err(wrong_call("--no-optimise cannot change an image; run its source"));
        }
        match Image::from_bytes(&bytes) {
            Err(ImageError::NotAnImage) => Err(not_an_image(self.parts().0)),
            image => Ok((image.with_context(|| self.parts().0.to_string())?, None)),
        }
    }

    /// An image or machine code may have been made for any core.
    pub fn check_suits(&self, image: &Image, core: &Core) -> Result<()> {
        check_suits(image, core, self.allow_variable_time)
            .with_context(|| self.parts().0.to_string())
    }

    pub fn callee<'a>(&self, image: &'a Image) -> Result<Callee<'a>> {
        let (program, wanted) = self.parts();
        Callee::find(&image.description, wanted).map_err(|names| {
            wrong_call(format!("pick an entry with {program}:ENTRY, one of {names}"))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_driver_lacks_a_program_only_for_want_of_a_sponge() {
        let has_image = |name, preset| {
            let program = driver_program(name, &Core::load(preset, &[]).unwrap()).unwrap();
            program.map(|program| program.image.is_some())
        };
        assert_eq!(has_image("sha3-256", "hybrid"), Some(true));
        assert_eq!(has_image("sha3-256", "fast"), None);
        assert_eq!(has_image("sha256", "tiny"), Some(false));
    }
}
