//! Closing and erasing all that a filter finds.

use std::sync::Arc;

use answerd_api::tools::{Withdraw, Withdrawn};
use answerd_api::{Code, Error, Reason, Result};
use answerd_storage::Record;

use super::Publications;
use super::close::check_reason;
use super::decide::{self, Closing};
use super::find::{Among, Found};
use super::list::Viewer;
use crate::gate::Caller;

/// The most pages, and the most previews, that a reply lists.
const MOST_SHOWN: usize = 500;

impl Publications {
    pub async fn withdraw(self: &Arc<Self>, caller: &Caller, withdraw: Withdraw) -> Result<Withdrawn> {
        let Withdraw { filter, selection: shown, reason, dry_run } = withdraw;
        if !filter.narrows() {
            return Err(Error::invalid(
                "give at least one of text, reference, package, plugin, state and changedSince",
            ));
        }
        let reason = reason.unwrap_or(Reason::Other);
        check_reason(reason)?;

        let Found { pages, previews, unread } = self.find(caller, &filter, Among::Open).await?;
        let mut ids = [&pages[..], &previews].concat();
        ids.sort();
        ids.dedup();
        let count = ids.len() as u64;
        let selection = decide::name_of_set(&ids);
        if shown.is_some_and(|shown| shown != selection) {
            let message =
                "the matches are not those of the dry run any more, so nothing was closed; look at them again";
            return Err(Error::new(Code::Conflict, message).at("selection").with(|details| details.retryable = false));
        }

        if !dry_run {
            let own = caller.id;
            let closing = move |record: &Record| Closing::Withdraw((record.caller != own).then_some(reason));
            self.close_all(caller.author(), ids, closing).await?;
            self.erase_all_that_is_closed().await.map_err(Error::of_unknown_effect)?;
        }

        let viewer = Viewer::new(caller, &filter)?;
        let newest = |ids: &[_]| ids[..ids.len().min(MOST_SHOWN)].to_vec();
        Ok(Withdrawn {
            count,
            publications: self.summaries(&viewer, &self.records_of(&newest(&pages)).await?).await,
            previews: self.listed_previews(&viewer, &self.records_of(&newest(&previews)).await?).await?,
            truncated: pages.len().max(previews.len()) > MOST_SHOWN,
            unread,
            selection,
            dry_run,
        })
    }

    /// Erases what time or an interrupted withdrawal has closed, since no filter would find that content.
    async fn erase_all_that_is_closed(&self) -> Result<()> {
        while self.close_due().await? > 0 {}
        Ok(self.store().finish_erasures().await?)
    }
}
