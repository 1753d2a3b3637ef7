//! A daemon on a port and a folder of its own.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::HeaderMap;

use super::fronts::{by_id, merged, preparation_of};
use super::{Ran, answerd, calculation, eventually, path, question_about, run, text};

pub struct Daemon {
    pub url: String,
    pub token: String,
    pub data: PathBuf,
    /// For the test's own files. The data folder and the daemon's output are inside it.
    pub scratch: TempDir,
    flags: Vec<String>,
    settings: Vec<(String, String)>,
    child: Option<Child>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

#[derive(Clone)]
pub struct Publication {
    pub preparation: String,
    /// Paths, since a restart changes the port.
    pub preview: String,
    pub page: String,
    pub id: String,
    pub secret: String,
}

impl Daemon {
    pub fn start() -> Self {
        Self::with(&[], &[])
    }

    /// `settings` are environment variables, without `ANSWERD_`.
    pub fn with(flags: &[&str], settings: &[(&str, &str)]) -> Self {
        let mut daemon = Self::stopped(flags, settings);
        daemon.restart();
        daemon
    }

    pub fn stopped(flags: &[&str], settings: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let settings = settings.iter().map(|(name, value)| (format!("ANSWERD_{name}"), value.to_string())).collect();
        let (data, flags) = (scratch.path().join("data"), flags.iter().map(ToString::to_string).collect());
        Self { url: String::new(), token: String::new(), data, scratch, flags, settings, child: None }
    }

    #[track_caller]
    pub fn restart(&mut self) {
        self.try_restart().unwrap_or_else(|output| panic!("the daemon did not start: {output}"));
    }

    /// `settings` are as for [`with`](Self::with), and are added to those that it has.
    pub fn restart_with(&mut self, settings: &[(&str, &str)]) {
        self.settings.extend(settings.iter().map(|(name, value)| (format!("ANSWERD_{name}"), value.to_string())));
        self.restart();
    }

    /// Gives what it printed if it refuses to start.
    pub fn try_restart(&mut self) -> Result<(), String> {
        self.stop();
        let (address, output) = (self.data.join("daemon.url"), File::create(self.file("output")).unwrap());
        let _ = fs::remove_file(&address);
        let mut command = answerd();
        command
            .args(["serve", "--data", path(&self.data), "--listen", "127.0.0.1:0"])
            .args(&self.flags)
            .envs(self.settings.clone());
        let child = self
            .child
            .insert(command.stdin(Stdio::null()).stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap());
        eventually("the daemon starts or exits", || address.exists() || child.try_wait().unwrap().is_some());
        self.url = fs::read_to_string(address).map_err(|_| self.output())?.trim().to_owned();
        self.token = fs::read_to_string(self.data.join("admin.token")).unwrap().trim().to_owned();
        Ok(())
    }

    /// Sends SIGTERM, and does not wait.
    pub fn terminate(&self) {
        rustix::process::kill_process(self.pid(), rustix::process::Signal::TERM).unwrap();
    }

    pub fn pid(&self) -> rustix::process::Pid {
        rustix::process::Pid::from_child(self.child.as_ref().unwrap())
    }

    pub fn stop(&mut self) {
        if self.child.as_mut().is_some_and(|child| child.try_wait().unwrap().is_none()) {
            self.terminate();
            assert!(self.child.take().unwrap().wait().unwrap().success(), "{}", self.output());
        }
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            child.wait().unwrap();
        }
    }

    pub fn output(&self) -> String {
        fs::read_to_string(self.file("output")).unwrap()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// Writes a file of the test's own, and gives its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        fs::write(self.file(name), content).unwrap();
        path(&self.file(name)).to_owned()
    }

    pub fn cli(&self, arguments: &[&str]) -> Ran {
        self.cli_with(arguments, "")
    }

    pub fn cli_with(&self, arguments: &[&str], input: &str) -> Ran {
        run(answerd().current_dir(&self.scratch).args(["--data", path(&self.data)]).args(arguments), input)
    }

    pub fn get(&self, path: &str) -> Reply {
        request("GET", &format!("{}{path}", self.url), &[], b"").unwrap()
    }

    /// Gets a link from one of its replies.
    pub fn open(&self, link: &Value) -> Reply {
        self.get(&text(link)[self.url.len()..])
    }

