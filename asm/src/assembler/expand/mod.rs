//! Expands a source into a `Program`: resolves names, unfolds macros and blocks, and checks kinds.
//!
//! The instruction set itself is source too. `firmware/instructions/` defines each instruction by its
//! operands' kinds and a body of machine instructions, which is trusted to do what its heading declares.

mod bit_loop;
mod blocks;
mod declarations;
mod entries;
mod formula;
mod hints;
mod instructions;
mod machine;
mod own;
mod probes;
mod recovery;
mod routines;
mod scope;
mod value;

use crate::assembler::program::{Item, LabelId, Program, RegisterId, Routine, Step};
use crate::assembler::syntax::diagnostic::{Diagnostic, Result, Site, Span};
use crate::assembler::syntax::sources::{self, Origin, Sources};
use crate::assembler::syntax::{Block, Expr, Line, Statement};
use crate::spec::core::Core;
use num_bigint::BigInt;
use scope::{Definition, ScopeId, Scopes};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;
use value::Value;

const DEEPEST_NESTING: usize = 128;
const MOST_STATEMENTS: usize = 200_000;
/// Of expressions: each part counts for one, and a number for one more with each 64 bits.
const MOST_WORK: u64 = 2_000_000;
const ASSIGNMENT: &str = "an operand has no `=`; a comparison is `==`";

/// Constants set from the command line.
pub type Defines = BTreeMap<String, BigInt>;

/// Where expansion stands.
#[derive(Clone)]
struct Place {
    scope: ScopeId,
    /// The user's line that is being expanded.
    site: Site,
    /// Inside a built-in instruction, which may use the machine and adds no steps.
    trusted: bool,
    depth: usize,
}

impl Place {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.site.span.error(message)
    }

    fn at(&self, span: Span) -> Place {
        let mut place = self.clone();
        if !self.trusted {
            place.site.span = span;
        }
        place
    }
}

/// Small registers for intermediate values, used as a stack. Each procedure has its own.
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
    procedures: Vec<entries::Procedure>,
    operands: declarations::Operands,
    size_registers: HashMap<RegisterId, RegisterId>,
    /// Those whose `setmod` has been expanded.
    bound_moduli: HashSet<RegisterId>,
    temporaries: Temporaries,
    /// The entry or procedure whose code is being expanded.
    body: entries::Body,
    /// The body in which each placed label stands, and each jump to be checked against that.
    placed: HashMap<LabelId, usize>,
    jumps: Vec<(LabelId, usize, Site)>,
    current_step: Option<usize>,
    statements: usize,
    work: Cell<u64>,
    /// The routines as they are built in, which come first in the program.
    built_in_routines: Vec<Routine>,
    errors: Vec<Diagnostic>,
    excused: RefCell<recovery::Excused>,
}

pub struct Expansion {
    /// None if the errors left too little of it to check further.
    pub program: Option<Program>,
    pub errors: Vec<Diagnostic>,
    /// Those that the program has no constant for.
    pub unused_defines: Vec<String>,
}

/// Expands the statements of `file`, in which the parser found `errors`.
pub fn expand(
    sources: &mut Sources,
    (file, statements): (usize, &[Statement]),
    errors: Vec<Diagnostic>,
    core: &Core,
    defines: &Defines,
) -> Result<Expansion> {
    let (mut expander, machine) = Expander::with_built_ins(sources, file, core, defines)?;
    expander.errors = errors;
    let place = Place { scope: expander.scopes.open(None), trusted: false, ..machine };
    let failure = expander.whole_program(statements, &place).err();
    let Expander { program, mut errors, defines, .. } = expander;
    let program = failure.is_none().then_some(program);
    errors.extend(failure.filter(|failure| !failure.silent));
    let unused = defines.iter().filter(|(_, (_, used))| !used).map(|(name, _)| name.to_string());
    Ok(Expansion { program, errors, unused_defines: unused.collect() })
}

pub fn built_in_routines(sources: &mut Sources, core: &Core) -> Result<Vec<Routine>> {
    Ok(Expander::with_built_ins(sources, 0, core, &Defines::new())?.0.program.routines)
}

