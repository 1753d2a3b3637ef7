use std::collections::HashMap;
use std::path::{Path, PathBuf};

use answerd_api::operator::{self, ListKeys, MarkCompromised};
use answerd_client::audit::Mirror;
use answerd_document::tlog::LeafKind;
use answerd_document::{Digest, KeyState, TrustedKey};
use anyhow::{Context as _, Result, ensure};

use crate::context::Context;
use crate::operator::operate;
use crate::output::confirm;

/// Reopen the pages that a restore has kept closed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  answerd release --all --mirror ./mirror")]
pub struct Release {
    #[arg(required_unless_present = "all")]
    public_ids: Vec<String>,
    #[arg(long, conflicts_with = "public_ids")]
    all: bool,
    /// An `answerd audit` mirror of the log before the restore. What it shows revoked is revoked again
    #[arg(long, value_name = "DIR", required_unless_present = "without_mirror")]
    mirror: Option<PathBuf>,
    /// Accept that a page which was revoked after the backup opens again
    #[arg(long, conflicts_with = "mirror")]
    without_mirror: bool,
    /// Accept without being asked that a page which was revoked after the mirror's last audit opens again
    #[arg(long, short)]
    yes: bool,
}

impl Release {
    pub async fn run(self, context: &Context) -> Result<()> {
        let fates = match &self.mirror {
            Some(folder) => self.fates_in(context, folder).await?,
            None => HashMap::new(),
        };
        let ending_in = |kinds: &[LeafKind]| {
            fates.iter().filter(|(_, last)| kinds.contains(last)).map(|(statement, _)| *statement).collect()
        };
        // A renewal that the backup lacks may have brought an expiry forward.
        let revoked = ending_in(&[LeafKind::Revoke, LeafKind::Expire]);
        let superseded = ending_in(&[LeafKind::Supersede]);

        let public_ids = (!self.all).then_some(self.public_ids);
        let released = operate(context, operator::Release { public_ids, revoked, superseded }).await?;
        context.out.print(&released, |out| {
            out.field("Released", released.released);
            out.field("Revoked", released.revoked);
            out.field("Still held", released.still_held);
        })
    }

    /// The last leaf of each statement in a mirror, once the operator has accepted how old that is. The keys that
    /// it knows as compromised become so again.
    async fn fates_in(&self, context: &Context, folder: &Path) -> Result<HashMap<Digest, LeafKind>> {
        let mirror = Mirror::read(folder)?.with_context(|| format!("{} holds no mirror", folder.display()))?;
        let trust = operate(context, ListKeys {}).await?;
        let is_earlier = mirror.origin() != trust.origin && trust.keys.iter().any(|key| key.origin == mirror.origin());
        ensure!(is_earlier, "that mirror is of {}, and not of this log before its restore", mirror.origin());

        let last_audit = mirror.audited_at().map_or("an unknown time".to_owned(), |at| at.to_the_minute());
        context.out.tell(|out| {
            out.line(format_args!("The mirror was last audited at {last_audit}."));
            out.line("A page that was revoked after that and after the backup opens again.");
        })?;
        if !self.yes {
            confirm("Release?", "nothing was released")?;
        }

        let is_compromised = |key: &&TrustedKey| key.state == KeyState::Compromised;
        for stolen in mirror.trust().keys.iter().filter(is_compromised) {
            if trust.keys.iter().any(|key| key.keyid == stolen.keyid && !is_compromised(&key)) {
                operate(context, MarkCompromised { keyid: stolen.keyid.clone() }).await?;
                context.out.tell(|out| out.line(format_args!("The key {} is compromised again.", stolen.keyid)))?;
            }
        }
        Ok(mirror.statements()?)
    }
}
