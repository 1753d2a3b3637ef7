//! Forms from schemas, by the vectors that the JavaScript passes too.

use answerd_plugin::abi::ProducerInfo;
use answerd_plugin::form::{Form, from_schema};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Vector {
    producer: ProducerInfo,
    request: Value,
    form: Form,
}

#[test]
fn a_fitted_form_is_that_of_the_shared_vectors_and_gives_its_request_back() {
    let vectors: Vec<Vector> = serde_json::from_str(include_str!("../../../tests/data/schema-forms.json")).unwrap();
    assert!(vectors.len() >= 4);
    for Vector { producer, request, form } in vectors {
        assert_eq!(from_schema::fitted(&producer, &request), form);
        assert_eq!(form.fill(&form.values()), request);
    }
}
