//! The `law` plugin: evaluates packages of `.rules` files.
//!
//! A package goes through [`syntax`] and [`check`] into a [`model`]. Each of the [`producers`] asks the one evaluator
//! in [`eval`], and has [`explain`] say why.

mod check;
mod eval;
mod explain;
mod model;
mod package;
mod producers;
mod syntax;

pub use model::Law;
use producers::{
    compliance, law_amend, law_argue, law_ask, law_case_ask, law_draft_impact, law_editions, law_explain, law_finit,
    law_loophole, law_process_run, law_query, law_rules, law_search, law_sources, rule_application,
};

answerd_plugin::plugin!(
    package = Law;
    law_ask, law_case_ask, law_editions, law_argue, law_process_run, law_amend, law_draft_impact, law_finit, law_loophole,
    law_query, compliance, rule_application, law_rules, law_sources, law_search, law_explain
);
