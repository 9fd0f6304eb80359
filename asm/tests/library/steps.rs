//! The model, a program word at a time.

use limber_asm::internals::isa::{error, timing};
use limber_asm::internals::{Callee, Core, Job, Model, Options, Outcome, Runner, assemble_text};

const SQUARE: &str = ".input a, n
.output square
.modulus m
.residue x, mod=m
setmod m, n
enter x, a
mul x, x, x
leave square, x
";

fn loaded(source: &str, inputs: &[u32]) -> (Model, Job) {
    let core = Core::load("tiny", &[]).unwrap();
    let assembly = assemble_text("test.uasm", source.into(), &core, &Options::default()).unwrap();
    let image = assembly.linked.image;
    let inputs = inputs.iter().map(|&input| input.into()).collect();
    let job = Callee { description: &image.description, number: 0 }.job(inputs, &[], 1 << 20);
    (Model::new(&core, &image).unwrap(), job.unwrap())
}

#[test]
fn the_registers_can_be_read_between_words() {
    let source =
        ".machine engine=serial\n.entry main, at=0\n.end\nli r10, 5\nadd r10, r10, 2\nhalt";
    let (mut model, job) = loaded(source, &[]);
    let mut run = model.begin(&job).unwrap();
    for (pc, value) in [(1, 5), (2, 7)] {
        assert!(run.step(&mut ()).unwrap());
        let now = timing::FIRST_FETCH + u64::from(pc) * timing::SCALAR;
        assert_eq!((run.pc(), run.now(), run.model().small(10)), (pc, now, value));
    }
    assert!(!run.step(&mut ()).unwrap());
    assert!(!run.step(&mut ()).unwrap());
    assert!(matches!(run.finish(&mut ()).unwrap(), Outcome::Done { .. }));
}

#[test]
fn a_run_that_is_finished_early_is_aborted_and_spoils_no_other() {
    let (mut model, job) = loaded(SQUARE, &[12, 101]);
    let whole = model.run(&job, &mut |_| {}).unwrap();
    assert!(matches!(&whole, Outcome::Done { outputs, .. } if *outputs == [43u32.into()]));

    let mut run = model.begin(&job).unwrap();
    assert!((0..30).all(|_| run.step(&mut ()).unwrap()));
    assert_eq!(run.finish(&mut ()).unwrap(), Outcome::Failed { code: error::ABORTED });
    assert_eq!(model.run(&job, &mut |_| {}).unwrap(), whole);
}
