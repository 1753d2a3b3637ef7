//! `answerd-client`, as another Rust program uses it.

use answerd_client::api::log::Logged;
use answerd_client::api::operator::{CreateToken, ReadLog};
use answerd_client::api::tools::{ListPublications, Page, Prepare, Publish, Published, Revoke};
use answerd_client::api::{Approval, Code, Scope, Secret};
use answerd_client::audit::{Alarm, Auditor, FaultKind};
use answerd_client::{Client, Verifier};
use answerd_document::verify::Conclusion;
use answerd_sandbox::{Limits, Sandbox};

use crate::support::*;

fn admin_of(daemon: &Daemon) -> Client {
    Client::new(&daemon.url, Some(Secret(daemon.token.clone()))).unwrap()
}

async fn publish(client: &Client, minutes: u32) -> answerd_client::api::Result<Published> {
    let answered = client.ask("law_ask", &question(minutes)).await?;
    let prepared = client.call(&Prepare::new("Is it so?", answered.replay_control)).await?;
    client.call(&Publish::new(prepared.preparation_id.unwrap())).await
}

async fn conclusion_at(url: String) -> Conclusion {
    let verify = move || {
        let sandbox = Sandbox::new(Limits::default(), 1, Some(cache())).unwrap();
        Verifier::new(&sandbox).verify_url(&url).unwrap().conclusion()
    };
    tokio::task::spawn_blocking(verify).await.unwrap()
}

#[tokio::test]
async fn a_program_publishes_verifies_and_revokes() {
    let daemon = Daemon::start();
    let published = publish(&admin_of(&daemon), 25).await.unwrap();
    let url = published.public_url.unwrap();
    assert_eq!(conclusion_at(url.clone()).await, Conclusion::Stands);

    let revoke = Revoke { public_id: url.clone(), revoke_secret: published.revoke_secret.unwrap(), dry_run: false };
    assert!(Client::new(&daemon.url, None).unwrap().call(&revoke).await.unwrap().revoked);
    assert_eq!(conclusion_at(url).await, Conclusion::Closed);
}

#[tokio::test]
async fn a_refusal_comes_as_a_typed_error() {
    let daemon = Daemon::start();
    let scopes = vec![Scope::Ask, Scope::Prepare, Scope::Publish];
    let rights = CreateToken {
        name: "app".into(),
        scopes,
        approval: Approval::Operator,
        calls_per_minute: None,
        quota_bytes: None,
    };
    let token = admin_of(&daemon).operate(rights).await.unwrap().token;

    let error = publish(&Client::new(&daemon.url, Some(token)).unwrap(), 25).await.unwrap_err();
    assert_eq!(error.code, Code::ApprovalRequired);
    assert_eq!(error.approval.as_ref().unwrap().question, "Is it so?");
    let events = admin_of(&daemon).operate(ReadLog { from: 0, limit: 100 }).await.unwrap();
    assert!(matches!(events.last().unwrap().change, Logged::ApprovalRequested { .. }));
}

#[tokio::test]
async fn each_page_of_a_list_holds_the_call_for_the_next() {
    let daemon = Daemon::start();
    let client = admin_of(&daemon);
    let mut newest_first = Vec::new();
    for minutes in 1..=3 {
        newest_first.insert(0, publish(&client, minutes).await.unwrap().public_id.unwrap());
    }

    let mut listed = Vec::new();
    let mut next = Some(ListPublications { page: Page { limit: Some(2), offset: None }, ..Default::default() });
    while let Some(arguments) = next {
        let page = client.call(&arguments).await.unwrap();
        listed.extend(page.publications.iter().map(|publication| publication.public_id));
        next = page.paging.next;
    }
    assert_eq!(listed, newest_first);
}

#[tokio::test]
async fn an_audit_follows_a_log_that_grows_and_refuses_another() {
    let daemon = Daemon::start();
    let auditor = Auditor::new(&daemon.url).unwrap();
    let empty = auditor.audit(None, None).await.unwrap();
    publish(&admin_of(&daemon), 25).await.unwrap();
    let grown = auditor.audit(Some(empty), None).await.unwrap();
    assert_eq!(grown.size(), 1);

    let other = Daemon::start();
    let outcome = Auditor::new(&other.url).unwrap().audit(Some(grown), None).await;
    assert!(matches!(outcome, Err(Alarm::Fault { kind: FaultKind::Replaced, .. })));
}
