use answerd_api::operator::{CreateToken, ListTokens, ListedToken, ReplaceToken, RevokeToken};
use answerd_api::text::name_of;
use answerd_api::{Approval, Scope};
use anyhow::Result;
use bytesize::ByteSize;
use serde::Serialize;

use crate::arguments::named;
use crate::context::Context;
use crate::operator::operate;

const EXAMPLE: &str = "Example:\n  answerd token create assistant --scope ask,prepare,publish";

/// Create, list and revoke tokens
#[derive(clap::Subcommand)]
#[command(after_help = EXAMPLE)]
pub enum Token {
    /// Create a token, and print it this once
    #[command(after_help = EXAMPLE)]
    Create {
        name: String,
        /// Any of ask, prepare, publish, approve, metrics and admin
        #[arg(long, required = true, value_delimiter = ',', value_parser = named::<Scope>)]
        scope: Vec<Scope>,
        /// Who approves its publications: operator, client (also the MCP client's user) or none
        #[arg(long, value_name = "MODE", default_value = "operator", value_parser = named::<Approval>)]
        approval: Approval,
        /// 0 for no limit [default: the server's]
        #[arg(long, value_name = "CALLS")]
        calls_per_minute: Option<u32>,
        /// The most that its open documents may take, such as 100MiB; 0 for no limit [default: the server's]
        #[arg(long, value_name = "SIZE")]
        quota: Option<ByteSize>,
        /// Take over the pages and previews of this token, which then ends. It may be revoked, or have the same name
        #[arg(long, value_name = "NAME")]
        replaces: Option<String>,
    },
    /// List the tokens
    List,
    /// Revoke a token. Its publications stand, and its unpublished previews close. Revoking admin writes a new admin.token
    Revoke { name: String },
}

#[derive(Serialize)]
struct Listing<'a> {
    tokens: &'a [ListedToken],
}

impl Token {
    pub async fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Create { name, scope, approval, calls_per_minute, quota, replaces } => {
                let quota_bytes = quota.map(|size| size.0);
                let rights = CreateToken { name, scopes: scope, approval, calls_per_minute, quota_bytes };
                let created = match replaces {
                    Some(replaces) => operate(context, ReplaceToken { replaces, rights }).await?,
                    None => operate(context, rights).await?,
                };
                context.out.print_line(&created, &created.token.0)
            }
            Self::List => list(context).await,
            Self::Revoke { name } => {
                let revoked = operate(context, RevokeToken { name }).await?;
                let words = match revoked.replaced {
                    true => "Revoked. The new admin token is in the daemon's admin.token.",
                    false => "Revoked. Its publications stand, and its unpublished previews are closed.",
                };
                context.out.print_line(&revoked, words)
            }
        }
    }
}

async fn list(context: &Context) -> Result<()> {
    let tokens = operate(context, ListTokens {}).await?;
    context.out.print(&Listing { tokens: &tokens }, |out| {
        for ListedToken { rights, stored_bytes, .. } in &tokens {
            let scopes = rights.scopes.iter().map(name_of).collect::<Vec<_>>().join(",");
            let approval = name_of(&rights.approval);
            out.field(
                &rights.name,
                format_args!("{scopes}  approval: {approval}  stored: {}", ByteSize(*stored_bytes)),
            );
        }
    })
}
