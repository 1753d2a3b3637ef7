//! Vectors that others published. They are read from `../shared/vectors`, beside the workspace.

use std::fs;
use std::path::{Path, PathBuf};

use answerd_document::tlog::{ProofPlan, Tree, leaf_hash, open_note, verifier_key};
use answerd_document::{Digest, Envelope, VerifyingKey, json, signing_input};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use crate::log::Log;

#[test]
#[ignore = "needs the public vectors"]
fn canonical_json_matches_rfc_8785() {
    let names = names("jcs/input", "");
    let mut refused = Vec::new();
    for name in &names {
        let input = read(&format!("jcs/input/{name}"));
        let output = read(&format!("jcs/output/{name}"));
        assert_eq!(canonical(&serde_json::from_str(&input).unwrap()), output, "{name}");
        match json::parse(input.as_bytes(), json::MAX_DEPTH) {
            Ok(value) => assert_eq!(canonical(&value), output, "{name}"),
            Err(_) => refused.push(name.as_str()),
        }
    }
    assert_eq!(names.len(), 6);
    assert_eq!(refused, ["values.json"], "only its 1E30 is beyond the strict reader");
}

#[test]
#[ignore = "needs the public vectors"]
fn numbers_are_written_as_in_rfc_8785() {
    let table = read("jcs/numbers.csv");
    for (bits, expected) in table.lines().map(|line| line.split_once(',').unwrap()) {
        assert_eq!(canonical(&f64::from_bits(u64::from_str_radix(bits, 16).unwrap()).into()), expected);
    }
    assert_eq!(table.lines().count(), 7);
}

#[test]
#[ignore = "needs the public vectors"]
fn roots_match_rfc_6962() {
    let entries = hex_list("leavesHex");
    let roots = hex_list("rootsHexByTreeSize");
    for (size, root) in roots.iter().enumerate() {
        assert_eq!(Log::of(&entries[..size]).frontier.root().0[..], root[..], "size {size}");
    }
    assert_eq!(roots.len(), 9);
}

#[test]
#[ignore = "needs the public vectors"]
fn inclusion_proofs_are_made_and_accepted_as_in_rfc_6962() {
    let entries = hex_list("leavesHex");
    let vectors = proof_vectors("inclusion-");
    for vector in &vectors {
        let index = vector["leafIdx"].as_u64().unwrap();
        let size = vector["treeSize"].as_u64().unwrap();
        let leaf = hash(&vector["leafHash"]);
        let proof = proof(vector);
        assert_eq!(leaf_hash(&entries[index as usize]), leaf, "{vector}");
        assert_eq!(Log::of(&entries).prove(ProofPlan::inclusion(index, size)), proof, "{vector}");
        let tree = Tree { size, root: hash(&vector["root"]) };
        assert_eq!(tree.check_inclusion(leaf, index, &proof), Ok(()), "{vector}");
    }
    assert_eq!(vectors.len(), 5);
}

#[test]
#[ignore = "needs the public vectors"]
fn consistency_proofs_are_made_as_in_rfc_6962() {
    let log = Log::of(&hex_list("leavesHex"));
    let vectors = proof_vectors("consistency-");
    for vector in &vectors {
        let plan = ProofPlan::consistency(vector["size1"].as_u64().unwrap(), vector["size2"].as_u64().unwrap());
        assert_eq!(log.prove(plan), proof(vector), "{vector}");
    }
    assert_eq!(vectors.len(), 5);
}

/// Its signature is ECDSA, so only the envelope and the signed bytes can be compared.
#[test]
#[ignore = "needs the public vectors"]
fn the_dsse_example_gives_its_signing_input() {
    let vector = read_json("dsse/hello-world.json");
    let envelope: Envelope = json::read(vector["envelope"].to_string().as_bytes()).unwrap();
    let input = signing_input(&envelope.payload_type, &BASE64_STANDARD.decode(&envelope.payload).unwrap());
    assert_eq!(input, vector["pae"].as_str().unwrap().as_bytes());
    assert_eq!(envelope.signatures.len(), 1);
}

#[test]
#[ignore = "needs the public vectors"]
fn the_signed_note_example_opens_with_its_key() {
    let note = read("signed-note/example.note");
    let written = read("signed-note/example.vkey");
    let parts: Vec<_> = written.trim_end().splitn(3, '+').collect();
    let name = parts[0];
    let key = VerifyingKey::try_from(&BASE64_STANDARD.decode(parts[2]).unwrap()[1..]).unwrap();
    assert_eq!(verifier_key(name, &key), written.trim_end());
    assert_eq!(open_note(&note, name, &key).unwrap(), note.split_inclusive('\n').next().unwrap());
    assert!(open_note(&format!("!{note}"), name, &key).is_err());
}

fn locate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/vectors").join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(locate(path)).unwrap_or_else(|error| panic!("{}: {error}", locate(path).display()))
}

fn read_json(path: &str) -> Value {
    serde_json::from_str(&read(path)).unwrap()
}

fn names(folder: &str, prefix: &str) -> Vec<String> {
    let entries = fs::read_dir(locate(folder)).unwrap_or_else(|error| panic!("{}: {error}", locate(folder).display()));
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| name.starts_with(prefix)).collect()
}

fn canonical(value: &Value) -> String {
    String::from_utf8(json::canonical(value)).unwrap()
}

fn hex_list(field: &str) -> Vec<Vec<u8>> {
    let roots = read_json("rfc6962/roots.json");
    roots[field].as_array().unwrap().iter().map(|text| hex::decode(text.as_str().unwrap()).unwrap()).collect()
}

fn proof_vectors(prefix: &str) -> Vec<Value> {
    names("rfc6962", prefix).iter().map(|name| read_json(&format!("rfc6962/{name}"))).collect()
}

fn proof(vector: &Value) -> Vec<Digest> {
    vector["proof"].as_array().into_iter().flatten().map(hash).collect()
}

fn hash(text: &Value) -> Digest {
    Digest(BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap().try_into().unwrap())
}
