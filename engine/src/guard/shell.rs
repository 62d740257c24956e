//! Splits a shell line into simple commands. Nothing is expanded or run.

/// A program with its arguments, as written.
#[derive(Default)]
pub(super) struct Simple {
    pub(super) text: String,
    /// Whether it reads the command before it.
    pub(super) piped: bool,
}

impl Simple {
    /// Unquoted. A redirection's sign is a word of its own.
    pub(super) fn words(&self) -> Vec<String> {
        let loosely =
            || self.text.split_whitespace().map(|it| it.replace(['"', '\''], "")).collect();
        shlex::split(&self.text).unwrap_or_else(loosely)
    }
}

/// Substitutions, groups and the lines of here-documents count as commands too.
pub(super) fn split(line: &str) -> Vec<Simple> {
    let (mut done, mut current, mut quote) = (Vec::new(), Simple::default(), None);
    // For each open substitution: what closes it, and the command and quote that it interrupted.
    let mut outer: Vec<(char, Simple, Option<char>)> = Vec::new();
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        let closes = outer.last().is_some_and(|it| it.0 == c) && quote.is_none();
        match c {
            _ if quote == Some(c) => {
                quote = None;
                current.text.push(c);
            }
            _ if quote == Some('\'') => current.text.push(c),
            '\\' => current
                .text
                .extend(chars.next().filter(|&it| it != '\n').into_iter().flat_map(|it| [c, it])),
            _ if closes => {
                let Some((_, resumed, its_quote)) = outer.pop() else { continue };
                done.push(std::mem::replace(&mut current, resumed));
                current.text.push('$');
                quote = its_quote;
            }
            '`' => outer.push((c, std::mem::take(&mut current), quote.take())),
            '$' | '<' if (c == '$' || quote.is_none()) && chars.next_if_eq(&'(').is_some() => {
                outer.push((')', std::mem::take(&mut current), quote.take()))
            }
            _ if quote.is_some() => current.text.push(c),
            '"' | '\'' => {
                quote = Some(c);
                current.text.push(c);
            }
            '#' if current.text.chars().next_back().is_none_or(char::is_whitespace) => {
                while chars.next_if(|&it| it != '\n').is_some() {}
            }
            '>' | '<' => {
                while chars.next_if(|it| matches!(it, '>' | '<' | '&' | '|')).is_some() {}
                current.text.extend([' ', c, ' ']);
            }
            ';' | '\n' | '&' | '|' | '(' | ')' => {
                let piped = c == '|' && chars.next_if_eq(&'|').is_none();
                done.push(std::mem::replace(&mut current, Simple { piped, ..Simple::default() }));
            }
            _ => current.text.push(c),
        }
    }
    done.push(current);
    done.extend(outer.into_iter().map(|it| it.1));
    done.retain(|it| !it.text.trim().is_empty());
    done
}
