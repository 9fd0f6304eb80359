//! What names stand for.
//!
//! Each scope has two sides. The library's lines define and see names on one, and the user's lines on the other,
//! from which they see the library's too. So the user's names never reach the library, and never clash with it.

use super::environment::{ScopeId, Side};
use super::value::Value;
use crate::assembler::syntax::Block;
use crate::assembler::syntax::diagnostic::{Result, Span};
use crate::assembler::syntax::sources::Origin;
use std::collections::{HashMap, HashSet, hash_map::Entry};
use std::rc::Rc;
use std::sync::LazyLock;

/// A block to expand later, with the scope in which it was written.
#[derive(Clone)]
pub struct Definition {
    pub block: Rc<Block>,
    pub scope: ScopeId,
}

/// In the block that includes their file, these names of the library hide one from outside it, as a user's would.
/// No other does.
static PUBLIC: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    "BITS ORDER_BITS field point shifted set_up exchange verify enter_point decompress multiply \
     multiply_generator public_double_multiply double_multiply public_has_order set_up_curve \
     divide gcd bitwise_and bitwise_or bitwise_xor invert_modulo_any invert_modulo_odd square_root \
     field_inverse constant_power window_power sliding_power signed_power public_power \
     prime_inverse invert ecdsa_sign ecdsa_sign_derived ecdsa_sign_with_nonce ecdsa_require_key \
     p256 p384 p521 secp256k1 curve25519 curve448 ed25519 sha256 sha384 sha512 stream eddsa rsa"
        .split(' ')
        .collect()
});

#[derive(Default)]
struct Names {
    values: HashMap<String, (Value, Span)>,
    /// Apart from values, and in lower case, as instructions are.
    macros: HashMap<String, Definition>,
    /// In lower case too, for the names of their macros.
    modules: HashMap<String, ScopeId>,
    included: HashSet<Origin>,
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    /// Most scopes have names on one side only.
    sides: [Option<Box<Names>>; 2],
    /// A module includes a file again, for its own constants.
    is_module: bool,
}

impl Scope {
    fn names(&self, side: Side) -> Option<&Names> {
        self.sides[side as usize].as_deref()
    }
}

impl Names {
    fn value(&self, name: &str) -> Option<&Value> {
        self.values.get(name).map(|(value, _)| value)
    }

    fn module(&self, name: &str) -> Option<ScopeId> {
        if let Value::Module(module) = self.value(name)? { Some(*module) } else { None }
    }

    fn module_in_any_case(&self, name: &str) -> Option<ScopeId> {
        self.modules.get(&name.to_lowercase()).copied()
    }
}

#[derive(Default)]
pub struct Scopes(Vec<Scope>);

pub fn refuse_reserved(name: &str, span: Span) -> Result<()> {
    if name.contains(['.', '$']) {
        return Err(span.error("names with `.` or `$` belong to the assembler"));
    }
    Ok(())
}

impl Scopes {
    pub fn open(&mut self, parent: Option<ScopeId>) -> ScopeId {
        self.0.push(Scope { parent: parent.map(|parent| parent.index), ..Scope::default() });
        ScopeId { index: self.0.len() - 1, ..parent.unwrap_or_default() }
    }

    pub fn open_module(&mut self, parent: ScopeId) -> ScopeId {
        let module = self.open(Some(parent));
        self.0[module.index].is_module = true;
        module
    }

    fn names_mut(&mut self, scope: ScopeId) -> &mut Names {
        self.0[scope.index].sides[scope.side as usize].get_or_insert_default()
    }

