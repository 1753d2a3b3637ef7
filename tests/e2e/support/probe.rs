//! Small plugins in WebAssembly text, for what no honest plugin does.

use serde_json::{Value, json};

pub const LOOP: &str = "(loop $again (br $again))";
const GROW_TABLE: &str = "(loop $again (drop (table.grow (ref.null func) (i32.const 1000))) (br $again))";
pub const MARKUP: &str = "<img src=x onerror=alert(1)>\u{1b}[2J";

/// A plugin whose one producer does what the letter in `{"do": "g"}` says.
pub struct Probe {
    pub manifest: Value,
    /// Spliced into the module, before its functions.
    pub extra: &'static str,
    pub before_describe: &'static str,
    pub before_load: &'static str,
    pub loaded: Value,
    /// Whether `t` does. A module that can change a table gets no snapshots.
    pub grows_table: bool,
}

impl Default for Probe {
    fn default() -> Self {
        let schema = json!({"type": "object", "properties": {"do": {"type": "string"}}, "required": ["do"]});
        let manifest = json!({"abi": 1, "name": "probe", "version": "1", "producers": [{"id": "probe", "description": "", "requestSchema": schema}]});
        Self {
            manifest,
            extra: "",
            before_describe: "",
            before_load: "",
            loaded: json!({"notMine": {}}),
            grows_table: true,
        }
    }
}

impl Probe {
    pub fn wasm(&self) -> Vec<u8> {
        let answered = |result: Value, block: Value| json!({"answered": {"answer": {"evaluationStatus": "COMPUTED"}, "result": result, "view": {"blocks": [block]}}});
        let good = answered(json!("calls: 0"), json!({"type": "verdict", "text": MARKUP})).to_string();
        let texts = [
            self.manifest.to_string(),
            self.loaded.to_string(),
            good.clone(),
            format!("panicked at src/lib.rs:7:5: {}", "boom ".repeat(500)),
            answered(json!(1), json!({"type": "source", "citation": "", "text": "", "url": "javascript:alert(1)"}))
                .to_string(),
            answered(json!(1), json!({"type": "html", "text": MARKUP})).to_string(),
        ];
        let place = |index: usize| format!("(i32.const {}) (i32.const {})", 4096 * (index + 1), texts[index].len());
        let data = texts.iter().enumerate().map(|(index, text)| {
            format!(
                "(data (i32.const {}) \"{}\")",
                4096 * (index + 1),
                text.bytes().map(|byte| format!("\\{byte:02x}")).collect::<String>()
            )
        });
        let behaviours = [
            ('p', format!("(call $fail {})", place(3))),
            ('u', "unreachable".to_owned()),
            ('l', LOOP.to_owned()),
            ('i', "(loop $again (call $input (i32.const 0)) (br $again))".to_owned()),
            ('m', "(loop $again (drop (memory.grow (i32.const 100))) (br $again))".to_owned()),
            ('a', format!("(drop (memory.grow (i32.const 3000))) (call $output {})", place(2))),
            ('t', if self.grows_table { GROW_TABLE } else { "" }.to_owned()),
            ('r', "(call $run (local.get $length))".to_owned()),
            ('o', "(call $output (i32.const 65000) (i32.const 4096))".to_owned()),
            ('h', "(drop (memory.grow (i32.const 1000))) (call $output (i32.const 0) (i32.const 60000000))".to_owned()),
            ('x', "(call $output (i32.const 4097) (i32.const 9))".to_owned()),
            ('n', String::new()),
            ('j', format!("(call $output {})", place(4))),
            ('b', format!("(call $output {})", place(5))),
        ];
        let letter = r#"{"producer":"probe","request":{"do":""#.len();
        let branches = behaviours.map(|(name, body)| {
            format!("(if (i32.eq (i32.load8_u (i32.const {letter})) (i32.const {})) (then {body} return))", name as u8)
        });
        let (counter, data, branches) =
            (4096 * 3 + good.find("calls: 0").unwrap() + 7, data.collect::<String>(), branches.concat());
        let module = format!(
            r#"(module
              (import "answerd" "input" (func $input (param i32)))
              (import "answerd" "output" (func $output (param i32 i32)))
              (import "answerd" "fail" (func $fail (param i32 i32)))
              {extra}
              (memory (export "memory") 1) (table 1 funcref) (global $calls (mut i32) (i32.const 48)) {data}
              (func (export "answerd_describe") (param i32) {describe} (call $output {manifest}))
              (func (export "answerd_load") (param i32) {load} (call $output {loaded}))
              (func $run (export "answerd_run") (param $length i32)
                (global.set $calls (i32.add (global.get $calls) (i32.const 1)))
                (i32.store8 (i32.const {counter}) (global.get $calls))
                (call $input (i32.const 0))
                {branches}
                (call $output {good})))"#,
            extra = self.extra,
            describe = self.before_describe,
            load = self.before_load,
            manifest = place(0),
            loaded = place(1),
            good = place(2),
        );
        wat::parse_str(module).unwrap()
    }

    /// The same, with one field of its manifest changed.
    pub fn set(mut self, pointer: &str, field: &str, value: Value) -> Self {
        self.manifest.pointer_mut(pointer).unwrap()[field] = value;
        self
    }

    pub fn add(&self, daemon: &super::Daemon, flags: &[&str]) -> super::Ran {
        daemon.cli(&[&["plugin", "add", &daemon.write("probe.wasm", self.wasm())], flags].concat())
    }
}

pub fn does(letter: char) -> Value {
    json!({"do": letter})
}
