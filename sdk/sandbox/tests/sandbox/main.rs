//! The sandbox alone, with small plugins in WebAssembly text.

mod cache;
mod limits;
mod linking;
mod modules;
mod purity;
mod support;
