//! Equations as one line of text, such as `(a+b)/2` and `x^2`.

use super::xml::Element;

pub(super) fn linear(element: &Element) -> String {
    let part = |name| element.find(name).map(linear).unwrap_or_default();
    let scripts = || prefixed("_", part("sub")) + &prefixed("^", part("sup"));
    let joined = |name: &str, separator: &str| {
        let parts = element.children.iter().filter(|child| child.name == name);
        parts.map(linear).collect::<Vec<_>>().join(separator)
    };
    let sign = |path, default| element.value(path).filter(|it| it.len() <= 4).unwrap_or(default);
    match element.name.as_str() {
        // U+2061 only marks where a function is applied.
        "t" => element.text.replace('\u{2061}', " "),
        "del" | "moveFrom" => String::new(),
        "f" => format!("{}/{}", grouped(part("num")), grouped(part("den"))),
        "sSub" | "sSup" | "sSubSup" => part("e") + &scripts(),
        "limLow" => part("e") + &prefixed("_", part("lim")),
        "limUpp" => part("e") + &prefixed("^", part("lim")),
        "rad" => format!("{}√{}", part("deg"), grouped(part("e"))),
        "nary" => format!("{}{} {}", sign("naryPr/chr", "∫"), scripts(), part("e")),
        "func" => format!("{} {}", part("fName"), part("e")),
        "d" => {
            let inside = joined("e", sign("dPr/sepChr", "|"));
            format!("{}{inside}{}", sign("dPr/begChr", "("), sign("dPr/endChr", ")"))
        }
        "m" => joined("mr", "; "),
        "mr" => joined("e", ", "),
        "eqArr" => joined("e", "; "),
        _ => element.children.iter().map(linear).collect(),
    }
}

fn prefixed(operator: &str, operand: String) -> String {
    if operand.is_empty() { operand } else { operator.to_owned() + &grouped(operand) }
}

fn grouped(operand: String) -> String {
    let is_atom = operand.chars().count() == 1 || operand.bytes().all(|it| it.is_ascii_digit());
    if is_atom { operand } else { format!("({operand})") }
}
