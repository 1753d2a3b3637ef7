//! `kill -9` under load: nothing acknowledged is lost, and nothing revoked comes back.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::*;

/// What the daemon has acknowledged of one publication.
#[derive(Clone, Copy, PartialEq)]
enum Told {
    Published,
    /// A revoke was sent and not answered, so either state is right.
    Unsure,
    Revoked,
}

#[test]
fn a_few_rounds() {
    rounds(4);
}

#[test]
#[ignore = "takes minutes"]
fn a_hundred_rounds() {
    rounds(100);
}

fn rounds(count: usize) {
    let (mut daemon, mut random) = (Daemon::start(), fastrand::Rng::with_seed(9));
    let (asked, mirror) = (daemon.tool("law_ask", &question(25)), path(&daemon.file("mirror")).to_owned());
    let mut all = Vec::new();
    for round in 0..count {
        let (told, url, token) = (Mutex::new(Vec::new()), daemon.url.clone(), daemon.token.clone());
        std::thread::scope(|scope| {
            for client in 0..4 {
                let (told, url, token, asked) = (&told, &url, &token, &asked);
                scope.spawn(move || {
                    (0..10_000).try_for_each(|turn| one_life(url, token, asked, [round, client, turn], told))
                });
            }
            let enough = random.usize(2..24);
            eventually("some load", || told.lock().unwrap().len() >= enough);
            // A checkpoint from the midst of the load, which every later one must extend.
            cli(&["audit", &url, "--mirror", &mirror]).ok();
            std::thread::sleep(std::time::Duration::from_micros(random.u64(0..5000)));
            daemon.kill();
        });
        daemon.restart();
        let told = told.into_inner().unwrap();
        confirm(&daemon, &told);
        all.extend(told);
    }
    confirm(&daemon, &all);
    cli(&["audit", &daemon.url, "--mirror", &mirror]).ok();
    eventually("the sweep finishes what the kill interrupted", || daemon.cli(&["check"]).code == 0);
    daemon.stop();
    daemon.cli(&["check"]).says(0, "were compared");
}

/// Gives `None` once the daemon is gone.
fn one_life(
    url: &str,
    token: &str,
    asked: &Value,
    name: [usize; 3],
    told: &Mutex<Vec<(Publication, Told)>>,
) -> Option<()> {
    let call = |tool: &str, arguments: Value| {
        let reply = request(
            "POST",
            &format!("{url}/v1/tools/{tool}"),
            &[("authorization", &format!("Bearer {token}"))],
            arguments.to_string().as_bytes(),
        );
        reply.ok().map(|reply| reply.ok())
    };
    let prepared = call(
        "law_prepare_answer",
        json!({"question": format!("{name:?}"), "calculations": [calculation("1", asked)]}),
    )?;
    let publication =
        Publication::new(&prepared, &call("law_publish_answer", json!({"preparationId": prepared["preparationId"]}))?);
    let state = match name[2] % 2 {
        0 => Told::Published,
        _ => call("law_revoke_answer", publication.revocation()).map_or(Told::Unsure, |_| Told::Revoked),
    };
    told.lock().unwrap().push((publication, state));
    Some(())
}

fn confirm(daemon: &Daemon, told: &[(Publication, Told)]) {
    for (publication, state) in told {
        let (status, is_stored) = (
            daemon.get(&publication.routes()[1]).status,
            daemon.data.join("bodies").join(&publication.preparation).exists(),
        );
        match state {
            Told::Published => assert_eq!(status, 200),
            Told::Unsure => assert!([200, 410].contains(&status)),
            Told::Revoked => assert_eq!((status, is_stored), (410, false)),
        }
    }
}