    /// Whatever the method and the conditions, these routes are gone and show nothing of `content`.
    #[track_caller]
    pub fn assert_closed(&self, routes: &[String], content: &str) {
        let asks = [
            ("GET", None),
            ("HEAD", None),
            ("GET", Some(("range", "bytes=0-99"))),
            ("GET", Some(("if-none-match", "*"))),
        ];
        for route in routes {
            for (method, header) in asks {
                let reply = request(method, &format!("{}{route}", self.url), header.as_slice(), b"").unwrap();
                assert_eq!((reply.status, reply.header("cache-control")), (410, "no-store"), "{method} {route}");
                assert!(!reply.text().contains(content));
            }
        }
    }

    /// The value of a metric that has no labels.
    pub fn metric(&self, name: &str) -> u64 {
        let all = self.send_as(&self.token, "/metrics", None).text();
        all.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok()).unwrap_or_else(|| panic!("{all}"))
    }

    /// As a browser asks.
    pub fn browse(&self, path: &str) -> Reply {
        request("GET", &format!("{}{path}", self.url), &[("accept", "text/html,*/*")], b"").unwrap()
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        request(
            "POST",
            &format!("{}{path}", self.url),
            &[("authorization", &format!("Bearer {}", self.token))],
            body.as_ref(),
        )
        .unwrap()
    }

    pub fn call(&self, tool: &str, arguments: &Value) -> Reply {
        self.post(&format!("/v1/tools/{tool}"), arguments.to_string())
    }

    #[track_caller]
    pub fn tool(&self, tool: &str, arguments: &Value) -> Value {
        self.call(tool, arguments).ok()
    }

    #[track_caller]
    pub fn prepare(&self, producer: &str, request: &Value) -> Value {
        let calculations = [calculation("1", &self.tool(producer, request))];
        self.tool("law_prepare_answer", &json!({"question": "Is it so?", "calculations": calculations}))
    }

    #[track_caller]
    pub fn publish(&self, producer: &str, request: &Value) -> Publication {
        self.publish_prepared(&self.prepare(producer, request), json!({}))
    }

    #[track_caller]
    pub fn publish_prepared(&self, prepared: &Value, mut options: Value) -> Publication {
        options["preparationId"] = prepared["preparationId"].clone();
        Publication::new(prepared, &self.tool("law_publish_answer", &options))
    }

    /// Creates a token whose publications wait for the operator.
    pub fn token_with(&self, name: &str, scopes: &str) -> String {
        self.cli(&["token", "create", name, "--scope", scopes]).ok().out.trim().to_owned()
    }

    /// Creates a token that may ask, prepare and publish with the word of `approval`.
    pub fn token_approved_by(&self, approval: &str, name: &str) -> String {
        self.publishing_token(name, &["--approval", approval])
    }

    /// Creates a token that may ask, prepare and publish with nobody's word.
    pub fn trusted_token(&self, name: &str, flags: &[&str]) -> String {
        self.publishing_token(name, &[&["--approval", "none"], flags].concat())
    }

    pub fn publishing_token(&self, name: &str, flags: &[&str]) -> String {
        let create = ["token", "create", name, "--scope", "ask,prepare,publish"];
        self.cli(&[&create, flags].concat()).ok().out.trim().to_owned()
    }

    /// `path` is any route, and the method is POST when there is a body.
    pub fn send_as(&self, token: &str, path: &str, body: Option<&Value>) -> Reply {
        let method = if body.is_some() { "POST" } else { "GET" };
        let body = body.map(Value::to_string).unwrap_or_default();
        let authorization = format!("Bearer {token}");
        request(method, &format!("{}{path}", self.url), &[("authorization", &authorization)], body.as_bytes()).unwrap()
    }

    pub fn call_as(&self, token: &str, tool: &str, arguments: &Value) -> Reply {
        self.send_as(token, &format!("/v1/tools/{tool}"), Some(arguments))
    }

    #[track_caller]
    pub fn prepare_as(&self, token: &str, request: &Value) -> Value {
        let calculations = [calculation("1", &self.tool("law_ask", request))];
        self.call_as(token, "law_prepare_answer", &json!({"question": "Is it so?", "calculations": calculations})).ok()
    }

    /// A preview about this employee. `more` are further arguments of the prepare.
    #[track_caller]
    pub fn prepare_about(&self, token: &str, employee: &str, more: Value) -> Value {
        let arguments = preparation_of(&self.tool("law_ask", &question_about(employee)));
        self.call_as(token, "law_prepare_answer", &merged(arguments, more)).ok()
    }

    #[track_caller]
    pub fn publish_about(&self, token: &str, employee: &str, more: Value) -> Publication {
        let prepared = self.prepare_about(token, employee, more);
        Publication::new(&prepared, &self.call_as(token, "law_publish_answer", &by_id(&prepared)).ok())
    }

    /// Approves or denies what this refusal says is waiting.
    #[track_caller]
    pub fn decide(&self, refusal: &Value, flags: &[&str]) -> Ran {
        self.cli(&[&["approve", text(&refusal["approval"]["preparationId"]), "--yes"], flags].concat()).ok()
    }

    /// With no token, since the secret is the credential.
    pub fn revoke(&self, publication: &Publication) -> Reply {
        request(
            "POST",
            &format!("{}/v1/tools/law_revoke_answer", self.url),
            &[],
            publication.revocation().to_string().as_bytes(),
        )
        .unwrap()
    }

    pub fn verify(&self, publication: &Publication) -> Ran {
        super::cli(&["verify", &format!("{}{}", self.url, publication.page)])
    }

    pub fn download(&self, publication: &Publication) -> Vec<u8> {
        let reply = self.get(&format!("{}/download", publication.page));
        assert_eq!(reply.status, 200);
        reply.body
    }

    /// Saves `/keys`, and gives the file's path.
    pub fn trust_file(&self, name: &str) -> String {
        self.write(name, self.get("/keys").body)
    }

    pub fn events(&self) -> Vec<String> {
        self.cli(&["log", "--json"]).ok().json()["events"]
            .as_array()
            .unwrap()
            .iter()
            .map(|event| text(&event["event"]).to_owned())
            .collect()
    }

    pub fn count(&self, event: &str) -> usize {
        self.events().iter().filter(|name| *name == event).count()
    }

    pub fn leaves(&self) -> u64 {
        self.get("/log/checkpoint").text().lines().nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.kill();
    }
}

