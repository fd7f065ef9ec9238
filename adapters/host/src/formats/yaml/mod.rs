//! Reading YAML, and changing one value in it so that no other byte changes.
//!
//! Studio renders the values itself, because Hermes reads YAML 1.1, in which a bare `off` is false.

mod outline;
mod render;
mod scalars;

use std::ops::Range;

use serde_json::{Value, json};

use self::outline::colon_after;
pub(crate) use self::outline::{Node, Shape, outline};

/// Parses YAML the way Hermes reads it.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    parse_disambiguated(&scalars::disambiguate(text, scalars::for_hermes))
}

/// Parses YAML with each scalar kept as it was written. Otherwise `3.10` would become 3.1 and `no` would become false.
pub(crate) fn parse_as_text(text: &str) -> Result<Value, String> {
    parse_disambiguated(&scalars::disambiguate(text, scalars::as_text))
}

fn parse_disambiguated(text: &str) -> Result<Value, String> {
    // Hermes lets the last of a repeated key win. The parser's own error is not passed on, because it could quote a
    // line with a secret in it.
    let options = serde_saphyr::options! { duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| match error.location() {
        Some(at) => format!("is not valid YAML at line {}, column {}", at.line(), at.column()),
        None => "is not valid YAML".into(),
    })
}

/// Reads one of Studio's own formats. The error says where the mistake is.
pub fn from_text<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! { with_snippet: false, strict_booleans: true };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| error.to_string())
}

pub fn to_text(value: &impl serde::Serialize) -> Result<String, String> {
    serde_saphyr::to_string(value).map_err(|error| error.to_string())
}

/// Renders one key and its value as a YAML document.
pub fn render_entry(name: &str, value: &Value) -> String {
    format!("{}:{}\n", render::string(name), render::block(value, 0))
}

pub(crate) fn at<'a>(root: &'a Value, path: &[&str]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, name| value.get(name))
}

/// The text with `value` at `path`, or with that key removed. `None` if the edit cannot be made safely.
pub fn with_value(text: &str, path: &[&str], value: Option<&Value>) -> Option<String> {
    let mut wanted = parse(text).ok()?;
    if at(&wanted, path) == value {
        return Some(text.to_owned());
    }
    let before = wanted.clone();
    set_at(&mut wanted, path, value);
    let (span, new) = match outline(text) {
        Some(root) => splice(text, &root, (&before, &wanted), path)?,
        None => {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            (text.len()..text.len(), gap.to_owned() + &render_entry(path.first()?, &wanted[path.first()?]))
        }
    };
    let result = format!("{}{new}{}", text.get(..span.start)?, text.get(span.end..)?);
    // Anchors or repeated keys could spread the edit, so check that only this value differs.
    let read = parse(&result).ok()?;
    (read == wanted || (read.is_null() && wanted == json!({}))).then_some(result)
}

fn set_at(root: &mut Value, path: &[&str], value: Option<&Value>) {
    let Some((name, rest)) = path.split_first() else { return };
    if !root.is_object() {
        *root = json!({});
    }
    match (value, rest) {
        (Some(value), []) => root[name] = value.clone(),
        (None, []) => {
            if let Some(fields) = root.as_object_mut() {
                fields.shift_remove(*name);
            }
        }
        _ => set_at(&mut root[name], rest, value),
    }
}

/// A range of the text, and what replaces it.
type Splice = (Range<usize>, String);

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn line_end(text: &str, at: usize) -> usize {
    text[at..].find('\n').map_or(text.len(), |offset| at + offset)
}

fn remove_lines(text: &str, span: Range<usize>) -> Splice {
    (line_start(text, span.start)..text.len().min(line_end(text, span.end) + 1), String::new())
}

/// The splice that turns `map` from `old` into `new`, which differ at `path`.
fn splice(text: &str, map: &Node, (old, new): (&Value, &Value), path: &[&str]) -> Option<Splice> {
    let (Shape::Map(entries), (name, rest)) = (&map.shape, path.split_first()?) else { return None };
    let indent = entries.first().map_or(0, |(key, _)| key.span.start - line_start(text, key.span.start));
    let (key, value, wanted) = match (map.entry(name), new.get(name)) {
        (Some((key, value)), Some(wanted)) => (key, value, wanted),
        (None, Some(wanted)) if !map.is_inline => {
            let end = line_end(text, map.span.end);
            return Some((
                end..end,
                format!("\n{:indent$}{}:{}", "", render::string(name), render::block(wanted, indent)),
            ));
        }
        (None, Some(wanted)) => {
            let (end, comma) = entries.last().map_or((map.span.start + 1, ""), |(_, last)| (last.span.end, ", "));
            return Some((end..end, format!("{comma}{}: {}", render::string(name), render::inline(wanted))));
        }
        (Some((key, value)), None) if !map.is_inline => {
            return Some(remove_lines(text, key.span.start..value.span.end));
        }
        _ => return map.is_inline.then(|| (map.span.clone(), render::inline(new))),
    };
    match (&value.shape, old[name].as_array().zip(wanted.as_array())) {
        (Shape::Map(_), _) if !rest.is_empty() && *wanted != json!({}) => {
            return splice(text, value, (&old[name], wanted), rest);
        }
        (Shape::List(items), Some(lists))
            if !value.is_inline
                && let Some(splice) = splice_list(text, items, lists) =>
        {
            return Some(splice);
        }
        (Shape::Alias, _) if !rest.is_empty() => return None,
        _ => {}
    }
    let colon = colon_after(text, key.span.end);
    let in_block = render::block(wanted, indent);
    let was_empty = old[name] == json!({}) || old[name] == json!([]) || value.text().is_some();
    Some(if value.is_inline && (map.is_inline || !was_empty || !in_block.starts_with('\n')) {
        (value.span.clone(), render::inline(wanted))
    } else if map.is_inline {
        (colon..value.span.end, format!(" {}", render::inline(wanted)))
    } else {
        (colon..value.span.end, in_block)
    })
}

