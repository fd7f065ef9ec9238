//! Checking JSON against a schema that a user wrote.

use serde_json::{Map, Value, json};

use crate::{Problem, problem};

const REFERENCES: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];
const MAX_VALUES: usize = 20_000;
const MAX_DEPTH: usize = 50;

/// How the JSON departs from the schema, if it does. The error is for a schema that cannot be used.
pub(super) fn schema_violation(schema: &Value, json: &Value) -> Result<Option<String>, Problem> {
    const NAME: &str = "urn:schema";
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    let bad_schema = |error| match error {
        boon::CompileError::ValidationError { src, .. } => problem::bad_json_schema(first_cause(&src)),
        other => problem::bad_json_schema(format!("{other:#}")),
    };
    compiler.add_resource(NAME, Inliner { root: schema, values: 0 }.inline(schema, 0)?).map_err(bad_schema)?;
    let compiled = compiler.compile(NAME, &mut schemas).map_err(bad_schema)?;
    let causes =
        |error: boon::ValidationError| error.causes.iter().map(ToString::to_string).collect::<Vec<_>>().join("; ");
    Ok(schemas.validate(json, compiled).err().map(causes))
}

fn first_cause(error: &boon::ValidationError) -> String {
    error.causes.first().map_or_else(|| error.to_string(), first_cause)
}

/// Writes a schema's references out. A few dozen that each name the next one twice would otherwise take years to check.
struct Inliner<'a> {
    root: &'a Value,
    values: usize,
}

impl Inliner<'_> {
    fn inline(&mut self, value: &Value, depth: usize) -> Result<Value, Problem> {
        self.values += 1;
        if self.values > MAX_VALUES || depth > MAX_DEPTH {
            return Err(problem::json_schema_too_large());
        }
        let fields = match value {
            Value::Object(fields) => fields,
            Value::Array(items) => return items.iter().map(|item| self.inline(item, depth + 1)).collect(),
            plain => return Ok(plain.clone()),
        };
        let (mut own, mut all) = (Map::new(), Vec::new());
        for (name, value) in fields {
            if let Some(reference) = value.as_str().filter(|_| REFERENCES.contains(&name.as_str())) {
                let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
                let target = target.ok_or_else(|| problem::bad_json_reference(format!("{reference:.100}")))?;
                all.push(self.inline(target, depth + 1)?);
            } else {
                own.insert(name.clone(), self.inline(value, depth + 1)?);
            }
        }
        if !all.is_empty() {
            all.extend(own.remove("allOf").map(|schemas| json!({ "allOf": schemas })));
            own.insert("allOf".into(), all.into());
        }
        Ok(own.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_counts_as_what_it_names() {
        let schema = json!({ "$defs": { "n": { "type": "integer" } }, "items": { "$ref": "#/$defs/n", "minimum": 2 } });
        let fits = |json| schema_violation(&schema, &json).unwrap().is_none();
        assert_eq!([json!([2]), json!([1]), json!([2.5])].map(fits), [true, false, false]);
    }

    #[test]
    fn references_that_multiply_loop_or_lead_outside_are_refused() {
        let next = |number: usize| json!({ "$ref": format!("#/$defs/{}", number + 1) });
        let doubling = (0..15).map(|number| (number.to_string(), json!({ "allOf": [next(number), next(number)] })));
        let definitions: Map<_, _> = doubling.chain([("15".into(), json!(true))]).collect();
        for endless in [json!({ "$ref": "#/$defs/0", "$defs": definitions }), json!({ "items": { "$ref": "#" } })] {
            assert_eq!(schema_violation(&endless, &Value::Null), Err(problem::json_schema_too_large()));
        }
        assert_eq!(
            schema_violation(&json!({ "$ref": "a.json" }), &Value::Null),
            Err(problem::bad_json_reference("a.json"))
        );
    }
}