impl<'a> Expander<'a> {
    /// Also gives the place in which the built-in instructions stand.
    fn with_built_ins(
        sources: &'a mut Sources,
        file: usize,
        core: &'a Core,
        defines: &'a Defines,
    ) -> Result<(Self, Place)> {
        let mut scopes = Scopes::default();
        let mut expander = Expander {
            core,
            sources,
            defines: defines.iter().map(|(name, value)| (name.as_str(), (value, false))).collect(),
            program: Program::default(),
            machine_scope: scopes.open(None),
            scopes,
            instructions: HashMap::new(),
            procedures: Vec::new(),
            operands: Default::default(),
            size_registers: HashMap::new(),
            bound_moduli: HashSet::new(),
            temporaries: Temporaries::default(),
            body: Default::default(),
            placed: HashMap::new(),
            jumps: Vec::new(),
            current_step: None,
            statements: 0,
            work: Cell::new(0),
            built_in_routines: Vec::new(),
            errors: Vec::new(),
            excused: RefCell::default(),
        };
        let site = Site { span: Span { file, start: 0, end: 0 }, caller: None };
        let machine = Place { scope: expander.machine_scope, site, trusted: true, depth: 0 };
        let instructions = sources::built_in_names("instructions")
            .into_iter()
            .map(|n| format!("instructions/{n}.uasm"));
        for path in std::iter::once("routines.uasm".into()).chain(instructions) {
            expander.include(Origin::BuiltIn(path.into()), &machine)?;
        }
        expander.built_in_routines = expander.program.routines.clone();
        Ok((expander, machine))
    }

    fn new_label(&mut self) -> LabelId {
        self.program.labels += 1;
        self.program.labels - 1
    }

    fn place_label(&mut self, label: LabelId) {
        self.placed.insert(label, self.body.number);
        self.program.items.push(Item::Label(label));
    }

    /// Records what the user's line does. The instructions that follow belong to it.
    fn step(&mut self, step: Step, place: &Place) {
        if !place.trusted {
            self.current_step = Some(self.program.items.len());
            self.program.items.push(Item::Step(step, place.site.clone()));
        }
    }

    fn inner(&mut self, place: &Place) -> Place {
        Place { scope: self.scopes.open(Some(place.scope)), ..place.clone() }
    }

    fn include(&mut self, origin: Origin, place: &Place) -> Result<()> {
        if self.scopes.first_include(place.scope, &origin) {
            let added = self.sources.add(origin, (!place.trusted).then_some(place.site.span));
            let file = added.map_err(|error| place.error(error.to_string()).fatal())?;
            let statements =
                self.sources.parse(file, &mut self.errors).map_err(Diagnostic::fatal)?;
            self.statements(&statements, place)?;
        }
        Ok(())
    }

    fn statements(&mut self, statements: &[Statement], place: &Place) -> Result<()> {
        if place.depth == DEEPEST_NESTING {
            let error =
                place.error("macros, includes and blocks nest too deep; does a macro use itself?");
            return Err(error.fatal());
        }
        let place = &Place { depth: place.depth + 1, ..place.clone() };
        // Labels and procedures may be used before they are written.
        for statement in statements {
            self.attempt(statement, place, Self::declare_target)?;
        }
        statements.iter().try_for_each(|statement| self.attempt(statement, place, Self::statement))
    }

    /// An error inside a built-in instruction belongs to the user's line around it.
    fn attempt(
        &mut self,
        statement: &Statement,
        place: &Place,
        action: fn(&mut Self, &Statement, &Place) -> Result<()>,
    ) -> Result<()> {
        let (mark, place) = (self.mark(), &place.at(statement.span()));
        match action(self, statement, place) {
            Err(error) if !place.trusted => self.recover(statement, error, &mark, place),
            outcome => outcome,
        }
    }

    fn declare_target(&mut self, statement: &Statement, place: &Place) -> Result<()> {
        match statement {
            Statement::Label(name, span) => {
                let label = self.new_label();
                self.scopes.define(place.scope, name, Value::Label(label), *span)
            }
            Statement::Block(block) if block.head.name == ".proc" && !block.head.broken => {
                self.declare_procedure(block, place)
            }
            Statement::Block(block) if block.head.name == ".proc" => {
                Err(block.head.span.consequence())
            }
            _ => Ok(()),
        }
    }

    fn statement(&mut self, statement: &Statement, place: &Place) -> Result<()> {
        self.statements += 1;
        if self.statements.max(self.program.items.len()) > MOST_STATEMENTS {
            let error = place.error(format!("this expands to over {MOST_STATEMENTS} statements"));
            return Err(error.fatal());
        }
        if self.work.get() > MOST_WORK {
            return Err(place
                .error("this expands to too much work on constants and registers")
                .fatal());
        }
        match statement {
            _ if statement.head().is_some_and(|head| head.broken) => {
                Err(statement.span().consequence())
            }
            Statement::Label(name, _) => {
                if let Some(&Value::Label(label)) = self.scopes.value(place.scope, name) {
                    self.place_label(label);
                }
                Ok(())
            }
            Statement::Line(line) => self.line(line, place),
            Statement::Block(block) => self.block(block, place),
        }
    }

