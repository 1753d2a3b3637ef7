//! Too much work, slow peers, and stopping.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::probe::{Probe, does};
use crate::support::*;

const ENDLESS_FUEL: (&str, &str) = ("LIMITS_FUEL", "9000000000000000");

fn connect(daemon: &Daemon, bytes: &str) -> TcpStream {
    let mut stream = TcpStream::connect(&daemon.url["http://".len()..]).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    stream.write_all(bytes.as_bytes()).unwrap();
    stream
}

/// The head of a call, and the first `sent` bytes of its body.
fn begin(daemon: &Daemon, tool: &str, body: &str, sent: usize) -> TcpStream {
    let head = format!(
        "POST /v1/tools/{tool} HTTP/1.1\r\nhost: x\r\nconnection: close\r\nauthorization: Bearer {}\r\ncontent-length: {}",
        daemon.token,
        body.len()
    );
    connect(daemon, &format!("{head}\r\n\r\n{}", &body[..sent]))
}

fn begin_loop(daemon: &Daemon) -> TcpStream {
    let body = does('l').to_string();
    begin(daemon, "probe", &body, body.len())
}

/// All that the daemon sends until it closes.
fn rest(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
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
    let metrics = || {
        request(
            "GET",
            &format!("{}/metrics", daemon.url),
            &[("authorization", &format!("Bearer {}", daemon.token))],
            b"",
        )
        .unwrap()
        .text()
    };
    let loops: Vec<_> = (0..6).map(|_| begin_loop(&daemon)).collect();
    eventually("the queue overflows", || {
        metrics().contains("answerd_calls_total{tool=\"probe\",outcome=\"OVERLOADED\"}")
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
fn idle_and_slow_connections_end_and_too_many_are_turned_away() {
    let daemon = Daemon::with(&[], &[("LIMITS_IDLE_TIME", "2s"), ("LIMITS_CONNECTIONS", "4")]);
    let peers = [
        connect(&daemon, ""),
        connect(&daemon, "GET /healthz HT"),
        connect(&daemon, "GET /healthz HTTP/1.1\r\nhost: x\r\n\r\n"),
        begin(&daemon, "law_ask", &question(25).to_string(), 10),
    ];
    assert!(rest(connect(&daemon, "")).contains("retry-after: 1"));
    let [silent, _, kept_alive, slow_body] = peers.map(rest);
    assert!(!silent.contains(" 200 ") && kept_alive.starts_with("HTTP/1.1 200") && slow_body.contains("too slowly"));
    eventually("there is room again", || {
        request("GET", &format!("{}/healthz", daemon.url), &[], b"").is_ok_and(|reply| reply.status == 200)
    });
}

#[test]
fn sigterm_lets_a_call_finish() {
    let mut daemon = Daemon::start();
    let body = json!({"preparationId": daemon.prepare("law_ask", &question(25))["preparationId"]}).to_string();
    let head = format!(
        "POST /v1/tools/law_publish_answer HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {}\r\nexpect: 100-continue",
        daemon.token
    );
    let mut call = connect(&daemon, &format!("{head}\r\ncontent-length: {}\r\n\r\n", body.len()));
    call.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    daemon.terminate();
    eventually("it stops listening", || TcpStream::connect(&daemon.url["http://".len()..]).is_err());
    call.write_all(body.as_bytes()).unwrap();
    assert!(rest(call).contains("revokeSecret"));
    daemon.restart();
    assert!(daemon.leaves() == 1 && !daemon.output().contains("rebuilding"));
}
