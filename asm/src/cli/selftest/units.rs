//! Checks the sum unit and the hash unit.

use super::builder::{Builder, FREE};
use super::check::{Check, MAX_CYCLES, Step, Trial, job};
use super::noise::Noise;
use crate::assembler::syntax::sources::built_in_program;
use crate::assembler::{Options, assemble};
use crate::spec::call::Callee;
use crate::spec::core::Core;
use crate::spec::isa::op;

/// A real program fills the queue as no simple loop does, and takes the ring's short exit.
pub fn sum_unit(core: &Core) -> Check {
    let origin = built_in_program("x25519").expect("a built-in program");
    let trial = assemble(origin, core, &Options::default()).ok().map(|assembly| {
        let (image, mut noise) = (assembly.linked.image, Noise::default());
        let callee = Callee { description: &image.description, number: 0 };
        let job = callee.job(vec![noise.number(256), noise.number(256)], &[], MAX_CYCLES);
        Trial { steps: vec![Step::Run(job.expect("both inputs fit"))], image }
    });
    Check::new("sum unit, or its queue", "x25519", [trial])
}

/// The round constants are random too, since the unit and the model both take them from memory.
pub fn hash_unit(core: &Core) -> Check {
    let (mut builder, mut noise) = (Builder::new(core), Noise::default());
    let [short_state, long_state, reversed, block, constants] = [0, 1, 2, 3, 4].map(|at| FREE + at);
    let entry = builder.entry();
    let (mut inputs, mut address) = (Vec::new(), 0);
    for (slot, bits) in (0..).zip([256, 512, 512, 1024, 80 * 64]) {
        builder.set(FREE + slot, address);
        inputs.push(builder.input(slot, address, core.digits(bits), noise.number(bits)));
        address += core.digits(bits);
    }
    for pad in [0x5c, 0xa3, 0] {
        builder.op_immediate(op::SETLEN, constants, constants, pad);
        builder.run("sha256", short_state, block, constants);
        builder.run("sha512", long_state, block, constants);
    }
    builder.run("reversed", reversed, long_state, 0);
    let output = 20;
    builder.output(output, 0, core.digits(256) + 2 * core.digits(512));
    builder.halt();
    let trial = builder.finish([Step::Run(job(entry, &inputs, &[output]))]);
    let trial = trial.filter(|_| address <= core.memory_digits);
    Check::new("hash unit", "SHA-256, SHA-512 and `reverse`", [trial])
}
