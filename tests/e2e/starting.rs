//! What needs no plugin does not wait for one. Where a test holds up loading, a named pipe stands for the module.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use answerd_document::{Digest, Instant, released};
use answerd_storage::embedded::{self, Disk};
use answerd_storage::{Change, Event, Guard, InstalledPlugin};
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::*;

/// Ends the process when a test fails too.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn make_pipe(at: &Path) {
    assert!(Command::new("mkfifo").arg(at).status().unwrap().success());
}

fn hash_of_bundled(module: &str) -> Digest {
    Digest::of(fs::read(checkout().join("plugins/dist").join(module)).unwrap())
}

fn is_stored(daemon: &Daemon, module: &str) -> bool {
    daemon.data.join("artifacts").join(hash_of_bundled(module).hex()).exists()
}

#[test]
fn a_deferred_module_is_offered_from_the_start_and_stored_with_its_first_package() {
    let mut daemon = Daemon::start();
    let offered = || daemon.cli(&["--json", "plugin", "list"]).ok().json();
    let before = offered();
    assert!(before.to_string().contains("js_run"));
    assert!(daemon.browse("/openapi.json").text().contains("/v1/tools/js_run"));
    assert!(!is_stored(&daemon, "js.wasm"));

    daemon.cli(&["plugin", "new", "words", "--lang", "js"]).ok();
    daemon.cli(&["plugin", "add", "words"]).ok();
    assert_eq!(offered(), before);
    daemon.restart();
    assert_eq!(["js.wasm", "sheet.wasm"].map(|module| is_stored(&daemon, module)), [true, false]);
    daemon.cli(&["check"]).ok();
}

#[test]
fn an_upgrade_does_not_store_a_deferred_module_that_has_no_package() {
    let mut daemon = Daemon::start();
    daemon.stop();
    let current = hash_of_bundled("js.wasm");
    let earlier = released().iter().find(|it| it.name == "answerd.js" && it.hash != current).unwrap();
    let plugin =
        InstalledPlugin { name: earlier.name.clone(), version: "0.0.9".into(), hash: earlier.hash, bundled: true };
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let store = embedded::open(&daemon.data, &Disk::default()).unwrap();
        let event = Event { at: Instant::default(), change: Change::PluginAdded { plugin, shared: true } };
        store.append(event, Guard::default()).await.unwrap();
        store.ledger().close().await;
    });

    daemon.restart();
    assert!(daemon.cli(&["--json", "plugin", "list"]).ok().json().to_string().contains(&current.hex()));
    assert!(!is_stored(&daemon, "js.wasm"));
    daemon.cli(&["check"]).ok();
}

#[test]
fn pages_are_served_while_plugins_load_and_calls_and_commands_wait_for_them() {
    let mut daemon = Daemon::start();
    let [standing, revoked] = [1, 2].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.revoke(&revoked).ok();
    Probe::default().add(&daemon, &[]).ok();
    daemon.stop();
    let module = daemon.data.join("artifacts").join(Digest::of(Probe::default().wasm()).hex());
    fs::remove_file(&module).unwrap();
    make_pipe(&module);

    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let mut serve = answerd();
    serve.args(["serve", "--data", path(&daemon.data), "--listen", &address]);
    let _running = Running(serve.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    daemon.url = format!("http://{address}");
    eventually("it listens", || request("GET", &format!("{}/healthz", daemon.url), &[], b"").is_ok());

    let mut list = answerd();
    list.args(["--data", path(&daemon.data), "list"]).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut command = Running(list.spawn().unwrap());
    let mut said = BufReader::new(command.0.stderr.take().unwrap()).lines();
    assert_eq!(said.next().unwrap().unwrap(), "Waiting for the daemon to start…");

    std::thread::scope(|scope| {
        let call = scope.spawn(|| daemon.call("probe", &json!({"do": "g"})).status);
        let ready = scope.spawn(|| daemon.get("/readyz").status);
        let statuses = [&standing, &revoked].map(|it| daemon.get(&it.page).status);
        let has_waited = !call.is_finished() && !ready.is_finished();
        fs::write(&module, Probe::default().wasm()).unwrap();

        assert_eq!(statuses, [200, 410]);
        assert!(has_waited);
        assert_eq!([call, ready].map(|it| it.join().unwrap()), [200, 200]);
    });
    assert!(command.0.wait().unwrap().success());
}

#[test]
fn mcp_answers_initialize_while_plugins_load_and_later_calls_with_them() {
    let folder = tempfile::TempDir::new().unwrap();
    let module = folder.path().join("probe.wasm");
    make_pipe(&module);
    let mut mcp = answerd();
    mcp.args(["mcp", "--plugin", path(&module)]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut running = Running(mcp.spawn().unwrap());

    let client =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let mut input = running.0.stdin.take().unwrap();
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "probe", "arguments": {"do": "g"}}}),
    ] {
        writeln!(input, "{message}").unwrap();
    }
    drop(input);

    let mut lines = BufReader::new(running.0.stdout.take().unwrap()).lines();
    let mut reply = || serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap();
    assert_eq!(reply()["result"]["serverInfo"]["name"], "answerd");
    fs::write(&module, Probe::default().wasm()).unwrap();
    assert_eq!(reply()["result"]["structuredContent"]["answer"]["evaluationStatus"], "COMPUTED");
}
