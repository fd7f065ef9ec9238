//! The fields that serde stores for a type, under their stored names. Renaming a Rust name alone changes nothing here.

use std::collections::{BTreeSet, HashMap};

use heck::{ToLowerCamelCase, ToSnakeCase};
use syn::{Attribute, Fields, GenericArgument, Item, LitStr, Meta, PathArguments, Type};

/// One value in the stored JSON.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredField {
    /// Such as `card.title`. It passes through lists, as an event's `text(..)` does.
    pub path: String,
    /// What it is wrapped in, outermost first, such as `Option` and `Vec`.
    pub containers: Vec<String>,
    /// A type that is not made of others, such as `String`, `u64` or an id, or an enum's variant in quotes.
    pub kind: String,
}

/// The types that derive `Serialize`, by name.
pub struct Types<'a>(HashMap<String, Vec<&'a Item>>);

#[derive(Clone, Default)]
struct Place {
    path: Vec<String>,
    containers: Vec<String>,
}

impl Place {
    fn field(&self, name: String) -> Self {
        let mut inner = self.clone();
        inner.path.push(name);
        inner
    }

    fn inside(&self, container: String) -> Self {
        let mut inner = self.clone();
        inner.containers.push(container);
        inner
    }

    fn holding(&self, kind: String) -> StoredField {
        StoredField { path: self.path.join("."), containers: self.containers.clone(), kind }
    }
}

impl<'a> Types<'a> {
    pub fn new(items: &'a [Item]) -> Self {
        let mut types = HashMap::<_, Vec<_>>::new();
        for item in items {
            let name = match item {
                Item::Struct(item) if derives_serialize(&item.attrs) => &item.ident,
                Item::Enum(item) if derives_serialize(&item.attrs) => &item.ident,
                Item::Type(item) => &item.ident,
                _ => continue,
            };
            types.entry(name.to_string()).or_default().push(item);
        }
        Self(types)
    }

    pub fn of_type(&self, stored: &Type) -> BTreeSet<StoredField> {
        self.walk_type(stored, &Place::default()).into_iter().collect()
    }

    pub fn of_payload(&self, fields: &Fields) -> BTreeSet<StoredField> {
        self.walk_fields(fields, Some("camelCase"), &Place::default()).into_iter().collect()
    }

    fn walk_type(&self, stored: &Type, place: &Place) -> Vec<StoredField> {
        let named = match stored {
            Type::Path(named) => named.path.segments.last().unwrap(),
            Type::Array(array) => return self.walk_type(&array.elem, &place.inside("array".into())),
            Type::Tuple(tuple) => return self.walk_each(tuple.elems.iter(), "tuple", place),
            _ => panic!("the type of {:?} is of a kind that this test cannot read yet", place.path),
        };
        let name = named.ident.to_string();
        if let PathArguments::AngleBracketed(generics) = &named.arguments {
            let arguments = generics.args.iter().filter_map(|argument| match argument {
                GenericArgument::Type(argument) => Some(argument),
                _ => None,
            });
            return self.walk_each(arguments, &name, place);
        }
        match self.0.get(&name).map(Vec::as_slice) {
            None => vec![place.holding(name)],
            Some([Item::Type(alias)]) => self.walk_type(&alias.ty, place),
            Some([Item::Struct(item)]) => {
                self.walk_fields(&item.fields, serde_option(&item.attrs, "rename_all").as_deref(), place)
            }
            Some([Item::Enum(item)]) => self.walk_enum(item, place),
            Some(_) => panic!("several stored types are named {name}; give each its own name"),
        }
    }

    fn walk_each<'t>(&self, types: impl Iterator<Item = &'t Type>, container: &str, place: &Place) -> Vec<StoredField> {
        let walk = |(index, inner)| match index {
            0 => self.walk_type(inner, &place.inside(container.to_owned())),
            _ => self.walk_type(inner, &place.inside(format!("{container}#{index}"))),
        };
        types.enumerate().flat_map(walk).collect()
    }

    fn walk_fields(&self, fields: &Fields, case: Option<&str>, place: &Place) -> Vec<StoredField> {
        let stored = fields.iter().filter(|field| serde_option(&field.attrs, "skip").is_none());
        let walk = |field: &syn::Field| match &field.ident {
            Some(name) if serde_option(&field.attrs, "flatten").is_none() => {
                self.walk_type(&field.ty, &place.field(stored_name(name, &field.attrs, case)))
            }
            _ => self.walk_type(&field.ty, place),
        };
        stored.flat_map(walk).collect()
    }

    fn walk_enum(&self, item: &syn::ItemEnum, place: &Place) -> Vec<StoredField> {
        let option = |name| serde_option(&item.attrs, name);
        let mut found = Vec::new();
        for variant in &item.variants {
            let name = stored_name(&variant.ident, &variant.attrs, option("rename_all").as_deref());
            let tag_place = option("tag").map_or_else(|| place.clone(), |tag| place.field(tag));
            found.push(tag_place.holding(format!("{name:?}")));
            let content_place = match (option("tag"), option("content")) {
                (None, _) => place.field(name),
                (Some(_), Some(content)) => place.field(content),
                (Some(_), None) => place.clone(),
            };
            let case = serde_option(&variant.attrs, "rename_all").or_else(|| option("rename_all_fields"));
            found.extend(self.walk_fields(&variant.fields, case.as_deref(), &content_place));
        }
        found
    }
}

fn derives_serialize(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| match &attribute.meta {
        Meta::List(list) => list.path.is_ident("derive") && list.tokens.to_string().contains("Serialize"),
        _ => false,
    })
}

/// The value of one option in `#[serde(..)]`, which is empty for a flag.
fn serde_option(attributes: &[Attribute], name: &str) -> Option<String> {
    let mut found = None;
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("serde")) {
        let read = attribute.parse_nested_meta(|option| {
            let value = match option.value() {
                Ok(value) => value.parse::<LitStr>()?.value(),
                Err(_) => String::new(),
            };
            if option.path.is_ident(name) {
                found = Some(value);
            }
            Ok(())
        });
        read.unwrap();
    }
    found
}

fn stored_name(name: &syn::Ident, attributes: &[Attribute], case: Option<&str>) -> String {
    let name = name.to_string();
    serde_option(attributes, "rename").unwrap_or_else(|| match case {
        None => name,
        Some("camelCase") => name.to_lower_camel_case(),
        Some("snake_case") => name.to_snake_case(),
        Some("lowercase") => name.to_lowercase(),
        Some(other) => panic!("this test does not know the case {other}"),
    })
}

#[test]
fn fields_are_found_under_their_stored_names_however_deep_they_are() {
    let source = r#"
        #[derive(Serialize)] #[serde(rename_all = "camelCase")]
        struct Note { #[serde(rename = "old")] title: String, sub_parts: Option<Vec<Part>>, #[serde(skip)] cache: u8 }
        #[derive(Serialize)] #[serde(tag = "kind", rename_all = "snake_case")]
        enum Part { PlainText { text: String }, Rule }
    "#;
    let items = syn::parse_file(source).unwrap().items;
    let fields = Types::new(&items).of_type(&syn::parse_str("Note").unwrap());
    let found: Vec<_> = fields.iter().map(|field| (&*field.path, field.containers.join(" "), &*field.kind)).collect();
    let listed = || "Option Vec".to_owned();
    assert_eq!(
        found,
        [
            ("old", String::new(), "String"),
            ("subParts.kind", listed(), "\"plain_text\""),
            ("subParts.kind", listed(), "\"rule\""),
            ("subParts.text", listed(), "String"),
        ]
    );
}
