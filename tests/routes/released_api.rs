//! A program written for the released API keeps working: no route, parameter, field or enum value is ever lost.

use std::collections::BTreeSet;

use serde_json::{Value, json};

const RELEASED: &str = include_str!("released-openapi.json");

/// What was removed on purpose, as the start of its lines. Each has an upgrade step in CHANGELOG.md.
const REMOVED: [&str; 2] = ["get /api/prices 200 .fallback", r#"get /api/supervision 200 .state = "cannot_"#];

/// One line for each thing that a program can rely on. The names of schemas are not among them.
fn outline(document: &Value) -> BTreeSet<String> {
    let mut outline = Outline { document, open_schemas: Vec::new(), lines: BTreeSet::new() };
    for (path, operations) in entries(&document["paths"]) {
        for (method, operation) in entries(operations) {
            outline.add_operation(&format!("{method} {path}"), operation);
        }
    }
    outline.lines
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

struct Outline<'a> {
    document: &'a Value,
    /// The schemas that are being walked, as one may contain itself.
    open_schemas: Vec<&'a str>,
    lines: BTreeSet<String>,
}

impl<'a> Outline<'a> {
    fn add_operation(&mut self, route: &str, operation: &'a Value) {
        self.lines.insert(route.to_owned());
        for parameter in items(&operation["parameters"]) {
            self.add_schema(format!("{route} ?{}", parameter["name"].as_str().unwrap()), &parameter["schema"]);
        }
        for (_, body) in entries(&operation["requestBody"]["content"]) {
            self.add_schema(format!("{route} body "), &body["schema"]);
        }
        for (status, response) in entries(&operation["responses"]) {
            for (_, body) in entries(&response["content"]) {
                self.add_schema(format!("{route} {status} "), &body["schema"]);
            }
        }
    }

    fn add_schema(&mut self, place: String, schema: &'a Value) {
        if let Some(reference) = schema["$ref"].as_str().filter(|name| !self.open_schemas.contains(name)) {
            self.open_schemas.push(reference);
            self.add_schema(place.clone(), self.document.pointer(&reference[1..]).unwrap());
            self.open_schemas.pop();
        }
        for part in ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|key| items(&schema[key])) {
            self.add_schema(place.clone(), part);
        }
        for (name, field) in entries(&schema["properties"]) {
            self.add_schema(format!("{place}.{name}"), field);
        }
        for inner in [&schema["items"], &schema["additionalProperties"]] {
            if inner.is_object() {
                self.add_schema(format!("{place}[]"), inner);
            }
        }
        self.lines.extend(items(&schema["enum"]).map(|value| format!("{place} = {value}")));
        self.lines.insert(place);
    }
}

#[test]
fn nothing_that_the_released_api_had_is_lost() {
    let released = outline(&serde_json::from_str(RELEASED).unwrap());
    let now = outline(&serde_json::to_value(hermes_studio::openapi_document()).unwrap());
    let lost = released.difference(&now).filter(|line| !REMOVED.iter().any(|start| line.starts_with(start)));
    let lost: Vec<_> = lost.collect();
    assert!(lost.is_empty(), "The released API had these: {lost:#?}");
}

#[test]
fn a_lost_route_field_or_value_shows_but_a_renamed_schema_does_not() {
    let document = |schema_name: &str, schema: Value| {
        let body =
            json!({ "application/json": { "schema": { "$ref": format!("#/components/schemas/{schema_name}") } } });
        json!({
            "paths": { "/notes": { "get": { "responses": { "200": { "content": body } } } } },
            "components": { "schemas": { schema_name: schema } },
        })
    };
    let before = outline(&document("Note", json!({ "properties": { "title": {}, "state": { "enum": ["a", "b"] } } })));
    let after = outline(&document("Memo", json!({ "properties": { "state": { "enum": ["a"] } } })));
    let lost: Vec<_> = before.difference(&after).collect();
    assert_eq!(lost, ["get /notes 200 .state = \"b\"", "get /notes 200 .title"]);
    assert!(before.contains("get /notes"));
}
