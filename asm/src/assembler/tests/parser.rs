use super::*;
use crate::assembler::syntax::{Expr, ExprKind, Statement};

fn parse(text: &str) -> (Vec<Statement>, Vec<usize>) {
    let (mut sources, mut errors) = (Sources::new(), Vec::new());
    let file = sources.add_text(Origin::Disk("test".into()), None, text.into()).unwrap();
    let statements =
        sources.parse(file, &mut errors).map_err(|error| errors.push(error)).unwrap_or_default();
    (statements, errors.iter().map(|error| sources.file_and_line(error.span).1).collect())
}

fn bracketed(expr: &Expr) -> String {
    match &expr.kind {
        ExprKind::Number(number) => number.to_string(),
        ExprKind::Text(text) => format!("{text:?}"),
        ExprKind::Name(name) => name.clone(),
        ExprKind::Element(table, index) => format!("{table}[{}]", bracketed(index)),
        ExprKind::Apply(operator, operands) => {
            format!("({operator} {})", operands.iter().map(bracketed).collect::<Vec<_>>().join(" "))
        }
    }
}

#[test]
fn operators_bind_as_the_manual_says() {
    for (text, tree) in [
        ("a + b * 2", "(+ a (* b 2))"),
        ("a - b - c", "(- (- a b) c)"),
        ("1 << n - 1", "(<< 1 (- n 1))"),
        ("a & 1 == 0", "(== (& a 1) 0)"),
        ("!a || b && c", "(|| (! a) (&& b c))"),
        ("min(t[i + 1], 0x10)", "(min t[(+ i 1)] 16)"),
        ("\"a; b\" ; a comment", "\"a; b\""),
    ] {
        let (statements, errors) = parse(&format!("mov {text}"));
        assert!(errors.is_empty());
        assert_eq!(bracketed(&statements[0].head().unwrap().args[0].expr), tree);
    }
}

#[test]
fn an_operand_has_words_or_a_key() {
    let (statements, _) = parse("top: .INPUT secret k, bits=8");
    let [Statement::Label(label, _), Statement::Line(line)] = &statements[..] else { panic!() };
    assert_eq!((&**label, &*line.name), ("top", ".input"));
    assert_eq!(line.args[0].words, ["secret"]);
    assert_eq!(line.args[1].key.as_deref(), Some("bits"));
}

#[test]
fn blocks_nest() {
    let (statements, _) = parse(".when a\n.while b\nhalt\n.end\n.else\nret\nret\n.end");
    let [Statement::Block(block)] = &statements[..] else { panic!() };
    assert!(matches!(block.body[..], [Statement::Block(_)]));
    assert_eq!(block.otherwise.len(), 2);
}

#[test]
fn each_bad_line_is_named_and_the_rest_are_read() {
    let (statements, errors) = parse("mov a, (1\nhalt\nmov a, \"open\nmov a, 0xg\nhalt");
    assert_eq!(errors, [1, 3, 4]);
    assert_eq!(statements.iter().filter(|line| !line.head().unwrap().broken).count(), 2);
    assert_eq!(parse("halt\n.when a\nhalt").1, [2]);
    assert_eq!(parse(&format!("mov a, {}1", "(".repeat(100_000))).1, [1]);
}
