//! Random programs on cores of random shapes.

use super::{compare, programs, shapes};
use anyhow::Result;
use limber_asm::internals::isa;
use limber_asm::internals::{DoesNotFit, Model, Observer, Options, assemble_text, rtl};
use std::collections::BTreeMap;

/// How often each word of a program has run.
struct Fetches(Vec<u64>);

impl Observer for Fetches {
    fn fetch(&mut self, pc: u32, _: u64, _: bool, _: &Model) -> Result<Option<String>> {
        self.0[pc as usize] += 1;
        Ok(None)
    }
}

#[derive(Default)]
struct Tally {
    opcodes: BTreeMap<String, u64>,
    endings: BTreeMap<String, u64>,
}

fn run_shape(shape: usize, count: u64, tally: &mut Tally) {
    let (core, keys) = shapes::random(shape);
    let mut rtl = rtl::start(&core).unwrap();
    let options = Options::default();
    let mut seeds = (shape as u64) << 32..;
    let mut done = 0;
    while done < count {
        let seed = seeds.next().unwrap();
        let sample = programs::random(&core, seed);
        let linked = match assemble_text("sample", sample.source.clone(), &core, &options) {
            Err(error) if error.is::<DoesNotFit>() => continue,
            assembled => {
                assembled.unwrap_or_else(|error| panic!("{error}\n{}", sample.source)).linked
            }
        };
        let image = &linked.image;
        rtl.load(&image.to_bytes()).unwrap();
        let (mut model, mut fetches) =
            (Model::new(&core, image).unwrap(), Fetches(vec![0; image.program.len()]));
        if let Err(fault) =
            compare((&mut model, &mut fetches), &mut rtl, image, &sample.inputs, &sample.expected)
        {
            panic!(
                "{}\ninputs {:x?}\nseed {seed} on {keys}\n{fault}",
                sample.source, sample.inputs
            );
        }

        for (&word, &runs) in image.program.iter().zip(&fetches.0).filter(|(_, runs)| **runs > 0) {
            let scalar = isa::opcode_of(word).and_then(isa::opcode);
            *tally.opcodes.entry(scalar.map_or("run", |opcode| opcode.name).into()).or_default() +=
                runs;
        }
        *tally.endings.entry(sample.expected.err().unwrap_or("outputs".into())).or_default() += 1;
        done += 1;
    }
    println!("{count} programs agree on {keys}");
}

fn run(shapes: usize, programs: u64) {
    let mut tally = Tally::default();
    (0..shapes).for_each(|shape| run_shape(shape, programs.div_ceil(shapes as u64), &mut tally));
    println!("how they ended: {:?}\nopcodes run: {:?}", tally.endings, tally.opcodes);
    for name in isa::OPCODES.iter().map(|opcode| opcode.name).chain(["run"]) {
        assert!(tally.opcodes.contains_key(name), "`{name}` never ran");
    }
    assert!(tally.endings["outputs"] > programs * 3 / 4 && tally.endings.len() > 2);
}

#[test]
#[ignore = "needs Verilator"]
fn some_agree_on_rtl() {
    run(3, 600);
}

#[test]
#[ignore = "takes about half an hour"]
fn many_agree() {
    run(12, 100_000);
}
