// Publications that wait for a person, and deciding on one.

import { toDom } from "../../../../sdk/web/src/render/element.js";
import { button, node, theirText, words } from "../controls.js";
import { decide, may, unless, waiting } from "./daemon.js";
import { embeddedPreview } from "./preview.js";
import { action, confirm, link, outsideLink, refresh } from "./screen.js";
import { termsInWords } from "./terms.js";

/** @import { Account, Waiting } from "./api.js" */
/** @import { Screen } from "./screen.js" */

/** @returns {Promise<Screen>} */
export async function approvalsScreen() {
  const row = (/** @type {Waiting} */ one) =>
    node(
      "li",
      {},
      theirText("h2", one.question),
      node("p.note", {}, ...askedBy(one), " ", termsInWords(one)),
      node("p.controls", {}, link("a", `approve/${one.preparationId}`, words.say("approvals.review"))),
    );
  const rows = (await waiting(null)).map(row);
  const list = rows.length > 0 ? node("ul.listing", {}, ...rows) : node("p", {}, words.say("approvals.none"));
  return { title: words.say("approvals.title"), content: [list] };
}

/**
 * @param {Account} account
 * @param {string} preparationId
 * @returns {Promise<Screen>}
 */
export async function approvalScreen(account, preparationId) {
  const title = words.say("approvals.one");
  if (!may(account, "approve")) return { title, content: [node("p.outcome", {}, words.say("approvals.notAllowed"))] };
  const [one] = await waiting(preparationId);
  if (!one) return { title, content: [node("p.outcome", {}, words.say("approvals.notWaiting")), toOthers()] };

  const decision = node(
    "section.decision",
    {},
    node("h2", {}, words.say(one.renews ? "approvals.decideRenewal" : "approvals.decide")),
  );
  const content = [node("p", {}, ...askedBy(one)), ...(await subjectOf(one)), decision];
  decision.append(node("p", {}, ...askedBy(one), " ", node("strong", {}, termsInWords(one))));
  if (one.corrects) decision.append(node("p", {}, outsideLink(one.corrects, words.say("approvals.toCorrected"))));
  decision.append(one.caller === account.name ? node("p.outcome", {}, words.say("approvals.own")) : choices(one));
  return { title, content, hasOwnHeading: !one.renews && !one.batch };
}

/**
 * What there is to read.
 * @param {Waiting} one
 */
async function subjectOf({ preparationId, previewUrl, question, renews, batch }) {
  if (renews) return [theirText("p.prose", question), node("p", {}, outsideLink(previewUrl, words.say("pages.open")))];
  if (!batch) return [await embeddedPreview(previewUrl)];

  const list = node("ol.listing", {});
  const more = action("button", "approvals.more", async () => {
    const [later] = await waiting(preparationId, list.children.length);
    show(later?.batch?.documents ?? []);
  });
  const show = (/** @type {typeof batch.documents} */ documents) => {
    for (const it of documents) {
      const open = node("p", {}, outsideLink(it.previewUrl, words.say("publish.ownTab")));
      list.append(node("li", {}, theirText("h2", it.question), theirText("p", it.verdict), open));
    }
    more.hidden = list.children.length >= batch.count;
  };
  show(batch.documents);
  return [list, node("p.controls", {}, more)];
}

/** @param {Waiting} one */
function choices({ preparationId: id, terms, question, renews }) {
  const holder = node("div", {});
  const done = (/** @type {import("../../../../sdk/web/src/render/words.js").WordKey} */ key) => {
    const outcome = node("p.outcome.done", { role: "status", tabindex: "-1" }, words.say(key));
    holder.replaceChildren(outcome, toOthers());
    outcome.focus();
  };

  const approve = action("button.primary", "approvals.approve", async () => {
    const approved = await decide({ command: "approve", id, terms }).catch(unless("NOT_FOUND"));
    if (approved) return done(renews ? "approvals.approvedRenewal" : "approvals.approved");
    const again = button("button", "approvals.review", refresh);
    return holder.replaceChildren(node("div.trouble", { role: "alert" }, words.say("approvals.changed"), again));
  });
  const deny = action("button", "approvals.deny", async () => {
    if (!renews && !(await confirm("approvals.denySure", question, "approvals.deny"))) return;
    await decide({ command: "deny", id });
    done(renews ? "renew.denied" : "approvals.denied");
  });
  if (!renews) holder.append(node("p", {}, words.say("publish.warning")));
  holder.append(node("p.controls", {}, approve, deny));
  return holder;
}

/** @param {Waiting} one */
function askedBy({ caller: name, corrects, renews, batch }) {
  if (batch) return words.phrase("approvals.askedBatch", { name, count: String(batch.count) }).map(toDom);
  const key = renews ? "approvals.askedRenewal" : corrects ? "approvals.askedCorrection" : "approvals.askedBy";
  return words.phrase(key, { name }).map(toDom);
}

function toOthers() {
  return node("p.controls", {}, link("a", "approvals", words.say("approvals.others")));
}
