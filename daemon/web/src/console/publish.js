// One preparation, from its preview to its link and revoke secret.

import { button, node, words } from "../controls.js";
import { correctionNotice } from "./correction.js";
import { Failed, call, may, unless } from "./daemon.js";
import { drafts } from "./drafts.js";
import { embeddedPreview } from "./preview.js";
import { action, confirm, copyable, download, go, link, outsideLink, refresh, showTime } from "./screen.js";
import { termsChooser, termsInWords } from "./terms.js";

/** @import { Account, Preview, Published, Terms } from "./api.js" */
/** @import { Screen } from "./screen.js" */

/**
 * @param {Account} account
 * @param {string} preparationId
 * @returns {Promise<Screen>}
 */
export async function publishScreen(account, preparationId) {
  const own = drafts.kept.preview?.preparationId === preparationId ? drafts.kept.preview : null;
  if (!may(account, "publish") && own) return previewScreen(own, [node("p", {}, words.say("publish.notAllowed"))]);

  const tried = await call("law_publish_answer", { preparationId, dryRun: true }).catch(unless("APPROVAL_REQUIRED"));
  if (tried?.publicUrl) {
    drafts.handOver(preparationId);
    return publishedScreen(tried);
  }

  const { previews = [] } = await call("law_list_publications", { preparationId });
  const preview = previews[0] ?? own;
  if (!preview) throw new Failed({ code: "NOT_FOUND", message: "" });
  if (preview.state !== "prepared") return approvalScreen(preview);

  const supersedes = own ? drafts.kept.corrects?.publicId : undefined;
  const { element, terms } = termsChooser(account);
  const publish = action("button.primary", tried ? "publish.publish" : "publish.askApproval", () =>
    send({ ...preview, supersedes }, terms),
  );
  const back = own ? [link("a", "document", words.say("publish.back"))] : [];
  const buttons = node("p.controls", {}, publish, discardButton(preview), ...back);
  return previewScreen(preview, [
    ...(own ? correctionNotice() : []),
    element,
    node("p", {}, words.say("publish.warning")),
    buttons,
  ]);
}

/**
 * For a document whose very content is public already.
 * @param {Account} account
 * @param {string} preparationId
 * @returns {Promise<Screen>}
 */
export async function repeatedScreen(account, preparationId) {
  if (drafts.kept.corrects) {
    const back = node("p.controls", {}, link("a", "document", words.say("publish.back")));
    return {
      title: words.say("trouble.finalTitle"),
      content: [node("p.outcome", {}, words.say("correct.same")), back],
    };
  }
  const screen = await publishScreen(account, preparationId);
  screen.content.unshift(node("p.notice", {}, words.say("published.already")));
  return screen;
}

/** @param {Preview} preview */
export function discardButton({ preparationId, question = "" }) {
  return action("button", "pages.discard", async () => {
    if (!(await confirm("pages.discardSure", question, "pages.discard"))) return;
    await call("law_discard_preparation", { preparationId });
    go(drafts.kept.preview?.preparationId === preparationId && location.hash !== "#pages" ? "document" : "pages");
  });
}

/**
 * Repeating it is safe: it gives the same page, or waits on the same terms.
 * @param {Preview} preview
 * @param {Terms} terms
 */
async function send({ preparationId, supersedes }, { ttlSeconds, indexable }) {
  const sent = call("law_publish_answer", { preparationId, ttlSeconds, indexable, supersedes });
  await sent.catch(unless("APPROVAL_REQUIRED", "APPROVAL_DENIED"));
  drafts.kept.terms = null;
  drafts.save();
  refresh();
}

/**
 * @param {Preview} preview
 * @param {Node[]} decision What the person can do once they have read it.
 * @returns {Promise<Screen>}
 */
async function previewScreen({ previewUrl }, decision) {
  const content = [
    node("p", {}, words.say("publish.read"), " ", outsideLink(previewUrl, words.say("publish.ownTab"))),
    await embeddedPreview(previewUrl),
    node("section.decision", {}, node("h2", {}, words.say("publish.decide")), ...decision),
  ];
  return { title: words.say("publish.title"), content, hasOwnHeading: true };
}

/**
 * @param {Preview} preview One that waits, or is approved.
 * @returns {Screen}
 */
function approvalScreen(preview) {
  const { preparationId, previewUrl, state, expiresAt } = preview;
  drafts.handOver(preparationId);
  const isWaiting = state === "waiting";
  const approvalUrl = new URL(`../console#approve/${preparationId}`, previewUrl).href;
  const next = isWaiting
    ? button("button.primary", "publish.checkAgain", refresh)
    : action("button.primary", "publish.publish", () => send(preview, preview));

  const content = [
    node("p.prose", { dir: "auto" }, preview.question ?? ""),
    node("p", {}, termsInWords(preview), " ", words.say("publish.ends", { time: showTime(expiresAt) })),
    ...(preview.supersedes ? [node("p", {}, words.say("correct.waiting"))] : []),
    ...(isWaiting ? [copyable("publish.approvalLink", approvalUrl, "publish.approvalHelp")] : []),
    node("p.controls", {}, next, discardButton(preview), outsideLink(previewUrl, words.say("publish.ownTab"))),
  ];
  return { title: words.say(isWaiting ? "state.waiting" : "state.approved"), content };
}

/**
 * @param {Published} published
 * @returns {Screen}
 */
function publishedScreen({ publicId, publicUrl, expiresAt, revokeSecret, revoked }) {
  if (revoked) return { title: words.say("closed.revoked"), content: [node("p", {}, words.say("closed.erased"))] };

  const save = button("button", "published.save", () => {
    const revokeUrl = new URL("../revoke", publicUrl).href;
    const note = words.say("published.file", { page: publicUrl, secret: revokeSecret, revokeUrl });
    download(`revoke-secret-${publicId.slice(0, 8)}.txt`, note, "text/plain");
  });
  const life = expiresAt ? words.say("pages.until", { time: showTime(expiresAt) }) : words.say("page.untilRevoked");
  const content = [
    node("p", {}, life),
    copyable("published.link", publicUrl, "published.linkHelp", outsideLink(publicUrl, words.say("pages.open"))),
    copyable("revoke.secret", revokeSecret, "published.secretHelp", save),
    node("p.controls", {}, link("a", "", words.say("published.another")), link("a", "pages", words.say("pages.title"))),
  ];
  return { title: words.say("state.published"), content };
}
