//! The library as its users see it, with no outside tool.

mod certain_errors;
mod imports;
mod judge;
mod leaks;
mod steps;
mod surface;

use limber_asm::{Assembler, Assembly, Call, Core, Error, Model, Outputs, Problem};

fn assemble_for(preset: &str, source: &str) -> Result<Assembly, Error> {
    Assembler::new(&Core::preset(preset)?).text("test.uasm", source)
}

fn run(assembly: &Assembly, inputs: &[(&str, u64)]) -> Result<Outputs, Error> {
    let call = inputs.iter().fold(Call::new(), |call, &(name, value)| call.input(name, value));
    Model::new(assembly.image())?.check_secrets().run(&call)
}

fn accepted(source: &str) -> Assembly {
    assemble_for("tiny", source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The text of each line that has an error, and the messages.
fn refused(source: &str) -> (Vec<&str>, String) {
    let Err(Error::Rejected(rejection)) = assemble_for("tiny", source) else {
        panic!("accepted:\n{source}")
    };
    let line = |problem: &Problem| source.lines().nth(problem.line - 1).unwrap_or_default().trim();
    (rejection.problems().iter().map(line).collect(), rejection.to_string())
}

/// The error's code, or `outputs`.
fn ending(assembly: &Assembly, inputs: &[(&str, u64)]) -> String {
    match run(assembly, inputs) {
        Ok(_) => "outputs".into(),
        Err(Error::Refused(refusal)) => refusal.code,
        Err(other) => panic!("{other}"),
    }
}
