//! Erasure reaches only the fields that an event declares as `text`. So every string in an event must be declared, as
//! `text` or as `safe`, and a new one cannot be left out by accident.

use std::collections::{BTreeSet, HashMap};

use studio_domain::Event;
use syn::parse::ParseStream;
use syn::{Attribute, Fields, Ident, Item, LitStr, Token};

use crate::source::items_of;
use crate::stored_fields::Types;

/// Reads the body of one `events!`, and gives each event's stored name with its fields.
fn parse_events(input: ParseStream) -> syn::Result<Vec<(String, Fields)>> {
    input.parse::<Token![pub]>()?;
    input.parse::<Token![enum]>()?;
    syn::punctuated::Punctuated::<Ident, Token![,]>::parse_separated_nonempty(input)?;
    let body;
    syn::braced!(body in input);
    let mut events = Vec::new();
    while !body.is_empty() {
        body.call(Attribute::parse_outer)?;
        let name = body.parse::<LitStr>()?.value();
        while !body.peek(Token![=>]) {
            body.parse::<syn::Meta>()?;
        }
        body.parse::<Token![=>]>()?;
        events.push((name, body.parse::<syn::Variant>()?.fields));
        body.parse::<Token![,]>()?;
    }
    Ok(events)
}

#[test]
fn every_string_in_an_event_is_declared_erasable_or_safe() {
    let items = items_of("domain");
    let types = Types::new(&items);
    let declarations = items.iter().filter_map(|item| match item {
        Item::Macro(item) if item.mac.path.is_ident("events") => Some(item.mac.parse_body_with(parse_events).unwrap()),
        _ => None,
    });
    let payloads: HashMap<_, _> = declarations.flatten().collect();

    let mut faults = Vec::new();
    for (_, event) in Event::types() {
        let fields = types.of_payload(&payloads[event.name]);
        let strings = fields.iter().filter(|field| field.kind == "String" || field.kind == "Value");
        let strings: BTreeSet<_> = strings.map(|field| field.path.as_str()).collect();
        let declared: BTreeSet<_> = event.free_text.iter().chain(event.safe_text).copied().collect();
        for path in strings.difference(&declared) {
            faults.push(format!("{}: {path} is in neither text(..) nor safe(..)", event.name));
        }
        for path in declared.difference(&strings) {
            faults.push(format!("{}: {path} is declared, but is not one of its strings", event.name));
        }
    }
    assert!(faults.is_empty(), "What a person or an agent can write belongs in text(..).\n{}", faults.join("\n"));
}
