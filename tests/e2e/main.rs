//! The real binary, as its users meet it. Tests that need outside tools are ignored here and run by `.ci/run`.

mod arxo;
mod authoring;
mod catalog;
mod corpus;
mod defaults;
mod docs;
mod fixtures;
mod flow;
mod gate;
mod host;
mod input;
mod kill;
mod links;
mod overload;
mod pages;
mod plugins;
mod previews;
mod producers;
mod recovery;
mod replay;
mod states;
mod support;
mod transparency;
mod verify;