impl Publication {
    pub fn new(prepared: &Value, published: &Value) -> Self {
        let (id, token) =
            (text(&published["publicId"]).to_owned(), text(&prepared["previewUrl"]).rsplit('/').next().unwrap());
        let (preparation, secret) =
            (text(&prepared["preparationId"]).to_owned(), text(&published["revokeSecret"]).to_owned());
        Self { preparation, preview: format!("/p/{token}"), page: format!("/a/{id}"), id, secret }
    }

    pub fn revocation(&self) -> Value {
        json!({"publicId": self.id, "revokeSecret": self.secret})
    }

    /// Every route that serves its content.
    pub fn routes(&self) -> [String; 4] {
        [
            self.page.clone(),
            format!("{}/answer.json", self.page),
            format!("{}/download", self.page),
            self.preview.clone(),
        ]
    }
}

pub fn request(method: &str, url: &str, headers: &[(&str, &str)], body: &[u8]) -> Result<Reply, ureq::Error> {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let builder = headers
        .iter()
        .fold(ureq::http::Request::builder().method(method).uri(url), |it, (name, value)| it.header(*name, *value));
    let sent =
        if method == "POST" { agent.run(builder.body(body).unwrap()) } else { agent.run(builder.body(()).unwrap()) };
    let (parts, mut body) = sent?.into_parts();
    Ok(Reply {
        status: parts.status.as_u16(),
        headers: parts.headers,
        body: body.with_config().limit(1 << 30).read_to_vec()?,
    })
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("not JSON: {} {}", self.status, self.text()))
    }

    /// The JSON-RPC message in the body, which is the last one if that is an event stream.
    pub fn message(&self) -> Value {
        if self.header("content-type") != "text/event-stream" {
            return self.json();
        }
        serde_json::from_str(self.text().lines().rev().find_map(|line| line.strip_prefix("data:")).unwrap()).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.text());
        self.json()
    }

    /// Gives the error object, which must have this status and code.
    #[track_caller]
    pub fn refused(&self, status: u16, code: &str) -> Value {
        let error = self.json();
        assert_eq!((self.status, error["code"].as_str()), (status, Some(code)), "{error}");
        assert!(
            error["message"].is_string()
                && error["fault"].is_string()
                && error["retryable"].is_boolean()
                && error["effect"].is_string()
        );
        error
    }
}
