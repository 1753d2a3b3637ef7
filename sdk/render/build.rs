//! The locales are embedded, so a language that is added must rebuild the crate.

fn main() {
    println!("cargo::rerun-if-changed=../web/locales");
}