/// A splice for one item that was appended or removed, which leaves the other items' comments in place.
fn splice_list(text: &str, items: &[Node], (old, new): (&Vec<Value>, &Vec<Value>)) -> Option<Splice> {
    let first_difference =
        old.iter().zip(new).position(|(old_item, new_item)| old_item != new_item).unwrap_or(old.len().min(new.len()));
    if first_difference == old.len()
        && let [added] = &new[first_difference..]
    {
        let first = items.first()?.span.start;
        let end = line_end(text, items.last()?.span.end);
        return Some((end..end, format!("\n{}{}", &text[line_start(text, first)..first], render::inline(added))));
    }
    let is_removal = !new.is_empty() && old.get(first_difference + 1..) == Some(&new[first_difference..]);
    if !is_removal {
        return None;
    }
    Some(remove_lines(text, items.get(first_difference)?.span.clone()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const CONFIG: &str = "# 我的设置\nmodel:\n  default: 'big'   # why\n  base_url: ${URL}\n\n\
        approvals: {mode: \"off\", timeout: 60} # flow\n\
        empty:\nlist:\n- a # first\n- b\nnote: |\n  two\n  lines\n\n# between\nnone: {}\nlast: 1";

    #[test]
    fn only_the_bytes_of_the_value_change() {
        for (path, value, before, after) in [
            ("model.default", json!("small"), "'big'", "small"),
            ("approvals.timeout", json!(5), "60", "5"),
            ("model.provider", json!("off"), "${URL}", "${URL}\n  provider: \"off\""),
            ("list", json!(["a", "b", "1"]), "- b", "- b\n- \"1\""),
            ("list", json!(["a"]), "- b\n", ""),
            ("empty.a", json!(1e-7), "empty:", "empty:\n  a: 0.0000001"),
            ("new.deep", json!(["x"]), "last: 1", "last: 1\nnew:\n  deep:\n    - x"),
            ("model.base_url", Value::Null, "  base_url: ${URL}\n", ""),
        ] {
            let path: Vec<_> = path.split('.').collect();
            assert_eq!(
                with_value(CONFIG, &path, Some(&value).filter(|value| !value.is_null())).unwrap(),
                CONFIG.replace(before, after)
            );
        }
    }

    #[test]
    fn a_change_that_an_anchor_would_spread_is_refused() {
        for path in [["a", "x"], ["b", "x"]] {
            assert_eq!(with_value("a: &shared {x: 1}\nb: *shared\n", &path, Some(&json!(2))), None);
        }
    }

    fn value() -> impl Strategy<Value = Value> {
        let text = prop_oneof!["\\PC{0,8}", "off|No|~|1|0x1|1:30|a: b|#|- x| |\n|\u{85}".prop_map(String::from)];
        let leaf = prop_oneof![
            text.prop_map(Value::from),
            any::<i32>().prop_map(Value::from),
            any::<bool>().prop_map(Value::from)
        ];
        leaf.prop_recursive(2, 6, 3, |inner| {
            let fields =
                prop::collection::btree_map("[a-c]|on|1", inner.clone(), 0..3).prop_map(|fields| json!(fields));
            prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), fields]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_run_of_edits_is_made_and_keeps_the_comments_around_it(
            edits in prop::collection::vec(
                (prop::collection::vec("model|approvals|empty|list|note|none|mode|a", 1..4), prop::option::of(value())),
                1..8,
            ),
        ) {
            let mut text = CONFIG.to_owned();
            for (path, value) in edits {
                let path: Vec<_> = path.iter().map(String::as_str).collect();
                let next = with_value(&text, &path, value.as_ref());
                prop_assert!(next.is_some(), "{path:?} in\n{text}");
                text = next.unwrap();
                let read = parse(&text).unwrap();
                prop_assert_eq!(at(&read, &path), value.as_ref());
            }
            prop_assert!(text.starts_with("# 我的设置\n") && text.contains("# between\n") && text.contains("last: 1"));
        }
    }
}
