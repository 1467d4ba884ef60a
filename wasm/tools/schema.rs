//! Prints one JSON Schema that defines every input and output of the modules.

use celld_state::{
    CapacityReport, Evidence, Refusal, RemovalReport, Report, State,
    admission::{Facts, Step},
    json::{Answer, CallError},
    saved::{Agreement, FileError, SavedResponse},
};
use schemars::generate::SchemaSettings;
use serde_json::json;

fn main() {
    let mut generator = SchemaSettings::draft2020_12().into_generator();
    generator.subschema_for::<Evidence>();
    generator.subschema_for::<Facts>();
    generator.subschema_for::<Answer<State, Refusal>>();
    generator.subschema_for::<Answer<Report, CallError>>();
    generator.subschema_for::<Answer<CapacityReport, CallError>>();
    generator.subschema_for::<Answer<RemovalReport, CallError>>();
    generator.subschema_for::<Answer<Step, CallError>>();
    generator.subschema_for::<FileError>();
    generator.subschema_for::<SavedResponse>();
    generator.subschema_for::<Answer<Agreement, CallError>>();
    let schema = json!({
        "$schema": generator.settings().meta_schema,
        "title": "celld-state",
        "$defs": generator.definitions(),
    });
    println!("{schema:#}");
}
