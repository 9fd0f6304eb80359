//! Compiles formulas on small registers into scalar instructions, none of which branches.

use super::Expander;
use super::environment::Environment;
use super::value::Value;
use crate::assembler::program::{Kind, Operand, RegisterId};
use crate::assembler::syntax::diagnostic::Result;
use crate::spec::isa::op;

const LARGEST_IMMEDIATE: u32 = 255;
pub const LARGEST_SMALL: u32 = 0xffff;

impl Expander<'_> {
    pub(super) fn temporary(&mut self, env: &Environment) -> RegisterId {
        self.emitter.temporary(|| self.registers.add_small("a temporary", env.site.span))
    }

    /// The registers that a small value reads. A size is public and known from the start, so it counts
    /// as none.
    pub(super) fn small_reads(
        &self,
        value: &Value,
        env: &Environment,
        reads: &mut Vec<RegisterId>,
    ) -> Result<()> {
        match value {
            Value::Number(_) if value.as_u32().is_some_and(|number| number <= LARGEST_SMALL) => {
                Ok(())
            }
            Value::Register(id) if self.registers[*id].kind == Kind::Small => {
                reads.push(*id);
                Ok(())
            }
            Value::Register(_) | Value::Window(_) if env.trusted => Ok(()),
            Value::Formula(operator, _) if &**operator == "$length" => Ok(()),
            Value::Formula(operator, operands) if &**operator == "size" => Err(env.error(format!(
                "only an integer has a size, not {}",
                self.registers.describe(&operands[0])
            ))),
            Value::Formula(_, operands) => {
                operands.iter().try_for_each(|v| self.small_reads(v, env, reads))
            }
            _ => {
                let found = self.registers.describe(value);
                let error = env.error(format!("expected a small value (0 to 65535), not {found}"));
                Err(match value {
                    Value::Register(id) if self.registers[*id].kind == Kind::Integer => error
                        .help("formulas are for small registers; `lt`, `eq`, `len` and `bits` read an integer"),
                    _ => error,
                })
            }
        }
    }

    pub(super) fn in_register(&mut self, value: &Value, env: &Environment) -> Result<Operand> {
        Ok(match value {
            Value::Register(id) | Value::Pointer { register: id, .. } => Operand::Register(*id),
            Value::Window(number) => Operand::Window(*number),
            _ => {
                let temporary = Operand::Register(self.temporary(env));
                self.compute(temporary, value, env)?;
                temporary
            }
        })
    }

    pub(super) fn register_or_immediate(
        &mut self,
        value: &Value,
        env: &Environment,
    ) -> Result<Operand> {
        match value.as_u32() {
            Some(number) if number <= LARGEST_IMMEDIATE => Ok(Operand::Value(number)),
            _ => self.in_register(value, env),
        }
    }

    /// Only the last instruction writes `d`, so the formula may read it.
    pub(super) fn compute(&mut self, d: Operand, value: &Value, env: &Environment) -> Result<()> {
        let in_use = self.emitter.temporaries_in_use();
        match value {
            Value::Formula(operator, operands) => {
                self.compute_formula(d, operator, operands, env)?
            }
            Value::Register(_) | Value::Window(_) | Value::Pointer { .. } => {
                self.binary(op::ADD, d, value, &Value::number(0), env)?
            }
            _ => {
                self.small_reads(value, env, &mut Vec::new())?;
                let number = value.as_u32().expect("the only small value left");
                self.emitter.scalar(op::LI, d, Operand::None, Operand::Value(number), env);
            }
        }
        self.emitter.release_temporaries(in_use);
        Ok(())
    }

    fn binary(
        &mut self,
        opcode: u32,
        d: Operand,
        a: &Value,
        b: &Value,
        env: &Environment,
    ) -> Result<()> {
        let commutes = [op::ADD, op::AND, op::OR, op::XOR, op::EQ, op::MIN].contains(&opcode);
        let (a, b) = if commutes && a.as_u32().is_some() { (b, a) } else { (a, b) };
        let (a, b) = (self.in_register(a, env)?, self.register_or_immediate(b, env)?);
        self.emitter.scalar(opcode, d, a, b, env);
        Ok(())
    }

    fn compute_formula(
        &mut self,
        d: Operand,
        operator: &str,
        operands: &[Value],
        env: &Environment,
    ) -> Result<()> {
        let not = |value: Value| Value::formula("!", [value]);
        let pair =
            |operator, a: &Value, b: &Value| Value::formula(operator, [a.clone(), b.clone()]);
        let opcode = match operator {
            "+" => op::ADD,
            "-" => op::SUB,
            "&" => op::AND,
            "|" => op::OR,
            "^" => op::XOR,
            "<" => op::LT,
            "==" => op::EQ,
            "min" => op::MIN,
            _ => 0,
        };
        let (zero, ones) = (Value::number(0), Value::number(LARGEST_SMALL));
        let same = match (operator, operands) {
            (_, [a, b]) if opcode != 0 => return self.binary(opcode, d, a, b, env),
            ("$length", [a]) => {
                let a = self.in_register(a, env)?;
                self.emitter.scalar(op::GETLEN, d, a, Operand::None, env);
                return Ok(());
            }
            ("*" | "/" | "%" | "<<" | ">>", [a, b]) => return self.scale(d, operator, a, b, env),
            ("-", [a]) => pair("-", &zero, a),
            ("~", [a]) => pair("^", a, &ones),
            ("!", [a]) => pair("==", a, &zero),
            ("!=", [a, b]) => not(pair("==", a, b)),
            (">", [a, b]) => pair("<", b, a),
            ("<=", [a, b]) => not(pair("<", b, a)),
            (">=", [a, b]) => not(pair("<", a, b)),
            ("&&", [a, b]) => pair("min", &pair("min", a, b), &Value::number(1)),
            ("||", [a, b]) => pair("min", &pair("|", a, b), &Value::number(1)),
            ("max", [a, b]) => {
                let (a, b) = (self.settled(a, env)?, self.settled(b, env)?);
                pair("^", &pair("^", &a, &b), &pair("min", &a, &b))
            }
            _ => {
                return Err(env.error(format!(
                    "`{operator}` cannot be used like this on registers; it may need constants"
                )));
            }
        };
        self.compute(d, &same, env)
    }

    /// Computes a formula once, for a value that is to be read more than once.
    pub(super) fn settled(&mut self, value: &Value, env: &Environment) -> Result<Value> {
        let Value::Formula(..) = value else { return Ok(value.clone()) };
        let temporary = self.temporary(env);
        self.compute(Operand::Register(temporary), value, env)?;
        Ok(Value::Register(temporary))
    }

    /// The core has no small multiplier or shifter, so these unroll for a constant.
    fn scale(
        &mut self,
        d: Operand,
        operator: &str,
        a: &Value,
        b: &Value,
        env: &Environment,
    ) -> Result<()> {
        let (a, b) = if operator == "*" && a.as_u32().is_some() { (b, a) } else { (a, b) };
        let by = b
            .as_u32()
            .ok_or_else(|| env.error(format!("on registers, `{operator}` needs a constant")))?;
        match (operator, by) {
            ("/" | "%", 0) => Err(env.error("division by zero")),
            ("<<" | ">>", 16..) | ("*", 0) => self.compute(d, &Value::number(0), env),
            ("<<" | ">>", 0) | ("*", 1) => self.compute(d, a, env),
            ("<<", _) => self.scale(d, "*", a, &Value::number(1 << by), env),
            ("/", _) if by.is_power_of_two() => {
                self.scale(d, ">>", a, &Value::number(by.ilog2()), env)
            }
            ("%", _) if by.is_power_of_two() => {
                self.binary(op::AND, d, a, &Value::number(by - 1), env)
            }
            ("/" | "%", 256..) => Err(env.error(
                "a register can be divided only by a constant below 256, or a power of two",
            )),
            ("/", _) => self.binary(op::DIV, d, a, b, env),
            ("%", _) => {
                self.binary(op::DIV, d, a, b, env)?;
                self.emitter.scalar(op::GETLEN, d, d, Operand::None, env);
                Ok(())
            }
            // From five places on, `div` is quicker than halving.
            (">>", 5..=7) => self.binary(op::DIV, d, a, &Value::number(1 << by), env),
            (">>", _) => {
                let mut from = self.in_register(a, env)?;
                for _ in 0..by {
                    self.emitter.scalar(op::HALVE, d, from, Operand::None, env);
                    from = d;
                }
                Ok(())
            }
            _ => {
                let a = self.settled(a, env)?;
                let (operator, rest) = if by % 2 == 0 { ("*", by / 2) } else { ("+", by - 1) };
                let rest = if rest == 1 {
                    a.clone()
                } else {
                    Value::formula("*", [a.clone(), Value::number(rest)])
                };
                let rest = self.settled(&rest, env)?;
                self.binary(op::ADD, d, &rest, if operator == "*" { &rest } else { &a }, env)
            }
        }
    }
}
