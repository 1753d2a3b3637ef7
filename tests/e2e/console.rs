//! Signing in: a browser acts as its token and no more, from the console's own page and no other.

use std::time::Duration;

use serde_json::{Value, json};

use crate::support::fronts::{by_id, preparation_of};
use crate::support::timed::{HOUR, Timed};
use crate::support::*;

const MINUTE: Duration = Duration::from_secs(60);

/// What a signed-in browser holds.
#[derive(Clone)]
struct Browser {
    cookie: String,
    proof: String,
}

fn post(daemon: &Daemon, route: &str, headers: &[(&str, &str)], body: &Value) -> Reply {
    request("POST", &format!("{}/console/{route}", daemon.url), headers, body.to_string().as_bytes()).unwrap()
}

fn try_sign_in(daemon: &Daemon, credential: &Value) -> Reply {
    post(daemon, "sign-in", &[("answerd-console", "none")], credential)
}

/// The credential in the link that `answerd console` prints.
fn link(daemon: &Daemon, flags: &[&str]) -> Value {
    let printed = daemon.cli(&[&["console"], flags].concat()).ok().out;
    let (address, code) = printed.lines().next().unwrap().split_once("#sign-in/").unwrap();
    assert_eq!(address, format!("{}/console", daemon.url));
    json!({"link": code})
}

impl Browser {
    fn sign_in(daemon: &Daemon, credential: &Value) -> Self {
        let reply = try_sign_in(daemon, credential);
        let proof = text(&reply.ok()["proof"]).to_owned();
        Self { cookie: reply.header("set-cookie").split(';').next().unwrap().to_owned(), proof }
    }

    fn post(&self, daemon: &Daemon, route: &str, body: &Value) -> Reply {
        post(
            daemon,
            route,
            &[("cookie", &format!("theirs=1; {}", self.cookie)), ("answerd-console", &self.proof)],
            body,
        )
    }

    fn account(&self, daemon: &Daemon) -> Reply {
        self.post(daemon, "account", &json!({}))
    }
}

#[test]
fn a_link_works_once_also_when_many_race_for_it_and_after_a_restart() {
    let mut daemon = Daemon::start();
    let credential = link(&daemon, &[]);
    let statuses: Vec<_> = std::thread::scope(|scope| {
        let racers = [(); 8].map(|()| scope.spawn(|| try_sign_in(&daemon, &credential).status));
        racers.map(|racer| racer.join().unwrap()).into()
    });
    assert_eq!(statuses.iter().filter(|&&status| status == 200).count(), 1, "{statuses:?}");

    daemon.kill();
    daemon.restart();
    try_sign_in(&daemon, &credential).refused(401, "UNAUTHENTICATED");
}

#[test]
fn a_link_lasts_ten_minutes_and_a_session_twelve_hours() {
    let daemon = Timed::start("off");
    let [early, late] = [(); 2].map(|()| link(&daemon, &[]));
    daemon.advance(9 * MINUTE);
    let browser = Browser::sign_in(&daemon, &early);
    daemon.advance(2 * MINUTE);
    try_sign_in(&daemon, &late).refused(401, "UNAUTHENTICATED");

    daemon.advance(11 * HOUR);
    assert_eq!(browser.account(&daemon).ok()["name"], "admin");
    daemon.advance(HOUR);
    browser.account(&daemon).refused(401, "UNAUTHENTICATED");
}

#[test]
fn a_link_with_any_digit_changed_is_refused() {
    let daemon = Daemon::start();
    let credential = link(&daemon, &[]);
    let code = text(&credential["link"]);
    for (place, digit) in code.char_indices() {
        let changed = format!("{}{}{}", &code[..place], if digit == 'f' { '0' } else { 'f' }, &code[place + 1..]);
        try_sign_in(&daemon, &json!({"link": changed})).refused(401, "UNAUTHENTICATED");
    }
    try_sign_in(&daemon, &credential).ok();
}

