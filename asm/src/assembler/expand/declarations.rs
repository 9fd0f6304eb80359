//! Directives that declare things: constants, registers, inputs and outputs.

use super::value::Value;
use super::{Environment, Expander, only_operand};
use crate::assembler::program::{Item, Kind, Register, RegisterId, Role};
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::{Arg, Expr, ExprKind, Line};
use crate::spec::image::SizeRule;
use crate::spec::isa::constant;
use num_bigint::BigUint;
use std::collections::HashMap;

const MOST_REGISTERS: usize = 4096;
const LONGEST_TABLE: u32 = 128;

/// What declarations have settled about inputs and outputs.
#[derive(Default)]
pub struct Operands {
    inputs: u32,
    outputs: u32,
    keys: u32,
    /// Those that the entry being expanded has, the shared ones first.
    pub declared: Vec<RegisterId>,
    /// From `like=`.
    pub size_rules: HashMap<RegisterId, SizeRule>,
}

impl Operands {
    /// Keys need the slots that outlast a run. They take those from the top, and outputs from the bottom.
    fn next_slot(&mut self, input: bool, key: bool) -> std::result::Result<u32, String> {
        let (first_kept, end) = (constant::KEPT_SLOTS_FROM, constant::CONSTANTS_SLOT);
        let take = |count: &mut u32| std::mem::replace(count, *count + 1);
        match (input, key) {
            (true, false) if self.inputs == first_kept => {
                Err(format!("an image has at most {first_kept} inputs, keys aside"))
            }
            (true, false) => Ok(take(&mut self.inputs)),
            _ if first_kept + self.outputs + self.keys == end => {
                Err(format!("an image has at most {} outputs and keys", end - first_kept))
            }
            (true, true) => Ok(end - 1 - take(&mut self.keys)),
            (false, _) => Ok(first_kept + take(&mut self.outputs)),
        }
    }
}

/// A declaration's `key=value` operands.
struct Options<'a>(Vec<(String, &'a Expr)>);

impl<'a> Options<'a> {
    fn of(line: &'a Line, allowed: &[&str]) -> Result<Self> {
        let mut options = Options(Vec::new());
        for arg in &line.args {
            let Some(key) = arg.key.as_deref().map(str::to_lowercase) else { continue };
            if !allowed.contains(&key.as_str()) {
                let error = arg.expr.span.error(format!("`{}` has no option `{key}`", line.name));
                return Err(match allowed {
                    [] => error,
                    _ => error.help(format!("it takes `{}=`", allowed.join("=` and `"))),
                });
            }
            if options.get(&key).is_some() {
                return Err(arg.expr.span.error(format!("`{key}` is given twice")));
            }
            options.0.push((key, &arg.expr));
        }
        Ok(options)
    }

    fn get(&self, key: &str) -> Option<&'a Expr> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, expr)| *expr)
    }
}

/// The words after `.input`, which cover its line.
#[derive(Clone, Copy, Default)]
struct Marks {
    secret: bool,
    key: bool,
}

impl Marks {
    fn of(line: &Line) -> Result<Marks> {
        let mut marks = Marks::default();
        for (position, arg) in line.args.iter().enumerate() {
            for word in arg.words.iter().map(|word| word.to_lowercase()) {
                let (span, allowed) = (arg.expr.span, position == 0 && line.name == ".input");
                let mark = match word.as_str() {
                    "secret" => &mut marks.secret,
                    "key" => &mut marks.key,
                    _ => {
                        return Err(span
                            .error("expected `,` before this")
                            .suggest(&word, ["secret"]));
                    }
                };
                if !allowed {
                    return Err(span.error(format!(
                        "`{word}` comes straight after `.input`, and covers the line"
                    )));
                }
                *mark = true;
            }
        }
        Ok(marks)
    }
}

