use std::path::PathBuf;

use answerd_core::recovery;
use anyhow::Result;

use crate::context::Context;
use crate::findings::Summary;
use crate::output::progress;

/// Copy the store into a folder, or bring the backup there up to date, while the daemon serves
#[derive(clap::Args)]
#[command(after_help = "\
It restores by itself, and holds no private key. It keeps what is revoked later until you repeat it.

Example:
  answerd backup /backups/answerd")]
pub struct Backup {
    folder: PathBuf,
}

impl Backup {
    pub async fn run(self, context: &Context) -> Result<()> {
        let copying = progress("Copying");
        let findings = recovery::backup(&context.settings, &self.folder).await?;
        drop(copying);

        let advice = format!("{} of the bodies and artifacts were new. No private key is in it.", findings.copied);
        Summary { verb: "Backed up", findings: &findings, advice: &advice }.print(context.out, &findings)
    }
}
