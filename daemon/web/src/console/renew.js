// Giving a page a new expiry.

import { node, words } from "../controls.js";
import { call, unless } from "./daemon.js";
import { action, link, outsideLink, showTime, showingApproval } from "./screen.js";
import { termsChooser } from "./terms.js";

/**
 * @param {import("./api.js").Account} account
 * @param {string} publicId
 * @returns {import("./screen.js").Screen}
 */
export function renewScreen(account, publicId) {
  const { element, terms } = termsChooser(account, "renew");
  const approval = node("div", {});
  const back = () => link("a", "pages", words.say("pages.title"));
  const holder = node("div.stack", {}, node("p", {}, words.say("renew.about")), element, approval);

  const finish = (/** @type {string} */ said, /** @type {Node[]} */ ...links) => {
    const outcome = node("p.outcome", { role: "status", tabindex: "-1" }, said);
    holder.replaceChildren(outcome, node("p.controls", {}, ...links, back()));
    outcome.focus();
    return outcome;
  };
  const renew = action("button.primary", "renew.submit", async () => {
    const sent = call("law_renew_answer", { publicId, ttlSeconds: terms.ttlSeconds });
    const answered = sent.catch(showingApproval(approval)).then((renewed) => ({ renewed }));
    const reply = await answered.catch(unless("APPROVAL_DENIED"));
    if (!reply) finish(words.say("renew.denied"));
    if (!reply?.renewed) return;

    const { publicUrl, expiresAt } = reply.renewed;
    const life = expiresAt ? words.say("pages.until", { time: showTime(expiresAt) }) : words.say("page.untilRevoked");
    finish(life, outsideLink(publicUrl, words.say("pages.open"))).classList.add("done");
  });
  holder.append(node("p.controls", {}, renew, back()));
  return { title: words.say("renew.title"), content: [holder] };
}
