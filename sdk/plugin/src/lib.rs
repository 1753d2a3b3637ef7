//! Write an answerd plugin as plain functions over typed requests and results.
//!
//! ```
//! use answerd_plugin::prelude::*;
//!
//! /// Counts the words in a text.
//! #[derive(Deserialize, JsonSchema)]
//! struct Request { text: String }
//!
//! #[derive(Serialize, JsonSchema)]
//! struct Count { words: usize }
//!
//! fn word_count(request: Request) -> Result<Count> {
//!     Ok(Count { words: request.text.split_whitespace().count() })
//! }
//!
//! plugin!(word_count);
//! # assert_eq!(word_count(Request { text: "a b".into() }).unwrap().words, 2);
//! ```
//!
//! The function's name is the producer's id, and the request's doc comment is its description.

#![deny(unsafe_code)]
#![cfg_attr(all(answerd_print, target_arch = "wasm32"), allow(internal_features), feature(internal_output_capture))]

pub mod abi;
mod default_view;
#[doc(hidden)]
pub mod export;
pub mod form;
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
#[doc(hidden)]
pub mod host;
#[allow(unsafe_code)]
mod library;
mod package;
#[cfg(target_arch = "wasm32")]
mod printing;
mod refusal;
mod reply;
pub mod schema;
mod settings;
pub mod view;

pub use default_view::heading;
pub use library::Library;
pub use package::{File, Files, Load, Package, decode_text};
pub use refusal::{Refusal, RefusalCode, Result, nearest};
pub use reply::Reply;
pub use settings::Settings;

/// Ends the run as a fault, as a panic does, with this message and no other words.
pub fn fail(message: &str) -> ! {
    #[cfg(target_arch = "wasm32")]
    host::fail(message);
    #[cfg(not(target_arch = "wasm32"))]
    panic!("{message}")
}

/// Shows a text to the plugin's author at once, however the module was built. It is in no result.
pub fn print(text: &str) {
    #[cfg(target_arch = "wasm32")]
    host::send(text.as_bytes());
    #[cfg(not(target_arch = "wasm32"))]
    print!("{text}");
}

/// What nearly every plugin needs.
pub mod prelude {
    pub use crate::abi::PackageInfo;
    pub use crate::view::{Mark, Step, View};
    pub use crate::{Files, Load, Package, Refusal, Reply, Result, plugin};
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
}

/// Exports functions as the producers of this plugin, which takes its name, version and credits from `Cargo.toml`.
///
/// - `plugin!(first, second)`: each is `fn(Request) -> Result<T>`.
/// - `plugin!(package = Policy; decide)`: each is `fn(&Policy, Request) -> Result<T>`, where `Policy` is a [`Package`].
/// - `plugin!(first; declared later(LaterRequest))`: `later` has a schema and nothing to run.
/// - `plugin!(name = "acme.policy"; package = Policy; decide)`: it has a name that no crate can have.
///
/// `T` is any serialisable type with a schema, or a [`Reply`] of one.
#[macro_export]
macro_rules! plugin {
    (name = $name:expr; package = $package:ty; $($producer:ident),+ $(,)? $(; declared $($id:ident($request:ty)),+ $(,)?)?) => {
        $crate::plugin!(@export $name; $package; fn(&$package, _) -> _; $($producer),+; $($($id($request)),+)?);
    };
    (package = $($rest:tt)+) => {
        $crate::plugin!(name = env!("CARGO_PKG_NAME"); package = $($rest)+);
    };
    (@export $name:expr; $package:ty; $pointer:ty; $($producer:ident),+; $($id:ident($request:ty)),*) => {
        /// This plugin as the host sees it, for tests that speak JSON.
        #[allow(dead_code)]
        pub static PLUGIN: $crate::export::Plugin<$package> = $crate::export::Plugin {
            name: $name,
            version: env!("CARGO_PKG_VERSION"),
            credits: [env!("CARGO_PKG_AUTHORS"), env!("CARGO_PKG_LICENSE"), env!("CARGO_PKG_REPOSITORY")],
            producers: &[
                $($crate::export::Producer {
                    id: stringify!($producer),
                    schemas: || $crate::export::Function::<$package, _>::schemas(&$producer),
                    // Through a pointer it is not inlined, and so is among the frames of a fault.
                    run: Some(|package, request| {
                        $crate::export::Function::run(&::std::hint::black_box($producer as $pointer), package, request)
                    }),
                },)+
                $($crate::export::Producer {
                    id: stringify!($id),
                    schemas: || ($crate::schema::request::<$request>(), None),
                    run: None,
                },)*
            ],
        };

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn answerd_describe(_length: usize) {
                $crate::host::describe(&PLUGIN)
            }
            #[unsafe(no_mangle)]
            extern "C" fn answerd_load(length: usize) {
                $crate::host::load::<$package>(length)
            }
            #[unsafe(no_mangle)]
            extern "C" fn answerd_forms(length: usize) {
                $crate::host::forms::<$package>(length)
            }
            #[unsafe(no_mangle)]
            extern "C" fn answerd_run(length: usize) {
                $crate::host::run(&PLUGIN, length)
            }
        };
    };
    ($($producer:ident),+ $(,)? $(; declared $($id:ident($request:ty)),+ $(,)?)?) => {
        $crate::plugin!(@export env!("CARGO_PKG_NAME"); (); fn(_) -> _; $($producer),+; $($($id($request)),+)?);
    };
}
