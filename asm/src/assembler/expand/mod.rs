//! Expands a source into a `Program`: resolves names, unfolds macros and blocks, and checks kinds.
//!
//! The instruction set itself is source too. `firmware/microcode/instructions/` defines each instruction by its
//! operands' kinds and a body of machine instructions, which is trusted to do what its heading declares.

mod aliases;
mod bit_loop;
mod blocks;
mod byte_order;
mod certain;
mod checks;
mod constants;
mod curve;
mod declarations;
mod entries;
mod error_codes;
mod formula;
mod hints;
mod instructions;
mod key_notes;
mod keys;
mod known_modulus;
mod library;
mod long_loop;
mod machine;
mod macros;
mod names;
mod operands;
mod own;
mod parameter;
mod probes;
mod procedures;
mod records;
mod recovery;
mod routines;
mod row_rules;
mod scope;
mod states;
mod string_constants;
mod strings;
mod tables;
mod value;

use crate::assembler::program::{Guard, Item, LabelId, Program, RegisterId, Routine, Step};
use crate::assembler::syntax::diagnostic::{Diagnostic, Result, Site, Span};
use crate::assembler::syntax::sources::{Origin, Sources};
use crate::assembler::syntax::{Block, Expr, Line, Statement};
use crate::spec::core::Core;
use names::Meaning;
use num_bigint::BigInt;
use scope::{ScopeId, Scopes, Side};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use value::Value;

const DEEPEST_NESTING: usize = 128;
const MOST_REGISTERS: usize = 4096;
const MOST_STATEMENTS: usize = 200_000;
/// Of expressions: each part counts for one, and a number for one more with each 64 bits.
const MOST_WORK: u64 = 2_000_000;
const ASSIGNMENT: &str = "an operand has no `=`; a comparison is `==`";

/// Constants set from the command line.
pub type Defines = BTreeMap<String, BigInt>;

/// What a program gives up to fit. Each is tried only when the program does not fit without it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Economy {
    /// Entries use the same slots again, so their slots are not those of the first release.
    pub slots_by_entry: bool,
    /// Every table of residues takes one register, and is slower to look up.
    pub tables_as_arrays: bool,
    pub optimisation: Optimisation,
}

/// Optimised code takes more registers and memory, and sometimes more words.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Optimisation {
    #[default]
    Full,
    /// With no row in the queue, whose sums reach only some of the memory.
    Unqueued,
    Off,
}

/// What surrounds the statement being expanded.
#[derive(Clone)]
struct Environment {
    scope: ScopeId,
    /// The user's line that is being expanded.
    site: Site,
    /// Inside a built-in instruction, which may use the machine and adds no steps.
    trusted: bool,
    depth: usize,
}

impl Environment {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.site.span.error(message)
    }

    fn at(&self, span: Span) -> Environment {
        let mut env = self.clone();
        if !self.trusted {
            env.site.span = span;
        }
        env
    }
}

/// Small registers for intermediate values, used as a stack.
#[derive(Default)]
struct Temporaries {
    registers: Vec<RegisterId>,
    in_use: usize,
}

struct Expander<'a> {
    core: &'a Core,
    sources: &'a mut Sources,
    /// Each with whether a `.const` has taken it.
    defines: BTreeMap<&'a str, (&'a BigInt, bool)>,
    program: Program,
    scopes: Scopes,
    machine_scope: ScopeId,
    instructions: HashMap<String, Vec<Rc<instructions::Overload>>>,
    /// Users' instructions, whose names win over those of the built-in ones.
    own_instructions: HashMap<String, Rc<instructions::Overload>>,
    includes: names::Includes,
    /// Each with its index in `Program::errors`.
    error_codes: HashMap<(Side, String), usize>,
    procedures: Vec<procedures::Procedure>,
    operands: operands::Operands,
    economy: Economy,
    constant_tables: Vec<constants::ConstantTable>,
    /// By their bytes, and whether the first is the least significant.
    constant_strings: HashMap<(Vec<u8>, bool), RegisterId>,
    /// The lines on which a constant string becomes an integer without meeting a string.
    unordered_constants: Vec<Environment>,
    /// Of the moduli that are declared with `value=`.
    modulus_values: HashMap<RegisterId, BigInt>,
    /// The names of the modules around the current line, each with its dot.
    module_prefix: String,
    size_registers: HashMap<RegisterId, RegisterId>,
    loops: certain::Loops,
    shifts: Vec<bit_loop::Shift>,
    /// What the instructions being emitted get.
    guard: Guard,
    temporaries: Temporaries,
    /// The entry or procedure whose code is being expanded.
    body: entries::Body,
    /// The body in which each label stands, and each jump to be checked against that.
    label_bodies: HashMap<LabelId, usize>,
    jumps: Vec<(LabelId, usize, Site)>,
    current_step: Option<usize>,
    statements: usize,
    repoints: usize,
    work: Cell<u64>,
    /// The routines as they are built in, which come first in the program.
    built_in_routines: Vec<routines::BuiltInRoutine>,
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    /// The included files that hold code, and not only declarations.
    files_with_code: Vec<Origin>,
    known_missing: RefCell<recovery::KnownMissing>,
}

