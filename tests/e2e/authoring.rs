//! `answerd plugin new`, `build` and `test`, outside the checkout.

use std::path::Path;

use crate::support::*;

/// With the toolchain that ANSWERD_GUEST_RUST names in front, as in `plugins/build.sh`.
pub fn guest_path() -> String {
    std::env::var("ANSWERD_GUEST_RUST").map(|folder| format!("{folder}/bin:")).unwrap_or_default()
        + &std::env::var("PATH").unwrap()
}

/// Projects share their compiled dependencies.
pub fn guest_settings() -> [(&'static str, String); 1] {
    [("CARGO_TARGET_DIR", format!("{}/guest", env!("CARGO_TARGET_TMPDIR")))]
}

fn author(folder: &Path, arguments: &[&str]) -> Ran {
    run(
        answerd()
            .envs(std::env::vars())
            .env("PATH", guest_path())
            .envs(guest_settings())
            .current_dir(folder)
            .arg("plugin")
            .args(arguments),
        "",
    )
}

#[test]
fn a_new_project_is_short_and_says_what_to_install() {
    let daemon = Daemon::stopped(&[], &[]);
    daemon.cli(&["plugin", "new", "word-count"]).says(0, "word_count");
    let source = std::fs::read_to_string(daemon.file("word-count/src/lib.rs")).unwrap();
    assert!(
        source.lines().count() <= 15
            && !source.contains("unsafe")
            && !folder_holds(&daemon.file("word-count"), path(&checkout()))
    );
    daemon.cli(&["plugin", "new", "word-count"]).says(1, "cannot create");
    for name in ["../up", "law_packages", "9lives"] {
        daemon.cli(&["plugin", "new", name]).says(2, "a plugin's name");
    }

    daemon.cli(&["plugin", "new", "match"]).says(2, "keyword");

    // A compiler whose wasm target is not installed names a folder that is not there.
    let rustc = daemon.write("bin/rustc", "#!/bin/sh\necho /nonexistent/lib/rustlib/wasm32-unknown-unknown/lib\n");
    std::fs::set_permissions(rustc, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let ran =
        run(answerd().env("PATH", daemon.file("bin")).args(["plugin", "build", path(&daemon.file("word-count"))]), "");
    ran.says(1, "rustup target add wasm32-unknown-unknown");
}

/// Replaces some words in a project's file.
fn edit(file: &Path, words: &str, with: &str) {
    let text = std::fs::read_to_string(file).unwrap();
    assert!(text.contains(words), "{words}");
    std::fs::write(file, text.replacen(words, with, 1)).unwrap();
}

/// Asks a project's producer with no daemon.
fn ask(module: &Path, text: &str) -> Ran {
    let producer = module.file_stem().unwrap().to_str().unwrap();
    let request = serde_json::json!({"text": text}).to_string();
    run(answerd().args(["ask", "-", "--producer", producer, "--plugin", path(module)]), &request)
}

#[test]
#[ignore = "needs the wasm target, and clang"]
fn a_project_with_c_and_flags_of_its_own_builds_to_the_same_bytes_anywhere() {
    let folders = [(), ()].map(|()| tempfile::tempdir().unwrap());
    let modules = folders.each_ref().map(|folder| {
        author(folder.path(), &["new", "twin"]).ok();
        let project = folder.path().join("twin");
        let build = r#"fn main() { cc::Build::new().file(std::path::absolute("here.c").unwrap()).compile("here") }"#;
        let files = [
            ("build.rs", build),
            ("here.c", "const char *here(void) { return __FILE__; }"),
            (".cargo/config.toml", "[build]\nrustflags = ['--cfg', 'kept', '--check-cfg', 'cfg(kept)']"),
        ];
        write_tree(&project, &files.map(|(name, text)| (name.to_owned(), text.into())).into());
        edit(&project.join("Cargo.toml"), "[dependencies]", "[build-dependencies]\ncc = \"1\"\n[dependencies]");
        let body = r#"unsafe extern "C" { fn here() -> *const std::ffi::c_char; }
            #[cfg(kept)]
            println!("{:?}", unsafe { std::ffi::CStr::from_ptr(here()) });
            Ok(Count {"#;
        edit(&project.join("src/lib.rs"), "Ok(Count {", body);
        author(folder.path(), &["build", "twin"]).ok();
        project.join("twin.wasm")
    });
    assert!(std::fs::read(&modules[0]).unwrap() == std::fs::read(&modules[1]).unwrap());
    ask(&modules[0], "").says(0, r#"printed: "/plugin/here.c""#);
}

#[test]
#[ignore = "needs the wasm target"]
fn an_ordinary_crate_runs_and_its_author_sees_prints_and_frames() {
    let folder = tempfile::tempdir().unwrap();
    author(folder.path(), &["new", "dates"]).ok();
    let project = folder.path().join("dates");
    edit(&project.join("Cargo.toml"), "[dependencies]", "[dependencies]\nchrono = \"0.4\"");
    let body = r#"let day: chrono::NaiveDate = "2024-02-28".parse().unwrap();
        println!("next is {}", day.succ_opt().unwrap());
        match &*request.text {
            "now" => println!("{}", chrono::Utc::now()),
            "zero" => println!("{}", chrono::TimeDelta::days(1) / (request.text.len() as i32 - 4)),
            _ => assert!(request.text != "panic", "no words today"),
        }
        Ok(Count {"#;
    edit(&project.join("src/lib.rs"), "Ok(Count {", body);
    author(&project, &["test"]).says(0, "printed: next is 2024-02-29");

    let module = project.join("dates.wasm");
    let says = |text, words| {
        let Ran { out, err, .. } = ask(&module, text);
        assert!([&out, &err].iter().any(|it| it.contains(words)), "{out}{err}");
        assert!(!out.contains("u000a"), "{out}");
    };
    says("now", "the plugin called new_0");
    says("zero", "stopped in dates::dates");
    says("panic", "panicked at src/lib.rs:16:18: no words today");
}

#[test]
#[ignore = "needs Go"]
fn a_go_project_builds_alike_anywhere_is_verified_and_invents_no_time_or_chance() {
    let daemon = Daemon::start();
    let projects = ["one", "other"].map(|folder| {
        daemon.write(&format!("{folder}/empty"), "");
        author(&daemon.file(folder), &["new", "words", "--lang", "go"]).ok();
        let project = daemon.file(folder).join("words");
        author(&project, &["test"]).says(0, "2 passed, 0 failed");
        project
    });
    let [one, other] = projects.each_ref().map(|project| project.join("words.wasm"));
    assert!(std::fs::read(&one).unwrap() == std::fs::read(&other).unwrap());
    daemon.cli(&["plugin", "add", "--share", path(&one)]).ok();
    daemon.verify(&daemon.publish("words", &serde_json::json!({"text": "a b c"}))).says(0, "Words: 3");

    let source = projects[1].join("main.go");
    edit(&source, r#""strings""#, r#""strings"; "time"; "math/rand"; v2 "math/rand/v2"; secure "crypto/rand""#);
    let body = r#"switch request.Text {
        case "time.Now": println(time.Now().Year())
        case "math/rand": println(rand.Intn(9))
        case "v2": println(v2.IntN(9))
        case "random_get": println(secure.Text())
        default: println("seeded", rand.New(rand.NewSource(1)).Intn(100))
        }
        return Count{"#;
    edit(&source, "return Count{", body);
    author(&projects[1], &["test"]).says(0, "printed: seeded 81");
    for (text, name) in
        [("time.Now", "time.Now"), ("math/rand", "math/rand"), ("v2", "math/rand"), ("random_get", "random_get")]
    {
        assert!(ask(&other, text).out.contains(&format!("the plugin called {name}")), "{text}");
    }
}