    fn outwards(&self, scope: ScopeId) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(&self.0[scope.index]), |scope| Some(&self.0[scope.parent?]))
    }

    /// Where to look for a name, in order. The library's private names come after all of the user's.
    fn visible(&self, scope: ScopeId, name: &str) -> impl Iterator<Item = &Names> + use<'_> {
        let is_user = scope.side == Side::User;
        let is_public = is_user && PUBLIC.contains(name);
        let nearest = self.outwards(scope).flat_map(move |it| {
            [it.names(scope.side), it.names(Side::Library).filter(|_| is_public)]
        });
        let private = self.outwards(scope).take_while(move |_| is_user && !is_public);
        nearest.chain(private.map(|it| it.names(Side::Library))).flatten()
    }

    /// A module's names. A user's module may stand in for one of the library's, so both sides see them all.
    fn members(&self, module: ScopeId, side: Side) -> impl Iterator<Item = &Names> {
        [side, side.other()].into_iter().filter_map(move |side| self.0[module.index].names(side))
    }

    /// The nearest module of this name, and then the library's, which one of the user's does not hide.
    fn modules(
        &self,
        scope: ScopeId,
        name: &str,
        find: fn(&Names, &str) -> Option<ScopeId>,
    ) -> impl Iterator<Item = ScopeId> + use<> {
        let nearest = |scope| self.visible(scope, name).find_map(|names| find(names, name));
        [scope, scope.on(Side::Library)].map(nearest).into_iter().flatten()
    }

    pub fn define(&mut self, scope: ScopeId, name: &str, value: Value, span: Span) -> Result<()> {
        refuse_reserved(name, span)?;
        let names = self.names_mut(scope);
        match names.values.entry(name.into()) {
            Entry::Occupied(first) => Err(span
                .error(format!("`{name}` is defined twice"))
                .note(first.get().1, "also here")),
            Entry::Vacant(free) => {
                if let (Value::Module(module), _) = *free.insert((value, span)) {
                    names.modules.insert(name.to_lowercase(), module);
                }
                Ok(())
            }
        }
    }

    pub fn value_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.visible(scope, "").flat_map(|names| names.values.keys()).map(String::as_str)
    }

    pub fn macro_names(&self, scope: ScopeId) -> impl Iterator<Item = &str> {
        self.visible(scope, "").flat_map(|names| names.macros.keys()).map(String::as_str)
    }

    /// The whole names of the values, or else the macros, in the module that `typed` starts with.
    pub fn names_beside(&self, scope: ScopeId, typed: &str, of_macros: bool) -> Vec<String> {
        let Some((path, _)) = typed.rsplit_once('.') else { return Vec::new() };
        let Some(&Value::Module(module)) = self.value(scope, path) else { return Vec::new() };
        let inside = self.members(module, scope.side).flat_map(|names| match of_macros {
            true => names.macros.keys().collect::<Vec<_>>(),
            false => names.values.keys().collect(),
        });
        inside.map(|name| format!("{path}.{name}")).collect()
    }

    /// A plain name's value, and the place that defines it.
    pub fn definition(&self, scope: ScopeId, name: &str) -> Option<&(Value, Span)> {
        self.visible(scope, name).find_map(|names| names.values.get(name))
    }

    /// The name may go on into a module or a struct, as in `curve.generator.x`.
    pub fn value(&self, scope: ScopeId, name: &str) -> Option<&Value> {
        let nearest = |name| self.definition(scope, name).map(|(value, _)| value);
        let Some((first, rest)) = name.split_once('.') else { return nearest(name) };
        let member = |module, name: &str| {
            self.members(module, scope.side).find_map(|names| names.value(name))
        };
        let inside = |start, path: std::str::Split<'_, char>| {
            path.into_iter().try_fold(start, |value: &Value, name| match value {
                Value::Module(module) => member(*module, name),
                Value::Record(fields) => fields.iter().find(|it| it.0 == name).map(|it| &it.1),
                _ => None,
            })
        };
        inside(nearest(first)?, rest.split('.')).or_else(|| {
            self.modules(scope, first, Names::module).find_map(|module| {
                let mut path = rest.split('.');
                inside(member(module, path.next()?)?, path)
            })
        })
    }

    pub fn define_macro(&mut self, name: &str, definition: Definition) -> Result<()> {
        let span = definition.block.head.span;
        match self.names_mut(definition.scope).macros.insert(name.to_lowercase(), definition) {
            Some(first) => Err(span
                .error(format!("`{name}` is defined twice"))
                .note(first.block.head.span, "also here")),
            None => Ok(()),
        }
    }

    /// Those of this name, the likeliest first. Letter case matters only where it tells two modules apart.
    pub fn macros(&self, scope: ScopeId, name: &str) -> Vec<&Definition> {
        let lower = name.to_lowercase();
        let mut found: Vec<_> =
            self.visible(scope, &lower).filter_map(|names| names.macros.get(&lower)).collect();
        if let Some((first, rest)) = name.split_once('.') {
            let exact = self.modules(scope, first, Names::module);
            let modules = exact.chain(self.modules(scope, first, Names::module_in_any_case));
            found.extend(modules.filter_map(|module| self.macro_in(module, rest, scope.side)));
        }
        found
    }

    fn macro_in(&self, module: ScopeId, path: &str, side: Side) -> Option<&Definition> {
        let mut path = path.split('.');
        let name = path.next_back()?.to_lowercase();
        let module = path.try_fold(module, |module, inner| {
            let exact = self.members(module, side).find_map(|names| names.module(inner));
            exact.or_else(|| self.members(module, side).find_map(|it| it.module_in_any_case(inner)))
        })?;
        self.members(module, side).find_map(|names| names.macros.get(&name))
    }

    pub fn find_macro(&self, scope: ScopeId, name: &str) -> Option<Definition> {
        self.macros(scope, name).first().copied().cloned()
    }

    /// Notes an include, and says whether it is the first of that file which this scope can see.
    pub fn first_include(&mut self, scope: ScopeId, origin: &Origin) -> bool {
        let has = |it: &Scope| it.names(scope.side).is_some_and(|it| it.included.contains(origin));
        let nearest = self.outwards(scope).find(|it| it.is_module || has(it));
        !nearest.is_some_and(has) && self.names_mut(scope).included.insert(origin.clone())
    }
}
