use std::path::PathBuf;

use answerd_core::clock::Clock;
use answerd_core::recovery::{self, Backup, Restored};
use anyhow::Result;

use crate::arguments::ClusterFlags;
use crate::context::Context;
use crate::findings::Summary;
use crate::output::progress;

/// Restore a backup into an empty store
#[derive(clap::Args)]
#[command(after_help = "\
Without --log, the log goes on under a new name, every token is void, and pages stay closed until `answerd release`.

Example:
  answerd restore /backups/answerd --data /var/lib/answerd")]
pub struct Restore {
    backup: PathBuf,
    /// The key file, if you have it. --log needs it
    #[arg(long, value_name = "FILE")]
    keys: Option<PathBuf>,
    /// The complete event log as the daemon last wrote it: its log folder. An older copy would fork the log
    #[arg(long, value_name = "DIR")]
    log: Option<PathBuf>,
    #[command(flatten)]
    cluster: ClusterFlags,
}

impl Restore {
    pub async fn run(self, context: &Context) -> Result<()> {
        let settings = self.cluster.applied_to(&context.settings);
        let backup = Backup { folder: &self.backup, keys_file: self.keys.as_deref(), newer_log: self.log.as_deref() };
        let copying = progress("Restoring");
        let restored = recovery::restore(&settings, backup, &Clock::system()).await?;
        drop(copying);

        Summary { verb: "Restored", findings: &restored.copied, advice: &advice(&restored) }
            .print(context.out, &restored)
    }
}

fn advice(Restored { origin, is_new_origin, held, has_lost_revoke_secrets, .. }: &Restored) -> String {
    if !is_new_origin {
        return format!("The log goes on as {origin}.");
    }
    let lost = " This backup is too old to keep revoke secrets without --keys, so the old ones no longer work.";
    let lost = if *has_lost_revoke_secrets { lost } else { "" };
    format!(
        "The log goes on as {origin} with a new key. Every token is void, and {held} pages stay closed \
         until `answerd release`.{lost}"
    )
}
