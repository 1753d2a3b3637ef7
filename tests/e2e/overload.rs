//! Too much work, slow peers, and stopping.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::probe::{Probe, does};
use crate::support::wire::{admitted, connect, head, rest};
use crate::support::*;

const ENDLESS_FUEL: (&str, &str) = ("LIMITS_FUEL", "9000000000000000");

/// Sends a call of the probe that never ends.
fn begin_loop(daemon: &Daemon) -> TcpStream {
    let body = does('l').to_string();
    connect(daemon, &format!("{}\r\n{body}", head("/v1/tools/probe", &daemon.token, body.len())))
}

fn metrics(daemon: &Daemon) -> String {
    daemon.send_as(&daemon.token, "/metrics", None).text()
}

#[test]
fn an_endless_loop_fails_alone() {
    let daemon = Daemon::with(&[], &[ENDLESS_FUEL, ("LIMITS_RUN_TIME", "4s")]);
    Probe::default().add(&daemon, &[]).ok();
    let (publication, looping) = (daemon.publish("law_ask", &question(25)), begin_loop(&daemon));
    std::thread::scope(|scope| {
        // A loop of host calls, each of which is charged fuel of its own.
        scope.spawn(|| daemon.call("probe", &does('i')).refused(504, "CALL_TIMEOUT"));
        for _ in 0..10 {
            scope.spawn(|| assert_eq!(daemon.tool("law_ask", &question(25))["answer"]["truthStatus"], "TRUE_ONLY"));
        }
        assert_eq!(daemon.get(&publication.page).status, 200);
    });
    let reply = rest(looping);
    assert!(reply.starts_with("HTTP/1.1 504") && reply.contains("\"limitSeconds\":4"), "{reply}");
}

#[test]
fn a_full_queue_gives_503_while_pages_are_served_and_hanging_up_frees_the_sandbox() {
    let daemon = Daemon::with(
        &[],
        &[
            ENDLESS_FUEL,
            ("LIMITS_RUN_TIME", "1h"),
            ("LIMITS_CALL_TIME", "1h"),
            ("LIMITS_SANDBOXES", "1"),
            ("LIMITS_WAITING_RUNS", "2"),
        ],
    );
    Probe::default().add(&daemon, &[]).ok();
    let publication = daemon.publish("law_ask", &question(25));
    let loops: Vec<_> = (0..6).map(|_| begin_loop(&daemon)).collect();
    eventually("the queue overflows", || {
        metrics(&daemon).contains("answerd_calls_total{tool=\"probe\",outcome=\"OVERLOADED\"}")
    });
    let mut refused = Vec::new();
    eventually("a refusal arrives", || {
        for mut stream in &loops {
            stream.set_nonblocking(true).unwrap();
            let _ = stream.read_to_end(&mut refused);
        }
        !refused.is_empty()
    });
    let refused = String::from_utf8(refused).unwrap();
    assert!(refused.starts_with("HTTP/1.1 503") && refused.contains("retry-after: 1"), "{refused}");
    assert_eq!(
        [daemon.get(&publication.page).status, daemon.get("/metrics").status, daemon.revoke(&publication).status],
        [200, 401, 200]
    );
    drop(loops);
    eventually("the sandbox is free", || daemon.call("law_ask", &question(25)).status == 200);
}

#[test]
fn a_token_that_fills_the_queue_does_not_keep_another_out() {
    let settings = [ENDLESS_FUEL, ("LIMITS_RUN_TIME", "1s"), ("LIMITS_SANDBOXES", "1"), ("LIMITS_WAITING_RUNS", "100")];
    let daemon = Daemon::with(&[], &settings);
    Probe::default().add(&daemon, &[]).ok();
    let other = daemon.token_with("other", "ask");
    let _loops: Vec<_> = (0..120).map(|_| begin_loop(&daemon)).collect();
    eventually("the queue overflows", || metrics(&daemon).contains("outcome=\"OVERLOADED\""));

    daemon.call_as(&other, "law_ask", &question(25)).ok();
    let counts = metrics(&daemon);
    let timed_out = counts.lines().find_map(|line| line.split_once("outcome=\"CALL_TIMEOUT\"} ")?.1.parse().ok());
    assert!(timed_out.unwrap_or(0) < 50, "it waited for the whole queue: {counts}");
}

#[test]
fn idle_and_slow_connections_end() {
    let daemon = Daemon::with(&[], &[("LIMITS_IDLE_TIME", "2s")]);
    let peers = [
        connect(&daemon, ""),
        connect(&daemon, "GET /healthz HT"),
        connect(&daemon, "GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n"),
        admitted(&daemon, "/v1/tools/law_ask", &daemon.token, 10),
    ];
    let [silent, _, kept_alive, slow_body] = peers.map(rest);
    assert!(!silent.contains(" 200 "));
    assert!(kept_alive.starts_with("HTTP/1.1 200"));
    assert!(slow_body.contains("too slowly"));
}

#[test]
fn idle_connections_give_way_and_busy_ones_do_not() {
    let daemon = Daemon::with(&[], &[("LIMITS_IDLE_TIME", "1h"), ("LIMITS_CONNECTIONS", "4")]);
    let body = question(25).to_string();
    let begin_ask = || admitted(&daemon, "/v1/tools/law_ask", &daemon.token, body.len());
    let is_healthy = || request("GET", &format!("{}/healthz", daemon.url), &[], b"").is_ok_and(|it| it.status == 200);

    let mut oldest = begin_ask();
    let _idle = ["", "GET /healthz HT", "GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n"].map(|sent| connect(&daemon, sent));
    eventually("one gives way", is_healthy);
    oldest.write_all(body.as_bytes()).unwrap();
    assert!(rest(oldest).contains("TRUE_ONLY"));
    eventually("it is counted", || {
        let counts = metrics(&daemon);
        counts.contains("answerd_connections_evicted_total") && !counts.contains("evicted_total 0")
    });
}

#[test]
fn a_connection_is_turned_away_when_all_are_busy() {
    let daemon = Daemon::with(&[], &[("LIMITS_IDLE_TIME", "1h"), ("LIMITS_CONNECTIONS", "2")]);
    let busy = [(); 2].map(|()| admitted(&daemon, "/v1/tools/law_ask", &daemon.token, 10));
    assert!(rest(connect(&daemon, "")).contains("retry-after: 1"));

    drop(busy);
    let authorization = format!("Bearer {}", daemon.token);
    eventually("it is counted", || {
        let reply = request("GET", &format!("{}/metrics", daemon.url), &[("authorization", &authorization)], b"");
        reply.is_ok_and(|reply| reply.status == 200 && !reply.text().contains("connections_refused_total 0"))
    });
}

#[test]
fn sigterm_lets_a_call_finish() {
    let mut daemon = Daemon::start();
    let body = json!({"preparationId": daemon.prepare("law_ask", &question(25))["preparationId"]}).to_string();
    let mut call = admitted(&daemon, "/v1/tools/law_publish_answer", &daemon.token, body.len());
    daemon.terminate();
    eventually("it stops listening", || TcpStream::connect(&daemon.url["http://".len()..]).is_err());
    call.write_all(body.as_bytes()).unwrap();
    assert!(rest(call).contains("revokeSecret"));
    daemon.restart();
    assert!(daemon.leaves() == 1 && !daemon.output().contains("rebuilding"));
}
