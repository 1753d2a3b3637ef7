//! A document's life, with a plugin that always says the same, and no front.

use std::sync::Arc;

use answerd_api::operator::{Install, Kind};
use answerd_api::tools::Publish;
use answerd_api::{Code, PreparationId, Scope};
use answerd_core::budget::Budget;
use answerd_core::engine::{Asker, Claim, Engine, Replayed};
use answerd_core::event_log::Author;
use answerd_core::gate::Caller;
use answerd_core::installer::{Catalogs, Installer};
use answerd_core::publications::{Closed, Framing, Publications};
use answerd_document::{Assistant, Control};
use serde_json::json;

use crate::support::Ground;

struct Desk {
    ground: Ground,
    caller: Caller,
    asker: Asker,
    publications: Arc<Publications>,
}

impl Desk {
    async fn new() -> Self {
        let ground = Ground::new().await;
        let budget = Budget::new(1 << 30);
        let keyring = Arc::new(ground.keyring().await.unwrap());
        let token = ground.token("app", Scope::Publish, 0).await;
        let caller = ground.gate(budget.clone()).identify(Some(&token)).await.unwrap();

        let catalogs = Arc::new(Catalogs::new(ground.log.clone(), ground.settings.sandbox(None).unwrap()));
        let install = Install::new(Kind::Plugin);
        let installer = Installer::new(ground.log.clone(), catalogs.clone(), 0);
        installer.install(Author::DAEMON, &install, &constant_plugin()).await.unwrap();

        let engine = Arc::new(Engine::start(ground.settings.clone()).unwrap());
        let asker = Asker { engine, catalog: catalogs.last(), caller: caller.id, share: budget.share() };
        let publications =
            Publications::new(ground.settings.clone(), String::new(), ground.log.clone(), keyring, budget, None);
        Self { ground, caller, asker, publications: Arc::new(publications) }
    }

    async fn replayed(&self) -> Replayed {
        let control = self.asker.ask("constant", json!({}), Control::REPLAY).await.unwrap().control.unwrap();
        let claim = Claim {
            id: String::new(),
            label: String::new(),
            producer: "constant".to_owned(),
            request: json!({}),
            control,
            path: String::new(),
        };
        self.asker.replay(vec![claim]).await.unwrap()
    }

    async fn prepare(&self) -> answerd_api::Result<PreparationId> {
        let framing = Framing {
            language: "en".to_owned(),
            question: "Is it?".to_owned(),
            assistant: Assistant::default(),
            reference: None,
            row_key: None,
        };
        let prepared = self.publications.prepare(self.caller.clone(), framing, self.replayed().await, false).await?;
        Ok(prepared.preparation_id.unwrap())
    }
}

fn constant_plugin() -> Vec<u8> {
    let producer = json!({"id": "constant", "description": "", "requestSchema": {"type": "object"}});
    let manifest = json!({"abi": 1, "name": "constant", "version": "1", "producers": [producer]}).to_string();
    let view = json!({"blocks": [{"type": "verdict", "text": "It is."}]});
    let reply =
        json!({"answered": {"answer": {"evaluationStatus": "COMPUTED"}, "result": 1, "view": view}}).to_string();
    let module = format!(
        r#"(module
          (import "answerd" "output" (func $output (param i32 i32)))
          (memory (export "memory") 1) (data (i32.const 0) {manifest:?}) (data (i32.const 1000) {reply:?})
          (func (export "answerd_describe") (param i32) (call $output (i32.const 0) (i32.const {})))
          (func (export "answerd_run") (param i32) (call $output (i32.const 1000) (i32.const {}))))"#,
        manifest.len(),
        reply.len()
    );
    wat::parse_str(module).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_read_after_an_expiry_records_it_and_erases_the_content() {
    let desk = Desk::new().await;
    let id = desk.prepare().await.unwrap();
    let publish = Publish { ttl_seconds: Some(3600), ..Publish::new(id) };
    let public_id = desk.publications.publish(&desk.caller, publish, None).await.unwrap().public_id.unwrap();
    let page = desk.publications.open_page(public_id).await.unwrap();

    desk.ground.set_time(7200);
    assert!(matches!(desk.publications.open_page(public_id).await, Err(Closed::Expired(_))));
    assert!(desk.ground.log.store.record(id).await.unwrap().unwrap().is_closed());
    assert!(matches!(desk.publications.body(page.record()).await, Err(Closed::Expired(_))));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_sweep_closes_a_preview_only_once_it_is_due() {
    let desk = Desk::new().await;
    let id = desk.prepare().await.unwrap();
    for (hours, is_closed) in [(23, false), (25, true)] {
        desk.ground.set_time(hours * 3600);
        desk.publications.sweep().await.unwrap();
        assert_eq!(desk.ground.log.store.record(id).await.unwrap().unwrap().is_closed(), is_closed);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_store_refuses_the_writes_of_a_caller_that_is_gone() {
    let desk = Desk::new().await;
    let id = desk.prepare().await.unwrap();
    desk.ground.tokens().revoke(Author::DAEMON, "app").await.unwrap();

    let refusal = desk.publications.publish(&desk.caller, Publish::new(id), None).await.unwrap_err();
    assert_eq!(refusal.code, Code::Unauthenticated);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_result_counts_against_the_callers_share() {
    let mut desk = Desk::new().await;
    let budget = Budget::new(1 << 30);
    desk.asker.share = budget.share();

    let replayed = desk.replayed().await;
    assert!(budget.used() > replayed.size as u64);
}
