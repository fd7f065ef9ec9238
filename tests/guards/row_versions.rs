//! A projection's table is rebuilt only when its `VERSION` rises. If a row changed shape without that, an upgraded
//! server would misread the rows that it has. `rows.json` records each shape with the version that it belongs to.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use syn::visit::Visit;
use syn::{Expr, ImplItem, Item, ItemImpl, Lit};

use crate::source::items_of;
use crate::stored_fields::Types;

const RECORD: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/guards/rows.json");

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct RowShape {
    version: i64,
    columns: Vec<String>,
    indexes: Vec<String>,
    /// The kinds of value that each path can hold.
    fields: BTreeMap<String, String>,
}

type Shapes = BTreeMap<String, RowShape>;

/// The literals in one constant of an `impl`, leaving out those inside closures.
fn literals(block: &ItemImpl, constant: &str) -> Vec<String> {
    struct Literals(Vec<String>);

    impl Visit<'_> for Literals {
        fn visit_expr_closure(&mut self, _: &syn::ExprClosure) {}

        fn visit_lit(&mut self, literal: &Lit) {
            match literal {
                Lit::Str(text) => self.0.push(text.value()),
                Lit::Int(number) => self.0.push(number.to_string()),
                _ => {}
            }
        }
    }

    let value: Option<&Expr> = block.items.iter().find_map(|item| match item {
        ImplItem::Const(item) if item.ident == constant => Some(&item.expr),
        _ => None,
    });
    let mut found = Literals(Vec::new());
    found.visit_expr(value.unwrap());
    found.0
}

fn shapes_in_source() -> Shapes {
    let items = [items_of("domain"), items_of("projections")].into_iter().flatten().collect::<Vec<_>>();
    let types = Types::new(&items);
    let mut shapes = Shapes::new();
    for item in &items {
        let Item::Impl(block @ ItemImpl { trait_: Some((_, name, _)), .. }) = item else { continue };
        if !name.is_ident("Projection") {
            continue;
        }
        let mut kinds = BTreeMap::<_, BTreeSet<_>>::new();
        for field in types.of_type(&block.self_ty) {
            let kind = field.containers.into_iter().chain([field.kind.replace('"', "'")]).collect::<Vec<_>>().join(" ");
            kinds.entry(field.path).or_default().insert(kind);
        }
        let shape = RowShape {
            version: literals(block, "VERSION")[0].parse().unwrap(),
            columns: literals(block, "COLUMNS"),
            indexes: literals(block, "INDEXES"),
            fields: kinds.into_iter().map(|(path, kinds)| (path, Vec::from_iter(kinds).join(" | "))).collect(),
        };
        shapes.insert(literals(block, "NAME").remove(0), shape);
    }
    shapes
}

fn changed_without_a_new_version<'a>(recorded: &Shapes, now: &'a Shapes) -> Vec<&'a str> {
    let is_forgotten = |name: &str, shape: &RowShape| {
        recorded.get(name).is_some_and(|before| before != shape && before.version >= shape.version)
    };
    now.iter().filter(|(name, shape)| is_forgotten(name, shape)).map(|(name, _)| name.as_str()).collect()
}

fn recorded_shapes() -> Shapes {
    serde_json::from_str(&std::fs::read_to_string(RECORD).unwrap()).unwrap()
}

#[test]
fn a_row_changes_shape_only_with_its_version() {
    let recorded = recorded_shapes();
    let now = shapes_in_source();
    let forgotten = changed_without_a_new_version(&recorded, &now);
    assert!(forgotten.is_empty(), "The rows of {forgotten:?} have changed. Raise the VERSION of each.");

    if std::env::var_os("WRITE_ROWS").is_some() {
        std::fs::write(RECORD, serde_json::to_string_pretty(&now).unwrap() + "\n").unwrap();
    } else {
        assert!(recorded == now, "Record the new versions with: WRITE_ROWS=1 cargo test --test guards");
    }
}

#[test]
fn a_new_field_needs_a_higher_version() {
    let recorded = recorded_shapes();
    let mut now = recorded.clone();
    now.get_mut("tasks").unwrap().fields.insert("card.colour".into(), "String".into());
    assert_eq!(changed_without_a_new_version(&recorded, &now), ["tasks"]);

    now.get_mut("tasks").unwrap().version += 1;
    assert!(changed_without_a_new_version(&recorded, &now).is_empty());
}
