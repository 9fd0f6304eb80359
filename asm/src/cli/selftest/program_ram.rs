//! Checks the program RAM, which can be read only by running it.
//!
//! It is filled with additions, each of which takes the result of the one before, so that a wrong bit
//! changes the digest. Then it is filled with their complements. Each of those runs a routine that
//! takes as long as its three registers are, so that a wrong bit changes the cycles.

use super::builder::{Builder, COUNTER, DIGEST, INDEXED, Register, TEMPORARY, scalar_word};
use super::check::{Check, Trial};
use super::noise::Noise;
use crate::spec::core::{Control, Core};
use crate::spec::isa::{self, op};
use crate::spec::row::{Ports, Repeat, Row, Source};

/// The additions work on this many registers from `POOL` on, and the complements from `OTHER_POOL` on.
const POOL_SIZE: u32 = 16;
const POOL: Register = 64;
const OTHER_POOL: Register = 256 - POOL - POOL_SIZE;

/// Room for the words that start and end the chain.
const FRAME_WORDS: u32 = 24;

/// A shorter row would take no less time than the sequencer needs for it.
pub const SHORTEST_TIMED_ROW: u32 = 12;

/// Places the routine that the complement of an addition runs, and gives its address.
pub fn place_timed_routine(builder: &mut Builder) -> u32 {
    let address = isa::routine_of(!scalar_word(op::ADD, 0, 0, 0)).expect("it is no scalar word");
    let row =
        |e| Row { sources: Ports { e, ..Ports::default() }, repeat: Repeat::E, ..Row::default() };
    let rows = [row(Source::D), row(Source::A), Row { end: true, ..row(Source::B) }];
    builder.place_routine(address, &rows);
    address
}

#[derive(Clone, Copy, PartialEq)]
enum Words {
    Additions,
    Complements,
    /// Where routines are hardwired, only the numbers of the registers can be flipped.
    OtherAdditions,
}

impl Words {
    fn pool(self) -> Register {
        if self == Words::Additions { POOL } else { OTHER_POOL }
    }

    fn chain(self, builder: &mut Builder, end: u32) {
        let flips = match self {
            Words::Additions => 0,
            Words::Complements => u32::MAX,
            Words::OtherAdditions => scalar_word(0, 255, 255, 255),
        };
        let (mut noise, mut last) = (Noise::default(), 0);
        while builder.here() < end {
            let (d, b) =
                (noise.below(POOL_SIZE), (last + 1 + noise.below(POOL_SIZE - 1)) % POOL_SIZE);
            builder.program.push(scalar_word(op::ADD, POOL + d, POOL + last, POOL + b) ^ flips);
            last = d;
        }
    }

    fn begin(self, builder: &mut Builder) {
        builder.set(DIGEST, 0x9e37);
        builder.each_register(self.pool(), POOL_SIZE, |builder| {
            builder.op(op::ADD, DIGEST, DIGEST, DIGEST);
            builder.op_immediate(op::XOR, DIGEST, DIGEST, 0xb5);
            builder.op_immediate(op::ADD, TEMPORARY, COUNTER, SHORTEST_TIMED_ROW);
            builder.op(op::SETLEN, INDEXED, DIGEST, TEMPORARY);
        });
    }

    fn end(self, builder: &mut Builder) {
        builder.each_register(self.pool(), POOL_SIZE, |builder| {
            builder.op(op::ADD, DIGEST, DIGEST, INDEXED);
        });
        builder.expect_digest();
    }

    fn builder(self, core: &Core) -> Builder<'_> {
        let mut builder = Builder::new(core);
        if self == Words::Complements {
            place_timed_routine(&mut builder);
        }
        builder
    }

    /// The words in which the other trial has its frame.
    fn first_words(self, core: &Core) -> Option<Trial> {
        let mut builder = self.builder(core);
        self.chain(&mut builder, FRAME_WORDS);
        self.end(&mut builder);
        builder.entry();
        self.begin(&mut builder);
        builder.op_wide(op::JMP, 0, 0);
        builder.finish_alone()
    }

    fn other_words(self, core: &Core) -> Option<Trial> {
        let mut builder = self.builder(core);
        self.begin(&mut builder);
        builder.op_wide(op::JMP, 0, FRAME_WORDS);
        let end = builder.here();
        self.end(&mut builder);
        builder.program.resize(FRAME_WORDS as usize, 0);
        self.chain(&mut builder, core.program_words - 2);
        builder.op_wide(op::JMP, 0, end);
        // An entry at the last word uses every bit of an entry's address.
        builder.entry();
        builder.op_wide(op::JMP, 0, 0);
        builder.finish_alone()
    }
}

pub fn check(core: &Core) -> Check {
    let flipped = match core.control {
        Control::Ram | Control::Plain => Words::Complements,
        Control::Hardwired => Words::OtherAdditions,
    };
    let trials = [Words::Additions, flipped]
        .into_iter()
        .flat_map(|words| [words.first_words(core), words.other_words(core)]);
    Check::new("program RAM", format!("{} words", core.program_words), trials)
}
