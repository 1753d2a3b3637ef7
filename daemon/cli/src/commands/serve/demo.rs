//! `serve --demo`: publishing a first answer through the same tools as any caller.

use std::path::Path;

use answerd_api::Secret;
use answerd_api::console::{MakeLink, SignInLink};
use answerd_api::text::duration;
use answerd_api::tools::{Capture, Heading, Prepare, ProducerRun, Publish, Published};
use answerd_core::bundled::{DEFAULT_PRODUCER, demo};
use answerd_core::sessions::{LINK_LIFE, SigningIn};
use answerd_core::tokens::ADMIN_TOKEN_FILE;
use answerd_core::{Parts, files};
use answerd_plugin::view::{Block, View};
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;

use crate::output::{Lines, quoted};

const QUESTION_FILE: &str = "question.json";

#[derive(Serialize)]
pub struct Demo {
    #[serde(flatten)]
    published: Published,
    verdict: String,
    /// Signs one browser in as the admin.
    console: SignInLink,
}

impl Demo {
    pub async fn publish(parts: &Parts) -> Result<Self> {
        let data = parts.settings.data()?;
        std::fs::write(data.join(QUESTION_FILE), demo::REQUEST)?;
        let token = Secret(files::text(&data.join(ADMIN_TOKEN_FILE))?);
        let admin = parts.gate.identify(Some(&token)).await;

        let request: Value = serde_json::from_str(demo::REQUEST)?;
        let capture = Capture { producer: DEFAULT_PRODUCER.to_owned(), request };
        let captured = parts.tools.call_in_process(&admin, capture).await?;

        let run = ProducerRun {
            heading: Heading { label: Some(demo::LABEL.to_owned()), ..Heading::default() },
            producer: None,
            producer_control: captured.producer_control.context("the sandbox stopped the run")?,
        };
        let prepare =
            Prepare { question: demo::QUESTION.to_owned(), producer_runs: Some(vec![run]), ..Prepare::default() };
        let prepared = parts.tools.call_in_process(&admin, prepare).await?;

        let publish = Publish::new(prepared.preparation_id.context("nothing was prepared")?);
        let published = parts.tools.call_in_process(&admin, publish).await?;

        let view: View = serde_json::from_value(captured.view)?;
        let verdict = view.blocks.into_iter().find_map(|block| match block {
            Block::Verdict { text, .. } => Some(text),
            _ => None,
        });
        let console = parts.sessions.link(parts.gate.admit_any_token(&admin, SigningIn)?, MakeLink::default()).await?;
        Ok(Self { published, verdict: verdict.unwrap_or_default(), console })
    }

    /// Says what was published, and what to try next.
    pub fn describe(&self, out: &mut Lines, data: &Path, names_data: bool) {
        let Published { public_id: Some(id), public_url: Some(url), revoke_secret: Some(secret), .. } = &self.published
        else {
            return;
        };
        out.line("");
        out.line(format_args!("Published: {}", demo::QUESTION));
        out.field("Verdict", &self.verdict);
        out.field("Page", url);
        out.field("Revoke secret", &secret.0);

        let program = quoted(std::env::args().next().unwrap_or_default());
        let on_data = if names_data { format!("{program} --data {}", quoted(data.display())) } else { program.clone() };
        out.line("");
        out.line(format_args!(
            "Ask your own question in a browser. This link works once, within {}:",
            duration(LINK_LIFE.as_secs())
        ));
        out.line(format_args!("  {}", self.console.url.0));
        out.line("");
        out.line("Open the page, and in another terminal try:");
        out.line(format_args!("  {on_data} console"));
        out.line(format_args!("  {program} verify {url}"));
        out.line(format_args!("  {on_data} ask {} --save saved.json", quoted(data.join(QUESTION_FILE).display())));
        out.line(format_args!("  {on_data} prepare --question 'Is the break too short?' saved.json"));
        out.line(format_args!("  {on_data} log"));
        out.line(format_args!("  {on_data} revoke {id}"));
    }
}