    /// Reports each operand's error, and not only the first.
    fn operand_values(&mut self, line: &Line, place: &Place) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        for arg in &line.args {
            match self.evaluate(&arg.expr, place) {
                Ok(value) => values.push(value),
                Err(error) if place.trusted => return Err(error),
                Err(error) => self.report(error, place)?,
            }
        }
        if values.len() == line.args.len() { Ok(values) } else { Err(line.span.consequence()) }
    }

    fn line(&mut self, line: &Line, place: &Place) -> Result<()> {
        if line.name.starts_with('.') {
            return self.directive(line, place);
        }
        if let Some(arg) = line.args.iter().find(|arg| arg.key.is_some()) {
            return Err(arg.expr.span.error(ASSIGNMENT));
        }
        let in_use = self.temporaries.in_use;
        if line.name.starts_with('$') && place.trusted {
            self.machine_line(line, place)?;
        } else {
            if !place.trusted {
                self.check_name(&line.name, place).or_else(|error| {
                    self.report(error, place)?;
                    self.operand_values(line, place).and(Err(line.span.consequence()))
                })?;
            }
            let values = self.operand_values(line, place);
            match self.scopes.find_macro(place.scope, &line.name) {
                Some(definition) => self.use_macro(&definition, values?, place)?,
                None => self.instruction(&line.name, values?, place)?,
            }
        }
        self.temporaries.in_use = in_use;
        Ok(())
    }

    fn block(&mut self, block: &Rc<Block>, place: &Place) -> Result<()> {
        match block.head.name.as_str() {
            ".if" => {
                let chosen = self.chosen_branch(block, place)?;
                self.statements(chosen, place)
            }
            ".when" => self.when(block, place),
            ".while" => self.repeat_while(block, place),
            ".for" => self.repeat_for(block, place),
            ".macro" => {
                let (name, _) = heading(&block.head)?;
                self.scopes
                    .define_macro(name, Definition { block: block.clone(), scope: place.scope })
            }
            ".entry" => self.declare_entry(block, place),
            ".routine" => self.routine(block, place),
            ".instruction" if place.trusted => self.define_instruction(block),
            ".instruction" => self.define_own(block, place),
            _ => Ok(()),
        }
    }

    fn chosen_branch<'b>(&self, block: &'b Block, place: &Place) -> Result<&'b [Statement]> {
        let test = self.constant(only_operand(&block.head)?, place)?;
        Ok(if test == BigInt::ZERO { &block.otherwise } else { &block.body })
    }

    fn use_macro(
        &mut self,
        definition: &Definition,
        values: Vec<Value>,
        place: &Place,
    ) -> Result<()> {
        let head = &definition.block.head;
        let (name, parameters) = heading(head)?;
        if parameters.len() != values.len() {
            let message =
                format!("`{name}` takes {} operands, not {}", parameters.len(), values.len());
            return Err(place.error(message).note(head.span, "defined here"));
        }
        let mut inner = self.inner(&Place { scope: definition.scope, ..place.clone() });
        for (parameter, value) in parameters.into_iter().zip(values) {
            self.scopes.define(inner.scope, parameter, value, head.span)?;
        }
        if !place.trusted {
            inner.site.caller = Some(Rc::new(place.site.clone()));
        }
        self.statements(&definition.block.body, &inner)
    }
}

/// The name and parameters in `.macro name a, b`.
fn heading(line: &Line) -> Result<(&str, Vec<&str>)> {
    let mut names = Vec::new();
    for (position, arg) in line.args.iter().enumerate() {
        if arg.key.is_some() || arg.words.len() > usize::from(position == 0) {
            return Err(arg.expr.span.error("expected names with commas between them"));
        }
        names.extend(arg.words.iter().map(String::as_str));
        names.push(arg.expr.name()?);
    }
    let (name, parameters) =
        names.split_first().ok_or_else(|| line.span.error("expected a name after this"))?;
    Ok((name, parameters.to_vec()))
}

fn only_operand(line: &Line) -> Result<&Expr> {
    match &line.args[..] {
        [arg] if arg.key.is_none() && arg.words.is_empty() => Ok(&arg.expr),
        _ => Err(line.span.error(format!("`{}` takes one operand", line.name))),
    }
}
