//! The binary embeds these folders, so a file added to one must rebuild it.

fn main() {
    for folder in ["../corpus", "../sdk/plugin/src"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