#[test]
fn only_an_admin_makes_a_link_for_another_token() {
    let daemon = Daemon::start();
    let token = daemon.token_with("maria", "ask");
    let make = |name: Value| daemon.send_as(&token, "/v1/sign-in-links", Some(&json!({"token": name})));
    make(json!("admin")).refused(403, "FORBIDDEN");
    assert_eq!(make(Value::Null).ok()["token"], "maria");
    daemon.send_as("wrong", "/v1/sign-in-links", Some(&json!({}))).refused(401, "UNAUTHENTICATED");

    let browser = Browser::sign_in(&daemon, &link(&daemon, &["--token", "maria"]));
    assert!(has(&browser.account(&daemon).ok(), &json!({"name": "maria", "scopes": ["ask"]})));
}

#[test]
fn a_browser_has_the_scopes_the_rate_and_the_approval_of_its_token() {
    let daemon = Daemon::start();
    let create = ["token", "create", "maria", "--scope", "ask,prepare,publish", "--calls-per-minute", "3"];
    let browser = Browser::sign_in(&daemon, &json!({"token": daemon.cli(&create).ok().out}));
    let call = |tool: &str, arguments: &Value| browser.post(&daemon, &format!("tools/{tool}"), arguments);

    browser.post(&daemon, "approvals", &json!({"command": "waiting"})).refused(403, "FORBIDDEN");
    let prepared = call("law_prepare_answer", &preparation_of(&call("law_ask", &question(25)).ok())).ok();
    call("law_publish_answer", &by_id(&prepared)).refused(403, "APPROVAL_REQUIRED");
    call("law_ask", &question(25)).refused(429, "RATE_LIMITED");
}

#[test]
fn not_even_the_admins_browser_can_run_the_operators_commands() {
    let daemon = Daemon::start();
    let browser = Browser::sign_in(&daemon, &link(&daemon, &[]));
    browser.post(&daemon, "approvals", &json!({"command": "token_list"})).refused(403, "FORBIDDEN");

    let headers = [("cookie", &*browser.cookie), ("answerd-console", &*browser.proof)];
    for route in ["/v1/admin", "/v1/sign-in-links", "/v1/tools/law_ask"] {
        request("POST", &format!("{}{route}", daemon.url), &headers, b"{}").unwrap().refused(401, "UNAUTHENTICATED");
    }
}

#[test]
fn a_session_ends_with_its_token_and_does_not_return_with_its_name() {
    let daemon = Daemon::start();
    daemon.token_with("maria", "ask");
    for name in ["maria", "admin"] {
        let [used, unused] = [(); 2].map(|()| link(&daemon, &["--token", name]));
        let browser = Browser::sign_in(&daemon, &used);
        daemon.cli(&["token", "revoke", name]).ok();
        if name == "maria" {
            daemon.token_with("maria", "ask");
        }
        browser.account(&daemon).refused(401, "UNAUTHENTICATED");
        try_sign_in(&daemon, &unused).refused(401, "UNAUTHENTICATED");
    }
}

#[test]
fn signing_out_ends_copies_of_that_session_and_no_other() {
    let daemon = Daemon::start();
    let [one, other] = [(); 2].map(|()| Browser::sign_in(&daemon, &json!({"token": daemon.token})));
    assert!(one.post(&daemon, "sign-out", &json!({})).header("set-cookie").contains("Max-Age=0"));
    one.account(&daemon).refused(401, "UNAUTHENTICATED");
    other.account(&daemon).ok();
}

#[test]
fn the_cookie_is_out_of_reach_of_scripts_and_other_sites_and_is_not_the_token() {
    let daemon = Daemon::with(&["--public-url", "https://example.org/answers"], &[]);
    let reply = try_sign_in(&daemon, &json!({"token": daemon.token}));
    let cookie = reply.header("set-cookie");
    for attribute in ["HttpOnly", "SameSite=Strict", "Secure", "Path=/answers/console"] {
        assert!(cookie.split("; ").any(|it| it == attribute), "{cookie}");
    }
    assert!(!format!("{cookie}{}", reply.text()).contains(&daemon.token["answerd_".len()..]));
}

