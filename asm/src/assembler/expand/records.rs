//! `.struct`: several residues under one name, such as a point's coordinates.

use super::Expander;
use super::environment::Environment;
use super::scope::refuse_reserved;
use super::value::{Layout, Value};
use crate::assembler::syntax::Line;
use crate::assembler::syntax::diagnostic::{Result, Span};
use std::rc::Rc;

const MOST_RESIDUES: usize = 256;
const DEEPEST_STRUCT: usize = 32;

/// These treat each field alike. Arithmetic does not: the sum of two points is no sum of coordinates.
pub const ON_RECORDS: [&str; 3] = ["mov", "sel", "swap"];

impl Expander<'_> {
    pub(super) fn layout_named(
        &self,
        name: &str,
        span: Span,
        env: &Environment,
    ) -> Result<Rc<Layout>> {
        match self.look_up(name, span, env)? {
            Value::Struct(layout) => Ok(layout),
            _ => {
                Err(span.error(format!("expected `,` before this, as `{name}` is not a `.struct`")))
            }
        }
    }

    pub(super) fn declare_struct(&mut self, line: &Line, env: &Environment) -> Result<()> {
        let usage = || {
            line.span.error(
                "expected `.struct NAME x, y`, where a field may have another struct before it",
            )
        };
        let name = line.args.first().and_then(|arg| arg.words.first()).ok_or_else(usage)?;
        let mut layout = Layout { fields: Vec::new(), residues: 0, depth: 1 };
        for (position, arg) in line.args.iter().enumerate() {
            let (field, span) = (arg.expr.name()?, arg.expr.span);
            let inner = match (&arg.words[usize::from(position == 0)..], &arg.key) {
                ([], None) => None,
                ([inner], None) => Some(self.layout_named(inner, span, env)?),
                _ => return Err(usage()),
            };
            refuse_reserved(field, span)?;
            if layout.fields.iter().any(|(known, _)| known == field) {
                return Err(span.error(format!("`{field}` is defined twice")));
            }
            layout.residues += inner.as_ref().map_or(1, |inner| inner.residues);
            layout.depth = layout.depth.max(inner.as_ref().map_or(1, |inner| inner.depth + 1));
            layout.fields.push((field.into(), inner));
        }
        if layout.depth > DEEPEST_STRUCT {
            return Err(line
                .span
                .error(format!("structs nest at most {DEEPEST_STRUCT} deep"))
                .fatal());
        }
        if layout.residues > MOST_RESIDUES {
            return Err(line.span.error(format!("a struct has at most {MOST_RESIDUES} residues")));
        }
        self.scopes.define(env.scope, name, Value::Struct(Rc::new(layout)), line.span)
    }

    /// With no layout, the one value that `declare` gives. It is told each field's whole name.
    pub(super) fn declare_record(
        &mut self,
        name: &str,
        layout: Option<&Layout>,
        declare: &mut impl FnMut(&mut Self, &str) -> Result<Value>,
    ) -> Result<Value> {
        let Some(layout) = layout else { return declare(self, name) };
        let mut fields = Vec::new();
        for (field, inner) in &layout.fields {
            fields.push((
                field.clone(),
                self.declare_record(&format!("{name}.{field}"), inner.as_deref(), declare)?,
            ));
        }
        Ok(Value::Record(fields.into()))
    }

    pub(super) fn value_or_field(&self, name: &str, env: &Environment) -> Option<Value> {
        self.scopes.value(env.scope, name).cloned()
    }

    /// Expands the instruction once for each field. Its flag, if it has one, serves them all.
    pub(super) fn on_each_field(
        &mut self,
        name: &str,
        values: &[Value],
        env: &Environment,
    ) -> Result<()> {
        let flag_at = match name {
            "sel" => Some(1),
            "swap" => Some(2),
            _ => None,
        };
        let names = |value: &Value| match value {
            Value::Record(fields) => fields.iter().map(|(name, _)| name.clone()).collect(),
            _ => Vec::new(),
        };
        let fields = names(&values[0]);
        if fields.is_empty()
            || values
                .iter()
                .enumerate()
                .any(|(at, value)| Some(at) != flag_at && names(value) != fields)
        {
            return Err(
                env.error(format!("`{name}` on a struct takes structs with the same fields"))
            );
        }
        (0..fields.len()).try_for_each(|at| {
            let field = |value: &Value| match value {
                Value::Record(fields) if at < fields.len() => fields[at].1.clone(),
                flag => flag.clone(),
            };
            self.instruction(name, values.iter().map(field).collect(), env)
        })
    }
}
