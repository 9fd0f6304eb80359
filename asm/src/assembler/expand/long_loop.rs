//! `.times count`, whose count may be too large for a small. A small counts its low bits, and an integer the rest.

use super::Expander;
use super::environment::Environment;
use super::options::only_operand;
use super::value::Value;
use crate::assembler::program::{Kind, Role};
use crate::assembler::syntax::Block;
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::isa::constant::SMALL_BITS;
use num_bigint::Sign;

impl Expander<'_> {
    pub(super) fn repeat_times(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let count = self.evaluate(only_operand(&block.head)?, env)?;
        let count = self.loaded(&count, env)?;
        let body = |this: &mut Self| this.scoped(&block.body, env);
        let low = self.loop_register("the turns to come", env);
        let bits = match &count {
            _ if self.small_reads(&count, env, &mut Vec::new()).is_ok() => {
                return self.counted(&low, (Value::number(0), count), true, env, body);
            }
            Value::Number(number) if number.sign() == Sign::Plus => number.bits() as u32,
            &Value::Register(id) if self.registers.kind_of(&count) == Some(Kind::Integer) => {
                let room = self.registers[id].digits * self.core.digit_bits;
                room.min(self.core.max_bits + 2)
            }
            _ => {
                let found = self.registers.describe(&count);
                return Err(env.error(format!("`.times` takes a small or an integer, not {found}")));
            }
        };
        let high = self.registers.add(
            "the laps to come",
            env.site.span,
            Kind::Integer,
            Role::Variable,
            bits,
        );
        let (high, more) = (Value::Register(high), self.loop_register("the laps' length", env));
        let (lap, turn, check) =
            (self.emitter.new_label(), self.emitter.new_label(), self.emitter.new_label());
        if let Value::Number(number) = &count {
            // No path skips the body, so the checks know that it sets its registers.
            self.assign(&low, Value::Number(number % (1u32 << SMALL_BITS)), env)?;
            self.assign(&high, Value::Number((number - 1u8) >> SMALL_BITS), env)?;
            self.emitter.jump(turn, env);
        } else {
            let width = Value::number(SMALL_BITS);
            let field = vec![low.clone(), count.clone(), Value::number(0), width.clone()];
            self.instruction("bits", field, env)?;
            self.instruction("shr", vec![high.clone(), count, width], env)?;
            self.emitter.jump(check, env);
        }
        self.emitter.put_label(lap);
        self.instruction("isub", vec![high.clone(), high.clone(), Value::number(1)], env)?;
        self.emitter.put_label(turn);
        // From 0 it wraps around, which gives a whole lap.
        self.assign(&low, Value::formula("-", [low.clone(), Value::number(1)]), env)?;
        body(self)?;
        self.emitter.put_label(check);
        self.branch(&low, true, turn, env)?;
        self.instruction("len", vec![more.clone(), high], env)?;
        self.branch(&more, true, lap, env)
    }
}
