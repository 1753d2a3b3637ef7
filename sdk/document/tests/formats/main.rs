//! The formats against public vectors, against their definitions, and against damaged input.

mod canonical;
mod fuzz;
mod log;
mod mutation;
mod tiles;
mod tree;
mod vectors;
