// Previews and publications as rows, with what can be done to each.

import { toDom } from "../../../../sdk/web/src/render/element.js";
import { node, theirText, words } from "../controls.js";
import { correctButton } from "./correction.js";
import { call } from "./daemon.js";
import { discardButton } from "./publish.js";
import { action, confirm, link, outsideLink, refresh, showTime } from "./screen.js";

/** @import { Found, Preview, Publication } from "./api.js" */

/**
 * @param {Found} found
 * @param {boolean} mayAct Otherwise each row can only be opened.
 */
export function listing({ previews = [], publications, unread }, mayAct) {
  const rows = [
    ...previews.map((it) => previewRow(it, mayAct)),
    ...publications.map((it) => publicationRow(it, mayAct)),
  ];
  const warning = unread > 0 ? [node("p.notice", {}, words.say("filter.unread", { count: String(unread) }))] : [];
  return rows.length > 0 ? [...warning, node("ul.listing", {}, ...rows)] : warning;
}

/**
 * @param {Preview} preview
 * @param {boolean} mayAct
 */
function previewRow(preview, mayAct) {
  const open =
    mayAct && !preview.token
      ? link("a", `publish/${preview.preparationId}`, words.say("pages.open"))
      : outsideLink(preview.previewUrl, words.say("pages.open"));
  const times = words.say("publish.ends", { time: showTime(preview.expiresAt) });
  return row(preview, preview.question, times, mayAct ? [open, discardButton(preview)] : [open]);
}

/**
 * @param {Publication} publication
 * @param {boolean} mayAct
 */
function publicationRow(publication, mayAct) {
  const { publicUrl, question, state, publishedAt, expiresAt } = publication;
  const since = words.say("pages.published", { time: showTime(publishedAt) });
  const open = outsideLink(publicUrl, words.say("pages.open"));
  if (state === "revoked" || state === "expired") {
    const ended = state === "expired" && expiresAt ? ` ${words.say("pages.ended", { time: showTime(expiresAt) })}` : "";
    return row(publication, words.say("pages.erased"), since + ended, [open]);
  }

  const until = expiresAt ? words.say("pages.until", { time: showTime(expiresAt) }) : words.say("page.untilRevoked");
  const life = state === "superseded" ? words.say("pages.superseded") : until;
  return row(publication, question, `${since} ${life}`, [open, ...(mayAct ? actionsOn(publication) : [])]);
}

/** @param {Publication} publication One that is open. */
function actionsOn(publication) {
  const { preparationId, publicId, question = "", state, token } = publication;
  const revoke = action("button", "site.revoke", async () => {
    if (!(await confirm("revoke.help", question, "revoke.submit"))) return;
    await (token ? call("law_withdraw_answers", { preparationId, all: true }) : revokeOwn(preparationId));
    refresh();
  });
  if (token) return [revoke];

  const secret = link("a", `publish/${preparationId}`, words.say("pages.secret"));
  if (state === "superseded") return [secret, revoke];
  return [secret, link("a", `renew/${publicId}`, words.say("renew.submit")), correctButton(publication), revoke];
}

/** @param {string} preparationId */
async function revokeOwn(preparationId) {
  // Repeating a publish gives its secret again.
  const published = await call("law_publish_answer", { preparationId, dryRun: true });
  if (published.publicUrl === null) return;
  await call("law_revoke_answer", { publicId: published.publicId, revokeSecret: published.revokeSecret });
}

/**
 * @param {Preview | Publication} listed
 * @param {string | undefined} question
 * @param {string} times
 * @param {Node[]} controls
 */
function row({ state, reference, matched, token }, question, times, controls) {
  const notes = [
    ...(matched && ![question, reference].includes(matched) ? [words.phrase("pages.matched", { text: matched })] : []),
    ...(reference ? [words.phrase("pages.reference", { reference })] : []),
    ...(token ? [words.phrase("pages.token", { name: token })] : []),
  ];
  return node(
    "li",
    { "data-state": state },
    theirText("h2", question ?? words.say("pages.unread")),
    node("p.note", {}, node("span.mark", {}, words.say(`state.${state}`)), " ", times),
    ...notes.map((parts) => node("p.note", {}, ...parts.map(toDom))),
    node("p.controls", {}, ...controls),
  );
}