pub struct Expansion {
    /// None if the errors left too little of it to check further.
    pub program: Option<Program>,
    pub errors: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
    /// Those that the program has no constant for.
    pub unused_defines: Vec<String>,
    pub slots_ran_out: bool,
    /// It was cut short, and the set-up of constant moduli may be what passed a limit.
    pub may_fit_unoptimised: bool,
}

/// Expands the statements of `file`, in which the parser found `errors`.
pub fn expand(
    sources: &mut Sources,
    (file, statements): (usize, &[Statement]),
    errors: Vec<Diagnostic>,
    core: &Core,
    (defines, economy): (&Defines, Economy),
) -> Result<Expansion> {
    let (mut expander, machine) =
        Expander::with_built_ins(sources, file, core, (defines, economy))?;
    expander.errors = errors;
    let env = Environment { scope: expander.scopes.open(None), trusted: false, ..machine };
    let failure = expander
        .whole_program(statements, &env)
        .and_then(|()| expander.refuse_unordered_constants())
        .err();
    let Expander { program, mut errors, warnings, defines, operands, .. } = expander;
    let may_fit_unoptimised =
        failure.is_some() && program.steps().any(|step| step.known_modulus.is_some());
    let program = failure.is_none().then_some(program);
    errors.extend(failure.filter(|failure| !failure.silent));
    let unused = defines.iter().filter(|(_, (_, used))| !used).map(|(name, _)| name.to_string());
    Ok(Expansion {
        program,
        errors,
        warnings,
        unused_defines: unused.collect(),
        slots_ran_out: operands.ran_out,
        may_fit_unoptimised,
    })
}

pub fn built_in_routines(sources: &mut Sources, core: &Core) -> Result<Vec<Routine>> {
    Ok(Expander::with_built_ins(sources, 0, core, (&Defines::new(), Economy::default()))?
        .0
        .program
        .routines)
}

