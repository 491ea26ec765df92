//! Finds the names that a studio has added to a file of the engine.
//!
//! This reads declarations, not all of C++. It sees both sides of each `#if` and expands no macro.

use std::collections::BTreeSet;
use std::path::Path;

/// What the replaced files declare in the stock engines, separated by white space.
const STOCK: &str = include_str!("stock-names.txt");

/// The names that `text` offers to other files and that no stock engine has, as `Class::name`.
pub fn unknown(path: &Path, text: &str) -> Vec<String> {
    // A tree that was ported by hand holds an older drop-in.
    if text.contains("TENURE_") || text.contains("<tenure") {
        return Vec::new();
    }
    let is_header = path.extension().is_none_or(|extension| extension != "cpp");
    let mut reader = Reader { is_header, scopes: Vec::new(), names: BTreeSet::new() };
    let code = reader.without_directives(&without_comments_and_strings(text));
    reader.read(&tokens(&code));
    for name in STOCK.split_whitespace() {
        reader.names.remove(name);
    }
    reader.names.into_iter().collect()
}

fn without_comments_and_strings(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n").replace("\\\n", "");
    let (mut code, mut rest) = (String::new(), text.as_str());
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n')
        } else if let Some(comment) = rest.strip_prefix("/*") {
            comment.find("*/").map(|end| end + 4)
        } else if first == '"' || first == '\'' {
            let mut escaped = false;
            let end = rest[1..].find(|c| {
                let closes = !escaped && (c == first || c == '\n');
                escaped = !escaped && c == '\\';
                closes
            });
            end.map(|end| end + 2)
        } else {
            code.push(if first.is_ascii() { first } else { ' ' });
            rest = &rest[first.len_utf8()..];
            continue;
        };
        code.push(' ');
        rest = &rest[length.unwrap_or(rest.len())..];
    }
    code
}

/// Words, `::`, and single marks, from ASCII text.
fn tokens(code: &str) -> Vec<&str> {
    let (mut tokens, mut rest) = (Vec::new(), code.trim_start());
    while !rest.is_empty() {
        let word = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let length = if rest.starts_with("::") { 2 } else { word.unwrap_or(rest.len()).max(1) };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn is_macro(token: &str) -> bool {
    token.starts_with("__") || (is_name(token) && !token.contains(char::is_lowercase))
}

/// The number of tokens up to and including the one that closes the first.
fn group_length(tokens: &[&str], open: &str, close: &str) -> usize {
    let mut depth = 0;
    let closing = tokens.iter().position(|token| {
        depth += i32::from(*token == open) - i32::from(*token == close);
        depth == 0
    });
    closing.map_or(tokens.len(), |index| index + 1)
}

enum Scope<'a> {
    Namespace,
    Class { name: &'a str, private: bool },
}

struct Reader<'a> {
    /// Of a source file, only functions and variables can be used elsewhere.
    is_header: bool,
    scopes: Vec<Scope<'a>>,
    names: BTreeSet<String>,
}

impl<'a> Reader<'a> {
    fn without_directives(&mut self, code: &str) -> String {
        let (directives, rest): (Vec<_>, Vec<_>) =
            code.lines().partition(|line| line.trim_start().starts_with('#'));
        for directive in directives {
            // A macro with no value is an include guard.
            if let ["#", "define", name, _, ..] = tokens(directive)[..]
                && self.is_header
            {
                self.add(name);
            }
        }
        rest.join("\n")
    }

    fn read(&mut self, mut tokens: &[&'a str]) {
        // The declaration so far, less its template arguments and the macros that decorate it.
        let mut head: Vec<&str> = Vec::new();
        while let [token, ..] = *tokens {
            let last = head.last().copied().unwrap_or("");
            let mut length = 1;
            match token {
                "<" if is_name(last) && !head.contains(&"operator") && !head.contains(&"=") => {
                    length = group_length(tokens, "<", ">");
                }
                "(" if is_macro(last) => {
                    length = group_length(tokens, "(", ")");
                    head.pop();
                    // One with several arguments, such as CC_SYNTHESIZE, declares its last.
                    if let [.., ",", name, ")"] = tokens[..length] {
                        self.add(name);
                    }
                }
                ":" if matches!(last, "public" | "protected" | "private") || is_access(&head) => {
                    if let Some(Scope::Class { private, .. }) = self.scopes.last_mut() {
                        *private = last == "private";
                    }
                    head.clear();
                }
                "{" | ";" | "}" => {
                    let opened = self.declare(&head, token == "{");
                    let is_typedef = head.contains(&"typedef");
                    if token == "}" {
                        self.scopes.pop();
                    } else if token == "{" && !opened {
                        length = group_length(tokens, "{", "}");
                    }
                    head.clear();
                    // The name that it defines comes after the body.
                    if is_typedef && length > 1 {
                        head.push("typedef");
                    }
                }
                _ => head.push(token),
            }
            tokens = &tokens[length..];
        }
    }

    /// Returns whether `head` opened a scope that has more declarations to read.
    fn declare(&mut self, head: &[&'a str], has_body: bool) -> bool {
        let has = |word| head.contains(&word);
        let is_type = has("class") || has("struct") || has("union") || has("enum");
        if has("namespace") || head.last() == Some(&"extern") {
            let opens = has_body && head.last() != Some(&"namespace");
            self.scopes.extend(opens.then_some(Scope::Namespace));
            return opens;
        }
        if is_type && has_body && !has("(") {
            let before_bases = head.split(|token| *token == ":").next().unwrap_or(head);
            let name = before_bases.iter().rfind(|token| **token != "final").unwrap_or(&"");
            if !self.is_header {
                return false;
            }
            self.add(name);
            let opens = !has("enum");
            self.scopes.extend(opens.then_some(Scope::Class { name, private: has("class") }));
            return opens;
        }
        let is_forward = matches!(head, [.., "class" | "struct", _] | [.., "class", _, _]);
        let is_local = !self.is_header && (has("static") || has("typedef") || has("using"));
        if !(is_forward || is_local || has("friend") || has("static_assert")) {
            declared_names(head).into_iter().for_each(|name| self.add(name));
        }
        false
    }

    fn add(&mut self, name: &str) {
        let mut path = Vec::new();
        for scope in &self.scopes {
            match scope {
                Scope::Class { private: true, .. } => return,
                Scope::Class { name, .. } => path.push(*name),
                Scope::Namespace => {}
            }
        }
        path.push(name);
        self.names.insert(path.join("::"));
    }
}

/// A label such as `CC_CONSTRUCTOR_ACCESS:`.
fn is_access(head: &[&str]) -> bool {
    matches!(head, [label] if is_macro(label))
}

fn declared_names<'a>(head: &[&'a str]) -> Vec<&'a str> {
    let end = head.iter().position(|token| matches!(*token, "(" | "=" | "[" | ":" | "operator"));
    let (before, after) = head.split_at(end.unwrap_or(head.len()));
    match (before, after) {
        // The definition of something that was declared elsewhere.
        ([.., "::", _] | [.., "::", "~", _], _) => Vec::new(),
        (_, ["operator", ..]) => vec!["operator"],
        // A pointer to a function or to a member function.
        (_, ["(", "*", name, ")", ..] | ["(", _, "::", "*", name, ")", ..]) => vec![name],
        ([only], []) if is_macro(only) => Vec::new(),
        _ => {
            let last_words = before.split(|token| *token == ",").filter_map(|part| part.last());
            last_words
                .copied()
                .filter(|token| is_name(token) && !token.starts_with("NS_"))
                .collect()
        }
    }
}
