//! The keyring, with only a store.

use answerd_api::PublicId;
use answerd_api::operator::RotateKey;
use answerd_core::event_log::Author;
use answerd_core::keyring::Keys;
use answerd_document::{KeyState, key_id};

use crate::support::Ground;

#[tokio::test(flavor = "multi_thread")]
async fn a_rotation_changes_the_signer_and_no_revoke_secret() {
    let ground = Ground::new().await;
    let keyring = ground.keyring().await.unwrap();
    let page = PublicId::random();
    let before = keyring.signer().await.unwrap().key;
    let first_key = key_id(&before.verifying_key());
    let secret = keyring.keys().revoke_secret(page, first_key);

    keyring.rotate(Author::DAEMON, RotateKey { compromised: false }).await.unwrap();
    assert!(keyring.signer().await.unwrap().key != before);
    assert!(keyring.keys().revoke_secret(page, first_key).matches(&secret));
    let states: Vec<_> = keyring.trust_file().await.unwrap().keys.iter().map(|key| key.state).collect();
    assert_eq!(states, [KeyState::Retired, KeyState::Active]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_of_the_file_lacks_the_revoke_secrets_of_pages_after_the_next_rotation() {
    let ground = Ground::new().await;
    let keyring = ground.keyring().await.unwrap();
    let copy = keyring.keys();

    keyring.rotate(Author::DAEMON, RotateKey { compromised: false }).await.unwrap();
    let page = PublicId::random();
    let next_key = key_id(&keyring.signer().await.unwrap().key.verifying_key());
    assert!(!copy.revoke_secret(page, next_key).matches(&keyring.keys().revoke_secret(page, next_key)));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_witnesses_key_outlives_a_rotation_and_not_a_compromise() {
    let ground = Ground::new().await;
    let keyring = ground.keyring().await.unwrap();
    let first = keyring.witness_key().await.unwrap().verifier_key;

    keyring.rotate(Author::DAEMON, RotateKey { compromised: false }).await.unwrap();
    assert_eq!(keyring.witness_key().await.unwrap().verifier_key, first);
    keyring.rotate(Author::DAEMON, RotateKey { compromised: true }).await.unwrap();
    assert_ne!(keyring.witness_key().await.unwrap().verifier_key, first);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_that_was_staged_before_a_leak_is_never_used() {
    let ground = Ground::new().await;
    let keyring = ground.keyring().await.unwrap();
    let staged = keyring.stage().await.unwrap().staged;

    let rotated = keyring.rotate(Author::DAEMON, RotateKey { compromised: true }).await.unwrap();
    assert_ne!(rotated.active, staged);
    assert_ne!(keyring.stage().await.unwrap().staged, staged);
}

#[tokio::test(flavor = "multi_thread")]
async fn another_replica_follows_a_rotation_from_the_file() {
    let ground = Ground::new().await;
    let rotating = ground.keyring().await.unwrap();
    let other = ground.keyring().await.unwrap();

    rotating.rotate(Author::DAEMON, RotateKey { compromised: false }).await.unwrap();
    assert!(other.signer().await.unwrap().key == rotating.signer().await.unwrap().key);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_log_is_never_opened_with_other_keys_or_new_ones() {
    let ground = Ground::new().await;
    ground.keyring().await.unwrap();
    let file = ground.settings.keys_file().unwrap();

    Keys::generate().write(&file).unwrap();
    assert!(ground.keyring().await.err().unwrap().to_string().contains("not the ones that the log names"));
    std::fs::remove_file(&file).unwrap();
    assert!(ground.keyring().await.err().unwrap().to_string().contains("is missing"));
}
