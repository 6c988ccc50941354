//! Reads from a value's `Debug` text what serde does not show.

use std::collections::BTreeMap;
use std::fmt::Debug;

/// A value's `Debug` text. A hand-written one may be anything, so no text is an error here.
pub struct Printed(String);

impl Printed {
    pub fn of(value: &dyn Debug) -> Self {
        Printed(format!("{value:?}"))
    }

    /// Whether the order within some `[..]` differs, and nothing else but that within a `{..}`.
    pub fn differs_only_in_list_order(&self, other: &Printed) -> bool {
        let agree = |unordered| sorted(&self.0, unordered) == sorted(&other.0, unordered);
        !agree("{") && agree("{[")
    }

    /// A type's or variant's name that occurs more often here than in `original`.
    ///
    /// Names that were only lost do not count, nor does a `Some` that became `None`. That is how a
    /// `#[serde(skip)]` field is reset, at its author's wish.
    pub fn name_gained_since<'a>(&'a self, original: &'a Printed) -> Option<&'a str> {
        let mut gains = BTreeMap::<&str, isize>::new();
        for name in self.names() {
            *gains.entry(name).or_default() += 1;
        }
        for name in original.names() {
            *gains.entry(name).or_default() -= 1;
        }
        let emptied_options = -gains.get("Some").copied().unwrap_or(0);
        *gains.entry("None").or_default() -= emptied_options.max(0);
        let (name, _) = gains.into_iter().find(|&(_, gain)| gain > 0)?;
        Some(name)
    }

    /// Every word but a literal or a remark such as `<uninit>`. A variant may be in lower case.
    fn names(&self) -> impl Iterator<Item = &str> {
        let is_separator = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '<');
        self.0.split(is_separator).filter(|&word| {
            let is_name = word.starts_with(|c: char| c.is_alphabetic() || c == '_');
            is_name && !matches!(word, "true" | "false")
        })
    }

    /// What each field of this name holds, in an order that does not depend on any map's.
    pub fn values_of(&self, field: &str) -> Vec<String> {
        let label = format!(" {field}: ");
        let mut values = Vec::new();
        let mut rest = self.0.as_str();
        while let Some(token) = first_token(rest) {
            if let Some(after_label) = rest.strip_prefix(&label) {
                values.push(sorted(first_item(after_label), "{["));
            }
            rest = &rest[token.len()..];
        }
        values.sort_unstable();
        values
    }
}

/// A quoted string or character, or else one character.
fn first_token(text: &str) -> Option<&str> {
    let mut characters = text.char_indices();
    let (_, first) = characters.next()?;
    if first == '"' || first == '\'' {
        while let Some((index, character)) = characters.next() {
            if character == first {
                return Some(&text[..=index]);
            }
            if character == '\\' {
                characters.next();
            }
        }
    }
    Some(&text[..first.len_utf8()])
}

/// All up to the first comma or closing bracket that is not nested or quoted.
fn first_item(text: &str) -> &str {
    let mut depth = 0usize;
    let mut end = 0;
    while let Some(token) = first_token(&text[end..]) {
        match token {
            "," | ")" | "]" | "}" if depth == 0 => break,
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        end += token.len();
    }
    &text[..end]
}

/// The text without blanks, and with the items sorted inside each of the `unordered` brackets.
fn sorted(text: &str, unordered: &str) -> String {
    /// An open bracket.
    struct Group<'a> {
        bracket: &'a str,
        /// The start of the enclosing item.
        before: String,
        items: Vec<String>,
    }

    let mut groups = Vec::new();
    let mut item = String::new();
    let mut rest = text;
    while let Some(token) = first_token(rest) {
        rest = &rest[token.len()..];
        if matches!(token, "(" | "[" | "{") {
            groups.push(Group {
                bracket: token,
                before: std::mem::take(&mut item),
                items: Vec::new(),
            });
        } else if token == ","
            && let Some(group) = groups.last_mut()
        {
            group.items.push(std::mem::take(&mut item));
        } else if matches!(token, ")" | "]" | "}")
            && let Some(mut group) = groups.pop()
        {
            group.items.push(item);
            if unordered.contains(group.bracket) {
                group.items.sort_unstable();
            }
            item = group.before + group.bracket + &group.items.join(",") + token;
        } else if token != " " {
            item.push_str(token);
        }
    }
    if groups.is_empty() {
        item
    } else {
        text.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(text: &str) -> Printed {
        Printed(text.to_owned())
    }

    #[test]
    fn only_the_given_brackets_are_sorted() {
        let text = r#"S { b: [2, 1], a: {"z,}", '{'} }"#;
        assert_eq!(sorted(text, "{"), r#"S{a:{"z,}",'{'},b:[2,1]}"#);
        assert_eq!(sorted(text, "{["), r#"S{a:{"z,}",'{'},b:[1,2]}"#);
        assert_eq!(sorted("b, a) [0, 'é", "{["), "b, a) [0, 'é");
    }

    #[test]
    fn a_field_is_found_at_any_depth_but_not_in_a_string() {
        let value = printed(r#"S { x: (1, 2), s: " x: 9", t: T { max: 3, x: -0.0 } }"#);
        assert_eq!(value.values_of("x"), ["(1,2)", "-0.0"]);
    }

    #[test]
    fn a_reset_flag_or_cell_is_no_gain() {
        let copy = printed("S { seen: false, size: OnceLock(<uninit>) }");
        let original = printed("S { seen: true, size: OnceLock(7) }");
        assert_eq!(copy.name_gained_since(&original), None);
    }

    #[test]
    fn a_changed_variant_is_a_gain_and_a_reset_cache_is_not() {
        let original = printed("(B(1), Some(Big), [Big], Null)");
        let gained = |copy| printed(copy).name_gained_since(&original).map(String::from);
        assert_eq!(gained("(B(1), None, [], Null)"), None);
        assert_eq!(gained("(A(1), None, [], Null)").unwrap(), "A");
        assert_eq!(gained("(B(1), None, [], None)").unwrap(), "None");
    }
}
