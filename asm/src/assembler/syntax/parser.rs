//! Parses lines, and nests them into blocks.

use super::diagnostic::{Diagnostic, MOST_ERRORS, Result, Span};
use super::lexer::{self, Token};
use super::{Arg, Block, DIRECTIVES, Expr, ExprKind, Line, MACHINE_DIRECTIVES, OPENERS, Statement};
use crate::support::suggest;
use std::rc::Rc;

const DEEPEST_BLOCK: usize = 32;

/// From loosest to tightest, as in Rust.
const OPERATORS: [&[&str]; 10] = [
    &[".."],
    &["||"],
    &["&&"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

struct LineParser {
    tokens: Vec<(Token, Span)>,
    at: usize,
}

impl LineParser {
    fn peek(&self, ahead: usize) -> Option<&Token> {
        self.tokens.get(self.at + ahead).map(|(token, _)| token)
    }

    fn last_span(&self) -> Span {
        self.tokens[self.at - 1].1
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.tokens.get(self.at) {
            Some((_, span)) => span.error(format!("expected {what}")),
            None => self.last_span().error(format!("expected {what} after this")),
        }
    }

    fn symbol(&mut self, choices: &[&str]) -> Option<&'static str> {
        match self.peek(0) {
            Some(&Token::Symbol(symbol)) if choices.contains(&symbol) => {
                self.at += 1;
                Some(symbol)
            }
            _ => None,
        }
    }

    fn close(&mut self, symbol: &str) -> Result<()> {
        self.symbol(&[symbol]).map(drop).ok_or_else(|| self.expected(&format!("`{symbol}`")))
    }

    /// Takes a name, if the token after it passes the test.
    fn name_before(&mut self, test: impl Fn(&str, Option<&Token>) -> bool) -> Option<String> {
        let Some(Token::Name(name)) = self.peek(0) else { return None };
        let name = test(name, self.peek(1)).then(|| name.clone())?;
        self.at += 1;
        Some(name)
    }

    fn name_before_symbol(&mut self, symbol: &'static str) -> Option<(String, Span)> {
        let name = self.name_before(|_, next| next == Some(&Token::Symbol(symbol)))?;
        let span = self.last_span();
        self.at += 1;
        Some((name, span))
    }

    fn primary(&mut self) -> Result<Expr> {
        let Some((token, start)) = self.tokens.get(self.at).cloned() else {
            return Err(self.expected("an operand"));
        };
        self.at += 1;
        let kind = match token {
            Token::Number(number) => ExprKind::Number(number.into()),
            Token::Text(text) => ExprKind::Text(text),
            Token::Name(name) if self.symbol(&["["]).is_some() => {
                let index = self.expr(0)?;
                self.close("]")?;
                ExprKind::Element(name, Box::new(index))
            }
            Token::Name(name) if self.symbol(&["("]).is_some() => {
                let mut operands = vec![self.expr(0)?];
                while self.symbol(&[","]).is_some() {
                    operands.push(self.expr(0)?);
                }
                self.close(")")?;
                ExprKind::Apply(name.to_lowercase(), operands)
            }
            Token::Name(name) => ExprKind::Name(name),
            Token::Symbol("(") => {
                let inner = self.expr(0)?;
                self.close(")")?;
                inner.kind
            }
            Token::Symbol(unary @ ("-" | "!" | "~")) => {
                ExprKind::Apply(unary.into(), vec![self.primary()?])
            }
            Token::Symbol(_) => return Err(start.error("expected an operand")),
        };
        Ok(Expr { span: start.to(self.last_span()), kind })
    }

    /// Primes are published as 2^255 - 19, which would here be an exclusive or, and a wrong number.
    fn refuse_power(&self, operator: &str) -> Result<()> {
        let (base, span) = &self.tokens[self.at - 2];
        let is_plain_two = *base == Token::Number(2u8.into()) && span.end - span.start == 1;
        let help = "write a power of two as (1 << N)";
        match (operator, self.peek(0)) {
            ("^", Some(Token::Number(_) | Token::Name(_) | Token::Symbol("("))) if is_plain_two => {
                Err(self
                    .last_span()
                    .error("`^` is exclusive or, not a power")
                    .help(format!("{help}; for exclusive or, write 0x2")))
            }
            ("*", Some(Token::Symbol("*"))) => {
                Err(self.last_span().error("there is no `**`").help(help))
            }
            _ => Ok(()),
        }
    }

    fn expr(&mut self, level: usize) -> Result<Expr> {
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let mut left = self.expr(level + 1)?;
        let mut applied = false;
        while let Some(operator) = self.symbol(operators) {
            if std::mem::replace(&mut applied, true) && operators.contains(&"==") {
                return Err(self
                    .last_span()
                    .error("comparisons do not chain; join them with `&&`"));
            }
            self.refuse_power(operator)?;
            let right = self.expr(level + 1)?;
            let span = left.span.to(right.span);
            left = Expr { span, kind: ExprKind::Apply(operator.into(), vec![left, right]) };
        }
        Ok(left)
    }

    fn arg(&mut self, directive: bool) -> Result<Arg> {
        let mut words = Vec::new();
        let leads = |name: &str, next: Option<&Token>| {
            let after_in = name.eq_ignore_ascii_case("in") && next != Some(&Token::Symbol(","));
            directive && next.is_some() && (after_in || matches!(next, Some(Token::Name(_))))
        };
        while let Some(word) = self.name_before(leads) {
            words.push(word);
        }
        let key = self.name_before_symbol("=").map(|(key, _)| key);
        Ok(Arg { words, key, expr: self.expr(0)? })
    }

    fn operands(&mut self, directive: bool) -> Result<Vec<Arg>> {
        let mut args = Vec::new();
        while self.peek(0).is_some() {
            if !args.is_empty() {
                self.close(",")?;
            }
            args.push(self.arg(directive)?);
        }
        Ok(args)
    }

    /// The line after its labels. One with an error keeps its name, which may open or close a block.
    fn line(&mut self, lexed: Result<()>, errors: &mut Vec<Diagnostic>) -> Option<Line> {
        let Some(name) = self.name_before(|_, _| true) else {
            let error =
                lexed.err().or_else(|| self.peek(0).map(|_| self.expected("an instruction")))?;
            let (span, begun) = (error.span, self.peek(0).is_some());
            errors.push(error);
            return begun.then(|| Line {
                name: String::new(),
                span,
                args: Vec::new(),
                broken: true,
            });
        };
        let (mut name, span) = (name.to_lowercase(), self.last_span());
        let mut args = lexed.and_then(|()| self.operands(name.starts_with('.')));

        let known = || OPENERS.into_iter().chain(DIRECTIVES);
        let reserved = MACHINE_DIRECTIVES.contains(&&*name) || name == ".scratch";
        if name.starts_with('.') && !reserved && known().all(|known| known != name) {
            args =
                Err(span.error(format!("there is no directive `{name}`")).suggest(&name, known()));
            // Other assemblers close blocks with `.endif` and its like.
            let closes = name.starts_with(".end").then_some(".end");
            name = closes.or(suggest::closest(&name, known())).map_or(name, String::from);
            args = args.map_err(|error| match closes {
                Some(_) => error.help("every block closes with `.end`"),
                None => error,
            });
        }
        let broken = args.is_err();
        let args = args.map_err(|error| errors.push(error)).unwrap_or_default();
        Some(Line { name, span, args, broken })
    }
}

/// A block whose `.end` has not come yet.
struct Open {
    block: Block,
    past_else: bool,
}

/// Adds the errors of single lines to `errors`, and goes on. It fails only where blocks do not nest.
pub fn parse(file: usize, source: &str, errors: &mut Vec<Diagnostic>) -> Result<Vec<Statement>> {
    let mut top = Vec::new();
    let mut open: Vec<Open> = Vec::new();
    let mut add = |open: &mut Vec<Open>, statement| match open.last_mut() {
        Some(Open { block, past_else: true }) => block.otherwise.push(statement),
        Some(Open { block, .. }) => block.body.push(statement),
        None => top.push(statement),
    };
    let mut offset = 0;
    for text in source.split_inclusive('\n') {
        let mut parser = LineParser { tokens: Vec::new(), at: 0 };
        let lexed = lexer::tokens(text, file, offset, &mut parser.tokens);
        offset += text.len();
        while let Some((name, span)) = parser.name_before_symbol(":") {
            add(&mut open, Statement::Label(name, span));
        }
        let line = parser.line(lexed, errors);
        if errors.len() > MOST_ERRORS {
            return Err(errors[0].span.consequence());
        }
        let Some(line) = line else { continue };
        if let (".end" | ".else", [arg, ..]) = (line.name.as_str(), &line.args[..]) {
            errors.push(arg.expr.span.error(format!("nothing may follow `{}`", line.name)));
        }
        match line.name.as_str() {
            ".end" => {
                let closed =
                    open.pop().ok_or_else(|| line.span.error("this `.end` closes no block"))?;
                add(&mut open, Statement::Block(Rc::new(closed.block)));
            }
            ".else" => match open.last_mut() {
                Some(last)
                    if !last.past_else
                        && [".if", ".when"].contains(&last.block.head.name.as_str()) =>
                {
                    last.past_else = true;
                }
                _ => return Err(line.span.error("this `.else` follows no `.if` or `.when`")),
            },
            name if OPENERS.contains(&name) => {
                if open.len() == DEEPEST_BLOCK {
                    return Err(line
                        .span
                        .error(format!("blocks nest at most {DEEPEST_BLOCK} deep")));
                }
                let block = Block { head: line, body: Vec::new(), otherwise: Vec::new() };
                open.push(Open { block, past_else: false });
            }
            _ => add(&mut open, Statement::Line(line)),
        }
    }
    match open.last() {
        Some(Open { block, .. }) => {
            Err(block.head.span.error(format!("this `{}` has no `.end`", block.head.name)))
        }
        None => Ok(top),
    }
}