impl Expander<'_> {
    pub(super) fn directive(&mut self, line: &Line, env: &Environment) -> Result<()> {
        let marks = Marks::of(line)?;
        let allowed: &[&str] = match line.name.as_str() {
            ".const" => {
                return line.args.iter().try_for_each(|arg| self.declare_constant(arg, env));
            }
            ".include" | ".error" => {
                let Value::Text(text) = self.evaluate(only_operand(line)?, env)? else {
                    return Err(env.error(format!("`{}` takes text in quotes", line.name)));
                };
                if line.name == ".error" {
                    return Err(env.error(text));
                }
                let origin = self.sources.find_include(&text, line.span)?;
                return self.include(origin, env);
            }
            ".assert" | ".print" => return self.probe(line, env),
            ".small" => &[],
            ".integer" | ".modulus" => &["bits"],
            ".input" if marks.secret => &["bits", "like", "endian"],
            ".input" | ".output" => &["bits", "endian"],
            ".residue" => &["mod"],
            ".scratch" if env.trusted => &["digits"],
            other => return Err(line.span.error(format!("`{other}` is only for machine code"))),
        };
        let options = Options::of(line, allowed)?;
        if options.0.len() == line.args.len() {
            return Err(line.span.error("expected a name after this"));
        }
        for arg in line.args.iter().filter(|arg| arg.key.is_none()) {
            let (name, id) = match &arg.expr.kind {
                ExprKind::Element(name, entries) if line.name == ".residue" => {
                    let entries = self.constant_in(entries, env, 1..=LONGEST_TABLE)?;
                    (
                        name.as_str(),
                        self.declare_residue(name, Some(entries), arg.expr.span, &options, env)?,
                    )
                }
                _ => (arg.expr.name()?, self.declare(line, &arg.expr, marks, &options, env)?),
            };
            if self.program.registers.len() > MOST_REGISTERS {
                let message = format!("a program declares at most {MOST_REGISTERS} registers");
                return Err(env.error(message).fatal());
            }
            self.scopes.define(env.scope, name, Value::Register(id), arg.expr.span)?;
        }
        Ok(())
    }

    fn declare_constant(&mut self, arg: &Arg, env: &Environment) -> Result<()> {
        let name =
            arg.key.as_deref().ok_or_else(|| arg.expr.span.error("expected `NAME = value`"))?;
        let settable = !env.trusted && env.site.caller.is_none();
        let number = match self.defines.get_mut(name).filter(|_| settable) {
            Some((number, used)) => {
                *used = true;
                number.clone()
            }
            None => self.constant(&arg.expr, env)?,
        };
        self.scopes.define(env.scope, name, Value::Number(number), arg.expr.span)
    }

    fn add_register(
        &mut self,
        name: &str,
        span: Span,
        kind: Kind,
        role: Role,
        bits: u32,
    ) -> RegisterId {
        let digits = match kind {
            Kind::Small => 0,
            Kind::Integer => self.core.digits(bits),
            // Finding a direct engine's constant takes three digits, however short the modulus.
            _ => self.core.residue_digits(bits).max(3),
        };
        self.program.registers.push(Register { name: name.into(), span, kind, role, bits, digits });
        self.program.registers.len() - 1
    }

    pub(super) fn add_small(&mut self, name: &str, span: Span) -> RegisterId {
        self.add_register(name, span, Kind::Small, Role::Variable, 0)
    }

    pub(super) fn temporary(&mut self, env: &Environment) -> RegisterId {
        if self.temporaries.in_use == self.temporaries.registers.len() {
            let register = self.add_small("a temporary", env.site.span);
            self.temporaries.registers.push(register);
        }
        self.temporaries.in_use += 1;
        self.temporaries.registers[self.temporaries.in_use - 1]
    }

    /// A read-only integer that the image loads. Equal constants share one.
    pub(super) fn constant_register(
        &mut self,
        number: BigUint,
        env: &Environment,
    ) -> Result<RegisterId> {
        let (bits, most) = (number.bits() as u32, self.core.max_bits + 2);
        if bits > most {
            return Err(env.error(format!(
                "this constant needs {bits} bits, but the core's integers have {most}"
            )));
        }
        let name = format!("{number:#x}");
        let role = Role::Constant(number);
        let known = self.program.registers.iter().position(|register| register.role == role);
        Ok(known
            .unwrap_or_else(|| self.add_register(&name, env.site.span, Kind::Integer, role, bits)))
    }

    fn width(&self, options: &Options, most: u32, env: &Environment) -> Result<u32> {
        let Some(expr) = options.get("bits") else { return Ok(most) };
        let bits = self.constant_in(expr, env, 1..=u32::MAX)?;
        if bits > most {
            let max_bits = self.core.max_bits;
            return Err(expr
                .span
                .error(format!("this needs {bits} bits, but the core has max_bits = {max_bits}")));
        }
        Ok(bits)
    }

    fn declare(
        &mut self,
        line: &Line,
        expr: &Expr,
        marks: Marks,
        options: &Options,
        env: &Environment,
    ) -> Result<RegisterId> {
        let (name, span, max_bits) = (expr.name()?, expr.span, self.core.max_bits);
        Ok(match line.name.as_str() {
            ".small" if env.trusted && env.scope != self.machine_scope => self.temporary(env),
            ".small" => self.add_small(name, span),
            ".scratch" => {
                let digits = self.constant_in(options.0[0].1, env, 1..=u32::MAX)?;
                self.declare_scratch(name, span, digits, env)
            }
            ".residue" => self.declare_residue(name, None, span, options, env)?,
            ".modulus" => {
                let bits = self.width(options, max_bits, env)?;
                self.add_register(name, span, Kind::Modulus, Role::Variable, bits)
            }
            ".integer" => {
                let bits = self.width(options, max_bits + 2, env)?;
                self.add_register(name, span, Kind::Integer, Role::Variable, bits)
            }
            _ => self.declare_operand(line.name == ".input", marks, expr, options, env)?,
        })
    }

    /// Scratch inside an instruction lasts for its step; at the top it lasts for the run.
    fn declare_scratch(
        &mut self,
        name: &str,
        span: Span,
        digits: u32,
        env: &Environment,
    ) -> RegisterId {
        let lasting = env.scope == self.machine_scope;
        let role = if lasting { Role::Scratch } else { Role::Variable };
        let id = self.add_register(name, span, Kind::Integer, role, digits * self.core.digit_bits);
        if let Some(Item::Step(step, _)) =
            self.current_step.filter(|_| !lasting).map(|item| &mut self.program.items[item])
        {
            step.scratch.push(id);
        }
        id
    }

    fn declare_residue(
        &mut self,
        name: &str,
        entries: Option<u32>,
        span: Span,
        options: &Options,
        env: &Environment,
    ) -> Result<RegisterId> {
        let expr = options
            .get("mod")
            .ok_or_else(|| span.error("a residue needs `mod=` and its modulus"))?;
        let (Value::Register(id) | Value::Element(id, _)) = self.evaluate(expr, env)? else {
            return Err(expr.span.error("expected a modulus, or one of its residues"));
        };
        let modulus = self.program.registers[id].modulus().unwrap_or(id);
        if self.program.registers[modulus].kind != Kind::Modulus {
            let found = self.describe(&Value::Register(id));
            return Err(expr.span.error(format!("expected a name from `.modulus`, not {found}")));
        }
        let kind =
            entries.map_or(Kind::Residue { modulus }, |entries| Kind::Table { modulus, entries });
        Ok(self.add_register(
            name,
            span,
            kind,
            Role::Variable,
            self.program.registers[modulus].bits,
        ))
    }

    fn declare_operand(
        &mut self,
        input: bool,
        marks: Marks,
        expr: &Expr,
        options: &Options,
        env: &Environment,
    ) -> Result<RegisterId> {
        let (name, span) = (expr.name()?, expr.span);
        if env.scope != self.body.scope || self.body.procedure.is_some() {
            return Err(span.error(
                "inputs and outputs are declared at the top of the program or of an entry",
            ));
        }
        if let Some(&other) =
            self.operands.declared.iter().find(|&&id| self.program.registers[id].name == name)
        {
            return Err(span
                .error(format!("`{name}` is defined twice"))
                .note(self.program.registers[other].span, "also here"));
        }
        let (slot, secret) = (
            self.operands.next_slot(input, marks.key).map_err(|full| span.error(full))?,
            marks.secret,
        );
        let (role, spare_bits) =
            if input { (Role::Input { slot, secret }, 0) } else { (Role::Output { slot }, 2) };
        let bits = self.width(options, self.core.max_bits + spare_bits, env)?;
        let id = self.add_register(name, span, Kind::Integer, role, bits);
        let size =
            self.add_register(&format!("size({name})"), span, Kind::Small, Role::Size { slot }, 0);
        self.size_registers.insert(id, size);
        self.operands.declared.push(id);
        if options.get("endian").map_or(Ok(false), Expr::is_little_endian)? {
            self.program.little_endian.push(id);
        }
        if let Some(like) = options.get("like") {
            let rule = match self.evaluate(like, env)? {
                Value::Register(other)
                    if matches!(self.program.registers[other].role, Role::Input { .. }) =>
                {
                    SizeRule::Like(self.program.registers[other].name.clone())
                }
                Value::Number(_) => SizeRule::Bits(self.constant_in(like, env, 0..=bits)?),
                _ => return Err(like.span.error("expected an input or a number of bits")),
            };
            self.operands.size_rules.insert(id, rule);
        }
        Ok(id)
    }
}
