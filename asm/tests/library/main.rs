//! The library as its users see it, with no outside tool.

mod imports;
mod surface;

use limber_asm::{Assembler, Assembly, Call, Core, Error, Model, Outputs};

fn assemble_for(preset: &str, source: &str) -> Result<Assembly, Error> {
    Assembler::new(&Core::preset(preset)?).text("test.uasm", source)
}

fn run(assembly: &Assembly, inputs: &[(&str, u64)]) -> Result<Outputs, Error> {
    let call = inputs.iter().fold(Call::new(), |call, &(name, value)| call.input(name, value));
    Model::new(assembly.image())?.run(&call)
}