#[test]
fn neither_the_cookie_nor_the_proof_is_enough_alone() {
    let daemon = Daemon::start();
    let [Browser { cookie, proof }, other] = [(); 2].map(|()| Browser::sign_in(&daemon, &link(&daemon, &[])));
    let (name, value) = cookie.split_once('=').unwrap();
    let ask = |headers: &[(&str, &str)]| post(&daemon, "tools/law_ask", headers, &question(25)).status;

    assert_eq!(ask(&[("cookie", &cookie), ("answerd-console", &proof)]), 200);
    assert_eq!(ask(&[("cookie", &cookie)]), 403);
    assert_eq!(ask(&[("cookie", &cookie), ("answerd-console", &proof), ("sec-fetch-site", "same-site")]), 403);
    assert_eq!(ask(&[("cookie", &cookie), ("answerd-console", &other.proof)]), 401);
    assert_eq!(ask(&[("cookie", &cookie), ("answerd-console", value)]), 401);
    assert_eq!(ask(&[("cookie", &format!("{name}={proof}")), ("answerd-console", &proof)]), 401);
    post(&daemon, "sign-in", &[], &json!({"token": daemon.token})).refused(403, "FORBIDDEN");
}

#[test]
fn what_is_asked_in_the_console_is_in_no_log_and_not_in_the_store() {
    let mut daemon = Daemon::with(&[], &[("JOURNAL", "bodies"), ("LOG_LEVEL", "trace")]);
    let credential = link(&daemon, &[]);
    let browser = Browser::sign_in(&daemon, &credential);
    browser.post(&daemon, "tools/law_ask", &question_about("Zhanna Unusual")).ok();
    daemon.stop();

    assert!(daemon.output().contains(r#""front":"console""#));
    for secret in ["Zhanna Unusual", text(&credential["link"]), &browser.proof] {
        assert!(!folder_holds(daemon.scratch.path(), secret), "{secret}");
    }
}

#[test]
fn the_consoles_page_can_run_no_plugin_and_cannot_be_framed() {
    let page = Daemon::start().browse("/console");
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{policy}");
    assert!(policy.contains("frame-ancestors 'none'"));
    assert_eq!(page.header("cross-origin-opener-policy"), "same-origin");
}

#[test]
fn a_list_has_each_open_question_and_the_callers_own_previews() {
    let daemon = Daemon::start();
    let agent = daemon.token_approved_by("operator", "agent");
    let [waiting, prepared] = [1, 2].map(|minutes| daemon.prepare_as(&agent, &question(minutes)));
    daemon.call_as(&agent, "law_publish_answer", &json!({"preparationId": waiting["preparationId"], "ttlSeconds": 60}));
    let [revoked, _] = [3, 4].map(|minutes| daemon.publish("law_ask", &question(minutes)));
    daemon.revoke(&revoked).ok();

    let wanted = json!({"previews": true});
    let publications = json!([{"question": "Is it so?"}, {"state": "revoked", "question": null}]);
    assert!(has(
        &daemon.tool("law_list_publications", &wanted),
        &json!({"publications": publications, "previews": []})
    ));
    let previews = json!([
        {"previewUrl": prepared["previewUrl"], "state": "prepared", "question": "Is it so?"},
        {"previewUrl": waiting["previewUrl"], "state": "waiting", "ttlSeconds": 60},
    ]);
    assert!(has(&daemon.call_as(&agent, "law_list_publications", &wanted).ok()["previews"], &previews));
}

#[test]
fn only_an_admins_browser_adds_a_package_and_none_adds_a_plugin() {
    let daemon = Daemon::start();
    daemon.token_with("clerk", "ask,prepare,publish");
    let upload = |browser: &Browser, query: &str| {
        let headers = [("cookie", &*browser.cookie), ("answerd-console", &*browser.proof)];
        request("POST", &format!("{}/console/install?{query}", daemon.url), &headers, &workbook::fees()).unwrap()
    };
    let admin = Browser::sign_in(&daemon, &link(&daemon, &[]));
    let clerk = Browser::sign_in(&daemon, &link(&daemon, &["--token", "clerk"]));
    let package = "kind=package&file_name=fees.xlsx";

    let before = daemon.events();
    upload(&clerk, package).refused(403, "FORBIDDEN");
    upload(&Browser { proof: "none".into(), ..admin.clone() }, package).refused(401, "UNAUTHENTICATED");
    upload(&admin, "kind=plugin").refused(403, "FORBIDDEN");
    assert!(text(&upload(&admin, &format!("{package}&dry_run=true")).ok()["disclosure"]).contains("hidden sheets"));
    assert_eq!(daemon.events(), before);

    assert_eq!(upload(&admin, package).ok()["shared"], false);
    daemon.cli(&["forms", "fees"]).says(0, "fees/calculate");
}