impl<'a> Expander<'a> {
    /// Also gives the environment in which the built-in instructions stand.
    fn with_built_ins(
        sources: &'a mut Sources,
        file: usize,
        core: &'a Core,
        (defines, economy): (&'a Defines, Economy),
    ) -> Result<(Self, Environment)> {
        let mut scopes = Scopes::default();
        let mut expander = Expander {
            core,
            sources,
            defines: defines.iter().map(|(name, value)| (name.as_str(), (value, false))).collect(),
            program: Program::default(),
            machine_scope: scopes.open(None),
            scopes,
            instructions: HashMap::new(),
            own_instructions: HashMap::new(),
            includes: Default::default(),
            error_codes: HashMap::new(),
            procedures: Vec::new(),
            operands: Default::default(),
            economy,
            constant_tables: Vec::new(),
            constant_strings: HashMap::new(),
            unordered_constants: Vec::new(),
            modulus_values: HashMap::new(),
            module_prefix: String::new(),
            size_registers: HashMap::new(),
            loops: Default::default(),
            shifts: Vec::new(),
            guard: Guard::None,
            temporaries: Temporaries::default(),
            body: Default::default(),
            label_bodies: HashMap::new(),
            jumps: Vec::new(),
            current_step: None,
            statements: 0,
            repoints: 0,
            work: Cell::new(0),
            built_in_routines: Vec::new(),
            errors: Vec::new(),
            warnings: Vec::new(),
            files_with_code: Vec::new(),
            known_missing: RefCell::default(),
        };
        let site = Site { span: Span { file, start: 0, end: 0 }, caller: None };
        let machine = Environment { scope: expander.machine_scope, site, trusted: true, depth: 0 };
        for origin in expander.sources.instruction_set() {
            expander.include(origin, &machine)?;
        }
        Ok((expander, machine))
    }

    fn new_label(&mut self) -> LabelId {
        self.program.labels += 1;
        self.program.labels - 1
    }

    fn put_label(&mut self, label: LabelId) {
        self.label_bodies.insert(label, self.body.number);
        self.program.items.push(Item::Label(label));
    }

    /// Records what the user's line does. The instructions that follow belong to it.
    fn step(&mut self, step: Step, env: &Environment) {
        if !env.trusted {
            self.current_step = Some(self.program.items.len());
            self.program.items.push(Item::Step(step, env.site.clone()));
        }
    }

    fn inner(&mut self, env: &Environment) -> Environment {
        Environment { scope: self.scopes.open(Some(env.scope)), ..env.clone() }
    }

    fn include(&mut self, origin: Origin, env: &Environment) -> Result<()> {
        let (identity, inside) = (origin.canonical(), &library::environment_of(&origin, env));
        if !self.scopes.first_include(inside.scope, &identity) {
            self.includes.note_include(&identity, env.site.span);
            if self.files_with_code.contains(&identity) {
                let error = env.error("this file is included already, and has instructions");
                return Err(
                    error.help("put them in a `.macro`, and use that wherever they are to run")
                );
            }
            return Ok(());
        }
        self.supply_constants(&origin, env)?;
        let added = self.sources.add(origin, (!env.trusted).then_some(env.site.span));
        let file = added.map_err(|error| env.error(error.to_string()).fatal())?;
        self.includes.note_reading(&identity, file);
        self.includes.note_include(&identity, env.site.span);
        let statements = self.sources.parse(file, &mut self.errors).map_err(Diagnostic::fatal)?;
        let step_before = self.current_step;
        // The rest of a library file is missing after an error, and all that uses it would fail too.
        let is_library = self.sources.is_library(Span { file, start: 0, end: 0 });
        self.statements(&statements, inside)
            .map_err(|error| if is_library { error.fatal() } else { error })?;
        self.files_with_code.extend((self.current_step != step_before).then_some(identity));
        Ok(())
    }

    fn statements(&mut self, statements: &[Statement], env: &Environment) -> Result<()> {
        if env.depth == DEEPEST_NESTING {
            let error =
                env.error("macros, includes and blocks nest too deep; does a macro use itself?");
            return Err(error.fatal());
        }
        let env = &Environment { depth: env.depth + 1, ..env.clone() };
        // Labels and procedures may be used before they are written.
        for statement in statements {
            self.attempt(statement, env, Self::declare_target)?;
        }
        statements.iter().try_for_each(|statement| self.attempt(statement, env, Self::statement))
    }

    /// An error inside a built-in instruction belongs to the user's line around it.
    fn attempt(
        &mut self,
        statement: &Statement,
        env: &Environment,
        action: fn(&mut Self, &Statement, &Environment) -> Result<()>,
    ) -> Result<()> {
        let (mark, env) = (self.mark(), &env.at(statement.span()));
        match action(self, statement, env) {
            Err(error) if !env.trusted => self.recover(statement, error, &mark, env),
            outcome => outcome,
        }
    }

    fn declare_target(&mut self, statement: &Statement, env: &Environment) -> Result<()> {
        match statement {
            Statement::Label(name, span) => {
                let label = self.new_label();
                self.scopes.define(env.scope, name, Value::Label(label), *span)
            }
            Statement::Block(block) if block.head.name == ".proc" && !block.head.broken => {
                self.declare_procedure(block, env)
            }
            Statement::Block(block) if block.head.name == ".proc" => {
                Err(block.head.span.consequence())
            }
            _ => Ok(()),
        }
    }

    /// Fails once the program has passed one of the limits on its size.
    fn count_statement(&mut self, env: &Environment) -> Result<()> {
        self.statements += 1;
        if self.statements.max(self.program.items.len()) > MOST_STATEMENTS {
            let error = env.error(format!("this expands to over {MOST_STATEMENTS} statements"));
            return Err(error.fatal());
        }
        if self.work.get() > MOST_WORK {
            return Err(env
                .error("this expands to too much work on constants and registers")
                .fatal());
        }
        if self.program.registers.len() > MOST_REGISTERS {
            return Err(env
                .error(format!("a program declares at most {MOST_REGISTERS} registers"))
                .fatal());
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, env: &Environment) -> Result<()> {
        self.count_statement(env)?;
        match statement {
            _ if statement.head().is_some_and(|head| head.broken) => {
                Err(statement.span().consequence())
            }
            Statement::Label(name, _) => {
                if let Some(&Value::Label(label)) = self.scopes.value(env.scope, name) {
                    self.put_label(label);
                }
                Ok(())
            }
            Statement::Line(line) => self.line(line, env),
            Statement::Block(block) => self.block(block, env),
        }
    }

    /// Reports each operand's error, and not only the first.
    fn operand_values(&mut self, line: &Line, env: &Environment) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for arg in &line.args {
            match self.evaluate(&arg.expr, env) {
                Ok(value) => values.push(value),
                Err(error) if env.trusted => return Err(error),
                Err(error) => self.report(error, env)?,
            }
        }
        if values.len() == line.args.len() { Ok(values) } else { Err(line.span.consequence()) }
    }

    fn line(&mut self, line: &Line, env: &Environment) -> Result<()> {
        if line.name.starts_with('.') {
            return self.directive(line, env);
        }
        if let Some(arg) = line.args.iter().find(|arg| arg.key.is_some()) {
            return Err(arg.expr.span.error(ASSIGNMENT));
        }
        let in_use = self.temporaries.in_use;
        if line.name.starts_with('$') && env.trusted {
            self.machine_line(line, env)?;
        } else {
            let Some(meaning) = self.meaning(line, env) else {
                self.report(self.unknown_name(line, env), env)?;
                return self.operand_values(line, env).and(Err(line.span.consequence()));
            };
            let values = self.operand_values(line, env)?;
            match meaning {
                Meaning::Macro(definition) => self.use_macro(&definition, values, env)?,
                Meaning::Own(own) => self.one_of(&line.name, &[own], values, env)?,
                Meaning::BuiltIn => {
                    self.note_shift(&line.name, &values, env);
                    self.instruction(&line.name, values, env)?
                }
            }
        }
        self.temporaries.in_use = in_use;
        Ok(())
    }

    fn block(&mut self, block: &Rc<Block>, env: &Environment) -> Result<()> {
        match block.head.name.as_str() {
            ".if" => {
                let chosen = self.chosen_branch(block, env)?;
                self.statements(chosen, env)
            }
            ".when" => self.when(block, env),
            ".while" => self.repeat_while(block, env),
            ".for" => self.repeat_for(block, env),
            ".times" => self.repeat_times(block, env),
            ".repeat" => self.repeat_at_assembly(block, env),
            ".module" => self.module(block, env),
            ".macro" => self.define_macro(block, env),
            ".entry" => self.declare_entry(block, env),
            ".routine" if env.trusted => self.define_routine(block, env),
            ".routine" => self.replace_routine(block, env),
            ".instruction" if env.trusted => self.define_instruction(block),
            ".instruction" => self.define_own(block, env),
            _ => Ok(()),
        }
    }

    fn module(&mut self, block: &Block, env: &Environment) -> Result<()> {
        let heading = only_operand(&block.head)?;
        let (name, scope, outer) =
            (heading.name()?, self.scopes.open_module(env.scope), self.module_prefix.len());
        self.module_prefix += &format!("{name}.");
        let expanded = self.statements(&block.body, &Environment { scope, ..env.clone() });
        self.module_prefix.truncate(outer);
        self.scopes.define(env.scope, name, Value::Module(scope), heading.span)?;
        expanded
    }

    fn chosen_branch<'b>(&self, block: &'b Block, env: &Environment) -> Result<&'b [Statement]> {
        let test = self.constant(only_operand(&block.head)?, env)?;
        Ok(if test == BigInt::ZERO { &block.otherwise } else { &block.body })
    }
}

fn only_operand(line: &Line) -> Result<&Expr> {
    match &line.args[..] {
        [arg] if arg.key.is_none() && arg.words.is_empty() => Ok(&arg.expr),
        _ => Err(line.span.error(format!("`{}` takes one operand", line.name))),
    }
}
